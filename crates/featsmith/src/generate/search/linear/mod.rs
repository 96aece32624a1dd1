//! The search for formulas that help ridge or logistic regression: forward selection in which each
//! round's candidates are evolved, and later formulas can evict earlier ones.

mod block;
mod credit;
mod fit;
mod law;
mod lens;

mod price;
mod validate;

use rand::RngExt;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use self::fit::Fit;
use self::lens::{Funnel, Lens};
use self::price::{beyond_chance, matters, price};
use self::validate::{Validation, Verdict};
use super::evolve::{Budget, Population};
use super::finish::{Choice, Outcome};
use super::gene::Gene;
use super::problem::Problem;
use super::space::Part;
use super::variation::Variation;
use super::{screen, seeds};
use crate::{Result, random};

/// The fewest rows for the first look at a candidate.
const COARSE_ROWS: usize = 512;
/// At the default effort, a round starts from this many pairs and single columns.
const SEED_PAIRS: f64 = 40.0;
const SEED_COLUMNS: f64 = 16.0;
/// Two formulas with more nodes between them than this are not paired.
const LONGEST_PAIR: usize = 10;
/// Where one formula explains this share of what is left, the largest residuals are not outliers.
const STRONG_SHARE: f64 = 0.25;
const FINALISTS: usize = 6;

/// The formulas that help the linear model, `room` at most.
pub(super) fn search(problem: &Problem, room: usize) -> Result<Outcome> {
    let mut rounds = Rounds::new(problem)?;
    for round in 0..3 * room {
        problem.clock.context.report("searching", rounds.accepted.len(), room)?;
        if rounds.accepted.len() == room
            || rounds.is_mostly_doubtful()
            || (round > 0 && problem.clock.is_up()?)
            || !rounds.play(round)?
        {
            break;
        }
    }
    let is_law = law::replace_patches(&mut rounds)?;
    if !is_law && rounds.barred.len() > rounds.accepted.len() {
        let gains = credit::gains(&rounds.fit)?;
        rounds.accepted.iter_mut().zip(gains).for_each(|(it, gain)| it.choice.gain = gain);
    }
    // Prices let in a doubtful formula among real ones. If all are doubtful, all may be noise.
    let convincing = is_law || rounds.accepted.iter().any(|it| it.convincing);
    Ok(Outcome {
        choices: rounds.accepted.iter().filter(|_| convincing).map(|it| it.choice).collect(),
        is_law,
    })
}

struct Accepted {
    choice: Choice,
    part: Part,
    /// Whether no search of noise would be likely to find its equal.
    convincing: bool,
}

impl Accepted {
    /// Adds a finalist to `fit`.
    fn add(fit: &mut Fit, verdict: Verdict) -> Result<Self> {
        let Verdict { gene, cut, values, score, inflation } = verdict;
        let (before, space) = (fit.deviance, &fit.problem.space);
        fit.add(&values.into_iter().map(f64::from).collect::<Vec<_>>())?;
        // For a classifier the score was only a forecast.
        let gain = if fit.is_gaussian() { score.gain } else { before - fit.deviance };
        Ok(Self {
            choice: Choice { gene, cut, gain: (before - fit.deviance) / fit.null_deviance },
            part: space.part(gene),
            convincing: gain > beyond_chance(fit, &gene, inflation),
        })
    }
}

struct Rounds<'a> {
    fit: Fit<'a>,
    /// In the order of the design's last columns.
    accepted: Vec<Accepted>,
    /// The last round's population.
    survivors: Vec<Gene>,
    /// Formulas that have had their turn.
    barred: FxHashSet<u64>,
    validation: Validation,
    draws: Vec<f64>,
    /// How many times the usual number of candidates the next round screens.
    breadth: usize,
}

impl<'a> Rounds<'a> {
    fn new(problem: &'a Problem) -> Result<Self> {
        let (seed, rows) = (problem.settings.seed, problem.rows());
        let mut stream = random::stream(seed, "coarse rows", 0);
        Ok(Self {
            fit: Fit::new(problem, problem.base.clone())?,
            accepted: Vec::new(),
            survivors: Vec::new(),
            breadth: 1,
            barred: FxHashSet::default(),
            validation: Validation::new(&problem.supervision.folds(seed)?, rows),
            draws: (0..rows).map(|_| 1.0 - stream.random::<f64>()).collect(),
        })
    }

    /// Whether the doubtful formulas so outnumber the convincing ones that more would be noise.
    fn is_mostly_doubtful(&self) -> bool {
        let convincing = self.accepted.iter().filter(|it| it.convincing).count();
        self.accepted.len() - convincing >= 3 + 2 * convincing
    }

