//! Sharing out what the formulas gain together.
//!
//! Once a formula has been evicted, the gains noted along the way no longer describe the formulas
//! that are left. These are then added to the plain model afresh, the most useful first.

use super::fit::Fit;
use crate::linalg::{self, Mat};
use crate::models::penalised_factor;
use crate::{Result, simd};

/// For each formula of `whole`, the share of the target's variation that it adds in its turn.
pub(super) fn gains(whole: &Fit) -> Result<Vec<f64>> {
    let (problem, design) = (whole.problem, &whole.design);
    let (first, count) = (problem.base.width(), design.width() - problem.base.width());
    // The Gram matrix of what the columns leave unexplained of each formula.
    let factor =
        penalised_factor(design.weighted_gram(&problem.weights, 0.0), |j| whole.penalty_on(j))?;
    let mut overlap =
        linalg::gram(factor.as_ref().submatrix(first, first, count, count).transpose());

    let mut fit = Fit::new(problem, problem.base.clone())?;
    let (mut gains, mut waiting) = (vec![0.0; count], (0..count).collect::<Vec<_>>());
    loop {
        let promise = |j: usize| -> f64 {
            let slope = |residuals: &[f64]| simd::dot(residuals, design.column(first + j));
            fit.outputs.iter().map(|it| slope(&it.residuals).powi(2)).sum::<f64>() / overlap[(j, j)]
        };
        let promises = waiting.iter().map(|&j| (promise(j), j));
        let Some((_, next)) = promises.min_by(|a, b| b.0.total_cmp(&a.0)) else { return Ok(gains) };
        let before = fit.deviance;
        fit.add(design.column(first + next))?;
        gains[next] = ((before - fit.deviance) / fit.null_deviance).max(0.0);
        waiting.retain(|&j| j != next);
        let through = |i, j| overlap[(i, next)] * overlap[(next, j)] / overlap[(next, next)];
        overlap = Mat::from_fn(count, count, |i, j| overlap[(i, j)] - through(i, j));
    }
}
