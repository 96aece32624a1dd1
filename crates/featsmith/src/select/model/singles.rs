//! Standardised columns in single precision, which the penalty of logistic regression makes safe.

use crate::linalg::{Mat, MatRef};
use crate::models::Spread;
use crate::{Target, simd};

/// The rows that are worked on together, in registers.
pub(super) const BLOCK: usize = 64;
/// Keeps the products of a wild test row finite.
const LARGEST: f64 = 1e15;

/// The rows are padded to whole blocks with some that weigh nothing.
pub(in crate::select) struct Singles {
    /// Ones, and then the columns.
    cells: Mat<f32>,
    pub codes: Vec<u32>,
    pub weights: Vec<f32>,
    pub classes: usize,
}

impl Singles {
    pub fn new(target: &Target, width: usize) -> Self {
        // An odd number of blocks keeps the columns from competing for the same cache lines.
        let height = (target.rows().div_ceil(BLOCK) | 1) * BLOCK;
        let mut codes = Vec::from_iter((0..target.rows()).map(|row| target.stratum(row) as u32));
        codes.resize(height, 0);
        let mut cells = Mat::zeros(height, width + 1);
        cells.col_as_slice_mut(0).fill(1.0);
        let classes = target.class_count().unwrap_or(0).max(2);
        Self { cells, codes, weights: vec![0.0; height], classes }
    }

    pub fn weigh(&mut self, weights: &[f64]) {
        self.weights.iter_mut().zip(weights).for_each(|(out, &weight)| *out = weight as f32);
    }

    /// Makes column `j` the standardised `values`. Missing ones, and all without a spread, are zero.
    pub fn set(&mut self, j: usize, values: &[f64], spread: Option<Spread>) {
        let (mean, scale) = spread.map_or((0.0, 0.0), |it| (it.mean, 1.0 / it.deviation));
        let out = self.cells.col_as_slice_mut(j + 1);
        simd::vectorized(
            #[inline(always)]
            || {
                for (out, x) in out.iter_mut().zip(values) {
                    let value = ((x - mean) * scale).clamp(-LARGEST, LARGEST);
                    *out = if x.is_nan() { 0.0 } else { value as f32 };
                }
            },
        );
    }

    /// Two classes have one output, for the second; more have one each.
    pub fn outputs(&self) -> usize {
        if self.classes == 2 { 1 } else { self.classes }
    }

    pub fn column(&self, j: usize) -> &[f32] {
        self.cells.col_as_slice(j + 1)
    }

    /// The ones, and then the columns of `subset`.
    pub fn design(&self, subset: &[usize]) -> impl Iterator<Item = &[f32]> {
        [self.cells.col_as_slice(0)].into_iter().chain(subset.iter().map(|&j| self.column(j)))
    }

    /// The ones, and then all columns.
    pub fn matrix(&self) -> MatRef<'_, f32> {
        self.cells.as_ref()
    }
}
