//! Fitted steps as self-contained HTML pages, without scripts or anything from a network.
//!
//! `summary` reduces a step to a bounded amount of numbers, `plot` draws numbers, `html` writes
//! markup, and `pages` says what each step's report holds. The command shares [`text`] and
//! [`wording`].
//!
//! ```
//! use featsmith::filter::{Correlations, FilterSettings};
//! use featsmith::{Context, Table};
//!
//! let table = Table::from_numbers([
//!     ("celsius", vec![0.0, 10.0, 25.0, 15.0]),
//!     ("fahrenheit", vec![32.0, 50.0, 77.0, 59.0]),
//! ])?;
//! let (settings, context) = (FilterSettings::default(), Context::default());
//! let filter = settings.fit(&table, None, &context)?;
//! let correlations = Correlations::new(&table, None, &settings, &context)?;
//! let report = featsmith_report::filter(&settings, &filter.dropped, &correlations, &context)?;
//! assert!(report.finding().starts_with("Dropped 1 of 2 columns"));
//! assert!(report.html(Some("weather.csv")).starts_with("<!doctype html>"));
//! # Ok::<(), featsmith::Error>(())
//! ```

mod html;
mod pages;
mod plot;
mod summary;
#[cfg(test)]
mod tests;
pub mod text;
pub mod wording;

pub use html::Report;
pub use pages::{
    Augmentation, Formulas, Ranking, Selection, augmentation, filter, pairs, predictor, search,
    selection,
};
pub use summary::{Change, Coefficient, Data, Equation, HeldOut, Verdict, folds_with_like};
