//! The linear model as it stands during a search, and what it still gets wrong.

use super::super::problem::Problem;
use crate::linalg::{self, Mat, column, column_mut, product_cells};
use crate::models::{Design, Logistic, Penalty, Ridge, Spread, penalised_factor};
use crate::{Result, Target, simd};

/// The least ridge penalty, per row. What it hides is lost in single precision anyway.
const LEAST_PENALTY: f64 = 2e-6;

/// The ridge penalty over the noise variance. It steers the search away from formulas that only
/// work by large coefficients that cancel, since those fail on rows a little out of the ordinary.
const PRIOR: f64 = 15.0;

/// One output of the model, as a weighted least-squares problem around the present fit.
#[derive(Debug, Clone)]
pub(super) struct Output {
    pub weights: Vec<f64>,
    /// The slope of the log-likelihood in each row's prediction.
    pub residuals: Vec<f64>,
    pub coefficients: Vec<f64>,
}

#[derive(Debug, Clone)]
enum Family {
    /// The standardised target, and the lower triangle of the design's Gram matrix.
    Gaussian {
        target: Vec<f64>,
        gram: Mat<f64>,
    },
    Logistic(Logistic),
}

#[derive(Clone)]
pub(super) struct Fit<'a> {
    pub problem: &'a Problem<'a>,
    pub design: Design,
    family: Family,
    /// The ridge penalty on each column but the intercept.
    penalty: f64,
    least_penalty: f64,
    /// The penalty that validation chose, if the columns are crowded.
    validated_penalty: Option<f64>,
    pub outputs: Vec<Output>,
    /// The sum of squared errors, or twice the penalised log-loss.
    pub deviance: f64,
    /// The deviance of a constant prediction.
    pub null_deviance: f64,
}

impl<'a> Fit<'a> {
    pub fn new(problem: &'a Problem, design: Design) -> Result<Self> {
        let (weights, rows) = (&problem.weights, problem.rows() as f64);
        let (family, validated_penalty, null_deviance) = match &problem.supervision.target {
            Target::Quantity(values) => {
                let mut target = values.clone();
                Spread::of(values, weights).inspect(|spread| spread.standardise(&mut target));
                // With few rows or groups to a column, an unpenalised fit would leave no residuals
                // to explain.
                let crowded = problem.independent_rows() < 4 * design.width();
                let validated = Penalty::Validated(problem.supervision.groups.as_deref());
                let ridge = crowded.then(|| Ridge::fit(&design, &target, weights, validated));
                let gram = design.weighted_gram(weights, 0.0);
                (Family::Gaussian { target, gram }, ridge.transpose()?.map(|it| it.penalty), rows)
            }
            Target::Classes { codes, labels } => {
                let mut totals = vec![0.0; labels.len()];
                codes
                    .iter()
                    .zip(weights)
                    .for_each(|(&code, weight)| totals[code as usize] += weight);
                let entropy: f64 = totals.iter().map(|total| total * simd::ln(rows / total)).sum();
                (Family::Logistic(Logistic::new(design.width(), labels.len())), None, 2.0 * entropy)
            }
        };
        let penalty = match family {
            // A larger one would hide what a formula can do.
            Family::Gaussian { .. } => {
                validated_penalty.unwrap_or(0.0).min(rows / 10.0).max(LEAST_PENALTY * rows)
            }
            Family::Logistic(_) => Logistic::penalty(1),
        };
        let mut fit = Self {
            problem,
            design,
            family,
            penalty,
            least_penalty: penalty,
            validated_penalty,
            outputs: Vec::new(),
            deviance: 0.0,
            null_deviance,
        };
        fit.solve()?;
        Ok(fit)
    }

    /// Whether the columns explain about as little as those of noise would.
    pub fn tells_nothing(&self) -> bool {
        if let Some(validated) = self.validated_penalty {
            return validated > self.penalty;
        }
        let spent = self.design.width() as f64 * self.freedom();
        self.null_deviance - self.deviance < 2.0 * spent * self.problem.rows_per_group()
    }

    pub fn is_gaussian(&self) -> bool {
        matches!(self.family, Family::Gaussian { .. })
    }

