//! The inner loop of PLS: scores and loadings in a single pass over the rows.

use std::ops::Range;

use pulp::{Simd, WithSimd};

use super::rows::Rows;

/// Rows handled together, so that each value of the two vectors is loaded once for all of them.
const BLOCK: usize = 4;

/// With X the `columns` of `rows`, writes `X · weights` to `scores` and `Xᵀ · scores` to `loadings`.
/// Two matrix-vector products would fetch X twice, and fetching is what takes the time.
pub(super) fn scores_and_loadings(
    rows: &Rows,
    columns: Range<usize>,
    weights: &[f64],
    scores: &mut [f64],
    loadings: &mut [f64],
) {
    loadings.fill(0.0);
    crate::simd::arch().dispatch(Sweep { rows, columns, weights, scores, loadings });
}

struct Sweep<'s> {
    rows: &'s Rows,
    columns: Range<usize>,
    weights: &'s [f64],
    scores: &'s mut [f64],
    loadings: &'s mut [f64],
}

impl WithSimd for Sweep<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { rows, columns, weights, scores, loadings } = self;
        let row = |i: usize| &rows.row(i)[columns.clone()];
        let (blocks, rest) = scores.as_chunks_mut::<BLOCK>();
        for (i, scores) in (0..).step_by(BLOCK).zip(&mut *blocks) {
            *scores = sweep(simd, [row(i), row(i + 1), row(i + 2), row(i + 3)], weights, loadings);
        }
        for (i, score) in (blocks.len() * BLOCK..).zip(rest) {
            [*score] = sweep(simd, [row(i)], weights, loadings);
        }
    }
}

/// The scores of `rows`, whose share is added to `loadings`.
#[inline(always)]
fn sweep<S: Simd, const N: usize>(
    simd: S,
    rows: [&[f64]; N],
    weights: &[f64],
    loadings: &mut [f64],
) -> [f64; N] {
    let (weights, last_weights) = S::as_simd_f64s(weights);
    let (loadings, last_loadings) = S::as_mut_simd_f64s(loadings);
    let (mut heads, mut tails) = ([weights; N], [simd.splat_f64s(0.0); N]);
    let mut sums = tails;
    for i in 0..N {
        let (head, tail) = S::as_simd_f64s(rows[i]);
        (heads[i], tails[i]) = (&head[..weights.len()], simd.partial_load_f64s(tail));
        sums[i] = simd.mul_f64s(tails[i], simd.partial_load_f64s(last_weights));
    }
    for (j, &weight) in weights.iter().enumerate() {
        for i in 0..N {
            sums[i] = simd.mul_add_e_f64s(heads[i][j], weight, sums[i]);
        }
    }
    let (mut scores, mut last) = ([0.0; N], simd.partial_load_f64s(last_loadings));
    for i in 0..N {
        scores[i] = simd.reduce_sum_f64s(sums[i]);
        sums[i] = simd.splat_f64s(scores[i]);
        last = simd.mul_add_e_f64s(tails[i], sums[i], last);
    }
    simd.partial_store_f64s(last_loadings, last);
    for (j, loading) in loadings[..weights.len()].iter_mut().enumerate() {
        for i in 0..N {
            *loading = simd.mul_add_e_f64s(heads[i][j], sums[i], *loading);
        }
    }
    scores
}

#[cfg(test)]
mod tests {
    use super::super::rows::apply;
    use super::*;

    #[test]
    fn matches_two_products_at_every_size() {
        let whole_numbers = |count| (0..count).map(|i| (i * 7 % 11) as f64 - 4.0).collect();
        for (count, width) in (1..10).flat_map(|count| (1..35).map(move |width| (count, width))) {
            let rows = Rows { cells: whole_numbers(count * (width + 2)), width: width + 2 };
            let weights: Vec<f64> = whole_numbers(width);
            let mut found = (vec![f64::NAN; count], vec![f64::NAN; width]);
            let mut expected = found.clone();
            scores_and_loadings(&rows, 1..1 + width, &weights, &mut found.0, &mut found.1);
            apply(&mut expected.0, rows.columns(1..1 + width), &weights);
            apply(&mut expected.1, rows.columns(1..1 + width).transpose(), &expected.0);
            assert_eq!(found, expected);
        }
    }
}
