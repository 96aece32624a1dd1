//! One column against the target.

use featsmith::Target;
use featsmith::models::{Measure, Spread};
use featsmith::simd;

use super::largest;

const MOST_POINTS: usize = 300;
const MOST_CLASSES: usize = 8;
const MOST_BINS: usize = 10;
const FEWEST_ROWS_IN_A_BIN: usize = 15;

/// A sample of rows as points, and their trend.
pub struct Relation {
    /// The value, and the target or the class's place in `classes`.
    pub points: Vec<(f64, f64)>,
    /// The mean target in bins of equally many rows, or each class's median.
    pub trend: Vec<(f64, f64)>,
    /// The most frequent classes, from the bottom up; none for a quantity.
    pub classes: Vec<String>,
}

impl Relation {
    /// The rows must be in random order.
    pub fn of(values: &[f64], target: &Target) -> Self {
        let present = (0..values.len()).filter(|&row| values[row].is_finite());
        match target {
            Target::Quantity(y) => Self::of_quantity(present.map(|i| (values[i], y[i])).collect()),
            Target::Classes { codes, labels } => {
                let mut members = vec![Vec::new(); labels.len()];
                present.for_each(|row| members[codes[row] as usize].push(values[row]));
                Self::of_classes(members, labels)
            }
        }
    }

    fn of_quantity(mut rows: Vec<(f64, f64)>) -> Self {
        let points = rows.iter().copied().take(MOST_POINTS).collect();
        rows.sort_by(|a, b| a.0.total_cmp(&b.0));
        let middle = |bin: &[(f64, f64)]| {
            (bin[bin.len() / 2].0, Measure::mean(bin.iter().map(|&(_, target)| target)))
        };
        let varied =
            rows.len() - rows.chunk_by(|a, b| a.0 == b.0).map(<[_]>::len).max().unwrap_or(0);
        let size = varied.div_ceil(MOST_BINS).max(FEWEST_ROWS_IN_A_BIN);
        let (mut trend, mut rest) = (Vec::new(), &rows[..]);
        while let Some(&(edge, _)) = rest.get(size.min(rest.len()).wrapping_sub(1)) {
            // Equal values share a bin, or the trend would zigzag; many have one to themselves.
            let (start, end) = (
                rest.partition_point(|row| row.0 < edge),
                rest.partition_point(|row| row.0 <= edge),
            );
            let (bin, later) =
                rest.split_at(if start > 0 && end - start > size { start } else { end });
            trend.push(middle(bin));
            rest = later;
        }
        Self { points, trend, classes: Vec::new() }
    }

    fn of_classes(mut members: Vec<Vec<f64>>, labels: &[String]) -> Self {
        let sizes: Vec<f64> = members.iter().map(|rows| rows.len() as f64).collect();
        let mut shown = largest(&sizes, MOST_CLASSES);
        shown.retain(|&class| sizes[class] > 0.0);
        shown.sort_unstable_by(|a, b| b.cmp(a));
        let (mut points, mut trend) = (Vec::new(), Vec::new());
        for (place, &class) in (0..).map(f64::from).zip(&shown) {
            let values = &mut members[class];
            let scattered = |(k, &value): (usize, &f64)| {
                (value, place + 0.6 * ((k as f64 * 0.618_034).fract() - 0.5))
            };
            points.extend(values.iter().take(MOST_POINTS / shown.len()).enumerate().map(scattered));
            values.sort_unstable_by(f64::total_cmp);
            trend.push((values[values.len() / 2], place));
        }
        Self { points, trend, classes: shown.iter().map(|&class| labels[class].clone()).collect() }
    }
}

/// The absolute correlation with a quantity, or the correlation ratio with classes.
pub fn strength(mut values: Vec<f64>, target: &Target, weights: &[f64]) -> Option<f64> {
    Spread::of(&values, weights)?.standardise(&mut values);
    let total = simd::sum(weights);
    values.iter_mut().zip(weights).for_each(|(value, weight)| *value *= weight);
    match target {
        Target::Quantity(y) => {
            let Spread { mean, deviation } = Spread::of(y, weights)?;
            Some(
                (simd::sum_pairs(&values, y, |x: f64, y: f64| x * (y - mean)) / deviation / total)
                    .abs(),
            )
        }
        Target::Classes { codes, labels } => {
            let mut sums = vec![(0.0, 0.0); labels.len()];
            for ((&code, value), weight) in codes.iter().zip(&values).zip(weights) {
                sums[code as usize].0 += value;
                sums[code as usize].1 += weight;
            }
            let between = sums.iter().filter(|it| it.1 > 0.0).map(|(sum, size)| sum * sum / size);
            Some((between.sum::<f64>() / total).sqrt())
        }
    }
}
