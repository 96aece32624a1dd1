//! Writing a recipe by hand, and changing one.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Entry, Inputs, Recipe, Step};
use crate::table::NameIndex;
use crate::{Error, Formula, Result};

impl Recipe {
    /// A recipe of formulas in text, each with a name if it is not to go by its own.
    ///
    /// The inputs are `columns`, or else the columns that the formulas name, as they first appear.
    ///
    /// ```
    /// use featsmith::Recipe;
    ///
    /// let recipe = Recipe::from_formulas([(None, "age"), (Some("bmi"), "kg / m^2")], None)?;
    /// assert_eq!(recipe.names()?, ["age", "bmi"]);
    /// assert_eq!(*recipe.inputs().names, ["age", "kg", "m"]);
    /// # Ok::<(), featsmith::Error>(())
    /// ```
    pub fn from_formulas<'t>(
        formulas: impl IntoIterator<Item = (Option<&'t str>, &'t str)>,
        columns: Option<&[String]>,
    ) -> Result<Self> {
        let index = columns.map(NameIndex::new).transpose()?;
        let (mut met, mut positions) = (Vec::new(), FxHashMap::default());
        let mut position = |name: &str| match &index {
            Some(index) => index.position(name),
            None => Ok(*positions.entry(name.to_owned()).or_insert_with(|| {
                met.push(name.to_owned());
                met.len() - 1
            })),
        };
        let entry = |(name, text): (Option<&str>, &str)| {
            let formula = Formula::parse_with(text, &mut position)?;
            Ok(Entry::Single { formula, name: name.map(String::from) })
        };
        let entries = formulas.into_iter().map(entry).collect::<Result<_>>()?;
        let inputs = Inputs { names: columns.unwrap_or(&met).into(), named: true };
        Self::new(inputs, entries, vec![by_hand("formulas")])
    }

    /// The recipe without these outputs.
    pub fn without(&self, outputs: &[impl AsRef<str>]) -> Result<Self> {
        let mut names: Vec<_> = self.names()?.into_iter().map(Some).collect();
        self.output_positions(outputs)?.into_iter().for_each(|output| names[output] = None);
        self.relabelled(&names)
    }

    /// The recipe with outputs renamed, each from the first name of a pair to the second.
    pub fn renamed(&self, changes: &[(String, String)]) -> Result<Self> {
        let names = changed(self.names()?, changes)?;
        self.relabelled(&names.into_iter().map(Some).collect::<Vec<_>>())
    }

    /// The recipe for a table whose columns have other names, each pair giving the old and the new.
    /// Outputs that go by their formula's name follow.
    pub fn with_inputs_renamed(&self, changes: &[(String, String)]) -> Result<Self> {
        let names = changed(self.inputs.names.to_vec(), changes)?.into();
        Self::new(Inputs { names, named: true }, self.entries.clone(), self.steps.clone())
    }

    /// The recipe that first passes these columns through, such as a key. They need not be inputs
    /// yet, and those that it passes through already stay where they are.
    pub fn also_keeping(&self, columns: &[String]) -> Result<Self> {
        let index = NameIndex::new(&self.inputs.names)?;
        let passed: FxHashSet<usize> = self.entries.iter().filter_map(Entry::kept).collect();
        let (mut names, mut entries) = (self.inputs.names.to_vec(), Vec::new());
        for column in columns {
            let j = index.position(column).unwrap_or_else(|_| {
                names.push(column.clone());
                names.len() - 1
            });
            entries.extend((!passed.contains(&j)).then(|| Formula::Column(j).into()));
        }
        if let Some(taken) = self.given_names().find(|name| columns.contains(name)) {
            return Err(Error::Recipe(format!("an output is already named '{taken}'; rename it")));
        }
        entries.extend_from_slice(&self.entries);
        Self::new(Inputs { names: names.into(), named: true }, entries, self.edited_steps())
    }

    /// The same recipe, with another record of how it came about.
    pub fn with_steps(mut self, steps: Vec<Step>) -> Self {
        self.steps = steps;
        self
    }

    /// The recipe whose outputs have these names; one without a name is dropped.
    pub fn relabelled(&self, wanted: &[Option<String>]) -> Result<Self> {
        if wanted.len() != self.width() {
            let (count, width) = (wanted.len(), self.width());
            return Err(Error::Data(format!("there are {count} names for {width} outputs")));
        }
        self.ensure_expandable()?;
        let single = |output: usize| {
            let (formula, name) = (self.output(output).0, wanted[output].as_ref()?);
            let own = formula.output_name(&self.inputs.names);
            Some(Entry::Single { formula, name: (own != *name).then(|| name.clone()) })
        };
        let mut entries = Vec::new();
        for (entry, &end) in self.entries.iter().zip(&self.ends) {
            let singles: Vec<Entry> = (end - entry.width()..end).filter_map(single).collect();
            let unnamed =
                singles.iter().filter(|it| matches!(it, Entry::Single { name: None, .. }));
            match entry {
                Entry::Pairs(_) if unnamed.count() == entry.width() => entries.push(entry.clone()),
                _ => entries.extend(singles),
            }
        }
        Self::new(self.inputs.clone(), entries, self.edited_steps())
    }

    fn output_positions(&self, outputs: &[impl AsRef<str>]) -> Result<Vec<usize>> {
        let names = self.names()?;
        let index = NameIndex::new(&names)?;
        outputs.iter().map(|name| index.position(name.as_ref())).collect()
    }

    fn given_names(&self) -> impl Iterator<Item = &String> {
        self.entries.iter().filter_map(|entry| match entry {
            Entry::Single { name, .. } => name.as_ref(),
            Entry::Pairs(_) => None,
        })
    }

    /// The steps, ending in one that says that fitting them again would not give this recipe.
    fn edited_steps(&self) -> Vec<Step> {
        let mut steps = self.steps.clone();
        if steps.last() != Some(&by_hand("edit")) {
            steps.push(by_hand("edit"));
        }
        steps
    }
}

impl Entry {
    /// The input column that the entry passes through under its own name.
    fn kept(&self) -> Option<usize> {
        self.passed_through().filter(|_| matches!(self, Self::Single { name: None, .. }))
    }
}

fn by_hand(kind: &str) -> Step {
    Step::new(kind, &serde_json::Map::new(), false)
}

/// `names` after the changes; they must still all differ.
fn changed(names: Vec<String>, changes: &[(String, String)]) -> Result<Vec<String>> {
    let index = NameIndex::new(&names)?;
    let mut changed = names.clone();
    for (old, new) in changes {
        changed[index.position(old)?].clone_from(new);
    }
    NameIndex::new(&changed)?;
    Ok(changed)
}
