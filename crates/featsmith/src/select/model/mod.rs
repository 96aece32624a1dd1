//! The least-squares or logistic fit of a subset to all rows of a problem.

mod hessian;
mod likelihood;
mod newton;
mod singles;

pub(super) use likelihood::Likelihood;
pub(super) use newton::{Newton, single_factor};
pub(super) use singles::Singles;

use super::correlations::Symmetric;
use super::problem::Problem;
use super::score::Split;
use super::space::Subset;
use crate::linalg::{self, Mat, MatRef};
use crate::models::{self, penalised_factor};
use crate::{Context, Result, simd};

/// A logistic fit's last step promises less than this.
const TOLERANCE: f64 = 1e-2;

pub(super) struct Fit {
    pub subset: Subset,
    /// The unexplained share of the variance, or the penalised log-loss.
    pub loss: f64,
    /// Output after output. A logistic model's begin with the intercept.
    pub coefficients: Vec<f64>,
    pub curvature: Curvature,
}

/// What the loss's second derivatives follow from.
pub(super) enum Curvature {
    /// The Cholesky factor of the subset's correlations.
    LeastSquares(Mat<f64>),
    /// Each output's probabilities, as [`Likelihood`] holds them.
    Logistic(Vec<f32>),
}

impl Fit {
    /// Least squares reads all columns' `correlations` if there are any. Logistic regression
    /// starts from the coefficients of a fit `nearby`.
    pub fn new(
        problem: &Problem,
        subset: Subset,
        correlations: Option<&Symmetric>,
        nearby: Option<&Self>,
        context: &Context,
    ) -> Result<Self> {
        context.check()?;
        if problem.target().class_count().is_some() {
            return Self::logistic(problem, subset, nearby, context);
        }
        let size = subset.len();
        let gram = match correlations {
            Some(all) => Mat::from_fn(size, size, |i, j| all.column(subset[j])[subset[i]]),
            None => problem.correlations_of(&subset, |r| r, context)?.matrix().to_owned(),
        };
        let factor = penalised_factor(gram, |_| 0.0)?;
        let relevance = Vec::from_iter(subset.iter().map(|&j| problem.relevance(j)));
        let mut coefficients = relevance.clone();
        let column = linalg::column_mut(&mut coefficients);
        linalg::solve_cholesky(factor.as_ref(), column);
        let loss = 1.0 - simd::dot(&coefficients, &relevance);
        Ok(Self { subset, loss, coefficients, curvature: Curvature::LeastSquares(factor) })
    }

    fn logistic(
        problem: &Problem,
        subset: Subset,
        nearby: Option<&Self>,
        context: &Context,
    ) -> Result<Self> {
        let mut likelihood = Likelihood::new(problem.singles(), &subset);
        let mut newton = Newton::new(likelihood.outputs(), subset.len());
        if let Some(old) = nearby {
            let starts = old.coefficients.chunks(old.subset.len() + 1);
            for (new, start) in newton.coefficients.chunks_mut(subset.len() + 1).zip(starts) {
                new[0] = start[0];
                for (new, j) in new[1..].iter_mut().zip(&subset) {
                    *new = old.subset.binary_search(j).map_or(0.0, |at| start[at + 1]);
                }
            }
        }
        newton.fit(&mut likelihood, TOLERANCE, context)?;
        let (loss, _) = likelihood.evaluate(&newton.coefficients);
        let curvature = Curvature::Logistic(likelihood.into_chances());
        Ok(Self { subset, loss, coefficients: newton.coefficients, curvature })
    }

    /// Whether the loss is lower by more than the solver's error.
    pub fn beats(&self, other: &Self) -> bool {
        let error = match self.curvature {
            Curvature::LeastSquares(_) => 1e-10,
            Curvature::Logistic(_) => TOLERANCE,
        };
        self.loss < other.loss - error
    }

    /// The predictions for the test rows of a split of `whole`. The fit must be to `train`, which
    /// was taken from that split's training rows.
    pub fn predict(&self, train: &Problem, whole: &Problem, split: &Split) -> Result<Vec<f64>> {
        let (size, rows) = (self.subset.len(), &split.test.rows);
        let design = whole.design(&self.subset, rows, |j| train.spread(j))?;
        if let Curvature::LeastSquares(_) = self.curvature {
            let slopes = linalg::column(&self.coefficients);
            let fitted = linalg::product_cells(design.matrix().subcols(1, size), slopes);
            return Ok(fitted.iter().map(|it| split.constant[0] + it * train.scale).collect());
        }
        let outputs = self.coefficients.len() / (size + 1);
        let coefficients = MatRef::from_column_major_slice(&self.coefficients, size + 1, outputs);
        Ok(probabilities(linalg::product_cells(design.matrix(), coefficients), rows.len()))
    }
}

/// Every class's probabilities, from each output's margins.
pub(super) fn probabilities(mut margins: Vec<f64>, rows: usize) -> Vec<f64> {
    if margins.len() == rows {
        margins.splice(0..0, std::iter::repeat_n(0.0, rows));
    }
    models::softmax(&mut margins, rows);
    margins
}
