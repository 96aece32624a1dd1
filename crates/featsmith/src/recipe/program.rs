//! Formulas compiled to a list of instructions that each work on a block of rows.
//!
//! Equal subexpressions are computed once, and a register is reused as soon as its value is dead,
//! so that a block stays in the cache however many formulas there are.

use featsmith_linalg::{MatMut, Real, ReborrowMut};

use super::graph::{Graph, Operation};
use super::{Counts, kernels};
use crate::table::{Numbers, first_infinite};
use crate::{Column, Formula, simd};

/// The values in a cache line. A vector that straddles two lines costs twice as much.
const LINE: usize = 8;

#[derive(Debug, Clone)]
struct Instruction {
    operation: Operation,
    /// The registers of the operands, and of the result.
    operands: [Option<usize>; 2],
    register: usize,
    /// The output columns that the result goes to.
    stores: Vec<usize>,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Program {
    instructions: Vec<Instruction>,
    registers: usize,
}

/// An infinite input: its column and row.
pub(super) type InfiniteCell = (usize, usize);

/// What one thread needs to run a program on one table.
pub(super) struct Scratch {
    registers: Vec<f64>,
    rows: usize,
    /// For each instruction that asks about labels, in order, the codes that meet its condition.
    codes: Vec<Vec<u32>>,
}

impl Scratch {
    /// Space for blocks of up to `rows` rows.
    pub(super) fn new<'t>(
        program: &Program,
        rows: usize,
        column: impl Fn(usize) -> &'t Column<'t>,
    ) -> Self {
        let codes = program.instructions.iter().filter_map(|it| match &it.operation {
            Operation::Label(j, condition) => Some(kernels::codes_meeting(column(*j), condition)),
            _ => None,
        });
        let rows = rows.next_multiple_of(LINE);
        // One register more, for the sources of a fill, and room to start on a cache line.
        Self {
            registers: vec![0.0; (program.registers + 1) * rows + LINE],
            rows,
            codes: codes.collect(),
        }
    }
}

impl Program {
    /// Compiles formulas, each with the output column that it goes to.
    pub(super) fn compile<'f>(outputs: impl IntoIterator<Item = (usize, &'f Formula)>) -> Self {
        let (columns, formulas): (Vec<usize>, Vec<&Formula>) = outputs.into_iter().unzip();
        let Graph { nodes, outputs } = Graph::new(formulas);
        let mut last_use: Vec<usize> = (0..nodes.len()).collect();
        for (at, node) in nodes.iter().enumerate() {
            node.operands.iter().flatten().for_each(|&operand| last_use[operand] = at);
        }
        let (mut instructions, mut registers, mut free) =
            (Vec::<Instruction>::new(), 0, Vec::new());
        for (at, node) in nodes.into_iter().enumerate() {
            let register = free.pop().unwrap_or(registers);
            registers = registers.max(register + 1);
            let operands = node.operands.map(|it| Some(instructions[it?].register));
            let (operation, stores) = (node.operation, Vec::new());
            instructions.push(Instruction { operation, operands, register, stores });
            for value in node.operands.into_iter().flatten().chain([at]) {
                if last_use[value] == at {
                    last_use[value] = usize::MAX;
                    free.push(instructions[value].register);
                }
            }
        }
        outputs.into_iter().zip(columns).for_each(|(at, j)| instructions[at].stores.push(j));
        Self { instructions, registers }
    }

    pub(super) fn len(&self) -> usize {
        self.instructions.len()
    }

    /// The columns' worth of memory that a block works in: its registers and its inputs.
    pub(super) fn footprint(&self) -> usize {
        self.registers + self.inputs(false).count()
    }

    /// The columns that are read as `labels`, or else as numbers.
    pub(super) fn inputs(&self, labels: bool) -> impl Iterator<Item = usize> {
        self.instructions.iter().filter_map(move |it| match (&it.operation, labels) {
            (Operation::Load(j), false) | (Operation::Label(j, _), true) => Some(*j),
            _ => None,
        })
    }

    /// Computes the block of rows from `first_row` on. Every column that is loaded must be numeric.
    /// A value beyond `largest` counts as an overflow.
    pub(super) fn run<'t, T: Real>(
        &self,
        column: impl Fn(usize) -> &'t Column<'t>,
        first_row: usize,
        largest: f64,
        scratch: &mut Scratch,
        mut out: MatMut<T>,
    ) -> Result<Counts, InfiniteCell> {
        let (rows, room) = (out.nrows(), scratch.rows);
        let aligned = scratch.registers.as_ptr().align_offset(LINE * size_of::<f64>()).min(LINE);
        let (registers, spare) = scratch.registers[aligned..].split_at_mut(self.registers * room);
        let mut codes = scratch.codes.iter();
        let mut counts = Counts::default();
        simd::vectorized(
            #[inline(always)]
            || {
                for Instruction { operation, operands, register, stores } in &self.instructions {
                    let (result, [a, b]) = split(registers, room, rows, *register, *operands);
                    match operation {
                        Operation::Load(j) => {
                            numbers(column(*j)).read(first_row, result);
                            if let Some(row) = first_infinite(result) {
                                return Err((*j, first_row + row));
                            }
                        }
                        Operation::Label(j, condition) => {
                            let codes = codes.next().map_or(&[][..], Vec::as_slice);
                            kernels::label(result, column(*j), first_row, condition, codes);
                        }
                        Operation::Constant(value) => result.fill(*value),
                        Operation::Unary(operator) => operator.fill(result, a),
                        Operation::Binary(operator) => operator.fill(result, a, b),
                        Operation::Fill(value, sources) => {
                            let replaced = kernels::replace(result, a, *value, largest);
                            let mut missing = 0;
                            for &j in sources.iter().filter(|_| replaced > 0) {
                                numbers(column(j)).read(first_row, &mut spare[..rows]);
                                missing += kernels::keep_missing(result, spare);
                            }
                            counts.filled += replaced - missing;
                        }
                        Operation::Impute(value) => {
                            kernels::replace(result, a, *value, f64::MAX);
                        }
                        Operation::Bound(low, high) => {
                            counts.bounded += kernels::bound(result, a, *low, *high);
                        }
                        Operation::Is(condition) => kernels::is(result, a, condition),
                    }
                    for &j in stores {
                        counts.missing += kernels::store(cells(out.rb_mut(), j), result);
                    }
                }
                Ok(counts)
            },
        )
    }
}

#[inline(always)]
fn numbers<'t>(column: &'t Column) -> &'t Numbers<'t> {
    match column {
        Column::Numeric(numbers) => numbers,
        _ => unreachable!("the caller checked every column that is loaded"),
    }
}

/// The first `rows` values of the register to write and of the others to read.
#[inline(always)]
fn split(
    registers: &mut [f64],
    room: usize,
    rows: usize,
    result: usize,
    [a, b]: [Option<usize>; 2],
) -> (&mut [f64], [&[f64]; 2]) {
    let (before, rest) = registers.split_at_mut(result * room);
    let (own, after) = rest.split_at_mut(room);
    let (before, after) = (&*before, &*after);
    let read = |register| match register {
        Some(register) if register < result => &before[register * room..][..rows],
        Some(register) => &after[(register - result - 1) * room..][..rows],
        None => &[][..],
    };
    (&mut own[..rows], [read(a), read(b)])
}

/// Column `j` of a column-major matrix.
#[inline(always)]
pub(super) fn cells<T>(matrix: MatMut<'_, T>, j: usize) -> &mut [T] {
    matrix.col_mut(j).try_as_col_major_mut().expect("outputs are column-major").as_slice_mut()
}
