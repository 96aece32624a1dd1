//! The names of a recipe's outputs, which are made on demand.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Entry, Recipe};
use crate::memory::{self, readable_count};
use crate::table::{NameIndex, Names};
use crate::{Error, Formula, Result};

/// A name's cost besides its letters: here, in the set that keeps it unique, and in the caller.
const BYTES_PER_NAME: f64 = 160.0;

impl Recipe {
    /// The name of each output column. They all differ: a repeat gets a suffix such as ` #2`.
    pub fn names(&self) -> Result<Vec<String>> {
        self.names_from(&self.inputs.names)
    }

    /// The names that the outputs would have if the inputs were called `inputs`.
    pub fn names_from(&self, inputs: &[String]) -> Result<Vec<String>> {
        if inputs.len() != self.inputs.names.len() {
            let (count, width) = (inputs.len(), self.inputs.names.len());
            return Err(Error::Data(format!("there are {count} names for {width} input columns")));
        }
        NameIndex::new(inputs)?;
        memory::ensure_fits(
            name_bytes(&self.entries, inputs),
            || format!("the names of {} columns", readable_count(self.width())),
            "pair fewer columns",
        )?;
        Ok(self.render(inputs))
    }

    /// The names for a table of the outputs, whose size has been counted with them.
    pub(super) fn output_names(&self) -> Names {
        let later = || {
            let recipe = self.clone();
            Names::later(move || recipe.render(&recipe.inputs.names).into())
        };
        self.output_names.get_or_init(later).clone()
    }

    fn render(&self, inputs: &[String]) -> Vec<String> {
        let mut claimed = Vec::with_capacity(self.width());
        let name = |output| {
            let (formula, given) = self.output(output);
            claimed.push(given.is_some() || matches!(formula, Formula::Column(_)));
            given.cloned().unwrap_or_else(|| formula.output_name(inputs))
        };
        let mut names: Vec<String> = (0..self.width()).map(name).collect();
        for (output, name) in replacements(&names, &claimed) {
            names[output] = name;
        }
        names
    }
}

impl Formula {
    /// The name of an output that was given none: a column keeps its own, without backticks.
    pub(super) fn output_name(&self, inputs: &[String]) -> String {
        match self {
            Self::Column(j) => inputs[*j].clone(),
            _ => self.name(inputs),
        }
    }
}

/// About how much memory the names of these entries take, here and in the caller.
pub(super) fn name_bytes(entries: &[Entry], inputs: &[String]) -> f64 {
    let bytes = |entry: &Entry| {
        entry.width() as f64 * BYTES_PER_NAME + 2.0 * entry.text_bytes(inputs, false)
    };
    entries.iter().map(bytes).sum()
}

/// New names for the repeats. A `claimed` name goes before one that is rendered from a formula.
fn replacements(names: &[String], claimed: &[bool]) -> Vec<(usize, String)> {
    let mut taken = FxHashSet::with_capacity_and_hasher(names.len(), Default::default());
    let with = |claim: bool| (0..names.len()).filter(move |&output| claimed[output] == claim);
    let repeats: Vec<usize> = with(true)
        .chain(with(false))
        .filter(|&output| !taken.insert(names[output].as_str()))
        .collect();
    let mut last_suffix = FxHashMap::default();
    let rename = |output: usize| {
        let suffix = last_suffix.entry(&names[output]).or_insert(1_usize);
        loop {
            *suffix += 1;
            let name = format!("{} #{suffix}", names[output]);
            if !taken.contains(name.as_str()) {
                return (output, name);
            }
        }
    };
    repeats.into_iter().map(rename).collect()
}
