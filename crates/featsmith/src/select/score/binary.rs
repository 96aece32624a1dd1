//! Cross-validated logistic regression for two classes: the same model as `Logistic`, tuned for
//! many small fits. Every fold runs over all rows, its test rows weighing nothing, so that no rows
//! are gathered; it starts from the last fold's coefficients and Hessian; and the columns are held
//! in single precision, which the penalty makes safe.

use super::Split;
use super::series::odds_and_loss;
use crate::linalg::{self, Accum, Mat, MatMut, MatRef};
use crate::models::{Logistic, Spread, penalised_factor};
use crate::select::problem::Problem;
use crate::{Result, simd};

const MOST_STEPS: usize = 200;
/// A step that promises no more than this fall in the loss is the last.
const LAST_STEP: f64 = 1e-4;
/// A rise in the loss of less than this may be rounding.
const ROUNDING: f64 = 1e-3;
/// The Hessian is computed anew when a step leaves more than this share of the promised fall.
const SLOW: f64 = 0.1;
/// Keeps the products of a wild test row finite.
const LARGEST: f64 = 1e15;

/// The fits of one subset after another, which share their buffers.
pub(super) struct Binary<'a> {
    problem: &'a Problem,
    /// 1 for the second class and −1 for the first.
    signs: Vec<f64>,
    weights: Vec<f64>,
    /// Ones, and then the standardised columns.
    design: Vec<f32>,
    coefficients: Vec<f64>,
    factor: Option<Mat<f64>>,
    margins: Vec<f32>,
    /// Each row's loss, and its first and second derivative by the margin.
    losses: Vec<f64>,
    slopes: Vec<f32>,
    curvatures: Vec<f32>,
    scaled: Vec<f32>,
}

