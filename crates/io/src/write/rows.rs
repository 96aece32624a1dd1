//! Writing chosen rows of a file, with some columns changed or added.

use std::sync::Arc;

use arrow_array::Array;
use arrow_select::interleave::interleave;
use featsmith::{Context, Table};
use rayon::prelude::*;

use super::{Destination, Layout, Origin, Written};
use crate::batch::Cells;
use crate::text::Rows;
use crate::{Result, Source};

impl Source {
    /// Writes the given `rows` of the file, in any order and with repeats. A column of `changed`
    /// replaces the file's column of that name, and those of `added` come last. Both tables are
    /// numeric and have one row for each of `rows`.
    pub fn write_rows(
        &mut self,
        rows: &[usize],
        changed: &Table,
        added: &Table,
        to: &Destination,
        context: &Context,
    ) -> Result<Written> {
        self.prepare_for(to, context)?;
        let kept =
            self.columns.iter().enumerate().map(|(j, it)| (it.name.clone(), Origin::Source(j)));
        let (mut columns, mut numbers): (Vec<_>, Vec<_>) = (kept.collect(), Vec::new());
        for (table, replaces) in [(changed, true), (added, false)] {
            for j in 0..table.width() {
                if table.rows() != rows.len() {
                    return Err(featsmith::Error::setting(
                        "a table",
                        format!("{} rows long", rows.len()),
                        table.rows(),
                    )
                    .into());
                }
                let origin = Origin::Computed(numbers.len());
                numbers.push(table.numbers(j)?);
                match replaces {
                    true => columns[self.find(&table.name(j))?].1 = origin,
                    false => columns.push((table.name(j).into(), origin)),
                }
            }
        }
        let layout = Layout::new(self, columns, false);
        let held = Held::read(self, context)?;
        if let Some(row) = rows.iter().find(|&&row| row >= held.places.len()) {
            return Err(featsmith::Error::setting(
                "a row",
                format!("below {}", held.places.len()),
                row,
            )
            .into());
        }
        let pace = to.pace(layout.names.len(), context);
        to.write(&layout, |encoder, sink| {
            let encode = |first: usize| {
                let rows = &rows[first..rows.len().min(first + pace.rows)];
                let mut computed = vec![0.0; rows.len() * numbers.len()];
                computed
                    .chunks_mut(rows.len())
                    .zip(&numbers)
                    .for_each(|(out, it)| it.read(first, out));
                encoder.encode(&self.batch(held.gather(rows)?), computed)
            };
            let starts: Vec<usize> = (0..rows.len()).step_by(pace.rows).collect();
            for round in starts.chunks(pace.batches) {
                context.report("Writing", round[0], rows.len())?;
                let encoded: Vec<_> =
                    context.run(|| Ok(round.par_iter().map(|&first| encode(first)).collect()))?;
                encoded.into_iter().try_for_each(|it| sink.push(it?))?;
            }
            Ok(())
        })?;
        Ok(Written { rows: rows.len(), columns: layout.names.len(), ..Written::default() })
    }
}

/// A whole file in memory.
#[derive(Default)]
struct Held {
    batches: Vec<Arc<Cells>>,
    /// Each row's batch, and its position there.
    places: Vec<(usize, usize)>,
}

impl Held {
    fn read(source: &Source, context: &Context) -> Result<Self> {
        let mut held = Self::default();
        source.scan(
            "Reading",
            source.reading_pace(context),
            context,
            |batch| Ok(batch.cells.clone()),
            |cells| {
                held.places.extend((0..cells.rows()).map(|row| (held.batches.len(), row)));
                held.batches.push(cells);
                Ok(())
            },
        )?;
        Ok(held)
    }

    fn gather(&self, rows: &[usize]) -> Result<Cells> {
        let places = featsmith::supervision::pick(&self.places, rows);
        let Cells::Arrays { arrays, .. } = &*self.batches[0] else {
            let mut gathered = Rows::default();
            for (batch, row) in places {
                if let Cells::Text(rows) = &*self.batches[batch] {
                    gathered.push(rows, rows.all()[row]);
                }
            }
            return Ok(Cells::Text(gathered));
        };
        let column = |j: usize| {
            let parts: Vec<&dyn Array> =
                self.batches.iter().filter_map(|it| it.stored(j)).map(|it| &**it).collect();
            Ok(interleave(&parts, &places)?)
        };
        Ok(Cells::Arrays {
            arrays: (0..arrays.len()).map(column).collect::<Result<_>>()?,
            first_row: 0,
        })
    }
}
