//! Fitting the steps that a recipe records again, on other rows.

use serde::de::DeserializeOwned;

use crate::filter::FilterSettings;
use crate::generate::{PairsSettings, SearchSettings};
use crate::recipe::Step;
use crate::select::{GeneticSettings, QpSettings};
use crate::{Context, Error, Recipe, Result, Supervision, Table};

/// The recipe that the steps of `recipe` learn from `table`.
///
/// A recipe that was written or edited by hand cannot be learnt again. It is used as it stands if
/// none of its steps saw the target, and refused otherwise.
pub fn refit(
    recipe: &Recipe,
    table: &Table,
    supervision: &Supervision,
    context: &Context,
) -> Result<Recipe> {
    let mut chain: Option<Recipe> = None;
    let mut current = table.clone();
    for step in recipe.steps() {
        let Some(next) = fit_step(step, &current, supervision, context)? else {
            return match recipe.steps().iter().any(|step| step.saw_target) {
                false => Ok(recipe.clone()),
                true => Err(Error::Recipe(format!(
                    "the earlier recipe saw the target and its '{}' step cannot be fitted again, \
                     so no held-out score would be honest",
                    step.kind
                ))),
            };
        };
        current = next.transform(&current, context)?;
        chain = Some(match chain {
            Some(chain) => chain.then(&next)?,
            None => next,
        });
    }
    Ok(chain.unwrap_or_else(|| recipe.clone()))
}

fn fit_step(
    step: &Step,
    table: &Table,
    supervision: &Supervision,
    context: &Context,
) -> Result<Option<Recipe>> {
    Ok(Some(match step.kind.as_str() {
        "pairs" => settings::<PairsSettings>(step)?.fit(table, context)?,
        "search" => settings::<SearchSettings>(step)?.fit(table, supervision, context)?.recipe,
        "filter" => {
            let target = Some(&supervision.target).filter(|_| step.saw_target);
            settings::<FilterSettings>(step)?.fit(table, target, context)?.recipe
        }
        "genetic" => settings::<GeneticSettings>(step)?.fit(table, supervision, context)?.recipe,
        "qp" => settings::<QpSettings>(step)?.fit(table, supervision, context)?.recipe,
        _ => return Ok(None),
    }))
}

fn settings<T: DeserializeOwned>(step: &Step) -> Result<T> {
    T::deserialize(&step.settings).map_err(|cause| {
        Error::Recipe(format!(
            "the settings of the recipe's '{}' step are damaged: {cause}",
            step.kind
        ))
    })
}
