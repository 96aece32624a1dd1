//! Scores by size of subset, and the size that they recommend.

use serde::Serialize;

use super::score::Judge;
use crate::models::Measure;

/// The cross-validated score of one subset size.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct SizeScore {
    /// The number of columns; 0 is the constant prediction.
    pub size: usize,
    /// The mean over folds.
    pub score: f64,
}

/// The score of each fold at each of some rising sizes.
#[derive(Default)]
pub(super) struct Curve {
    pub baseline: f64,
    pub sizes: Vec<usize>,
    pub scores: Vec<Vec<f64>>,
}

impl Curve {
    pub fn mean(&self, at: usize) -> f64 {
        Measure::mean(self.scores[at].iter().copied())
    }

    /// The curve on which no fold does worse than its own baseline.
    pub fn floored(&self, baselines: &[f64]) -> Self {
        let floor = |(&score, &bar): (&f64, &f64)| if score < bar { bar } else { score };
        let floored = |scores: &Vec<f64>| scores.iter().zip(baselines).map(floor).collect();
        let scores = self.scores.iter().map(floored).collect();
        Self { baseline: self.baseline, sizes: self.sizes.clone(), scores }
    }

    /// The step that is best when each column must earn `min_gain` of the whole gain over the
    /// baseline, and the first that is within `errors` standard errors of it.
    pub fn best_and_enough(&self, min_gain: f64, errors: f64) -> (usize, usize) {
        let steps = 0..self.sizes.len();
        let top = steps.clone().map(|at| self.mean(at)).fold(f64::NEG_INFINITY, f64::max);
        let bottom = if self.baseline.is_nan() { self.mean(0) } else { self.baseline };
        let price = min_gain * (top - bottom).max(0.0);
        let worth = |at: usize| (self.mean(at) - price * self.sizes[at] as f64).max(f64::MIN);
        let best = steps.fold(0, |best, at| if worth(at) > worth(best) { at } else { best });
        let error = |at: usize| {
            let gaps = self.scores[best].iter().zip(&self.scores[at]).map(|(a, b)| a - b);
            let mean = Measure::mean(gaps.clone());
            let variance = Measure::mean(gaps.clone().map(|gap| (gap - mean).powi(2)));
            (variance / (gaps.filter(|gap| !gap.is_nan()).count().max(2) - 1) as f64).sqrt()
        };
        (best, (0..best).find(|&at| worth(best) - worth(at) <= errors * error(at)).unwrap_or(best))
    }

    pub fn points(&self, judge: Judge) -> Vec<SizeScore> {
        let means = self.sizes.iter().enumerate().map(|(at, &size)| (size, self.mean(at)));
        let point = |(size, score)| SizeScore { size, score: judge.signed(score) };
        [(0, self.baseline)].into_iter().chain(means).map(point).collect()
    }
}
