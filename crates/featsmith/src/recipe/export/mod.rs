//! Recipes for other engines: as SQL, or as stages of plain expressions for a data-frame library.
//!
//! Engines disagree on dividing by zero, overflow, NaN and missing values. So a recipe is first
//! lowered to expressions that guard every such case, and on which they all agree. A guard names
//! its operand more than once, so values are computed in stages, each reading the one before.
//!
//! ```
//! use featsmith::{Recipe, recipe::export::Dialect};
//!
//! let recipe = Recipe::from_formulas([(Some("ratio"), "water / cement")], None)?;
//! let query = recipe.to_sql(&["lab", "mixes"], Dialect::DuckDb)?;
//! assert!(query.contains(r#"FROM "lab"."mixes""#));
//! # Ok::<(), featsmith::Error>(())
//! ```

mod dialect;
mod expression;
mod guards;
mod lower;
mod names;
mod schedule;
mod sql;

pub use dialect::Dialect;
pub use expression::{Expression, Function};
use serde::Serialize;

use super::Recipe;
use super::graph::Graph;
use crate::formula::Adjustment;
use crate::memory::readable_count;
use crate::{Error, Formula, Result};

/// The most outputs of a recipe that is exported.
pub const MAX_EXPORTED: usize = 100_000;

/// How an engine computes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Arithmetic {
    /// Overflow and underflow are errors, rather than infinity and zero.
    pub traps: bool,
    /// The results must fit single precision.
    pub single_precision: bool,
}

/// A recipe as a series of projections.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Stages {
    /// Each stage's columns: a number for later stages to use, and the value. The first stage reads
    /// the inputs, and each other one only the stage before it.
    pub stages: Vec<Vec<(usize, Expression)>>,
    /// The recipe's outputs, over the last stage.
    pub outputs: Vec<Expression>,
}

impl Recipe {
    /// The graph of all outputs.
    pub fn graph(&self) -> Result<Graph> {
        Ok(Graph::new(&self.exported_formulas()?))
    }

    /// The recipe as projections. Infinite input counts as missing there.
    pub fn stages(&self, arithmetic: Arithmetic) -> Result<Stages> {
        let mut formulas = self.exported_formulas()?;
        let passed: Vec<Option<usize>> = formulas.iter().map(column).collect();
        formulas.retain(|formula| column(formula).is_none());
        if arithmetic.single_precision {
            // A fill or a bound may itself be too large.
            let range = Adjustment::Bound { low: f32::MIN.into(), high: f32::MAX.into() };
            formulas = formulas.into_iter().map(|formula| formula.adjusted(range)).collect();
        }
        let (values, outputs) = lower::lower(&Graph::new(&formulas), &passed, arithmetic);
        Ok(schedule::schedule(values, outputs))
    }

    fn exported_formulas(&self) -> Result<Vec<Formula>> {
        if self.width() > MAX_EXPORTED {
            return Err(Error::TooLarge(format!(
                "the recipe makes {} columns, and the limit for an export is {}; select some first",
                readable_count(self.width()),
                readable_count(MAX_EXPORTED),
            )));
        }
        self.ensure_expandable()?;
        Ok(self.formulas().collect())
    }
}

fn column(formula: &Formula) -> Option<usize> {
    if let Formula::Column(j) = formula { Some(*j) } else { None }
}
