//! Cross-validated logistic regression, each fold starting where the last one ended.

use rayon::prelude::*;

use super::Split;
use super::binary::Binary;
use crate::models::{Logistic, Measure};
use crate::select::problem::Problem;
use crate::select::space::Subset;
use crate::{Context, Result, Target};

/// Small enough that the start leaves no trace in a score.
const TOLERANCE: f64 = 1e-6;

/// Each subset's mean score, in the measure's own sign, and its mean log-loss.
pub(super) fn scores(
    problem: &Problem,
    splits: &[Split],
    subsets: &[Subset],
    measure: Measure,
    context: &Context,
) -> Result<Vec<(f64, f64)>> {
    let of_subset = |binary: &mut Option<Binary>, subset: &Subset| {
        let mut model = None;
        binary.iter_mut().for_each(|binary| binary.restart(subset.len()));
        let (mut scores, mut losses) = (Vec::new(), Vec::new());
        for split in splits {
            context.check()?;
            let predicted = match binary {
                Some(binary) => binary.predict(split, subset)?,
                None => predict(problem, split, subset, &mut model, context)?,
            };
            scores.push(split.score(measure, &predicted));
            losses.push(split.score(Measure::LogLoss, &predicted));
        }
        Ok((Measure::mean(scores), Measure::mean(losses)))
    };
    let buffers = || (problem.target().class_count() == Some(2)).then(|| Binary::new(problem));
    subsets.par_iter().map_init(buffers, of_subset).collect()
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
