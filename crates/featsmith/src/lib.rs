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

pub mod augment;
pub mod chain;
mod clock;
mod context;
mod error;
pub mod evidence;
pub mod filter;
pub mod formula;
pub mod generate;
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
