//! How good predictions are, as scikit-learn defines it.

use serde::{Deserialize, Serialize};

use crate::{Error, Result, Target, Task, simd};

/// A measure of predictions.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    /// The area under the ROC curve; with more than two classes, the mean of each against the rest.
    Auc,
    /// The mean of minus the logarithm of the true class's probability.
    LogLoss,
    /// The share of rows whose most probable class is the true one.
    Accuracy,
    /// The mean over classes of the harmonic mean of precision and recall.
    MacroF1,
    /// The share of the variance that is explained.
    R2,
    /// The root of the mean squared error.
    Rmse,
}

impl Measure {
    /// The name to show.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auc => "AUC",
            Self::LogLoss => "log-loss",
            Self::Accuracy => "accuracy",
            Self::MacroF1 => "macro-F1",
            Self::R2 => "R²",
            Self::Rmse => "RMSE",
        }
    }

    /// Whether a higher score is a better one.
    pub fn higher_is_better(self) -> bool {
        !matches!(self, Self::LogLoss | Self::Rmse)
    }

    /// Refuses a measure that does not apply to `target`.
    pub fn check(self, target: &Target) -> Result<()> {
        let rule = match (matches!(self, Self::R2 | Self::Rmse), target.task() == Task::Regression)
        {
            (false, true) => "r2 or rmse for regression",
            (true, false) => "auc, log_loss, accuracy or macro_f1 for classes",
            _ => return Ok(()),
        };
        Err(Error::setting("scoring", rule, serde_json::json!(self).as_str().unwrap_or_default()))
    }

    /// Scores `predicted`: a value for each row, or each row's probabilities, class after class.
    /// NaN where the measure is undefined, as AUC is with one class and R² for a constant.
    pub fn score(self, target: &Target, predicted: &[f64], weights: &[f64]) -> f64 {
        let total = simd::sum(weights);
        match (self, target) {
            (Self::R2 | Self::Rmse, Target::Quantity(values)) => {
                let mean = simd::dot(values, weights) / total;
                let (low, high) = simd::range(values);
                let unit = if high > low { high - low } else { 1.0 };
                let error = |predict: &dyn Fn(usize) -> f64| -> f64 {
                    (0..values.len())
                        .map(|i| weights[i] * ((values[i] - predict(i)) / unit).powi(2))
                        .sum()
                };
                match self {
                    Self::Rmse => (error(&|i| predicted[i]) / total).sqrt() * unit,
                    _ if high > low => 1.0 - error(&|i| predicted[i]) / error(&|_| mean),
                    _ => f64::NAN,
                }
            }
            (Self::LogLoss, Target::Classes { codes, .. }) => {
                total_log_loss(predicted, codes, weights) / total
            }
            (Self::Auc, Target::Classes { codes, labels }) => {
                let rows = codes.len();
                let of_class = |class| {
                    auc(&predicted[class * rows..][..rows], |i| codes[i] as usize == class, weights)
                };
                Self::mean((usize::from(labels.len() == 2)..labels.len()).map(of_class))
            }
            (Self::Accuracy | Self::MacroF1, Target::Classes { codes, labels }) => {
                // For each class: the weight that is rightly in it, and that is or is said to be.
                let mut tallies = vec![(0.0, 0.0); labels.len()];
                for (row, (&code, weight)) in codes.iter().zip(weights).enumerate() {
                    let probability = |class: usize| predicted[class * codes.len() + row];
                    let said = most_probable(labels.len(), probability);
                    tallies[said].0 += if said == code as usize { *weight } else { 0.0 };
                    tallies[said].1 += weight;
                    tallies[code as usize].1 += weight;
                }
                match self {
                    Self::Accuracy => tallies.iter().map(|(right, _)| right).sum::<f64>() / total,
                    _ => Self::mean(tallies.iter().map(|(right, both)| 2.0 * right / both)),
                }
            }
            _ => f64::NAN,
        }
    }

    /// The mean of the scores that are defined.
    pub fn mean(scores: impl IntoIterator<Item = f64>) -> f64 {
        let defined = scores.into_iter().filter(|score| !score.is_nan());
        let (sum, count) = defined.fold((0.0, 0.0), |(sum, count), it| (sum + it, count + 1.0));
        sum / count
    }
}

/// The first of the classes with the largest probability.
pub(crate) fn most_probable(classes: usize, probability: impl Fn(usize) -> f64) -> usize {
    (1..classes).fold(0, |best, it| if probability(it) > probability(best) { it } else { best })
}

pub(super) fn total_log_loss(probabilities: &[f64], codes: &[u32], weights: &[f64]) -> f64 {
    let of_truth = |(row, &code): (usize, &u32)| probabilities[code as usize * codes.len() + row];
    let mut losses: Vec<f64> = codes.iter().enumerate().map(of_truth).collect();
    simd::vectorized(
        #[inline(always)]
        || {
            for loss in &mut losses {
                *loss = -simd::ln(loss.max(1e-100));
            }
        },
    );
    simd::dot(&losses, weights)
}

/// The chance that a positive row scores above a negative one, ties counting half.
pub fn auc(scores: &[f64], is_positive: impl Fn(usize) -> bool, weights: &[f64]) -> f64 {
    let signed = |row: usize| if is_positive(row) { weights[row] } else { -weights[row] };
    let mut rows: Vec<(f64, f64)> =
        (0..scores.len()).map(|row| (scores[row], signed(row))).collect();
    rows.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut positives, mut negatives, mut ordered) = (0.0, 0.0, 0.0);
    for tied in rows.chunk_by(|a, b| a.0 == b.0) {
        let positive: f64 = tied.iter().map(|(_, weight)| weight.max(0.0)).sum();
        let negative: f64 = tied.iter().map(|(_, weight)| (-weight).max(0.0)).sum();
        ordered += positive * (negatives + negative / 2.0);
        positives += positive;
        negatives += negative;
    }
    ordered / (positives * negatives)
}
