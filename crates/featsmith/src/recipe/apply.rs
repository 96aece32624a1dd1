//! Applying a recipe to a table.

use std::collections::BTreeSet;
use std::sync::Arc;

use featsmith_linalg::Real;
use serde::Serialize;

use super::job::Job;
use super::program::Program;
use super::{Entry, Recipe};
use crate::memory::{self, Buffer, readable_count};
use crate::table::{Cells, Layout, matrix_columns};
use crate::{Column, Context, Error, Result, Table};

/// Which of a recipe's columns to write.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outputs {
    /// Every column; those passed through must then be numeric.
    All,
    /// Only the computed ones, for a caller that passes the others through itself.
    Computed,
}

/// How many computed cells were not the plain value of their formula.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    /// Undefined or overflowing, and so given the fill value.
    pub filled: u64,
    /// Held at a bound.
    pub bounded: u64,
    /// Missing, because an input was.
    pub missing: u64,
}

impl std::ops::AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.filled += other.filled;
        self.bounded += other.bounded;
        self.missing += other.missing;
    }
}

/// A recipe made ready to run.
#[derive(Debug, Clone)]
pub(super) struct Plan {
    width: usize,
    /// The inputs that must be numeric.
    read: Vec<usize>,
    /// The other inputs that are read, which may hold labels.
    labelled: Vec<usize>,
    singles: Program,
    /// For each block of pairs: its entry, its first output column and its operands.
    blocks: Vec<(usize, usize, Program)>,
}

impl Plan {
    fn new(recipe: &Recipe, outputs: Outputs) -> Self {
        let (mut width, mut singles, mut blocks) = (0, Vec::new(), Vec::new());
        for (at, entry) in recipe.entries.iter().enumerate() {
            match entry {
                _ if outputs == Outputs::Computed && entry.passed_through().is_some() => continue,
                Entry::Single { formula, .. } => singles.push((width, formula)),
                Entry::Pairs(pairs) => {
                    blocks.push((at, width, Program::compile(pairs.operands.iter().enumerate())))
                }
            }
            width += entry.width();
        }
        let singles = Program::compile(singles);
        let programs = || blocks.iter().map(|(.., program)| program).chain([&singles]);
        let read: BTreeSet<usize> = programs().flat_map(|it| &it.loaded).copied().collect();
        let labelled: BTreeSet<usize> =
            programs().flat_map(|it| it.labels()).map(|it| it.0).collect();
        let labelled = labelled.difference(&read).copied().collect();
        Self { width, read: read.into_iter().collect(), labelled, singles, blocks }
    }
}

impl Recipe {
    /// The transformed table. Columns that pass through are shared with `table`.
    pub fn transform<'a>(&self, table: &Table<'a>, context: &Context) -> Result<Table<'a>> {
        let (rows, width) = (table.rows(), self.output_width(Outputs::Computed));
        let (positions, names) = (self.locate(table)?, self.output_names());
        self.ensure_fits(rows, Outputs::Computed, size_of::<f64>())?;
        let mut cells = Buffer::unwritten(rows * width)?;
        self.compute_into(table, Outputs::Computed, &mut cells, context)?;
        let cells = Cells::Shared(Arc::new(cells));
        let mut computed = matrix_columns(cells, (rows, width), Layout::ColumnMajor)?.into_iter();
        let mut columns = Vec::with_capacity(self.width());
        for entry in &self.entries {
            match entry.passed_through() {
                Some(j) => columns.push(table.columns()[positions[j]].clone()),
                None => columns.extend(computed.by_ref().take(entry.width())),
            }
        }
        Ok(Table::new(rows, columns)?.named(names))
    }

    /// The number of columns that [`Recipe::compute_into`] writes.
    pub fn output_width(&self, outputs: Outputs) -> usize {
        self.plan(outputs).width
    }

    /// The inputs that [`Recipe::compute_into`] reads as numbers, ascending.
    pub fn numeric_inputs(&self, outputs: Outputs) -> &[usize] {
        &self.plan(outputs).read
    }

    /// The other inputs that [`Recipe::compute_into`] reads, which may hold labels; ascending.
    pub fn label_inputs(&self, outputs: Outputs) -> &[usize] {
        &self.plan(outputs).labelled
    }

    /// Whether some computed output reads this input, as numbers or as labels.
    pub fn computes_with(&self, input: usize) -> bool {
        let Plan { read, labelled, .. } = self.plan(Outputs::Computed);
        read.binary_search(&input).is_ok() || labelled.binary_search(&input).is_ok()
    }

    /// Refuses an output of `rows` rows that, with its names, would not fit in memory.
    pub fn ensure_fits(&self, rows: usize, outputs: Outputs, cell_bytes: usize) -> Result<()> {
        let cells = rows as f64 * self.output_width(outputs) as f64;
        let size =
            || format!("{} rows of {} columns", readable_count(rows), readable_count(self.width()));
        memory::ensure_fits(
            cells * cell_bytes as f64 + self.name_bytes,
            size,
            "transform fewer rows at a time, or keep fewer columns",
        )
    }

    /// For each input of the recipe, its position in `table`: by name if both have names, else as
    /// it stands. Only the positions of the [needed](Recipe::needed) inputs mean anything.
    pub fn locate(&self, table: &Table) -> Result<Vec<usize>> {
        let names = &self.inputs.names;
        let mut positions: Vec<usize> = (0..names.len()).collect();
        if self.inputs.named && table.is_named() && table.names() != *names {
            let wanted: Vec<&String> = self.needed.iter().map(|&j| &names[j]).collect();
            for (&j, position) in self.needed.iter().zip(table.positions(&wanted)?) {
                positions[j] = position;
            }
        } else if table.width() != names.len() {
            return Err(Error::Data(format!(
                "the recipe takes {} columns, which without names match by position, and the table has {}",
                names.len(),
                table.width()
            )));
        }
        Ok(positions)
    }

    /// Writes the `outputs` into `out`, column after column. Arithmetic is in `f64` for either type.
    pub fn compute_into<T: Real>(
        &self,
        table: &Table,
        outputs: Outputs,
        out: &mut [T],
        context: &Context,
    ) -> Result<Counts> {
        let (plan, rows) = (self.plan(outputs), table.rows());
        if Some(out.len()) != rows.checked_mul(plan.width) {
            let rule = format!("{rows} rows of {} cells", plan.width);
            return Err(Error::setting("out", rule, out.len()));
        }
        let positions = self.locate(table)?;
        for &j in &plan.read {
            table.numbers(positions[j])?;
        }
        let opaque = |&&j: &&usize| matches!(table.columns()[positions[j]], Column::Opaque);
        if let Some(&j) = plan.labelled.iter().find(opaque) {
            let name = &self.inputs.names[j];
            return Err(Error::Data(format!("column '{name}' must hold labels or numbers")));
        }
        if out.is_empty() {
            return Ok(Counts::default());
        }
        let job = Job { table, positions, names: &self.inputs.names, largest: T::LARGEST, context };
        let mut counts = job.run(&plan.singles, out)?;
        for (at, first, program) in &plan.blocks {
            if let Entry::Pairs(pairs) = &self.entries[*at] {
                let out = &mut out[first * rows..][..pairs.width() * rows];
                counts += job.run_pairs(pairs, program, out)?;
            }
        }
        Ok(counts)
    }

    fn plan(&self, outputs: Outputs) -> &Plan {
        self.plans[outputs as usize].get_or_init(|| Plan::new(self, outputs))
    }
}
