//! Reading correlations in the same way whether they are held or computed.
//!
//! The functions that are not public count only the numeric columns.

use super::{Correlations, Source, ensure_matrix_fits, tiles};
use crate::filter::work;
use crate::{Context, Error, Result};

/// Rows of the matrix computed at a time: enough for a product to run at full speed.
pub(crate) const PANEL_ROWS: usize = if cfg!(test) { 6 } else { 512 };

impl Correlations<'_> {
    /// The names of all columns of the table.
    pub fn names(&self) -> &[String] {
        &self.schema.names
    }

    /// The positions of the numeric columns, ascending.
    pub fn columns(&self) -> &[usize] {
        &self.schema.columns
    }

    /// The matrix of the given numeric columns, row after row. NaN is an undefined correlation.
    pub fn matrix(&self, columns: &[usize], context: &Context) -> Result<Vec<f64>> {
        let columns = self.among_numeric(columns)?;
        ensure_matrix_fits(columns.len())?;
        let mut matrix = Vec::new();
        self.run(context, || self.block(&columns, &columns, &mut matrix, context))?;
        Ok(matrix)
    }

    pub(super) fn into_matrix(self, context: &Context) -> Result<Vec<f64>> {
        let width = self.width();
        match self.source {
            Source::Stored(matrix) => Ok(matrix),
            Source::Computed(measure) => context.run(|| tiles::whole(&*measure, width, context)),
        }
    }

    /// Converts positions in the table to places among the numeric columns.
    pub(crate) fn among_numeric(&self, columns: &[usize]) -> Result<Vec<usize>> {
        let place = |&j: &usize| {
            self.columns().binary_search(&j).map_err(|_| {
                let name = self.names().get(j).cloned().unwrap_or_else(|| j.to_string());
                Error::Data(format!("column '{name}' must hold numbers"))
            })
        };
        columns.iter().map(place).collect()
    }

    pub(crate) fn width(&self) -> usize {
        self.columns().len()
    }

    pub(crate) fn held(&self) -> Option<&[f64]> {
        match &self.source {
            Source::Stored(matrix) => Some(matrix),
            Source::Computed(_) => None,
        }
    }

    /// The same without a tie to the table, if the matrix is held.
    pub(crate) fn into_held(self) -> Option<Correlations<'static>> {
        let Self { schema, merits, source: Source::Stored(matrix) } = self else { return None };
        Some(Correlations { schema, merits, source: Source::Stored(matrix) })
    }

    pub(crate) fn held_mut(&mut self) -> &mut [f64] {
        match &mut self.source {
            Source::Stored(matrix) => matrix,
            Source::Computed(_) => &mut [],
        }
    }

    /// Runs a job that reads the whole matrix a few times.
    pub(crate) fn run<T: Send>(
        &self,
        context: &Context,
        job: impl FnOnce() -> Result<T> + Send,
    ) -> Result<T> {
        work::run(context, self.width().pow(2), job)
    }

    /// Makes `out` one run of `columns` for each of `rows`.
    pub(crate) fn block(
        &self,
        rows: &[usize],
        columns: &[usize],
        out: &mut Vec<f64>,
        context: &Context,
    ) -> Result<()> {
        let cells = rows.len() * columns.len();
        out.reserve_exact(cells.saturating_sub(out.len()));
        match &self.source {
            Source::Stored(matrix) => {
                out.clear();
                for row in rows.iter().map(|i| &matrix[i * self.width()..]) {
                    out.extend(columns.iter().map(|&j| row[j]));
                }
                context.check()
            }
            Source::Computed(measure) => {
                out.resize(cells, 0.0);
                tiles::fill_block(&**measure, rows, columns, out, context)
            }
        }
    }

    /// Calls `visit` with each place in `rows` and that column's correlations to `columns`.
    pub(crate) fn each_row(
        &self,
        rows: &[usize],
        columns: &[usize],
        context: &Context,
        mut visit: impl FnMut(usize, &[f64]),
    ) -> Result<()> {
        let (mut block, step) = (Vec::new(), self.panel_rows());
        for (panel, members) in rows.chunks(step).enumerate() {
            self.block(members, columns, &mut block, context)?;
            for k in 0..members.len() {
                visit(panel * step + k, &block[k * columns.len()..][..columns.len()]);
            }
        }
        Ok(())
    }

    /// Calls `visit` with each place in `columns` and that column's correlations to those before.
    pub(crate) fn each_lower_row(
        &self,
        columns: &[usize],
        context: &Context,
        mut visit: impl FnMut(usize, &[f64]),
    ) -> Result<()> {
        let (mut block, step) = (Vec::new(), self.panel_rows());
        for first in (0..columns.len()).step_by(step) {
            context.report("comparing pairs", first.pow(2), columns.len().pow(2))?;
            let end = columns.len().min(first + step);
            self.block(&columns[first..end], &columns[..end], &mut block, context)?;
            (first..end).for_each(|k| visit(k, &block[(k - first) * end..][..k]));
        }
        Ok(())
    }

    /// Held rows are copied a few at a time, to stay in the cache.
    fn panel_rows(&self) -> usize {
        if self.held().is_some() { 8 } else { PANEL_ROWS }
    }
}
