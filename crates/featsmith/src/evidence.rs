//! Whether a step helps, measured on rows that no part of it saw.

use serde::Serialize;

use crate::generate::Model;
use crate::held_out::{Division, in_each_fold};
use crate::models::{Encoding, Linear, Measure, Tree};
use crate::{Context, Recipe, Result, Supervision, Table, Task};

/// The depth of the small tree that is scored.
pub const SMALL_TREE_DEPTH: usize = 4;

/// A model's cross-validated scores without and with a step.
#[derive(Debug, Clone, Serialize)]
pub struct Evidence {
    /// What was fitted: ridge or logistic regression, or a tree.
    pub model: Model,
    /// What was scored.
    pub measure: Measure,
    /// The number of rows used; fewer than the table's if it was sampled.
    pub rows: usize,
    /// The result of each fold.
    pub folds: Vec<FoldEvidence>,
}

/// One fold's result.
#[derive(Debug, Clone, Serialize)]
pub struct FoldEvidence {
    /// Without the step, but with any earlier ones.
    pub before: Outcome,
    /// With the step.
    pub after: Outcome,
    /// The whole chain as it was learnt from this fold's training rows.
    #[serde(skip)]
    pub recipe: Recipe,
}

/// How one model did on held-out rows.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Outcome {
    /// The score of the linear model or the small tree; NaN if this fold leaves it undefined.
    pub score: f64,
    /// For trees, the one grown until its leaves are pure.
    pub full_tree: Option<FullTree>,
}

/// A tree grown until its leaves are pure.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct FullTree {
    /// Its held-out score.
    pub score: f64,
    /// Its size.
    pub nodes: usize,
}

impl Evidence {
    /// The number of folds whose recipe has a formula with this name.
    pub fn folds_with(&self, name: &str) -> usize {
        let has =
            |recipe: &Recipe| recipe.formulas().any(|it| it.name(&recipe.inputs().names) == name);
        self.folds.iter().filter(|fold| has(&fold.recipe)).count()
    }

    /// The mean over folds of `figure`, without and with the step.
    pub fn means(&self, figure: impl Fn(&Outcome) -> f64) -> (f64, f64) {
        (
            Measure::mean(self.folds.iter().map(|fold| figure(&fold.before))),
            Measure::mean(self.folds.iter().map(|fold| figure(&fold.after))),
        )
    }
}

/// Fits a step to training rows.
pub type Learner<'a> = &'a (dyn Fn(&Table, &Supervision, &Context) -> Result<Recipe> + Sync);

/// How to gather [`Evidence`].
#[derive(Debug, Clone, Default)]
pub struct Trial<'a> {
    /// The model to judge by.
    pub model: Model,
    /// By default R² or macro-F1.
    pub measure: Option<Measure>,
    /// Steps that come before the one on trial. They are fitted again in each fold.
    pub earlier: Option<&'a Recipe>,
    /// Decides the folds.
    pub seed: u64,
}

impl Trial<'_> {
    /// Cross-validates around the whole of `learn`. `table` is the input of the earliest step.
    pub fn run(
        &self,
        table: &Table,
        supervision: &Supervision,
        learn: Learner,
        context: &Context,
    ) -> Result<Evidence> {
        supervision.check(table)?;
        table.check_finite(context)?;
        let measure = self.measure.unwrap_or(match supervision.target.task() {
            Task::Regression => Measure::R2,
            _ => Measure::MacroF1,
        });
        measure.check(&supervision.target)?;
        let judge = |division, context: &Context| self.judge(division, measure, learn, context);
        let (folds, rows) =
            in_each_fold((table, supervision), self.earlier, self.seed, context, judge)?;
        Ok(Evidence { model: self.model, measure, rows, folds })
    }

    fn judge(
        &self,
        mut division: Division,
        measure: Measure,
        learn: Learner,
        context: &Context,
    ) -> Result<FoldEvidence> {
        let earlier = self.earlier.map(|it| division.prepare(it, context)).transpose()?;
        let Division { train, known, test, held_out } = division;
        let step = learn(&train, &known, context)?;
        let (weights, test_weights) = (known.unit_weights(), held_out.unit_weights());
        let score =
            |predicted: Vec<f64>| measure.score(&held_out.target, &predicted, &test_weights);
        let outcome = |train: &Table, test: &Table| {
            let (encoding, design) = Encoding::learn(train, &weights)?;
            let test = encoding.design(test)?;
            Ok(match self.model {
                Model::Linear => {
                    let model = Linear::fit(&design, &known, context)?;
                    Outcome { score: score(model.predict(&test)), full_tree: None }
                }
                Model::Tree => {
                    let tree = Tree::fit(&design, &known.target, &weights, usize::MAX, context)?;
                    let full = FullTree {
                        score: score(tree.predict(&test, usize::MAX)),
                        nodes: tree.nodes.len(),
                    };
                    Outcome {
                        score: score(tree.predict(&test, SMALL_TREE_DEPTH)),
                        full_tree: Some(full),
                    }
                }
            })
        };
        Ok(FoldEvidence {
            before: outcome(&train, &test)?,
            after: outcome(&step.transform(&train, context)?, &step.transform(&test, context)?)?,
            recipe: match earlier {
                Some(earlier) => earlier.then(&step)?,
                None => step,
            },
        })
    }
}
