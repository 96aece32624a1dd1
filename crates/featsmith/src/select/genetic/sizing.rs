//! The searches that decide how many columns to take, and whether any help.

use super::GeneticSettings;
use super::evolution::Evolution;
use crate::clock::Clock;
use crate::models::Measure;
use crate::select::curve::Curve;
use crate::select::guide::Guide;
use crate::select::guide::partners::{Partners, remeasure};
use crate::select::model::Fit;
use crate::select::problem::Problem;
use crate::select::score::{Judge, Split, fold_scores};
use crate::select::setup::Setup;
use crate::select::space::Subset;
use crate::select::validate::{Validation, Verdict, Visit};
use crate::select::{Estimator, information};
use crate::{Context, Result};

/// With an estimator: the additions tried at each size, and the sizes tried past the best.
const ADDITIONS: usize = 20;
const PATIENCE: usize = 3;
/// About how many columns a fold brings in on its way to the best size.
const VISITS: usize = 48;

pub(super) struct Sizing<'a> {
    pub settings: &'a GeneticSettings,
    pub setup: &'a Setup,
    pub validation: Validation<'a>,
    /// Quiet, since the validation reports the progress.
    pub context: &'a Context,
}

impl Sizing<'_> {
    pub fn choose(&self, partners: &[Partners], clock: &Clock) -> Result<Verdict> {
        let Judge::Estimator(estimator) = self.validation.judge else {
            let path = |train: &Problem, clock: &Clock, visit: Visit| {
                self.climb(train, partners, clock, visit)
            };
            return self.validation.size(&path, clock);
        };
        let (curve, mut subsets) = self.grow(estimator, &clock.share(0.6))?;
        // These scores were optimised, and so must show a gain more clearly.
        let (_, enough) = curve.best_and_enough(self.settings.min_gain, 2.0);
        let helps = self.helps(curve.sizes[enough], partners, clock)?;
        let subset = subsets.swap_remove(if helps { enough } else { 0 });
        let curve = curve.points(self.validation.judge);
        Ok(Verdict { size: subset.len(), helps, curve, subsets: vec![subset] })
    }

    /// Whether a subset of up to `size` columns helps.
    pub fn helps(&self, size: usize, partners: &[Partners], clock: &Clock) -> Result<bool> {
        let (space, judge) = (&self.setup.space, self.validation.judge);
        let native = |train: &Problem, clock: &Clock, visit: Visit| {
            self.climb(train, partners, clock, visit)
        };
        let evolved = |train: &Problem, clock: &Clock, visit: Visit| {
            let splits = Split::all(train, self.settings.seed)?;
            let mut evolution =
                Evolution::new(self.settings, (train, &splits), space, judge, self.context);
            evolution.populate(size, Vec::new(), clock)?;
            let best = |it: &Evolution| {
                Fit::new(train, it.population.best().subset.clone(), None, None, self.context)
            };
            if visit(&best(&evolution)?)? {
                evolution.run(evolution.generations(), clock)?;
                visit(&best(&evolution)?)?;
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
            let mut guide = Guide::new(train, &self.setup.space, 1, self.context)?;
            self.setup.climb(guide.start()?, visit, |fit, size| guide.grow(fit, size))
        };
        Ok(self.validation.judge.measure().is_some() && self.validation.is_clear(&path)?)
    }

    /// Forward selection with swaps at each size.
    fn climb(
        &self,
        train: &Problem,
        partners: &[Partners],
        clock: &Clock,
        visit: Visit,
    ) -> Result<()> {
        let mut guide = Guide::new(train, &self.setup.space, VISITS, self.context)?;
        let partners = remeasure(partners, train);
        self.setup.climb(guide.start()?, visit, |fit, size| {
            let grown = guide.grow(fit, size)?;
            guide.descend(grown, &partners, clock)
        })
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
            Evolution::new(self.settings, (problem, splits), space, judge, self.context);
        let mut guide = Guide::new(problem, space, 1, context)?;
        let informative = information::ranking(problem);
        let mut curve = Curve { baseline: Measure::mean(scores(&Vec::new())?), ..Curve::default() };
        let mut subsets: Vec<Subset> = Vec::new();
        for (step, &size) in ladder.iter().enumerate() {
            context.report("choosing the size", step, ladder.len())?;
            let last = subsets.last().map_or(space.kept(), Vec::as_slice).to_vec();
            let linear = guide.additions(&guide.fit(last.clone(), None)?)?;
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
                evolution.population.admit(smaller.collect(), clock)?;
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
