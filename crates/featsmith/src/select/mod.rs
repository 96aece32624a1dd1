//! Choosing the best few columns, in ways that hold up when many are correlated.
//!
//! [`GeneticSettings`] searches subsets of a fixed size for the best cross-validated score.
//! [`QpSettings`] weighs each column's relevance against its similarity to the others.
//!
//! ```
//! use featsmith::{Context, Supervision, Table, Target, select::GeneticSettings};
//!
//! let wave = |speed: f64| (0..60).map(|i| (f64::from(i) * speed).sin()).collect::<Vec<_>>();
//! let table = Table::from_numbers([("a", wave(1.0)), ("b", wave(1.7)), ("c", wave(2.3))])?;
//! let target = wave(1.0).iter().zip(wave(2.3)).map(|(a, c)| a - c).collect();
//! let supervision = Supervision::new(Target::Quantity(target));
//! let fitted = GeneticSettings::default().fit(&table, &supervision, &Context::default())?;
//! assert_eq!(fitted.choice.columns, [0, 2]);
//! # Ok::<(), featsmith::Error>(())
//! ```

mod association;
mod choice;
mod correlations;
mod curve;
mod diagnostics;
mod genetic;
mod guide;
mod information;
mod model;
mod problem;
mod qp;
mod score;
mod setup;
mod space;
mod stability;
#[cfg(test)]
mod tests;
mod unusable;
mod validate;

pub use choice::Choice;
pub use curve::SizeScore;
pub use diagnostics::Diagnostics;
pub use genetic::{Generation, GeneticSelection, GeneticSettings, Stop};
pub use qp::{Dependence, QpSelection, QpSettings};
pub use score::Estimator;
pub use stability::Stability;
