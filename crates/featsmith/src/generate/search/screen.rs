//! Finding the columns and pairs that are worth forming formulas from, by two matrix products.
//!
//! A ratio, a minimum and a product of two columns all share much with their centred product, so
//! its correlation with the residuals stands for them all.

use rayon::prelude::*;

use crate::linalg::{self, Accum, Mat, MatRef};
use crate::simd;

/// Standardised values are held within this, so that wild rows do not choose the pairs.
const LIMIT: f32 = 3.0;
const STRIPE: usize = 256;
/// Rows of one task.
const SHARE: usize = 2048;

/// What is left to explain in some rows: their weights' roots, and the residuals over those roots.
#[derive(Clone, Copy)]
pub(super) struct Signal<'a> {
    pub rows: &'a [usize],
    pub roots: &'a [f32],
    pub residuals: &'a [f32],
}

/// The lower triangle of scores for each pair of standardised `columns`; the diagonal is for curves.
pub(super) fn pair_scores(columns: &[&[f64]], signals: &[Signal]) -> Mat<f32> {
    let width = columns.len();
    let of_signal = |signal: &Signal| {
        let share =
            |first: usize| sums(columns, signal, first..signal.rows.len().min(first + SHARE));
        let parts: Vec<_> =
            (0..signal.rows.len()).into_par_iter().step_by(SHARE).map(share).collect();
        let total = |kind: usize, i, j| parts.iter().map(|it| it[kind][(i, j)]).sum::<f32>();
        Mat::from_fn(width, width, |i, j| {
            if i < j { 0.0 } else { total(0, i, j).powi(2) / total(1, i, j).max(1e-30) }
        })
    };
    let mut scores = Mat::zeros(width, width);
    for signals in signals.chunks(16) {
        for part in signals.par_iter().map(of_signal).collect::<Vec<_>>() {
            (0..width).for_each(|j| (j..width).for_each(|i| scores[(i, j)] += part[(i, j)]));
        }
    }
    scores
}

/// For each pair, the sums over `span` of product times residual, and of the square of that.
fn sums(columns: &[&[f64]], signal: &Signal, span: std::ops::Range<usize>) -> [Mat<f32>; 2] {
    let width = columns.len();
    let mut sums = [Mat::zeros(width, width), Mat::zeros(width, width)];
    let (mut plain, mut weighted) = (vec![0.0; STRIPE * width], vec![0.0; STRIPE * width]);
    for first in span.clone().step_by(STRIPE) {
        let stripe = first..span.end.min(first + STRIPE);
        let (rows, roots, residuals) = (
            &signal.rows[stripe.clone()],
            &signal.roots[stripe.clone()],
            &signal.residuals[stripe],
        );
        let (plain, weighted) =
            (&mut plain[..rows.len() * width], &mut weighted[..rows.len() * width]);
        simd::vectorized(
            #[inline(always)]
            || {
                let total = simd::sum_pairs(roots, roots, |a, b| a * b);
                for ((plain, weighted), values) in
                    plain.chunks_mut(rows.len()).zip(weighted.chunks_mut(rows.len())).zip(columns)
                {
                    plain.iter_mut().zip(rows).for_each(|(out, &row)| *out = values[row] as f32);
                    // Centred where the model is unsure, which for a class is its boundary.
                    let centre = simd::sum_pairs(plain, roots, |value, root| {
                        root * root * value.clamp(-LIMIT, LIMIT)
                    }) / total;
                    for (((value, out), root), residual) in
                        plain.iter_mut().zip(weighted).zip(roots).zip(residuals)
                    {
                        *value = value.clamp(-LIMIT, LIMIT) - centre;
                        *out = *value * root * residual;
                    }
                }
            },
        );
        for (kind, sum) in sums.iter_mut().enumerate() {
            if kind == 1 {
                [&mut *plain, &mut *weighted]
                    .into_iter()
                    .for_each(|cells| cells.iter_mut().for_each(|it| *it *= *it));
            }
            let view = |cells| MatRef::from_row_major_slice(cells, width, rows.len());
            linalg::multiply_lower_into(
                sum.as_mut(),
                Accum::Add,
                view(plain),
                view(weighted).transpose(),
            );
        }
    }
    sums
}

/// The `count` items with the highest scores, best first; equal scores go by the items' order.
pub(super) fn best<T: Ord>(scored: impl Iterator<Item = (f32, T)>, count: usize) -> Vec<T> {
    let mut scored: Vec<_> = scored.collect();
    let order = |a: &(f32, T), b: &(f32, T)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
    if count < scored.len() {
        scored.select_nth_unstable_by(count, order);
        scored.truncate(count);
    }
    scored.sort_unstable_by(order);
    scored.into_iter().map(|(_, item)| item).collect()
}

/// Each pair `(i, j)` with `i < j < count`.
pub(super) fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(move |i| (i + 1..count).map(move |j| (i, j)))
}
