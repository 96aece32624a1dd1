//! Minimising a [`Likelihood`] by Newton's method. A Hessian is kept for as long as it serves, from
//! one fit to the next too, and L-BFGS makes up for its age.

use super::Likelihood;
use crate::linalg::Mat;
use crate::models::{Logistic, descent, penalised_factor};
use crate::{Context, Result, simd};

const MOST_STEPS: usize = 300;
const HISTORY: usize = 20;
/// A rise in the loss of less than this may be rounding.
const ROUNDING: f64 = 1e-3;
/// The Hessian is stale when a step leaves more than this share of the promised fall.
const SLOW: f64 = 0.1;
/// A Hessian costs as much as one evaluation for every so many coefficients.
const COEFFICIENTS_PER_STEP: usize = 20;
/// With more coefficients than this, the Hessian's parts between outputs cost more than they save.
const MOST_COUPLED: usize = 256;

pub(in crate::select) struct Newton {
    /// Output after output, each beginning with its intercept.
    pub coefficients: Vec<f64>,
    /// The Cholesky factor of the Hessian, or of each output's own part of it.
    factors: Vec<Mat<f64>>,
}

impl Newton {
    pub fn new(outputs: usize, size: usize) -> Self {
        Self { coefficients: vec![0.0; outputs * (size + 1)], factors: Vec::new() }
    }

    /// Improves the coefficients, up to a last step that promises no more than `tolerance`.
    pub fn fit(
        &mut self,
        likelihood: &mut Likelihood,
        tolerance: f64,
        context: &Context,
    ) -> Result<()> {
        let (mut loss, mut gradient) = likelihood.evaluate(&self.coefficients);
        // Coefficients that offset each other are a bad start once one of their columns has gone.
        if loss > likelihood.blind_loss() + ROUNDING {
            self.coefficients.fill(0.0);
            (loss, gradient) = likelihood.evaluate(&self.coefficients);
        }
        let wait = (self.coefficients.len() / COEFFICIENTS_PER_STEP).clamp(1, HISTORY);
        let mut history = Vec::new();
        let mut promise = f64::INFINITY;
        for _ in 0..MOST_STEPS {
            context.check()?;
            if self.factors.is_empty() {
                self.factors = factors(likelihood)?;
            }
            let mut step = descent(&gradient, &history, &self.factors);
            let left = simd::dot(&step, &gradient);
            let is_stale = left > tolerance.max(SLOW * promise) && history.len() >= wait;
            if is_stale || history.len() == HISTORY {
                self.factors = factors(likelihood)?;
                history.clear();
                step = descent(&gradient, &history, &self.factors);
            }
            promise = simd::dot(&step, &gradient);
            simd::add_scaled(&mut self.coefficients, -1.0, &step);
            if promise <= tolerance {
                break;
            }
            let mut next = likelihood.evaluate(&self.coefficients);
            for _ in 0..40 {
                if next.0 <= loss + ROUNDING {
                    break;
                }
                step.iter_mut().for_each(|part| *part /= 2.0);
                simd::add_scaled(&mut self.coefficients, 1.0, &step);
                next = likelihood.evaluate(&self.coefficients);
            }
            simd::add_scaled(&mut gradient, -1.0, &next.1);
            if simd::dot(&step, &gradient) <= 0.0 {
                // The loss is convex, so only rounding is left.
                break;
            }
            history.push((step, gradient));
            (loss, gradient) = next;
        }
        Ok(())
    }
}

fn factors(likelihood: &Likelihood) -> Result<Vec<Mat<f64>>> {
    let (outputs, width) = (likelihood.outputs(), likelihood.width());
    let coupled = if outputs * width <= MOST_COUPLED { outputs } else { 1 };
    let factor = |first: usize| single_factor(likelihood.hessian(first..first + coupled), width);
    (0..outputs).step_by(coupled).map(factor).collect()
}

/// The penalised Cholesky factor of a Hessian that was summed in single precision, and has `width`
/// coefficients for each output.
pub(in crate::select) fn single_factor(mut hessian: Mat<f64>, width: usize) -> Result<Mat<f64>> {
    // The diagonal is raised above the rounding.
    (0..hessian.nrows()).for_each(|j| hessian[(j, j)] *= 1.0 + 1e-5);
    penalised_factor(hessian, |j| Logistic::penalty(j % width))
}
