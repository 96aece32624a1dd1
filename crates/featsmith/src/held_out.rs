//! The loop over folds that every held-out score of a whole step or model comes from.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use crate::supervision::{Cv, Fold, pick};
use crate::{Context, Recipe, Result, Supervision, Table, chain};

/// A taller table is judged on a sample.
pub(crate) const MAX_ROWS: usize = 50_000;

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

/// What `judge` makes of each fold of at most `most_rows` rows, and the number of those rows.
pub(crate) fn in_each_fold<T: Send>(
    (table, supervision): (&Table, &Supervision),
    most_rows: usize,
    seed: u64,
    context: &Context,
    judge: impl Fn(Division, &Context) -> Result<T> + Sync,
) -> Result<(Vec<T>, usize)> {
    let mut rows = supervision.sample(most_rows, seed);
    rows.sort_unstable();
    let folds = supervision.take(&rows).with_copies_grouped(&table.take(&rows)).folds(seed)?;
    let finished = AtomicUsize::new(0);
    let judge = |fold: &Fold| {
        let [(train, mut known), (test, held_out)] = [&fold.train, &fold.test].map(|part| {
            let rows = pick(&rows, part);
            (table.take(&rows), supervision.take(&rows))
        });
        // One fold's training rows may hold none of the caller's splits, or a single group.
        if known.folds(seed).is_err() {
            known.cv = Cv::Given(Supervision::new(known.target.clone()).folds(seed)?);
        }
        let result = judge(Division { train, known, test, held_out }, &context.quiet())?;
        let done = 1 + finished.fetch_add(1, Ordering::Relaxed);
        context.report("cross-validating", done, folds.len()).map(|()| result)
    };
    context.report("cross-validating", 0, folds.len())?;
    let results = context.run(|| folds.par_iter().with_max_len(1).map(judge).collect())?;
    Ok((results, rows.len()))
}
