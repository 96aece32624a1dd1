//! Setting up the programme and solving it.

use rand::seq::IndexedRandom;
use rayon::prelude::*;

use super::{Dependence, QpSettings, simplex, spectrum};
use crate::select::correlations::Symmetric;
use crate::select::information;
use crate::select::problem::Problem;
use crate::select::unusable::redundant;
use crate::supervision::pick;
use crate::{Context, Result, Target, memory, random, simd};

/// The mean similarity of too many columns is estimated from this many.
const SAMPLED: usize = 512;

pub(super) struct Programme {
    /// All columns by weight, and those without by how near they are to getting some.
    pub order: Vec<usize>,
    pub most_relevant: usize,
    pub weights: Vec<f64>,
    pub relevance: Vec<f64>,
    pub alpha: f64,
    pub shift: f64,
    pub objective: f64,
    /// Whether columns were left out because there were too many.
    pub screened: bool,
}

impl Programme {
    /// Weighs the most relevant `candidates`.
    pub fn solve(
        problem: &Problem,
        kept: &[usize],
        candidates: usize,
        settings: &QpSettings,
        context: &Context,
    ) -> Result<Self> {
        let relevance = match settings.relevance {
            Dependence::Correlation => correlations_with_target(problem),
            Dependence::MutualInformation => information::relevance(problem),
        };
        // Copies would share their weight, and a constant, being like nothing, would attract it.
        let mut redundant = redundant(problem, kept);
        redundant.truncate(problem.width() - 1);
        let mut is_entrant = vec![true; problem.width()];
        redundant.iter().for_each(|&j| is_entrant[j] = false);
        let mut entrants = Vec::from_iter((0..problem.width()).filter(|&j| is_entrant[j]));
        entrants.sort_by(|&a, &b| relevance[b].total_cmp(&relevance[a]));
        let (usable, most_relevant) = (entrants.clone(), entrants[0]);
        let surplus = entrants.split_off(candidates.min(entrants.len()));
        entrants.sort_unstable();

        let mut q = similarity(problem, &entrants, settings.similarity, context)?;
        let mean_relevance = simd::sum(&pick(&relevance, &usable)) / usable.len() as f64;
        let balance = |mean: f64| if mean > 0.0 { mean / (mean + mean_relevance) } else { 0.5 };
        let alpha = match settings.alpha {
            Some(alpha) => alpha,
            None if surplus.is_empty() => balance(mean_among(&q, usable.len())),
            // The entrants' own means would make relevance count for far too little.
            None => {
                let stream = &mut random::stream(settings.seed, "similarity", 0);
                let mut sample = Vec::from_iter(usable.sample(stream, SAMPLED).copied());
                sample.sort_unstable();
                balance(mean_among(
                    &similarity(problem, &sample, settings.similarity, context)?,
                    usable.len(),
                ))
            }
        };
        let shift = (-spectrum::least_eigenvalue(&q, context)?).max(0.0);
        q.raise_diagonal(shift);
        let b = Vec::from_iter(entrants.iter().map(|&j| alpha * relevance[j]));
        let solution = simplex::minimise(&q, 1.0 - alpha, &b, context)?;

        let key = |at: usize| (-solution.weights[at], solution.gradient[at]);
        let mut places = Vec::from_iter(0..entrants.len());
        places.sort_by(|&a, &b| key(a).0.total_cmp(&key(b).0).then(key(a).1.total_cmp(&key(b).1)));
        let order = [&pick(&entrants, &places)[..], &surplus, &redundant].concat();
        let mut weights = vec![0.0; problem.width()];
        entrants.iter().zip(&solution.weights).for_each(|(&j, &weight)| weights[j] = weight);
        Ok(Self {
            order,
            most_relevant,
            weights,
            relevance,
            alpha,
            shift,
            objective: solution.objective,
            screened: !surplus.is_empty(),
        })
    }
}

/// The mean similarity among `count` columns, of which `q` holds all or a sample.
fn mean_among(q: &Symmetric, count: usize) -> f64 {
    let (size, count) = (q.size() as f64, count as f64);
    let own: f64 = (0..q.size()).map(|j| q.column(j)[j]).sum();
    let others = (0..q.size()).map(|j| simd::sum(q.column(j))).sum::<f64>() - own;
    (own + others * (count - 1.0) / (size - 1.0).max(1.0)) / size / count
}

fn similarity(
    problem: &Problem,
    columns: &[usize],
    kind: Dependence,
    context: &Context,
) -> Result<Symmetric> {
    let what = || format!("the similarities of {} columns", columns.len());
    let bytes = 10.0 * columns.len().pow(2) as f64;
    memory::ensure_fits(bytes, what, "lower max_candidates")?;
    match kind {
        Dependence::Correlation => problem.correlations_of(columns, |r| r.abs().min(1.0), context),
        Dependence::MutualInformation => information::similarity(problem, columns, context),
    }
}

/// `|r|`, or for classes the correlation ratio, which is `|r|` when there are two.
fn correlations_with_target(problem: &Problem) -> Vec<f64> {
    let Target::Classes { codes, labels } = problem.target() else {
        return (0..problem.width()).map(|j| problem.relevance(j).abs().min(1.0)).collect();
    };
    let by_class = |values: &[f64]| {
        let mut sums = vec![0.0; labels.len()];
        for ((&code, weight), value) in codes.iter().zip(&problem.weights).zip(values) {
            sums[code as usize] += weight * value;
        }
        sums
    };
    let totals = by_class(&vec![1.0; codes.len()]);
    let ratio = |j| {
        let classes = by_class(problem.column(j)).into_iter().zip(&totals).filter(|it| *it.1 > 0.0);
        let between: f64 = classes.map(|(sum, total)| sum * sum / total).sum();
        (between / codes.len() as f64).sqrt().min(1.0)
    };
    (0..problem.width()).into_par_iter().with_min_len(64).map(ratio).collect()
}
