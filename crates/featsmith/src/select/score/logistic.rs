//! Cross-validated logistic regression. Every fold runs over all rows, its test rows weighing
//! nothing, so that none are gathered; and it starts from the last fold's coefficients and Hessian.

use std::sync::OnceLock;

use rayon::prelude::*;

use super::Split;
use crate::models::{Measure, Spread};
use crate::select::model::{Likelihood, Newton, Singles, probabilities};
use crate::select::problem::Problem;
use crate::select::space::Subset;
use crate::{Context, Result};

/// Small enough that the start leaves no trace in a score.
const TOLERANCE: f64 = 1e-4;

pub(super) struct LogisticFolds<'a> {
    problem: &'a Problem,
    splits: &'a [Split],
    measure: Measure,
    /// For each split, the weight of every row in its training.
    weights: Vec<Vec<f64>>,
    /// For each column that has been met, its spread in each split's training rows.
    spreads: Vec<OnceLock<Vec<Option<Spread>>>>,
}

impl<'a> LogisticFolds<'a> {
    pub fn new(problem: &'a Problem, splits: &'a [Split], measure: Measure) -> Self {
        let of_all_rows = |Split { train, .. }: &Split| {
            let mut weights = vec![0.0; problem.height()];
            train.rows.iter().zip(&train.weights).for_each(|(&row, w)| weights[row] += w);
            weights
        };
        let (weights, spreads) =
            (splits.iter().map(of_all_rows), vec![OnceLock::new(); problem.width()]);
        Self { problem, splits, measure, weights: weights.collect(), spreads }
    }

    /// Each subset's mean score, in the measure's own sign, and its mean log-loss.
    pub fn scores(&self, subsets: &[Subset], context: &Context) -> Result<Vec<(f64, f64)>> {
        let largest = subsets.iter().map(Vec::len).max().unwrap_or(0);
        let room = || Singles::new(self.problem.target(), largest);
        subsets
            .par_iter()
            .map_init(room, |room, subset| self.score(subset, room, context))
            .collect()
    }

    /// Roughly the nanoseconds that a subset takes.
    pub fn cost(&self, size: usize) -> f64 {
        let outputs = self.problem.target().class_count().filter(|&it| it > 2).unwrap_or(1);
        let cells = self.splits.len() * (self.problem.height() + 100) * outputs * (size + 16);
        (cells * (100 + (outputs * size).min(256))) as f64 / 300.0
    }

    fn score(
        &self,
        subset: &[usize],
        singles: &mut Singles,
        context: &Context,
    ) -> Result<(f64, f64)> {
        let places = Vec::from_iter(0..subset.len());
        let mut newton = Newton::new(singles.outputs(), subset.len());
        let (mut scores, mut losses) = (Vec::new(), Vec::new());
        let mut with_gaps = Vec::new();
        for (fold, split) in self.splits.iter().enumerate() {
            singles.weigh(&self.weights[fold]);
            for (place, &j) in subset.iter().enumerate() {
                let values = self.problem.with_gaps(j, &mut with_gaps);
                let spreads = || self.splits.iter().map(|it| it.spread(self.problem, j)).collect();
                singles.set(place, values, self.spreads[j].get_or_init(spreads)[fold]);
            }
            let mut likelihood = Likelihood::new(singles, &places);
            newton.fit(&mut likelihood, TOLERANCE, context)?;
            let margins = likelihood.margins(&newton.coefficients, &split.test.rows);
            let predicted = probabilities(margins, split.test.rows.len());
            scores.push(split.score(self.measure, &predicted));
            losses.push(split.score(Measure::LogLoss, &predicted));
        }
        Ok((Measure::mean(scores), Measure::mean(losses)))
    }
}
