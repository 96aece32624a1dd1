//! How collinear a subset is, and how well it fits the rows that it was chosen on.

use serde::Serialize;

use super::correlations::MOST_CORRELATED_COLUMNS;
use super::model::Fit;
use super::problem::Problem;
use super::setup;
use crate::linalg::{self, Mat};
use crate::models::Logistic;
use crate::{Context, Error, Result, Supervision, Table, simd};

/// A singular value below this share of the largest is rounding.
const SINGULAR: f64 = 1e-11;

/// Textbook figures for a model with an intercept, on standardised columns whose missing values are
/// their means. A figure that does not apply is `None`.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Diagnostics {
    /// The number of rows that the figures come from.
    pub rows: usize,
    /// Each column's variance inflation factor; infinite if the others determine it.
    pub vif: Vec<f64>,
    /// The largest singular value over the smallest.
    pub condition_number: f64,
    /// The residual sum of squares.
    pub rss: Option<f64>,
    /// R², adjusted for the number of columns.
    pub adjusted_r2: Option<f64>,
    /// Mallows' Cp, which needs a model of all candidates that leaves some error.
    pub cp: Option<f64>,
    /// `n·ln(RSS/n)`, or the deviance, plus `ln n` for each coefficient.
    pub bic: Option<f64>,
}

impl Diagnostics {
    /// The figures for any numeric or boolean `columns` of a table, in the table's order.
    pub fn of(
        table: &Table,
        supervision: &Supervision,
        columns: &[usize],
        context: &Context,
    ) -> Result<Self> {
        supervision.check(table)?;
        table.check_finite(context)?;
        let candidates = setup::candidates(table)?;
        let subset =
            Vec::from_iter((0..candidates.len()).filter(|&j| columns.contains(&candidates[j])));
        if subset.is_empty() || subset.len() != columns.len() {
            let rule = "different numeric or boolean columns of the table";
            return Err(Error::setting("columns", rule, format!("{columns:?}")));
        }
        let rows = supervision.ordered_sample(usize::MAX, 0);
        context.run(|| {
            Self::new(&setup::read(table, supervision, rows, candidates)?, &subset, context)
        })
    }

    pub(super) fn new(problem: &Problem, subset: &[usize], context: &Context) -> Result<Self> {
        let (rows, size) = (problem.height(), subset.len());
        let n = rows as f64;
        let roots: Vec<f64> = problem.weights.iter().map(|weight| (weight / n).sqrt()).collect();
        let x = Mat::from_fn(rows, size, |i, j| problem.column(subset[j])[i] * roots[i]);
        let svd = linalg::svd(x.as_ref())
            .ok_or_else(|| Error::Data("the columns' singular values did not converge".into()))?;
        let rank = svd.values.iter().filter(|&&value| value > SINGULAR * svd.values[0]).count();
        let vif = |j: usize| {
            let spanned: f64 = (0..rank).map(|axis| svd.v[(j, axis)].powi(2)).sum();
            let inflation = (0..rank).map(|axis| (svd.v[(j, axis)] / svd.values[axis]).powi(2));
            if spanned > 1.0 - 1e-9 { inflation.sum() } else { f64::INFINITY }
        };
        let mut figures = Self {
            rows,
            vif: (0..size).map(vif).collect(),
            condition_number: match rank == size {
                true => svd.values[0] / svd.values[size - 1],
                false => f64::INFINITY,
            },
            ..Self::default()
        };
        let coefficients = (rank + 1) as f64;
        if let Some(classes) = problem.target().class_count() {
            let fit = Fit::new(problem, subset.to_vec(), None, None, context)?;
            let penalty = |(at, it): (usize, &f64)| Logistic::penalty(at % (size + 1)) * it * it;
            let deviance =
                2.0 * fit.loss - fit.coefficients.iter().enumerate().map(penalty).sum::<f64>();
            figures.bic = Some(deviance + (classes - 1) as f64 * coefficients * n.ln());
            return Ok(figures);
        }
        let mut residuals: Vec<f64> =
            problem.response.iter().zip(&roots).map(|(y, w)| y * w).collect();
        for axis in (0..rank).map(|axis| svd.u.col_as_slice(axis)) {
            let along = simd::dot(&residuals, axis);
            simd::add_scaled(&mut residuals, -along, axis);
        }
        let unexplained = simd::dot(&residuals, &residuals);
        figures.rss = Some(unexplained * n * problem.scale.powi(2));
        if rank + 1 < rows && problem.scale > 0.0 {
            figures.adjusted_r2 = Some(1.0 - unexplained * (n - 1.0) / (n - coefficients));
            let log_variance = unexplained.ln() + 2.0 * problem.scale.ln();
            figures.bic = Some(n * log_variance + coefficients * n.ln());
            let cp = |variance| unexplained / variance - n + 2.0 * coefficients;
            figures.cp = full_model_variance(problem, context)?.map(cp);
        }
        Ok(figures)
    }
}

/// The unexplained share of the variance per degree of freedom, with all columns in the model.
fn full_model_variance(problem: &Problem, context: &Context) -> Result<Option<f64>> {
    /// Lets the factor pass a dependent column, whose pivot is then of this order.
    const RIDGE: f64 = 1e-14;
    let width = problem.width();
    if width + 1 >= problem.height() || width > MOST_CORRELATED_COLUMNS {
        return Ok(None);
    }
    let correlations = problem.correlations(context)?;
    let attempt = |ridge: f64| {
        let mut gram = correlations.matrix().to_owned();
        (0..width).for_each(|j| gram[(j, j)] += ridge);
        linalg::cholesky(gram.as_ref()).map(|factor| (factor, ridge))
    };
    let Some((factor, ridge)) = attempt(RIDGE).or_else(|| attempt(100.0 * RIDGE)) else {
        return Ok(None);
    };
    let rank = (0..width).filter(|&j| factor[(j, j)].powi(2) > 100.0 * ridge).count();
    let mut along = Vec::from_iter((0..width).map(|j| problem.relevance(j)));
    linalg::solve_lower(factor.as_ref(), linalg::column_mut(&mut along));
    let unexplained = 1.0 - simd::dot(&along, &along);
    Ok((unexplained > 1e-10).then(|| unexplained / (problem.height() - rank - 1) as f64))
}
