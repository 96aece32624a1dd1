//! Ranges and their ticks.

use featsmith::simd;

use crate::text;

/// The room around the data, as a share of its range.
const MARGIN: f64 = 0.04;

/// A range of values with labelled places.
#[derive(Debug, Clone)]
pub struct Axis {
    pub title: String,
    pub ticks: Vec<(f64, String)>,
    low: f64,
    high: f64,
}

impl Axis {
    /// Covers the finite `values`, with ticks at round numbers.
    pub fn covering(title: &str, values: impl IntoIterator<Item = f64>) -> Self {
        Self::with_least_step(title, values, 0.0)
    }

    /// The same, with ticks at whole numbers only.
    pub fn counting(title: &str, values: impl IntoIterator<Item = f64>) -> Self {
        Self::with_least_step(title, values, 1.0)
    }

    /// Covers `values`, except a few so far out that they would squash the rest.
    pub fn covering_most(title: &str, values: impl IntoIterator<Item = f64>) -> Self {
        let mut values: Vec<f64> = values.into_iter().filter(|it| it.is_finite()).collect();
        values.sort_unstable_by(f64::total_cmp);
        let tail = values.len() / 50;
        if let [low, .., high] = values[tail..values.len() - tail]
            && low < high
        {
            values.retain(|it| (low - (high - low)..=high + (high - low)).contains(it));
        }
        Self::covering(title, values)
    }

    /// A place for each label, at 0, 1, 2, …
    pub fn of_labels(title: &str, labels: impl IntoIterator<Item = String>) -> Self {
        let ticks: Vec<_> = (0..).map(f64::from).zip(labels).collect();
        Self { title: title.into(), low: -0.5, high: ticks.len() as f64 - 0.5, ticks }
    }

    fn with_least_step(title: &str, values: impl IntoIterator<Item = f64>, least: f64) -> Self {
        let values: Vec<f64> = values.into_iter().filter(|it| it.is_finite()).collect();
        let (low, high) = if values.is_empty() { (0.0, 1.0) } else { simd::range(&values) };
        let size = low.abs().max(high.abs());
        let margin = match high / 2.0 - low / 2.0 {
            half if half > (1e-13 * size).max(1e-300) => 2.0 * MARGIN * half,
            _ if size > 1e-290 => size / 10.0,
            _ => 1.0,
        };
        let (low, high) = ((low - margin).max(f64::MIN), (high + margin).min(f64::MAX));
        let ticks = |most: f64| -> Vec<(f64, String)> {
            let step = round_step(high / most - low / most).max(least);
            let multiples = (low / step).ceil() as i64..=(high / step).floor() as i64;
            multiples.map(|k| k as f64 * step).map(|at| (at, text::significant(at, 14))).collect()
        };
        let fit = |ticks: &Vec<(f64, String)>| {
            ticks.iter().all(|(_, label)| (label.chars().count() + 1) * ticks.len() <= 32)
        };
        let ticks = [6.0, 4.0].map(ticks).into_iter().find(fit).unwrap_or_else(|| ticks(2.5));
        Self { title: title.into(), ticks, low, high }
    }

    /// Where `value` lies, from 0 to 1; `None` outside the axis.
    pub fn place(&self, value: f64) -> Option<f64> {
        let share = (value / 2.0 - self.low / 2.0) / (self.high / 2.0 - self.low / 2.0);
        (0.0..=1.0).contains(&share).then_some(share)
    }
}

/// The least of 1, 2 or 5 times a power of ten that is at least `step`.
fn round_step(step: f64) -> f64 {
    let power = 10_f64.powf(step.log10().floor());
    [1.0, 2.0, 5.0].map(|it| it * power).into_iter().find(|&it| it >= step).unwrap_or(10.0 * power)
}
