//! The quick reading of the numbers that fill most files: digits with a sign and a decimal mark.
//!
//! Eight digits are read at a time. Whatever this declines is left to [`super::number`].

/// A cell at the start of longer text, into which whole words of memory may be read.
#[derive(Debug, Clone, Copy)]
pub struct Window<'t> {
    pub bytes: &'t [u8],
    pub length: usize,
}

const EACH: u64 = 0x0101_0101_0101_0101;
const POWERS: [u64; 9] = [1, 10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];
const MOST_DECIMALS: usize = 24;

/// For each `k`, the leading 64 bits of 10⁻ᵏ, and the power of two that they are divided by.
const RECIPROCALS: [(u64, u32); MOST_DECIMALS + 1] = {
    let mut table = [(0, 0); MOST_DECIMALS + 1];
    let mut k = 1;
    while k <= MOST_DECIMALS {
        let five = 5_u128.pow(k as u32);
        let shift = 64 + five.ilog2();
        table[k] = (((1 << shift) / five) as u64, shift + k as u32);
        k += 1;
    }
    table
};

/// The correctly rounded value, and whether the cell has a fraction. Declines digits such as `007`.
#[inline(always)]
pub fn read(cell: Window, mark: u8) -> Option<(f64, bool)> {
    let bytes = cell.bytes.first_chunk::<48>()?;
    let sign = usize::from(bytes[0] == b'-');
    let word = |at: usize| {
        u64::from_le_bytes(*bytes[at..].first_chunk().expect("within 48")) ^ (EACH * 0x30)
    };
    let signed = |value: f64| f64::from_bits(value.to_bits() | (sign as u64) << 63);
    let (first, length) = (word(sign), cell.length.wrapping_sub(sign));
    let count = other_bytes(first).trailing_zeros() as usize / 8;
    if count == length {
        let is_padded = (count > 2) & (bytes[0] == b'0');
        return (count > 0 && !is_padded)
            .then(|| (signed(exactly(number(leading(first, count)))), false));
    }
    let decimals = length.wrapping_sub(count + 1);
    if count > 7 || bytes[sign + count] != mark || !(1..=MOST_DECIMALS).contains(&decimals) {
        return None;
    }
    // The first digits on both sides of the mark, side by side.
    let before = (1 << (8 * count)) - 1;
    let (first, length) = (first & before | word(sign + 1) & !before, length - 1);
    if length <= 8 {
        // Both are exact, so the quotient is rounded once.
        let digits = leading(first, length);
        let value = exactly(number(digits)) / exactly(POWERS[decimals]);
        return (other_bytes(digits) == 0).then(|| (signed(value), true));
    }
    let (middle, last) = ((length - 8).min(8), length.saturating_sub(16));
    let digits = [first, leading(word(sign + 9), middle), leading(word(sign + 17), last.min(8))];
    if last > 8 || digits.into_iter().fold(0, |any, it| any | other_bytes(it)) != 0 {
        return None;
    }
    let mantissa = number(digits[0]) * POWERS[middle] + number(digits[1]);
    let mantissa = mantissa.checked_mul(POWERS[last])?.checked_add(number(digits[2]))?;
    Some((signed(scaled(mantissa, decimals)?), true))
}

/// A whole number below 2⁵² as a float.
#[inline(always)]
fn exactly(value: u64) -> f64 {
    const BASE: f64 = (1_u64 << 52) as f64;
    f64::from_bits(BASE.to_bits() | value) - BASE
}

/// The top bit of each byte that is not from 0 to 9, up to the first such byte.
#[inline(always)]
fn other_bytes(word: u64) -> u64 {
    (word.wrapping_add(EACH * 0x76) | word) & (EACH * 0x80)
}

/// The first `count` bytes, after as many zeros as fill the word.
#[inline(always)]
fn leading(word: u64, count: usize) -> u64 {
    word.unbounded_shl(64 - 8 * count as u32)
}

/// The number whose digits are these eight bytes.
#[inline(always)]
fn number(digits: u64) -> u64 {
    let twos = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    fours.wrapping_mul(10_000 << 32 | 1) >> 32
}

/// `mantissa / 10^decimals`, unless it lies so near the middle of two floats that the bits cut from
/// the reciprocal could decide. This is the first step of Eisel and Lemire's method.
#[inline(always)]
fn scaled(mantissa: u64, decimals: usize) -> Option<f64> {
    if mantissa == 0 {
        return Some(0.0);
    }
    let ((reciprocal, shift), zeros) = (RECIPROCALS[decimals], mantissa.leading_zeros());
    // The true product is from `high` to below `high + 2`.
    let high = ((u128::from(mantissa << zeros) * u128::from(reciprocal)) >> 64) as u64;
    let cut = 10 + (high >> 63) as u32;
    let (rest, half) = (high & ((1 << cut) - 1), 1 << (cut - 1));
    let rounded = (high >> cut) + u64::from(rest > half);
    // The leading bit of `rounded` adds one to the exponent, or two if rounding carried.
    let exponent = u64::from(1074 + 64 + cut - shift - zeros);
    (half.wrapping_sub(rest) > 1).then(|| f64::from_bits((exponent << 52) + rounded))
}
