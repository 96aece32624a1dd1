//! Charts. Marks are SVG that stretches with the page, and labels are HTML that keeps its size.

mod axis;
mod chart;
mod heat;

pub use axis::Axis;
pub use chart::{Chart, Ink, Mark};
pub use heat::{HeatMap, Label, Palette};