impl<'a> Binary<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        let rows = problem.height();
        Self {
            problem,
            signs: (0..rows).map(|row| 2.0 * problem.target().stratum(row) as f64 - 1.0).collect(),
            weights: vec![0.0; rows],
            design: vec![1.0; rows],
            coefficients: Vec::new(),
            factor: None,
            margins: vec![0.0; rows],
            losses: vec![0.0; rows],
            slopes: vec![0.0; rows],
            curvatures: vec![0.0; rows],
            scaled: Vec::new(),
        }
    }

    /// Forgets the last subset.
    pub fn restart(&mut self, size: usize) {
        self.coefficients = vec![0.0; size + 1];
        self.design.resize(self.signs.len() * (size + 1), 0.0);
        self.scaled.resize(self.design.len(), 0.0);
        self.factor = None;
    }

    /// The test rows' probabilities, class after class.
    pub fn predict(
        &mut self,
        Split { train, test, .. }: &Split,
        subset: &[usize],
    ) -> Result<Vec<f64>> {
        self.weights.fill(0.0);
        train.rows.iter().zip(&train.weights).for_each(|(&row, w)| self.weights[row] += w);
        self.standardise(subset);
        self.fit()?;
        let mut chances = vec![0.0; test.rows.len()];
        chances.extend(test.rows.iter().map(|&row| f64::from(self.margins[row])));
        let (first, second) = chances.split_at_mut(test.rows.len());
        simd::vectorized(
            #[inline(always)]
            || {
                for (first, second) in first.iter_mut().zip(second) {
                    let (odds, _) = odds_and_loss(second.abs());
                    let (low, high) = (odds / (1.0 + odds), 1.0 / (1.0 + odds));
                    (*first, *second) = if *second > 0.0 { (low, high) } else { (high, low) };
                }
            },
        );
        Ok(chances)
    }

    fn standardise(&mut self, subset: &[usize]) {
        let (rows, weights) = (self.signs.len(), &self.weights);
        let total = simd::sum(weights);
        for (out, &j) in self.design[rows..].chunks_mut(rows).zip(subset) {
            let mut column = self.problem.column(j);
            let mean = simd::dot(column, weights) / total;
            let variance = simd::vectorized(
                #[inline(always)]
                || simd::sum_pairs(column, weights, |x, w| w * (x - mean) * (x - mean)) / total,
            );
            let mut spread = Some(Spread { mean, deviation: variance.sqrt() });
            if self.problem.has_gaps(j) || variance < 1e-12 {
                self.problem.copy(j, &mut self.losses);
                spread = Spread::of(&self.losses, weights);
                column = &self.losses;
            }
            let (mean, scale) = spread.map_or((0.0, 0.0), |it| (it.mean, 1.0 / it.deviation));
            simd::vectorized(
                #[inline(always)]
                || {
                    for (out, x) in out.iter_mut().zip(column) {
                        let value = ((x - mean) * scale).clamp(-LARGEST, LARGEST);
                        *out = if x.is_nan() { 0.0 } else { value as f32 };
                    }
                },
            );
        }
    }

    /// Newton's method, with the Hessian kept for as long as it serves.
    fn fit(&mut self) -> Result<()> {
        self.update_margins();
        let mut loss = self.evaluate();
        let mut promise = f64::INFINITY;
        for _ in 0..MOST_STEPS {
            let gradient = self.gradient();
            let mut step = self.solve(&gradient);
            if step.as_ref().is_none_or(|step| simd::dot(step, &gradient) > SLOW * promise) {
                self.factor = Some(self.hessian_factor()?);
                step = self.solve(&gradient);
            }
            let step = step.unwrap_or_default();
            promise = simd::dot(&step, &gradient);
            let before = loss;
            for halvings in 0..40 {
                let length = if halvings == 0 { -1.0 } else { 0.5_f64.powi(halvings) };
                simd::add_scaled(&mut self.coefficients, length, &step);
                self.update_margins();
                if promise <= LAST_STEP {
                    return Ok(());
                }
                loss = self.evaluate();
                if loss <= before + ROUNDING {
                    break;
                }
            }
        }
        Ok(())
    }

    fn solve(&self, gradient: &[f64]) -> Option<Vec<f64>> {
        let mut step = gradient.to_vec();
        let column = MatMut::from_column_major_slice_mut(&mut step, gradient.len(), 1);
        linalg::solve_cholesky(self.factor.as_ref()?.as_ref(), column);
        Some(step)
    }

    fn update_margins(&mut self) {
        let Self { design, coefficients, margins, .. } = self;
        margins.fill(0.0);
        simd::vectorized(
            #[inline(always)]
            || {
                for (column, &coefficient) in design.chunks(margins.len()).zip(&*coefficients) {
                    for (margin, x) in margins.iter_mut().zip(column) {
                        *margin += coefficient as f32 * x;
                    }
                }
            },
        );
    }

    /// Updates each row's derivatives, and gives the penalised loss.
    fn evaluate(&mut self) -> f64 {
        let given = self.margins.iter().zip(&self.signs).zip(&self.weights);
        let wanted = self.losses.iter_mut().zip(&mut self.slopes).zip(&mut self.curvatures);
        simd::vectorized(
            #[inline(always)]
            || {
                for (((&margin, sign), weight), ((loss, slope), curvature)) in given.zip(wanted) {
                    let lead = f64::from(margin) * sign;
                    let (odds, least_loss) = odds_and_loss(lead.abs());
                    let miss = if lead > 0.0 { odds } else { 1.0 } / (1.0 + odds);
                    *loss = least_loss - lead.min(0.0);
                    *slope = (-weight * sign * miss) as f32;
                    *curvature = (weight * miss * (1.0 - miss)) as f32;
                }
            },
        );
        let penalty =
            self.coefficients.iter().enumerate().map(|(j, b)| Logistic::penalty(j) * b * b);
        simd::dot(&self.losses, &self.weights) + 0.5 * penalty.sum::<f64>()
    }

    fn gradient(&self) -> Vec<f64> {
        let mut gradient = self.coefficients.clone();
        simd::vectorized(
            #[inline(always)]
            || {
                for (j, column) in self.design.chunks(self.slopes.len()).enumerate() {
                    let pull: f32 = simd::sum_pairs(column, &self.slopes, |x, slope| x * slope);
                    gradient[j] = f64::from(pull) + Logistic::penalty(j) * gradient[j];
                }
            },
        );
        gradient
    }

    fn hessian_factor(&mut self) -> Result<Mat<f64>> {
        let (rows, size) = (self.signs.len(), self.coefficients.len());
        simd::vectorized(
            #[inline(always)]
            || {
                for (out, column) in self.scaled.chunks_mut(rows).zip(self.design.chunks(rows)) {
                    for (out, (x, by)) in out.iter_mut().zip(column.iter().zip(&self.curvatures)) {
                        *out = x * by;
                    }
                }
            },
        );
        let mut hessian = Mat::<f32>::zeros(size, size);
        let scaled = MatRef::from_row_major_slice(&self.scaled, size, rows);
        let design = MatRef::from_column_major_slice(&self.design, rows, size);
        linalg::multiply_lower_into(hessian.as_mut(), Accum::Replace, scaled, design);
        // The diagonal is raised above the rounding of single precision.
        let entry = |i, j| f64::from(hessian[(i, j)]) * if i == j { 1.0 + 1e-5 } else { 1.0 };
        penalised_factor(Mat::from_fn(size, size, entry), Logistic::penalty)
    }
}
