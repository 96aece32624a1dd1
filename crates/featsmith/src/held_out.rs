//! The loop over folds that every held-out score of a whole step or model comes from.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use crate::supervision::Fold;
use crate::{Context, Recipe, Result, Supervision, Table, chain};

/// A table with more rows or cells than these is judged on a sample.
const MAX_ROWS: usize = 50_000;
const MAX_CELLS: usize = 4_000_000;
const FEWEST_SAMPLED_ROWS: usize = 2_000;

/// One fold's rows.
pub(crate) struct Division {
    pub train: Table<'static>,
    pub known: Supervision,
    pub test: Table<'static>,
    pub held_out: Supervision,
}

impl Division {
    /// Fits the `earlier` steps again to the training rows, and passes both tables through them.
    pub fn prepare(&mut self, earlier: &Recipe, context: &Context) -> Result<Recipe> {
        let steps = chain::refit(earlier, &self.train, &self.known, context)?;
        self.train = steps.transform(&self.train, context)?;
        self.test = steps.transform(&self.test, context)?;
        Ok(steps)
    }
}

/// What `judge` makes of each fold, and the number of rows in them. The `earlier` steps only
/// say how wide the table becomes.
pub(crate) fn in_each_fold<T: Send>(
    (table, supervision): (&Table, &Supervision),
    earlier: Option<&Recipe>,
    seed: u64,
    context: &Context,
    judge: impl Fn(Division, &Context) -> Result<T> + Sync,
) -> Result<(Vec<T>, usize)> {
    let width = earlier.map_or(0, Recipe::width).max(table.width()).max(1);
    let rows =
        supervision.ordered_sample((MAX_CELLS / width).clamp(FEWEST_SAMPLED_ROWS, MAX_ROWS), seed);
    let table = table.take(&rows);
    let supervision = supervision.take(&rows).with_copies_grouped(&table);
    let folds = supervision.folds(seed)?;
    let finished = AtomicUsize::new(0);
    let judge = |fold: &Fold| {
        let (train, known) = (table.take(&fold.train), supervision.take_to_learn(&fold.train));
        let (test, held_out) = (table.take(&fold.test), supervision.take(&fold.test));
        let result = judge(Division { train, known, test, held_out }, &context.quiet())?;
        let done = 1 + finished.fetch_add(1, Ordering::Relaxed);
        context.report("cross-validating", done, folds.len()).map(|()| result)
    };
    context.report("cross-validating", 0, folds.len())?;
    let results = context.run(|| folds.par_iter().with_max_len(1).map(judge).collect())?;
    Ok((results, rows.len()))
}
