//! Partial least squares by SIMPLS (de Jong, 1993).

use super::model::{Model, principal_axes};
use super::prepare::Prepared;
use super::rows::{Rows, add_product, apply, length, product, rescale};
use super::sweep::scores_and_loadings;
use crate::linalg::{column, column_mut};
use crate::{Result, simd};

/// Fits up to `most` components. Stops when what is left of X, or what a component explains of Y,
/// is no more than their noise.
pub(super) fn fit(data: &Prepared, rows: &Rows, most: usize) -> Result<Model> {
    let (x, y) = data.split(rows);
    let width = x.ncols();
    let mut covariances = Rows::zeros(y.ncols(), width);
    let responses = Rows::from_matrix(y.transpose());
    product(covariances.view_mut(), responses.view(), x);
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
        scores_and_loadings(rows, data.x_range(), &weights, &mut scores, &mut loadings);
        let score_length = length(&scores);
        if score_length <= data.x.noise * length(&weights) {
            break;
        }
        for vector in [&mut weights, &mut scores, &mut loadings] {
            rescale(vector, score_length.recip());
        }
        let coefficients: Vec<f64> = responses.iter().map(|y| simd::dot(y, &scores)).collect();
        if length(&coefficients) <= data.y.noise {
            break;
        }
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
