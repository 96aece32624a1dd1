//! The search for a few formulas that help a linear model or a tree.
//!
//! Both searches work in rounds. A round screens simple formulas against what the model still gets
//! wrong, evolves the best into deeper ones, and keeps the winner if it gains more than a formula
//! of its complexity could by chance.

mod constants;
mod evaluate;
mod evolve;
mod finish;
mod gene;
mod linear;
mod problem;
mod screen;
mod seeds;
mod space;
#[cfg(test)]
mod tests;
mod tree;
mod variation;

pub use gene::MAX_NODES;
use serde::{Deserialize, Serialize};
pub use space::Operator;

use self::finish::Outcome;
use self::problem::Problem;
use super::Model;
use crate::clock::Clock;
use crate::recipe::Step;
use crate::{Context, Error, Formula, Recipe, Result, Supervision, Table, Task};

/// How to search.
///
/// ```
/// use featsmith::{Context, Supervision, Table, Target, generate::SearchSettings};
///
/// let column = |step: usize| (0..300).map(|i| 1.0 + (i * step % 101) as f64 / 25.0).collect();
/// let (mass, height): (Vec<f64>, Vec<f64>) = (column(37), column(59));
/// let index = mass.iter().zip(&height).map(|(m, h)| m / (h * h)).collect();
/// let table = Table::from_numbers([("mass", mass), ("height", height)])?;
///
/// let supervision = Supervision::new(Target::Quantity(index));
/// let search = SearchSettings::default().fit(&table, &supervision, &Context::default())?;
/// assert_eq!(search.found[0].formula.name(&table.names()), "mass / height^2");
/// # Ok::<(), featsmith::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SearchSettings {
    /// The model that the formulas are for.
    pub model: Model,
    /// The most formulas to return, counting those of `start_from`.
    pub max_features: usize,
    /// Trades time for depth: time grows about in proportion. 0 tries only simple formulas.
    pub effort: f64,
    /// The operators that formulas may use.
    pub operators: Vec<Operator>,
    /// The most columns, constants and operators in one formula, up to [`MAX_NODES`].
    pub max_nodes: usize,
    /// Formulas that are always returned, and that the search builds on.
    pub start_from: Vec<String>,
    /// Whether to bound each formula, so that one wild row cannot wreck a model.
    pub bounds: bool,
    /// Whether the formulas' values must fit in `f32`.
    pub single_precision: bool,
    /// Seconds after which the best result so far is returned.
    pub time_limit: Option<f64>,
    /// Decides everything random.
    pub seed: u64,
}

impl Default for SearchSettings {
    fn default() -> Self {
        Self {
            model: Model::Linear,
            max_features: 30,
            effort: 1.0,
            operators: Operator::ALL.map(|(operator, ..)| operator).into(),
            max_nodes: MAX_NODES,
            start_from: Vec::new(),
            bounds: true,
            single_precision: false,
            time_limit: None,
            seed: 0,
        }
    }
}

/// The result of a search.
#[derive(Debug, Clone)]
pub struct Search {
    /// The table's columns, followed by the formulas.
    pub recipe: Recipe,
    /// The formulas in the recipe's order: the user's own, then the others, best first.
    pub found: Vec<Found>,
    /// Classification or regression.
    pub task: Task,
    /// The number of rows that were searched; fewer than the table's if it was sampled.
    pub rows: usize,
    /// Whether the time limit stopped the search.
    pub timed_out: bool,
}

/// One formula of a search.
#[derive(Debug, Clone, PartialEq)]
pub struct Found {
    /// With its fill and bounds.
    pub formula: Formula,
    /// The share of the target's variation (squared error or log-loss) that it added in the
    /// training rows. The search optimised it, so it is no evidence. `None` for the user's own.
    pub gain: Option<f64>,
}

impl SearchSettings {
    /// Searches `table` for formulas that help to predict the target.
    pub fn fit(
        &self,
        table: &Table,
        supervision: &Supervision,
        context: &Context,
    ) -> Result<Search> {
        self.check()?;
        supervision.check(table)?;
        let clock = Clock::with_limit(context, self.time_limit)?;
        let step = Step::new("search", self, true);
        let recipe = |found: &[Found]| {
            Recipe::extending(table, found.iter().map(|it| it.formula.clone().into()), step.clone())
        };
        context.run(|| {
            table.check_finite(context)?;
            let mut found = self.own_formulas(table, context)?;
            let (start, room) = (recipe(&found)?, self.max_features - found.len());
            let attempt = |supervision: &Supervision| {
                let problem = Problem::new(&start, table, supervision, self, &clock)?;
                let outcome = match self.model {
                    _ if problem.is_empty() => Outcome::default(),
                    Model::Linear => linear::search(&problem, room)?,
                    Model::Tree => tree::search(&problem, room)?,
                };
                Ok::<_, Error>((problem, outcome))
            };
            let (mut problem, mut outcome) = attempt(supervision)?;
            // A few wild targets can hide everything else. They may also be the point, so the rest
            // only decide if they show a law or the whole shows nothing.
            if !outcome.is_law
                && let Some(tame) = problem::without_wild_targets(supervision, &problem)
            {
                let second = attempt(&tame)?;
                if second.1.is_law || outcome.choices.is_empty() {
                    (problem, outcome) = second;
                }
            }
            let mut choices = outcome.choices;
            choices.sort_by(|a, b| b.gain.total_cmp(&a.gain));
            for choice in choices {
                let formula = problem.space.formula(&choice.gene);
                let formula = finish::finished(formula, choice, table, self, context)?;
                found.push(Found { formula, gain: Some(choice.gain) });
            }
            let (task, rows) = (supervision.target.task(), problem.rows());
            Ok(Search { recipe: recipe(&found)?, found, task, rows, timed_out: clock.timed_out() })
        })
    }

    fn own_formulas(&self, table: &Table, context: &Context) -> Result<Vec<Found>> {
        let read = |text: &String| match Formula::parse(text, &table.names())? {
            Formula::Column(_) => {
                Err(Error::setting("start_from", "formulas, not plain columns", text))
            }
            formula => Ok(Found { formula: finish::filled(formula, table, context)?, gain: None }),
        };
        let mut found: Vec<Found> = Vec::new();
        for formula in self.start_from.iter().map(read) {
            found.extend(Some(formula?).filter(|it| !found.contains(it)));
        }
        Ok(found)
    }

    fn check(&self) -> Result<()> {
        let least = self.start_from.len().max(1);
        if !(least..=1000).contains(&self.max_features) {
            return Err(Error::setting(
                "max_features",
                format!("from {least} to 1000"),
                self.max_features,
            ));
        }
        if !(0.0..=1000.0).contains(&self.effort) {
            return Err(Error::setting("effort", "from 0 to 1000", self.effort));
        }
        if !(2..=MAX_NODES).contains(&self.max_nodes) {
            return Err(Error::setting(
                "max_nodes",
                format!("from 2 to {MAX_NODES}"),
                self.max_nodes,
            ));
        }
        if self.operators.is_empty() {
            return Err(Error::setting("operators", "at least one", "none"));
        }
        Ok(())
    }
}
