//! The leading eigenpairs of a small Gram matrix.
//!
//! Cross-validating a PCA is mostly this, once per segment, and a full decomposition spends most of
//! its time on pairs that are not wanted. Here the matrix is made tridiagonal, the values are found
//! by bisection, several at a time, and each vector by a twisted factorisation (Dhillon and Parlett).

use super::kernels::{LANES, combine, count_below, subtract_outer};
use super::rows::{Rows, length, rescale};
use crate::linalg::MatRef;
use crate::simd;

/// Values below this share of the trace are reported as that share.
const FLOOR: f64 = 1e-12;
/// Enough halvings of the logarithm of that range to reach rounding.
const BISECTIONS: usize = 57;
/// Vectors are found one by one, which needs neighbouring values to differ by this share.
const LEAST_GAP: f64 = 1e-5;

type Lanes = [f64; LANES];

/// `Hᵀ · gram · H`, where H is the product of the reflections `I − v · vᵀ`.
pub(super) struct Tridiagonal {
    diagonal: Vec<f64>,
    /// `beside[i]` joins `i − 1` and `i`; the first and the last are zero.
    beside: Vec<f64>,
    /// Row `j` holds `v`, which is zero up to and including `j`.
    reflections: Rows,
}

impl Tridiagonal {
    pub fn new(gram: MatRef<f64>) -> Self {
        let size = gram.nrows();
        let width = size.next_multiple_of(LANES);
        let mut rows = Rows::zeros(size, width);
        rows.view_mut().subcols_mut(0, size).copy_from(gram.transpose());
        let (mut diagonal, mut beside) = (vec![0.0; size], vec![0.0; size + 1]);
        let mut image = vec![0.0; width];
        for j in 0..size {
            let (v, below) = rows.cells[j * width..].split_at_mut(width);
            diagonal[j] = v[j];
            v[..=j].fill(0.0);
            let length = length(v);
            if length > 0.0 {
                beside[j + 1] = -length.copysign(v[j + 1]);
                v[j + 1] -= beside[j + 1];
                let factor = (length * v[j + 1].abs()).sqrt().recip();
                rescale(v, factor);
                reflect_both_sides(below, v, j + 1, &mut image);
            }
        }
        Self { diagonal, beside, reflections: rows }
    }

    /// The `count` largest eigenvalues, descending.
    pub fn largest(&self, count: usize) -> Vec<f64> {
        let (size, trace) = (self.diagonal.len(), simd::sum(&self.diagonal));
        let padded = count.next_multiple_of(LANES);
        let (mut lows, mut highs) = (vec![FLOOR * trace; padded], vec![trace; padded]);
        // Never zero, so that a zero pivot gives infinity rather than NaN.
        let square = |beside: &f64| (beside * beside).max(f64::MIN_POSITIVE);
        let squares: Vec<f64> = self.beside.iter().map(square).collect();
        for _ in 0..BISECTIONS {
            let middles: Vec<f64> = lows.iter().zip(&highs).map(|(a, b)| (a * b).sqrt()).collect();
            let below = count_below(&self.diagonal, &squares, &middles);
            for a in 0..count {
                let is_above = below[a] >= (size - a) as f64;
                let bound = if is_above { &mut highs[a] } else { &mut lows[a] };
                *bound = middles[a];
            }
        }
        highs.truncate(count);
        highs
    }

    /// The eigenvectors of all but the last of `values`, or `None` if two values are too close.
    pub fn vectors(&self, values: &[f64]) -> Option<Rows> {
        if values.windows(2).any(|pair| pair[0] - pair[1] < LEAST_GAP * pair[0]) {
            return None;
        }
        let (size, count) = (self.diagonal.len(), values.len() - 1);
        let width = count.next_multiple_of(LANES);
        let mut columns = Rows::zeros(size, width);
        for (group, values) in values[..count].chunks(LANES).enumerate() {
            let padded = std::array::from_fn(|lane| values[lane.min(values.len() - 1)]);
            for (row, cells) in columns.iter_mut().zip(self.twisted(padded)) {
                row[group * LANES..][..LANES].copy_from_slice(&cells);
            }
        }
        let mut shares = vec![0.0; width];
        for j in (1..size).rev() {
            let (v, rows) = (&self.reflections.row(j - 1)[j..], &mut columns.cells[j * width..]);
            combine(&mut shares, rows, width, v);
            subtract_outer(rows, width, [(v, &shares)]);
        }
        let vectors = Rows::from_matrix(columns.columns(0..count).transpose());
        vectors.cells.iter().all(|cell| cell.is_finite()).then_some(vectors)
    }

