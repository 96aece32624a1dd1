//! Ridge regression with its penalty chosen by leaving out each row, or each group of rows.

use super::{Design, unsolvable};
use crate::linalg::{self, Mat, MatRef, column, column_mut, product_cells};
use crate::supervision::{pick, renumber};
use crate::{Result, memory, simd};

/// Penalties are powers of √10. Those tried first go from 0.001 to 1000.
const USUAL_STEPS: i32 = 6;
/// Nearly collinear columns, such as spectra, may need a penalty as small as 10⁻⁷…
const LOWEST_STEP: i32 = -14;
/// …which is reached as long as each step lowers the error to this share.
const CLEARLY_BETTER: f64 = 0.97;
/// A larger group is left out in parts, since the cost grows with the square of their size.
const LARGEST_PART: usize = 128;
/// With this many parts to a column, no penalty lets the model learn them by heart.
const PLENTY: usize = 20;

/// A fitted ridge regression.
#[derive(Debug, Clone, PartialEq)]
pub struct Ridge {
    /// One for each column of the design; the first is the intercept.
    pub coefficients: Vec<f64>,
    /// The penalty that was given or chosen.
    pub penalty: f64,
}

/// Where a ridge regression's penalty comes from.
#[derive(Debug, Clone, Copy)]
pub enum Penalty<'a> {
    /// The error of rows that are left out: each alone, or with those that share its label.
    Validated(Option<&'a [u32]>),
    /// The caller.
    Given(f64),
}

impl Ridge {
    /// Fits `target`. The design must be centred under the same `weights`.
    pub fn fit(design: &Design, target: &[f64], weights: &[f64], penalty: Penalty) -> Result<Self> {
        let (rows, width) = (design.rows(), design.width() - 1);
        let cells = rows as f64 * width as f64 + (rows.min(width) as f64).powi(2);
        let what = || format!("a ridge regression of {rows} rows and {width} columns");
        memory::ensure_fits(16.0 * cells, what, "use fewer rows or columns")?;

        let total = simd::sum(weights);
        let mean = simd::dot(target, weights) / total;
        let unit = target.iter().fold(f64::MIN_POSITIVE, |unit, y| unit.max((y - mean).abs()));
        let roots: Vec<f64> = weights.iter().map(|weight| weight.sqrt()).collect();
        let y = target.iter().zip(&roots).map(|(y, root)| (y - mean) / unit * root).collect();
        let x = Mat::from_fn(rows, width, |i, j| design.column(j + 1)[i] * roots[i]);
        let fits = Fits::new(x, y, weights.iter().map(|weight| weight / total).collect())?;
        let penalty = match penalty {
            Penalty::Given(penalty) => penalty,
            Penalty::Validated(groups) => {
                let matter = |parts: &Vec<_>| (2..rows.min(PLENTY * width)).contains(&parts.len());
                match groups.map(parts).filter(matter) {
                    Some(parts) => fits.best_penalty(|it| fits.error_without_each(&parts, it)),
                    None => fits.best_penalty(|it| fits.error_without_each_row(it)),
                }
            }
        };
        let slopes = fits.slopes(penalty).into_iter().map(|slope| slope * unit);
        Ok(Self { coefficients: [mean].into_iter().chain(slopes).collect(), penalty })
    }

    /// The prediction for each row.
    pub fn predict(&self, design: &Design) -> Vec<f64> {
        product_cells(design.matrix(), column(&self.coefficients))
    }
}

/// The rows that are left out together.
fn parts(groups: &[u32]) -> Vec<Vec<usize>> {
    let (group_of_row, count) = renumber(groups);
    let mut members = vec![Vec::new(); count];
    group_of_row.iter().enumerate().for_each(|(row, &group)| members[group].push(row));
    members.iter().flat_map(|rows| rows.chunks(LARGEST_PART)).map(Vec::from).collect()
}

/// The fits at every penalty, from one decomposition of the smaller Gram matrix.
struct Fits {
    x: Mat<f64>,
    y: Vec<f64>,
    /// Each row's share of the weight, which is its leverage through the intercept.
    shares: Vec<f64>,
    /// The eigenvectors, and the ascending eigenvalues.
    vectors: Mat<f64>,
    variances: Vec<f64>,
    /// The principal component scores, and their products with `y`.
    scores: Mat<f64>,
    along: Vec<f64>,
}

