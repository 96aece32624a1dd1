//! The rounds of forward selection, and the formulas that they have accepted.

use rand::RngExt;
use rustc_hash::FxHashSet;

use super::super::evolve::{Budget, Population};
use super::super::finish::{Choice, ROOM};
use super::super::gene::Gene;
use super::super::problem::Problem;
use super::super::space::Part;
use super::super::variation::Variation;
use super::super::{screen, seeds};
use super::fit::Fit;
use super::lens::{Funnel, Lens};
use super::price::{beyond_chance, matters, price};
use super::validate::{Validation, Verdict};
use crate::models::Design;
use crate::{Result, random};

/// The fewest rows for the first look at a candidate.
const COARSE_ROWS: usize = 512;
/// At the default effort, a round starts from this many pairs and single columns.
const SEED_PAIRS: f64 = 24.0;
const SEED_COLUMNS: f64 = 16.0;
/// Two formulas with more nodes between them than this are not paired.
const LONGEST_PAIR: usize = 10;
/// Where one formula explains this share of what is left, the largest residuals are not outliers.
const STRONG_SHARE: f64 = 0.25;
const FINALISTS: usize = 6;

pub(super) struct Accepted {
    pub choice: Choice,
    part: Part,
    /// Whether no search of noise would be likely to find its equal.
    pub convincing: bool,
}

impl Accepted {
    /// Adds a finalist to `fit`.
    pub fn add(fit: &mut Fit, verdict: Verdict) -> Result<Self> {
        let Verdict { gene, cut, values, score, inflation } = verdict;
        let (before, space) = (fit.deviance, &fit.problem.space);
        fit.add(&values.into_iter().map(f64::from).collect::<Vec<_>>())?;
        // For a classifier the score was only a forecast.
        let gain = if fit.is_gaussian() { score.gain } else { before - fit.deviance };
        Ok(Self {
            choice: Choice {
                gene,
                cut,
                room: ROOM,
                gain: (before - fit.deviance) / fit.null_deviance,
            },
            part: space.part(gene),
            convincing: gain > beyond_chance(fit, &gene, inflation),
        })
    }
}

pub(super) struct Rounds<'a> {
    pub fit: Fit<'a>,
    /// Whether the model has learnt only noise from the plain columns.
    columns_tell_nothing: bool,
    /// In the order of the design's last columns.
    pub accepted: Vec<Accepted>,
    /// The last round's population.
    survivors: Vec<Gene>,
    /// Formulas that have had their turn.
    barred: FxHashSet<u64>,
    pub validation: Validation,
    pub draws: Vec<f64>,
    /// How many times the usual number of candidates the next round screens.
    breadth: usize,
}

impl<'a> Rounds<'a> {
    pub fn new(problem: &'a Problem) -> Result<Self> {
        let (seed, rows) = (problem.settings.seed, problem.rows());
        let mut stream = random::stream(seed, "coarse rows", 0);
        let fit = Fit::new(problem, problem.base.clone())?;
        Ok(Self {
            columns_tell_nothing: fit.tells_nothing(),
            fit,
            accepted: Vec::new(),
            survivors: Vec::new(),
            breadth: 1,
            barred: FxHashSet::default(),
            validation: Validation::new(&problem.supervision.folds(seed)?, rows),
            draws: (0..rows).map(|_| 1.0 - stream.random::<f64>()).collect(),
        })
    }

    /// Whether the doubtful formulas so outnumber the convincing ones that more would be noise.
    pub fn is_mostly_doubtful(&self) -> bool {
        let convincing = self.accepted.iter().filter(|it| it.convincing).count();
        self.accepted.len() - convincing >= 3 + 2 * convincing
    }

