//! Cross-validated least squares from each fold's Gram matrices, whatever the number of rows.

use rayon::prelude::*;

use super::Split;
use super::lanes::{self, FOLDS, Moment, row_start};
use super::moments::Moments;
use crate::models::{Measure, Spread};
use crate::select::problem::Problem;
use crate::select::space::Subset;
use crate::supervision::pick;
use crate::{Context, Result, simd};

/// The moments of all pairs of columns are stored if they take no more than this.
const MOST_STORED_BYTES: usize = 300 << 20;
/// About how many subsets a short search scores, which share the cost of storing.
const SHORT_SEARCH: f64 = 300.0;

pub(super) struct LeastSquares<'a> {
    problem: &'a Problem,
    moments: Moments<'a>,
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
            let spread = Spread::of(&pick(&problem.response, &test.rows), &test.weights);
            spread.map_or(f64::NAN, |spread| spread.deviation.powi(2))
        };
        let variances = splits.iter().map(variance).collect();
        let moments = Moments::new(problem, splits);
        Self { problem, moments, measure, variances, stored: None, spent: 0.0 }
    }

    /// Each subset's mean score, in the measure's own sign.
    pub fn scores(&mut self, subsets: &[Subset], context: &Context) -> Result<Vec<f64>> {
        let width = self.problem.width();
        self.spent += subsets.iter().map(|it| self.moments.cost(it.len())).sum::<f64>();
        // Storing starts once it would have paid, so a short search never waits for it.
        if self.stored.is_none() && self.can_store() && self.spent >= self.moments.cost(width) {
            self.stored = Some(self.moments.of(&Vec::from_iter(0..width), context)?);
        }
        let score =
            |scratch: &mut Vec<Moment>, subset: &Subset| self.score(subset, scratch, context);
        let least = if self.stored.is_some() { 8 } else { 1 };
        subsets.par_iter().with_min_len(least).map_init(Vec::new, score).collect()
    }

    fn can_store(&self) -> bool {
        let count = self.variances.len().div_ceil(FOLDS) * row_start(self.problem.width() + 1);
        count * size_of::<Moment>() <= MOST_STORED_BYTES
    }

    /// Roughly the nanoseconds that a subset takes.
    pub fn cost(&self, size: usize) -> f64 {
        let solving = (self.variances.len().div_ceil(FOLDS) * (size + 12).pow(3)) as f64 / 5.0;
        let storing = self.moments.cost(self.problem.width()) / SHORT_SEARCH;
        solving + self.moments.cost(size).min(if self.can_store() { storing } else { f64::MAX })
    }

    fn score(&self, subset: &[usize], scratch: &mut Vec<Moment>, context: &Context) -> Result<f64> {
        context.check()?;
        let errors: Vec<_> = match &self.stored {
            Some(stored) => {
                let of_folds = |stored: &Vec<Moment>| {
                    look_up(stored, subset, self.problem.width(), scratch);
                    lanes::test_errors(scratch, subset.len())
                };
                stored.iter().map(of_folds).collect()
            }
            None => {
                let mut moments = self.moments.of(subset, context)?;
                moments.iter_mut().map(|it| lanes::test_errors(it, subset.len())).collect()
            }
        };
        let score = |(error, variance): (&f64, &f64)| match self.measure {
            Measure::Rmse => error.sqrt() * self.problem.scale,
            _ => 1.0 - error / variance,
        };
        Ok(Measure::mean(errors.as_flattened().iter().zip(&self.variances).map(score)))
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
