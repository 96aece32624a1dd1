//! The low end of a symmetric matrix's spectrum, by the Lanczos iteration.

use rand::RngExt;
use rayon::prelude::*;

use crate::linalg::{self, Mat, MatRef};
use crate::select::correlations::Symmetric;
use crate::{Context, Error, Result, random, simd};

/// Up to this size the full decomposition is as quick.
const SMALL: usize = 64;
/// The columns in one task of a product.
const PANEL: usize = 256;
const MOST_STEPS: usize = 512;
/// The eigenvector's residual at which to stop. The eigenvalue's error is about its square.
const TOLERANCE: f64 = 1e-4;

/// The lower triangle in single precision, a quarter of the matrix to read at each step.
struct Triangle {
    panels: Vec<Vec<f32>>,
}

impl Triangle {
    fn of(matrix: &Symmetric) -> Self {
        let panel = |first: usize| {
            let mut cells = Vec::with_capacity(PANEL * (matrix.size() - first));
            for j in first..matrix.size().min(first + PANEL) {
                cells.extend(matrix.column(j)[j..].iter().map(|&cell| cell as f32));
            }
            cells
        };
        Self { panels: (0..matrix.size()).into_par_iter().step_by(PANEL).map(panel).collect() }
    }

    fn times(&self, vector: &[f64]) -> Vec<f64> {
        let singles = Vec::from_iter(vector.iter().map(|&it| it as f32));
        let part = |(panel, cells): (usize, &Vec<f32>)| {
            let (vector, mut cells) = (&singles[panel * PANEL..], &cells[..]);
            let mut sums = vec![0.0_f32; vector.len()];
            simd::vectorized(
                #[inline(always)]
                || {
                    for (j, &own) in vector.iter().enumerate().take(PANEL) {
                        let column;
                        (column, cells) = cells.split_at(vector.len() - j);
                        sums[j] += simd::sum_pairs(column, &vector[j..], |a, b| a * b);
                        for (sum, cell) in sums[j + 1..].iter_mut().zip(&column[1..]) {
                            *sum += own * cell;
                        }
                    }
                },
            );
            sums
        };
        let parts: Vec<_> = self.panels.par_iter().enumerate().with_max_len(1).map(part).collect();
        let mut product = vec![0.0; vector.len()];
        for (panel, sums) in parts.into_iter().enumerate() {
            product[panel * PANEL..]
                .iter_mut()
                .zip(sums)
                .for_each(|(out, sum)| *out += f64::from(sum));
        }
        product
    }
}

pub(super) fn least_eigenvalue(matrix: &Symmetric, context: &Context) -> Result<f64> {
    if matrix.size() <= SMALL {
        return Ok(decompose(matrix.matrix())?.0[0]);
    }
    // An eigenvector of the rounded matrix gives the exact one's value to twice as many digits.
    let vector = least_eigenvector(&Triangle::of(matrix), matrix.size(), context)?;
    let term = |j: usize| vector[j] * simd::dot(matrix.column(j), &vector);
    Ok(simd::sum(
        &(0..matrix.size()).into_par_iter().with_min_len(PANEL).map(term).collect::<Vec<_>>(),
    ))
}

fn least_eigenvector(matrix: &Triangle, size: usize, context: &Context) -> Result<Vec<f64>> {
    let stream = &mut random::stream(0, "lanczos", 0);
    let mut next: Vec<f64> = (0..size).map(|_| stream.random_range(-1.0..1.0)).collect();
    let mut length = simd::dot(&next, &next).sqrt();
    let mut basis: Vec<Vec<f64>> = Vec::new();
    let (mut diagonal, mut beside) = (Vec::new(), Vec::new());
    let mut next_look = 16;
    loop {
        context.check()?;
        let vector: Vec<f64> = next.iter().map(|value| value / length).collect();
        next = matrix.times(&vector);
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
            let tridiagonal = Mat::from_fn(steps, steps, |i, j| match i {
                _ if i == j => diagonal[j],
                _ if i == j + 1 => beside[j],
                _ => 0.0,
            });
            let (_, vectors) = decompose(tridiagonal.as_ref())?;
            if exhausted || length * vectors[(steps - 1, 0)].abs() < TOLERANCE {
                let mut least = vec![0.0; size];
                for (vector, &share) in basis.iter().zip(vectors.col_as_slice(0)) {
                    simd::add_scaled(&mut least, share, vector);
                }
                return Ok(least);
            }
            next_look += next_look / 4;
        }
    }
}

/// The ascending eigenvalues and the eigenvectors.
fn decompose(matrix: MatRef<f64>) -> Result<(Vec<f64>, Mat<f64>)> {
    linalg::eigen(matrix)
        .ok_or_else(|| Error::Data("the eigenvalues of the columns did not converge".into()))
}
