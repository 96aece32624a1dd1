//! Rows that are copies of each other, which are one piece of evidence and must share a fold.

use std::hash::Hasher;

use rustc_hash::{FxHashMap, FxHashSet, FxHasher};

use super::Supervision;
use crate::{Column, Table, Target};

impl Supervision {
    /// Makes a group of each set of identical rows, unless there are groups already.
    ///
    /// Where every column has few values, rows coincide by chance and each is real evidence; those
    /// are left alone.
    pub fn with_copies_grouped(mut self, table: &Table) -> Self {
        if self.groups.is_some() {
            return self;
        }
        let mut hashers = vec![FxHasher::default(); self.rows()];
        let mut mix = |cell: &dyn Fn(usize) -> u64| {
            for (row, hasher) in hashers.iter_mut().enumerate() {
                // Round numbers differ only in their high bits, which this hash mixes poorly.
                hasher.write_u64(cell(row) ^ (cell(row) >> 32));
            }
        };
        match &self.target {
            Target::Quantity(values) => mix(&|row| values[row].to_bits()),
            Target::Classes { codes, .. } => mix(&|row| u64::from(codes[row])),
        }
        for column in table.columns() {
            match column {
                Column::Numeric(numbers) => mix(&|row| numbers.get(row).to_bits()),
                Column::Categorical(categories) => mix(&|row| u64::from(categories.codes[row])),
                Column::Opaque => {}
            }
        }
        let mut known = FxHashMap::default();
        let group = |hasher: &FxHasher| {
            let next = known.len() as u32;
            *known.entry(hasher.finish()).or_insert(next)
        };
        let groups: Vec<u32> = hashers.iter().map(group).collect();
        let is_fine_grained = |(_, numbers): (usize, &crate::table::Numbers)| {
            4 * numbers.iter().map(f64::to_bits).collect::<FxHashSet<_>>().len() >= known.len()
        };
        if (100..self.rows()).contains(&known.len()) && table.numeric().any(is_fine_grained) {
            self.groups = Some(groups);
        }
        self
    }
}
