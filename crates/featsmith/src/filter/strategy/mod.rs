//! The rules that choose columns. Here columns are counted among the numeric ones only.

mod cluster;
mod finish;
mod iterative;
pub(super) mod linkage;
mod rows;
mod step_corr;

use std::cmp::Ordering;

use super::screen::Doubts;
use super::{Correlations, FilterSettings, Strategy};
use crate::table::NameIndex;
use crate::{Context, Result};

/// Correlations that differ by less than this are equal but for rounding, which varies by platform.
const ROUNDING: f64 = 1.0 / (1_u64 << 43) as f64;

/// |r|, or zero if that is undefined.
#[inline(always)]
pub(super) fn strength(r: f64) -> f64 {
    if r.is_nan() { 0.0 } else { r.abs() }
}

/// A strength in steps of [`ROUNDING`], so that equal ones tie.
#[inline(always)]
pub(super) fn level(strength: f64) -> i64 {
    (strength / ROUNDING + 0.5) as i64
}

/// A column that goes, and why.
pub(super) struct Reason {
    pub column: usize,
    pub partner: usize,
    pub r: f64,
}

/// What every strategy works with.
#[derive(Clone)]
pub(super) struct Judge<'j> {
    correlations: &'j Correlations<'j>,
    settings: &'j FilterSettings,
    context: &'j Context,
    protected: Vec<bool>,
    /// A strength above this is a correlated pair.
    cut: f64,
    /// Present if the weak correlations are only estimates.
    doubts: Option<&'j Doubts>,
}

impl<'j> Judge<'j> {
    pub fn new(
        correlations: &'j Correlations<'j>,
        settings: &'j FilterSettings,
        doubts: Option<&'j Doubts>,
        context: &'j Context,
    ) -> Result<Self> {
        settings.check()?;
        let mut protected = vec![false; correlations.width()];
        if !settings.protect.is_empty() {
            let index = NameIndex::new(correlations.names())?;
            for name in &settings.protect {
                if let Ok(j) = correlations.columns().binary_search(&index.position(name)?) {
                    protected[j] = true;
                }
            }
        }
        let judge = Self { correlations, settings, context, protected, cut: 0.0, doubts };
        Ok(judge.at(settings.threshold))
    }

    fn at(self, threshold: f64) -> Self {
        Self { cut: threshold + ROUNDING / 2.0, ..self }
    }

    /// The columns to drop, ascending.
    pub fn drops(&self) -> Result<Vec<Reason>> {
        let mut reasons = match self.settings.strategy {
            Strategy::Iterative => {
                let steps = self.eliminate(&self.all())?;
                self.finish(steps.iter().rev().map(|step| step.column).collect())?
            }
            Strategy::Cluster => self.finish(self.all_but_representatives()?)?,
            Strategy::StepCorr => self.step_corr()?,
        };
        reasons.sort_unstable_by_key(|reason| reason.column);
        Ok(reasons)
    }

    /// The number of columns dropped at each threshold, none of which is below the judge's own.
    pub fn drop_counts(&self, thresholds: &[f64]) -> Result<Vec<usize>> {
        // A higher threshold only stops the same iteration sooner.
        let iterative = self.settings.strategy == Strategy::Iterative;
        let steps = iterative.then(|| self.eliminate(&self.all())).transpose()?;
        let count = |&threshold: &f64| {
            let judge = self.clone().at(threshold);
            let Some(steps) = &steps else { return Ok(judge.drops()?.len()) };
            let taken = steps.iter().rev().filter(|step| step.strength > judge.cut);
            Ok(judge.finish(taken.map(|step| step.column).collect())?.len())
        };
        thresholds.iter().map(count).collect()
    }

    fn all(&self) -> Vec<usize> {
        (0..self.correlations.width()).collect()
    }

    /// `Less` if column `a` should stay rather than `b`, by protection and then merit.
    fn by_merit(&self, a: usize, b: usize) -> Ordering {
        let [x, y] = [a, b].map(|j| self.correlations.merits[j]);
        self.protected[b].cmp(&self.protected[a]).then(compare(y, x, 8.0 * ROUNDING * x.max(y)))
    }

    /// `Less` if the first column has the smaller of the [`Judge::totals`].
    fn by_totals(&self, pair: [usize; 2], totals: &[f64]) -> Ordering {
        self.by_redundancy(pair, pair.map(|j| totals[j]), 0.0)
    }

    /// `Less` if column `a` has the smaller sum of strengths to the columns that remain. `gone` is
    /// the sum over the rest of the matrix.
    fn by_redundancy(&self, [a, b]: [usize; 2], [x, y]: [f64; 2], gone: f64) -> Ordering {
        if self.doubts.is_some_and(|doubts| doubts.is_tie([a, b], x - y, gone)) {
            return Ordering::Equal;
        }
        compare(x, y, ROUNDING * self.correlations.width() as f64)
    }

    /// Each column's sum of strengths to all others.
    fn totals(&self) -> Result<Vec<f64>> {
        let mut totals = vec![0.0; self.correlations.width()];
        self.correlations.each_lower_row(&self.all(), self.context, |i, row| {
            totals[i] = add_strengths(row, &mut totals);
        })?;
        Ok(totals)
    }
}

/// Adds the strengths of `row` to `totals`, and returns their sum.
fn add_strengths(row: &[f64], totals: &mut [f64]) -> f64 {
    crate::simd::vectorized(
        #[inline(always)]
        || {
            totals.iter_mut().zip(row).for_each(|(total, &r)| *total += strength(r));
            crate::simd::sum_pairs(row, row, |r, _| strength(r))
        },
    )
}

fn compare(a: f64, b: f64, tolerance: f64) -> Ordering {
    if (a - b).abs() <= tolerance { Ordering::Equal } else { a.total_cmp(&b) }
}
