//! The fitted step: from a table to its rows followed by PV-sets.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::columns::{self, read_rows};
use super::generator::Generator;
use super::remainder::LARGE_CELLS;
use super::summary::Outcome;
use super::{AugmentSettings, Design, Method, Response, Segments, Summary};
use crate::linalg::Real;
use crate::memory::{Buffer, ensure_fits, readable_count};
use crate::table::{Cells, Column, Layout, Numbers, matrix_columns};
use crate::{Context, Error, Result, Table};

/// More sets than this are refused.
const MAX_SETS: usize = 100_000;
/// How many copies of the numeric columns the work can take.
const WORKING_COPIES: f64 = 5.0;

/// Generates PV-sets of the table that it was fitted on.
pub struct Augmenter<'t> {
    table: Table<'t>,
    settings: AugmentSettings,
    segments: Segments,
    /// Each generator with the rows that it covers, in ascending order.
    parts: Vec<(Vec<usize>, Generator)>,
    /// What is known before any set is made.
    summary: Summary,
}

impl AugmentSettings {
    /// Fits the global model, and chooses the number of components if it is not given.
    pub fn fit<'t>(
        &self,
        table: &Table<'t>,
        design: &Design,
        context: &Context,
    ) -> Result<Augmenter<'t>> {
        self.check(table)?;
        design.check(table.rows())?;
        let settings = Self { method: self.method.resolve(&design.response)?, ..self.clone() };
        let mut augmenter = Augmenter {
            table: table.clone(),
            segments: design.segments.clone(),
            parts: Vec::new(),
            summary: Summary { method: settings.method, ..Summary::default() },
            settings,
        };
        context.run(|| augmenter.fit_parts(design, context))?;
        Ok(augmenter)
    }

    fn check(&self, table: &Table) -> Result<()> {
        if self.n_components == Some(0) {
            return Err(Error::setting("n_components", "at least 1", 0));
        }
        if self.n_sets > MAX_SETS {
            return Err(Error::setting(
                "n_sets",
                format!("at most {}", readable_count(MAX_SETS)),
                self.n_sets,
            ));
        }
        let rows = table.rows();
        if rows < 3 {
            return Err(Error::Data(format!(
                "a PV-set needs 3 rows or more, got {rows} sample(s)"
            )));
        }
        // Two more cells a row allow for its target and its origin.
        let bytes = (8 * rows * (table.width() + 2)) as f64;
        let what = || format!("{} generated rows", readable_count(rows * self.n_sets));
        let copies = self.n_sets as f64 + 1.0 + WORKING_COPIES;
        ensure_fits(bytes * copies, what, "ask for fewer sets")
    }
}

