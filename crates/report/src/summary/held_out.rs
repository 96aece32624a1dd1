//! Scores on rows that the step never saw, and what they amount to.

use std::collections::BTreeSet;

use featsmith::evidence::{Evidence, Learner, Trial};
use featsmith::{Context, Error, Formula, Recipe, Result, Supervision, Table, chain};

use crate::text;

/// A step that makes more columns than this is not scored unasked.
const MOST_COLUMNS: usize = 5_000;

/// A step's cross-validated scores, or why there are none.
#[derive(Debug, Clone)]
pub enum HeldOut {
    /// The scores.
    Scores(Evidence),
    /// The reason, as a clause.
    Absent(String),
}

impl From<Option<Evidence>> for HeldOut {
    fn from(evidence: Option<Evidence>) -> Self {
        evidence.map_or(Self::Absent("the step was not cross-validated".into()), Self::Scores)
    }
}

impl HeldOut {
    /// Fits `step` again in each fold of `trial`. A fold that cannot be fitted is no error.
    pub fn measure(
        step: &Recipe,
        trial: &Trial,
        table: &Table,
        supervision: &Supervision,
        context: &Context,
    ) -> Result<Self> {
        if step.width() > MOST_COLUMNS.max(2 * step.inputs().names.len()) {
            let limit = text::whole(MOST_COLUMNS);
            return Ok(Self::Absent(format!("the step makes more than {limit} columns")));
        }
        let learn: Learner = &|table, known, context| chain::refit(step, table, known, context);
        match trial.run(table, supervision, learn, context) {
            Ok(evidence) => Ok(Self::Scores(evidence)),
            Err(fatal @ (Error::Interrupted | Error::Infinite { .. })) => Err(fatal),
            Err(cause) => Ok(Self::Absent(format!("within a fold, {cause}"))),
        }
    }

    pub(crate) fn evidence(&self) -> Option<&Evidence> {
        match self {
            Self::Scores(evidence) => Some(evidence),
            Self::Absent(_) => None,
        }
    }
}

/// The number of folds whose own search made a formula of the same columns as `formula`.
pub fn folds_with_like(evidence: &Evidence, formula: &Formula, inputs: &[String]) -> usize {
    let columns = |formula: &Formula, names: &[String]| -> BTreeSet<String> {
        formula.columns().into_iter().map(|j| names[j].clone()).collect()
    };
    let wanted = columns(formula, inputs);
    let has_like = |recipe: &Recipe| {
        let mut computed = recipe.formulas().filter(|it| !matches!(it, Formula::Column(_)));
        computed.any(|it| columns(&it, &recipe.inputs().names) == wanted)
    };
    evidence.folds.iter().filter(|fold| has_like(&fold.recipe)).count()
}
