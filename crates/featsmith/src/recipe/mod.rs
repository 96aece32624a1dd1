//! Recipes: ordered lists of named formulas, which every column-changing step learns.

mod apply;
mod compose;
mod edit;
pub mod export;
pub mod graph;
mod job;
mod json;
mod kernels;
mod machine;
mod names;
mod pairs;
mod program;
#[cfg(test)]
mod tests;

use std::sync::{Arc, OnceLock};

pub use apply::{Counts, Outputs};
pub use json::{FORMAT_VERSION, MAX_RECIPE_BYTES};
pub use pairs::{PairOperation, Pairs};
use serde::{Deserialize, Serialize};

use crate::memory::readable_count;
use crate::table::{NameIndex, Names};
use crate::{Error, Formula, Result, Table};

/// The most columns that a recipe may produce.
pub const MAX_OUTPUTS: usize = 10_000_000;

/// One or more output columns of a recipe.
#[derive(Debug, Clone, PartialEq)]
pub enum Entry {
    /// One column. A bare [`Formula::Column`] passes that input through, whatever its type.
    Single {
        /// What is computed.
        formula: Formula,
        /// A name to use instead of the formula's own.
        name: Option<String>,
    },
    /// Operations on every pair of some operands.
    Pairs(Pairs),
}

impl From<Formula> for Entry {
    fn from(formula: Formula) -> Self {
        Self::Single { formula, name: None }
    }
}

impl Entry {
    /// The number of columns that the entry produces.
    pub fn width(&self) -> usize {
        match self {
            Self::Single { .. } => 1,
            Self::Pairs(pairs) => pairs.width(),
        }
    }

    /// The input column that the entry passes through, if that is all it does.
    pub fn passed_through(&self) -> Option<usize> {
        match self {
            Self::Single { formula: Formula::Column(j), .. } => Some(*j),
            _ => None,
        }
    }

    /// At least the length of all its columns' names, or of their `full` forms.
    fn text_bytes(&self, inputs: &[String], full: bool) -> f64 {
        let stored: usize = self.stored().iter().map(|it| it.text_bytes(inputs, full)).sum();
        match self {
            Self::Single { .. } => stored as f64,
            Self::Pairs(pairs) => {
                let operand = stored as f64 / pairs.operands.len().max(1) as f64;
                pairs.width() as f64 * (2.0 * operand + 16.0)
            }
        }
    }

    /// The formulas that are stored: the one, or a block's operands.
    fn stored(&self) -> &[Formula] {
        match self {
            Self::Single { formula, .. } => std::slice::from_ref(formula),
            Self::Pairs(pairs) => &pairs.operands,
        }
    }
}

/// The record of a step that went into a recipe.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Step {
    /// The kind of step, such as `search`.
    pub kind: String,
    /// The settings, enough to fit the step again.
    pub settings: serde_json::Value,
    /// Whether the step looked at the target.
    pub saw_target: bool,
}

impl Step {
    /// Records a step.
    pub fn new(kind: &str, settings: &impl Serialize, saw_target: bool) -> Self {
        let settings = serde_json::to_value(settings).unwrap_or_default();
        Self { kind: kind.into(), settings, saw_target }
    }
}

/// The input columns of a recipe.
#[derive(Debug, Clone, PartialEq)]
pub struct Inputs {
    /// The names, all different.
    pub names: Arc<[String]>,
    /// Whether the names are real. If not, columns match by position.
    pub named: bool,
}

impl From<&Table<'_>> for Inputs {
    fn from(table: &Table) -> Self {
        Self { names: table.names(), named: table.is_named() }
    }
}

/// An ordered list of named formulas over input columns. It needs no training data, and transforms
/// one row as it would a million.
#[derive(Debug, Clone)]
pub struct Recipe {
    inputs: Inputs,
    entries: Vec<Entry>,
    steps: Vec<Step>,
    /// Where each entry's columns end in the output.
    ends: Vec<usize>,
    needed: Vec<usize>,
    name_bytes: f64,
    /// Compiled on first use, for each kind of [`Outputs`].
    plans: [OnceLock<apply::Plan>; 2],
    /// Shared by all the tables that it makes.
    output_names: OnceLock<Names>,
}

