//! Dealing rows into segments.

use super::{Design, Response, Segments};
use crate::supervision::{pick, renumber};
use crate::{Error, Result, random};

/// One division of the rows into two or more segments, none of them empty.
pub(super) struct Partition {
    /// Each row's segment.
    pub segment_of: Vec<usize>,
    /// The rows, segment after segment.
    pub order: Vec<usize>,
    /// Where each segment starts in `order`, and where the last one ends.
    pub starts: Vec<usize>,
    /// Whether the design allows no other division.
    pub is_fixed: bool,
}

impl Partition {
    /// Divides `rows` rows as `design` asks.
    pub fn new(design: &Design, rows: usize, stream: &mut random::Stream) -> Result<Self> {
        // A unit is what stays together: a group, or else a row.
        let (unit_of, units) = match &design.groups {
            Some(groups) => renumber(groups),
            None => ((0..rows).collect(), rows),
        };
        let deal = |mut order: Vec<usize>, sorted: bool, count: usize| {
            if sorted {
                let keys = mean_keys(&design.response, &unit_of, units);
                order.sort_by(|&a, &b| keys[a].total_cmp(&keys[b]));
            }
            let mut segment_of_unit = vec![0; units];
            order.iter().enumerate().for_each(|(rank, &unit)| segment_of_unit[unit] = rank % count);
            pick(&segment_of_unit, &unit_of)
        };
        let has_classes = matches!(design.response, Response::Classes { .. });
        let is_fixed = !matches!(design.segments, Segments::Random(count) if count < units);
        let segment_of = match &design.segments {
            Segments::LeaveOneOut => unit_of,
            Segments::Venetian(count) => deal((0..units).collect(), true, *count),
            Segments::Random(count) => {
                deal(random::permutation(units, stream), has_classes, *count)
            }
            Segments::Given(labels) => ranks(labels),
        };
        Self::from_numbers(segment_of, is_fixed)
    }

    fn from_numbers(segment_of: Vec<usize>, is_fixed: bool) -> Result<Self> {
        let count = segment_of.iter().max().map_or(0, |last| last + 1);
        if count < 2 {
            return Err(Error::Data(
                "all rows fall in one segment; cv and the groups must allow at least 2".into(),
            ));
        }
        let mut starts = vec![0; count + 1];
        segment_of.iter().for_each(|&segment| starts[segment + 1] += 1);
        (0..count).for_each(|segment| starts[segment + 1] += starts[segment]);
        let (mut order, mut next) = (vec![0; segment_of.len()], starts.clone());
        for (row, &segment) in segment_of.iter().enumerate() {
            order[next[segment]] = row;
            next[segment] += 1;
        }
        Ok(Self { segment_of, order, starts, is_fixed })
    }

    /// The number of segments.
    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The rows of one segment.
    pub fn members(&self, segment: usize) -> &[usize] {
        &self.order[self.starts[segment]..self.starts[segment + 1]]
    }

    /// The rows of all other segments.
    pub fn others(&self, segment: usize) -> impl Iterator<Item = usize> + '_ {
        let (start, end) = (self.starts[segment], self.starts[segment + 1]);
        self.order[..start].iter().chain(&self.order[end..]).copied()
    }

    /// The most components that every local model has rows for.
    pub fn most_components(&self) -> usize {
        let largest = self.starts.windows(2).map(|ends| ends[1] - ends[0]).max().unwrap_or(0);
        self.order.len() - largest - 1
    }

    /// Each row's position in `order`.
    pub fn places(&self) -> Vec<usize> {
        let mut places = vec![0; self.order.len()];
        self.order.iter().enumerate().for_each(|(place, &row)| places[row] = place);
        places
    }

    /// Splits `cells`, which hold `width` values for each row of `order`, by segment.
    pub fn split<'c>(&self, mut cells: &'c mut [f64], width: usize) -> Vec<&'c mut [f64]> {
        let mut next = |ends: &[usize]| cells.split_off_mut(..(ends[1] - ends[0]) * width);
        self.starts.windows(2).filter_map(&mut next).collect()
    }
}

fn mean_keys(response: &Response, unit_of: &[usize], units: usize) -> Vec<f64> {
    let mut totals = vec![(0.0, 0.0); units];
    for (row, &unit) in unit_of.iter().enumerate() {
        totals[unit].0 += response.order_key(row);
        totals[unit].1 += 1.0;
    }
    totals.into_iter().map(|(sum, count)| sum / count).collect()
}

fn ranks(labels: &[u32]) -> Vec<usize> {
    let mut distinct = labels.to_vec();
    distinct.sort_unstable();
    distinct.dedup();
    labels.iter().map(|label| distinct.partition_point(|other| other < label)).collect()
}
