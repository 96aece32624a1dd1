//! Going over the accepted formulas once more, each in the presence of all the others.
//!
//! An early formula was shaped to make up for what later ones now do. Here a small change to it
//! can take its place, and it goes unless it clearly earns its price.

use rustc_hash::FxHashSet;

use super::super::evolve::Population;
use super::super::gene::Gene;
use super::super::variation::Variation;
use super::price::price;
use super::rounds::{Accepted, Rounds};
use super::validate::Verdict;
use crate::Result;

/// The χ² by which a changed formula must be fitter than the one that it replaces.
const MARGIN: f64 = 1.0;
/// A formula stays if it earns this share more than its price, having had two chances to fit noise.
const SURPLUS: f64 = 0.3;
/// A convincing formula that added this share is a finding. It keeps its form, even if patches
/// could rebuild it.
const FINDING: f64 = 0.02;
const FINALISTS: usize = 2;

/// Revises the formulas for a quantity, and says whether it did. A classifier gains nothing by it.
pub(super) fn each_formula(rounds: &mut Rounds) -> Result<bool> {
    let (problem, count) = (rounds.fit.problem, rounds.accepted.len());
    if !rounds.fit.is_gaussian() || count < 2 || problem.settings.effort == 0.0 {
        return Ok(false);
    }
    for turn in 0..count {
        problem.clock.context.report("revising", turn, count)?;
        if problem.clock.is_up()? {
            break;
        }
        let old = rounds.accepted.remove(0);
        rounds.fit.remove(problem.base.width())?;
        let is_finding = old.convincing && old.choice.gain > FINDING;
        let stays =
            |it: &Verdict| is_finding || it.score.fitness > SURPLUS * price(&rounds.fit, &it.gene);
        if let Some(verdict) = best_version(rounds, &old.choice.gene, is_finding)?.filter(stays) {
            rounds.accepted.push(Accepted::add(&mut rounds.fit, verdict)?);
        }
        // If it was dropped, the others do its work, and are no more likely to be noise than it was.
        rounds.bequeath(&old);
    }
    Ok(true)
}

/// The verdict on `gene`, or on a neighbour that is clearly fitter.
fn best_version(rounds: &Rounds, gene: &Gene, is_finding: bool) -> Result<Option<Verdict>> {
    let funnel = rounds.funnel(true)?;
    let variation = Variation::favouring(&rounds.fit.problem.space, gene.leaves(), false);
    let mut start = vec![*gene];
    match is_finding {
        true => variation.retuned(gene, &mut start),
        false => variation.neighbours(gene, &mut start),
    }
    let others: FxHashSet<u64> = rounds.accepted.iter().map(|it| it.choice.gene.key()).collect();
    let population = Population::new(&funnel, &variation, start, &others);
    let fitter = population.finalists().map(|it| it.gene).take_while(|it| it.key() != gene.key());
    let fitter = fitter.filter(|it| !others.contains(&it.key())).take(FINALISTS);
    let own = rounds.validation.verdict(&funnel.fine, gene);
    let to_beat = own.as_ref().map_or(f64::NEG_INFINITY, |it| it.score.fitness + MARGIN);
    Ok(rounds.validation.best(&funnel.fine, fitter).filter(|it| it.score.fitness > to_beat).or(own))
}
