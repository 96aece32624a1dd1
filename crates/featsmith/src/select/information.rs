//! Mutual information between columns cut into bins of equal count.
//!
//! It is divided by the geometric mean of the two entropies, and so runs from 0 to 1 as `|r|` does.
//! Otherwise a column that is nearly constant would resemble nothing, itself included, and the
//! quadratic programme would favour it.

use rayon::prelude::*;

use super::correlations::Symmetric;
use super::problem::Problem;
use crate::{Context, Result, Target};

const MOST_BINS: usize = 16;

/// A column as codes below `count`.
struct Binned {
    codes: Vec<u16>,
    count: usize,
    entropy: f64,
}

/// Each column's information about the target.
pub(super) fn relevance(problem: &Problem) -> Vec<f64> {
    let target = match problem.target() {
        Target::Quantity(values) => Binned::cut(values, &problem.weights),
        Target::Classes { codes, labels } => Binned::new(
            codes.iter().map(|&code| code as u16).collect(),
            labels.len(),
            &problem.weights,
        ),
    };
    let of = |j| Binned::column(problem, j).shared(&target, &problem.weights);
    (0..problem.width()).into_par_iter().map(of).collect()
}

/// The columns, most informative first.
pub(super) fn ranking(problem: &Problem) -> Vec<usize> {
    let relevance = relevance(problem);
    let mut order = Vec::from_iter(0..problem.width());
    order.sort_by(|&a, &b| relevance[b].total_cmp(&relevance[a]));
    order
}

/// The information between every two of `columns`.
pub(super) fn similarity(
    problem: &Problem,
    columns: &[usize],
    context: &Context,
) -> Result<Symmetric> {
    let binned: Vec<Binned> = columns.par_iter().map(|&j| Binned::column(problem, j)).collect();
    Symmetric::new(columns.len(), context, |top, left, mut out| {
        for j in (0..out.ncols()).take_while(|_| context.check().is_ok()) {
            for i in (left + j).saturating_sub(top)..out.nrows() {
                out[(i, j)] = binned[left + j].shared(&binned[top + i], &problem.weights);
            }
        }
    })
}

impl Binned {
    fn new(codes: Vec<u16>, count: usize, weights: &[f64]) -> Self {
        let entropy = entropy(codes.iter().map(|&code| code.into()), count, weights);
        Self { codes, count, entropy }
    }

    fn column(problem: &Problem, j: usize) -> Self {
        Self::cut(problem.with_gaps(j, &mut Vec::new()), &problem.weights)
    }

    /// Cuts into ∛rows bins. Equal values share one, and missing values have their own.
    fn cut(values: &[f64], weights: &[f64]) -> Self {
        let bins = ((values.len() as f64).cbrt().round() as usize).clamp(2, MOST_BINS);
        let mut sorted: Vec<f64> = values.iter().copied().filter(|value| !value.is_nan()).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        // The least value of each bin but the first.
        let mut edges: Vec<f64> = Vec::new();
        let mut start = 0;
        for run in sorted.chunk_by(|a, b| a == b).scan(0, |at, run| {
            *at += run.len();
            Some(*at - run.len()..*at)
        }) {
            // The rows that are left share the bins that are left, so a rare value can have one.
            let share = (sorted.len() - start) as f64 / (bins - edges.len()) as f64;
            let middle = (run.start + run.end) as f64 / 2.0 - start as f64;
            if run.start > start && middle > share {
                edges.push(sorted[run.start]);
                start = run.start;
            }
        }
        let code = |&value: &f64| match value.is_nan() {
            true => edges.len() as u16 + 1,
            false => edges.partition_point(|&edge| edge <= value) as u16,
        };
        Self::new(values.iter().map(code).collect(), edges.len() + 2, weights)
    }

    fn shared(&self, other: &Self, weights: &[f64]) -> f64 {
        let cell = |(&a, &b): (&u16, &u16)| usize::from(a) * other.count + usize::from(b);
        let cells = self.codes.iter().zip(&other.codes).map(cell);
        let shared =
            self.entropy + other.entropy - entropy(cells, self.count * other.count, weights);
        match self.entropy.min(other.entropy) > 1e-12 {
            true => (shared / (self.entropy * other.entropy).sqrt()).clamp(0.0, 1.0),
            false => 0.0,
        }
    }
}

/// The weights must average 1.
fn entropy(codes: impl Iterator<Item = usize>, count: usize, weights: &[f64]) -> f64 {
    let mut totals = vec![0.0; count];
    codes.zip(weights).for_each(|(code, weight)| totals[code] += weight);
    let per_row = 1.0 / weights.len() as f64;
    let term = |total: f64, _| -total * per_row * crate::simd::ln((total * per_row).max(1e-300));
    crate::simd::vectorized(
        #[inline(always)]
        || crate::simd::sum_pairs(&totals, &totals, term),
    )
}
