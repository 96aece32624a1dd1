//! The low end of a symmetric matrix's spectrum, by the Lanczos iteration.

use rand::RngExt;
use rayon::prelude::*;

use crate::linalg::{self, Mat};
use crate::{Context, Error, Result, random, simd};

/// Up to this size the full decomposition is as quick.
const SMALL: usize = 64;
const MOST_STEPS: usize = 512;
/// The eigenvector's residual at which to stop. The eigenvalue's error is about its square.
const TOLERANCE: f64 = 1e-4;

/// The least eigenvalue of `matrix`, whose triangles must both be filled.
pub(super) fn least_eigenvalue(matrix: &Mat<f64>, context: &Context) -> Result<f64> {
    let size = matrix.nrows();
    if size <= SMALL {
        return Ok(decompose(matrix)?.0[0]);
    }
    let stream = &mut random::stream(0, "lanczos", 0);
    let mut next: Vec<f64> = (0..size).map(|_| stream.random_range(-1.0..1.0)).collect();
    let mut length = simd::dot(&next, &next).sqrt();
    let mut basis: Vec<Vec<f64>> = Vec::new();
    let (mut diagonal, mut beside) = (Vec::new(), Vec::new());
    let mut next_look = 16;
    loop {
        context.check()?;
        let vector: Vec<f64> = next.iter().map(|value| value / length).collect();
        let product = |j| simd::dot(matrix.col_as_slice(j), &vector);
        next = (0..size).into_par_iter().with_min_len(256).map(product).collect();
        diagonal.push(simd::dot(&next, &vector));
        basis.push(vector);
        // Twice, since once leaves rounding errors that grow.
        for earlier in basis.iter().chain(&basis) {
            let overlap = simd::dot(&next, earlier);
            simd::add_scaled(&mut next, -overlap, earlier);
        }
        length = simd::dot(&next, &next).sqrt();
        beside.push(length);
        let steps = basis.len();
        let exhausted = steps == size.min(MOST_STEPS) || length < 1e-12;
        if exhausted || steps == next_look {
            let (values, vectors) = decompose(&Mat::from_fn(steps, steps, |i, j| match i {
                _ if i == j => diagonal[j],
                _ if i == j + 1 => beside[j],
                _ => 0.0,
            }))?;
            if exhausted || length * vectors[(steps - 1, 0)].abs() < TOLERANCE {
                return Ok(values[0]);
            }
            next_look += next_look / 4;
        }
    }
}

/// The ascending eigenvalues and the eigenvectors.
pub(super) fn decompose(matrix: &Mat<f64>) -> Result<(Vec<f64>, Mat<f64>)> {
    linalg::eigen(matrix.as_ref())
        .ok_or_else(|| Error::Data("the eigenvalues of the columns did not converge".into()))
}
