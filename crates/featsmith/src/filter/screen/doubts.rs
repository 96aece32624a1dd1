//! How far estimates can be off, and which decisions that leaves open.
//!
//! By Hoeffding's inequality, a sum of independent unbiased errors, each in an interval of width
//! wᵢ, exceeds z·√(Σwᵢ²)/2 with a probability under 2·exp(−z²/2).

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::exact::Edge;
use crate::Result;
use crate::filter::strategy::strength;
use crate::filter::work;
use crate::simd::{self, sum_pairs};

/// z for one correlation: a chance under 1e-17.
const PAIR_Z: f64 = 9.0;
/// z for one comparison of two columns' sums: a chance under 1e-12.
const SUM_Z: f64 = 7.6;
/// A changed decision shifts later sums a little, so those nearly in doubt are settled as well.
const NEARLY: f64 = 1.4;

pub(crate) struct Doubts {
    /// The width of each column's rounding errors.
    steps: Vec<f64>,
    largest_step: f64,
    squared_steps: f64,
    /// A bound on the sum of all |r|, and so on the squared length of any sum of standardised
    /// columns with any signs.
    total: f64,
    /// What each column's sum can be off by through estimates that have the wrong sign.
    sign_errors: Vec<f64>,
    /// Whether each column's whole row is exact.
    exact: Vec<bool>,
    /// The first column that each is a copy of, which may be itself.
    originals: Vec<usize>,
    wanted: Vec<AtomicBool>,
    open: AtomicBool,
}

impl Doubts {
    pub(super) fn new(steps: Vec<f64>, estimates: &[f64]) -> Result<Self> {
        let width = steps.len();
        let doubts = Self {
            largest_step: steps.iter().copied().fold(0.0, f64::max),
            squared_steps: simd::dot(&steps, &steps),
            steps,
            total: 0.0,
            sign_errors: Vec::new(),
            exact: vec![false; width],
            originals: (0..width).collect(),
            wanted: (0..width).map(|_| AtomicBool::new(false)).collect(),
            open: AtomicBool::new(false),
        };
        let rows = work::map(estimates.chunks(width).enumerate(), |(j, row)| {
            let margin = doubts.margin(j);
            Ok(simd::vectorized(
                #[inline(always)]
                || {
                    let near_zero = row.iter().filter(|r| r.abs() < margin).count();
                    let most = sum_pairs(row, row, |r, _| strength(r) + margin);
                    (most, 2.0 * margin * near_zero as f64)
                },
            ))
        })?;
        let (sums, sign_errors): (Vec<f64>, _) = rows.into_iter().unzip();
        Ok(Self { total: simd::sum(&sums), sign_errors, ..doubts })
    }

    /// Says which columns are copies of each other, whatever was said before.
    pub(super) fn set_copies(&mut self, copies: &[&Edge]) {
        self.originals = (0..self.steps.len()).collect();
        for &&Edge { pair: [a, b], .. } in copies {
            self.originals[b] = self.originals[b].min(a);
        }
    }

    pub(super) fn set_exact(&mut self, columns: &[usize]) {
        columns.iter().for_each(|&j| self.exact[j] = true);
    }

    /// How far any estimate in the row of column `j` can be off.
    pub(super) fn margin(&self, j: usize) -> f64 {
        PAIR_Z * self.steps[j].hypot(self.largest_step) / 2.0
    }

    /// Whether two columns are known to have equal sums. Notes if the sign of the estimated
    /// `difference` between the sums is in doubt. The sums leave out dropped columns, whose rows
    /// and columns of the matrix add up to `gone`.
    pub fn is_tie(&self, pair: [usize; 2], difference: f64, gone: f64) -> bool {
        if self.originals[pair[0]] == self.originals[pair[1]] {
            return true;
        }
        let inexact = || pair.into_iter().filter(|&j| !self.exact[j]);
        let reach = (self.total - gone).max(0.0).sqrt() + 1.0;
        let squares = |j: usize| (self.steps[j] * reach).powi(2) + 2.0 * self.squared_steps;
        let margin = SUM_Z * inexact().map(squares).sum::<f64>().sqrt() / 2.0
            + inexact().map(|j| self.sign_errors[j]).sum::<f64>();
        if difference.abs() < NEARLY * margin {
            inexact().for_each(|j| self.wanted[j].store(true, Relaxed));
            self.open.fetch_or(difference.abs() < margin, Relaxed);
        }
        false
    }

    /// The columns whose rows must be made exact; none if every decision stands.
    pub(super) fn take_wanted(&mut self) -> Vec<usize> {
        let open = self.open.swap(false, Relaxed);
        (0..self.exact.len()).filter(|&j| self.wanted[j].swap(false, Relaxed) && open).collect()
    }
}
