//! Binary and multinomial logistic regression with a ridge penalty of 1.
//!
//! The solver is L-BFGS that starts from each output's own block of the Hessian, refreshed now and
//! then. For two classes that is Newton's method; for many it avoids the full Hessian.

use rayon::prelude::*;

use super::{Design, penalised_factor};
use crate::linalg::{self, Mat, MatRef, column_mut, product_cells};
use crate::{Context, Result, simd};

const MAX_STEPS: usize = 300;
const HISTORY: usize = 20;
/// Beyond this many cells in the Hessian's blocks, its diagonal stands in for them.
const MAX_HESSIAN_CELLS: usize = 1 << 24;

/// A logistic regression. Two classes have one output, for the second; more have one each.
#[derive(Debug, Clone, PartialEq)]
pub struct Logistic {
    classes: usize,
    /// Output after output, a coefficient for each column of the design.
    coefficients: Vec<f64>,
}

/// The objective and its gradient at some coefficients.
struct Point {
    coefficients: Vec<f64>,
    loss: f64,
    gradient: Vec<f64>,
    probabilities: Vec<f64>,
}

impl Logistic {
    /// The model that knows nothing, for a design of `width` columns.
    pub fn new(width: usize, classes: usize) -> Self {
        let classes = classes.max(2);
        Self { classes, coefficients: vec![0.0; width * outputs(classes)] }
    }

    /// The number of outputs.
    pub fn outputs(&self) -> usize {
        outputs(self.classes)
    }

    /// A row for each column of the design, and a column for each output.
    pub fn coefficients(&self) -> MatRef<'_, f64> {
        matrix(&self.coefficients, self.outputs())
    }

    /// Follows a change of the design: column `j` takes the coefficients of `source(j)`, or zero.
    pub fn rearrange(&mut self, width: usize, source: impl Fn(usize) -> Option<usize>) {
        let old = self.coefficients();
        let moved = |at: usize| source(at % width).map_or(0.0, |j| old[(j, at / width)]);
        self.coefficients = (0..width * self.outputs()).map(moved).collect();
    }

    /// Minimises the weighted log-loss plus half the squared slopes, starting from the present
    /// coefficients, until a step promises less than `tolerance`. Returns that minimum.
    /// Call it inside [`Context::run`].
    pub fn fit(
        &mut self,
        design: &Design,
        codes: &[u32],
        weights: &[f64],
        tolerance: f64,
        context: &Context,
    ) -> Result<f64> {
        let at = |coefficients| self.evaluate(coefficients, design, codes, weights);
        let mut point = at(self.coefficients.clone());
        let mut factors = Vec::new();
        let mut history: Vec<(Vec<f64>, Vec<f64>)> = Vec::new();
        let mut loss_at_refresh = f64::INFINITY;
        for _ in 0..MAX_STEPS {
            context.check()?;
            // The curvature changes about as much as the loss does.
            if point.loss < 0.7 * loss_at_refresh || history.len() == HISTORY {
                factors = self.factors(design, weights, &point.probabilities)?;
                loss_at_refresh = point.loss;
                history.clear();
            }
            let direction = descent(&point.gradient, &history, &factors);
            let promised = simd::dot(&direction, &point.gradient);
            if promised <= tolerance {
                break;
            }
            let lengths = (0..30).map(|halvings| 0.5_f64.powi(halvings));
            let mut tried =
                lengths.map(|length| (length, at(moved(&point.coefficients, -length, &direction))));
            let Some((_, next)) =
                tried.find(|(length, next)| next.loss <= point.loss - 1e-4 * length * promised)
            else {
                break;
            };
            let step = moved(&next.coefficients, -1.0, &point.coefficients);
            let change = moved(&next.gradient, -1.0, &point.gradient);
            if simd::dot(&step, &change) > 0.0 {
                history.push((step, change));
            }
            point = next;
        }
        self.coefficients = point.coefficients;
        Ok(point.loss)
    }

    /// Each row's probability of each class, class after class.
    pub fn predict(&self, design: &Design) -> Vec<f64> {
        self.probabilities(&self.coefficients, design)
    }

    fn probabilities(&self, coefficients: &[f64], design: &Design) -> Vec<f64> {
        let rows = design.rows();
        let mut scores = product_cells(design.matrix(), matrix(coefficients, self.outputs()));
        if self.classes == 2 {
            scores.splice(0..0, std::iter::repeat_n(0.0, rows));
        }
        softmax(&mut scores, rows);
        scores
    }

    fn evaluate(
        &self,
        coefficients: Vec<f64>,
        design: &Design,
        codes: &[u32],
        weights: &[f64],
    ) -> Point {
        let (rows, width, skipped) = (design.rows(), design.width(), self.classes - self.outputs());
        let probabilities = self.probabilities(&coefficients, design);
        let mut loss = super::measure::total_log_loss(&probabilities, codes, weights);
        let mut errors = probabilities[skipped * rows..].to_vec();
        simd::vectorized(
            #[inline(always)]
            || {
                for (errors, class) in errors.chunks_mut(rows).zip(skipped as u32..) {
                    for ((error, &code), weight) in errors.iter_mut().zip(codes).zip(weights) {
                        *error = weight * (*error - f64::from(code == class));
                    }
                }
            },
        );
        let mut gradient =
            product_cells(design.matrix().transpose(), matrix(&errors, self.outputs()));
        for (at, (gradient, coefficient)) in gradient.iter_mut().zip(&coefficients).enumerate() {
            let pull = Self::penalty(at % width) * coefficient;
            *gradient += pull;
            loss += 0.5 * pull * coefficient;
        }
        Point { coefficients, loss, gradient, probabilities }
    }

    /// The penalty on column `j`. A trace on the intercept keeps a class without rows finite.
    pub fn penalty(j: usize) -> f64 {
        if j == 0 { 1e-4 } else { 1.0 }
    }

    /// The Cholesky factor of each output's block of the Hessian, or its diagonal as one column.
    fn factors(
        &self,
        design: &Design,
        weights: &[f64],
        probabilities: &[f64],
    ) -> Result<Vec<Mat<f64>>> {
        let (rows, width) = (design.rows(), design.width());
        let factor = |probabilities: &[f64]| {
            let curvature: Vec<f64> =
                probabilities.iter().zip(weights).map(|(p, w)| w * p * (1.0 - p)).collect();
            let total = simd::sum(&curvature);
            if width * width * self.outputs() > MAX_HESSIAN_CELLS {
                return Ok(Mat::from_fn(width, 1, |_, _| total + 1.0));
            }
            penalised_factor(
                design.weighted_gram(&curvature, 0.05 * total / rows as f64),
                Self::penalty,
            )
        };
        probabilities[(self.classes - self.outputs()) * rows..]
            .par_chunks(rows)
            .map(factor)
            .collect()
    }
}

