//! Loops that are compiled for several instruction sets and chosen at run time.
//!
//! Sums keep a fixed number of lanes, so they round alike on every processor.

mod bits;
mod elementary;

use std::sync::LazyLock;

pub use bits::{mark, position};
pub(crate) use elementary::ROUNDER;
pub use elementary::{exp, ln, power_of_two_below};
pub(crate) use elementary::{exp_single, ln_single};
use pulp::Arch;

/// Partial sums kept by the reductions: enough to hide the latency of addition.
pub const LANES: usize = 32;

/// The widest vectors that this processor has, unless `FEATSMITH_SIMD` asks for narrower ones.
#[inline]
pub(crate) fn arch() -> Arch {
    static ARCH: LazyLock<Arch> =
        LazyLock::new(|| capped(&std::env::var("FEATSMITH_SIMD").unwrap_or_default()));
    *ARCH
}

fn capped(level: &str) -> Arch {
    match level {
        "baseline" => Arch::Scalar,
        #[cfg(target_arch = "x86_64")]
        "avx2" => pulp::x86::V3::try_new().map_or(Arch::Scalar, Arch::V3),
        _ => Arch::new(),
    }
}

/// Runs `kernel` with the widest vectors that this processor has. Mark the closure, and whatever
/// it calls, `#[inline(always)]`; otherwise it is compiled for the baseline only.
#[inline(always)]
pub fn vectorized<T>(kernel: impl FnOnce() -> T) -> T {
    arch().dispatch(kernel)
}

/// `Σ term(aᵢ, bᵢ)`, for use inside [`vectorized`].
#[inline(always)]
pub fn sum_pairs<A: Copy, B: Copy, S>(a: &[A], b: &[B], term: impl Fn(A, B) -> S) -> S
where
    S: Copy + Default + std::ops::AddAssign,
{
    debug_assert_eq!(a.len(), b.len());
    let ((a_chunks, a_rest), (b_chunks, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut lanes = [S::default(); LANES];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        for lane in 0..LANES {
            lanes[lane] += term(a[lane], b[lane]);
        }
    }
    let mut rest = S::default();
    for (&a, &b) in a_rest.iter().zip(b_rest) {
        rest += term(a, b);
    }
    rest += fold_lanes(lanes);
    rest
}

/// Kept out of line, or the compiler narrows the vectors of the loop to suit this last step.
#[inline(never)]
fn fold_lanes<S: Copy + std::ops::AddAssign>(mut lanes: [S; LANES]) -> S {
    for width in [16, 8, 4, 2, 1] {
        for lane in 0..width {
            let other = lanes[lane + width];
            lanes[lane] += other;
        }
    }
    lanes[0]
}

/// `Σ aᵢ·bᵢ`.
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    vectorized(
        #[inline(always)]
        || sum_pairs(a, b, |a, b| a * b),
    )
}

/// `Σ aᵢ`.
pub fn sum(a: &[f64]) -> f64 {
    vectorized(
        #[inline(always)]
        || sum_pairs(a, a, |a, _| a),
    )
}

/// `out += scale · a`.
pub fn add_scaled(out: &mut [f64], scale: f64, a: &[f64]) {
    vectorized(
        #[inline(always)]
        || {
            for (out, a) in out.iter_mut().zip(a) {
                *out += scale * a;
            }
        },
    );
}

/// The least and greatest value, ignoring NaN; `(∞, −∞)` if there is none.
pub fn range(values: &[f64]) -> (f64, f64) {
    vectorized(
        #[inline(always)]
        || {
            let (mut low, mut high) = ([f64::INFINITY; 16], [f64::NEG_INFINITY; 16]);
            let (chunks, rest) = values.as_chunks::<16>();
            for chunk in chunks {
                for lane in 0..16 {
                    low[lane] = if chunk[lane] < low[lane] { chunk[lane] } else { low[lane] };
                    high[lane] = if chunk[lane] > high[lane] { chunk[lane] } else { high[lane] };
                }
            }
            let (low, high) = fold_range(low, high);
            rest.iter().fold((low, high), |(low, high), &value| (low.min(value), high.max(value)))
        },
    )
}

/// Out of line as [`fold_lanes`] is.
#[inline(never)]
fn fold_range(mut low: [f64; 16], mut high: [f64; 16]) -> (f64, f64) {
    for width in [8, 4, 2, 1] {
        for lane in 0..width {
            let (lower, higher) = (low[lane + width], high[lane + width]);
            low[lane] = if lower < low[lane] { lower } else { low[lane] };
            high[lane] = if higher > high[lane] { higher } else { high[lane] };
        }
    }
    (low[0], high[0])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_level_can_be_lowered() {
        assert!(matches!(capped("baseline"), Arch::Scalar));
        #[cfg(target_arch = "x86_64")]
        assert!(!matches!(capped("avx2"), Arch::V4(_)));
    }

    #[test]
    fn reductions_match_their_definitions_at_every_size() {
        for size in (0..=70).chain([1001]) {
            let a: Vec<f64> = (0..size).map(|i| f64::from(i * 7 % 13) - 5.0).collect();
            assert_eq!(sum(&a), a.iter().sum::<f64>());
            assert_eq!(dot(&a, &a), a.iter().map(|v| v * v).sum::<f64>());
            let low = a.iter().copied().fold(f64::INFINITY, f64::min);
            let high = a.iter().copied().fold(f64::NEG_INFINITY, f64::max);
            assert_eq!(range(&[&[f64::NAN], &a[..]].concat()), (low, high));
        }
    }
}
