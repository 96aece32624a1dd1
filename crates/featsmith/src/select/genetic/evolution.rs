//! The genetic loop.

use rand::RngExt;
use rayon::prelude::*;

use super::history::History;
use super::population::Population;
use super::stopping::{Convergence, Stall, Stop};
use super::{Generation, GeneticSettings, breed};
use crate::clock::Clock;
use crate::select::guide::partners::{self, Partners};
use crate::select::guide::{Guide, descent_cost};
use crate::select::information;
use crate::select::problem::Problem;
use crate::select::score::{Judge, Scorer, Split};
use crate::select::space::{Space, Subset};
use crate::{Context, Result, random};

/// What a native search may spend by default, in the rough nanoseconds of [`Scorer::cost`].
struct Budget {
    whole: f64,
    /// On a generation's children, whose number stays within `population`.
    children: f64,
    population: (usize, usize),
}

const BRIEF: Budget = Budget { whole: 2e9, children: 3e5, population: (8, 100) };
const THOROUGH: Budget = Budget { whole: 8e9, children: 2e7, population: (20, 200) };
/// What is spent on waiting for a gain, and in each generation on the best member's neighbours.
const WAITING: f64 = 1e7;
const NEIGHBOURS: f64 = 3e5;
const MOST_NEIGHBOURS: usize = 512;
const ESTIMATOR_POPULATION: usize = 20;
const ESTIMATOR_GENERATIONS: usize = 20;
/// The share of the best member that is replaced to start a swap search somewhere new.
const KICK: f64 = 0.35;

pub(super) struct Evolution<'a> {
    settings: &'a GeneticSettings,
    problem: &'a Problem,
    space: &'a Space,
    context: &'a Context,
    partners: Option<Vec<Partners>>,
    pub population: Population<'a>,
    /// The last best member whose neighbours were scored, and how many of them.
    explored: (Subset, usize),
}

impl<'a> Evolution<'a> {
    pub fn new(
        settings: &'a GeneticSettings,
        (problem, splits): (&'a Problem, &'a [Split]),
        space: &'a Space,
        judge: Judge<'a>,
        context: &'a Context,
    ) -> Self {
        let population = Population::new(Scorer::new(judge, problem, splits), problem.width());
        Self {
            settings,
            problem,
            space,
            context,
            partners: None,
            population,
            explored: (Vec::new(), 0),
        }
    }

    /// The correlated pairs. They are sought only when needed, since that takes all correlations.
    pub fn partners(&mut self) -> Result<&[Partners]> {
        let known =
            self.partners.take().map_or_else(|| partners::find(self.problem, self.context), Ok)?;
        Ok(self.partners.insert(known))
    }

    /// Starts anew with `seeds`, the guide's choice and random subsets, all of `size` columns.
    pub fn populate(&mut self, size: usize, mut seeds: Vec<Subset>, clock: &Clock) -> Result<()> {
        let cost = self.population.scorer.cost(size);
        let Budget { children, population: (least, most), .. } = self.budget();
        let affordable = cost
            .map_or(ESTIMATOR_POPULATION, |cost| ((children / cost) as usize).clamp(least, most));
        self.population.capacity = self.settings.population_size.unwrap_or(affordable);
        self.population.members.clear();
        if self.settings.polish {
            let visits = if self.partners.is_some() { usize::MAX } else { 2 * size };
            let mut guide = Guide::new(self.problem, self.space, visits, self.context)?;
            let forward = guide.forward(size, clock)?;
            seeds.insert(0, guide.descend(forward, &[], clock)?.subset);
            if cost.is_none() {
                // An estimator may find use in columns that a linear model cannot.
                seeds.insert(1, self.space.fill(size, information::ranking(self.problem)));
            }
        }
        self.population.admit(seeds, clock)?;
        let stream = &mut random::stream(self.settings.seed, "population", size as u64);
        let random = (self.population.members.len()..self.population.capacity)
            .map(|_| self.space.fill_randomly(size, Vec::new(), stream));
        self.population.admit(random.collect(), clock)
    }

    /// The number of generations that the settings, or the default budget, allow.
    pub fn generations(&self) -> usize {
        let default = self
            .affordable(self.budget().whole)
            .map_or(ESTIMATOR_GENERATIONS, |it| it.clamp(2, 10_000));
        self.settings.max_generations.unwrap_or(default)
    }

