//! Choosing rows to learn from when there are too many.

use super::{Supervision, renumber};
use crate::random;

/// A class is topped up to this many rows, where it has them.
const ROWS_PER_CLASS: usize = 20;
/// Groups are thinned rather than reduced to fewer than this.
const FEWEST_GROUPS: usize = 200;

impl Supervision {
    /// About `limit` rows of positive weight, in random order; all of them if there are no more.
    ///
    /// Rare classes stay present. Groups are taken whole, unless they are so large that few would
    /// fit: then every group is thinned, and its rows keep their label.
    pub fn sample(&self, limit: usize, seed: u64) -> Vec<usize> {
        let stream = &mut random::stream(seed, "sample", 0);
        let mut order = random::permutation(self.rows(), stream);
        if let Some(weights) = &self.weights {
            order.retain(|&row| weights[row] > 0.0);
        }
        if order.len() <= limit {
            return order;
        }
        let (unit_of_row, units) = self
            .groups
            .as_deref()
            .map(renumber)
            .filter(|(_, groups)| groups * limit >= FEWEST_GROUPS * order.len())
            .unwrap_or_else(|| ((0..self.rows()).collect(), self.rows()));
        let mut sizes = vec![0; units];
        order.iter().for_each(|&row| sizes[unit_of_row[row]] += 1);
        let mut chosen = vec![false; units];
        let mut taken = 0;
        for unit in random::permutation(units, stream) {
            if taken >= limit {
                break;
            }
            chosen[unit] = true;
            taken += sizes[unit];
        }
        let mut class_sizes = vec![0; self.target.class_count().unwrap_or(1)];
        for &row in order.iter().filter(|&&row| chosen[unit_of_row[row]]) {
            class_sizes[self.target.stratum(row)] += 1;
        }
        for &row in &order {
            let size = &mut class_sizes[self.target.stratum(row)];
            if *size < ROWS_PER_CLASS && !std::mem::replace(&mut chosen[unit_of_row[row]], true) {
                *size += 1;
            }
        }
        order.retain(|&row| chosen[unit_of_row[row]]);
        order
    }
}
