//! Rows of text cells.

use crate::cells::decimal::Window;

/// Cells that lie in one string. Rows may differ in length.
#[derive(Debug, Clone, Default)]
pub struct Rows {
    pub(super) text: String,
    pub(super) spans: Vec<(u32, u32)>,
    pub(super) rows: Vec<Row>,
    /// The line and position of each cell that goes on over several lines.
    pub(super) folds: Vec<(u64, usize)>,
}

#[derive(Debug, Clone, Copy)]
pub struct Row {
    first: u32,
    pub(super) cells: u32,
    pub line: u64,
}

impl Rows {
    pub fn all(&self) -> &[Row] {
        &self.rows
    }

    /// The cell at `position`; empty past the end of a short row.
    #[inline(always)]
    pub fn cell(&self, row: Row, position: usize) -> &str {
        let (start, end) = self.span(row, position);
        &self.text[start..end]
    }

    /// The same cell, with the text after it.
    #[inline(always)]
    pub fn window(&self, row: Row, position: usize) -> Window<'_> {
        let (start, end) = self.span(row, position);
        Window { bytes: &self.text.as_bytes()[start..], length: end - start }
    }

    #[inline(always)]
    fn span(&self, row: Row, position: usize) -> (usize, usize) {
        if position >= row.cells as usize {
            return (0, 0);
        }
        let (start, end) = self.spans[row.first as usize + position];
        (start as usize, end as usize)
    }

    pub fn cells(&self, row: Row) -> impl Iterator<Item = &str> {
        (0..row.cells as usize).map(move |position| self.cell(row, position))
    }

    /// Brings the rows into this core's cache, which reading them by column would do only slowly.
    pub fn warm(&self) {
        let text = self.text.as_bytes().iter().step_by(64).fold(0, |all, byte| all ^ byte);
        let spans = self.spans.iter().step_by(8).fold(0, |all, span| all ^ span.0);
        std::hint::black_box((text, spans));
    }

    /// Appends a copy of another's row.
    pub fn push(&mut self, other: &Self, row: Row) {
        self.rows.push(Row { first: self.spans.len() as u32, ..row });
        for cell in other.cells(row) {
            let start = self.text.len();
            self.text.push_str(cell);
            self.spans.push((start as u32, self.text.len() as u32));
        }
    }

    /// Ends the row that has the `spans` from `first` on, dropping it if it is blank.
    #[inline(always)]
    pub(super) fn end_row(&mut self, spans: &mut Vec<(u32, u32)>, first: usize, line: u64) {
        if spans[first..].iter().all(|(start, end)| start == end) {
            spans.truncate(first);
        } else {
            self.rows.push(Row { first: first as u32, cells: (spans.len() - first) as u32, line });
        }
    }
}
