//! Whether held-out predictions follow the target more closely than chance would have them.
//!
//! The test is on ranks, so that one wild row can neither make nor break it.

use super::problem::Problem;
use super::score::Split;
use crate::Target;
use crate::supervision::{pick, renumber};

/// The evidence, in standard deviations, that counts as help. A column that follows the target by
/// luck in all rows is chosen in every fold and passes for held-out evidence, so the bar rises as
/// the luckiest of the columns does.
pub(super) fn bar(problem: &Problem) -> f64 {
    (8.0 + 2.0 * crate::simd::ln(problem.width() as f64)).sqrt()
}

/// The evidence, in standard deviations, that the predictions of these folds carry information.
/// Both they and the target are taken relative to each fold's constant prediction.
pub(super) fn significance(problem: &Problem, folds: &[(&Split, &[f64])]) -> f64 {
    let rows: Vec<usize> = folds.iter().flat_map(|(split, _)| split.test.rows.clone()).collect();
    let weights = pick(&problem.weights, &rows);
    let departures = |output: usize| {
        let mut departures = Vec::with_capacity(rows.len());
        for (split, predicted) in folds {
            let own = predicted.iter().skip(output * split.test.rows.len());
            departures
                .extend(own.take(split.test.rows.len()).map(|it| it - split.constant[output]));
        }
        departures.resize(rows.len(), 0.0);
        centred_ranks(&departures, &weights)
    };
    // Each row's term of the statistic, and its variance if the targets were shuffled.
    let (mut terms, mut variances) = (vec![0.0; rows.len()], vec![0.0; rows.len()]);
    let total: f64 = weights.iter().sum();
    match problem.target() {
        Target::Quantity(values) => {
            let errors = folds.iter().flat_map(|(split, _)| {
                split.test.rows.iter().map(|&row| values[row] - split.constant[0])
            });
            let errors = centred_ranks(&errors.collect::<Vec<_>>(), &weights);
            let spread = errors.iter().zip(&weights).map(|(e, w)| w * e * e).sum::<f64>() / total;
            for (i, rank) in departures(0).into_iter().enumerate() {
                (terms[i], variances[i]) = (rank * errors[i], rank * rank * spread);
            }
        }
        Target::Classes { codes, labels } => {
            let mut means = vec![0.0; rows.len()];
            for class in 0..labels.len() {
                let is_class = |i: usize| f64::from(codes[rows[i]] as usize == class);
                let share = (0..rows.len()).map(|i| is_class(i) * weights[i]).sum::<f64>() / total;
                for (i, rank) in departures(class).into_iter().enumerate() {
                    terms[i] += rank * (is_class(i) - share);
                    means[i] += rank * share;
                    variances[i] += rank * rank * share;
                }
            }
            variances.iter_mut().zip(means).for_each(|(variance, mean)| *variance -= mean * mean);
        }
    }
    terms.iter_mut().zip(&weights).for_each(|(term, weight)| *term *= weight);
    let variance: f64 = variances.iter().zip(&weights).map(|(variance, w)| variance * w * w).sum();
    let inflation = design_effect(problem, &rows, &terms);
    let z = terms.iter().sum::<f64>() / (variance * inflation).sqrt();
    // Fisher's transformation lets a near-perfect prediction of a few rows count.
    let count = rows.len() as f64 / inflation;
    let limit = (1.0 - 1.0 / count).sqrt();
    let evidence = (z / count.sqrt()).min(limit).max(-limit).atanh() * (count - 3.0).sqrt();
    if z.is_finite() && evidence.is_finite() { evidence } else { 0.0 }
}

/// How much the variance grows because terms of one group, or of one row tested twice, agree.
fn design_effect(problem: &Problem, rows: &[usize], terms: &[f64]) -> f64 {
    let label = |&row: &usize| problem.supervision.groups.as_ref().map_or(row as u32, |it| it[row]);
    let (unit_of, units) = renumber(&rows.iter().map(label).collect::<Vec<_>>());
    let mean = terms.iter().sum::<f64>() / terms.len() as f64;
    let mut sums = vec![0.0; units];
    unit_of.iter().zip(terms).for_each(|(&unit, term)| sums[unit] += term - mean);
    let apart: f64 = terms.iter().map(|term| (term - mean).powi(2)).sum();
    // Centring takes one unit's worth from the sum, and leaves nothing to go by if there is one.
    let together =
        sums.iter().map(|sum| sum * sum).sum::<f64>() * units as f64 / (units - 1) as f64;
    match units {
        1 => f64::INFINITY,
        _ if units == terms.len() => 1.0,
        _ => (together / apart).max(1.0),
    }
}

/// Weighted ranks with a weighted mean of zero; ties share theirs.
fn centred_ranks(values: &[f64], weights: &[f64]) -> Vec<f64> {
    let mut order = Vec::from_iter(0..values.len());
    order.sort_unstable_by(|&a, &b| values[a].total_cmp(&values[b]));
    let mut below = -weights.iter().sum::<f64>() / 2.0;
    let mut ranks = vec![0.0; values.len()];
    for tied in order.chunk_by(|&a, &b| values[a] == values[b]) {
        let weight: f64 = tied.iter().map(|&i| weights[i]).sum();
        tied.iter().for_each(|&i| ranks[i] = below + weight / 2.0);
        below += weight;
    }
    ranks
}
