//! Scoring subsets by cross-validation. Inside this module a higher score is always better.

mod lanes;
mod least_squares;
mod logistic;
mod moments;
mod split;

use least_squares::LeastSquares;
use logistic::LogisticFolds;
pub(super) use split::Split;

use super::model::Fit;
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

    /// The test score and predictions of a model of the columns that were fitted to `train`.
    pub fn hold_out(
        self,
        problem: &Problem,
        split: &Split,
        (train, fit): (&Problem, &Fit),
    ) -> Result<(f64, Vec<f64>)> {
        match self {
            Self::Native(measure) => {
                let predicted = fit.predict(train, problem, split)?;
                Ok((self.signed(split.score(measure, &predicted)), predicted))
            }
            Self::Estimator(it) => {
                it.predict(&pick(&problem.columns, &fit.subset), &split.in_table(problem))
            }
        }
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
    model: Model<'a>,
}

enum Model<'a> {
    LeastSquares(LeastSquares<'a>),
    Logistic(LogisticFolds<'a>),
    Estimator(&'a dyn Estimator, &'a Problem, &'a [Split]),
}

impl<'a> Scorer<'a> {
    pub fn new(judge: Judge<'a>, problem: &'a Problem, splits: &'a [Split]) -> Self {
        let model = match (judge, problem.target().task()) {
            (Judge::Estimator(estimator), _) => Model::Estimator(estimator, problem, splits),
            (Judge::Native(measure), Task::Regression) => {
                Model::LeastSquares(LeastSquares::new(problem, splits, measure))
            }
            (Judge::Native(measure), _) => {
                Model::Logistic(LogisticFolds::new(problem, splits, measure))
            }
        };
        Self { judge, model }
    }

    pub fn fitness(&mut self, subsets: &[Subset], context: &Context) -> Result<Vec<Fitness>> {
        let tied = |(score, loss): (f64, f64)| Fitness::new(self.judge.signed(score), -loss);
        let plain = |score| tied((score, 0.0));
        Ok(match &mut self.model {
            Model::LeastSquares(it) => {
                it.scores(subsets, context)?.into_iter().map(plain).collect()
            }
            Model::Logistic(it) => it.scores(subsets, context)?.into_iter().map(tied).collect(),
            Model::Estimator(estimator, problem, splits) => {
                let scores = fold_scores(*estimator, problem, splits, subsets)?;
                scores.into_iter().map(Measure::mean).map(plain).collect()
            }
        })
    }

    /// Roughly the nanoseconds that one core needs for a subset; `None` for an estimator.
    pub fn cost(&self, size: usize) -> Option<f64> {
        match &self.model {
            Model::LeastSquares(model) => Some(model.cost(size)),
            Model::Logistic(model) => Some(model.cost(size)),
            Model::Estimator(..) => None,
        }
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
