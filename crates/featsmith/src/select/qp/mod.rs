//! Quadratic-programming selection, after Katrutsa and Strijov, in Isachenko's form.

mod programme;
mod simplex;
mod spectrum;

use programme::Ranking;
use serde::{Deserialize, Serialize};

use super::problem::Problem;
use super::score::{Judge, Split};
use super::setup::{Setup, Wishes};
use super::validate::{Validation, Verdict, Visit};
use super::{Choice, Diagnostics, Estimator, Stability};
use crate::clock::Clock;
use crate::models::Measure;
use crate::recipe::Step;
use crate::{Context, Error, Recipe, Result, Supervision, Table};

/// How the dependence of two columns is measured.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Dependence {
    /// The absolute correlation; with a class target, the correlation ratio.
    #[default]
    Correlation,
    /// The normalised mutual information of binned values.
    MutualInformation,
}

/// Weights `a` on the simplex that minimise `(1 − α)·aᵀQa − α·bᵀa` rank the columns.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct QpSettings {
    /// How many columns to return; by default `threshold` or cross-validation decides.
    pub n_features: Option<usize>,
    /// Return the columns whose weight exceeds this, and at least one.
    pub threshold: Option<f64>,
    /// The most that cross-validation may choose; by default 100, or half the rows.
    pub max_features: Option<usize>,
    /// The share of the gain over a constant prediction that each column must earn.
    pub min_gain: f64,
    /// `Q`, between columns.
    pub similarity: Dependence,
    /// `b`, between a column and the target.
    pub relevance: Dependence,
    /// From 0 to 1; by default `mean(Q) / (mean(Q) + mean(b))`.
    pub alpha: Option<f64>,
    /// What cross-validation measures; by default AUC or R².
    pub scoring: Option<Measure>,
    /// Columns that must stay. They count towards `n_features`.
    pub keep: Vec<String>,
    /// Only this many columns, the most relevant, enter the programme.
    pub max_candidates: usize,
    /// A taller table is sampled; by default the limit suits the model.
    pub max_rows: Option<usize>,
    /// The resamples that measure stability; none by default.
    pub n_resamples: usize,
    /// Decides the folds and samples.
    pub seed: u64,
}

impl Default for QpSettings {
    fn default() -> Self {
        Self {
            n_features: None,
            threshold: None,
            max_features: None,
            min_gain: super::validate::DEFAULT_MIN_GAIN,
            similarity: Dependence::Correlation,
            relevance: Dependence::Correlation,
            alpha: None,
            scoring: None,
            keep: Vec::new(),
            max_candidates: 5000,
            max_rows: None,
            n_resamples: 0,
            seed: 0,
        }
    }
}

/// The result of [`QpSettings::fit`].
#[derive(Debug, Clone, Serialize)]
pub struct QpSelection {
    /// Keeps the chosen columns.
    #[serde(skip)]
    pub recipe: Recipe,
    /// The chosen columns, and what is known of them.
    #[serde(flatten)]
    pub choice: Choice,
    /// The weight of each column of the table; zero for constants, copies and text.
    pub weights: Vec<f64>,
    /// The relevance of each column of the table.
    pub relevance: Vec<f64>,
    /// The numeric and boolean columns, best first.
    pub ranking: Vec<usize>,
    /// The α that was used.
    pub alpha: f64,
    /// What was added to the diagonal of `Q` to make the programme convex.
    pub shift: f64,
    /// The minimum that was reached.
    pub objective: f64,
}

impl QpSettings {
    /// Ranks the columns and takes the best.
    pub fn fit(
        &self,
        table: &Table,
        supervision: &Supervision,
        context: &Context,
    ) -> Result<QpSelection> {
        self.fit_with(table, supervision, None, context)
    }

    /// Like [`QpSettings::fit`]; an `estimator` does the cross-validation in place of a linear model.
    pub fn fit_with(
        &self,
        table: &Table,
        supervision: &Supervision,
        estimator: Option<&dyn Estimator>,
        context: &Context,
    ) -> Result<QpSelection> {
        self.check()?;
        context.run(|| {
            let setup = self.wishes().set_up(table, supervision, estimator.is_some(), context)?;
            self.select(table, setup, estimator, context)
        })
    }

    fn select(
        &self,
        table: &Table,
        mut setup: Setup,
        estimator: Option<&dyn Estimator>,
        context: &Context,
    ) -> Result<QpSelection> {
        let Setup { problem, space, ladder, size, .. } = &setup;
        let splits = &Split::all(problem, self.seed)?;
        let judge = Judge::new(self.scoring, estimator, problem, splits)?;
        let rank = |problem: &Problem| Ranking::new(problem, space.kept(), self, context);
        context.report("weighing the columns", 0, 1)?;
        let ranking = rank(problem)?;

        let path = |train: &Problem, _: &Clock, visit: Visit| {
            let ranking = rank(train)?;
            for &size in ladder {
                if !visit(&ranking.first(size))? {
                    break;
                }
            }
            Ok(())
        };
        let validation = Validation { problem, splits, judge, min_gain: self.min_gain, context };
        let verdict = match self.threshold.map(|it| ranking.count_above(it)).or(*size) {
            Some(size) => {
                Verdict::of_size(size, validation.helps(&path, &Clock::start(context, None))?)
            }
            None => validation.size(&path, &Clock::start(context, None))?,
        };
        let size = verdict.size;
        let again = |problem: &Problem, _| Ok(rank(problem)?.first(size));
        let stability = Stability::measure(
            problem,
            table.width(),
            (self.n_resamples, self.seed),
            context,
            again,
        )?;
        if ranking.screened {
            let count = self.max_candidates;
            setup.notes.push(format!("Only the {count} most relevant columns were weighed."));
        }
        let subset = ranking.first(size);
        let diagnostics = Diagnostics::new(&setup.problem, &subset, context)?;
        let choice = Choice::new(table, &setup, judge, (&subset, diagnostics), verdict);
        let columns = &setup.problem.columns;
        let spread_out = |values: &[f64]| {
            let mut all = vec![0.0; table.width()];
            columns.iter().zip(values).for_each(|(&j, &value)| all[j] = value);
            all
        };
        Ok(QpSelection {
            recipe: choice.recipe(table, Step::new("qp", self, true))?,
            choice: Choice { stability, ..choice },
            weights: spread_out(&ranking.weights),
            relevance: spread_out(&ranking.relevance),
            ranking: crate::supervision::pick(columns, &ranking.order),
            alpha: ranking.alpha,
            shift: ranking.shift,
            objective: ranking.objective,
        })
    }

    fn check(&self) -> Result<()> {
        for (name, value) in [("alpha", self.alpha), ("threshold", self.threshold)] {
            if let Some(value) = value.filter(|value| !(0.0..=1.0).contains(value)) {
                return Err(Error::setting(name, "from 0 to 1", value));
            }
        }
        if let (Some(threshold), Some(_)) = (self.threshold, self.n_features) {
            return Err(Error::setting(
                "threshold",
                "left out when n_features is given",
                threshold,
            ));
        }
        match self.max_candidates {
            0 => Err(Error::setting("max_candidates", "at least 1", 0)),
            _ => Ok(()),
        }
    }

    fn wishes(&self) -> Wishes<'_> {
        Wishes {
            n_features: self.n_features,
            max_features: self.max_features,
            min_gain: self.min_gain,
            keep: &self.keep,
            together: &[],
            max_rows: self.max_rows,
            resamples: self.n_resamples,
            seed: self.seed,
        }
    }
}
