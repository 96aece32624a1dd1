//! Cross-validated logistic regression for two classes: the same model as `Logistic`, tuned for
//! many small fits. Every fold runs over all rows, its test rows weighing nothing, so that no rows
//! are gathered; and it starts from the last fold's coefficients and Hessian.

use super::Split;
use crate::linalg::{self, Accum, Mat, MatMut, MatRef};
use crate::models::{Logistic, Spread, penalised_factor};
use crate::select::problem::Problem;
use crate::{Result, simd};

const MOST_STEPS: usize = 200;
/// The Hessian is computed anew when a step leaves more than this share of the promised fall.
const SLOW: f64 = 0.1;

/// The fits of one subset after another, which share their buffers.
pub(super) struct Binary<'a> {
    problem: &'a Problem,
    /// 1 for the second class and −1 for the first.
    signs: Vec<f64>,
    /// Ones, and then the standardised columns.
    design: Vec<f64>,
    coefficients: Vec<f64>,
    factor: Option<Mat<f64>>,
    margins: Vec<f64>,
    /// Each row's probability of the class that it is not in.
    misses: Vec<f64>,
    scratch: Vec<f64>,
}

impl<'a> Binary<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        let rows = problem.height();
        Self {
            problem,
            signs: (0..rows).map(|row| 2.0 * problem.target().stratum(row) as f64 - 1.0).collect(),
            design: vec![1.0; rows],
            coefficients: Vec::new(),
            factor: None,
            margins: vec![0.0; rows],
            misses: vec![0.0; rows],
            scratch: Vec::new(),
        }
    }

    /// Forgets the last subset.
    pub fn restart(&mut self, size: usize) {
        self.coefficients = vec![0.0; size + 1];
        self.design.resize(self.signs.len() * (size + 1), 0.0);
        self.scratch.resize(self.design.len(), 0.0);
        self.factor = None;
    }

    /// The test rows' probabilities, class after class.
    pub fn predict(&mut self, split: &Split, subset: &[usize], tolerance: f64) -> Result<Vec<f64>> {
        let rows = self.signs.len();
        let mut weights = vec![0.0; rows];
        split.train.rows.iter().zip(&split.train.weights).for_each(|(&row, w)| weights[row] += w);
        for (column, &j) in self.design[rows..].chunks_mut(rows).zip(subset) {
            self.problem.copy(j, column);
            match Spread::of(column, &weights) {
                Some(spread) => spread.standardise(column),
                None => column.fill(0.0),
            }
        }
        self.fit(&weights, tolerance)?;
        let test = &split.test.rows;
        let mut chances = vec![0.0; 2 * test.len()];
        for (at, &row) in test.iter().enumerate() {
            // From the margin alone, so that rows which are alike tie exactly.
            let odds = simd::exp(self.margins[row].clamp(-200.0, 200.0));
            (chances[at], chances[test.len() + at]) =
                (1.0 / (1.0 + odds), 1.0 - 1.0 / (1.0 + odds));
        }
        Ok(chances)
    }

    /// Newton's method, with the Hessian kept for as long as it serves.
    fn fit(&mut self, weights: &[f64], tolerance: f64) -> Result<()> {
        let mut loss = self.evaluate(weights);
        let mut last_promise = f64::INFINITY;
        for _ in 0..MOST_STEPS {
            let gradient = self.gradient(weights);
            let mut step = self.solve(&gradient);
            if step.as_ref().is_none_or(|step| simd::dot(step, &gradient) > SLOW * last_promise) {
                self.factor = Some(self.hessian_factor(weights)?);
                step = self.solve(&gradient);
            }
            let step = step.unwrap_or_default();
            last_promise = simd::dot(&step, &gradient);
            if last_promise <= tolerance {
                break;
            }
            let before = loss;
            for halvings in 0..40 {
                let length = if halvings == 0 { -1.0 } else { 0.5_f64.powi(halvings) };
                simd::add_scaled(&mut self.coefficients, length, &step);
                loss = self.evaluate(weights);
                if loss <= before {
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

    /// Updates the margins and misses, and gives the penalised loss.
    fn evaluate(&mut self, weights: &[f64]) -> f64 {
        let Self { design, coefficients, margins, misses, signs, scratch, .. } = self;
        let losses = &mut scratch[..signs.len()];
        margins.fill(0.0);
        for (column, &coefficient) in design.chunks(signs.len()).zip(&*coefficients) {
            simd::add_scaled(margins, coefficient, column);
        }
        simd::vectorized(
            #[inline(always)]
            || {
                let rows = misses.iter_mut().zip(losses.iter_mut());
                for ((miss, loss), (margin, sign)) in rows.zip(margins.iter().zip(&*signs)) {
                    let lead = margin * sign;
                    let (odds, least_loss) = odds_and_loss(lead.abs());
                    *loss = least_loss - lead.min(0.0);
                    *miss = if lead > 0.0 { odds } else { 1.0 } / (1.0 + odds);
                }
            },
        );
        let penalty = coefficients.iter().enumerate().map(|(j, it)| Logistic::penalty(j) * it * it);
        simd::dot(losses, weights) + 0.5 * penalty.sum::<f64>()
    }

    fn gradient(&mut self, weights: &[f64]) -> Vec<f64> {
        let errors = &mut self.scratch[..weights.len()];
        for (error, ((miss, sign), weight)) in
            errors.iter_mut().zip(self.misses.iter().zip(&self.signs).zip(weights))
        {
            *error = -miss * sign * weight;
        }
        let columns = self.design.chunks(weights.len()).zip(&self.coefficients).enumerate();
        columns.map(|(j, (x, it))| simd::dot(x, errors) + Logistic::penalty(j) * it).collect()
    }

    fn hessian_factor(&mut self, weights: &[f64]) -> Result<Mat<f64>> {
        let (rows, size) = (weights.len(), self.coefficients.len());
        let curvature: Vec<f64> =
            self.misses.iter().zip(weights).map(|(p, w)| w * p * (1.0 - p)).collect();
        simd::vectorized(
            #[inline(always)]
            || {
                for (out, column) in self.scratch.chunks_mut(rows).zip(self.design.chunks(rows)) {
                    for (out, (x, by)) in out.iter_mut().zip(column.iter().zip(&curvature)) {
                        *out = x * by;
                    }
                }
            },
        );
        let mut hessian = Mat::zeros(size, size);
        let scaled = MatRef::from_row_major_slice(&self.scratch, size, rows);
        let design = MatRef::from_column_major_slice(&self.design, rows, size);
        linalg::multiply_lower_into(hessian.as_mut(), Accum::Replace, scaled, design);
        penalised_factor(hessian, Logistic::penalty)
    }
}

/// `e⁻ˣ` and `ln(1 + e⁻ˣ)` for `x ≥ 0`, to ten digits. The narrow range and the modest precision
/// take half the work of the general functions.
#[inline(always)]
fn odds_and_loss(x: f64) -> (f64, f64) {
    // e⁻ˣ = (e^(−x/1024))^1024. The bound avoids subnormal numbers, which are slow.
    let r = x.min(40.0) * (-1.0 / 1024.0);
    let mut odds = horner(r, [1.0, 1.0, 0.5, 1.0 / 6.0, 1.0 / 24.0, 1.0 / 120.0]);
    for _ in 0..10 {
        odds *= odds;
    }
    // ln(1 + odds) = 2·atanh(s) with s ≤ 1/3.
    let s = odds / (2.0 + odds);
    let series =
        horner(s * s, [1.0, 3.0, 5.0, 7.0, 9.0, 11.0, 13.0, 15.0, 17.0, 19.0].map(f64::recip));
    (odds, 2.0 * s * series)
}

#[inline(always)]
fn horner<const N: usize>(x: f64, coefficients: [f64; N]) -> f64 {
    let mut sum = coefficients[N - 1];
    for back in 2..N + 1 {
        sum = sum * x + coefficients[N - back];
    }
    sum
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_series_agree_with_the_standard_library() {
        for x in (0..6000).map(|step| f64::from(step) * 0.01) {
            let (odds, loss) = super::odds_and_loss(x);
            assert!((odds - (-x).exp()).abs() < 1e-10 && (loss - (-x).exp().ln_1p()).abs() < 1e-10);
        }
    }
}
