//! One fold, with everything learnt from its training rows alone.

use crate::models::{Measure, Spread};
use crate::select::problem::Problem;
use crate::supervision::{Fold, pick};
use crate::{Result, Target, memory, simd};

/// One side of a fold.
pub(in crate::select) struct Part {
    pub rows: Vec<usize>,
    pub target: Target,
    pub weights: Vec<f64>,
}

pub(in crate::select) struct Split {
    pub train: Part,
    pub test: Part,
    /// The training rows' mean target, or their share of each class.
    pub constant: Vec<f64>,
}

impl Split {
    /// The folds of `problem`.
    pub fn all(problem: &Problem, seed: u64) -> Result<Vec<Self>> {
        let folds = problem.supervision.folds(seed)?;
        let what = || format!("{} folds of {} rows", folds.len(), problem.height());
        memory::ensure_fits(
            32.0 * (folds.len() * problem.height()) as f64,
            what,
            "use fewer folds",
        )?;
        Ok(folds.into_iter().map(|fold| Self::new(problem, fold)).collect())
    }

    fn new(problem: &Problem, fold: Fold) -> Self {
        let [train, test] = [fold.train, fold.test].map(|rows| Part {
            target: problem.target().take(&rows),
            weights: pick(&problem.weights, &rows),
            rows,
        });
        let total = simd::sum(&train.weights);
        let constant = match &train.target {
            Target::Quantity(values) => vec![simd::dot(values, &train.weights) / total],
            Target::Classes { codes, labels } => {
                let mut shares = vec![0.0; labels.len().max(2)];
                codes
                    .iter()
                    .zip(&train.weights)
                    .for_each(|(&it, w)| shares[it as usize] += w / total);
                shares
            }
        };
        Self { train, test, constant }
    }

    /// The same fold in the table's row numbers.
    pub fn in_table(&self, problem: &Problem) -> Fold {
        let [train, test] = [&self.train, &self.test].map(|part| pick(&problem.rows, &part.rows));
        Fold { train, test }
    }

    pub fn score(&self, measure: Measure, predicted: &[f64]) -> f64 {
        measure.score(&self.test.target, predicted, &self.test.weights)
    }

    /// The score of the constant prediction.
    pub fn baseline(&self, measure: Measure) -> f64 {
        let repeated = |&value: &f64| std::iter::repeat_n(value, self.test.rows.len());
        self.score(measure, &self.constant.iter().flat_map(repeated).collect::<Vec<_>>())
    }

    /// The spread of column `j` in the training rows.
    pub fn spread(&self, problem: &Problem, j: usize) -> Option<Spread> {
        let mut values = vec![0.0; self.train.rows.len()];
        problem.gather(j, &self.train.rows, &mut values);
        Spread::of(&values, &self.train.weights)
    }
}
