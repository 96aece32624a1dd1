//! Quadratic-programming selection, after Katrutsa and Strijov, in Isachenko's form.

mod programme;
mod ranking;
mod settings;
mod simplex;
mod spectrum;

use programme::Programme;
use ranking::Ranking;
use serde::Serialize;
pub use settings::{Dependence, QpSettings};

use super::guide::Guide;
use super::problem::Problem;
use super::score::{Judge, Split};
use super::setup::Setup;
use super::validate::{Validation, Verdict, Visit};
use super::{Choice, Diagnostics, Estimator, Stability};
use crate::clock::Clock;
use crate::recipe::Step;
use crate::{Context, Recipe, Result, Supervision, Table};

/// The folds only choose the size, for which they weigh at most this many columns.
const CANDIDATES_IN_FOLDS: usize = 2000;
/// About how many columns a ranking brings into a fit.
const VISITS: usize = 16;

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
        let Setup { problem, space, size, .. } = &setup;
        let splits = &Split::all(problem, self.seed)?;
        let judge = Judge::new(self.scoring, estimator, problem, splits)?;
        let rank = |problem: &Problem, guide: &Guide, candidates: usize| {
            let programme = Programme::solve(problem, space.kept(), candidates, self, context)?;
            Ok((Ranking::new(&programme, space.kept(), self, guide)?, programme))
        };
        context.report("weighing the columns", 0, 1)?;
        let guide = &mut Guide::new(problem, space, VISITS, context)?;

        let path = |train: &Problem, _: &Clock, visit: Visit| {
            let guide = &mut Guide::new(train, space, VISITS, context)?;
            let (mut ranking, _) =
                rank(train, guide, self.max_candidates.min(CANDIDATES_IN_FOLDS))?;
            setup.climb(guide.start()?, visit, |fit, size| {
                ranking.settle(size, guide, fit)?;
                guide.fit(ranking.first(size), Some(fit))
            })
        };
        let validation = Validation { problem, splits, judge, min_gain: self.min_gain, context };
        let clock = &Clock::start(context);
        let validate = || match self.threshold.is_some() || size.is_some() {
            true => validation.helps(&path, clock).map(|helps| Verdict::of_size(0, helps)),
            false => validation.size(&path, clock),
        };
        let (ranked, verdict) = rayon::join(|| rank(problem, guide, self.max_candidates), validate);
        let ((mut ranking, programme), verdict) = (ranked?, verdict?);
        let counted = self.threshold.map(|it| ranking.count_above(it, &programme));
        let size = counted.or(*size).unwrap_or(verdict.size);
        ranking.settle(size, guide, &guide.start()?)?;
        let again = |problem: &Problem, _| {
            let guide = &mut Guide::new(problem, space, VISITS, context)?;
            let (mut ranking, _) = rank(problem, guide, self.max_candidates)?;
            ranking.settle(size, guide, &guide.start()?)?;
            Ok(ranking.first(size))
        };
        let stability = Stability::measure(
            problem,
            table.width(),
            (self.n_resamples, self.seed),
            context,
            again,
        )?;
        if programme.screened {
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
            weights: spread_out(&programme.weights),
            relevance: spread_out(&programme.relevance),
            ranking: crate::supervision::pick(columns, &ranking.order),
            alpha: programme.alpha,
            shift: programme.shift,
            objective: programme.objective,
        })
    }
}
