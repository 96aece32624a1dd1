//! The quadratic approximation of the loss around a fit, in the coefficients of all columns.

use rayon::prelude::*;

use super::Guide;
use super::outlook::Quadratic;
use crate::linalg::{self, Mat, MatRef};
use crate::select::correlations::{products, scaled};
use crate::select::model::{Curvature, Fit, single_factor};
use crate::{Result, simd};

/// The correlations of all columns with those of the last subset, most of which the next shares.
#[derive(Default)]
pub(super) struct Recent {
    subset: Vec<usize>,
    cells: Vec<f64>,
}

impl Guide<'_> {
    /// The approximation for each output of the model.
    pub(super) fn expand(&mut self, fit: &Fit) -> Result<Vec<Quadratic>> {
        match &fit.curvature {
            Curvature::LeastSquares(factor) => Ok(vec![self.expand_least_squares(fit, factor)]),
            Curvature::Logistic(chances) => {
                let outputs = chances.par_chunks(self.problem.singles().weights.len()).enumerate();
                outputs
                    .map(|(output, chances)| self.expand_logistic(fit, output, chances))
                    .collect()
            }
        }
    }

    fn expand_least_squares(&mut self, fit: &Fit, factor: &Mat<f64>) -> Quadratic {
        let (problem, width) = (self.problem, self.problem.width());
        self.recall(&fit.subset);
        let cross = MatRef::from_column_major_slice(&self.recent.cells, width, fit.subset.len());
        let mut pull = linalg::product_cells(cross, linalg::column(&fit.coefficients));
        pull.iter_mut().enumerate().for_each(|(j, part)| *part = problem.relevance(j) - *part);
        Quadratic::new(cross, factor, vec![1.0; width], pull, fit.coefficients.clone())
    }

    /// Makes `subset` the recent one, reading the rows only for the columns that are new.
    fn recall(&mut self, subset: &[usize]) {
        let (width, recent) = (self.problem.width(), &self.recent);
        let known = |j: &usize| match self.correlations {
            Some(all) => Some(all.column(*j)),
            None => {
                recent.subset.binary_search(j).ok().map(|at| &recent.cells[at * width..][..width])
            }
        };
        let new = Vec::from_iter(subset.iter().copied().filter(|j| known(j).is_none()));
        let computed =
            if new.is_empty() { Vec::new() } else { self.problem.correlations_with(&new) };
        let mut computed = computed.chunks(width);
        let columns =
            Vec::from_iter(subset.iter().filter_map(|j| known(j).or_else(|| computed.next())));
        self.recent = Recent { subset: subset.to_vec(), cells: columns.concat() };
    }

    fn expand_logistic(&self, fit: &Fit, output: usize, chances: &[f32]) -> Result<Quadratic> {
        let (singles, width) = (self.problem.singles(), self.problem.width());
        let (size, class) = (fit.subset.len() + 1, output + singles.classes - singles.outputs());
        let rows = || chances.iter().zip(&singles.weights);
        let curvature = Vec::from_iter(rows().map(|(p, w)| w * p * (1.0 - p)));
        let mut vectors = scaled(singles.design(&fit.subset), &curvature);
        let error =
            |((p, w), &code): ((&f32, &f32), &u32)| w * (f32::from(code == class as u32) - p);
        vectors.extend(rows().zip(&singles.codes).map(error));
        let cells = products(singles.matrix(), &vectors);
        // The first row is the intercept's, and the last column the errors'.
        let cross = MatRef::from_column_major_slice(&cells, width + 1, size + 1);
        let row = |i: usize| if i == 0 { 0 } else { fit.subset[i - 1] + 1 };
        let own = |j| {
            let sum: f32 = simd::vectorized(
                #[inline(always)]
                || simd::sum_pairs(singles.column(j), &curvature, |x, c| x * x * c),
            );
            1.0 + f64::from(sum)
        };
        Ok(Quadratic::new(
            cross.submatrix(1, 0, width, size),
            &single_factor(Mat::from_fn(size, size, |i, j| cross[(row(i), j)]), size)?,
            (0..width).map(own).collect(),
            cells[cells.len() - width..].to_vec(),
            fit.coefficients[output * size..][..size].to_vec(),
        ))
    }
}