    /// Evicts a formula that has become redundant, or adds one. False if there is nothing to do.
    fn play(&mut self, round: usize) -> Result<bool> {
        let problem = self.fit.problem;
        let coarse_rows = (problem.rows() / 8).max(COARSE_ROWS) * self.breadth.min(2);
        let robust = Funnel::new(&self.fit, coarse_rows, &self.draws, true)?;
        if let Some(at) = self.redundant(&robust.fine) {
            return self.evict(at).map(|()| true);
        }
        let (mut start, operands) = self.screened(&robust.fine);
        start.extend(&self.survivors);
        let variation = Variation::favouring(&problem.space, operands.into_iter(), false);
        let mut population = Population::new(&robust, &variation, start, &self.barred);
        let budget = Budget {
            brood: problem.scaled(150.0),
            patience: problem.scaled(1.0).max(1),
            generations: problem.scaled(8.0),
            sweep_above: 0.15 / problem.settings.effort,
            enough: 0.999,
        };
        let elders: Vec<Gene> = self.accepted.iter().map(|it| it.choice.gene).collect();
        let stream = &mut random::stream(problem.settings.seed, "round", round as u64);

        let is_strong = |population: &Population<_>| {
            self.fit.is_gaussian()
                && population.members.first().is_some_and(|it| it.score.share > STRONG_SHARE)
        };
        if !is_strong(&population) {
            population.evolve(budget, &elders, stream, problem.clock)?;
        }
        let plain = is_strong(&population)
            .then(|| Funnel::new(&self.fit, coarse_rows, &self.draws, false))
            .transpose()?;
        if let Some(plain) = &plain {
            population = Population::new(plain, &variation, population.genes(), &self.barred);
            population.evolve(budget, &elders, stream, problem.clock)?;
        }
        let funnel = plain.as_ref().unwrap_or(&robust);

        let mut finalists: Vec<_> = population
            .finalists()
            .filter(|it| !self.barred.contains(&it.gene.key()))
            .take(FINALISTS)
            .collect();
        finalists.dedup_by_key(|it| it.gene.key());
        let verdicts: Vec<_> = finalists
            .par_iter()
            .filter_map(|it| self.validation.verdict(&funnel.fine, &it.gene))
            .collect();
        let winner =
            verdicts.into_iter().min_by(|a, b| b.score.fitness.total_cmp(&a.score.fitness));
        self.survivors = population.genes();
        let Some(winner) = winner.filter(|it| {
            it.score.fitness > 0.0 && matters(&self.fit, it.score.share * self.fit.deviance)
        }) else {
            // Where much has been found, more is likely, and is worth one wider look.
            let again = self.breadth == 1 && self.accepted.len() >= 4;
            self.breadth = 4;
            return Ok(again);
        };
        self.breadth = 1;
        self.barred.insert(winner.gene.key());
        self.accepted.push(Accepted::add(&mut self.fit, winner)?);
        Ok(true)
    }

    /// The earlier formula that the others make least necessary, if it no longer pays its price.
    fn redundant(&self, lens: &Lens) -> Option<usize> {
        let first = self.fit.problem.base.width();
        let surplus = |at: usize| {
            let drop = lens.total(lens.blocks.iter().map(|block| block.importance[first + at]));
            let kept = if matters(&self.fit, 2.0 * drop) { drop / lens.dispersion() } else { 0.0 };
            (kept - 0.7 * price(&self.fit, &self.accepted[at].choice.gene), at)
        };
        let (newest, earlier) = self.accepted.split_last()?;
        // A short formula that explains much is the finding, even if small patches could rebuild it.
        let is_anchor = |&at: &usize| {
            let (old, new) = (&earlier[at].choice, &newest.choice);
            old.gain > 20.0 * new.gain && old.gene.tokens().len() <= new.gene.tokens().len().max(3)
        };
        let weakest = (0..earlier.len())
            .filter(|at| !is_anchor(at))
            .map(surplus)
            .min_by(|a, b| a.0.total_cmp(&b.0));
        weakest.filter(|&(surplus, _)| surplus < 0.0).map(|(_, at)| at)
    }

    /// Removes a formula. If it was convincing, so is the newest one, which made it redundant.
    fn evict(&mut self, at: usize) -> Result<()> {
        let gone = self.accepted.remove(at);
        self.fit.remove(self.fit.problem.base.width() + at)?;
        if let Some(heir) = self.accepted.last_mut() {
            heir.convincing |= gone.convincing;
        }
        Ok(())
    }

    /// Simple formulas of the most promising columns and pairs, and the operands to evolve with.
    fn screened(&self, lens: &Lens) -> (Vec<Gene>, Vec<usize>) {
        let problem = self.fit.problem;
        let parts: Vec<&Part> =
            problem.space.leaves.iter().chain(self.accepted.iter().map(|it| &it.part)).collect();
        let columns: Vec<usize> = problem
            .operand_columns
            .iter()
            .copied()
            .chain(problem.base.width()..self.fit.design.width())
            .collect();
        let values: Vec<&[f64]> = columns.iter().map(|&j| self.fit.design.column(j)).collect();
        let scores = screen::pair_scores(
            &values,
            &lens.blocks.iter().map(|it| it.signal()).collect::<Vec<_>>(),
        );
        let at_least = |count: f64| self.breadth * problem.scaled(count).max(count as usize);
        let short = |&(i, j): &(usize, usize)| {
            parts[i].gene.tokens().len() + parts[j].gene.tokens().len() <= LONGEST_PAIR
        };
        let pairs = screen::pairs(parts.len()).filter(short).map(|(i, j)| (scores[(j, i)], (i, j)));
        let pairs = screen::best(pairs, at_least(SEED_PAIRS));
        let importance = |j: usize| {
            (lens.total(lens.blocks.iter().map(|it| it.importance[columns[j]])) / lens.dispersion())
                .sqrt() as f32
        };
        let singles = screen::best(
            (0..parts.len()).map(|j| (scores[(j, j)] + importance(j), j)),
            at_least(SEED_COLUMNS),
        );

        let mut genes = Vec::new();
        singles.iter().for_each(|&j| seeds::of_one(parts[j], &mut genes));
        pairs.iter().for_each(|&(a, b)| seeds::of_two(parts[a], parts[b], &mut genes));
        let promising = singles.into_iter().chain(pairs.into_iter().flat_map(<[_; 2]>::from));
        (genes, promising.flat_map(|j| parts[j].gene.leaves()).collect())
    }
}
