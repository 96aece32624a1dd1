//! Sharing the work of a recipe among threads, in pieces that suit the caches.

use featsmith_linalg::{MatMut, Real, ReborrowMut};
use rayon::prelude::*;

use super::machine::Machine;
use super::program::Program;
use super::{Counts, Pairs};
use crate::linalg::column_cells;
use crate::memory::Buffer;
use crate::table::find_cell;
use crate::{Context, Error, Result, Table};

/// The fewest rows computed at a time.
const BLOCK_ROWS: usize = 512;
/// The cells that a block may work in. Longer runs stream to memory faster, while they fit the cache.
const BLOCK_CELLS: usize = 1 << 16;
/// Rows paired at a time in a tall table, whose whole operands would not stay in any cache.
const STRIPE_ROWS: usize = 1 << 16;
/// Below this many cell operations, waking other threads costs more than it saves.
const SERIAL_WORK: usize = 1 << 18;

/// Writes the rows of the output that begin at the given one.
type Work<'w, T> = &'w (dyn Fn(usize, MatMut<T>) -> Result<Counts> + Sync);

/// A recipe's inputs, found in one table that has rows.
pub(super) struct Job<'j> {
    pub(super) table: &'j Table<'j>,
    pub(super) positions: Vec<usize>,
    pub(super) names: &'j [String],
    pub(super) largest: f64,
    pub(super) context: &'j Context,
}

impl Job<'_> {
    /// Runs `program` on all rows.
    pub(super) fn run<T: Real>(&self, program: &Program, out: &mut [T]) -> Result<Counts> {
        let (rows, out) = (self.table.rows(), matrix(out, self.table.rows()));
        match rows <= BLOCK_ROWS || rows * program.len() < SERIAL_WORK {
            true => self.run_rows(program, 0, out),
            false => self.share(out, &|first_row, out| self.run_rows(program, first_row, out)),
        }
    }

    /// Writes all columns of `pairs`, whose operands `program` computes.
    pub(super) fn run_pairs<T: Real>(
        &self,
        pairs: &Pairs,
        program: &Program,
        out: &mut [T],
    ) -> Result<Counts> {
        let rows = self.table.rows();
        if out.is_empty() {
            return Ok(Counts::default());
        }
        if rows >= 4 * STRIPE_ROWS {
            let work = |first_row, out: MatMut<T>| self.pair_rows(pairs, program, first_row, out);
            return self.share(matrix(out, rows), &work);
        }
        let mut operands = Buffer::unwritten(rows * pairs.operands.len())?;
        let inner = Counts { missing: 0, ..self.run(program, &mut operands)? };
        // Column by column, each page of a large output is written while it is still cached.
        let write =
            |(output, out)| self.context.check().map(|()| pairs.write(output, &operands, out));
        if out.len() < SERIAL_WORK {
            return out.chunks_mut(rows).enumerate().map(write).try_fold(inner, |a, b| add(a, b?));
        }
        let columns = out.par_chunks_mut(rows).enumerate();
        add(inner, self.context.run(|| columns.map(write).try_reduce(Counts::default, add))?)
    }

    fn pair_rows<T: Real>(
        &self,
        pairs: &Pairs,
        program: &Program,
        first_row: usize,
        mut out: MatMut<T>,
    ) -> Result<Counts> {
        let (all_rows, count) = (out.nrows(), pairs.operands.len());
        let mut buffer = Buffer::unwritten(STRIPE_ROWS.min(all_rows) * count)?;
        let mut counts = Counts::default();
        for start in (0..all_rows).step_by(STRIPE_ROWS) {
            let rows = STRIPE_ROWS.min(all_rows - start);
            let operands = &mut buffer[..rows * count];
            let inner = self.run_rows(program, first_row + start, matrix(operands, rows))?;
            counts += Counts { missing: 0, ..inner };
            let mut stripe = out.rb_mut().subrows_mut(start, rows);
            for output in 0..pairs.width() {
                counts += pairs.write(output, operands, column_cells(stripe.rb_mut(), output));
            }
        }
        Ok(counts)
    }

    /// Gives the threads long stretches of rows, so that they rarely share a page.
    fn share<T: Real>(&self, out: MatMut<T>, work: Work<T>) -> Result<Counts> {
        self.context.run(|| halve(0, out, 2 * rayon::current_num_threads(), work))
    }

    fn run_rows<T: Real>(
        &self,
        program: &Program,
        first_row: usize,
        mut out: MatMut<T>,
    ) -> Result<Counts> {
        let rows = out.nrows();
        let column = |j: usize| &self.table.columns()[self.positions[j]];
        let block_rows =
            (BLOCK_CELLS / program.footprint().max(16)).max(BLOCK_ROWS).next_multiple_of(64);
        let mut machine = Machine::new(program, rows.min(block_rows), self.largest, column);
        let mut counts = Counts::default();
        for start in (0..rows).step_by(block_rows) {
            self.context.check()?;
            let block = out.rb_mut().subrows_mut(start, block_rows.min(rows - start));
            counts += machine
                .run(first_row + start, block)
                .map_err(|cell| self.infinite(program, cell))?;
        }
        Ok(counts)
    }

    /// Which cell a machine meets depends on the threads, so the error names the table's first.
    fn infinite(&self, program: &Program, met: (usize, usize)) -> Error {
        let numbers = |&j: &usize| Some((j, self.table.numbers(self.positions[j]).ok()?));
        let columns = Vec::from_iter(program.loaded.iter().filter_map(numbers));
        let (j, row) = find_cell(&columns, false, f64::is_infinite).unwrap_or(met);
        Error::Infinite { column: self.names[j].clone(), row }
    }
}

fn halve<T: Real>(first_row: usize, out: MatMut<T>, parts: usize, work: Work<T>) -> Result<Counts> {
    if parts < 2 || out.nrows() <= BLOCK_ROWS {
        return work(first_row, out);
    }
    let half = out.nrows() / 2;
    let (upper, lower) = out.split_at_row_mut(half);
    let (upper, lower) = rayon::join(
        || halve(first_row, upper, parts / 2, work),
        || halve(first_row + half, lower, parts / 2, work),
    );
    add(upper?, lower?)
}

fn matrix<T>(cells: &mut [T], rows: usize) -> MatMut<'_, T> {
    let width = cells.len() / rows;
    MatMut::from_column_major_slice_mut(cells, rows, width)
}

fn add(mut a: Counts, b: Counts) -> Result<Counts> {
    a += b;
    Ok(a)
}
