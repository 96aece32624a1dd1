//! A fitted PCA, PCR or PLS model.

use super::leading::Tridiagonal;
use super::prepare::Prepared;
use super::rows::{Rows, product, rescale};
use super::{Method, simpls};
use crate::linalg::{self, Mat, MatRef};
use crate::{Error, Result, simd};

/// A Gram matrix loses as many digits as the eigenvalues wanted from it span; past this, use SVD.
const GRAM_SPAN: f64 = 1e7;
/// Up to this size a Gram matrix fits the cache, and finding only its leading pairs is faster.
const SMALL_GRAM: usize = 400;

/// Scores are `X · weightsᵀ`. Each matrix holds one row per component.
#[derive(Clone)]
pub(super) struct Model {
    pub weights: Rows,
    pub loadings: Rows,
    /// The response loadings; empty for PCA.
    pub coefficients: Vec<Vec<f64>>,
    /// The length of each component's scores on the rows that it was fitted on.
    pub lengths: Vec<f64>,
}

impl Model {
    /// Fits up to `most` components to `rows`, which are laid out like those of `data`, and stops
    /// at their numerical rank.
    pub fn fit(method: Method, data: &Prepared, rows: &Rows, most: usize) -> Result<Self> {
        if method == Method::Pls {
            return simpls::fit(data, rows, most);
        }
        let (x, y) = data.split(rows);
        let (mut lengths, mut axes) = principal_axes(x, most)?;
        lengths.retain(|&length| length > data.x.noise);
        axes.cells.truncate(lengths.len() * axes.width);
        let mut coefficients = Vec::new();
        if method == Method::Pcr {
            let scores = linalg::multiply(x, axes.view().transpose());
            let moments = linalg::multiply(y.transpose(), scores.as_ref());
            let regress = |(a, length): (usize, &f64)| {
                moments.col_as_slice(a).iter().map(|moment| moment / (length * length)).collect()
            };
            coefficients = lengths.iter().enumerate().map(regress).collect();
        }
        Ok(Self { weights: axes.clone(), loadings: axes, coefficients, lengths })
    }

    pub fn components(&self) -> usize {
        self.lengths.len()
    }

    /// The model of the first `count` components.
    pub fn truncated(&self, count: usize) -> Self {
        let head = |rows: &Rows| Rows { cells: rows.cells[..count * rows.width].to_vec(), ..*rows };
        Self {
            weights: head(&self.weights),
            loadings: head(&self.loadings),
            coefficients: self.coefficients.iter().take(count).cloned().collect(),
            lengths: self.lengths[..count].to_vec(),
        }
    }

    /// The same model in the columns that `basis` spans.
    pub fn lifted(&self, basis: &Mat<f64>) -> Self {
        let (weights, loadings) = (lift(&self.weights, basis), lift(&self.loadings, basis));
        Self { weights, loadings, ..self.clone() }
    }

    /// Turns round each component that points away from its counterpart in `global`.
    pub fn align_with(&mut self, global: &Self) {
        let vectors = self.weights.iter_mut().zip(self.loadings.iter_mut());
        for (a, (weights, loadings)) in vectors.enumerate() {
            if simd::dot(weights, global.weights.row(a)) <= 0.0 {
                rescale(weights, -1.0);
                rescale(loadings, -1.0);
                self.coefficients.get_mut(a).into_iter().for_each(|c| rescale(c, -1.0));
            }
        }
    }

    /// This model's row of D: how its response loadings compare with those of `global`.
    pub fn ratios_to(&self, global: &Self) -> Vec<f64> {
        if self.coefficients.is_empty() {
            return vec![1.0; self.components()];
        }
        let pairs = self.coefficients.iter().zip(&global.coefficients);
        pairs.map(|(local, global)| simd::dot(local, global) / simd::dot(global, global)).collect()
    }
}

/// Turns coordinates in `basis` into rows of the original columns.
pub(super) fn lift(coordinates: &Rows, basis: &Mat<f64>) -> Rows {
    let mut rows = Rows::zeros(coordinates.count(), basis.nrows());
    product(rows.view_mut(), coordinates.view(), basis.transpose());
    rows
}

/// The largest `most` singular values of `x` and their right singular vectors.
pub(super) fn principal_axes(x: MatRef<f64>, most: usize) -> Result<(Vec<f64>, Rows)> {
    let most = most.min(x.nrows()).min(x.ncols());
    let is_wide = x.ncols() > x.nrows();
    let tall = if is_wide { x.transpose() } else { x };
    let (values, vectors) = match leading_by_gram(tall, most) {
        Some(leading) => leading,
        None => {
            let failure = || Error::Data("the singular value decomposition failed".into());
            let triangle = linalg::qr_triangle(tall);
            let svd = linalg::svd(triangle.as_ref()).ok_or_else(failure)?;
            (svd.values[..most].to_vec(), Rows::from_matrix(svd.v.subcols(0, most).transpose()))
        }
    };
    let mut images = vectors;
    if is_wide {
        let left = std::mem::replace(&mut images, Rows::zeros(most, x.ncols()));
        product(images.view_mut(), left.view(), x);
    }
    // Rounding leaks the large axes into the small ones; orthogonalising in order takes it out.
    let mut axes = Rows::with_capacity(most, x.ncols());
    images.iter_mut().for_each(|image| simpls::extend_basis(&mut axes, image));
    Ok((values, axes))
}

/// `None` where a Gram matrix would be inaccurate.
fn leading_by_gram(x: MatRef<f64>, most: usize) -> Option<(Vec<f64>, Rows)> {
    let gram = linalg::gram(x);
    let lengths = |values: &[f64]| {
        let is_accurate = values[most - 1] * GRAM_SPAN > values[0];
        is_accurate.then(|| values[..most].iter().map(|value| value.sqrt()).collect())
    };
    if (2 * most..=SMALL_GRAM).contains(&x.ncols()) {
        let tridiagonal = Tridiagonal::new(gram.as_ref());
        let values = tridiagonal.largest(most + 1);
        return Some((lengths(&values)?, tridiagonal.vectors(&values)?));
    }
    let (mut values, vectors) = linalg::eigen(gram.as_ref())?;
    values.reverse();
    let axes = vectors.as_ref().reverse_cols().subcols(0, most).transpose();
    Some((lengths(&values)?, Rows::from_matrix(axes)))
}
