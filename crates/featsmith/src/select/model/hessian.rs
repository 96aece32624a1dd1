//! The second derivatives of a [`Likelihood`].

use std::ops::Range;

use rayon::prelude::*;

use super::Likelihood;
use super::likelihood::{LANES, add_products, total};
use super::singles::BLOCK;
use crate::linalg::{self, Accum, Mat, MatRef};
use crate::select::correlations::scaled;
use crate::simd;

/// With more columns the partial sums leave the cache, and a general matrix product is quicker.
const MOST_SUMMED: usize = 80;

impl Likelihood<'_> {
    /// The lower triangle of the unpenalised Hessian among some outputs, at the last evaluation.
    pub fn hessian(&self, outputs: Range<usize>) -> Mat<f64> {
        let (width, first) = (self.width(), outputs.start);
        let pairs = Vec::from_iter((0..outputs.len()).flat_map(|a| (0..=a).map(move |b| (a, b))));
        let between = |&(a, b): &(usize, usize)| self.second_derivatives(first + a, first + b);
        let parts: Vec<_> = pairs.par_iter().with_min_len(8).map(between).collect();
        let mut hessian = Mat::zeros(outputs.len() * width, outputs.len() * width);
        for (&(a, b), part) in pairs.iter().zip(parts) {
            for ((i, j), value) in (0..width).flat_map(|i| (0..=i).map(move |j| (i, j))).zip(part) {
                hessian[(a * width + i, b * width + j)] = value;
                hessian[(a * width + j, b * width + i)] = value;
            }
        }
        hessian
    }

    /// The packed lower triangle of the Hessian's part between two outputs.
    fn second_derivatives(&self, a: usize, b: usize) -> Vec<f64> {
        let (width, rows) = (self.width(), self.singles.weights.len());
        let [p, q] = [a, b].map(|output| &self.chances.as_flattened()[output * rows..][..rows]);
        let curvature =
            |((p, q), weight): ((&f32, &f32), &f32)| weight * p * (f32::from(a == b) - q);
        let curvatures = Vec::from_iter(p.iter().zip(q).zip(&self.singles.weights).map(curvature));
        if width > MOST_SUMMED {
            let columns = Vec::from_iter(self.design.iter().map(|column| column.as_flattened()));
            let (plain, scaled) = (columns.concat(), scaled(columns.into_iter(), &curvatures));
            let [x, y] =
                [&plain, &scaled].map(|it| MatRef::from_column_major_slice(it, rows, width));
            let mut upper = Mat::<f32>::zeros(width, width);
            linalg::multiply_lower_into(
                upper.as_mut().transpose_mut(),
                Accum::Replace,
                x.transpose(),
                y,
            );
            return (0..width)
                .flat_map(|i| &upper.col_as_slice(i)[..=i])
                .map(|&it| it.into())
                .collect();
        }
        let mut sums = vec![[0.0; LANES]; width * (width + 1) / 2];
        simd::vectorized(
            #[inline(always)]
            || {
                for (block, curvatures) in curvatures.as_chunks::<BLOCK>().0.iter().enumerate() {
                    for (i, column) in self.design.iter().enumerate() {
                        let mut scaled = column[block];
                        for row in 0..BLOCK {
                            scaled[row] *= curvatures[row];
                        }
                        add_products(
                            &mut sums[i * (i + 1) / 2..][..=i],
                            &scaled,
                            &self.design,
                            block,
                        );
                    }
                }
            },
        );
        sums.iter().map(total).collect()
    }
}
