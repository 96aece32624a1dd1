//! The searches that decide how many columns to take, and whether any help.

use super::GeneticSettings;
use super::evolution::Evolution;
use crate::clock::Clock;
use crate::models::Measure;
use crate::select::guide::Guide;
use crate::select::problem::Problem;
use crate::select::score::{Judge, Split, fold_scores};
use crate::select::setup::Setup;
use crate::select::space::Subset;
use crate::select::validate::{Curve, Validation, Verdict, Visit};
use crate::select::{Estimator, information};
use crate::{Context, Result};

/// With an estimator: the additions tried at each size, and the sizes tried past the best.
const ADDITIONS: usize = 20;
const PATIENCE: usize = 3;

pub(super) struct Sizing<'a> {
    pub settings: &'a GeneticSettings,
    pub setup: &'a Setup,
    pub validation: Validation<'a>,
    /// Quiet, since the validation reports the progress.
    pub context: &'a Context,
}

impl Sizing<'_> {
    /// The size, and any good subsets of that size that were met on the way.
    pub fn choose(&self, clock: &Clock) -> Result<(Verdict, Vec<Subset>)> {
        let Judge::Estimator(estimator) = self.validation.judge else {
            let path = |train: &Problem, clock: &Clock, visit: Visit| {
                let guide = Guide::new(train, &self.setup.space, self.context)?;
                self.climb(&guide, Some(clock), visit)
            };
            return Ok((self.validation.size(&path, clock)?, Vec::new()));
        };
        let (curve, mut subsets) = self.grow(estimator, &clock.share(0.6))?;
        // These scores were optimised, and so must show a gain more clearly.
        let (_, enough) = curve.best_and_enough(self.settings.min_gain, 2.0);
        let helps = self.helps(curve.sizes[enough], clock)?;
        let subset = subsets.swap_remove(if helps { enough } else { 0 });
        let curve = curve.points(self.validation.judge);
        Ok((Verdict { size: subset.len(), helps, curve }, vec![subset]))
    }

    /// Whether a subset of up to `size` columns helps.
    pub fn helps(&self, size: usize, clock: &Clock) -> Result<bool> {
        let (space, judge) = (&self.setup.space, self.validation.judge);
        let native = |train: &Problem, _: &Clock, visit: Visit| {
            self.climb(&Guide::new(train, space, self.context)?, Some(&clock.unlimited()), visit)
        };
        let evolved = |train: &Problem, clock: &Clock, visit: Visit| {
            let splits = Split::all(train, self.settings.seed)?;
            let mut evolution =
                Evolution::new(self.settings, (train, &splits), space, judge, self.context)?;
            evolution.populate(size, Vec::new(), clock)?;
            if visit(&evolution.population.best().subset)? {
                evolution.run(evolution.generations(), clock)?;
                visit(&evolution.population.best().subset)?;
            }
            Ok(())
        };
        match judge {
            Judge::Native(_) => self.validation.helps(&native, &clock.unlimited()),
            Judge::Estimator(_) => self.validation.helps(&evolved, clock),
        }
    }

    /// Whether plain forward selection on one fold settles that, as it quickly does in most cases.
    pub fn clearly_helps(&self) -> Result<bool> {
        let path = |train: &Problem, _: &Clock, visit: Visit| {
            self.climb(&Guide::plain(train, &self.setup.space, self.context), None, visit)
        };
        Ok(self.validation.judge.measure().is_some() && self.validation.is_clear(&path)?)
    }

    /// Forward selection, with swaps at each size if they have a clock.
    fn climb(&self, guide: &Guide, swapping: Option<&Clock>, visit: Visit) -> Result<()> {
        let mut fit = guide.start()?;
        for &size in &self.setup.ladder {
            fit = guide.grow(&fit, size)?;
            if let Some(clock) = swapping {
                fit = guide.descend(fit, clock)?;
            }
            if !visit(&fit.subset)? {
                break;
            }
        }
        Ok(())
    }

    /// The estimator's best subset of each size, from short searches that build on each other.
    /// Repeating this inside every fold would cost too many fits.
    fn grow(&self, estimator: &dyn Estimator, clock: &Clock) -> Result<(Curve, Vec<Subset>)> {
        let Setup { problem, space, ladder, .. } = self.setup;
        let Validation { splits, judge, context, .. } = self.validation;
        let scores = |subset: &Subset| -> Result<Vec<f64>> {
            Ok(fold_scores(estimator, problem, splits, std::slice::from_ref(subset))?.concat())
        };
        let mut evolution =
            Evolution::new(self.settings, (problem, splits), space, judge, self.context)?;
        let (guide, informative) =
            (Guide::plain(problem, space, context), information::ranking(problem));
        let mut curve = Curve { baseline: Measure::mean(scores(&Vec::new())?), ..Curve::default() };
        let mut subsets: Vec<Subset> = Vec::new();
        for (step, &size) in ladder.iter().enumerate() {
            context.report("choosing the size", step, ladder.len())?;
            let last = subsets.last().map_or(space.kept(), Vec::as_slice).to_vec();
            let linear = guide.additions(&last)?;
            let others = informative.iter().filter(|j| !last.contains(j));
            let added = linear.iter().take(ADDITIONS / 3).chain(others).take(ADDITIONS);
            let with = |&j: &usize| space.fill(size, [&[j], &last[..], &linear].concat());
            evolution.populate(size, added.map(with).collect(), clock)?;
            evolution.run(1, clock)?;
            let best = evolution.population.best().subset.clone();
            // Columns that only work together may have come in with a passenger.
            if step > 0 {
                let without = |j| {
                    space.fill(
                        last.len(),
                        best.iter().copied().filter(|it| !space.unit(j).contains(it)),
                    )
                };
                let smaller = [last.clone()].into_iter().chain(space.leaders(&best).map(without));
                evolution.population.members.clear();
                evolution.population.admit(smaller.collect(), clock, context)?;
                let better = &evolution.population.best().subset;
                if *better != last {
                    (curve.scores[step - 1], subsets[step - 1]) = (scores(better)?, better.clone());
                }
            }
            curve.sizes.push(size);
            curve.scores.push(scores(&best)?);
            subsets.push(best);
            let (_, enough) = curve.best_and_enough(self.settings.min_gain, 2.0);
            if step - enough >= PATIENCE || step + 1 < ladder.len() && clock.is_up()? {
                break;
            }
        }
        Ok((curve, subsets))
    }
}