impl PartialEq for Recipe {
    fn eq(&self, other: &Self) -> bool {
        (&self.inputs, &self.entries, &self.steps) == (&other.inputs, &other.entries, &other.steps)
    }
}

impl Recipe {
    /// Checks the parts and puts them together. A formula without a fill gets a fill of zero.
    pub fn new(
        inputs: impl Into<Inputs>,
        mut entries: Vec<Entry>,
        steps: Vec<Step>,
    ) -> Result<Self> {
        let inputs = inputs.into();
        NameIndex::new(&inputs.names)?;
        let mut used = vec![false; inputs.names.len()];
        let mut ends = Vec::with_capacity(entries.len());
        let (mut width, mut text_bytes) = (0_usize, 0);
        for entry in &mut entries {
            match entry {
                Entry::Single { formula, .. } => *formula = formula.clone().filled(0.0),
                Entry::Pairs(pairs) => pairs.prepare()?,
            }
            for formula in entry.stored() {
                formula.check(used.len())?;
                text_bytes += formula.text_bytes(&inputs.names, true);
                // Chains share their subformulas, so a small one can stand for a vast text.
                ensure_printable(text_bytes as f64)?;
                formula.columns().into_iter().for_each(|j| used[j] = true);
            }
            width = width.saturating_add(entry.width());
            ends.push(width);
        }
        if width > MAX_OUTPUTS {
            return Err(Error::TooLarge(format!(
                "the recipe would make {} columns, and the limit is {}",
                readable_count(width),
                readable_count(MAX_OUTPUTS),
            )));
        }
        let needed = (0..used.len()).filter(|&j| used[j]).collect();
        let name_bytes = names::name_bytes(&entries, &inputs.names);
        let (plans, output_names) = Default::default();
        Ok(Self { inputs, entries, steps, ends, needed, name_bytes, plans, output_names })
    }

    /// The recipe that keeps the given columns of `table`, in that order.
    pub fn keeping(table: &Table, columns: &[usize], step: Step) -> Result<Self> {
        Self::new(table, columns.iter().map(|&j| Formula::Column(j).into()).collect(), vec![step])
    }

    /// The recipe that keeps every column of `table` and appends `added`.
    pub fn extending(
        table: &Table,
        added: impl IntoIterator<Item = Entry>,
        step: Step,
    ) -> Result<Self> {
        let kept = (0..table.width()).map(|j| Formula::Column(j).into());
        Self::new(table, kept.chain(added).collect(), vec![step])
    }

    /// The columns that the recipe was learnt on.
    pub fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    /// The positions of the inputs that are read or passed through, ascending.
    pub fn needed(&self) -> &[usize] {
        &self.needed
    }

    /// The entries, in the order of the output.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The steps that made the recipe, first to last.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The number of output columns.
    pub fn width(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    /// The formula of each output column.
    pub fn formulas(&self) -> impl Iterator<Item = Formula> + '_ {
        (0..self.width()).map(|output| self.output(output).0)
    }

    /// Refuses a recipe whose formulas are too many or too long to write out one by one.
    pub fn ensure_expandable(&self) -> Result<()> {
        let bytes = |entry: &Entry| entry.text_bytes(&self.inputs.names, true);
        ensure_printable(self.entries.iter().map(bytes).sum())
    }

    /// The formula of one output column, and its name if that was set by hand.
    fn output(&self, output: usize) -> (Formula, Option<&String>) {
        let at = self.ends.partition_point(|&end| end <= output);
        match &self.entries[at] {
            Entry::Single { formula, name } => (formula.clone(), name.as_ref()),
            Entry::Pairs(pairs) => (pairs.formula(pairs.width() - (self.ends[at] - output)), None),
        }
    }
}

fn ensure_printable(bytes: f64) -> Result<()> {
    if bytes <= MAX_RECIPE_BYTES as f64 {
        return Ok(());
    }
    Err(Error::TooLarge(format!(
        "the recipe's formulas would be longer than the limit of {} MiB; keep fewer or shorter ones",
        MAX_RECIPE_BYTES >> 20
    )))
}
