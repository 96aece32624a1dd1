//! A matrix stored row after row, and the few operations on it that the method needs.

use std::ops::Range;

use crate::linalg::{self, Accum, MatMut, MatRef, column, column_mut};
use crate::simd;

/// A row-major matrix with at least one column.
#[derive(Debug, Clone)]
pub(super) struct Rows {
    pub cells: Vec<f64>,
    pub width: usize,
}

impl Rows {
    pub fn zeros(count: usize, width: usize) -> Self {
        Self { cells: vec![0.0; count * width], width }
    }

    /// No rows yet, and room for `count`.
    pub fn with_capacity(count: usize, width: usize) -> Self {
        Self { cells: Vec::with_capacity(count * width), width }
    }

    pub fn from_matrix(matrix: MatRef<f64>) -> Self {
        let mut rows = Self::zeros(matrix.nrows(), matrix.ncols());
        rows.view_mut().copy_from(matrix);
        rows
    }

    pub fn count(&self) -> usize {
        self.cells.len() / self.width
    }

    pub fn row(&self, i: usize) -> &[f64] {
        &self.cells[i * self.width..][..self.width]
    }

    pub fn iter(&self) -> std::slice::ChunksExact<'_, f64> {
        self.cells.chunks_exact(self.width)
    }

    pub fn iter_mut(&mut self) -> std::slice::ChunksExactMut<'_, f64> {
        self.cells.chunks_exact_mut(self.width)
    }

    pub fn push(&mut self, row: &[f64]) {
        self.cells.extend_from_slice(row);
    }

    pub fn view(&self) -> MatRef<'_, f64> {
        MatRef::from_row_major_slice(&self.cells, self.count(), self.width)
    }

    pub fn view_mut(&mut self) -> MatMut<'_, f64> {
        view_mut(&mut self.cells, self.width)
    }

    pub fn columns(&self, range: Range<usize>) -> MatRef<'_, f64> {
        self.view().subcols(range.start, range.len())
    }

    /// `Σᵢ term(cell, parameter of its column)`, for each column of `range`.
    pub fn column_sums(
        &self,
        range: Range<usize>,
        parameters: &[f64],
        term: impl Fn(f64, f64) -> f64,
    ) -> Vec<f64> {
        let mut sums = vec![0.0; range.len()];
        for row in self.iter() {
            for ((sum, &cell), &parameter) in
                sums.iter_mut().zip(&row[range.clone()]).zip(parameters)
            {
                *sum += term(cell, parameter);
            }
        }
        sums
    }

    /// The squared length of each column of `range`.
    pub fn column_squares(&self, range: Range<usize>) -> Vec<f64> {
        self.column_sums(range.clone(), &vec![0.0; range.len()], |cell, _| cell * cell)
    }

    /// At most `width` rows with the same cross-products as `rows`: the rows themselves if they
    /// are few, or else their QR triangle, found a block at a time.
    pub fn condense<'r>(rows: impl IntoIterator<Item = &'r [f64]>, width: usize) -> Self {
        let block_cells = (8 * width).max(512) * width;
        let rows = rows.into_iter();
        let mut stack = Self::with_capacity(rows.size_hint().0.min(block_cells / width), width);
        for row in rows {
            stack.push(row);
            if stack.cells.len() == block_cells {
                stack.triangulate();
            }
        }
        if stack.count() > width {
            stack.triangulate();
            stack.cells.shrink_to_fit();
        }
        stack
    }

    fn triangulate(&mut self) {
        let triangle = linalg::qr_triangle(self.view());
        self.cells.truncate(self.width * self.width);
        self.view_mut().copy_from(&triangle);
    }
}

/// `cells` as rows of `width`.
pub(super) fn view_mut(cells: &mut [f64], width: usize) -> MatMut<'_, f64> {
    MatMut::from_row_major_slice_mut(cells, cells.len() / width, width)
}

/// Writes `a · b` to `out`.
pub(super) fn product(out: MatMut<f64>, a: MatRef<f64>, b: MatRef<f64>) {
    linalg::multiply_into(out, Accum::Replace, a, b, 1.0);
}

/// Adds `scale · a · b` to `out`.
pub(super) fn add_product(out: MatMut<f64>, scale: f64, a: MatRef<f64>, b: MatRef<f64>) {
    linalg::multiply_into(out, Accum::Add, a, b, scale);
}

/// Writes `matrix · vector` to `out`.
pub(super) fn apply(out: &mut [f64], matrix: MatRef<f64>, vector: &[f64]) {
    product(column_mut(out), matrix, column(vector));
}

pub(super) fn length(values: &[f64]) -> f64 {
    simd::dot(values, values).sqrt()
}

pub(super) fn rescale(values: &mut [f64], factor: f64) {
    values.iter_mut().for_each(|value| *value *= factor);
}