    /// Adds a standardised column, and fits again.
    pub fn add(&mut self, values: &[f64]) -> Result<()> {
        let old = self.design.width();
        self.design.push(values);
        match &mut self.family {
            Family::Gaussian { gram, .. } => {
                let weighted: Vec<f64> =
                    values.iter().zip(&self.problem.weights).map(|(v, w)| v * w).collect();
                let entry = |i: usize, j: usize| {
                    if i < old {
                        gram[(i, j.min(i))]
                    } else {
                        simd::dot(self.design.column(j), &weighted)
                    }
                };
                *gram = Mat::from_fn(old + 1, old + 1, entry);
            }
            Family::Logistic(model) => model.rearrange(old + 1, |j| (j < old).then_some(j)),
        }
        self.solve()
    }

    /// Removes column `gone`, and fits again.
    pub fn remove(&mut self, gone: usize) -> Result<()> {
        self.design.remove(gone);
        let (width, source) = (self.design.width(), |j: usize| j + usize::from(j >= gone));
        match &mut self.family {
            Family::Gaussian { gram, .. } => {
                *gram = Mat::from_fn(width, width, |i, j| gram[(source(i), source(j))])
            }
            Family::Logistic(model) => model.rearrange(width, |j| Some(source(j))),
        }
        self.solve()
    }

    /// The penalty on column `j`.
    pub fn penalty_on(&self, j: usize) -> f64 {
        if j == 0 { Logistic::penalty(0) } else { self.penalty }
    }

    fn solve(&mut self) -> Result<()> {
        let (weights, design) = (&self.problem.weights, &self.design);
        let weighted = |values: &[f64]| -> Vec<f64> {
            values.iter().zip(weights).map(|(v, w)| v * w).collect()
        };
        if let Family::Gaussian { target, gram } = &self.family {
            let slopes = product_cells(design.matrix().transpose(), column(&weighted(target)));
            // First with the least penalty, to learn the noise that the real one is set by.
            self.penalty = self.least_penalty;
            for last in [false, true] {
                let factor = penalised_factor(gram.clone(), |j| self.penalty_on(j))?;
                let mut coefficients = slopes.clone();
                linalg::solve_cholesky(factor.as_ref(), column_mut(&mut coefficients));
                if !last {
                    let noise = 1.0 - simd::dot(&slopes, &coefficients) / self.null_deviance;
                    self.penalty += if design.width() > 1 { PRIOR * noise.max(0.0) } else { 0.0 };
                    continue;
                }
                let mut errors = target.clone();
                simd::add_scaled(
                    &mut errors,
                    -1.0,
                    &product_cells(design.matrix(), column(&coefficients)),
                );
                let residuals = weighted(&errors);
                self.deviance = simd::dot(&errors, &residuals).max(1e-12);
                self.outputs = vec![Output { weights: weights.clone(), residuals, coefficients }];
            }
        }
        if let (Family::Logistic(model), Target::Classes { codes, labels }) =
            (&mut self.family, &self.problem.supervision.target)
        {
            self.deviance =
                2.0 * model.fit(design, codes, weights, 0.1, self.problem.clock.context)?;
            let (probabilities, skipped) = (model.predict(design), labels.len() - model.outputs());
            let output = |(class, probabilities): (usize, &[f64])| {
                let rows = || probabilities.iter().zip(codes).zip(weights);
                Output {
                    weights: rows().map(|((p, _), w)| w * p * (1.0 - p)).collect(),
                    residuals: rows()
                        .map(|((p, &code), w)| w * (f64::from(code as usize == class) - p))
                        .collect(),
                    coefficients: model
                        .coefficients()
                        .col(class - skipped)
                        .iter()
                        .copied()
                        .collect(),
                }
            };
            self.outputs =
                probabilities.chunks(design.rows()).enumerate().skip(skipped).map(output).collect();
        }
        Ok(())
    }

    /// The degrees of freedom that one more column uses.
    pub fn freedom(&self) -> f64 {
        (self.outputs.len() as f64 - 1.0).max(1.0)
    }

    /// The rows that are left to estimate the noise from. A penalised fit spends none: under its
    /// prior, the penalised sum of squares has a degree of freedom for each row.
    pub fn spare_rows(&self, rows: usize) -> f64 {
        let crowded = self.problem.rows() < 4 * self.problem.base.width();
        let spent = self.design.width() - if crowded { self.problem.base.width() - 1 } else { 0 };
        (rows as f64 - spent as f64).max(rows as f64 / 4.0)
    }
}
