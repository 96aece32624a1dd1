//! What the population looked like, generation by generation.

use serde::Serialize;

/// The history is thinned to stay under this many records, however long the run.
const MOST_RECORDS: usize = 128;

/// The population after one generation.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Generation {
    /// The generation; the first population is number 0.
    pub number: usize,
    /// The best member's score, which the search optimised.
    pub best_score: f64,
    /// The mean score of the members.
    pub mean_score: f64,
    /// The columns that occur, ascending, each with the share of members that hold it.
    pub frequencies: Vec<(usize, f32)>,
    /// The seconds since the fit began. They are not serialised, since runs would then differ.
    #[serde(skip)]
    pub elapsed: f64,
}

impl Generation {
    /// The share of the population's columns that differ from `other`'s, from 0 to 1.
    pub(super) fn distance(&self, other: &Self) -> f64 {
        let common = |&(column, share): &(usize, f32)| {
            let found = other.frequencies.binary_search_by_key(&column, |it| it.0);
            found.map_or(0.0, |at| f64::from(share.min(other.frequencies[at].1)))
        };
        let total: f64 = self.frequencies.iter().map(|it| f64::from(it.1)).sum();
        1.0 - self.frequencies.iter().map(common).sum::<f64>() / total
    }
}

/// Evenly spaced generations, and the latest.
#[derive(Debug, Default)]
pub(super) struct History {
    records: Vec<Generation>,
    thinnings: u32,
}

impl History {
    pub fn push(&mut self, generation: Generation) {
        self.records.pop_if(|last| !last.number.is_multiple_of(1 << self.thinnings));
        if self.records.len() == MOST_RECORDS {
            self.thinnings += 1;
            self.records.retain(|it| it.number.is_multiple_of(1 << self.thinnings));
        }
        self.records.push(generation);
    }

    pub fn into_records(self) -> Vec<Generation> {
        self.records
    }
}
