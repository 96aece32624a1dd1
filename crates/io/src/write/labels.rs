//! The columns whose labels a recipe asks about, as in `is(town; 'Ayr')`.

use featsmith::recipe::Outputs;
use featsmith::{Column, Recipe};

use crate::Result;
use crate::batch::Batch;

/// A column for each input of `recipe`, of which only those are read.
pub(super) fn columns<'b>(
    recipe: &Recipe,
    inputs: &[Option<usize>],
    batch: &'b Batch,
) -> Result<Vec<Column<'b>>> {
    let mut columns = vec![Column::Opaque; inputs.len()];
    for &input in recipe.label_inputs(Outputs::Computed) {
        let Some(j) = inputs[input] else { continue };
        let labels = batch.labels(j)?;
        // As numbers, 0 and 1 answer both `is(a; '1')` and `is(a; true)`.
        let is_binary = labels.levels.iter().all(|label| label == "0" || label == "1");
        let numbers = is_binary.then(|| batch.view(j).ok()).flatten();
        columns[input] = numbers.unwrap_or(Column::Categorical(labels));
    }
    Ok(columns)
}
