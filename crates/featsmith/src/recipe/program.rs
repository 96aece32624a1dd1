//! Formulas compiled to a list of instructions that each work on a block of rows.
//!
//! Equal subexpressions are computed once, and a register is reused as soon as its value is dead,
//! so that a block stays in the cache however many formulas there are.

use featsmith_linalg::{MatMut, Real, ReborrowMut};
use rustc_hash::FxHashMap;

use super::Counts;
use crate::formula::{Adjustment, Binary, Unary};
use crate::table::{Numbers, first_infinite};
use crate::{Formula, simd};

/// A float that can be hashed.
type Bits = u64;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Operation {
    Load(usize),
    Constant(Bits),
    Unary(Unary),
    Binary(Binary),
    Scale(Bits, Bits),
    /// The columns tell a missing value, which stays, from an undefined one.
    Fill(Bits, Vec<usize>),
    Bound(Bits, Bits),
    Store(usize),
}

#[derive(Debug, Clone)]
struct Instruction {
    operation: Operation,
    /// Earlier instructions while compiling, registers afterwards.
    operands: [Option<usize>; 2],
    register: usize,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Program {
    instructions: Vec<Instruction>,
    registers: usize,
}

/// An infinite input: its column and row.
pub(super) type InfiniteCell = (usize, usize);

type Known = FxHashMap<(Operation, [Option<usize>; 2]), usize>;

impl Program {
    /// Compiles formulas, each with the output column that it goes to.
    pub(super) fn compile<'f>(outputs: impl IntoIterator<Item = (usize, &'f Formula)>) -> Self {
        let mut program = Self::default();
        let mut known = Known::default();
        for (column, formula) in outputs {
            let value = program.emit(formula, &mut known);
            program.push(Operation::Store(column), [Some(value), None]);
        }
        program.assign_registers();
        program
    }

    fn emit(&mut self, formula: &Formula, known: &mut Known) -> usize {
        let mut operands = [None; 2];
        for (slot, operand) in operands.iter_mut().zip(formula.operands()) {
            *slot = Some(self.emit(operand, known));
        }
        let operation = match formula {
            Formula::Column(j) => Operation::Load(*j),
            Formula::Constant(value) => Operation::Constant(value.to_bits()),
            Formula::Unary(operator, _) => Operation::Unary(*operator),
            Formula::Binary(operator, ..) => Operation::Binary(*operator),
            Formula::Adjusted(adjustment, inner) => match *adjustment {
                Adjustment::Scale { low, high } => Operation::Scale(low.to_bits(), high.to_bits()),
                Adjustment::Fill(value) => Operation::Fill(value.to_bits(), inner.columns()),
                Adjustment::Bound { low, high } => Operation::Bound(low.to_bits(), high.to_bits()),
            },
        };
        *known
            .entry((operation.clone(), operands))
            .or_insert_with(|| self.push(operation, operands))
    }

    fn push(&mut self, operation: Operation, operands: [Option<usize>; 2]) -> usize {
        self.instructions.push(Instruction { operation, operands, register: 0 });
        self.instructions.len() - 1
    }

    fn assign_registers(&mut self) {
        let mut last_use: Vec<usize> = (0..self.instructions.len()).collect();
        for (at, instruction) in self.instructions.iter().enumerate() {
            instruction.operands.iter().flatten().for_each(|&operand| last_use[operand] = at);
        }
        let mut free = Vec::new();
        for at in 0..self.instructions.len() {
            self.instructions[at].register = free.pop().unwrap_or_else(|| {
                self.registers += 1;
                self.registers - 1
            });
            let operands = self.instructions[at].operands;
            for value in operands.into_iter().flatten().chain([at]) {
                if last_use[value] == at {
                    last_use[value] = usize::MAX;
                    free.push(self.instructions[value].register);
                }
            }
            self.instructions[at].operands =
                operands.map(|it| Some(self.instructions[it?].register));
        }
    }

    pub(super) fn len(&self) -> usize {
        self.instructions.len()
    }

    /// Scratch space for blocks of up to `rows` rows.
    pub(super) fn scratch(&self, rows: usize) -> Vec<Vec<f64>> {
        vec![vec![0.0; rows]; self.registers]
    }

    /// Computes the block of rows from `first_row` on. Every column that is read must be present.
    /// A value beyond `largest` counts as an overflow.
    pub(super) fn run<T: Real>(
        &self,
        columns: &[Option<&Numbers>],
        first_row: usize,
        largest: f64,
        scratch: &mut [Vec<f64>],
        mut out: MatMut<T>,
    ) -> Result<Counts, InfiniteCell> {
        let rows = out.nrows();
        let column = |j: usize| columns[j].expect("the caller bound every column that is read");
        let mut counts = Counts::default();
        simd::vectorized(
            #[inline(always)]
            || {
                for Instruction { operation, operands, register } in &self.instructions {
                    let mut buffer = std::mem::take(&mut scratch[*register]);
                    let result = &mut buffer[..rows];
                    let [a, b] = operands.map(|it| it.map_or(&[][..], |it| &scratch[it][..rows]));
                    let mut fault = None;
                    match *operation {
                        Operation::Load(j) => {
                            column(j).read(first_row, result);
                            fault = first_infinite(result).map(|row| (j, first_row + row));
                        }
                        Operation::Constant(value) => result.fill(f64::from_bits(value)),
                        Operation::Unary(operator) => operator.fill(result, a),
                        Operation::Binary(operator) => operator.fill(result, a, b),
                        Operation::Scale(low, high) => {
                            scale(result, a, f64::from_bits(low), f64::from_bits(high))
                        }
                        Operation::Fill(value, ref sources) => {
                            let missing = |row| {
                                sources.iter().any(|&j| column(j).get(first_row + row).is_nan())
                            };
                            counts += fill(result, a, f64::from_bits(value), largest, missing);
                        }
                        Operation::Bound(low, high) => {
                            counts.bounded +=
                                bound(result, a, f64::from_bits(low), f64::from_bits(high));
                        }
                        Operation::Store(j) => {
                            for (cell, &value) in
                                super::apply::cells(out.rb_mut(), j).iter_mut().zip(a)
                            {
                                *cell = T::from_f64(value.clamp(-T::LARGEST, T::LARGEST));
                            }
                        }
                    }
                    scratch[*register] = buffer;
                    fault.map_or(Ok(()), Err)?;
                }
                Ok(counts)
            },
        )
    }
}