    /// Whether some formula is beyond what a search of noise would find.
    pub fn any_convinces(&self) -> Result<bool> {
        let (problem, any) = (self.fit.problem, self.accepted.iter().any(|it| it.convincing));
        if !(any && self.columns_tell_nothing) {
            return Ok(any);
        }
        // A model that has learnt noise is too sure of itself, and chance in what it leaves looks
        // like a finding. A real one shows without that model too.
        let bare = Fit::new(problem, Design::with_room(problem.rows(), 0)?)?;
        let lens = Lens::new(&bare, None, false)?;
        let verdict = |it: &Accepted| self.validation.verdict(&lens, &it.choice.gene);
        // A strong formula's own effect inflates the errors of the bare model.
        let most = problem.rows_per_group() * problem.unevenness;
        let shows =
            |it: Verdict| it.score.gain > beyond_chance(&bare, &it.gene, it.inflation.min(most));
        Ok(self.accepted.iter().filter_map(verdict).any(shows))
    }

    pub fn has_evicted(&self) -> bool {
        self.barred.len() > self.accepted.len()
    }

    /// The view of the present fit that candidates are scored by.
    pub fn funnel(&self, robust: bool) -> Result<Funnel<'_>> {
        let coarse_rows = (self.fit.problem.rows() / 8).max(COARSE_ROWS) * self.breadth.min(2);
        Funnel::new(&self.fit, coarse_rows, &self.draws, robust)
    }

    /// Evicts a formula that has become redundant, or adds one. False if there is nothing to do.
    pub fn play(&mut self, round: usize) -> Result<bool> {
        let problem = self.fit.problem;
        let robust = self.funnel(true)?;
        if let Some((at, without)) = self.redundant(&robust.fine)? {
            self.fit = without;
            let gone = self.accepted.remove(at);
            self.bequeath(&gone);
            return Ok(true);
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
        let plain = is_strong(&population).then(|| self.funnel(false)).transpose()?;
        if let Some(plain) = &plain {
            population = Population::new(plain, &variation, population.genes(), &self.barred);
            population.evolve(budget, &elders, stream, problem.clock)?;
        }
        let funnel = plain.as_ref().unwrap_or(&robust);

        let finalists = population.finalists().filter(|it| !self.barred.contains(&it.gene.key()));
        let winner =
            self.validation.best(&funnel.fine, finalists.map(|it| it.gene).take(FINALISTS));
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

    /// The earlier formula that the others make least necessary, if it no longer pays its price,
    /// and the fit without it.
    fn redundant(&self, lens: &Lens) -> Result<Option<(usize, Fit<'a>)>> {
        let first = self.fit.problem.base.width();
        let surplus = |at: usize, drop: f64| {
            let kept = if matters(&self.fit, 2.0 * drop) { drop / lens.dispersion() } else { 0.0 };
            kept - 0.7 * price(&self.fit, &self.accepted[at].choice.gene)
        };
        let forecast =
            |at: usize| lens.total(lens.blocks.iter().map(|it| it.importance[first + at]));
        let Some((newest, earlier)) = self.accepted.split_last() else { return Ok(None) };
        // A short formula that explains much is the finding, even if small patches could rebuild it.
        let is_anchor = |&at: &usize| {
            let (old, new) = (&earlier[at].choice, &newest.choice);
            old.gain > 10.0 * new.gain && old.gene.tokens().len() <= new.gene.tokens().len().max(3)
        };
        let weakest = (0..earlier.len())
            .filter(|at| !is_anchor(at))
            .map(|at| (surplus(at, forecast(at)), at))
            .min_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, at)) = weakest.filter(|&(surplus, _)| surplus < 0.0) else { return Ok(None) };
        let mut without = self.fit.clone();
        without.remove(first + at)?;
        // Where classes are nearly separated, the forecast misses most of what a formula does.
        let confirmed =
            self.fit.is_gaussian() || surplus(at, without.deviance - self.fit.deviance) < 0.0;
        Ok(confirmed.then_some((at, without)))
    }

    /// Passes on to the newest formula that one which it stands in for was convincing.
    pub fn bequeath(&mut self, gone: &Accepted) {
        if let Some(heir) = self.accepted.last_mut() {
            heir.convincing |= gone.convincing;
        }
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
