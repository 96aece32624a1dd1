//! Chaining recipes by substitution.

use super::{Entry, Pairs, Recipe};
use crate::table::NameIndex;
use crate::{Error, Formula, Result};

impl Recipe {
    /// The one recipe that does this one and then `next`, computing only what `next` uses.
    ///
    /// Inner fills and bounds are kept, and nothing is simplified.
    pub fn then(&self, next: &Recipe) -> Result<Recipe> {
        self.composed(next, next.inputs.named)
    }

    /// As [`Recipe::then`], with the outputs feeding `next` in their order, whatever their names.
    pub fn then_by_position(&self, next: &Recipe) -> Result<Recipe> {
        self.composed(next, false)
    }

    /// The outputs of this recipe followed by those of `others`, which have the same inputs.
    pub fn beside(&self, others: &[&Recipe]) -> Result<Recipe> {
        let (mut entries, mut steps) = (self.entries.clone(), self.steps.clone());
        for other in others {
            if other.inputs != self.inputs {
                return Err(Error::Recipe("recipes side by side need the same inputs".into()));
            }
            entries.extend_from_slice(&other.entries);
            let shared = steps.iter().zip(&other.steps).take_while(|(a, b)| a == b).count();
            steps.extend_from_slice(&other.steps[shared..]);
        }
        Recipe::new(self.inputs.clone(), entries, steps)
    }

    fn composed(&self, next: &Recipe, by_name: bool) -> Result<Recipe> {
        let sources = self.outputs_read_by(next, by_name)?;
        let substitute = |formula: &Formula| formula.substitute(&|j| self.output(sources[j]).0);
        let compose = |entry: &Entry| match entry {
            Entry::Single { formula: Formula::Column(j), name } => {
                let (formula, inner_name) = self.output(sources[*j]);
                Entry::Single { formula, name: name.as_ref().or(inner_name).cloned() }
            }
            Entry::Single { formula, name } => {
                Entry::Single { formula: substitute(formula), name: name.clone() }
            }
            Entry::Pairs(pairs) => Entry::Pairs(Pairs {
                operands: pairs.operands.iter().map(substitute).collect(),
                operations: pairs.operations.clone(),
                fill: pairs.fill,
            }),
        };
        let entries = next.entries.iter().map(compose).collect();
        Recipe::new(self.inputs.clone(), entries, [&self.steps[..], &next.steps].concat())
    }

    /// For each input that `next` needs, the output of this recipe that feeds it.
    fn outputs_read_by(&self, next: &Recipe, by_name: bool) -> Result<Vec<usize>> {
        let wanted = &next.inputs.names;
        let mut sources: Vec<usize> = (0..wanted.len()).collect();
        if by_name {
            let names = self.names()?;
            let index = NameIndex::new(&names)?;
            for &j in &next.needed {
                sources[j] = index.position(&wanted[j])?;
            }
        } else if wanted.len() != self.width() {
            return Err(Error::Recipe(format!(
                "the first recipe makes {} columns, and the next one takes {}",
                self.width(),
                wanted.len()
            )));
        }
        Ok(sources)
    }
}
