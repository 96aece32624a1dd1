//! Interpretable feature engineering for tables.
//!
//! Every step that changes columns learns a [`Recipe`]: an ordered list of named formulas over the
//! input columns. Settings go in, a fitted value comes out, and its recipe transforms new rows.
//!
//! ```
//! use featsmith::{Context, Table, generate::PairsSettings};
//!
//! let table = Table::from_numbers([
//!     ("water", vec![162.0, 228.0, 192.0]),
//!     ("cement", vec![540.0, 380.0, 200.0]),
//! ])?;
//! let context = Context::default();
//! let recipe = PairsSettings::default().fit(&table, &context)?;
//! let extended = recipe.transform(&table, &context)?;
//! assert_eq!(extended.name(5), "water / cement");
//! assert_eq!(extended.numbers(5)?.get(0), 0.3);
//! # Ok::<(), featsmith::Error>(())
//! ```
//!
//! # Steps
//!
//! | To | Call `fit` on |
//! |---|---|
//! | Find a few formulas that help a model | [`generate::SearchSettings`] |
//! | Combine every pair of columns | [`generate::PairsSettings`] |
//! | Drop correlated columns | [`filter::FilterSettings`] |
//! | Select columns | [`select::GeneticSettings`], [`select::QpSettings`] |
//! | Make more rows of a small, collinear table | [`augment::AugmentSettings`] |
//!
//! A step that learns from a target takes a [`Supervision`]: a [`Target`] with, if you have them,
//! weights and groups. The target is not a column of the [`Table`]; [`Target::from_column`] makes
//! one from a column. A [`Context`] sets the threads, and can watch or stop a job.
//!
//! [`Recipe::to_json`] saves what was learnt, for this crate, the Python package or the command.
//! [`evidence::Trial`] measures on held-out rows whether a step helped.
//!
//! The crate `featsmith-io` reads CSV, Parquet and Excel files into tables, and `featsmith-report`
//! writes HTML reports.

pub mod augment;
pub mod chain;
mod clock;
mod context;
mod error;
pub mod evidence;
pub mod filter;
pub mod formula;
pub mod generate;
mod held_out;
pub mod memory;
pub mod models;
pub mod predictor;
pub mod random;
pub mod recipe;
pub mod select;
pub mod simd;
pub mod subjects;
pub mod supervision;
pub mod table;

pub use context::{Context, Observer, Progress};
pub use error::{Error, Result};
pub use featsmith_linalg as linalg;
pub use formula::Formula;
pub use recipe::Recipe;
pub use supervision::{Supervision, Target, Task};
pub use table::{Column, Table};
