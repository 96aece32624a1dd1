//! Products of a problem's columns with each other, and with other vectors.

use rayon::prelude::*;

use super::problem::Problem;
use crate::filter::symmetric;
use crate::linalg::{self, Accum, MatMut, MatRef, Real};
use crate::{Context, Result};

/// Up to this width the correlations of all columns are worth holding.
pub(super) const MOST_CORRELATED_COLUMNS: usize = 2048;
/// The side of the part of a matrix that one task computes.
const TILE: usize = 128;
/// The columns in one task of a product with a few vectors.
const PANEL: usize = 256;

/// A symmetric matrix with both triangles filled.
pub(super) struct Symmetric {
    size: usize,
    cells: Vec<f64>,
}

impl Symmetric {
    /// `fill` writes a tile's share of the lower triangle, given its first row and column.
    pub fn new(
        size: usize,
        context: &Context,
        fill: impl Fn(usize, usize, MatMut<f64>) + Sync,
    ) -> Result<Self> {
        Ok(Self { size, cells: symmetric(size, TILE, &context.quiet(), fill)? })
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub fn column(&self, j: usize) -> &[f64] {
        &self.cells[j * self.size..][..self.size]
    }

    pub fn matrix(&self) -> MatRef<'_, f64> {
        MatRef::from_column_major_slice(&self.cells, self.size, self.size)
    }

    pub fn raise_diagonal(&mut self, amount: f64) {
        self.cells.iter_mut().step_by(self.size + 1).for_each(|cell| *cell += amount);
    }
}

impl Problem {
    /// The correlations of all columns, computed once. A constant column's are zero.
    pub fn correlations(&self, context: &Context) -> Result<&Symmetric> {
        if let Some(known) = self.known_correlations.get() {
            return Ok(known);
        }
        let computed = self.correlations_of(&Vec::from_iter(0..self.width()), |r| r, context)?;
        Ok(self.known_correlations.get_or_init(|| computed))
    }

    /// The correlations of some columns, which must ascend, each passed through `finish`.
    pub fn correlations_of(
        &self,
        subset: &[usize],
        finish: impl Fn(f64) -> f64 + Sync,
        context: &Context,
    ) -> Result<Symmetric> {
        let (height, size) = (self.height(), subset.len());
        let copy: Vec<f64>;
        let x = match subset {
            [first, .., last] if last - first + 1 == size && self.supervision.weights.is_none() => {
                self.matrix().subcols(*first, size)
            }
            _ => {
                let roots = Vec::from_iter(self.weights.iter().map(|weight| weight.sqrt()));
                copy = scaled(subset.iter().map(|&j| self.column(j)), &roots);
                MatRef::from_column_major_slice(&copy, height, size)
            }
        };
        Symmetric::new(size, context, |top, left, mut out| {
            let (down, across) =
                (x.subcols(top, out.nrows()).transpose(), x.subcols(left, out.ncols()));
            match top == left {
                true => linalg::multiply_lower_into(out.as_mut(), Accum::Replace, down, across),
                false => linalg::multiply_into(out.as_mut(), Accum::Replace, down, across, 1.0),
            }
            let per_row = 1.0 / height as f64;
            for column in out.col_iter_mut() {
                column.iter_mut().for_each(|cell| *cell = finish(*cell * per_row));
            }
        })
    }

    /// The correlations of all columns with each of `subset`, end to end.
    pub fn correlations_with(&self, subset: &[usize]) -> Vec<f64> {
        let shares = Vec::from_iter(self.weights.iter().map(|w| w / self.height() as f64));
        products(self.matrix(), &scaled(subset.iter().map(|&j| self.column(j)), &shares))
    }
}

/// The products of the columns of `x` with each of the `vectors`, both end to end.
pub(super) fn products<T: Real>(x: MatRef<T>, vectors: &[T]) -> Vec<f64> {
    let count = vectors.len() / x.nrows();
    let vectors = MatRef::from_column_major_slice(vectors, x.nrows(), count);
    let panel = |first: usize| {
        linalg::multiply(x.subcols(first, PANEL.min(x.ncols() - first)).transpose(), vectors)
    };
    let panels: Vec<_> = (0..x.ncols()).into_par_iter().step_by(PANEL).map(panel).collect();
    let mut cells = Vec::with_capacity(x.ncols() * count);
    for (j, panel) in (0..count).flat_map(|j| panels.iter().map(move |panel| (j, panel))) {
        cells.extend(panel.col_as_slice(j).iter().map(|&cell| cell.into()));
    }
    cells
}

/// The columns end to end, with each row multiplied by its factor.
pub(super) fn scaled<'c, T: Real + std::ops::Mul<Output = T>>(
    columns: impl Iterator<Item = &'c [T]>,
    factors: &[T],
) -> Vec<T> {
    let mut cells = Vec::with_capacity((columns.size_hint().0 + 1) * factors.len());
    columns.for_each(|column| cells.extend(column.iter().zip(factors).map(|(&x, &by)| x * by)));
    cells
}