impl Fits {
    fn new(x: Mat<f64>, y: Vec<f64>, shares: Vec<f64>) -> Result<Self> {
        let (rows, is_wide) = (x.nrows(), x.ncols() > x.nrows());
        let tall: MatRef<f64> = if is_wide { x.transpose() } else { x.as_ref() };
        let (mut variances, vectors) = match x.ncols() {
            0 => (Vec::new(), Mat::new()),
            _ => linalg::eigen(linalg::gram(tall).as_ref()).ok_or_else(unsolvable)?,
        };
        variances.iter_mut().for_each(|variance| *variance = variance.max(0.0));
        let scores = match is_wide {
            true => Mat::from_fn(rows, rows, |i, k| vectors[(i, k)] * variances[k].sqrt()),
            false => linalg::multiply(x.as_ref(), vectors.as_ref()),
        };
        let along = product_cells(scores.transpose(), column(&y));
        Ok(Self { x, y, shares, vectors, variances, scores, along })
    }

    fn best_penalty(&self, error: impl Fn(f64) -> f64) -> f64 {
        let penalty = |step: i32| 10_f64.powf(f64::from(step) / 2.0);
        let usual = (-USUAL_STEPS..=USUAL_STEPS).map(|step| (step, error(penalty(step))));
        let (mut step, mut least) = usual.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
        // Rounding in the Gram matrix grows with its largest eigenvalue.
        let floor = 1e-12 * self.variances.last().unwrap_or(&0.0);
        while (LOWEST_STEP + 1..=-USUAL_STEPS).contains(&step)
            && penalty(step - 1) >= floor
            && let lower = error(penalty(step - 1))
            && lower < CLEARLY_BETTER * least
        {
            (step, least) = (step - 1, lower);
        }
        penalty(step)
    }

    /// The coefficients of the scores.
    fn shrunk(&self, penalty: f64) -> Vec<f64> {
        self.along.iter().zip(&self.variances).map(|(it, size)| it / (size + penalty)).collect()
    }

    fn residuals(&self, penalty: f64) -> Vec<f64> {
        let fitted = product_cells(self.scores.as_ref(), column(&self.shrunk(penalty)));
        self.y.iter().zip(fitted).map(|(y, fitted)| y - fitted).collect()
    }

    fn slopes(&self, penalty: f64) -> Vec<f64> {
        if self.x.ncols() <= self.x.nrows() {
            return product_cells(self.vectors.as_ref(), column(&self.shrunk(penalty)));
        }
        // At the optimum the penalty's pull balances the residuals': Xᵀr = penalty · β.
        let pull = product_cells(self.x.transpose(), column(&self.residuals(penalty)));
        pull.iter().map(|pull| pull / penalty).collect()
    }

    fn error_without_each_row(&self, penalty: f64) -> f64 {
        let mut slack = Vec::from_iter(self.shares.iter().map(|share| 1.0 - share));
        for (k, variance) in self.variances.iter().enumerate() {
            let (scores, kept) = (self.scores.col_as_slice(k), 1.0 / (variance + penalty));
            slack.iter_mut().zip(scores).for_each(|(slack, t)| *slack -= t * t * kept);
        }
        self.residuals(penalty).iter().zip(&slack).map(|(r, slack)| (r / slack).powi(2)).sum()
    }

    /// Without a part, its residuals are `(I − H)⁻¹ r`, for its own block `H` of the hat matrix.
    fn error_without_each(&self, parts: &[Vec<usize>], penalty: f64) -> f64 {
        let residuals = self.residuals(penalty);
        let scales = Vec::from_iter(self.variances.iter().map(|it| (it + penalty).sqrt().recip()));
        let error = |rows: &Vec<usize>| {
            let cell = |k: usize, at: usize| match scales.get(k) {
                Some(scale) => self.scores[(rows[at], k)] * scale,
                None => self.shares[rows[at]].sqrt(),
            };
            let hat = linalg::gram(Mat::from_fn(scales.len() + 1, rows.len(), cell).as_ref());
            let slack =
                Mat::from_fn(rows.len(), rows.len(), |i, j| f64::from(i == j) - hat[(i, j)]);
            let Some(factor) = linalg::cholesky(slack.as_ref()) else { return f64::INFINITY };
            let mut errors = pick(&residuals, rows);
            linalg::solve_cholesky(factor.as_ref(), column_mut(&mut errors));
            simd::dot(&errors, &errors)
        };
        parts.iter().map(error).sum()
    }
}
