//! Ridge regression with its penalty chosen by leave-one-out error.

use super::{Design, unsolvable};
use crate::linalg::{self, Mat, MatRef, column, product_cells};
use crate::{Result, simd};

/// Penalties are powers of √10. Those tried first go from 0.001 to 1000.
const USUAL_STEPS: i32 = 6;
/// Nearly collinear columns, such as spectra, may need a penalty as small as 10⁻⁷…
const LOWEST_STEP: i32 = -14;
/// …which is reached as long as each step lowers the error to this share.
const CLEARLY_BETTER: f64 = 0.97;

/// A fitted ridge regression.
#[derive(Debug, Clone, PartialEq)]
pub struct Ridge {
    /// One for each column of the design; the first is the intercept.
    pub coefficients: Vec<f64>,
    /// The penalty that was chosen, from 0.001 to 1000, or less if that is clearly better.
    pub penalty: f64,
}

impl Ridge {
    /// Fits `target`. The design must be centred under the same `weights`.
    pub fn fit(design: &Design, target: &[f64], weights: &[f64]) -> Result<Self> {
        let total = simd::sum(weights);
        let mean = simd::dot(target, weights) / total;
        let unit = target.iter().fold(f64::MIN_POSITIVE, |unit, y| unit.max((y - mean).abs()));
        let roots: Vec<f64> = weights.iter().map(|weight| weight.sqrt()).collect();
        let y: Vec<f64> =
            target.iter().zip(&roots).map(|(y, root)| (y - mean) / unit * root).collect();
        let columns = design.matrix().subcols(1, design.width() - 1);
        let x = Mat::from_fn(columns.nrows(), columns.ncols(), |i, j| columns[(i, j)] * roots[i]);
        let (variances, axes) = principal_axes(x.as_ref())?;
        let along = product_cells(axes.transpose(), column(&y));

        let attempt = |step: i32| {
            let penalty = 10_f64.powf(f64::from(step) / 2.0);
            let mut residuals = y.clone();
            let mut slack: Vec<f64> = weights.iter().map(|weight| 1.0 - weight / total).collect();
            for (k, variance) in variances.iter().enumerate() {
                let (axis, kept) = (axes.col_as_slice(k), 1.0 / (variance + penalty));
                simd::add_scaled(&mut residuals, -along[k] * kept, axis);
                slack.iter_mut().zip(axis).for_each(|(slack, t)| *slack -= t * t * kept);
            }
            let error: f64 =
                residuals.iter().zip(&slack).map(|(r, slack)| (r / slack).powi(2)).sum();
            (error, penalty, residuals)
        };
        let usual = (-USUAL_STEPS..=USUAL_STEPS).map(|step| (step, attempt(step)));
        let (mut step, mut best) =
            usual.min_by(|a, b| a.1.0.total_cmp(&b.1.0)).ok_or_else(unsolvable)?;
        // Rounding in the Gram matrix grows with its largest eigenvalue.
        let least = 1e-12 * variances.last().copied().unwrap_or(0.0);
        while (LOWEST_STEP + 1..=-USUAL_STEPS).contains(&step) {
            let lower = attempt(step - 1);
            if lower.1 < least || lower.0 >= CLEARLY_BETTER * best.0 {
                break;
            }
            (step, best) = (step - 1, lower);
        }
        let (_, penalty, residuals) = best;
        // At the optimum the penalty's pull balances the residuals': Xᵀr = penalty · β.
        let slopes = product_cells(x.transpose(), column(&residuals));
        let coefficients =
            [mean].into_iter().chain(slopes.iter().map(|it| it / penalty * unit)).collect();
        Ok(Self { coefficients, penalty })
    }

    /// The prediction for each row.
    pub fn predict(&self, design: &Design) -> Vec<f64> {
        product_cells(design.matrix(), column(&self.coefficients))
    }
}

/// The principal component scores of `x` with their squared lengths, from its smaller Gram matrix.
fn principal_axes(x: MatRef<f64>) -> Result<(Vec<f64>, Mat<f64>)> {
    if x.ncols() == 0 {
        return Ok((Vec::new(), x.to_owned()));
    }
    let wide = x.ncols() > x.nrows();
    let gram = linalg::gram(if wide { x.transpose() } else { x });
    let (mut variances, vectors) = linalg::eigen(gram.as_ref()).ok_or_else(unsolvable)?;
    variances.iter_mut().for_each(|variance| *variance = variance.max(0.0));
    let axes = match wide {
        true => Mat::from_fn(x.nrows(), x.nrows(), |i, k| vectors[(i, k)] * variances[k].sqrt()),
        false => linalg::multiply(x, vectors.as_ref()),
    };
    Ok((variances, axes))
}
