//! Choosing numbers that suit a formula's values and print with few digits.

/// The number with the fewest digits from `low` to `high`, nearest to their middle.
pub(super) fn roundest(low: f64, high: f64) -> f64 {
    let middle = low / 2.0 + high / 2.0;
    if low <= 0.0 && high >= 0.0 {
        return 0.0;
    }
    if !middle.is_normal() {
        return middle;
    }
    let first = middle.abs().log10().ceil() as i32 + 1;
    let rounded = |exponent: i32| {
        let power = 10_f64.powi(exponent.abs());
        match exponent {
            0..=22 => (middle / power).round() * power,
            -22..=-1 => (middle * power).round() / power,
            // Larger powers of ten are not exact, and would leave a tail of digits.
            _ => format!("{}e{exponent}", (middle / 10_f64.powi(exponent)).round())
                .parse()
                .unwrap_or(middle),
        }
    };
    (first - 17..=first)
        .rev()
        .map(rounded)
        .find(|value| (low..=high).contains(value))
        .unwrap_or(middle)
}

/// The roundest number within `tolerance` of `value`.
pub(super) fn near(value: f64, tolerance: f64) -> f64 {
    roundest(value - tolerance.abs(), value + tolerance.abs())
}

/// The number of significant digits in `value`, counted up to six.
pub(super) fn digits(value: f64) -> i32 {
    let leading = value.abs() / 10_f64.powi(value.abs().log10().floor() as i32);
    let is_whole = |scaled: f64| (scaled - scaled.round()).abs() < 1e-7 || scaled.is_nan();
    (1..6).find(|&digits| is_whole(leading * 10_f64.powi(digits - 1))).unwrap_or(6)
}

/// The distribution of a formula's values, from a sample of them.
#[derive(Debug, Clone)]
pub(super) struct Profile {
    sorted: Vec<f64>,
}

impl Profile {
    /// The profile of those `values` that are finite.
    pub fn new(values: impl IntoIterator<Item = f64>) -> Self {
        let mut sorted: Vec<f64> = values.into_iter().filter(|value| value.is_finite()).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        Self { sorted }
    }

    /// The value below which `share` of the others lie; 0 if there are none.
    pub fn quantile(&self, share: f64) -> f64 {
        let at = (share.clamp(0.0, 1.0) * self.sorted.len().saturating_sub(1) as f64).round();
        self.sorted.get(at as usize).copied().unwrap_or(0.0)
    }

    /// A round number near that quantile.
    pub fn round_quantile(&self, share: f64) -> f64 {
        roundest(self.quantile(share - 0.04), self.quantile(share + 0.04))
    }

    /// The width of the bulk of the values, or of them all if the bulk is one value.
    pub fn spread(&self) -> f64 {
        let width = |tail: f64| self.quantile(1.0 - tail) - self.quantile(tail);
        if width(0.1) > 0.0 { width(0.1) } else { width(0.0) }
    }

    /// Whether the bulks of the two meet, as those of quantities in one unit do.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.quantile(0.1) < other.quantile(0.9) && other.quantile(0.1) < self.quantile(0.9)
    }
}

#[cfg(test)]
mod tests {
    use super::roundest;

    #[test]
    fn picks_the_fewest_digits() {
        assert_eq!(roundest(0.2871, 0.3342), 0.3);
        assert_eq!(roundest(-128.0, -117.0), -120.0);
        assert_eq!(roundest(-3.0, 9.0), 0.0);
        assert_eq!(roundest(1e9 - 19.0, 1e9 + 5.0), 1e9);
        assert_eq!(roundest(2.61e40, 2.74e40), 2.7e40);
        assert_eq!(roundest(2.61e-40, 2.74e-40), 2.7e-40);
        assert_eq!(roundest(0.123, 0.123), 0.123);
    }
}
