//! The logarithm and exponential without branches or calls, so that loops over them vectorise and
//! give the same bits on every platform. Both are within a few units in the last place.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

/// ln 2 split so that its first part times any exponent is exact.
const LN_2_HEAD: f64 = f64::from_bits(LN_2.to_bits() & !0xFFFF_FFFF);
const LN_2_TAIL: f64 = (LN_2 - LN_2_HEAD) + 2.319_046_813_846_3e-17;
/// Adding this rounds to a whole number, which is left in the low bits.
pub(crate) const ROUNDER: f64 = (3_u64 << 51) as f64;

/// 1/3, 1/5, 1/7, …
const ATANH_SERIES: [f64; 10] = {
    let (mut series, mut term) = ([0.0; 10], 0);
    while term < series.len() {
        series[term] = 1.0 / (2 * term + 3) as f64;
        term += 1;
    }
    series
};
/// 1/1!, 1/2!, 1/3!, …
const EXP_SERIES: [f64; 13] = {
    let (mut series, mut term) = ([1.0; 13], 1);
    while term < series.len() {
        series[term] = series[term - 1] / (term + 1) as f64;
        term += 1;
    }
    series
};

/// The polynomial with these coefficients, lowest power first. Over a constant array it unrolls,
/// which the loop around it needs in order to vectorise.
#[inline(always)]
fn horner<const N: usize>(coefficients: &[f64; N], x: f64) -> f64 {
    let (mut sum, mut term) = (coefficients[N - 1], N - 1);
    while term > 0 {
        term -= 1;
        sum = sum * x + coefficients[term];
    }
    sum
}

/// The natural logarithm; NaN unless `x` is positive and finite.
#[inline(always)]
pub fn ln(x: f64) -> f64 {
    let subnormal = x < f64::MIN_POSITIVE;
    let bits = if subnormal { x * (1_u64 << 54) as f64 } else { x }.to_bits();
    // x = m · 2^exponent with m in [√½, √2).
    let biased = bits.wrapping_add(1_f64.to_bits() - FRAC_1_SQRT_2.to_bits()) >> 52;
    let m = f64::from_bits(bits.wrapping_sub(biased.wrapping_sub(1023) << 52));
    let bias = if subnormal { 1077.0 } else { 1023.0 };
    let exponent = f64::from_bits(ROUNDER.to_bits() + biased) - ROUNDER - bias;
    // ln m = 2·atanh(s) = 2s·(1 + s²/3 + s⁴/5 + …)
    let s = (m - 1.0) / (m + 1.0);
    let series = horner(&ATANH_SERIES, s * s) * (s * s);
    let result = exponent * LN_2_HEAD + (2.0 * s + (2.0 * s * series + exponent * LN_2_TAIL));
    if x > 0.0 && x < f64::INFINITY { result } else { f64::NAN }
}

/// `eˣ`, with overflow to infinity and gradual underflow to zero.
#[inline(always)]
pub fn exp(x: f64) -> f64 {
    let x = x.clamp(-800.0, 800.0);
    let exponent = (x * LOG2_E + ROUNDER) - ROUNDER;
    let r = (x - exponent * LN_2_HEAD) - exponent * LN_2_TAIL;
    let series = horner(&EXP_SERIES, r) * r;
    // Two factors, since 2^exponent itself may be out of range.
    let half = (exponent * 0.5 + ROUNDER) - ROUNDER;
    (series + 1.0) * power_of_two(half) * power_of_two(exponent - half)
}

/// `eˣ` for `|x|` up to 80, in single precision and in a quarter of the time.
#[inline(always)]
pub(crate) fn exp_single(x: f32) -> f32 {
    const ROUNDER: f32 = (3 << 22) as f32;
    let rounded = x * LOG2_E as f32 + (ROUNDER + 127.0);
    let r = x - (rounded - (ROUNDER + 127.0)) * LN_2 as f32;
    let series = EXP_SERIES[..6].iter().rfold(0.0, |sum, &term| (sum + term as f32) * r);
    (series + 1.0) * f32::from_bits(rounded.to_bits() << 23)
}

/// The natural logarithm of a positive normal number, likewise.
#[inline(always)]
pub(crate) fn ln_single(x: f32) -> f32 {
    let exponent = (x.to_bits() as i32 - (FRAC_1_SQRT_2 as f32).to_bits() as i32) >> 23;
    let m = f32::from_bits((x.to_bits() as i32 - (exponent << 23)) as u32);
    let s = (m - 1.0) / (m + 1.0);
    let series = ATANH_SERIES[..4].iter().rfold(0.0, |sum, &term| (sum + term as f32) * (s * s));
    exponent as f32 * LN_2 as f32 + (2.0 * s + 2.0 * s * series)
}

/// The greatest power of two up to `size`, within the normal numbers: a scale that divides without
/// rounding.
#[inline(always)]
pub fn power_of_two_below(size: f64) -> f64 {
    f64::from_bits(size.clamp(f64::MIN_POSITIVE, f64::MAX).to_bits() & (0x7FF << 52))
}

#[inline(always)]
fn power_of_two(exponent: f64) -> f64 {
    f64::from_bits((exponent + (ROUNDER + 1023.0)).to_bits() << 52)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agree_with_the_standard_library() {
        let close = |a: f64, b: f64| (a - b).abs() <= 5e-16 * b.abs();
        for step in -70_000..70_000 {
            let x = f64::from(step) * 0.010_01;
            assert!(close(exp(x), x.exp()), "exp {x}");
            let single = (x / 10.0) as f32;
            assert!((exp_single(single) / single.exp() - 1.0).abs() < 1e-6 + 1e-7 * single.abs());
            assert!((ln_single(single.exp()) - single).abs() < 2e-7 * (1.0 + single.abs()));
            for x in [x.exp(), 1.0 + x * 1e-3] {
                assert!(close(ln(x), x.ln()), "ln {x}");
            }
        }
        assert!(close(ln(5e-324), 5e-324_f64.ln()) && close(ln(f64::MAX), f64::MAX.ln()));
        assert_eq!([exp(0.0), exp(-1e9), exp(710.0), ln(1.0)], [1.0, 0.0, f64::INFINITY, 0.0]);
        let undefined = [ln(0.0), ln(-1.0), ln(f64::INFINITY), ln(f64::NAN), exp(f64::NAN)];
        assert!(undefined.iter().all(|value| value.is_nan()));
    }
}
