//! The logistic function's parts, as series that vectorise.

use crate::simd::horner;

/// `e⁻ˣ` and `ln(1 + e⁻ˣ)` for `x ≥ 0`, to within 1e-10. The narrow range and modest precision
/// take half the work of the general functions.
#[inline(always)]
pub(super) fn odds_and_loss(x: f64) -> (f64, f64) {
    // e⁻ˣ = (e^(−x/1024))^1024. The bound avoids subnormal numbers, which are slow.
    let r = x.min(40.0) * (-1.0 / 1024.0);
    let mut odds = horner(&[1.0, 1.0, 0.5, 1.0 / 6.0, 1.0 / 24.0, 1.0 / 120.0], r);
    for _ in 0..10 {
        odds *= odds;
    }
    // ln(1 + odds) = 2·atanh(s) with s ≤ 1/3.
    let s = odds / (2.0 + odds);
    let series =
        horner(&[1.0, 3.0, 5.0, 7.0, 9.0, 11.0, 13.0, 15.0, 17.0, 19.0].map(f64::recip), s * s);
    (odds, 2.0 * s * series)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_series_agree_with_the_standard_library() {
        for x in (0..6000).map(|step| f64::from(step) * 0.01) {
            let (odds, loss) = super::odds_and_loss(x);
            assert!((odds - (-x).exp()).abs() < 1e-10 && (loss - (-x).exp().ln_1p()).abs() < 1e-10);
        }
    }
}
