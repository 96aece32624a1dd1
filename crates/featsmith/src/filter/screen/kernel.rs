//! Exact products of 16-bit integers, which x86 makes up to four times as fast as those of doubles.

/// Columns in a panel.
pub(super) const PANEL: usize = 32;

/// Two rows of a panel: each column's two values, in the halves of one word.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct RowPair(pub [i32; PANEL]);

/// `[j][i]` is the product of column `i` of one panel and column `j` of another.
pub(super) type Products = [[i32; PANEL]; PANEL];

/// Multiplies two panels. Sums wrap, which is harmless if the result fits.
pub(super) type Kernel = fn(&[RowPair], &[RowPair], &mut Products);

/// The kernels that this processor can run, fastest first.
#[cfg(not(target_arch = "x86_64"))]
pub(super) fn available() -> Vec<Kernel> {
    Vec::new()
}

/// The kernels that this processor can run, fastest first.
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
pub(super) fn available() -> Vec<Kernel> {
    let mut kernels: Vec<Kernel> = Vec::new();
    if matches!(crate::simd::arch(), pulp::Arch::V4(_)) && is_x86_feature_detected!("avx512vnni") {
        // SAFETY: the function is safe but for the features that were just detected.
        kernels.push(|a, b, out| unsafe { x86::with_vnni(a, b, out) });
    }
    if matches!(crate::simd::arch(), pulp::Arch::V3(_) | pulp::Arch::V4(_)) {
        // SAFETY: as above.
        kernels.push(|a, b, out| unsafe { x86::with_avx2(a, b, out) });
    }
    kernels
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use pulp::cast;

    use super::{Products, RowPair};

    /// Takes `$strip` columns of `b` at a time, as many as leave the sums in registers.
    macro_rules! kernel {
        ($name:ident, $features:literal, [$vector:ty; $count:literal], $strip:literal, $splat:ident, $add:expr) => {
            #[target_feature(enable = $features)]
            pub(super) fn $name(a: &[RowPair], b: &[RowPair], out: &mut Products) {
                for (strip, out) in out.as_chunks_mut::<$strip>().0.iter_mut().enumerate() {
                    let mut sums = [[$splat(0); $count]; $strip];
                    for (a, b) in a.iter().zip(b) {
                        let a: [$vector; $count] = cast(a.0);
                        for j in 0..$strip {
                            let b = $splat(b.0[strip * $strip + j]);
                            for i in 0..$count {
                                sums[j][i] = $add(sums[j][i], a[i], b);
                            }
                        }
                    }
                    *out = cast(sums);
                }
            }
        };
    }

    kernel!(
        with_vnni,
        "avx512f,avx512vnni",
        [__m512i; 2],
        8,
        _mm512_set1_epi32,
        _mm512_dpwssd_epi32
    );
    kernel!(with_avx2, "avx2", [__m256i; 4], 2, _mm256_set1_epi32, |sum, a, b| {
        _mm256_add_epi32(sum, _mm256_madd_epi16(a, b))
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kernel_matches_the_definition() {
        let word = |k: usize| (k as i32).wrapping_mul(0x2F6B_1C35).rotate_left(7);
        let rows: Vec<_> =
            (0..200).map(|k| RowPair(std::array::from_fn(|j| word(k * 40 + j)))).collect();
        let product = |a: i32, b: i32| {
            ((a >> 16) * (b >> 16)).wrapping_add(i32::from(a as i16) * i32::from(b as i16))
        };
        for (kernel, depth) in available().iter().flat_map(|it| (0..=64).map(move |n| (it, n))) {
            let (a, b, mut out) = (&rows[..depth], &rows[100..][..depth], Products::default());
            kernel(a, b, &mut out);
            for (i, j) in (0..PANEL * PANEL).map(|at| (at % PANEL, at / PANEL)) {
                let terms = a.iter().zip(b).map(|(a, b)| product(a.0[i], b.0[j]));
                assert_eq!(out[j][i], terms.fold(0, i32::wrapping_add));
            }
        }
    }
}
