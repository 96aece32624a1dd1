//! An orthonormal basis for the rows of a wide matrix, and their coordinates in it.

use rayon::prelude::*;

use crate::linalg::{self, Accum, Mat, MatMut, MatRef, Reborrow, ReborrowMut};

/// Work is split into at most this many tiles, of at least `TILE_ROWS`.
const TILES: usize = 8;
const TILE_ROWS: usize = 384;

/// `(coordinates, basis)` with `x = coordinates · basisᵀ`. Centred rows sum to zero, so they need
/// one coordinate fewer.
pub(super) fn factor(x: MatRef<f64>, is_centred: bool) -> (Mat<f64>, Mat<f64>) {
    let count = x.nrows() - usize::from(is_centred);
    let Some((lower, basis)) = by_cholesky(x.subrows(0, count)) else {
        let (basis, upper) = linalg::qr(x.transpose());
        return (upper.transpose().to_owned(), basis);
    };
    let coordinate = |i: usize, j: usize| match i < count {
        true => lower[(i, j)],
        false => -lower.col_as_slice(j).iter().sum::<f64>(),
    };
    (Mat::from_fn(x.nrows(), count, coordinate), basis)
}

/// Cholesky QR, twice. It is all matrix products, and as accurate as Householder's whenever the
/// first round ends nearly orthonormal; where it does not, as with repeated rows, this gives `None`.
fn by_cholesky(x: MatRef<f64>) -> Option<(Mat<f64>, Mat<f64>)> {
    let mut basis = x.transpose().to_owned();
    let mut tiles = tiles(basis.as_mut());
    let first = orthonormalize(&gram(&tiles), &mut tiles)?;
    let remaining = gram(&tiles);
    let places = (0..x.nrows()).flat_map(|j| (j..x.nrows()).map(move |i| (i, j)));
    let distance: f64 = places.map(|(i, j)| (remaining[(i, j)] - f64::from(i == j)).powi(2)).sum();
    let second = (distance < 1e-4).then(|| orthonormalize(&remaining, &mut tiles))??;
    Some((linalg::multiply(first.as_ref(), second.as_ref()), basis))
}

fn tiles(mut rest: MatMut<f64>) -> Vec<MatMut<f64>> {
    let size = rest.nrows().div_ceil(TILES).max(TILE_ROWS);
    let mut tiles = Vec::new();
    while rest.nrows() > size {
        let (tile, after) = rest.split_at_row_mut(size);
        tiles.push(tile);
        rest = after;
    }
    tiles.push(rest);
    tiles
}

/// The lower triangle of the Gram matrix of the stacked tiles.
fn gram(tiles: &[MatMut<f64>]) -> Mat<f64> {
    let size = tiles[0].ncols();
    let part = |tile: &MatMut<f64>| {
        let mut part = Mat::zeros(size, size);
        linalg::multiply_lower_into(
            part.as_mut(),
            Accum::Replace,
            tile.rb().transpose(),
            tile.rb(),
        );
        part
    };
    let parts: Vec<Mat<f64>> = tiles.par_iter().map(part).collect();
    parts.into_iter().fold(Mat::zeros(size, size), |sum, part| sum + part)
}

/// Divides the tiles by the Cholesky factor of `gram`, and returns that factor.
fn orthonormalize(gram: &Mat<f64>, tiles: &mut [MatMut<f64>]) -> Option<Mat<f64>> {
    let lower = linalg::cholesky(gram.as_ref())?;
    let divide =
        |tile: &mut MatMut<f64>| linalg::solve_lower(lower.as_ref(), tile.rb_mut().transpose_mut());
    tiles.par_iter_mut().for_each(divide);
    Some(lower)
}
