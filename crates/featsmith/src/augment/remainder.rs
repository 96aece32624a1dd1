//! The rows that remain when a segment is held out.
//!
//! A model depends on its rows only through their cross-products, so a long run of rows can be
//! replaced by its QR triangle. Halving the list of segments, and passing down the triangle of all
//! that lies outside each half, gives every segment its remainder in `O(K)` small factorisations.
//! Nothing is ever subtracted, as it is when a Gram matrix is downdated, so no accuracy is lost.

use std::ops::Range;

use rayon::prelude::*;

use super::rows::Rows;
use super::segments::Partition;
use crate::Result;

/// Calls `visit` in parallel with each segment's number, its item, and rows that have the
/// cross-products of all other segments. `passes` is how often a model reads its rows.
pub(super) fn for_each<T: Send>(
    rows: &Rows,
    partition: &Partition,
    passes: usize,
    items: &mut [T],
    visit: impl Fn(usize, &mut T, Rows) -> Result<()> + Sync,
) -> Result<()> {
    if worth_condensing(rows, partition.count(), passes) {
        let nothing = Rows::zeros(0, rows.width);
        return Halving::new(rows, partition).descend(0, items, nothing, &visit);
    }
    // Each task copies the rows, so where they are large and wide only few run at a time.
    let tasks = if rows.cells.len() > LARGE_CELLS { rows.count() / 64 } else { items.len() };
    let share = items.len().div_ceil(tasks.max(1));
    items.par_chunks_mut(share).enumerate().try_for_each(|(task, items)| {
        (task * share..).zip(items).try_for_each(|(segment, item)| {
            let count = rows.count() - partition.members(segment).len();
            let mut remainder = Rows::with_capacity(count, rows.width);
            partition.others(segment).for_each(|i| remainder.push(rows.row(i)));
            visit(segment, item, remainder)
        })
    })
}

/// Past this many cells, copies of the data are worth avoiding.
pub(super) const LARGE_CELLS: usize = 1 << 19;

/// Compares the costs of both ways, in passes over one cell.
fn worth_condensing(rows: &Rows, segments: usize, passes: usize) -> bool {
    let (n, width, segments) = (rows.count() as f64, rows.width as f64, segments as f64);
    let condensing = 2.0 * n * width + 10.0 * segments * width * width;
    n > 50.0 * width || n > 2.0 * width && condensing < segments * n * (passes as f64 + 4.0)
}

struct Halving<'r> {
    rows: &'r Rows,
    partition: &'r Partition,
    /// The triangle of each segment that has many more rows than columns.
    triangles: Vec<Option<Box<Rows>>>,
}

impl<'r> Halving<'r> {
    fn new(rows: &'r Rows, partition: &'r Partition) -> Self {
        let triangle = |segment| {
            let members = partition.members(segment);
            let condense = || Rows::condense(members.iter().map(|&i| rows.row(i)), rows.width);
            (members.len() > 2 * rows.width).then(|| Box::new(condense()))
        };
        let triangles = (0..partition.count()).into_par_iter().map(triangle).collect();
        Self { rows, partition, triangles }
    }

    /// `outside` together with the rows of `segments`.
    fn joined(&self, outside: &Rows, segments: Range<usize>) -> Rows {
        let rows_of = |segment: usize| {
            let triangle = self.triangles[segment].as_deref();
            let members = if triangle.is_some() { &[] } else { self.partition.members(segment) };
            let condensed = triangle.into_iter().flat_map(Rows::iter);
            condensed.chain(members.iter().map(|&i| self.rows.row(i)))
        };
        Rows::condense(outside.iter().chain(segments.flat_map(rows_of)), outside.width)
    }

    fn descend<T: Send>(
        &self,
        first: usize,
        items: &mut [T],
        outside: Rows,
        visit: &(impl Fn(usize, &mut T, Rows) -> Result<()> + Sync),
    ) -> Result<()> {
        if let [item] = items {
            return visit(first, item, outside);
        }
        let (middle, end) = (first + items.len() / 2, first + items.len());
        let (left, right) = items.split_at_mut(middle - first);
        let (left, right) = rayon::join(
            || self.descend(first, left, self.joined(&outside, middle..end), visit),
            || self.descend(middle, right, self.joined(&outside, first..middle), visit),
        );
        left.and(right)
    }
}
