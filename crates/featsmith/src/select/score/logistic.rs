//! Cross-validated logistic regression, each fold starting where the last one ended.

use super::Split;
use crate::models::{Logistic, Measure};
use crate::select::problem::Problem;
use crate::{Context, Result, Target};

/// Small enough that the start leaves no trace in a score.
const TOLERANCE: f64 = 1e-4;

/// The mean score, in the measure's own sign, and the mean log-loss.
pub(super) fn scores(
    problem: &Problem,
    splits: &[Split],
    subset: &[usize],
    measure: Measure,
    context: &Context,
) -> Result<(f64, f64)> {
    let mut model = None;
    let (mut scores, mut losses) = (Vec::new(), Vec::new());
    for split in splits {
        let predicted = predict(problem, split, subset, &mut model, context)?;
        scores.push(split.score(measure, &predicted));
        losses.push(split.score(Measure::LogLoss, &predicted));
    }
    Ok((Measure::mean(scores), Measure::mean(losses)))
}

/// The test rows' probabilities under a fit to the training rows, which starts from `model`.
pub(super) fn predict(
    problem: &Problem,
    split: &Split,
    subset: &[usize],
    model: &mut Option<Logistic>,
    context: &Context,
) -> Result<Vec<f64>> {
    let Target::Classes { codes, labels } = &split.train.target else {
        return Ok(Vec::new());
    };
    let [train, test] = split.designs(problem, subset)?;
    let model = model.get_or_insert_with(|| Logistic::new(train.width(), labels.len()));
    model.fit(&train, codes, &split.train.weights, TOLERANCE, context)?;
    Ok(model.predict(&test))
}
