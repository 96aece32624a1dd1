//! Looking for one formula that does the work of all the patches.
//!
//! Rounds of greedy search tell which columns matter and how small the noise is. Evolution then
//! starts afresh on those few columns and scores each formula against the target itself, where
//! every true piece of a law counts at once.

use rustc_hash::FxHashSet;

use super::super::evolve::{Budget, Member, Population};
use super::super::gene::Gene;
use super::super::variation::Variation;
use super::super::{screen, seeds};
use super::fit::Fit;
use super::lens::{Funnel, Lens};
use super::price::price;
use super::rounds::{Accepted, Rounds};
use crate::formula::{Binary, Unary};
use crate::models::Design;
use crate::{Result, random, simd};

/// A law has at most this many columns.
const MOST_COLUMNS: usize = 6;
/// Where the patches leave more than this share unexplained, a law could not be told from them.
const MOST_NOISE: f64 = 0.25;
/// Below this share, a law is likely enough to be worth several attempts.
const LITTLE_NOISE: f64 = 0.05;
/// Rows for the first look at a candidate; a law shows in very few.
const COARSE_ROWS: usize = 192;
/// A formula that reaches the noise with so few nodes is not worth trying to shorten.
const SHORT: usize = 8;

/// Replaces the accepted formulas by a single one if that does as well alone, and says so.
pub(super) fn replace_patches(rounds: &mut Rounds) -> Result<bool> {
    let (problem, patched) = (rounds.fit.problem, &rounds.fit);
    if !patched.is_gaussian() || rounds.accepted.is_empty() || problem.settings.effort == 0.0 {
        return Ok(false);
    }
    let patches: Vec<Gene> = rounds.accepted.iter().map(|it| it.choice.gene).collect();
    let operands = relevant_operands(rounds)?;
    // A column that matters but is in no formula is a plain term, which the model has already.
    let in_a_patch = |j: &usize| patches.iter().any(|gene| gene.leaves().any(|leaf| leaf == *j));
    if operands.len() > MOST_COLUMNS || !operands.iter().all(in_a_patch) {
        return Ok(false);
    }
    // A law says nothing of the rows where one of its columns is missing.
    let is_complete =
        |&row: &usize| operands.iter().all(|&j| !problem.space.rows.column(j)[row].is_nan());
    let complete: Vec<usize> = (0..problem.rows()).filter(is_complete).collect();
    if complete.len() < problem.rows().div_ceil(4) {
        return Ok(false);
    }
    let bare = Fit::new(problem, Design::with_room(problem.rows(), 0)?)?;
    let (funnel, noise) = if complete.len() == problem.rows() {
        (
            Funnel::new(&bare, COARSE_ROWS, &rounds.draws, false)?,
            patched.deviance / patched.null_deviance,
        )
    } else {
        let (funnel, left) =
            (Funnel::within(&bare, &complete)?, Lens::new(patched, Some(&complete), false)?);
        let noise = left.blocks[0].unexplained / funnel.fine.blocks[0].unexplained;
        (funnel, noise)
    };
    if noise > MOST_NOISE {
        return Ok(false);
    }
    // The patches also fit some noise, and the linear terms a little more.
    let prices: f64 = patches.iter().map(|gene| price(patched, gene)).sum();
    let allowance = 2.0 * prices + 2.0 * problem.base.width() as f64 + 10.0;
    let enough = 1.0 - noise * simd::exp(allowance / patched.spare_rows(problem.rows())) - 2e-5;
    // With few rows that allowance would make a law of anything.
    let enough = enough.max(1.0 - 2.0 * MOST_NOISE);
    let attempts = problem.scaled(if noise < LITTLE_NOISE { 4.0 } else { 1.0 }).max(1);
    let Some(law) = evolve(&funnel, &patches, operands, enough, attempts)? else {
        return Ok(false);
    };

    let mut fit = Fit::new(problem, problem.base.clone())?;
    let Some(verdict) = rounds.validation.verdict(&Lens::new(&fit, None, false)?, &law.gene) else {
        return Ok(false);
    };
    let accepted = Accepted::add(&mut fit, verdict)?;
    (rounds.fit, rounds.accepted) = (fit, vec![accepted]);
    Ok(true)
}

