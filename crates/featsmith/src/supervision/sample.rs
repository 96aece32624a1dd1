//! Choosing rows to learn from when there are too many.

use rand::seq::{IndexedRandom, SliceRandom};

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
        if self.usable_rows() <= limit {
            let rows = random::permutation(self.rows(), stream);
            return rows.into_iter().filter(|&row| self.counts(row)).collect();
        }
        let mut rows = self.choose(limit, stream);
        rows.shuffle(stream);
        rows
    }

    /// The rows of [`Supervision::sample`], ascending.
    pub(crate) fn ordered_sample(&self, limit: usize, seed: u64) -> Vec<usize> {
        self.choose(limit, &mut random::stream(seed, "sample", 0))
    }

    /// The number of rows of positive weight.
    pub fn usable_rows(&self) -> usize {
        (0..self.rows()).filter(|&row| self.counts(row)).count()
    }

    fn counts(&self, row: usize) -> bool {
        self.weights.as_ref().is_none_or(|weights| weights[row] > 0.0)
    }

    fn choose(&self, limit: usize, stream: &mut random::Stream) -> Vec<usize> {
        let mut rows = Vec::from_iter((0..self.rows()).filter(|&row| self.counts(row)));
        if rows.len() <= limit {
            return rows;
        }
        let groups = self.groups.as_deref().map(renumber);
        let groups = groups.filter(|(_, groups)| groups * limit >= FEWEST_GROUPS * rows.len());
        // What is taken whole: a group, or else a row.
        let unit = |row: usize| groups.as_ref().map_or(row, |(group_of_row, _)| group_of_row[row]);
        let mut chosen = vec![false; self.rows()];
        if let Some(&(_, count)) = groups.as_ref() {
            let (mut sizes, mut taken) = (vec![0; count], 0);
            rows.iter().for_each(|&row| sizes[unit(row)] += 1);
            for group in random::permutation(count, stream) {
                chosen[group] = taken < limit;
                taken += sizes[group];
            }
        } else {
            rows.sample(stream, limit).for_each(|&row| chosen[row] = true);
        }
        if let Some(classes) = self.target.class_count() {
            let (class, mut sizes) = (|row| self.target.stratum(row), vec![0; classes]);
            rows.iter().for_each(|&row| sizes[class(row)] += usize::from(chosen[unit(row)]));
            let is_rare = |&row: &usize| sizes[class(row)] < ROWS_PER_CLASS;
            let mut rare = Vec::from_iter(rows.iter().copied().filter(is_rare));
            rare.shuffle(stream);
            for row in rare {
                let size = &mut sizes[class(row)];
                if *size < ROWS_PER_CLASS && !std::mem::replace(&mut chosen[unit(row)], true) {
                    *size += 1;
                }
            }
        }
        rows.retain(|&row| chosen[unit(row)]);
        rows
    }
}
