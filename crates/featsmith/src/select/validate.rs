//! How many columns to take, and whether any help, judged on rows that the choosing never saw.
//!
//! A search's own score cannot say: among enough subsets of noise, some always score well.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::association::{bar, significance};
use super::curve::{Curve, SizeScore};
use super::model::Fit;
use super::problem::Problem;
use super::score::{Judge, Split};
use super::space::Subset;
use crate::clock::Clock;
use crate::models::Measure;
use crate::{Context, Result};

/// The share of the whole gain that a column must earn, unless the user sets another.
pub(super) const DEFAULT_MIN_GAIN: f64 = 0.002;
/// With this many standard deviations of evidence to spare, the other folds need not be asked.
const CLEAR: f64 = 1.0;
/// A quick look learns from about this many rows.
const GLANCE: usize = 400;

/// Takes the fit of a subset, and says whether to go on to the next.
pub(super) type Visit<'a> = &'a mut dyn FnMut(&Fit) -> Result<bool>;
/// Chooses ever larger subsets from some training rows. The sizes must not depend on the rows.
pub(super) type Path<'a> = &'a (dyn Fn(&Problem, &Clock, Visit) -> Result<()> + Sync);

pub(super) struct Validation<'a> {
    pub problem: &'a Problem,
    pub splits: &'a [Split],
    pub judge: Judge<'a>,
    pub min_gain: f64,
    pub context: &'a Context,
}

pub(super) struct Verdict {
    pub size: usize,
    pub helps: bool,
    pub curve: Vec<SizeScore>,
    /// Good subsets of that size that were met on the way.
    pub subsets: Vec<Subset>,
}

impl Verdict {
    /// The verdict on a size that the user gave.
    pub fn of_size(size: usize, helps: bool) -> Self {
        Self { size, helps, curve: Vec::new(), subsets: Vec::new() }
    }
}

/// One fold's way along the path.
#[derive(Default)]
struct Walk {
    baseline: f64,
    steps: Vec<Step>,
    clear: bool,
}

struct Step {
    subset: Subset,
    score: f64,
    predicted: Vec<f64>,
}

