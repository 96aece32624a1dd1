//! A finished simple model: a linear one or a small tree, which can be read and becomes a recipe.
//!
//! ```
//! use featsmith::generate::Model;
//! use featsmith::predictor::PredictorSettings;
//! use featsmith::{Context, Supervision, Table, Target};
//!
//! let table = Table::from_numbers([("age", vec![5.0, 12.0, 30.0, 70.0])])?;
//! let fares = Supervision::new(Target::Quantity(vec![1.0, 1.0, 3.0, 3.0]));
//! let settings = PredictorSettings { model: Model::Tree, ..PredictorSettings::default() };
//! let context = Context::default();
//! let recipe = settings.fit(&table, &fares, &context)?.recipe()?;
//! assert_eq!(recipe.transform(&table, &context)?.numbers(0)?.to_vec(), [1.0, 1.0, 3.0, 3.0]);
//! # Ok::<(), featsmith::Error>(())
//! ```

mod assess;
mod formulas;
mod rules;

pub use assess::{Assessment, ClassScore, Scores, Variant};
pub use rules::{Rule, Test};
use serde::{Deserialize, Serialize};

use crate::augment::{AugmentSettings, Design};
use crate::evidence::SMALL_TREE_DEPTH;
use crate::generate::Model;
use crate::models::{Encoding, Linear, MAX_LEVELS, Penalty, Ridge, Term};
use crate::supervision::pick;
use crate::{Column, Context, Error, Result, Supervision, Table, Target};

/// A deeper tree is not one to read.
const MAX_DEPTH: usize = 12;
/// A table whose columns and levels would make more cells than this is sampled.
const MAX_CELLS: usize = 50_000_000;
/// No table is sampled to fewer rows, however many its columns or levels.
const FEWEST_SAMPLED_ROWS: usize = 50_000;

/// How to fit a [`Predictor`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PredictorSettings {
    /// Ridge or logistic regression, or a tree.
    pub model: Model,
    /// The most tests on the way to a tree's prediction.
    pub max_depth: usize,
    /// Whether every class counts the same in training. Scores still count rows as they come.
    pub balanced: bool,
    /// The number of PV-sets to train on besides the rows.
    pub n_sets: usize,
    /// Decides the PV-sets and the folds.
    pub seed: u64,
}

impl Default for PredictorSettings {
    fn default() -> Self {
        let max_depth = SMALL_TREE_DEPTH;
        Self { model: Model::Linear, max_depth, balanced: false, n_sets: 0, seed: 0 }
    }
}

/// A fitted model. A missing number counts as its column's mean, and a new label as no label.
#[derive(Debug, Clone)]
pub struct Predictor {
    /// The numeric columns and the levels that it may use.
    pub encoding: Encoding,
    /// What it does with them.
    pub form: Form,
    /// The classes; none for a quantity.
    pub classes: Vec<String>,
    /// The number of rows trained on: fewer than the table's if it was sampled, more with PV-sets.
    pub rows: usize,
    /// How it was fitted.
    pub settings: PredictorSettings,
    /// The training table's columns, without its rows.
    columns: Table<'static>,
}

/// The two kinds of [`Predictor`].
#[derive(Debug, Clone)]
pub enum Form {
    /// On the standardised terms.
    Linear(Linear),
    /// In the columns' own units.
    Tree(Rule),
}

/// The rows followed by their PV-sets.
struct Augmented {
    table: Table<'static>,
    known: Supervision,
    /// The row that each was made from.
    sources: Vec<usize>,
    /// For ridge regression, which could not choose its own among near copies.
    penalty: Option<f64>,
}

impl PredictorSettings {
    /// Fits the model to all the rows, or to a sample of a very large table.
    pub fn fit(&self, table: &Table, known: &Supervision, context: &Context) -> Result<Predictor> {
        self.check(table, known, context)?;
        let levels = |column: &Column| match column {
            Column::Categorical(labels) => labels.levels.len(),
            _ => 0,
        };
        let width =
            table.width() + table.columns().iter().map(levels).sum::<usize>().min(MAX_LEVELS);
        let limit = (MAX_CELLS / width.max(1)).max(FEWEST_SAMPLED_ROWS);
        let sample = (table.rows() > limit).then(|| known.sample(limit, self.seed));
        let sample = sample.map(|rows| (table.take(&rows), known.take(&rows)));
        let (table, known) = sample.as_ref().map_or((table, known), |(rows, known)| (rows, known));
        let known = self.weighted(known.clone().with_copies_grouped(table));
        context.run(|| match self.n_sets {
            0 => self.fit_as_given(table, &known, None, context),
            _ => {
                let more = self.augmented(table, &known, context)?;
                self.fit_as_given(&more.table, &more.known, more.penalty, context)
            }
        })
    }

