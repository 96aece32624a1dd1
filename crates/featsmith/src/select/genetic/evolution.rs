//! The genetic loop.

use std::collections::VecDeque;

use rand::RngExt;
use rayon::prelude::*;
use serde::Serialize;

use super::history::History;
use super::population::Population;
use super::{Generation, GeneticSettings, breed};
use crate::clock::Clock;
use crate::select::guide::Guide;
use crate::select::information;
use crate::select::problem::Problem;
use crate::select::score::{Judge, Scorer, Split};
use crate::select::space::{Space, Subset};
use crate::{Context, Result, random};

/// The default budget of a native search, in the rough nanoseconds of [`Scorer::cost`].
const WORK: f64 = 8e9;
const ESTIMATOR_GENERATIONS: usize = 20;
/// The share of the best member that is replaced to start a swap search somewhere new.
const KICK: f64 = 0.35;

/// Why a search ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    /// The columns' frequencies in the population had settled.
    Converged,
    /// The last generation was reached.
    Generations,
    /// The time was up.
    TimeLimit,
}

pub(super) struct Evolution<'a> {
    settings: &'a GeneticSettings,
    problem: &'a Problem,
    space: &'a Space,
    context: &'a Context,
    /// Present if members are polished.
    pub guide: Option<Guide<'a>>,
    pub population: Population<'a>,
    /// The last best member whose neighbours were scored.
    explored: Subset,
}

impl<'a> Evolution<'a> {
    pub fn new(
        settings: &'a GeneticSettings,
        (problem, splits): (&'a Problem, &'a [Split]),
        space: &'a Space,
        judge: Judge<'a>,
        context: &'a Context,
    ) -> Result<Self> {
        let guide = settings.polish.then(|| Guide::new(problem, space, context)).transpose()?;
        let population = Population::new(Scorer::new(judge, problem, splits), problem.width());
        Ok(Self { settings, problem, space, context, guide, population, explored: Vec::new() })
    }

    /// Starts anew with `seeds`, the guide's choice and random subsets, all of `size` columns.
    pub fn populate(&mut self, size: usize, mut seeds: Vec<Subset>, clock: &Clock) -> Result<()> {
        let cost = self.population.scorer.cost(size);
        let affordable = cost.map_or(20, |cost| (2e7 / cost).clamp(20.0, 200.0) as usize);
        self.population.capacity = self.settings.population_size.unwrap_or(affordable);
        self.population.members.clear();
        if let Some(guide) = &self.guide {
            let forward = guide.forward(&self.space.ladder(size), clock)?;
            seeds.insert(0, guide.descend(forward, clock)?.subset);
            if cost.is_none() {
                // An estimator may find use in columns that a linear model cannot.
                seeds.insert(1, self.space.fill(size, information::ranking(self.problem)));
            }
        }
        self.population.admit(seeds, clock, self.context)?;
        let stream = &mut random::stream(self.settings.seed, "population", size as u64);
        let random = (self.population.members.len()..self.population.capacity)
            .map(|_| self.space.fill_randomly(size, Vec::new(), stream));
        self.population.admit(random.collect(), clock, self.context)
    }

    /// The number of generations that the settings, or the default budget, allow.
    pub fn generations(&self) -> usize {
        let size = self.population.best().subset.len();
        let affordable = |cost: f64| {
            let searching = self.guide.as_ref().map_or(0.0, |guide| guide.descent_cost(size));
            let generation = cost * (self.population.capacity + 8) as f64 + 2.0 * searching;
            (WORK / generation).clamp(2.0, 10_000.0) as usize
        };
        let default = self.population.scorer.cost(size).map_or(ESTIMATOR_GENERATIONS, affordable);
        self.settings.max_generations.unwrap_or(default)
    }

    pub fn run(&mut self, generations: usize, clock: &Clock) -> Result<(Vec<Generation>, Stop)> {
        let is_native = self.population.scorer.judge.measure().is_some();
        let patience = self.settings.patience.unwrap_or(if is_native { 20 } else { 5 });
        let mut history = History::default();
        let mut recent: VecDeque<Generation> = VecDeque::new();
        let mut number = 0;
        let stop = loop {
            self.context.report("evolving", number, generations)?;
            let census = self.population.census(number, clock.elapsed(), &self.problem.columns);
            let earlier = if recent.len() == patience { recent.pop_front() } else { None };
            let converged = earlier.is_some_and(|earlier| {
                earlier.best_score == census.best_score
                    && census.distance(&earlier) <= self.settings.tolerance + 1e-9
            });
            recent.extend((patience > 0).then(|| census.clone()));
            history.push(census);
            match () {
                () if converged => break Stop::Converged,
                () if number == generations => break Stop::Generations,
                () if clock.is_up()? => break Stop::TimeLimit,
                () => number += 1,
            }
            self.population.admit(self.children(number), clock, self.context)?;
            self.polish(number, clock)?;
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
    /// very best, and then scores the best member's most promising neighbours.
    fn polish(&mut self, generation: usize, clock: &Clock) -> Result<()> {
        let (Some(guide), population) = (&self.guide, &mut self.population) else {
            return Ok(());
        };
        let stream = &mut random::stream(self.settings.seed, "kick", generation as u64);
        let best = &population.best().subset;
        let mut starts = vec![breed::child(self.space, best, best, KICK, stream)];
        if let Some(member) = population.members.iter_mut().find(|member| !member.polished) {
            member.polished = true;
            starts.push(member.subset.clone());
        }
        if clock.is_up()? {
            return Ok(());
        }
        let descend = |start| Ok(guide.descend(guide.fit(start, None)?, clock)?.subset);
        let ends = starts.into_par_iter().map(descend).collect::<Result<_>>()?;
        population.admit(ends, clock, self.context)?;

        if population.best().subset != self.explored && !clock.is_up()? {
            self.explored = population.best().subset.clone();
            let cost = population.scorer.cost(self.explored.len());
            let count = cost.map_or(8, |cost| (1e7 / cost).clamp(8.0, 512.0) as usize);
            population.admit(guide.neighbours(&self.explored, count)?, clock, self.context)?;
        }
        Ok(())
    }
}
