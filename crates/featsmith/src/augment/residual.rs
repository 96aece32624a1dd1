//! The directions of the residuals of a PV-set.

use rand::RngExt;
use rand_distr::StandardNormal;
use rayon::prelude::*;

use super::prepare::Prepared;
use super::rows::{Rows, product, view_mut};
use super::segments::Partition;
use crate::random::Stream;
use crate::simd;

/// Rows drawn at a time, which bounds the size of the random matrix.
const BLOCK_ROWS: usize = 256;

/// Replaces each row of `residuals` with a random combination of those of its segment.
pub(super) fn mix(
    residuals: &mut Rows,
    partition: &Partition,
    stream_of: impl Fn(usize) -> Stream + Sync,
) {
    let width = residuals.width;
    let segments = partition.split(&mut residuals.cells, width).into_par_iter();
    segments.enumerate().for_each(|(k, rows)| combine(rows, width, &mut stream_of(k)));
}

/// The published draw, in the original columns: random combinations of each segment's rows, with
/// every column scaled to unit length. That also cancels any local scaling.
pub(super) fn paper(
    data: &Prepared,
    partition: &Partition,
    centre_locally: bool,
    stream_of: impl Fn(usize) -> Stream + Sync,
) -> Rows {
    let (count, width) = (data.rows.count(), data.columns());
    let mut directions = Rows::zeros(count, width);
    let segments = partition.split(&mut directions.cells, width).into_par_iter();
    segments.enumerate().for_each(|(segment, rows)| {
        let members = partition.members(segment);
        let mut totals = vec![0.0; width];
        for (row, &i) in rows.chunks_exact_mut(width).zip(members) {
            row.copy_from_slice(data.full_row(i));
            simd::add_scaled(&mut totals, 1.0, row);
        }
        if centre_locally {
            // All rows sum to zero, so the others sum to minus the segment's total.
            let share = ((count - members.len()) as f64).recip();
            rows.chunks_exact_mut(width).for_each(|row| simd::add_scaled(row, share, &totals));
        }
        combine(rows, width, &mut stream_of(segment));
        normalize_columns(rows, width);
    });
    directions
}

/// Replaces `rows` with `Z · rows` for a standard normal Z. Any matrix with the same cross-products
/// gives the same distribution, so Z is never wider than the rows are.
fn combine(rows: &mut [f64], width: usize, stream: &mut Stream) {
    let factor = Rows::condense(rows.chunks_exact(width), width);
    for block in rows.chunks_mut(BLOCK_ROWS * width) {
        let mut z = Rows::zeros(block.len() / width, factor.count());
        fill_normal(&mut z.cells, stream);
        product(view_mut(block, width), z.view(), factor.view());
    }
}

fn normalize_columns(rows: &mut [f64], width: usize) {
    let mut factors = vec![0.0; width];
    for row in rows.chunks_exact(width) {
        factors.iter_mut().zip(row).for_each(|(square, cell)| *square += cell * cell);
    }
    factors.iter_mut().filter(|square| **square > 0.0).for_each(|it| *it = it.sqrt().recip());
    for row in rows.chunks_exact_mut(width) {
        row.iter_mut().zip(&factors).for_each(|(cell, factor)| *cell *= factor);
    }
}

pub(super) fn fill_normal(cells: &mut [f64], stream: &mut Stream) {
    cells.iter_mut().for_each(|cell| *cell = stream.sample(StandardNormal));
}
