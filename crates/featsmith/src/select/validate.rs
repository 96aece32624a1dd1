//! How many columns to take, and whether any help, judged on rows that the choosing never saw.
//!
//! A search's own score cannot say: among enough subsets of noise, some always score well.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use serde::Serialize;

use super::association::significance;
use super::problem::Problem;
use super::score::{Judge, Split};
use crate::clock::Clock;
use crate::models::Measure;
use crate::{Context, Result};

/// The share of the whole gain that a column must earn, unless the user sets another.
pub(super) const DEFAULT_MIN_GAIN: f64 = 0.002;
/// With this many standard deviations of evidence to spare, the other folds need not be asked.
const CLEAR: f64 = 1.0;
/// A quick look learns from about this many rows.
const GLANCE: usize = 400;

/// The cross-validated score of one subset size.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct SizeScore {
    /// The number of columns; 0 is the constant prediction.
    pub size: usize,
    /// The mean over folds.
    pub score: f64,
}

/// Takes a subset, and says whether to go on to the next.
pub(super) type Visit<'a> = &'a mut dyn FnMut(&[usize]) -> Result<bool>;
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
}

impl Verdict {
    /// The verdict on a size that the user gave.
    pub fn of_size(size: usize, helps: bool) -> Self {
        Self { size, helps, curve: Vec::new() }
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
    size: usize,
    score: f64,
    predicted: Vec<f64>,
}

impl Validation<'_> {
    /// Whether the first fold alone puts it beyond doubt that some subset on the path helps.
    pub fn is_clear(&self, path: Path) -> Result<bool> {
        let split = &self.splits[0];
        let rows = split.train.rows.iter().step_by(split.train.rows.len().div_ceil(GLANCE));
        let train = self.problem.take(&rows.copied().collect::<Vec<_>>())?;
        Ok(self.walk_from(&train, split, path, true, &Clock::start(self.context, None))?.clear)
    }

    /// The evidence, in standard deviations, that counts as help. A column that follows the target by
    /// luck in all rows is chosen in every fold and passes for held-out evidence, so the bar rises
    /// as the luckiest of the columns does.
    fn significant(&self) -> f64 {
        (8.0 + 2.0 * crate::simd::ln(self.problem.width() as f64)).sqrt()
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
        path(train, clock, &mut |subset| {
            let (score, predicted) =
                self.judge.hold_out(self.problem, split, subset, self.context)?;
            walk.clear = until_clear
                && beats(score, baseline)
                && significance(self.problem, &[(split, &predicted)]) > self.significant() + CLEAR;
            walk.steps.push(Step { size: subset.len(), score, predicted });
            let (leader, at) = (&walk.steps[best], walk.steps.len() - 1);
            let price = self.min_gain * (leader.score - baseline).max(0.0);
            if score > leader.score + price * (subset.len() - leader.size) as f64 {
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
            sizes: (0..length).map(|at| steps(at).map(|it| it.size).max().unwrap_or(0)).collect(),
            scores: (0..length).map(|at| steps(at).map(|it| it.score).collect()).collect(),
        };
        let follows = |at: usize| {
            let folds: Vec<_> =
                self.splits.iter().zip(steps(at).map(|it| &it.predicted[..])).collect();
            significance(self.problem, &folds) > self.significant()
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
        Verdict { size, helps, curve: curve.points(self.judge) }
    }
}

/// An estimator's scorer may be unable to score a constant, which then sets no bar.
fn beats(score: f64, baseline: f64) -> bool {
    !score.is_nan() && (baseline.is_nan() || score > baseline)
}

/// The score of each fold at each of some rising sizes.
#[derive(Default)]
pub(super) struct Curve {
    pub baseline: f64,
    pub sizes: Vec<usize>,
    pub scores: Vec<Vec<f64>>,
}

impl Curve {
    fn mean(&self, at: usize) -> f64 {
        Measure::mean(self.scores[at].iter().copied())
    }

    /// The curve on which no fold does worse than its own baseline.
    fn floored(&self, baselines: &[f64]) -> Self {
        let floor = |(&score, &bar): (&f64, &f64)| if score < bar { bar } else { score };
        let floored = |scores: &Vec<f64>| scores.iter().zip(baselines).map(floor).collect();
        let scores = self.scores.iter().map(floored).collect();
        Self { baseline: self.baseline, sizes: self.sizes.clone(), scores }
    }

    /// The step that is best when each column must earn `min_gain` of the whole gain over the
    /// baseline, and the first that is within `errors` standard errors of it.
    pub fn best_and_enough(&self, min_gain: f64, errors: f64) -> (usize, usize) {
        let steps = 0..self.sizes.len();
        let top = steps.clone().map(|at| self.mean(at)).fold(f64::NEG_INFINITY, f64::max);
        let bottom = if self.baseline.is_nan() { self.mean(0) } else { self.baseline };
        let price = min_gain * (top - bottom).max(0.0);
        let worth = |at: usize| (self.mean(at) - price * self.sizes[at] as f64).max(f64::MIN);
        let best = steps.fold(0, |best, at| if worth(at) > worth(best) { at } else { best });
        let error = |at: usize| {
            let gaps = self.scores[best].iter().zip(&self.scores[at]).map(|(a, b)| a - b);
            let mean = Measure::mean(gaps.clone());
            let variance = Measure::mean(gaps.clone().map(|gap| (gap - mean).powi(2)));
            (variance / (gaps.filter(|gap| !gap.is_nan()).count().max(2) - 1) as f64).sqrt()
        };
        (best, (0..best).find(|&at| worth(best) - worth(at) <= errors * error(at)).unwrap_or(best))
    }

    pub fn points(&self, judge: Judge) -> Vec<SizeScore> {
        let means = self.sizes.iter().enumerate().map(|(at, &size)| (size, self.mean(at)));
        let point = |(size, score)| SizeScore { size, score: judge.signed(score) };
        [(0, self.baseline)].into_iter().chain(means).map(point).collect()
    }
}
