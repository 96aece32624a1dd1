//! Least squares on eight folds at once, one fold in each lane of a vector.

use std::array::from_fn;

use crate::simd;

/// The folds that are solved together.
pub(super) const FOLDS: usize = 8;
/// A standardised column with no more variance than this left over adds nothing to the others.
const DEPENDENT: f64 = 1e-12;

/// One number for each fold.
pub(super) type Lanes = [f64; FOLDS];

/// The mean product of two columns, in the training and the test rows of each fold.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Moment {
    pub train: Lanes,
    pub test: Lanes,
}

/// Where row `i` of a packed lower triangle starts.
#[inline(always)]
pub(super) fn row_start(i: usize) -> usize {
    i * (i + 1) / 2
}

/// The mean squared test error of each fold. `moments` is the packed lower triangle of `size`
/// centred columns followed by the target, and is overwritten.
pub(super) fn test_errors(moments: &mut [Moment], size: usize) -> Lanes {
    simd::vectorized(
        #[inline(always)]
        || {
            factor(moments, size);
            let residual = solve(moments, size);
            quadratic_form(moments, &residual)
        },
    )
}

/// Replaces the training moments by their Cholesky factor, with the diagonal inverted.
#[inline(always)]
fn factor(moments: &mut [Moment], size: usize) {
    for j in 0..size {
        let (head, below) = moments.split_at_mut(row_start(j + 1));
        let (pivot_row, pivot) = head[row_start(j)..].split_at_mut(j);
        let left = reduce(pivot[0].train, pivot_row, pivot_row);
        let inverse: Lanes =
            from_fn(|f| f64::from(left[f] > DEPENDENT) / left[f].max(DEPENDENT).sqrt());
        pivot[0].train = inverse;
        for i in j + 1..=size {
            let row = &mut below[row_start(i) - row_start(j + 1)..][..=j];
            let left = reduce(row[j].train, &row[..j], pivot_row);
            row[j].train = from_fn(|f| left[f] * inverse[f]);
        }
    }
}

#[inline(always)]
fn reduce(mut left: Lanes, a: &[Moment], b: &[Moment]) -> Lanes {
    for (a, b) in a.iter().zip(b) {
        left = from_fn(|f| left[f] - a.train[f] * b.train[f]);
    }
    left
}

/// The coefficients, then −1 for the target: the combination of columns that is the error.
#[inline(always)]
fn solve(factor: &[Moment], size: usize) -> Vec<Lanes> {
    let mut solution: Vec<Lanes> = factor[row_start(size)..].iter().map(|it| it.train).collect();
    solution[size] = [-1.0; FOLDS];
    for i in (0..size).rev() {
        let row = &factor[row_start(i)..][..=i];
        let value: Lanes = from_fn(|f| solution[i][f] * row[i].train[f]);
        solution[i] = value;
        for (earlier, entry) in solution[..i].iter_mut().zip(row) {
            *earlier = from_fn(|f| earlier[f] - value[f] * entry.train[f]);
        }
    }
    solution
}

#[inline(always)]
fn quadratic_form(moments: &[Moment], vector: &[Lanes]) -> Lanes {
    let mut total = [0.0; FOLDS];
    for (i, own) in vector.iter().enumerate() {
        let row = &moments[row_start(i)..][..=i];
        let mut sum: Lanes = from_fn(|f| 0.5 * row[i].test[f] * own[f]);
        for (entry, other) in row[..i].iter().zip(vector) {
            sum = from_fn(|f| sum[f] + entry.test[f] * other[f]);
        }
        total = from_fn(|f| total[f] + 2.0 * own[f] * sum[f]);
    }
    total.map(|error| error.max(0.0))
}
