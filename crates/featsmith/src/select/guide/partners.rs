//! Pairs of correlated columns, whose difference can matter although neither does alone.

use rayon::prelude::*;

use crate::select::correlations::{MOST_CORRELATED_COLUMNS, Symmetric, scaled};
use crate::select::problem::Problem;
use crate::{Context, Result, simd};

/// In a table too wide for all correlations, partners are sought among this many adjacent columns.
const WINDOW: usize = 256;
const PER_COLUMN: usize = 8;
const LEAST_CORRELATION: f64 = 0.5;

/// Two columns and their correlation.
pub(in crate::select) type Partners = (usize, usize, f64);

/// Each column with its most correlated few, in ascending order.
pub(in crate::select) fn find(problem: &Problem, context: &Context) -> Result<Vec<Partners>> {
    let all = Vec::from_iter(0..problem.width());
    if all.len() <= MOST_CORRELATED_COLUMNS {
        return Ok(among(&all, problem.correlations(context)?));
    }
    let within = |window| Ok(among(window, &problem.correlations_of(window, |r| r, context)?));
    Ok(all.par_chunks(WINDOW).map(within).collect::<Result<Vec<_>>>()?.concat())
}

/// The same pairs, with their correlations in the rows of another problem.
pub(in crate::select) fn remeasure(pairs: &[Partners], problem: &Problem) -> Vec<Partners> {
    let shares = Vec::from_iter(problem.weights.iter().map(|w| w / problem.height() as f64));
    let of_column = |pairs: &[Partners]| {
        let own = scaled([problem.column(pairs[0].0)].into_iter(), &shares);
        Vec::from_iter(pairs.iter().map(|&(a, b, _)| (a, b, simd::dot(&own, problem.column(b)))))
    };
    pairs.chunk_by(|x, y| x.0 == y.0).flat_map(of_column).collect()
}

fn among(columns: &[usize], correlations: &Symmetric) -> Vec<Partners> {
    let mut pairs = Vec::new();
    for j in 0..columns.len() {
        let r = correlations.column(j);
        let is_close = |&i: &usize| r[i].abs() >= LEAST_CORRELATION && i != j;
        let mut close: Vec<usize> = (0..r.len()).filter(is_close).collect();
        if close.len() > PER_COLUMN {
            let closer = |&a: &usize, &b: &usize| r[b].abs().total_cmp(&r[a].abs()).then(a.cmp(&b));
            close.select_nth_unstable_by(PER_COLUMN, closer);
            close.truncate(PER_COLUMN);
        }
        pairs.extend(close.iter().map(|&i| (columns[i.min(j)], columns[i.max(j)], r[i])));
    }
    pairs.sort_unstable_by_key(|&(a, b, _)| (a, b));
    pairs.dedup_by_key(|&mut (a, b, _)| (a, b));
    pairs
}
