//! Drop one member of the most correlated remaining pair, and repeat.
//!
//! Each column waits in a queue with its closest partner. Dropping that partner can only weaken
//! the column's best pair, so it looks for another no sooner than it reaches the front. The rows
//! needed next are thus those near the front, and a wide table computes them together.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::rows::Rows;
use super::{Judge, add_strengths, level};
use crate::Result;
use crate::filter::correlation::PANEL_ROWS;
use crate::filter::work;

/// A column that was dropped, and the strength of the pair that it was dropped from.
pub(super) struct Elimination {
    pub column: usize,
    pub strength: f64,
}

/// A place in the queue: strongest first, then by the pair's positions; last the waiting column.
type Place = (Reverse<i64>, [usize; 2], usize);

/// Columns with their partners and strengths.
#[derive(Default)]
struct Queue(BTreeMap<Place, (usize, f64)>);

impl Queue {
    fn push(&mut self, column: usize, closest: Option<(usize, f64)>) {
        if let Some((partner, strength)) = closest {
            let pair = [column.min(partner), column.max(partner)];
            self.0.insert((Reverse(level(strength)), pair, column), (partner, strength));
        }
    }

    /// The `needed` columns and those that remain at the front, ascending.
    fn upcoming(&self, needed: [usize; 2], rows: &Rows) -> Vec<usize> {
        let waiting = self.0.keys().filter(|key| rows.remains(key.2)).flat_map(|key| key.1);
        let mut wanted = BTreeSet::new();
        for column in needed.into_iter().chain(waiting).filter(|&j| rows.remains(j)) {
            if wanted.insert(column) && wanted.len() == PANEL_ROWS {
                break;
            }
        }
        wanted.into_iter().collect()
    }
}

impl Judge<'_> {
    /// Drops from the ascending `columns` until no pair of them is correlated.
    pub(super) fn eliminate(&self, columns: &[usize]) -> Result<Vec<Elimination>> {
        let mut rows = Rows::new(self.correlations, columns, &self.protected);
        let (mut queue, totals) = self.first_pairs(columns, &rows)?;
        let (mut steps, most, mut gone) = (Vec::new(), queue.0.len(), 0.0);
        while let Some(((_, pair, column), (partner, strength))) = queue.0.pop_first() {
            if !rows.remains(column) {
                continue;
            }
            self.context.report("dropping columns", steps.len(), most)?;
            if pair.iter().any(|&j| rows.remains(j) && !rows.has(j)) {
                rows.load(queue.upcoming(pair, &rows), self.context)?;
            }
            if rows.remains(partner) {
                let sums = pair.map(|j| rows.redundancy(j));
                // The last two columns always tie on the remaining ones; all columns then decide.
                let order = (self.by_merit(pair[0], pair[1]))
                    .then_with(|| self.by_redundancy(pair, sums, gone))
                    .then_with(|| self.by_totals(pair, &totals));
                let loser = pair[usize::from(order.is_le())];
                gone += 2.0 * sums[usize::from(order.is_le())];
                rows.remove(loser);
                steps.push(Elimination { column: loser, strength });
            }
            if rows.remains(column) {
                queue.push(column, rows.closest(column, self.cut));
            }
        }
        Ok(steps)
    }

    /// Every column with its closest partner, and each one's sum of strengths at the start.
    fn first_pairs(&self, columns: &[usize], rows: &Rows) -> Result<(Queue, Vec<f64>)> {
        let (mut queue, mut totals) = (Queue::default(), vec![0.0; self.correlations.width()]);
        if self.correlations.held().is_some() {
            let scan = |&j: &usize| (j, rows.closest(j, self.cut), rows.redundancy(j));
            let parts =
                work::map(columns.chunks(64), |it| Ok(Vec::from_iter(it.iter().map(scan))))?;
            for (j, closest, total) in parts.into_iter().flatten() {
                totals[j] = total;
                queue.push(j, closest);
            }
            return Ok((queue, totals));
        }
        let mut sums = vec![0.0; columns.len()];
        let (mut partners, mut floors) = (vec![None; columns.len()], vec![self.cut; columns.len()]);
        self.correlations.each_lower_row(columns, self.context, |a, row| {
            sums[a] = add_strengths(row, &mut sums);
            for (b, value) in row.iter().map(|r| r.abs()).enumerate() {
                for (own, other) in [(a, b), (b, a)] {
                    if value > floors[own]
                        && !(self.protected[columns[a]] && self.protected[columns[b]])
                    {
                        if partners[own].is_none() || level(value) > level(floors[own]) {
                            partners[own] = Some((columns[other], value));
                        }
                        floors[own] = value;
                    }
                }
            }
        })?;
        for ((&j, sum), closest) in columns.iter().zip(sums).zip(partners) {
            totals[j] = sum;
            queue.push(j, closest);
        }
        Ok((queue, totals))
    }
}
