//! Filling a matrix of correlations in fixed tiles, so that threads cannot change the result.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::filter::work;
use crate::linalg::{MatMut, ReborrowMut};
use crate::{Context, Result};

/// A way to compute the correlations between any columns.
pub(crate) trait Measure: Send + Sync {
    /// The side of a tile that is worth a task.
    fn tile_side(&self) -> usize;

    /// Writes the correlation of `down[i]` and `across[j]` to `out[(i, j)]`, NaN if undefined.
    /// With `lower` the two lists are the same, and only `i ≥ j` is needed.
    fn fill(&self, down: &[usize], across: &[usize], lower: bool, out: MatMut<f64>);
}

/// The places `(i, j)` that [`Measure::fill`] must write.
pub(crate) fn places(
    down: usize,
    across: usize,
    lower: bool,
) -> impl Iterator<Item = (usize, usize)> {
    (0..across).flat_map(move |j| (if lower { j } else { 0 }..down).map(move |i| (i, j)))
}

/// A part of a matrix, with the row and column where it starts.
pub(crate) type Tile<'m> = (usize, usize, MatMut<'m, f64>);

/// Cuts `matrix` into squares.
pub(crate) fn split(mut matrix: MatMut<f64>, side: usize) -> Vec<Tile> {
    let (height, width) = matrix.shape();
    let mut tiles = Vec::new();
    for left in (0..width).step_by(side) {
        let mut strip;
        (strip, matrix) = matrix.split_at_col_mut(side.min(width - left));
        for top in (0..height).step_by(side) {
            let tile;
            (tile, strip) = strip.split_at_row_mut(side.min(height - top));
            tiles.push((top, left, tile));
        }
    }
    tiles
}

/// Fills `out` with one run of `columns` for each of `rows`.
pub(super) fn fill_block(
    measure: &dyn Measure,
    rows: &[usize],
    columns: &[usize],
    out: &mut [f64],
    context: &Context,
) -> Result<()> {
    let out = MatMut::from_column_major_slice_mut(out, columns.len(), rows.len());
    work::map(split(out, 2 * measure.tile_side()), |(top, left, tile)| {
        let (down, across) = (&columns[top..][..tile.nrows()], &rows[left..][..tile.ncols()]);
        measure.fill(down, across, false, tile);
        context.check()
    })
    .map(drop)
}

/// The whole matrix of `width` columns.
pub(super) fn whole(measure: &dyn Measure, width: usize, context: &Context) -> Result<Vec<f64>> {
    let all: Vec<usize> = (0..width).collect();
    symmetric(width, measure.tile_side(), context, |top, left, tile| {
        measure.fill(&all[top..][..tile.nrows()], &all[left..][..tile.ncols()], top == left, tile);
    })
}

/// The symmetric matrix whose lower triangle `fill` writes, given each tile and where it starts.
pub(crate) fn symmetric(
    width: usize,
    side: usize,
    context: &Context,
    fill: impl Fn(usize, usize, MatMut<f64>) + Sync,
) -> Result<Vec<f64>> {
    let mut values = vec![0.0; width * width];
    let tiles = split(MatMut::from_column_major_slice_mut(&mut values, width, width), side);
    let (mut upper, lower): (Vec<_>, Vec<_>) = tiles.into_iter().partition(|it| it.0 < it.1);
    upper.sort_by_key(|&(top, left, _)| (top, left));
    let mut mirrors = upper.into_iter().map(|it| it.2);
    let (done, total) = (AtomicUsize::new(0), lower.len());
    let tasks = lower.into_iter().map(|it| (if it.0 > it.1 { mirrors.next() } else { None }, it));
    work::map(tasks, |(mirror, (top, left, mut tile))| {
        fill(top, left, tile.rb_mut());
        match mirror {
            Some(mut mirror) => mirror.copy_from(tile.transpose()),
            None => places(tile.nrows(), tile.ncols(), true)
                .for_each(|(i, j)| tile[(j, i)] = tile[(i, j)]),
        }
        context.report("correlating", done.fetch_add(1, Ordering::Relaxed) + 1, total)
    })?;
    Ok(values)
}
