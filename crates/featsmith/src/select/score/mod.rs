//! Scoring subsets by cross-validation. Inside this module a higher score is always better.

mod binary;
mod lanes;
mod least_squares;
mod logistic;
mod series;
mod split;

use least_squares::LeastSquares;
pub(super) use split::Split;

use super::problem::Problem;
use super::space::Subset;
use crate::models::Measure;
use crate::supervision::{Fold, pick};
use crate::{Context, Error, Result, Task};

/// A model and a score of the caller's own. Rows and columns are those of the table, and a higher
/// score is better. No columns stand for a constant prediction, whose score may be NaN.
pub trait Estimator: Sync {
    /// For each subset, the test score of each fold; NaN where it is undefined.
    fn score(&self, subsets: &[Vec<usize>], folds: &[Fold]) -> Result<Vec<Vec<f64>>>;

    /// The test score of one fold, and the predictions as [`Measure::score`] takes them.
    fn predict(&self, subset: &[usize], fold: &Fold) -> Result<(f64, Vec<f64>)>;
}

/// What subsets are judged by.
#[derive(Clone, Copy)]
pub(super) enum Judge<'a> {
    /// Least squares or logistic regression.
    Native(Measure),
    Estimator(&'a dyn Estimator),
}

impl<'a> Judge<'a> {
    /// The default measure is R² or AUC, unless most test folds leave it undefined.
    pub fn new(
        measure: Option<Measure>,
        estimator: Option<&'a dyn Estimator>,
        problem: &Problem,
        splits: &[Split],
    ) -> Result<Self> {
        if let Some(estimator) = estimator {
            return Ok(Self::Estimator(estimator));
        }
        let defined = |measure| splits.iter().filter(|it| !it.baseline(measure).is_nan()).count();
        let (usual, fallback) = match problem.target().task() {
            Task::Regression => (Measure::R2, Measure::Rmse),
            _ => (Measure::Auc, Measure::LogLoss),
        };
        let default = || if 2 * defined(usual) > splits.len() { usual } else { fallback };
        let measure = measure.unwrap_or_else(default);
        measure.check(problem.target())?;
        if defined(measure) == 0 {
            return Err(Error::Data(format!(
                "{} is undefined, because the target is constant within each test fold; \
                 use larger folds, or score by {}",
                measure.name(),
                fallback.name()
            )));
        }
        Ok(Self::Native(measure))
    }

    pub fn measure(self) -> Option<Measure> {
        match self {
            Self::Native(measure) => Some(measure),
            Self::Estimator(_) => None,
        }
    }

    /// Turns a score into the measure's own sign, or back.
    pub fn signed(self, score: f64) -> f64 {
        if self.measure().is_none_or(Measure::higher_is_better) { score } else { -score }
    }

    /// The test score of a constant prediction.
    pub fn baseline(self, problem: &Problem, split: &Split) -> Result<f64> {
        match self {
            Self::Native(measure) => Ok(self.signed(split.baseline(measure))),
            Self::Estimator(it) => Ok(it.predict(&[], &split.in_table(problem))?.0),
        }
    }

    /// The test score and predictions of a model of `subset`.
    pub fn hold_out(
        self,
        problem: &Problem,
        split: &Split,
        subset: &[usize],
        context: &Context,
    ) -> Result<(f64, Vec<f64>)> {
        let measure = match self {
            Self::Native(measure) => measure,
            Self::Estimator(it) => {
                return it.predict(&pick(&problem.columns, subset), &split.in_table(problem));
            }
        };
        let predicted = match problem.target().task() {
            Task::Regression => least_squares::predict(problem, split, subset)?,
            _ => logistic::predict(problem, split, subset, &mut None, context)?,
        };
        Ok((self.signed(split.score(measure, &predicted)), predicted))
    }
}

/// A subset's mean score over the folds.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Fitness {
    pub score: f64,
    /// Decides among equal scores, which AUC and accuracy often give.
    tie_break: f64,
}

impl Fitness {
    fn new(score: f64, tie_break: f64) -> Self {
        let defined = |value: f64| if value.is_nan() { f64::NEG_INFINITY } else { value };
        Self { score: defined(score), tie_break: defined(tie_break) }
    }
}

/// Scores the subsets of one problem.
pub(super) struct Scorer<'a> {
    pub judge: Judge<'a>,
    problem: &'a Problem,
    splits: &'a [Split],
    least_squares: Option<LeastSquares<'a>>,
}

impl<'a> Scorer<'a> {
    pub fn new(judge: Judge<'a>, problem: &'a Problem, splits: &'a [Split]) -> Self {
        let measure = judge.measure().filter(|_| problem.target().task() == Task::Regression);
        let least_squares = measure.map(|measure| LeastSquares::new(problem, splits, measure));
        Self { judge, problem, splits, least_squares }
    }

    pub fn fitness(&mut self, subsets: &[Subset], context: &Context) -> Result<Vec<Fitness>> {
        let plain = |score| Fitness::new(self.judge.signed(score), 0.0);
        match (&mut self.least_squares, self.judge) {
            (Some(model), _) => {
                Ok(model.scores(subsets, context)?.into_iter().map(plain).collect())
            }
            (None, Judge::Native(measure)) => {
                let scores =
                    logistic::scores(self.problem, self.splits, subsets, measure, context)?;
                let fitness =
                    |(score, loss): (f64, f64)| Fitness::new(self.judge.signed(score), -loss);
                Ok(scores.into_iter().map(fitness).collect())
            }
            (None, Judge::Estimator(estimator)) => {
                let scores = fold_scores(estimator, self.problem, self.splits, subsets)?;
                Ok(scores.into_iter().map(Measure::mean).map(plain).collect())
            }
        }
    }

    /// Roughly the nanoseconds that one core needs for a subset; `None` for an estimator.
    pub fn cost(&self, size: usize) -> Option<f64> {
        self.judge.measure()?;
        let cells = self.splits.len() * self.problem.height() * (size + 4);
        Some(match (&self.least_squares, self.problem.target().class_count()) {
            (Some(model), _) => model.cost(size),
            (None, Some(classes @ 3..)) => (cells * classes * (20 + size / 4)) as f64 / 4.0,
            (None, _) => (cells * (60 + size)) as f64 / 32.0,
        })
    }
}

/// The estimator's score of each subset on each split.
pub(super) fn fold_scores(
    estimator: &dyn Estimator,
    problem: &Problem,
    splits: &[Split],
    subsets: &[Subset],
) -> Result<Vec<Vec<f64>>> {
    let subsets: Vec<_> = subsets.iter().map(|subset| pick(&problem.columns, subset)).collect();
    let folds: Vec<_> = splits.iter().map(|split| split.in_table(problem)).collect();
    let scores = estimator.score(&subsets, &folds)?;
    match scores.len() == subsets.len() && scores.iter().all(|it| it.len() == folds.len()) {
        true => Ok(scores),
        false => Err(Error::Data("the estimator must give one score per subset and fold".into())),
    }
}
