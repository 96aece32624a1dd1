//! How much the choice depends on which rows were at hand.

use serde::Serialize;

use super::problem::Problem;
use super::space::Subset;
use crate::supervision::Cv;
use crate::{Context, Result, Supervision};

/// The agreement of the subsets chosen on random three quarters of the rows.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Stability {
    /// The number of resamples.
    pub resamples: usize,
    /// Nogueira, Sechidis and Brown's index: 1 if the subsets agree, about 0 if they are random.
    pub index: f64,
    /// For each column of the table, the share of resamples that chose it.
    pub frequencies: Vec<f64>,
}

impl Stability {
    /// Repeats `choose` on resamples that keep groups whole and classes in proportion. It is told
    /// how many resamples are left, its own included.
    pub(super) fn measure(
        problem: &Problem,
        table_width: usize,
        (resamples, seed): (usize, u64),
        context: &Context,
        choose: impl Fn(&Problem, usize) -> Result<Subset>,
    ) -> Result<Option<Self>> {
        if resamples == 0 {
            return Ok(None);
        }
        let quarters = Supervision { cv: Cv::Shuffled(4), ..problem.supervision.clone() };
        let mut counts = vec![0.0; problem.width()];
        for resample in 0..resamples {
            context.report("resampling", resample, resamples)?;
            let folds = quarters.folds(seed.wrapping_add(1 + resample as u64 / 4))?;
            let rows = &folds[resample % folds.len()].train;
            choose(&problem.take(rows)?, resamples - resample)?
                .iter()
                .for_each(|&j| counts[j] += 1.0);
        }
        let (count, width) = (resamples as f64, problem.width() as f64);
        let variance = |share: f64| share * (1.0 - share);
        let observed = counts.iter().map(|it| variance(it / count)).sum::<f64>() / width;
        let by_chance = variance(counts.iter().sum::<f64>() / count / width);
        let index =
            if by_chance > 0.0 { 1.0 - count / (count - 1.0) * observed / by_chance } else { 1.0 };
        let mut frequencies = vec![0.0; table_width];
        problem.columns.iter().zip(counts).for_each(|(&j, chosen)| frequencies[j] = chosen / count);
        Ok(Some(Self { resamples, index, frequencies }))
    }
}
