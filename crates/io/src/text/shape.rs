//! Holding rows to the shape of their header.

use super::Dialect;
use super::blocks::line_breaks;
use super::rows::{Row, Rows};
use crate::cells::{is_missing_number, number};
use crate::columns::loose;
use crate::error::quoted;
use crate::{ReadOptions, Result};

/// Where the table lies in the text.
#[derive(Debug)]
pub struct Shape {
    /// The line of the header; 0 without one.
    pub header_line: u64,
    /// Each column's header as written, which may be empty.
    pub headers: Vec<String>,
    /// Each column's place in a row, ascending. Blank columns without a name are not among them.
    pub positions: Vec<usize>,
    /// A word stands above a number, so that no row of data can equal the header.
    pub(super) is_unmistakable: bool,
}

impl Shape {
    /// Whether this row is the header again, as in files that were joined end to end.
    fn is_repeat(&self, rows: &Rows, row: Row) -> bool {
        let is_name = |(&j, name): (&usize, &String)| {
            rows.cell(row, j).trim_start_matches('\u{feff}') == name
        };
        self.is_unmistakable && self.positions.iter().zip(&self.headers).all(is_name)
    }

    /// Keeps the data rows, and refuses any that do not fit the header.
    pub fn conform(&self, rows: &mut Rows, dialect: &Dialect, options: &ReadOptions) -> Result<()> {
        let mut kept = std::mem::take(&mut rows.rows);
        kept.retain(|&row| {
            row.line > self.header_line
                && !options.skip_line.contains(&row.line)
                && !self.is_repeat(rows, row)
        });
        rows.rows = kept;
        self.check_folds(rows, dialect, options)?;
        let syntax = dialect.syntax;
        let width = self.positions.last().map_or(0, |last| last + 1);
        let skip = |row: Row| format!("{} to leave it out", syntax.number("skip_line", row.line));
        for &row in rows.all() {
            let cells = row.cells as usize;
            if cells < width && !options.pad_rows {
                let cause = format!(
                    "the row has {cells} of {width} cells; pass {} if the last ones are missing values, or {}",
                    syntax.switch("pad_rows"),
                    skip(row),
                );
                return Err(dialect.fault(row.line, cause));
            }
            let unchecked = if self.positions.len() == width { width } else { 0 };
            let mut outside =
                (unchecked..cells).filter(|j| self.positions.binary_search(j).is_err());
            if let Some(j) = outside.find(|&j| !rows.cell(row, j).is_empty()) {
                let cause = format!(
                    "cell {} ({}) has no column; the row is split at {} into {cells} cells, for {} names. Quote any cell that holds the delimiter, or pass {}, {} or {}",
                    j + 1,
                    quoted(rows.cell(row, j)),
                    dialect.delimiter_name(),
                    self.positions.len(),
                    syntax.number("delimiter", "CHAR"),
                    syntax.number("header_line", "N"),
                    skip(row),
                );
                return Err(dialect.fault(row.line, cause));
            }
        }
        Ok(())
    }

    /// Refuses a cell of several lines if, but for its quotes, each of them would be a row.
    fn check_folds(&self, rows: &Rows, dialect: &Dialect, options: &ReadOptions) -> Result<()> {
        for &(line, position) in &rows.folds {
            if let Ok(at) = rows.all().binary_search_by_key(&line, |row| row.line)
                && let Ok(j) = self.positions.binary_search(&position)
                && !options.text.iter().any(|name| loose(name) == loose(&self.headers[j]))
                && hides_rows(rows, rows.all()[at], position, dialect.delimiter.into())
            {
                let cause = format!(
                    "a quote swallows what look like the rows down to line {}; remove it and the one there, or pass {} if they are one cell",
                    line + line_breaks(rows.cell(rows.all()[at], position).as_bytes()),
                    dialect.syntax.text("text", &self.headers[j]),
                );
                return Err(dialect.fault(line, cause));
            }
        }
        Ok(())
    }
}

/// Whether the lines of the cell at `position` complete rows as long as this one, with numbers where
/// it has them. Without any number to go by, two such lines may be chance.
fn hides_rows(rows: &Rows, row: Row, position: usize, delimiter: char) -> bool {
    let cell = rows.cell(row, position);
    let lines: Vec<&str> = cell.split(['\n', '\r']).filter(|it| !it.is_empty()).collect();
    let is_number = |j: usize| number::any(rows.cell(row, j)).is_some();
    let fits = |(at, line): (usize, &&str)| {
        let first = if at == 0 { position } else { 0 };
        let end = if at + 1 == lines.len() { position + 1 } else { row.cells as usize };
        let suits = |(j, cell): (usize, &str)| {
            !is_number(j) || number::any(cell).is_some() || is_missing_number(cell.trim(), &[])
        };
        line.split(delimiter).count() == end - first
            && (first..).zip(line.split(delimiter)).all(suits)
    };
    let fewest = if (0..row.cells as usize).any(is_number) { 2 } else { 3 };
    row.cells > 1 && lines.len() >= fewest && lines.iter().enumerate().all(fits)
}
