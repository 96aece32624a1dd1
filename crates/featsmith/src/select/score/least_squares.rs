//! Cross-validated least squares from each fold's Gram matrices, whatever the number of rows.

use rayon::prelude::*;

use super::Split;
use super::lanes::{self, FOLDS, Moment, row_start};
use crate::linalg::{self, Mat};
use crate::models::{self, Design, Measure, penalised_factor};
use crate::select::problem::Problem;
use crate::select::space::Subset;
use crate::supervision::pick;
use crate::{Context, Result, simd};

/// The moments of all pairs of columns are stored if they take no more than this.
const MOST_STORED_BYTES: usize = 300 << 20;

pub(super) struct LeastSquares<'a> {
    problem: &'a Problem,
    splits: &'a [Split],
    measure: Measure,
    /// The variance of the response in each test fold; NaN where it is constant.
    variances: Vec<f64>,
    /// For every eight folds, the packed moments of all columns and the response.
    stored: Option<Vec<Vec<Moment>>>,
    /// What scoring from the rows has cost so far.
    spent: f64,
}

impl<'a> LeastSquares<'a> {
    pub fn new(problem: &'a Problem, splits: &'a [Split], measure: Measure) -> Self {
        let variance = |Split { test, .. }: &Split| {
            let spread = models::Spread::of(&pick(&problem.response, &test.rows), &test.weights);
            spread.map_or(f64::NAN, |spread| spread.deviation.powi(2))
        };
        let variances = splits.iter().map(variance).collect();
        Self { problem, splits, measure, variances, stored: None, spent: 0.0 }
    }

    /// Each subset's mean score, in the measure's own sign.
    pub fn scores(&mut self, subsets: &[Subset], context: &Context) -> Result<Vec<f64>> {
        let width = self.problem.width();
        self.spent += subsets.iter().map(|it| self.cost_from_rows(it.len())).sum::<f64>();
        // Storing starts once it would have paid, so a short search never waits for it.
        if self.stored.is_none() && self.can_store() && self.spent >= self.cost_from_rows(width) {
            let all = Vec::from_iter(0..width);
            let moments = |splits| self.moments(splits, &all, context);
            self.stored = Some(self.splits.par_chunks(FOLDS).map(moments).collect::<Result<_>>()?);
        }
        let score =
            |scratch: &mut Vec<Moment>, subset: &Subset| self.score(subset, scratch, context);
        let least = if self.stored.is_some() { 8 } else { 1 };
        subsets.par_iter().with_min_len(least).map_init(Vec::new, score).collect()
    }

    fn can_store(&self) -> bool {
        let count = self.splits.len().div_ceil(FOLDS) * row_start(self.problem.width() + 1);
        count * size_of::<Moment>() <= MOST_STORED_BYTES
    }

    fn cost_from_rows(&self, size: usize) -> f64 {
        (self.splits.len() * self.problem.height() * (size + 2)) as f64 * (2.0 + size as f64 / 80.0)
    }

    /// Roughly the nanoseconds that a subset takes in a long search.
    pub fn cost(&self, size: usize) -> f64 {
        let solving = (self.splits.len().div_ceil(FOLDS) * (size + 12).pow(3)) as f64 / 5.0;
        solving + if self.can_store() { 0.0 } else { self.cost_from_rows(size) }
    }

    fn score(&self, subset: &[usize], scratch: &mut Vec<Moment>, context: &Context) -> Result<f64> {
        context.check()?;
        let mut scores = Vec::with_capacity(self.splits.len());
        for (at, splits) in self.splits.chunks(FOLDS).enumerate() {
            match &self.stored {
                Some(stored) => look_up(&stored[at], subset, self.problem.width(), scratch),
                None => *scratch = self.moments(splits, subset, context)?,
            }
            let errors = lanes::test_errors(scratch, subset.len());
            let score = |(error, variance): (&f64, &f64)| match self.measure {
                Measure::Rmse => error.sqrt() * self.problem.scale,
                _ => 1.0 - error / variance,
            };
            scores.extend(errors.iter().zip(&self.variances[at * FOLDS..]).map(score));
        }
        Ok(Measure::mean(scores))
    }

