//! The columns that can add nothing to a choice, and the rows that would ruin it.

use rand::RngExt;

use super::association::bar;
use super::problem::Problem;
use crate::{Target, random, simd};

/// Two columns whose correlation is this near to ±1 are copies.
const COPY: f64 = 1e-13;
/// At most one row in this many is wild.
const ROWS_PER_WILD_ONE: usize = 20;
/// A wild value lies at least this many of the others' standard deviations away.
const WILD: f64 = 10.0;
/// So many wild values may be a pattern, if a column tells their rows from the others.
const PATTERN: usize = 3;

/// The columns that can add nothing: copies, up to scale and sign, of an earlier or a
/// `preferred` column, and then constants.
pub(super) fn redundant(problem: &Problem, preferred: &[usize]) -> Vec<usize> {
    // Copies have the same product with a random vector, so only ties need comparing.
    let stream = &mut random::stream(0, "copies", 0);
    let probe: Vec<f64> = problem.rows.iter().map(|_| stream.random_range(-1.0..1.0)).collect();
    let marks: Vec<f64> =
        (0..problem.width()).map(|j| simd::dot(problem.column(j), &probe).abs()).collect();
    let (mut order, constants): (Vec<_>, Vec<_>) =
        (0..problem.width()).partition(|&j| problem.spread(j).is_some());
    order.sort_by(|&a, &b| marks[a].total_cmp(&marks[b]));
    let alike = |a: usize, b: usize| {
        let product = |a, b| simd::dot(problem.column(a), problem.column(b));
        product(a, b).abs() >= (1.0 - COPY) * (product(a, a) * product(b, b)).sqrt()
    };
    let mut copies = Vec::new();
    for tied in order.chunk_by_mut(|&a, &b| marks[b] - marks[a] < 1e-6) {
        tied.sort_by_key(|j| (!preferred.contains(j), *j));
        let mut originals: Vec<usize> = Vec::new();
        for &j in &*tied {
            let is_copy = originals.iter().any(|&original| alike(original, j));
            if is_copy { copies.push(j) } else { originals.push(j) }
        }
    }
    copies.sort_unstable();
    [copies, constants].concat()
}

/// The few rows whose target lies so far out that each outweighs all ordinary rows together.
/// Least squares would fit them alone. Ascending.
pub(super) fn wild_rows(problem: &Problem) -> Vec<usize> {
    let Target::Quantity(values) = problem.target() else {
        return Vec::new();
    };
    let count = values.len();
    let median = *values.clone().select_nth_unstable_by(count / 2, f64::total_cmp).1;
    let mut distances = Vec::from_iter(values.iter().map(|value| (value - median).abs()));
    let ordinary = count - count.div_ceil(ROWS_PER_WILD_ONE);
    distances.select_nth_unstable_by(ordinary, f64::total_cmp);
    let (near, far) = distances.split_at_mut(ordinary);
    far.sort_unstable_by(f64::total_cmp);
    // If most targets are equal, the others are all that there is to predict.
    let unit = simd::range(near).1;
    if count < ROWS_PER_WILD_ONE / 2 || unit <= 0.0 {
        return Vec::new();
    }
    let mut squares: f64 = near.iter().map(|distance| (distance / unit).powi(2)).sum();
    let Some(least) = far.iter().find(|&&distance| {
        let (own, others) = ((distance / unit).powi(2), squares);
        squares += own;
        own > others * (WILD * WILD / ordinary as f64).max(1.0)
    }) else {
        return Vec::new();
    };
    let is_wild = |row: &usize| (values[*row] - median).abs() >= *least;
    let wild = Vec::from_iter((0..count).filter(is_wild));
    let tells_them = |j: usize| {
        let total: f64 = wild.iter().map(|&row| problem.column(j)[row]).sum();
        total.abs() / (wild.len() as f64).sqrt() > bar(problem)
    };
    if wild.len() >= PATTERN && (0..problem.width()).any(tells_them) { Vec::new() } else { wild }
}
