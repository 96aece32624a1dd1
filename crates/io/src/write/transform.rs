//! Applying a recipe to a file of any length.

use arrow_schema::DataType;
use featsmith::recipe::{Counts, Outputs};
use featsmith::{Context, Recipe, Table, memory};

use super::{Destination, Layout, Origin, Written};
use crate::batch::Batch;
use crate::source::Body;
use crate::{Result, Source};

impl Source {
    /// Writes the file's columns, less those that `recipe` drops, followed by those it computes.
    /// Columns that the recipe does not know travel unchanged.
    pub fn transform(
        &mut self,
        recipe: &Recipe,
        to: &Destination,
        context: &Context,
    ) -> Result<Written> {
        let inputs = self.bind(recipe)?;
        self.prepare_for(to, context)?;
        let layout = self.layout(recipe, &inputs, to)?;
        let pace = to.pace(layout.names.len().max(self.columns.len()), context);
        let cells = pace.rows as f64 * layout.names.len() as f64;
        let what = || format!("writing {} columns", memory::readable_count(layout.names.len()));
        memory::ensure_fits(cells * 32.0, what, "keep fewer columns, or write CSV")?;
        let mut written = Written { columns: layout.names.len(), ..Written::default() };
        to.write(&layout, |encoder, sink| {
            let work = |batch: &Batch| {
                let (computed, counts) =
                    compute(recipe, &inputs, batch, layout.is_single, context)?;
                Ok((encoder.encode(batch, computed)?, batch.rows(), counts))
            };
            self.scan("Writing", pace, context, work, |(encoded, rows, counts)| {
                written.rows += rows;
                written.counts += counts;
                sink.push(encoded)
            })
        })?;
        Ok(written)
    }

    /// Text that becomes Parquet needs types that suit every row.
    pub(super) fn prepare_for(&mut self, to: &Destination, context: &Context) -> Result<()> {
        if to.text.is_none() && matches!(self.body, Body::Text(_)) {
            self.allow_passes()?;
            self.survey_all(context)?;
        }
        Ok(())
    }

    fn layout(
        &self,
        recipe: &Recipe,
        inputs: &[Option<usize>],
        to: &Destination,
    ) -> Result<Layout<'_>> {
        let mut input_names = recipe.inputs().names.to_vec();
        let mut stays = vec![true; self.columns.len()];
        for (name, j) in
            input_names.iter_mut().zip(inputs).filter_map(|(name, j)| Some((name, (*j)?)))
        {
            stays[j] = false;
            if !recipe.inputs().named {
                name.clone_from(&self.columns[j].name);
            }
        }
        let mut names = recipe.names_from(&input_names)?.into_iter();
        let (mut added, mut computed) = (Vec::new(), (0..).map(Origin::Computed));
        for entry in recipe.entries() {
            let names = names.by_ref().take(entry.width());
            let Some((input, j)) =
                entry.passed_through().and_then(|input| Some((input, inputs[input]?)))
            else {
                added.extend(names.zip(&mut computed));
                continue;
            };
            for name in names {
                match name == input_names[input] {
                    true => stays[j] = true,
                    false => added.push((name, Origin::Source(j))),
                }
            }
        }
        let kept = (0..stays.len())
            .filter(|&j| stays[j])
            .map(|j| (self.columns[j].name.clone(), Origin::Source(j)));
        let mut operands =
            recipe.numeric_inputs(Outputs::Computed).iter().filter_map(|&input| inputs[input]);
        let is_single = match &self.body {
            Body::Parquet(file) if to.text.is_none() => {
                operands.all(|j| *file.schema().field(j).data_type() == DataType::Float32)
            }
            _ => false,
        };
        Ok(Layout::new(self, kept.chain(added).collect(), is_single))
    }
}

/// The computed cells of a batch, column after column.
fn compute(
    recipe: &Recipe,
    inputs: &[Option<usize>],
    batch: &Batch,
    is_single: bool,
    context: &Context,
) -> Result<(Vec<f64>, Counts)> {
    let read = || {
        recipe.numeric_inputs(Outputs::Computed).iter().filter_map(|&it| Some((it, inputs[it]?)))
    };
    let mut columns = super::labels::columns(recipe, inputs, batch)?;
    for (input, j) in read() {
        columns[input] = batch.view(j)?;
    }
    let table = Table::new(batch.rows(), columns)?;
    let size = batch.rows() * recipe.output_width(Outputs::Computed);
    let computed = if is_single {
        // What overflows single precision must get the fill value.
        let mut cells = vec![0.0_f32; size];
        let counts = recipe.compute_into(&table, Outputs::Computed, &mut cells, context);
        counts.map(|counts| (cells.into_iter().map(f64::from).collect(), counts))
    } else {
        let mut cells = vec![0.0; size];
        let counts = recipe.compute_into(&table, Outputs::Computed, &mut cells, context);
        counts.map(|counts| (cells, counts))
    };
    if matches!(computed, Err(featsmith::Error::Infinite { .. })) {
        // The batch can name the place in the file.
        read().try_for_each(|(_, j)| batch.finite(j).map(drop))?;
    }
    Ok(computed?)
}
