//! The moments of one column and of one pair, in a form that merges without losing digits.
//!
//! A mean is held as two numbers, so that 1e9 plus small changes keeps the changes. Deviations and
//! correlations stand in for sums of squares and products, which would overflow.

use serde::{Deserialize, Serialize};

use crate::simd::{self, sum_pairs};

/// The count, mean and deviation of some values.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Spread {
    pub count: f64,
    /// The mean is `anchor + offset`.
    pub anchor: f64,
    pub offset: f64,
    /// The root mean square about the mean: zero exactly if the values are all equal.
    pub deviation: f64,
}

impl Spread {
    /// Centres `values` and scales them to unit length. Missing ones become zero, as does
    /// all of a constant column. An infinite one makes the anchor infinite or NaN.
    pub fn standardise(values: &mut [f64]) -> Self {
        let (low, high) = simd::range(values);
        simd::vectorized(
            #[inline(always)]
            || {
                let count = values.iter().filter(|x| !x.is_nan()).count() as f64;
                if low >= high {
                    values.fill(0.0);
                    let anchor = if count > 0.0 { low } else { 0.0 };
                    return Self { count, anchor, ..Self::default() };
                }
                let unit = power_of_two_near(low.abs().max(high.abs()));
                let shrink = 1.0 / unit;
                let anchor = sum_present(values, |x| x * shrink) / count;
                let offset = sum_present(values, |x| x * shrink - anchor) / count;
                let centred = |x: f64| (x * shrink - anchor) - offset;
                let squares = sum_present(values, |x| centred(x) * centred(x));
                let scale = 1.0 / squares.sqrt();
                for x in values.iter_mut() {
                    *x = if x.is_nan() { 0.0 } else { centred(*x) * scale };
                }
                let deviation = (squares / count).sqrt() * unit;
                Self { count, anchor: anchor * unit, offset: offset * unit, deviation }
            },
        )
    }

    /// This mean less that of `other`.
    pub fn mean_above(&self, other: &Self) -> f64 {
        (self.anchor - other.anchor) + (self.offset - other.offset)
    }

    /// The spread of the values of both, and the weights that merge correlations.
    pub fn merge(self, other: Self) -> (Self, Shares) {
        if other.count == 0.0 {
            return (self, Shares([1.0, 0.0, 0.0]));
        }
        if self.count == 0.0 {
            return (other, Shares([0.0, 1.0, 0.0]));
        }
        let count = self.count + other.count;
        let (own, others) = (self.count / count, other.count / count);
        let gap = other.mean_above(&self);
        let parts = [
            self.deviation * own.sqrt(),
            other.deviation * others.sqrt(),
            gap * (own * others).sqrt(),
        ];
        let unit = power_of_two_near(parts[0].max(parts[1]).max(parts[2].abs()));
        let parts = parts.map(|part| part / unit);
        let length = parts.iter().map(|part| part * part).sum::<f64>().sqrt();
        let merged =
            Self { count, offset: self.offset + gap * others, deviation: length * unit, ..self };
        (merged, Shares(parts.map(|part| if length > 0.0 { part / length } else { 0.0 })))
    }
}

/// How much of a merged deviation comes from the first part, the second, and the gap between them.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Shares([f64; 3]);

impl Shares {
    /// The correlation over both parts of two columns, given that over each part.
    #[inline]
    pub fn blend(self, Self(y): Self, first: f64, second: f64) -> f64 {
        let x = self.0;
        first * x[0] * y[0] + second * x[1] * y[1] + x[2] * y[2]
    }
}

/// The moments of two columns over the rows where both are present.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Joint {
    pub x: Spread,
    pub y: Spread,
    /// Zero if either is constant.
    pub r: f64,
}

impl Joint {
    /// By the definition.
    pub fn of(rows: impl Iterator<Item = (f64, f64)>) -> Self {
        let (mut x, mut y): (Vec<f64>, Vec<f64>) =
            rows.filter(|(x, y)| !x.is_nan() && !y.is_nan()).unzip();
        Self {
            x: Spread::standardise(&mut x),
            y: Spread::standardise(&mut y),
            r: simd::dot(&x, &y),
        }
    }

    pub fn merge(self, other: Self) -> Self {
        let ((x, x_shares), (y, y_shares)) = (self.x.merge(other.x), self.y.merge(other.y));
        Self { x, y, r: x_shares.blend(y_shares, self.r, other.r) }
    }

    /// Pearson's r, or NaN for a constant column or fewer than `min_overlap` rows.
    #[inline]
    pub fn correlation(&self, min_overlap: usize) -> f64 {
        let varies = self.x.deviation > 0.0 && self.y.deviation > 0.0;
        if varies && self.x.count >= min_overlap as f64 { tidy(self.r) } else { f64::NAN }
    }
}

/// Makes a correlation that is past ±1, or within rounding of it, ±1.
#[inline(always)]
pub(crate) fn tidy(r: f64) -> f64 {
    if r.abs() > 1.0 - 1e-14 { 1_f64.copysign(r) } else { r }
}

#[inline(always)]
fn sum_present(values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    sum_pairs(values, values, |x, _| if x.is_nan() { 0.0 } else { term(x) })
}

/// A scale whose inverse is a normal number too.
#[inline(always)]
fn power_of_two_near(size: f64) -> f64 {
    simd::power_of_two_below(size.clamp(1e-300, 1e300))
}
