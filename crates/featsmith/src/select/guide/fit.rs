//! The fit of a subset to all rows, and the quadratic approximation of the loss around it.

use rayon::prelude::*;

use super::Guide;
use super::outlook::Quadratic;
use crate::linalg::{self, Mat, MatRef};
use crate::models::{self, Design, Logistic, penalised_factor};
use crate::select::problem::panels;
use crate::select::space::Subset;
use crate::{Result, Target, simd};

const TOLERANCE: f64 = 1e-3;

#[derive(Clone)]
pub(in crate::select) struct Fit {
    pub subset: Subset,
    /// The unexplained share of the variance, or the penalised log-loss.
    loss: f64,
    model: Model,
}

#[derive(Clone)]
enum Model {
    LeastSquares { factor: Mat<f64>, slopes: Vec<f64> },
    Logistic(Logistic),
}

impl Fit {
    /// Whether the loss is lower by more than the solver's error.
    pub(super) fn beats(&self, other: &Self) -> bool {
        let error = if matches!(self.model, Model::Logistic(_)) { TOLERANCE } else { 1e-10 };
        self.loss < other.loss - error
    }
}

impl Guide<'_> {
    /// Fits `subset`, starting from the coefficients of a fit `nearby`.
    pub fn fit(&self, subset: Subset, nearby: Option<&Fit>) -> Result<Fit> {
        self.context.check()?;
        let Target::Classes { codes, labels } = self.problem.target() else {
            return self.least_squares(subset);
        };
        let design = self.problem.design(&subset)?;
        let mut model = Logistic::new(design.width(), labels.len());
        if let Some(Fit { subset: old, model: Model::Logistic(start), .. }) = nearby {
            model = start.clone();
            model.rearrange(design.width(), |at| match at {
                0 => Some(0),
                _ => old.binary_search(&subset[at - 1]).ok().map(|at| at + 1),
            });
        }
        let loss = model.fit(&design, codes, &self.problem.weights, TOLERANCE, self.context)?;
        Ok(Fit { subset, loss, model: Model::Logistic(model) })
    }

    fn least_squares(&self, subset: Subset) -> Result<Fit> {
        let size = subset.len();
        let gram = match self.correlations {
            Some(all) => Mat::from_fn(size, size, |i, j| all[(subset[i], subset[j])]),
            None => self.problem.correlations_of(&subset, self.context)?,
        };
        let factor = penalised_factor(gram, |_| 0.0)?;
        let relevance = crate::supervision::pick(&self.relevance, &subset);
        let mut slopes = relevance.clone();
        let column = linalg::MatMut::from_column_major_slice_mut(&mut slopes, size, 1);
        linalg::solve_cholesky(factor.as_ref(), column);
        let loss = 1.0 - simd::dot(&slopes, &relevance);
        Ok(Fit { subset, loss, model: Model::LeastSquares { factor, slopes } })
    }

    /// The approximation for each output of the model.
    pub(super) fn expand(&self, fit: &Fit) -> Result<Vec<Quadratic>> {
        match &fit.model {
            Model::LeastSquares { factor, slopes } => {
                Ok(vec![self.expand_least_squares(&fit.subset, factor, slopes)])
            }
            Model::Logistic(model) => {
                let design = self.problem.design(&fit.subset)?;
                let probabilities = model.predict(&design);
                let expand = |output| self.expand_logistic(model, &design, &probabilities, output);
                (0..model.outputs()).into_par_iter().map(expand).collect()
            }
        }
    }

    fn expand_least_squares(
        &self,
        subset: &[usize],
        factor: &Mat<f64>,
        slopes: &[f64],
    ) -> Quadratic {
        let problem = self.problem;
        let mut cross = Mat::zeros(problem.width(), subset.len());
        match self.correlations {
            Some(all) => (0..subset.len()).for_each(|at| {
                cross.col_as_slice_mut(at).copy_from_slice(all.col_as_slice(subset[at]));
            }),
            None => {
                let shares =
                    Vec::from_iter(problem.weights.iter().map(|w| w / problem.height() as f64));
                let columns = subset.iter().map(|&j| problem.column(j));
                cross = self.cross(&scaled(columns, &shares));
            }
        }
        let explained = models::product(cross.as_ref(), models::column(slopes));
        let pull = self.relevance.iter().zip(explained).map(|(all, part)| all - part).collect();
        Quadratic::new(cross.as_ref(), factor, vec![1.0; problem.width()], pull, slopes.to_vec())
    }

    fn expand_logistic(
        &self,
        model: &Logistic,
        design: &Design,
        probabilities: &[f64],
        output: usize,
    ) -> Result<Quadratic> {
        let (problem, size) = (self.problem, design.width());
        let class = if model.outputs() == 1 { 1 } else { output };
        let rows = || probabilities[class * design.rows()..].iter().zip(&problem.weights);
        let curvature: Vec<f64> = rows().map(|(p, w)| w * p * (1.0 - p)).collect();
        let mut columns = scaled((0..size).map(|j| design.column(j)), &curvature);
        let is_class = |row| f64::from(problem.target().stratum(row) == class);
        columns.extend(rows().enumerate().map(|(row, (p, w))| w * (is_class(row) - p)));
        let cross = self.cross(&columns);
        let own = |j| {
            1.0 + simd::vectorized(
                #[inline(always)]
                || simd::sum_pairs(problem.column(j), &curvature, |x, c| x * x * c),
            )
        };
        Ok(Quadratic::new(
            cross.subcols(0, size),
            &penalised_factor(design.weighted_gram(&curvature, 0.0), Logistic::penalty)?,
            (0..problem.width()).map(own).collect(),
            cross.col_as_slice(size).to_vec(),
            model.coefficients().col(output).iter().copied().collect(),
        ))
    }

    /// The products of all columns with the vectors that lie end to end in `vectors`.
    fn cross(&self, vectors: &[f64]) -> Mat<f64> {
        const PANEL: usize = 256;
        let (x, height) = (self.problem.matrix(), self.problem.height());
        let vectors = MatRef::from_column_major_slice(vectors, height, vectors.len() / height);
        let mut cross = Mat::zeros(x.ncols(), vectors.ncols());
        panels(cross.as_mut().transpose_mut(), PANEL).enumerate().for_each(|(panel, out)| {
            let out = out.transpose_mut();
            let columns = x.subcols(panel * PANEL, out.nrows()).transpose();
            linalg::multiply_into(out, linalg::Accum::Replace, columns, vectors, 1.0);
        });
        cross
    }
}

/// The columns end to end, with each row multiplied by its factor.
fn scaled<'c>(columns: impl Iterator<Item = &'c [f64]>, factors: &[f64]) -> Vec<f64> {
    let mut cells = Vec::new();
    columns.for_each(|column| cells.extend(column.iter().zip(factors).map(|(x, by)| x * by)));
    cells
}
