//! Rows that are copies of each other, which are one piece of evidence and must share a fold.

use std::hash::Hasher;

use rustc_hash::{FxHashSet, FxHasher};

use super::{Supervision, renumber};
use crate::{Column, Table, Target};

/// So many columns nearly always tell all rows apart, which saves reading the rest.
const FIRST_COLUMNS: usize = 2;
/// A column with fewer values is not fine enough to rule out that rows coincide by chance.
const FEWEST_VALUES: usize = 25;

impl Supervision {
    /// Makes a group of each set of identical rows, unless there are groups already.
    ///
    /// Where every column has few values, rows coincide by chance and each is real evidence; those
    /// are left alone.
    pub fn with_copies_grouped(self, table: &Table) -> Self {
        self.with_copies_among(table, &Vec::from_iter(0..table.rows()))
    }

    /// The same for the supervision of these `rows` of `table`.
    pub(crate) fn with_copies_among(mut self, table: &Table, rows: &[usize]) -> Self {
        if self.groups.is_some() {
            return self;
        }
        let mut keys: Vec<u64> = match &self.target {
            Target::Quantity(values) => values.iter().map(|value| value.to_bits()).collect(),
            Target::Classes { codes, .. } => codes.iter().copied().map(u64::from).collect(),
        };
        keys.iter_mut().for_each(|key| *key = mixed(0, *key));
        let (first, rest) = table.columns().split_at(FIRST_COLUMNS.min(table.width()));
        for columns in [first, rest] {
            for column in columns {
                keys.iter_mut()
                    .zip(cells(column, rows))
                    .for_each(|(key, it)| *key = mixed(*key, it));
            }
            if distinct(&keys) == rows.len() {
                return self;
            }
        }
        let (groups, count) = renumber(&keys);
        let is_fine_grained = |column: &Column| {
            matches!(column, Column::Numeric(_))
                && distinct(&cells(column, rows)) >= FEWEST_VALUES.max(count.div_ceil(4))
        };
        if table.columns().iter().any(is_fine_grained) {
            self.groups = Some(groups.into_iter().map(|group| group as u32).collect());
        }
        self
    }
}

/// The bits of a column's cells in `rows`; none for an opaque one.
fn cells(column: &Column, rows: &[usize]) -> Vec<u64> {
    match column {
        Column::Numeric(numbers) => numbers.gather(rows).into_iter().map(f64::to_bits).collect(),
        Column::Categorical(labels) => rows.iter().map(|&row| labels.codes[row].into()).collect(),
        Column::Opaque => Vec::new(),
    }
}

fn mixed(key: u64, cell: u64) -> u64 {
    let mut hasher = FxHasher::with_seed(key as usize);
    // Round numbers differ only in their high bits, which this hash mixes poorly.
    hasher.write_u64(cell ^ (cell >> 32));
    hasher.finish()
}

fn distinct(keys: &[u64]) -> usize {
    FxHashSet::from_iter(keys.iter().copied()).len()
}
