//! Which columns are perturbed, and reading them.

use rayon::prelude::*;

use super::AugmentSettings;
use crate::linalg::Real;
use crate::table::{Numbers, find_cell};
use crate::{Error, Result, Table};

/// Rows read together, so that a table in either layout is read from the cache.
const TILE_ROWS: usize = 64;

/// The positions of the columns to perturb. Refuses missing and infinite values in numeric
/// columns, except in those that the user asked to carry.
pub(super) fn perturbed(table: &Table, settings: &AugmentSettings) -> Result<Vec<usize>> {
    let mut carried = vec![false; table.width()];
    table.positions(&settings.carry)?.into_iter().for_each(|j| carried[j] = true);
    let mut candidates: Vec<_> = table.numeric().filter(|(j, _)| !carried[*j]).collect();
    check_complete(table, &candidates)?;
    let too_few = if settings.perturb_binary { 1 } else { 2 };
    candidates.retain(|(_, numbers)| numbers.has_more_values_than(too_few));
    if candidates.is_empty() {
        return Err(Error::Data(format!(
            "there is no column to perturb: {} feature(s), and none that is numeric, not carried \
             and has more than {}",
            table.width(),
            if settings.perturb_binary { "one value" } else { "two values (see perturb_binary)" },
        )));
    }
    Ok(candidates.into_iter().map(|(j, _)| j).collect())
}

fn check_complete(table: &Table, columns: &[(usize, &Numbers)]) -> Result<()> {
    let Some((j, row)) = find_cell(columns, true, |value| !value.is_finite()) else {
        return Ok(());
    };
    Err(match table.numbers(j)?.get(row).is_nan() {
        true => Error::Data(format!(
            "column '{}' is missing (NaN) at row index {row}; fill or drop missing values first, \
             or carry the column",
            table.name(j)
        )),
        false => table.infinite_at(j, row),
    })
}

/// Copies `columns` into the rows of `out`, which are `width` long, from cell `offset` on.
pub(super) fn read_rows<T: Real>(columns: &[&Numbers], out: &mut [T], width: usize, offset: usize) {
    let tiles = out.par_chunks_mut(TILE_ROWS * width).enumerate().with_min_len(4);
    tiles.for_each(|(tile, out)| {
        let values = &mut [0.0; TILE_ROWS][..out.len() / width];
        for (j, numbers) in columns.iter().enumerate() {
            numbers.read(tile * TILE_ROWS, values);
            for (row, &value) in out.chunks_exact_mut(width).zip(&*values) {
                row[offset + j] = T::from_f64(value);
            }
        }
    });
}
