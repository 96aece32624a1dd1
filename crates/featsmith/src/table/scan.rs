//! Reading many columns together, at the speed of the memory in either layout.

use std::ops::Range;

use rayon::prelude::*;

use super::{Cells, Numbers};
use crate::simd;

/// The side of the squares in which a row-major matrix is turned: a cache line of doubles.
const SIDE: usize = 8;

/// Copies some rows of `columns` to `out`, one column after another.
pub(crate) fn read_columns(columns: &[&Numbers], rows: Range<usize>, out: &mut [f64]) {
    /// Rows read from each column in turn, so that its neighbours find them in the cache.
    const RUN: usize = 128;
    let height = rows.len();
    let turned = match Numbers::side_by_side(columns, rows.start) {
        Some((Cells::F64(cells), stride)) => turn(cells, stride, columns.len(), height, out),
        Some((Cells::F32(cells), stride)) => turn(cells, stride, columns.len(), height, out),
        _ => (0, 0),
    };
    for first in (0..height).step_by(RUN) {
        let end = height.min(first + RUN);
        for (j, (numbers, out)) in columns.iter().zip(out.chunks_exact_mut(height)).enumerate() {
            let first = if j < turned.1 { turned.0.clamp(first, end) } else { first };
            numbers.read(rows.start + first, &mut out[first..end]);
        }
    }
}

/// Copies as many whole squares as there are, and returns the rows and columns that they cover.
fn turn<T: Copy + Into<f64>>(
    cells: &[T],
    stride: usize,
    width: usize,
    height: usize,
    out: &mut [f64],
) -> (usize, usize) {
    let covered = (height / SIDE * SIDE, width / SIDE * SIDE);
    simd::vectorized(
        #[inline(always)]
        || {
            for top in (0..covered.0).step_by(SIDE) {
                let rows: [&[[T; SIDE]]; SIDE] =
                    std::array::from_fn(|i| cells[(top + i) * stride..][..covered.1].as_chunks().0);
                for (square, out) in
                    out.chunks_exact_mut(SIDE * height).take(width / SIDE).enumerate()
                {
                    let square: [[T; SIDE]; SIDE] = std::array::from_fn(|i| rows[i][square]);
                    for j in 0..SIDE {
                        let column: [f64; SIDE] = std::array::from_fn(|i| square[i][j].into());
                        out[j * height + top..][..SIDE].copy_from_slice(&column);
                    }
                }
            }
        },
    );
    covered
}

/// The position and the row of a cell that `is_wrong`, among the first rows that have any. With
/// `shared` the threads of the current pool share the work.
pub(crate) fn find_cell(
    columns: &[(usize, &Numbers)],
    shared: bool,
    is_wrong: impl Fn(f64) -> bool + Sync,
) -> Option<(usize, usize)> {
    const BLOCK: usize = 256;
    let rows = columns.first()?.1.len();
    let scan = |block: usize| {
        let first = block * BLOCK;
        let values = &mut [0.0; BLOCK][..BLOCK.min(rows - first)];
        simd::vectorized(
            #[inline(always)]
            || {
                for &(j, numbers) in columns {
                    numbers.read(first, values);
                    if let Some(row) = simd::position(values, &is_wrong) {
                        return Some((j, first + row));
                    }
                }
                None
            },
        )
    };
    let mut blocks = 0..rows.div_ceil(BLOCK);
    if shared { blocks.into_par_iter().find_map_first(scan) } else { blocks.find_map(scan) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::{Layout, matrix_columns};
    use crate::{Result, Table};

    #[test]
    fn any_columns_of_any_layout_are_read_as_one_by_one() -> Result<()> {
        let (height, width) = (150, 35);
        let double = Vec::from_iter((0..height * width).map(|at| at as f64));
        let single = Vec::from_iter(double.iter().map(|&cell| cell as f32));
        for cells in [Cells::F64(&double), Cells::F32(&single)] {
            for layout in [Layout::RowMajor, Layout::ColumnMajor] {
                let table =
                    Table::new(height, matrix_columns(cells.clone(), (height, width), layout)?)?;
                for (count, step, first) in
                    (0..=width).flat_map(|n| [(n, 1, n), (n, 2, 3), (n, 1, 149)])
                {
                    let columns = Vec::from_iter(
                        table.numeric().map(|it| it.1).skip(width - count).step_by(step),
                    );
                    let mut out = vec![-1.0; columns.len() * (height - first)];
                    read_columns(&columns, first..height, &mut out);
                    assert_eq!(
                        out,
                        Vec::from_iter(columns.iter().flat_map(|it| it.iter().skip(first)))
                    );
                }
            }
        }
        Ok(())
    }
}