impl Validation<'_> {
    /// Whether the first fold alone puts it beyond doubt that some subset on the path helps.
    pub fn is_clear(&self, path: Path) -> Result<bool> {
        let split = &self.splits[0];
        let rows = split.train.rows.iter().step_by(split.train.rows.len().div_ceil(GLANCE));
        let train = self.problem.take(&rows.copied().collect::<Vec<_>>())?;
        Ok(self.walk_from(&train, split, path, true, &Clock::start(self.context))?.clear)
    }

    /// Whether some subset on the path beats a constant prediction.
    pub fn helps(&self, path: Path, clock: &Clock) -> Result<bool> {
        const STAGE: &str = "checking on held-out rows";
        self.context.report(STAGE, 0, self.splits.len())?;
        let share = clock.share(1.0 / self.splits.len() as f64);
        let first = self.walk(&self.splits[0], path, true, &share)?;
        Ok(first.clear || self.verdict(&self.walks(vec![first], path, STAGE, clock)?).helps)
    }

    /// The best size on the path, or the smallest if none helps.
    pub fn size(&self, path: Path, clock: &Clock) -> Result<Verdict> {
        Ok(self.verdict(&self.walks(Vec::new(), path, "choosing the size", clock)?))
    }

    fn walks(
        &self,
        mut walks: Vec<Walk>,
        path: Path,
        stage: &'static str,
        clock: &Clock,
    ) -> Result<Vec<Walk>> {
        // An estimator spreads its own work over the cores.
        let at_once = if self.judge.measure().is_some() { self.context.threads() } else { 1 };
        let (total, rest) = (self.splits.len(), &self.splits[walks.len()..]);
        let (started, done) = (AtomicUsize::new(walks.len()), AtomicUsize::new(walks.len()));
        self.context.report(stage, walks.len(), total)?;
        let walk = |split| {
            let rounds = (total - started.fetch_add(1, Ordering::Relaxed)).div_ceil(at_once);
            let walk = self.walk(split, path, false, &clock.share(1.0 / rounds as f64))?;
            self.context.report(stage, 1 + done.fetch_add(1, Ordering::Relaxed), total)?;
            Ok(walk)
        };
        walks.extend(match at_once {
            1 => rest.iter().map(walk).collect::<Result<Vec<_>>>()?,
            _ => rest.par_iter().with_max_len(1).map(walk).collect::<Result<_>>()?,
        });
        Ok(walks)
    }

    fn walk(&self, split: &Split, path: Path, until_clear: bool, clock: &Clock) -> Result<Walk> {
        self.walk_from(&self.problem.take(&split.train.rows)?, split, path, until_clear, clock)
    }

    fn walk_from(
        &self,
        train: &Problem,
        split: &Split,
        path: Path,
        until_clear: bool,
        clock: &Clock,
    ) -> Result<Walk> {
        let baseline = self.judge.baseline(self.problem, split)?;
        let mut walk = Walk { baseline, ..Walk::default() };
        let mut best = 0;
        path(train, clock, &mut |fit| {
            let (score, predicted) = self.judge.hold_out(self.problem, split, (train, fit))?;
            walk.clear = until_clear
                && beats(score, baseline)
                && significance(self.problem, &[(split, &predicted)]) > bar(self.problem) + CLEAR;
            walk.steps.push(Step { subset: fit.subset.clone(), score, predicted });
            let (leader, at) = (&walk.steps[best], walk.steps.len() - 1);
            let price = self.min_gain * (leader.score - baseline).max(0.0);
            if score > leader.score + price * (fit.subset.len() - leader.subset.len()) as f64 {
                best = at;
            }
            Ok(!walk.clear && at - best < 6 + best / 4 && !clock.is_up()?)
        })?;
        Ok(walk)
    }

    fn verdict(&self, walks: &[Walk]) -> Verdict {
        // A fold that has stopped is taken to stay as it ended.
        let steps = |at: usize| walks.iter().map(move |it| &it.steps[at.min(it.steps.len() - 1)]);
        let length = walks.iter().map(|walk| walk.steps.len()).max().unwrap_or(0);
        let curve = Curve {
            baseline: Measure::mean(walks.iter().map(|walk| walk.baseline)),
            sizes: (0..length)
                .map(|at| steps(at).map(|it| it.subset.len()).max().unwrap_or(0))
                .collect(),
            scores: (0..length).map(|at| steps(at).map(|it| it.score).collect()).collect(),
        };
        let follows = |at: usize| {
            let folds: Vec<_> =
                self.splits.iter().zip(steps(at).map(|it| &it.predicted[..])).collect();
            significance(self.problem, &folds) > bar(self.problem)
        };
        let by_the_mean = || {
            let (best, enough) = curve.best_and_enough(self.min_gain, 1.0);
            (beats(curve.mean(best), curve.baseline) && follows(best)).then_some(enough)
        };
        // One wild test row can sink its fold's score, and the mean with it, at every size.
        let by_most_folds = || {
            let baselines: Vec<f64> = walks.iter().map(|walk| walk.baseline).collect();
            let (best, enough) = curve.floored(&baselines).best_and_enough(self.min_gain, 1.0);
            let scores = &curve.scores[best];
            let wins = scores.iter().zip(&baselines).filter(|(score, bar)| score > bar).count();
            let scored = scores.iter().filter(|score| !score.is_nan()).count();
            (2 * wins > scored && follows(best)).then_some(enough)
        };
        let enough = by_the_mean().or_else(by_most_folds);
        let (size, helps) = (curve.sizes[enough.unwrap_or(0)], enough.is_some());
        let met = steps(enough.unwrap_or(0)).map(|it| it.subset.clone());
        let subsets = met.filter(|subset| subset.len() == size).collect();
        Verdict { size, helps, curve: curve.points(self.judge), subsets }
    }
}

/// An estimator's scorer may be unable to score a constant, which then sets no bar.
fn beats(score: f64, baseline: f64) -> bool {
    !score.is_nan() && (baseline.is_nan() || score > baseline)
}
