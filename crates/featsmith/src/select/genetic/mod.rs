//! Genetic selection of a fixed number of columns, after Vadim Strijov.

mod breed;
mod evolution;
mod history;
mod population;
mod settings;
mod sizing;
mod stopping;

use evolution::Evolution;
pub use history::Generation;
use serde::Serialize;
pub use settings::GeneticSettings;
use sizing::Sizing;
pub use stopping::Stop;

use super::problem::Problem;
use super::score::{Judge, Split};
use super::setup::Setup;
use super::validate::{Validation, Verdict};
use super::{Choice, Diagnostics, Estimator, Stability};
use crate::clock::Clock;
use crate::recipe::Step;
use crate::{Context, Error, Recipe, Result, Supervision, Table};

/// The result of [`GeneticSettings::fit`].
#[derive(Debug, Clone, Serialize)]
pub struct GeneticSelection {
    /// Keeps the chosen columns.
    #[serde(skip)]
    pub recipe: Recipe,
    /// The chosen columns, and what is known of them.
    #[serde(flatten)]
    pub choice: Choice,
    /// Their cross-validated score. The search optimised it, so it flatters them.
    pub optimised_score: f64,
    /// The first and last generations, and at most 128 in all.
    pub history: Vec<Generation>,
    /// Why the search ended.
    pub stop: Stop,
    /// Whether the time limit cut any stage short.
    pub timed_out: bool,
    /// The number of subsets that the search scored, repeats aside.
    pub subsets_scored: usize,
}

impl GeneticSettings {
    /// Searches for the subset that least squares or logistic regression does best with.
    pub fn fit(
        &self,
        table: &Table,
        supervision: &Supervision,
        context: &Context,
    ) -> Result<GeneticSelection> {
        self.fit_with(table, supervision, None, context)
    }

    /// Like [`GeneticSettings::fit`]; an `estimator` scores the subsets in place of a linear model.
    pub fn fit_with(
        &self,
        table: &Table,
        supervision: &Supervision,
        estimator: Option<&dyn Estimator>,
        context: &Context,
    ) -> Result<GeneticSelection> {
        self.check()?;
        let clock = Clock::with_limit(context, self.time_limit)?;
        context.run(|| {
            let setup = self.wishes().set_up(table, supervision, estimator.is_some(), context)?;
            self.select(table, &setup, estimator, &clock, context)
        })
    }

    fn select(
        &self,
        table: &Table,
        setup: &Setup,
        estimator: Option<&dyn Estimator>,
        overall: &Clock,
        context: &Context,
    ) -> Result<GeneticSelection> {
        let Setup { problem, space, .. } = setup;
        let splits = &Split::all(problem, self.seed)?;
        let judge = Judge::new(self.scoring, estimator, problem, splits)?;
        let validation = Validation { problem, splits, judge, min_gain: self.min_gain, context };
        let sizing = Sizing { settings: self, setup, validation, context: &context.quiet() };
        let clock = overall.share(if self.n_resamples > 0 { 0.5 } else { 1.0 });

        let mut evolution = Evolution::new(self, (problem, splits), space, judge, context);
        let verdict = match setup.size {
            Some(_) => None,
            None => Some(sizing.choose(evolution.partners()?, &clock.share(0.7))?),
        };
        let size = verdict.as_ref().map(|it| it.size).or(setup.size).unwrap_or(1);
        let searching =
            clock.share(if verdict.is_none() && estimator.is_some() { 0.6 } else { 0.9 });
        let seeds = verdict.as_ref().map_or(Vec::new(), |it| it.subsets.clone());
        evolution.populate(size, seeds, &searching)?;
        let (history, stop) = evolution.run(evolution.generations(), &searching)?;
        let best = evolution.population.best().clone();
        if best.fitness.score == f64::NEG_INFINITY {
            return Err(Error::Data(
                "the score is undefined (NaN) on every fold; use larger folds or another scoring"
                    .into(),
            ));
        }
        let (diagnostics, clear) = rayon::join(
            || Diagnostics::new(problem, &best.subset, context),
            || Ok(verdict.is_none() && sizing.clearly_helps()?),
        );
        let verdict = match verdict {
            Some(verdict) => verdict,
            None => {
                Verdict::of_size(size, clear? || sizing.helps(size, evolution.partners()?, &clock)?)
            }
        };

        let mut choice = Choice::new(table, setup, judge, (&best.subset, diagnostics?), verdict);
        let again = |problem: &Problem, left: usize| {
            let (splits, clock) =
                (Split::all(problem, self.seed)?, overall.share(1.0 / left as f64));
            let mut evolution =
                Evolution::new(self, (problem, &splits), space, judge, sizing.context);
            evolution.populate(size, Vec::new(), &clock)?;
            evolution.run(evolution.generations(), &clock)?;
            Ok(evolution.population.best().subset.clone())
        };
        choice.stability = Stability::measure(
            problem,
            table.width(),
            (self.n_resamples, self.seed),
            context,
            again,
        )?;
        if overall.timed_out() {
            choice
                .notes
                .push("The time limit cut the search short; another run may differ.".into());
        }
        Ok(GeneticSelection {
            recipe: choice.recipe(table, Step::new("genetic", self, true))?,
            choice,
            optimised_score: judge.signed(best.fitness.score),
            history,
            stop,
            timed_out: overall.timed_out(),
            subsets_scored: evolution.population.scored,
        })
    }
}
