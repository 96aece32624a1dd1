//! The mean products of some columns and the response in each fold's training and test rows, with
//! gaps filled and means removed as the training rows say.

use rayon::prelude::*;

use super::lanes::{FOLDS, Moment, row_start};
use super::split::{Part, Split};
use crate::linalg::{self, Accum, Mat, MatRef};
use crate::select::problem::{Problem, rescale};
use crate::{Context, Result, simd};

/// A column that keeps less of its variance in some fold's training rows would lose digits if
/// that fold's sums were taken from those of all rows.
const LEAST_VARIANCE: f64 = 0.01;

pub(super) struct Moments<'a> {
    problem: &'a Problem,
    splits: &'a [Split],
    /// Whether each row is tested once, and trained on in all other folds.
    is_partition: bool,
    has_gaps: bool,
}

impl<'a> Moments<'a> {
    pub fn new(problem: &'a Problem, splits: &'a [Split]) -> Self {
        let is_each_row_once = |rows: &mut dyn Iterator<Item = &usize>| {
            let mut counts = vec![0; problem.height()];
            rows.for_each(|&row| counts[row] += 1);
            counts.iter().all(|&count| count == 1)
        };
        let is_partition = is_each_row_once(&mut splits.iter().flat_map(|it| &it.test.rows))
            && splits
                .iter()
                .all(|it| is_each_row_once(&mut it.train.rows.iter().chain(&it.test.rows)));
        let has_gaps = (0..problem.width()).any(|j| problem.has_gaps(j));
        Self { problem, splits, is_partition, has_gaps }
    }

    /// Roughly the nanoseconds that `size` columns take.
    pub fn cost(&self, size: usize) -> f64 {
        let passes = if self.is_partition && !self.has_gaps { 1 } else { 2 * self.splits.len() };
        let packing = (self.splits.len() * size * size) as f64 * 3.0;
        (passes * self.problem.height() * (size + 2)) as f64 * (1.0 + size as f64 / 100.0) + packing
    }

    /// For every eight folds, the packed lower triangle of `subset` and then the response.
    pub fn of(&self, subset: &[usize], context: &Context) -> Result<Vec<Vec<Moment>>> {
        if self.is_partition && !subset.iter().any(|&j| self.problem.has_gaps(j)) {
            // A fold's training sums are those of all rows less its own, so one pass serves all.
            let tests =
                self.each_split(subset, context, |it| self.sums(&it.test, subset, |_, _| ()))?;
            let mut all = tests[0].clone();
            tests[1..].iter().for_each(|sums| simd::add_scaled(&mut all, 1.0, sums));
            let moments = centre(&tests, subset.len(), |fold, at| all[at] - tests[fold][at]);
            let keeps_digits = |(at, &j): (usize, &usize)| {
                let variances = moments.iter().flat_map(|it| it[row_start(at) + at].train);
                self.problem.spread(j).is_none()
                    || variances.take(tests.len()).all(|it| it > LEAST_VARIANCE)
            };
            if subset.iter().enumerate().all(keeps_digits) {
                return Ok(moments);
            }
        }
        let both = self.each_split(subset, context, |split| {
            let spreads = Vec::from_iter(subset.iter().map(|&j| split.spread(self.problem, j)));
            let standardise = |at: usize, values: &mut [f64]| rescale(values, spreads[at]);
            (
                self.sums(&split.train, subset, standardise),
                self.sums(&split.test, subset, standardise),
            )
        })?;
        let (trains, tests): (Vec<_>, Vec<_>) = both.into_iter().unzip();
        Ok(centre(&tests, subset.len(), |fold, at| trains[fold][at]))
    }

    fn each_split<T: Send>(
        &self,
        subset: &[usize],
        context: &Context,
        task: impl Fn(&Split) -> T + Sync,
    ) -> Result<Vec<T>> {
        let least = if subset.len() * self.problem.height() > 100_000 { 1 } else { usize::MAX };
        self.splits
            .par_iter()
            .with_min_len(least)
            .map(|it| context.check().map(|()| task(it)))
            .collect()
    }

    /// The weighted products of a column of ones, the prepared columns of `subset` and the response,
    /// as a packed lower triangle.
    fn sums(&self, part: &Part, subset: &[usize], prepare: impl Fn(usize, &mut [f64])) -> Vec<f64> {
        let (height, size) = (part.rows.len(), subset.len() + 2);
        let mut cells = vec![1.0; height * size];
        let (columns, response) = cells[height..].split_at_mut(height * subset.len());
        for (at, values) in columns.chunks_mut(height).enumerate() {
            self.problem.gather(subset[at], &part.rows, values);
            prepare(at, values);
        }
        response
            .iter_mut()
            .zip(&part.rows)
            .for_each(|(out, &row)| *out = self.problem.response[row]);
        if self.problem.supervision.weights.is_some() {
            let roots = Vec::from_iter(part.weights.iter().map(|weight| weight.sqrt()));
            for values in cells.chunks_mut(height) {
                values.iter_mut().zip(&roots).for_each(|(value, root)| *value *= root);
            }
        }
        let x = MatRef::from_column_major_slice(&cells, height, size);
        let mut gram = Mat::zeros(size, size);
        linalg::multiply_lower_into(
            gram.as_mut().transpose_mut(),
            Accum::Replace,
            x.transpose(),
            x,
        );
        Vec::from_iter((0..size).map(|i| &gram.col_as_slice(i)[..=i])).concat()
    }
}

/// Turns sums into moments about the training means. `train(fold, at)` is the counterpart of
/// `tests[fold][at]`.
fn centre(
    tests: &[Vec<f64>],
    size: usize,
    train: impl Fn(usize, usize) -> f64,
) -> Vec<Vec<Moment>> {
    let of_folds = |first: usize| {
        let sums = |at: usize| {
            let mut sums = Moment::default();
            for (lane, fold) in (first..tests.len().min(first + FOLDS)).enumerate() {
                (sums.train[lane], sums.test[lane]) = (train(fold, at), tests[fold][at]);
            }
            sums
        };
        let Moment { train, test } = sums(0);
        let [train_share, test_share] =
            [train, test].map(|it| it.map(|total| 1.0 / total.max(f64::MIN_POSITIVE)));
        let means = |at: usize| {
            let Moment { train, test } = sums(at);
            Moment {
                train: std::array::from_fn(|f| train[f] * train_share[f]),
                test: std::array::from_fn(|f| test[f] * test_share[f]),
            }
        };
        let centres = Vec::from_iter((1..size + 2).map(|i| means(row_start(i))));
        let mut moments = Vec::with_capacity(row_start(size + 1));
        for (i, a) in centres.iter().enumerate() {
            moments.extend(centres[..=i].iter().enumerate().map(|(j, b)| {
                let mut it = means(row_start(i + 1) + j + 1);
                for f in 0..FOLDS {
                    let product = a.train[f] * b.train[f];
                    it.train[f] -= product;
                    it.test[f] += product - a.train[f] * b.test[f] - a.test[f] * b.train[f];
                }
                it
            }));
        }
        moments
    };
    (0..tests.len()).step_by(FOLDS).map(of_folds).collect()
}