    fn budget(&self) -> Budget {
        if self.settings.is_brief() { BRIEF } else { THOROUGH }
    }

    /// The number of generations that `work` pays for; `None` with an estimator.
    fn affordable(&self, work: f64) -> Option<usize> {
        let size = self.population.best().subset.len();
        let scoring = self.population.scorer.cost(size)? * (self.population.capacity + 12) as f64;
        let descents = if self.settings.polish { 2.0 } else { 0.0 };
        Some((work / (scoring + descents * descent_cost(self.problem, size))) as usize)
    }

    pub fn run(&mut self, generations: usize, clock: &Clock) -> Result<(Vec<Generation>, Stop)> {
        let measure = self.population.scorer.judge.measure();
        let patience = self.settings.patience.unwrap_or(if measure.is_some() { 20 } else { 5 });
        let mut convergence = Convergence::new(patience, self.settings.tolerance);
        let waiting = self.affordable(WAITING).filter(|_| self.settings.is_brief());
        let mut stall = waiting.zip(measure).map(|(count, it)| Stall::new(count, it));
        let mut history = History::default();
        let mut number = 0;
        let stop = loop {
            self.context.report("evolving", number, generations)?;
            let census = self.population.census(number, clock.elapsed(), &self.problem.columns);
            let converged = convergence.is_reached_by(&census);
            let stalled = stall
                .as_mut()
                .is_some_and(|stall| stall.is_reached_by(&census, self.population.scored));
            history.push(census);
            match () {
                () if converged => break Stop::Converged,
                () if stalled => break Stop::Stalled,
                () if number == generations => break Stop::Generations,
                () if clock.is_up()? => break Stop::TimeLimit,
                () => number += 1,
            }
            self.population.admit(self.children(number), clock)?;
            if self.settings.polish && !clock.is_up()? {
                self.polish(number, clock)?;
            }
        };
        Ok((history.into_records(), stop))
    }

    /// A child of each member and a random father.
    fn children(&self, generation: usize) -> Vec<Subset> {
        let (members, space, seed) = (&self.population.members, self.space, self.settings.seed);
        let units = space.leaders(&members[0].subset).count();
        let rate = self.settings.mutation_rate.unwrap_or(1.0 / units.max(2) as f64);
        let child = |at: usize| {
            let stream = &mut random::stream(seed, "child", (generation as u64) << 20 | at as u64);
            let father = (at + stream.random_range(1..members.len().max(2))) % members.len();
            breed::child(space, &members[at].subset, &members[father].subset, rate, stream)
        };
        (0..members.len()).into_par_iter().with_min_len(16).map(child).collect()
    }

    /// Runs a swap search from the best member that has had none and from a shaken copy of the
    /// very best, and then scores more of the best member's neighbours, the most promising first.
    fn polish(&mut self, generation: usize, clock: &Clock) -> Result<()> {
        self.partners()?;
        let (partners, population) =
            (self.partners.as_deref().unwrap_or_default(), &mut self.population);
        let guide = || Guide::new(self.problem, self.space, usize::MAX, self.context);
        let stream = &mut random::stream(self.settings.seed, "kick", generation as u64);
        let best = &population.best().subset;
        let size = best.len();
        let mut starts = vec![breed::child(self.space, best, best, KICK, stream)];
        if let Some(member) = population.members.iter_mut().find(|member| !member.polished) {
            member.polished = true;
            starts.push(member.subset.clone());
        }
        let descend = |start| {
            let mut guide = guide()?;
            Ok(guide.descend(guide.fit(start, None)?, partners, clock)?.subset)
        };
        let ends = starts.into_par_iter().map(descend).collect::<Result<_>>()?;
        population.admit(ends, clock)?;

        let (best, cost) = (&population.best().subset, population.scorer.cost(size));
        let known = if *best == self.explored.0 { self.explored.1 } else { 0 };
        // An estimator may have little use for what a linear model suggests.
        let more = cost.map_or(0, |cost| (NEIGHBOURS / cost).clamp(12.0, 128.0) as usize);
        self.explored = (best.clone(), (known + more).clamp(8, MOST_NEIGHBOURS));
        if self.explored.1 > known && !clock.is_up()? {
            let mut guide = guide()?;
            let neighbours = guide.neighbours(&guide.fit(best.clone(), None)?, self.explored.1)?;
            population.admit(neighbours, clock)?;
        }
        Ok(())
    }
}