#[inline(always)]
fn scale(out: &mut [f64], values: &[f64], low: f64, high: f64) {
    let span = if high > low { high - low } else { 1.0 };
    for (out, value) in out.iter_mut().zip(values) {
        *out = (value - low) / span;
    }
}

#[inline(always)]
fn fill(
    out: &mut [f64],
    values: &[f64],
    fill: f64,
    largest: f64,
    missing: impl Fn(usize) -> bool,
) -> Counts {
    let mut counts = Counts::default();
    let mut sound = 0;
    for (out, &value) in out.iter_mut().zip(values) {
        *out = value;
        sound += usize::from(value.abs() <= largest);
    }
    if sound < out.len() {
        for (row, out) in
            out.iter_mut().enumerate().filter(|(_, it)| it.is_nan() || it.abs() > largest)
        {
            let (value, count) = match missing(row) {
                true => (f64::NAN, &mut counts.missing),
                false => (fill, &mut counts.filled),
            };
            *out = value;
            *count += 1;
        }
    }
    counts
}

#[inline(always)]
fn bound(out: &mut [f64], values: &[f64], low: f64, high: f64) -> u64 {
    let mut bounded = 0;
    for (out, &value) in out.iter_mut().zip(values) {
        let held = if value < low {
            low
        } else if value > high {
            high
        } else {
            value
        };
        // Infinity is an undefined result on its way to a fill, not a large one.
        *out = if value.is_infinite() { f64::NAN } else { held };
        bounded += u64::from(((value < low) | (value > high)) & value.is_finite());
    }
    bounded
}