fn outputs(classes: usize) -> usize {
    if classes == 2 { 1 } else { classes }
}

fn matrix(cells: &[f64], columns: usize) -> MatRef<'_, f64> {
    MatRef::from_column_major_slice(cells, cells.len() / columns, columns)
}

fn moved(from: &[f64], length: f64, direction: &[f64]) -> Vec<f64> {
    from.iter().zip(direction).map(|(from, direction)| from + length * direction).collect()
}

/// The L-BFGS estimate of the inverse Hessian times `gradient`.
pub(crate) fn descent(
    gradient: &[f64],
    history: &[(Vec<f64>, Vec<f64>)],
    factors: &[Mat<f64>],
) -> Vec<f64> {
    let mut direction = gradient.to_vec();
    let mut shares = Vec::new();
    for (step, change) in history.iter().rev() {
        let share = simd::dot(step, &direction) / simd::dot(step, change);
        simd::add_scaled(&mut direction, -share, change);
        shares.push(share);
    }
    let width = gradient.len() / factors.len();
    for (part, factor) in direction.chunks_mut(width).zip(factors) {
        if factor.ncols() == width {
            linalg::solve_cholesky(factor.as_ref(), column_mut(part));
        } else {
            part.iter_mut()
                .zip(factor.col_as_slice(0))
                .for_each(|(part, diagonal)| *part /= diagonal);
        }
    }
    if factors.len() > 1 {
        // Shifting all outputs alike changes no probability, and the optimum has no such shift.
        for j in 0..width {
            let mean = direction[j..].iter().step_by(width).sum::<f64>() / factors.len() as f64;
            direction[j..].iter_mut().step_by(width).for_each(|part| *part -= mean);
        }
    }
    for ((step, change), share) in history.iter().zip(shares.iter().rev()) {
        let undone = simd::dot(change, &direction) / simd::dot(step, change);
        simd::add_scaled(&mut direction, share - undone, step);
    }
    direction
}

/// Turns scores, class after class, into probabilities.
pub(crate) fn softmax(scores: &mut [f64], rows: usize) {
    let (mut highest, mut total) = (vec![f64::NEG_INFINITY; rows], vec![0.0; rows]);
    simd::vectorized(
        #[inline(always)]
        || {
            for scores in scores.chunks(rows.max(1)) {
                for (highest, &score) in highest.iter_mut().zip(scores) {
                    *highest = if score > *highest { score } else { *highest };
                }
            }
            for scores in scores.chunks_mut(rows.max(1)) {
                for ((score, highest), total) in scores.iter_mut().zip(&highest).zip(&mut total) {
                    // The floor avoids subnormal numbers, which are slow.
                    *score = simd::exp((*score - highest).max(-200.0));
                    *total += *score;
                }
            }
            for scores in scores.chunks_mut(rows.max(1)) {
                for (score, total) in scores.iter_mut().zip(&total) {
                    *score /= total;
                }
            }
        },
    );
}
