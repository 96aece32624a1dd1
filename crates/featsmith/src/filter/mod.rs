//! Dropping columns that are correlated with others.
//!
//! ```
//! use featsmith::{Context, Table, filter::FilterSettings};
//!
//! let table = Table::from_numbers([
//!     ("celsius", vec![0.0, 10.0, 25.0, 15.0]),
//!     ("fahrenheit", vec![32.0, 50.0, 77.0, 59.0]),
//!     ("rain", vec![3.0, 0.0, 4.0, 1.0]),
//! ])?;
//! let filter = FilterSettings::default().fit(&table, None, &Context::default())?;
//! assert_eq!(filter.kept, [0, 2]);
//! assert_eq!((filter.dropped[0].partner, filter.dropped[0].r), (0, 1.0));
//! # Ok::<(), featsmith::Error>(())
//! ```

mod batches;
pub(crate) mod booleans;
mod correlation;
mod screen;
mod settings;
mod strategy;
mod strongest;
mod summary;
#[cfg(test)]
mod tests;
mod work;

pub use batches::Batches;
pub use booleans::booleans_as_numbers;
pub(crate) use correlation::tiles::symmetric;
pub use correlation::{Correlations, Moments, correlation_matrix};
use serde::{Deserialize, Serialize};
pub use settings::{FilterSettings, Keep, Linkage, Method, Strategy};
pub use summary::CorrelatedPair;

use self::strategy::{Judge, Reason};
use crate::recipe::Step;
use crate::{Context, Formula, Recipe, Result, Table, Target};

/// A fitted filter keeps the correlations of at most this many numeric columns.
pub const MAX_STORED_COLUMNS: usize = 1000;

/// A column that was dropped, and why. Columns are positions in the table.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Dropped {
    /// The column.
    pub column: usize,
    /// The kept column that it is most correlated with. Only [`Strategy::StepCorr`] can leave none
    /// above the threshold, and then names a dropped one.
    pub partner: usize,
    /// Their correlation, with its sign.
    pub r: f64,
}

/// A fitted correlation filter.
pub struct Filter {
    /// The recipe that passes the kept columns through.
    pub recipe: Recipe,
    /// The positions of the kept columns, ascending. Constant and text columns are among them.
    pub kept: Vec<usize>,
    /// The other columns, ascending.
    pub dropped: Vec<Dropped>,
    /// The correlations, unless there are more than [`MAX_STORED_COLUMNS`] numeric columns;
    /// [`Correlations::new`] then gives them from the data.
    pub correlations: Option<Correlations<'static>>,
}

impl FilterSettings {
    /// Chooses the columns of `table` to keep, with booleans as 0 and 1. Only [`Keep::Target`]
    /// needs `target`.
    pub fn fit(&self, table: &Table, target: Option<&Target>, context: &Context) -> Result<Filter> {
        self.check()?;
        table.positions(&self.protect)?;
        let table = &*booleans_as_numbers(table)?;
        if let Some((estimates, reasons)) = screen::drops(table, target, self, context)? {
            return self.filter(estimates, &reasons);
        }
        self.fit_correlations(Correlations::new(table, target, self, context)?, context)
    }

    /// Fits as on the rows that `moments` summarise.
    pub fn fit_moments(&self, moments: &Moments, context: &Context) -> Result<Filter> {
        self.fit_correlations(Correlations::from_moments(moments, self, context)?, context)
    }

    /// Fits from correlations that were made with the same `method`, `keep` and `min_overlap`.
    pub fn fit_correlations(
        &self,
        correlations: Correlations,
        context: &Context,
    ) -> Result<Filter> {
        let drops = || Judge::new(&correlations, self, None, context)?.drops();
        let reasons = correlations.run(context, drops)?;
        self.filter(correlations, &reasons)
    }

    fn filter(&self, correlations: Correlations, reasons: &[Reason]) -> Result<Filter> {
        let at = correlations.columns();
        let in_table =
            |it: &Reason| Dropped { column: at[it.column], partner: at[it.partner], r: it.r };
        let dropped: Vec<Dropped> = reasons.iter().map(in_table).collect();
        let stays = |j: &usize| dropped.binary_search_by_key(j, |it| it.column).is_err();
        let kept: Vec<usize> = (0..correlations.names().len()).filter(stays).collect();
        let entries = kept.iter().map(|&j| Formula::Column(j).into()).collect();
        let step = Step::new("filter", self, self.keep == Keep::Target);
        let recipe = Recipe::new(correlations.schema.inputs(), entries, vec![step])?;
        let small = correlations.width() <= MAX_STORED_COLUMNS;
        let correlations = correlations.into_held().filter(|_| small);
        Ok(Filter { recipe, kept, dropped, correlations })
    }
}
