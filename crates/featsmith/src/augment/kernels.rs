//! The vector loops of [`leading`](super::leading), on rows padded to whole vectors. They are
//! spelt out because the compiler, left to itself, vectorises them across rows with gathers.

use pulp::{Simd, WithSimd};

/// Lengths must be multiples of this, the widest vector.
pub(super) const LANES: usize = 8;

/// Writes `Σ sharesᵢ · rowᵢ` to `out`, using the last `out.len()` cells of each row.
pub(super) fn combine(out: &mut [f64], rows: &[f64], width: usize, shares: &[f64]) {
    struct Kernel<'k>(&'k mut [f64], &'k [f64], usize, &'k [f64]);
    impl WithSimd for Kernel<'_> {
        type Output = ();
        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) {
            let Self(out, rows, width, shares) = self;
            let start = width - out.len();
            out.fill(0.0);
            let sums = S::as_mut_simd_f64s(out).0;
            for (row, &share) in rows.chunks_exact(width).zip(shares) {
                let share = simd.splat_f64s(share);
                for (sum, &cells) in sums.iter_mut().zip(S::as_simd_f64s(&row[start..]).0) {
                    *sum = simd.mul_add_e_f64s(share, cells, *sum);
                }
            }
        }
    }
    crate::simd::arch().dispatch(Kernel(out, rows, width, shares));
}

/// For each `(shares, vector)`, subtracts `sharesᵢ · vector` from the end of row `i`.
pub(super) fn subtract_outer<const N: usize>(
    rows: &mut [f64],
    width: usize,
    terms: [(&[f64], &[f64]); N],
) {
    struct Kernel<'k, const N: usize>(&'k mut [f64], usize, [(&'k [f64], &'k [f64]); N]);
    impl<const N: usize> WithSimd for Kernel<'_, N> {
        type Output = ();
        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) {
            let Self(rows, width, terms) = self;
            for (i, row) in rows.chunks_exact_mut(width).enumerate() {
                for (shares, vector) in terms {
                    let share = simd.splat_f64s(-shares[i]);
                    let row = S::as_mut_simd_f64s(&mut row[width - vector.len()..]).0;
                    for (cells, &vector) in row.iter_mut().zip(S::as_simd_f64s(vector).0) {
                        *cells = simd.mul_add_e_f64s(share, vector, *cells);
                    }
                }
            }
        }
    }
    crate::simd::arch().dispatch(Kernel(rows, width, terms));
}

/// How many eigenvalues of a tridiagonal matrix lie below each of `values`: as many as the shifted
/// matrix has negative pivots. `squares[i]`, of the entry that joins `i − 1` and `i`, is not zero.
pub(super) fn count_below(diagonal: &[f64], squares: &[f64], values: &[f64]) -> Vec<f64> {
    struct Kernel<'k>(&'k [f64], &'k [f64], &'k [f64]);
    impl WithSimd for Kernel<'_> {
        type Output = Vec<f64>;
        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) -> Vec<f64> {
            let Self(diagonal, squares, values) = self;
            let (zero, one) = (simd.splat_f64s(0.0), simd.splat_f64s(1.0));
            let mut counts = vec![0.0; values.len()];
            let values = S::as_simd_f64s(values).0;
            let mut pivots = vec![simd.splat_f64s(f64::INFINITY); values.len()];
            for (&diagonal, &square) in diagonal.iter().zip(squares) {
                let (diagonal, square) = (simd.splat_f64s(diagonal), simd.splat_f64s(square));
                let states = pivots.iter_mut().zip(S::as_mut_simd_f64s(&mut counts).0);
                for ((pivot, count), &value) in states.zip(values) {
                    let shifted = simd.sub_f64s(diagonal, value);
                    *pivot = simd.sub_f64s(shifted, simd.div_f64s(square, *pivot));
                    let is_negative = simd.less_than_f64s(*pivot, zero);
                    *count = simd.add_f64s(*count, simd.select_f64s(is_negative, one, zero));
                }
            }
            counts
        }
    }
    crate::simd::arch().dispatch(Kernel(diagonal, squares, values))
}
