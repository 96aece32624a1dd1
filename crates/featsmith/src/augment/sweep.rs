//! The inner loop of PLS: scores and loadings in a single pass over the rows.

use std::ops::Range;

use super::rows::Rows;
use crate::simd;

/// Rows handled together, so that each value of the two vectors is loaded once for all of them.
const BLOCK: usize = 4;
const LANES: usize = 8;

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
    let (blocks, rest) = scores.as_chunks_mut::<BLOCK>();
    simd::vectorized(
        #[inline(always)]
        || {
            let row = |i: usize| &rows.row(i)[columns.clone()];
            for (first, scores) in (0..).step_by(BLOCK).zip(&mut *blocks) {
                let block = [row(first), row(first + 1), row(first + 2), row(first + 3)];
                *scores = dots(block, weights);
                add_combination(loadings, block, *scores);
            }
            for (i, score) in (blocks.len() * BLOCK..).zip(rest) {
                *score = simd::dot(row(i), weights);
                simd::add_scaled(loadings, *score, row(i));
            }
        },
    );
}

#[inline(always)]
fn dots(rows: [&[f64]; BLOCK], weights: &[f64]) -> [f64; BLOCK] {
    let (chunks, rest) = weights.as_chunks::<LANES>();
    let [a, b, c, d] = rows;
    let [a, b, c, d] =
        [a.as_chunks::<LANES>().0, b.as_chunks().0, c.as_chunks().0, d.as_chunks().0];
    let mut lanes = [[0.0; LANES]; BLOCK];
    for ((((weights, a), b), c), d) in chunks.iter().zip(a).zip(b).zip(c).zip(d) {
        for (lanes, cells) in lanes.iter_mut().zip([a, b, c, d]) {
            for lane in 0..LANES {
                lanes[lane] += cells[lane] * weights[lane];
            }
        }
    }
    let mut sums = fold(&lanes);
    for (j, weight) in (chunks.len() * LANES..).zip(rest) {
        sums.iter_mut().zip(rows).for_each(|(sum, row)| *sum += row[j] * weight);
    }
    sums
}

/// Kept out of line, or the compiler narrows the vectors of the loop to suit this last step.
#[inline(never)]
fn fold(lanes: &[[f64; LANES]; BLOCK]) -> [f64; BLOCK] {
    lanes.map(|[a, b, c, d, e, f, g, h]| ((a + e) + (c + g)) + ((b + f) + (d + h)))
}

#[inline(always)]
fn add_combination(out: &mut [f64], [a, b, c, d]: [&[f64]; BLOCK], [s, t, u, v]: [f64; BLOCK]) {
    let (chunks, rest) = out.as_chunks_mut::<LANES>();
    let whole = chunks.len() * LANES;
    let sum = |a: f64, b: f64, c: f64, d: f64| (s * a + t * b) + (u * c + v * d);
    let rows = a.as_chunks::<LANES>().0.iter().zip(b.as_chunks::<LANES>().0);
    let rows = rows.zip(c.as_chunks::<LANES>().0.iter().zip(d.as_chunks::<LANES>().0));
    for (out, ((a, b), (c, d))) in chunks.iter_mut().zip(rows) {
        let mut cells = *out;
        for lane in 0..LANES {
            cells[lane] += sum(a[lane], b[lane], c[lane], d[lane]);
        }
        *out = cells;
    }
    for (j, out) in (whole..).zip(rest) {
        *out += sum(a[j], b[j], c[j], d[j]);
    }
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
