//! Rows of the matrix over the columns that remain: all of them if it is held, or else a few.

use super::{level, strength};
use crate::filter::Correlations;
use crate::simd::{self, sum_pairs};
use crate::{Context, Result};

pub(super) struct Rows<'r> {
    correlations: &'r Correlations<'r>,
    protected: &'r [bool],
    remains: Vec<bool>,
    /// The columns whose rows are in `block`, ascending.
    loaded: Vec<usize>,
    block: Vec<f64>,
    /// The columns that a row runs over, ascending.
    columns: Vec<usize>,
    /// For each of `columns`, 1 if it remains and else 0; then the same for the unprotected only.
    weights: [Vec<f64>; 2],
}

impl<'r> Rows<'r> {
    pub fn new(correlations: &'r Correlations, remaining: &[usize], protected: &'r [bool]) -> Self {
        let mut remains = vec![false; correlations.width()];
        remaining.iter().for_each(|&j| remains[j] = true);
        let (loaded, block, columns, weights) = Default::default();
        let mut rows = Self { correlations, protected, remains, loaded, block, columns, weights };
        rows.run_over((0..correlations.width()).collect());
        rows
    }

    fn run_over(&mut self, columns: Vec<usize>) {
        let weights = |free_only: bool| {
            let counts = |&j: &usize| self.remains[j] && !(free_only && self.protected[j]);
            columns.iter().map(|j| f64::from(counts(j))).collect()
        };
        self.weights = [weights(false), weights(true)];
        self.columns = columns;
    }

    pub fn remains(&self, j: usize) -> bool {
        self.remains[j]
    }

    pub fn remove(&mut self, j: usize) {
        self.remains[j] = false;
        if let Ok(at) = self.columns.binary_search(&j) {
            self.weights.iter_mut().for_each(|weights| weights[at] = 0.0);
        }
    }

    pub fn has(&self, j: usize) -> bool {
        self.correlations.held().is_some() || self.loaded.binary_search(&j).is_ok()
    }

    /// Replaces the rows with those of `wanted`, which is ascending.
    pub fn load(&mut self, wanted: Vec<usize>, context: &Context) -> Result<()> {
        self.run_over((0..self.remains.len()).filter(|&j| self.remains[j]).collect());
        self.loaded = wanted;
        self.correlations.block(&self.loaded, &self.columns, &mut self.block, context)
    }

    fn row(&self, j: usize) -> &[f64] {
        let (values, at) = match self.correlations.held() {
            Some(matrix) => (matrix, j),
            None => (&self.block[..], self.loaded.partition_point(|&other| other < j)),
        };
        &values[at * self.columns.len()..][..self.columns.len()]
    }

    /// The sum of the strengths between column `j` and the others that remain.
    pub fn redundancy(&self, j: usize) -> f64 {
        let (row, own) = (self.row(j), self.columns.partition_point(|&other| other < j));
        let sum = simd::vectorized(
            #[inline(always)]
            || sum_pairs(row, &self.weights[0], |r, weight| strength(r) * weight),
        );
        sum - strength(row[own])
    }

    /// The first remaining column that is most correlated with `j`, if above `cut`, and the
    /// strength. Two protected columns are no pair.
    pub fn closest(&self, j: usize, cut: f64) -> Option<(usize, f64)> {
        const RUN: usize = 64;
        let (row, weights) = (self.row(j), &self.weights[usize::from(self.protected[j])]);
        simd::vectorized(
            #[inline(always)]
            || {
                let (mut best, mut floor) = (None, cut);
                for (run, (row, weights)) in row.chunks(RUN).zip(weights.chunks(RUN)).enumerate() {
                    let strengths = row.iter().zip(weights).map(|(r, weight)| r.abs() * weight);
                    if !strengths.clone().fold(false, |any, value| any | (value > floor)) {
                        continue;
                    }
                    for (&other, value) in self.columns[run * RUN..].iter().zip(strengths) {
                        if value > floor && other != j {
                            if best.is_none() || level(value) > level(floor) {
                                best = Some((other, value));
                            }
                            floor = value;
                        }
                    }
                }
                best
            },
        )
    }
}
