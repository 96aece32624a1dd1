//! Running a program on one table, a block of rows at a time.

use featsmith_linalg::{MatMut, Real, ReborrowMut};

use super::graph::Operation;
use super::program::{Fill, Instruction, Program};
use super::{Counts, kernels};
use crate::linalg::column_cells;
use crate::{Column, simd};

/// The values in a cache line. A vector that straddles two lines costs twice as much.
const LINE: usize = 8;

/// An infinite input: its column and row.
pub(super) type InfiniteCell = (usize, usize);

/// One thread's state.
pub(super) struct Machine<'m, C> {
    program: &'m Program,
    /// The table's column for each input. Every one that is loaded must be numeric.
    column: C,
    /// A value beyond this counts as an overflow.
    largest: f64,
    /// The rows that a register has room for.
    room: usize,
    registers: Vec<f64>,
    /// In place of a register, an input that is read where it lies.
    borrowed: Vec<Option<&'m [f64]>>,
    gaps: Gaps,
    /// For each instruction that asks about labels, in order, the codes that meet its condition.
    codes: Vec<Vec<u32>>,
}

impl<'m, C: Fn(usize) -> &'m Column<'m>> Machine<'m, C> {
    /// A machine for blocks of up to `rows` rows.
    pub(super) fn new(program: &'m Program, rows: usize, largest: f64, column: C) -> Self {
        let room = rows.next_multiple_of(LINE);
        Self {
            registers: vec![0.0; program.registers * room + LINE],
            borrowed: vec![None; program.registers],
            gaps: Gaps::new(program.loaded.len(), rows),
            codes: program.labels().map(|(j, it)| kernels::codes_meeting(column(j), it)).collect(),
            program,
            column,
            largest,
            room,
        }
    }

    /// Computes the block of rows from `first_row` on.
    pub(super) fn run<T: Real>(
        &mut self,
        first_row: usize,
        mut out: MatMut<T>,
    ) -> Result<Counts, InfiniteCell> {
        let Self { program, column, largest, room, registers, borrowed, gaps, codes } = self;
        let aligned = registers.as_ptr().align_offset(LINE * size_of::<f64>()).min(LINE);
        let (registers, rows) = (&mut registers[aligned..], out.nrows());
        let (mut codes, mut counts) = (codes.iter(), Counts::default());
        simd::vectorized(
            #[inline(always)]
            || {
                for step in &program.instructions {
                    borrowed[step.register] = None;
                    let (result, [a, b]) = split(registers, borrowed, *room, rows, step);
                    match (&step.operation, &step.fill, &step.stores[..]) {
                        (operation, Some(fill), &[j]) if !step.is_read => {
                            let cells = column_cells(out.rb_mut(), j);
                            let undefined = kernels::defined(cells, operation, [a, b], *largest);
                            let filled = gaps.fill(cells, fill, undefined);
                            counts += Counts { filled, bounded: 0, missing: undefined - filled };
                            continue;
                        }
                        (operation, Some(fill), _) => {
                            let undefined = kernels::defined(result, operation, [a, b], *largest);
                            counts.filled += gaps.fill(result, fill, undefined);
                        }
                        (&Operation::Load(j), ..) => {
                            let view = load(column(j), first_row, result);
                            let place = program.loaded.partition_point(|&other| other < j);
                            let noted = gaps.note(place, view.unwrap_or(result));
                            noted.map_err(|row| (j, first_row + row))?;
                            borrowed[step.register] = view;
                        }
                        (Operation::Label(j, condition), ..) => {
                            let codes = codes.next().map_or(&[][..], Vec::as_slice);
                            kernels::label(result, column(*j), first_row, condition, codes);
                        }
                        (Operation::Constant(value), ..) => result.fill(*value),
                        (Operation::Unary(operator), ..) => operator.fill(result, a),
                        (Operation::Binary(operator), ..) => operator.fill(result, a, b),
                        (Operation::Impute(value), ..) => kernels::impute(result, a, *value),
                        (Operation::Bound(low, high), ..) => {
                            counts.bounded += kernels::bound(result, a, *low, *high);
                        }
                        (Operation::Is(condition), ..) => kernels::is(result, a, condition),
                        (Operation::Fill(..), None, _) => unreachable!("a fill is compiled as one"),
                    }
                    let result = borrowed[step.register].unwrap_or(result);
                    for &j in &step.stores {
                        counts.missing += kernels::store(column_cells(out.rb_mut(), j), result);
                    }
                }
                Ok(counts)
            },
        )
    }
}

/// The block's values where they lie, or else `None` and a copy in `register`.
#[inline(always)]
fn load<'t>(column: &'t Column, first_row: usize, register: &mut [f64]) -> Option<&'t [f64]> {
    let Column::Numeric(numbers) = column else {
        unreachable!("the caller checked every column that is loaded")
    };
    let view = numbers.as_slice().map(|values| &values[first_row..][..register.len()]);
    if view.is_none() {
        numbers.read(first_row, register);
    }
    view
}

/// Which rows of the block are missing in each loaded input, as bits.
struct Gaps {
    any: Vec<bool>,
    /// Each input's words, and then as many for a union.
    marks: Vec<u64>,
    words: usize,
}

impl Gaps {
    fn new(inputs: usize, rows: usize) -> Self {
        let words = rows.div_ceil(64);
        Self { any: vec![false; inputs], marks: vec![0; (inputs + 1) * words], words }
    }

    /// Notes an input's missing values; an error is the place of an infinite one.
    #[inline(always)]
    fn note(&mut self, input: usize, values: &[f64]) -> Result<(), usize> {
        self.any[input] = values.iter().fold(false, |any, value| any | !value.is_finite());
        if !self.any[input] {
            return Ok(());
        }
        simd::mark(values, &mut self.marks[input * self.words..], f64::is_nan);
        simd::position(values, f64::is_infinite).map_or(Ok(()), Err)
    }

    /// Fills those of the `undefined` NaN cells that no missing input explains, and counts them.
    #[inline(always)]
    fn fill<T: Real>(&mut self, cells: &mut [T], fill: &Fill, undefined: u64) -> u64 {
        if undefined == 0 {
            return 0;
        }
        let (marks, union) = self.marks.split_at_mut(self.any.len() * self.words);
        let union = &mut union[..cells.len().div_ceil(64)];
        union.fill(0);
        for source in fill.sources.iter().filter(|&&source| self.any[source]) {
            union.iter_mut().zip(&marks[source * self.words..]).for_each(|(all, own)| *all |= own);
        }
        let filled = undefined - union.iter().map(|it| u64::from(it.count_ones())).sum::<u64>();
        if filled > 0 {
            kernels::fill(cells, fill.value, union);
        }
        filled
    }
}

/// The first `rows` values of the register that `step` writes, and of its operands.
#[inline(always)]
fn split<'r>(
    registers: &'r mut [f64],
    borrowed: &[Option<&'r [f64]>],
    room: usize,
    rows: usize,
    step: &Instruction,
) -> (&'r mut [f64], [&'r [f64]; 2]) {
    let (before, rest) = registers.split_at_mut(step.register * room);
    let (own, after) = rest.split_at_mut(room);
    let (before, after) = (&*before, &*after);
    let read = |operand: Option<usize>| match operand.map(|it| (it, borrowed[it])) {
        Some((_, Some(input))) => input,
        Some((register, _)) if register < step.register => &before[register * room..][..rows],
        Some((register, _)) => &after[(register - step.register - 1) * room..][..rows],
        None => &[][..],
    };
    (&mut own[..rows], [read(step.operands[0]), read(step.operands[1])])
}
