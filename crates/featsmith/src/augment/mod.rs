//! Procrustes cross-validation, and augmentation with its validation sets.
//!
//! A PV-set is shaped like the data. Passed through a model of all the rows, each of its rows gives
//! the scores and the residual distance that its source row gave when it was held out
//! (Kucheryavskiy, Rodionova and Pomerantsev, doi:10.1016/j.aca.2023.341096).
//!
//! ```
//! use featsmith::augment::{AugmentSettings, Design, Response};
//! use featsmith::{Context, Table};
//!
//! let wave = |speed: f64| (0..30).map(|i| (f64::from(i) * speed).sin()).collect::<Vec<_>>();
//! let table = Table::from_numbers([("a", wave(0.3)), ("b", wave(0.31)), ("c", wave(0.33))])?;
//! let design = Design { response: Response::Quantities(vec![wave(0.32)]), ..Design::default() };
//! let context = Context::default();
//! let augmenter = AugmentSettings::default().fit(&table, &design, &context)?;
//! let (augmented, summary) = augmenter.resample(&context)?;
//! assert_eq!(augmented.rows(), 30 * 11);
//! assert_eq!(summary.d.len(), 4);
//! # Ok::<(), featsmith::Error>(())
//! ```

mod assemble;
mod augmenter;
mod basis;
mod choose;
mod columns;
mod design;
mod generator;
mod held_out;
mod kernels;
mod leading;
mod model;
mod prepare;
mod remainder;
mod residual;
mod rows;
mod segments;
mod settings;
mod simpls;
mod summary;
mod sweep;
#[cfg(test)]
mod tests;

pub use augmenter::Augmenter;
pub use design::{Design, Response, Segments};
pub use settings::{AugmentSettings, Method, Residual, Scope};
pub use summary::Summary;