/// The fittest formula of `operands` that explains `enough` of the target by itself.
fn evolve(
    funnel: &Funnel,
    patches: &[Gene],
    operands: Vec<usize>,
    enough: f64,
    attempts: usize,
) -> Result<Option<Member>> {
    let problem = funnel.fine.fit.problem;
    let variation = Variation { space: &problem.space, operands, oblique: false };
    let budget = Budget {
        brood: problem.scaled(100.0),
        patience: problem.scaled(4.0).max(1),
        generations: problem.scaled(40.0),
        sweep_above: 0.0,
        enough,
    };
    let mut laws: Vec<Member> = Vec::new();
    for attempt in 0..attempts {
        let stream = &mut random::stream(problem.settings.seed, "law", attempt as u64);
        let start = match attempt {
            0 => [patches, &simple_formulas(&variation)].concat(),
            1 => two_level_formulas(&variation),
            _ => (0..4 * budget.brood).filter_map(|_| variation.random(3, stream)).collect(),
        };
        let mut population = Population::new(funnel, &variation, start, &FxHashSet::default());
        population.evolve(budget, patches, stream, problem.clock)?;
        laws.extend(population.finalists().find(|it| it.score.share >= enough));
        if laws.iter().any(|it| it.gene.tokens().len() <= SHORT) || problem.clock.is_up()? {
            break;
        }
    }
    Ok(laws.into_iter().min_by(|a, b| b.score.fitness.total_cmp(&a.score.fitness)))
}

fn simple_formulas(Variation { space, operands, .. }: &Variation) -> Vec<Gene> {
    let mut genes = Vec::new();
    for (at, a) in operands.iter().map(|&j| &space.leaves[j]).enumerate() {
        seeds::of_one(a, &mut genes);
        for b in operands[..at].iter().map(|&j| &space.leaves[j]) {
            seeds::of_two(a, b, &mut genes);
            seeds::sum_and_difference(a, b, &mut genes);
        }
    }
    genes
}

/// Arithmetic on arithmetic, in full: in `a * b / (a + b)` neither half leads evolution to the whole.
fn two_level_formulas(variation: &Variation) -> Vec<Gene> {
    let combined = |parts: &[Gene]| -> Vec<Gene> {
        let pair = |(i, j): (usize, usize)| {
            let (a, b) = (&parts[i], &parts[j]);
            [Binary::Plus, Binary::Minus, Binary::Times, Binary::Div]
                .map(|it| a.binary(it, b))
                .into_iter()
                .chain([b.binary(Binary::Div, a)])
        };
        screen::pairs(parts.len()).flat_map(pair).flatten().collect()
    };
    let leaves: Vec<Gene> = variation.operands.iter().take(4).map(|&j| Gene::leaf(j)).collect();
    let squares: Vec<Gene> = leaves.iter().filter_map(|it| it.unary(Unary::Square)).collect();
    let mut genes = combined(&[combined(&leaves), leaves.clone(), squares].concat());
    let differences =
        combined(&leaves).into_iter().chain(leaves).filter_map(|it| it.unary(Unary::Square));
    let differences: Vec<Gene> = differences.collect();
    let distance = |(i, j): (usize, usize)| {
        differences[i].binary(Binary::Plus, &differences[j])?.unary(Unary::Sqrt)
    };
    genes.extend(screen::pairs(differences.len()).filter_map(distance));
    genes
}

/// The operands behind all but a sliver of what the model explains, weightiest first.
fn relevant_operands(rounds: &Rounds) -> Result<Vec<usize>> {
    let (fit, problem) = (&rounds.fit, rounds.fit.problem);
    let importance = &Lens::new(fit, None, false)?.blocks[0].importance;
    let mut relevance: Vec<f64> =
        problem.operand_columns.iter().map(|&j| importance[j] / fit.null_deviance).collect();
    for accepted in &rounds.accepted {
        accepted.choice.gene.leaves().for_each(|j| relevance[j] += accepted.choice.gain);
    }
    let noise = 30.0 * fit.deviance / fit.null_deviance / problem.rows() as f64;
    let relevant = relevance.iter().zip(0..).filter(|(it, _)| **it > noise.max(1e-3));
    Ok(screen::best(relevant.map(|(&it, j)| (it as f32, j)), usize::MAX))
}
