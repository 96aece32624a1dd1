//! What a change of score amounts to, given how much the folds disagree.

use featsmith::evidence::Evidence;
use featsmith::models::Measure;

/// A change below this is none: in points of a score, or as a share of an error.
const NEGLIGIBLE: f64 = 0.0005;

/// What a change of score amounts to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    /// By more than two standard errors, or in each of five folds or more.
    Better,
    /// Likewise.
    Worse,
    /// The change is too small to matter.
    Same,
    /// It is within the variation between folds.
    Unclear,
}

/// The change of score over the folds in which it is defined.
#[derive(Debug, Clone, Copy)]
pub struct Change {
    /// The mean score without the step.
    pub before: f64,
    /// The mean score with it.
    pub after: f64,
    /// The number of folds.
    pub folds: usize,
    /// The number of folds that improved.
    pub better_folds: usize,
    /// What that amounts to.
    pub verdict: Verdict,
}

impl Change {
    /// The change that a step made; `None` if no fold has both scores.
    pub fn of(evidence: &Evidence) -> Option<Self> {
        let scores = evidence.folds.iter().map(|fold| (fold.before.score, fold.after.score));
        let (before, after): (Vec<f64>, Vec<f64>) = scores.unzip();
        Self::between(&before, &after, evidence.measure.higher_is_better())
    }

    /// The change between two scores of each fold, which are errors unless `higher` is better.
    pub fn between(before: &[f64], after: &[f64], higher: bool) -> Option<Self> {
        let gains = before.iter().zip(after).map(|(before, after)| after - before);
        let gains: Vec<f64> =
            gains.filter(|it| it.is_finite()).map(|it| if higher { it } else { -it }).collect();
        if gains.is_empty() {
            return None;
        }
        let [before, after, mean] =
            [before, after, &gains].map(|it| Measure::mean(it.iter().copied()));
        let count = gains.len() as f64;
        let variance = gains.iter().map(|it| (it - mean).powi(2)).sum::<f64>() / (count - 1.0);
        // Folds share training rows; the second term is Nadeau and Bengio's allowance for that.
        let error = (variance * (1.0 / count + 1.0 / (count - 1.0))).sqrt();
        let unanimous = gains.len() >= 5 && gains.iter().all(|gain| gain * mean > 0.0);
        let verdict = match unanimous || mean.abs() > 2.0 * error {
            _ if mean.abs() <= NEGLIGIBLE * if higher { 1.0 } else { before } => Verdict::Same,
            true if mean > 0.0 => Verdict::Better,
            true => Verdict::Worse,
            false => Verdict::Unclear,
        };
        let better_folds = gains.iter().filter(|&&gain| gain > 0.0).count();
        Some(Self { before, after, folds: gains.len(), better_folds, verdict })
    }
}
