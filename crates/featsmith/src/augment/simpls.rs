//! Partial least squares by SIMPLS (de Jong, 1993).

use super::model::{Model, principal_axes};
use super::rows::{Rows, add_product, apply, column, column_mut, length, product, rescale};
use crate::Result;
use crate::linalg::MatRef;

/// Fits up to `most` components. Stops when what is left of X, or what a component explains of Y,
/// is no more than their noise.
pub(super) fn fit(
    x: MatRef<f64>,
    y: MatRef<f64>,
    most: usize,
    x_noise: f64,
    y_noise: f64,
) -> Result<Model> {
    let width = x.ncols();
    let mut covariances = Rows::zeros(y.ncols(), width);
    product(covariances.view_mut(), y.transpose(), x);
    let mut basis = Rows::with_capacity(most, width);
    let mut model = Model {
        weights: Rows::with_capacity(most, width),
        loadings: Rows::with_capacity(most, width),
        coefficients: Vec::with_capacity(most),
        lengths: Vec::with_capacity(most),
    };
    let (mut scores, mut loadings) = (vec![0.0; x.nrows()], vec![0.0; width]);
    while model.components() < most && length(&covariances.cells) > 0.0 {
        let mut weights = match y.ncols() {
            1 => covariances.cells.clone(),
            _ => principal_axes(covariances.view(), 1)?.1.cells,
        };
        apply(&mut scores, x, &weights);
        let score_length = length(&scores);
        if score_length <= x_noise * length(&weights) {
            break;
        }
        rescale(&mut weights, score_length.recip());
        rescale(&mut scores, score_length.recip());
        let mut coefficients = vec![0.0; y.ncols()];
        apply(&mut coefficients, y.transpose(), &scores);
        if length(&coefficients) <= y_noise {
            break;
        }
        apply(&mut loadings, x.transpose(), &scores);
        model.weights.push(&weights);
        model.loadings.push(&loadings);
        model.coefficients.push(coefficients);
        model.lengths.push(1.0);
        extend_basis(&mut basis, &mut loadings);
        covariances.iter_mut().for_each(|covariance| deflate(covariance, &basis));
    }
    Ok(model)
}

/// Appends to `basis` the direction of the part of `vector` that it does not span.
pub(super) fn extend_basis(basis: &mut Rows, vector: &mut [f64]) {
    deflate(vector, basis);
    rescale(vector, length(vector).max(f64::MIN_POSITIVE).recip());
    basis.push(vector);
}

/// Removes from `vector` its part in the span of the orthonormal rows of `basis`.
fn deflate(vector: &mut [f64], basis: &Rows) {
    let mut shares = vec![0.0; basis.count()];
    // A second pass removes the rounding of the first, which matters only if much was cancelled.
    for _ in 0..2 {
        apply(&mut shares, basis.view(), vector);
        add_product(column_mut(vector), -1.0, basis.view().transpose(), column(&shares));
        if length(&shares) < 4.0 * length(vector) {
            return;
        }
    }
    // Both passes cancelled nearly all, so what is left is rounding that lies in the span.
    vector.fill(0.0);
}