impl Augmenter<'_> {
    fn fit_parts(&mut self, design: &Design, context: &Context) -> Result<()> {
        context.report("fitting", 0, 1)?;
        let perturbed = columns::perturbed(&self.table, &self.settings)?;
        let generator = |table: &Table, design: Design, part: u64| {
            let slots = table.numeric().enumerate();
            let chosen = slots.filter(|(_, (j, _))| perturbed.binary_search(j).is_ok());
            let columns = chosen.map(|(slot, (_, numbers))| (slot, numbers)).collect();
            let seed = self.settings.seed ^ part.wrapping_mul(0x9e37_79b9_7f4a_7c15);
            Generator::new(
                columns,
                design,
                AugmentSettings { seed, ..self.settings.clone() },
                context,
            )
        };
        let all: Vec<usize> = (0..self.table.rows()).collect();
        match (self.settings.method, &design.response) {
            (Method::Pca, Response::Classes { codes, labels }) => {
                self.summary.per_class = true;
                let mut members = vec![Vec::new(); labels.len()];
                all.into_iter().for_each(|row| members[codes[row] as usize].push(row));
                for (class, (rows, label)) in (0..).zip(members.into_iter().zip(labels)) {
                    match generator(&self.table.take(&rows), design.without_response(&rows), class)
                    {
                        Ok(generator) => self.parts.push((rows, generator)),
                        Err(_) if rows.is_empty() => {}
                        Err(Error::Data(cause)) => self.summary.notes.push(format!(
                            "the rows of class '{label}' are repeated unchanged: {cause}"
                        )),
                        Err(other) => return Err(other),
                    }
                }
                if self.parts.is_empty() {
                    let first = &self.summary.notes[0];
                    return Err(Error::Data(format!("no class can be modelled; {first}")));
                }
            }
            (method, _) => {
                let is_pca = method == Method::Pca;
                let design = if is_pca { design.without_response(&all) } else { design.clone() };
                self.parts.push((all, generator(&self.table, design, 0)?));
            }
        }
        self.summary.perturbed = perturbed;
        Ok(())
    }

    /// The number of cells in a row of [`Self::write`]: one for each numeric column.
    pub fn width(&self) -> usize {
        self.table.numeric().count()
    }

    /// Writes the numeric columns row after row: the table's own rows if `with_originals`, then
    /// each set. Row `i` of every set comes from row `i` of the table.
    pub fn write<T: Real>(
        &self,
        out: &mut [T],
        with_originals: bool,
        context: &Context,
    ) -> Result<Summary> {
        let (sets, set_cells) = (self.settings.n_sets, self.table.rows() * self.width());
        let own_cells = usize::from(with_originals) * set_cells;
        if out.len() != own_cells + sets * set_cells {
            let rule = format!("{} cells", own_cells + sets * set_cells);
            return Err(Error::setting("out", rule, out.len()));
        }
        let (own, generated) = out.split_at_mut(own_cells);
        let done = AtomicUsize::new(0);
        let write_set = |(set, out): (usize, &mut [T])| {
            context.report("generating sets", done.fetch_add(1, Ordering::Relaxed), sets)?;
            self.write_set(set, out, context)
        };
        let outcomes: Vec<Vec<Outcome>> = context.run(|| {
            self.copy_originals(own);
            // A set in the making takes as much memory as the data, so large ones take turns.
            match set_cells > LARGE_CELLS {
                true => generated.chunks_mut(set_cells).enumerate().map(write_set).collect(),
                false => generated.par_chunks_mut(set_cells).enumerate().map(write_set).collect(),
            }
        })?;
        let mut summary = self.summary.clone();
        if let Some(first) = outcomes.first() {
            let rows = self.parts.iter().map(|(rows, _)| rows.as_slice());
            summary.describe(self.table.rows(), rows.zip(first));
            summary.note_reductions(&self.settings, &self.segments, outcomes.iter().flatten());
        }
        Ok(summary)
    }

    fn copy_originals<T: Real>(&self, out: &mut [T]) {
        let columns: Vec<&Numbers> = self.table.numeric().map(|(_, numbers)| numbers).collect();
        read_rows(&columns, out, columns.len(), 0);
    }

    fn write_set<T: Real>(
        &self,
        set: usize,
        out: &mut [T],
        context: &Context,
    ) -> Result<Vec<Outcome>> {
        let width = self.width();
        if self.summary.per_class || !self.parts[0].1.fills(width) {
            self.copy_originals(out);
        }
        let mut out: Vec<&mut [T]> = out.chunks_exact_mut(width).collect();
        let generate = |(rows, generator): &(Vec<usize>, Generator)| {
            let mut part: Vec<_> = rows.iter().map(|&row| std::mem::take(&mut out[row])).collect();
            generator.generate(set, &mut part, context)
        };
        self.parts.iter().map(generate).collect()
    }

    /// The source of each row of [`Self::resample`]. Its set is its position divided by the
    /// table's rows, with 0 for the originals.
    pub fn sources(&self) -> Vec<usize> {
        (0..=self.settings.n_sets).flat_map(|_| 0..self.table.rows()).collect()
    }

    /// The table followed by its PV-sets.
    pub fn resample(&self, context: &Context) -> Result<(Table<'static>, Summary)> {
        let sources = self.sources();
        let shape = (sources.len(), self.width());
        let mut cells = Buffer::unwritten(shape.0 * shape.1)?;
        let summary = self.write(&mut cells, true, context)?;
        let cells = Cells::Shared(Arc::new(cells));
        let mut numeric = matrix_columns(cells, shape, Layout::RowMajor)?.into_iter();
        let extend = |column: &Column| match column {
            Column::Numeric(_) => numeric.next(),
            carried => Some(carried.take(&sources)),
        };
        let columns = self.table.columns().iter().filter_map(extend).collect();
        Ok((self.table.with_columns(shape.0, columns)?, summary))
    }
}
