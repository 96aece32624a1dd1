//! Taking columns out of a recipe's care, so that they simply travel to the output.

use featsmith::recipe::{Entry, Inputs};
use featsmith::{Formula, Recipe, Result};
use featsmith_io::{Kind, Source, Usage};

/// `recipe` without the text inputs that it drops. Booleans are judged, and go when dropped.
pub fn sparing_text(recipe: &Recipe, source: &Source) -> Result<Recipe> {
    let is_text = |name: &str| {
        let column = source.look_up(name).map(|j| &source.columns()[j]);
        column.is_some_and(|it| it.usage != Usage::Numbers && it.kind != Kind::Boolean)
    };
    let is_spared = |(input, name): (usize, &String)| {
        recipe.needed().binary_search(&input).is_err() && is_text(name)
    };
    without(recipe, &recipe.inputs().names.iter().enumerate().map(is_spared).collect::<Vec<_>>())
}

/// `recipe` without the inputs that are `removed`, with which no formula may compute.
pub fn without(recipe: &Recipe, removed: &[bool]) -> Result<Recipe> {
    if !removed.contains(&true) {
        return Ok(recipe.clone());
    }
    let kept: Vec<usize> = (0..removed.len()).filter(|&input| !removed[input]).collect();
    let renumber = |formula: &mut Formula| {
        *formula =
            formula.substitute(&|input| Formula::Column(kept.partition_point(|&it| it < input)));
    };
    let mut entries = recipe.entries().to_vec();
    entries.retain(|entry| !entry.passed_through().is_some_and(|input| removed[input]));
    for entry in &mut entries {
        match entry {
            Entry::Single { formula, .. } => renumber(formula),
            Entry::Pairs(pairs) => pairs.operands.iter_mut().for_each(renumber),
        }
    }
    let Inputs { names, named } = recipe.inputs();
    let inputs =
        Inputs { names: kept.iter().map(|&input| names[input].clone()).collect(), named: *named };
    Recipe::new(inputs, entries, recipe.steps().to_vec())
}