    fn check(&self, table: &Table, known: &Supervision, context: &Context) -> Result<()> {
        if !(1..=MAX_DEPTH).contains(&self.max_depth) {
            let rule = format!("from 1 to {MAX_DEPTH}");
            return Err(Error::setting("max_depth", rule, self.max_depth));
        }
        known.check(table)?;
        if let Target::Classes { labels, .. } = &known.target
            && let [only] = &labels[..]
        {
            return Err(Error::Data(format!(
                "the target is always '{only}', so there is nothing to predict"
            )));
        }
        table.check_finite(context)
    }

    fn weighted(&self, known: Supervision) -> Supervision {
        if self.balanced { known.with_balanced_classes() } else { known }
    }

    fn augmented(
        &self,
        table: &Table,
        known: &Supervision,
        context: &Context,
    ) -> Result<Augmented> {
        let settings =
            AugmentSettings { n_sets: self.n_sets, seed: self.seed, ..AugmentSettings::default() };
        let (response, groups) = (known.target.clone().into(), known.groups.clone());
        let augmenter =
            settings.fit(table, &Design { response, groups, ..Design::default() }, context)?;
        let penalty = match (self.model, &known.target) {
            (Model::Linear, Target::Quantity(_)) => {
                self.fit_as_given(table, known, None, context)?.penalty()
            }
            _ => None,
        };
        let penalty = penalty.map(|of_one_set| of_one_set * (1 + self.n_sets) as f64);
        let sources = augmenter.sources();
        let weights = known.weights.as_ref().map(|it| pick(it, &sources));
        let known = Supervision { weights, ..Supervision::new(known.target.take(&sources)) };
        Ok(Augmented { table: augmenter.resample(context)?.0, known, sources, penalty })
    }

    fn fit_as_given(
        &self,
        table: &Table,
        known: &Supervision,
        penalty: Option<f64>,
        context: &Context,
    ) -> Result<Predictor> {
        let (target, weights) = (&known.target, known.unit_weights());
        let (encoding, design) = Encoding::learn_with(table, &weights, self.model == Model::Tree)?;
        let form = match (self.model, target, penalty) {
            (Model::Linear, Target::Quantity(values), Some(it)) => Form::Linear(Linear::Ridge(
                Ridge::fit(&design, values, &weights, Penalty::Given(it))?,
            )),
            (Model::Linear, ..) => Form::Linear(Linear::fit(&design, known, context)?),
            (Model::Tree, ..) => {
                let growth =
                    rules::Growth { table, terms: &encoding.terms, design: &design, target };
                Form::Tree(growth.grow(&weights, self.max_depth, context)?)
            }
        };
        let classes = match target {
            Target::Classes { labels, .. } => labels.to_vec(),
            Target::Quantity(_) => Vec::new(),
        };
        let (rows, settings, columns) = (table.rows(), self.clone(), table.take(&[]));
        Ok(Predictor { encoding, form, classes, rows, settings, columns })
    }
}

impl Predictor {
    /// For a table with the training table's columns: a value for each row, or each row's
    /// probabilities, class after class.
    fn predict(&self, table: &Table) -> Result<Vec<f64>> {
        Ok(match &self.form {
            Form::Linear(model) => model.predict(&self.encoding.design(table)?),
            Form::Tree(rule) => {
                let leaves: Vec<_> = (0..table.rows()).map(|row| rule.leaf(table, row)).collect();
                let output = |k: usize| leaves.iter().map(move |leaf| leaf.value[k]);
                (0..rule.value.len()).flat_map(output).collect()
            }
        })
    }

    fn penalty(&self) -> Option<f64> {
        let Form::Linear(Linear::Ridge(ridge)) = &self.form else { return None };
        Some(ridge.penalty)
    }

    /// A term as people read it: its column's name, and its level if it has one.
    pub fn term_name(&self, term: &Term) -> String {
        let column = self.columns.name(term.column);
        term.level.as_ref().map_or(column.to_string(), |level| format!("{column} is {level}"))
    }
}