    /// The tridiagonal matrix's unit eigenvectors, each solved outwards from its largest entry.
    /// Each step waits for a division, so several values go side by side.
    fn twisted(&self, values: Lanes) -> Vec<Lanes> {
        let (size, beside) = (self.diagonal.len(), &self.beside);
        let shifted = |i: usize, a: usize| self.diagonal[i] - values[a];
        let eliminate = |i: usize, joint: f64, previous_joint: f64, previous: Lanes| -> Lanes {
            std::array::from_fn(|a| {
                let pivot = shifted(i, a) - previous_joint * previous[a];
                joint / if pivot == 0.0 { f64::EPSILON.powi(2) * values[a] } else { pivot }
            })
        };
        // What eliminating from the top, or from the bottom, multiplies each entry's neighbour by.
        let mut from_top = vec![[0.0; LANES]; size + 1];
        let mut from_bottom = from_top.clone();
        for (i, j) in (0..size).zip((0..size).rev()) {
            from_top[i + 1] = eliminate(i, beside[i + 1], beside[i], from_top[i]);
            from_bottom[j] = eliminate(j, beside[j], beside[j + 1], from_bottom[j + 1]);
        }
        let mut twists = [(f64::INFINITY, 0); LANES];
        for i in 0..size {
            for (a, twist) in twists.iter_mut().enumerate() {
                let pulls = beside[i] * from_top[i][a] + beside[i + 1] * from_bottom[i + 1][a];
                let residual = (shifted(i, a) - pulls).abs();
                *twist = if residual < twist.0 { (residual, i) } else { *twist };
            }
        }
        let mut vectors = vec![[1.0; LANES]; size];
        for (a, (_, twist)) in twists.into_iter().enumerate() {
            (0..twist).rev().for_each(|i| vectors[i][a] = -from_top[i + 1][a] * vectors[i + 1][a]);
            (twist + 1..size).for_each(|i| vectors[i][a] = -from_bottom[i][a] * vectors[i - 1][a]);
        }
        let add_squares =
            |sums: Lanes, row: &Lanes| std::array::from_fn(|a| sums[a] + row[a] * row[a]);
        let factors = vectors.iter().fold([0.0; LANES], add_squares).map(|sum| sum.sqrt().recip());
        vectors.iter_mut().for_each(|row| *row = std::array::from_fn(|a| row[a] * factors[a]));
        vectors
    }
}

/// Applies `I − v · vᵀ` to both sides of the symmetric matrix whose `rows` start at `first`.
fn reflect_both_sides(rows: &mut [f64], v: &[f64], first: usize, image: &mut [f64]) {
    // Whole chunks are used; `v` is zero in the columns that this adds.
    let (width, start) = (v.len(), first / LANES * LANES);
    combine(&mut image[start..], rows, width, &v[first..]);
    let overlap = simd::dot(&image[start..], &v[start..]);
    simd::add_scaled(&mut image[start..], -0.5 * overlap, &v[start..]);
    subtract_outer(rows, width, [(&v[first..], &image[start..]), (&image[first..], &v[start..])]);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::augment::tests::normal_rows;
    use crate::linalg::{self, Mat};

    fn check(gram: Mat<f64>) {
        let (size, count) = (gram.nrows(), gram.nrows() / 2);
        let (expected, axes) = linalg::eigen(gram.as_ref()).unwrap();
        let tridiagonal = Tridiagonal::new(gram.as_ref());
        let values = tridiagonal.largest(count + 1);
        for (a, vector) in tridiagonal.vectors(&values).unwrap().iter().enumerate() {
            assert!((values[a] - expected[size - 1 - a]).abs() < 1e-13 * values[0]);
            let axis = axes.col_as_slice(size - 1 - a);
            let sign = simd::dot(vector, axis).signum();
            assert!(vector.iter().zip(axis).all(|(ours, its)| (ours - sign * its).abs() < 1e-10));
        }
    }

    #[test]
    fn matches_the_full_decomposition_at_every_size() {
        for size in 2..=66 {
            check(linalg::gram(normal_rows(size / 2 + 2, size, size as u64).view()));
            check(Mat::from_fn(
                size,
                size,
                |i, j| if i == j { (i * 67 % 71 + 1) as f64 } else { 0.0 },
            ));
        }
    }

    #[test]
    fn equal_values_are_left_to_another_method() {
        let tridiagonal = Tridiagonal::new(Mat::identity(9, 9).as_ref());
        assert!(tridiagonal.vectors(&tridiagonal.largest(3)).is_none());
    }
}