    /// The packed moments of `subset` and the response, computed from the rows.
    fn moments(
        &self,
        splits: &[Split],
        subset: &[usize],
        context: &Context,
    ) -> Result<Vec<Moment>> {
        let grams = |split: &Split| -> Result<[Mat<f64>; 2]> {
            context.check()?;
            let [train, test] = with_response(self.problem, split, subset)?;
            Ok([mean_gram(&train, &split.train.weights), mean_gram(&test, &split.test.weights)])
        };
        let least = if subset.len() > 64 { 1 } else { FOLDS };
        let grams: Vec<_> =
            splits.par_iter().with_min_len(least).map(grams).collect::<Result<_>>()?;
        let mut moments = Vec::with_capacity(row_start(subset.len() + 1));
        for i in 1..subset.len() + 2 {
            moments.extend((1..=i).map(|j| {
                let mut moment = Moment::default();
                for (lane, [train, test]) in grams.iter().enumerate() {
                    (moment.train[lane], moment.test[lane]) = (train[(j, i)], test[(j, i)]);
                }
                moment
            }));
        }
        Ok(moments)
    }
}

fn look_up(stored: &[Moment], subset: &[usize], response: usize, out: &mut Vec<Moment>) {
    let mut places = Vec::with_capacity(row_start(subset.len() + 1));
    for (at, &i) in subset.iter().chain([&response]).enumerate() {
        places.extend(subset[..at].iter().map(|j| row_start(i) + j));
        places.push(row_start(i) + i);
    }
    out.resize(places.len(), Moment::default());
    // One flat loop lets the cache misses overlap.
    simd::vectorized(
        #[inline(always)]
        || {
            for (out, &place) in out.iter_mut().zip(&places) {
                *out = stored[place];
            }
        },
    );
}

/// The fold's designs with the response, centred by the training rows, as their last column.
fn with_response(problem: &Problem, split: &Split, subset: &[usize]) -> Result<[Design; 2]> {
    let mut designs = split.designs(problem, subset)?;
    let responses = [&split.train, &split.test].map(|part| pick(&problem.response, &part.rows));
    let mean = simd::dot(&responses[0], &split.train.weights) / simd::sum(&split.train.weights);
    for (design, mut response) in designs.iter_mut().zip(responses) {
        response.iter_mut().for_each(|value| *value -= mean);
        design.push(&response);
    }
    Ok(designs)
}

/// The weighted mean products of the columns; only the upper triangle is filled.
fn mean_gram(design: &Design, weights: &[f64]) -> Mat<f64> {
    let (x, per_total) = (design.matrix(), 1.0 / simd::sum(weights));
    let mut weighted = Vec::with_capacity(x.nrows() * x.ncols());
    for j in 0..x.ncols() {
        weighted.extend(design.column(j).iter().zip(weights).map(|(x, w)| x * w * per_total));
    }
    let weighted = linalg::MatRef::from_row_major_slice(&weighted, x.ncols(), x.nrows());
    let mut gram = Mat::zeros(x.ncols(), x.ncols());
    linalg::multiply_lower_into(gram.as_mut().transpose_mut(), linalg::Accum::Replace, weighted, x);
    gram
}

/// The test predictions of a fit to the training rows.
pub(super) fn predict(problem: &Problem, split: &Split, subset: &[usize]) -> Result<Vec<f64>> {
    let size = subset.len();
    let [train, test] = with_response(problem, split, subset)?;
    let gram = mean_gram(&train, &split.train.weights);
    let factor =
        penalised_factor(gram.submatrix(1, 1, size, size).transpose().to_owned(), |_| 0.0)?;
    let mut slopes = gram.submatrix(1, size + 1, size, 1).to_owned();
    linalg::solve_cholesky(factor.as_ref(), slopes.as_mut());
    let fitted = models::product(test.matrix().subcols(1, size), slopes.as_ref());
    Ok(fitted.iter().map(|fitted| split.constant[0] + fitted * problem.scale).collect())
}
