//! Setting up the programme, and ranking the columns by its solution.

use super::{Dependence, QpSettings, simplex, spectrum};
use crate::linalg::Mat;
use crate::select::information;
use crate::select::problem::Problem;
use crate::select::space::Subset;
use crate::supervision::pick;
use crate::{Context, Result, Target, memory, simd};

pub(super) struct Ranking {
    /// All columns: those that must stay, then the rest from best to worst.
    pub order: Vec<usize>,
    kept: usize,
    pub weights: Vec<f64>,
    pub relevance: Vec<f64>,
    pub alpha: f64,
    pub shift: f64,
    pub objective: f64,
    /// Whether columns were left out because there were too many.
    pub screened: bool,
}

impl Ranking {
    pub fn new(
        problem: &Problem,
        kept: &[usize],
        settings: &QpSettings,
        context: &Context,
    ) -> Result<Self> {
        let relevance = match settings.relevance {
            Dependence::Correlation => correlations_with_target(problem),
            Dependence::MutualInformation => information::relevance(problem),
        };
        // Copies would share their weight, and a constant, being like nothing, would attract it.
        let mut redundant = problem.redundant(kept);
        redundant.truncate(problem.width() - 1);
        let mut is_entrant = vec![true; problem.width()];
        redundant.iter().for_each(|&j| is_entrant[j] = false);
        let mut entrants = Vec::from_iter((0..problem.width()).filter(|&j| is_entrant[j]));
        entrants.sort_by(|&a, &b| relevance[b].total_cmp(&relevance[a]));
        let surplus = entrants.split_off(settings.max_candidates.min(entrants.len()));
        entrants.sort_unstable();

        let mut q = similarity(problem, &entrants, settings.similarity, context)?;
        let b = pick(&relevance, &entrants);
        let alpha = settings.alpha.unwrap_or_else(|| balance(&q, &b));
        let shift = (-spectrum::least_eigenvalue(&q, context)?).max(0.0);
        for j in 0..b.len() {
            q[(j, j)] += shift;
            q.col_as_slice_mut(j).iter_mut().for_each(|value| *value *= 1.0 - alpha);
        }
        let solution =
            simplex::minimise(&q, &Vec::from_iter(b.iter().map(|b| alpha * b)), context)?;

        // Among columns without weight, the one of least gradient is the nearest to getting some.
        let key = |at: usize| (-solution.weights[at], solution.gradient[at]);
        let mut places = Vec::from_iter(0..entrants.len());
        places.sort_by(|&a, &b| key(a).0.total_cmp(&key(b).0).then(key(a).1.total_cmp(&key(b).1)));
        let ranked = [&pick(&entrants, &places)[..], &surplus, &redundant].concat();
        let mut weights = vec![0.0; problem.width()];
        entrants.iter().zip(&solution.weights).for_each(|(&j, &weight)| weights[j] = weight);
        Ok(Self {
            order: kept
                .iter()
                .chain(ranked.iter().filter(|j| !kept.contains(j)))
                .copied()
                .collect(),
            kept: kept.len(),
            weights,
            relevance,
            alpha,
            shift,
            objective: solution.objective,
            screened: !surplus.is_empty(),
        })
    }

    pub fn first(&self, size: usize) -> Subset {
        let mut subset = self.order[..size].to_vec();
        subset.sort_unstable();
        subset
    }

    /// The number of columns that must stay or weigh more than `threshold`; at least one.
    pub fn count_above(&self, threshold: f64) -> usize {
        let heavy = self.order[self.kept..].iter().filter(|&&j| self.weights[j] > threshold);
        (self.kept + heavy.count()).max(1)
    }
}

/// The α that gives similarity and relevance the same mean.
fn balance(q: &Mat<f64>, b: &[f64]) -> f64 {
    let size = b.len() as f64;
    let similarity = (0..b.len()).map(|j| simd::sum(q.col_as_slice(j))).sum::<f64>() / size / size;
    if similarity > 0.0 { similarity / (similarity + simd::sum(b) / size) } else { 0.5 }
}

fn similarity(
    problem: &Problem,
    columns: &[usize],
    kind: Dependence,
    context: &Context,
) -> Result<Mat<f64>> {
    let what = || format!("the similarities of {} columns", columns.len());
    let bytes = 8.0 * (columns.len().pow(2) * context.threads().min(5)) as f64;
    memory::ensure_fits(bytes, what, "lower max_candidates")?;
    if kind == Dependence::MutualInformation {
        return information::similarity(problem, columns, context);
    }
    let mut matrix = problem.correlations_of(columns, context)?;
    for j in 0..columns.len() {
        matrix.col_as_slice_mut(j).iter_mut().for_each(|r| *r = r.abs().min(1.0));
    }
    Ok(matrix)
}

/// `|r|`, or for classes the correlation ratio, which is `|r|` when there are two.
fn correlations_with_target(problem: &Problem) -> Vec<f64> {
    let Target::Classes { codes, labels } = problem.target() else {
        return problem.products(&problem.response).iter().map(|r| r.abs().min(1.0)).collect();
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
    (0..problem.width()).map(ratio).collect()
}
