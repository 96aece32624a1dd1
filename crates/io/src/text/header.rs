//! Finding the header among titles and notes, and holding the rows below to its shape.

use rustc_hash::FxHashSet;

use super::rows::{Row, Rows};
use super::{Dialect, totals};
use crate::cells::is_missing_number;
use crate::cells::notation::{Notation, PERCENT};
use crate::cells::number::Reading;
use crate::columns::identifier;
use crate::error::quoted;
use crate::{ReadOptions, Result};

/// The header is sought this far down.
const SEARCHED_ROWS: usize = 100;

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
    is_unmistakable: bool,
}

impl Shape {
    pub fn find(head: &Rows, dialect: &Dialect, options: &ReadOptions) -> Result<Self> {
        let kept = head.all().iter().filter(|row| !options.skip_line.contains(&row.line));
        let rows: Vec<Row> = kept.copied().collect();
        let Some(first) = rows.first() else {
            return Err(crate::Error::Content(format!("{} is empty", dialect.file)));
        };
        if options.no_header {
            let width =
                used(head, &rows).last().map_or(0, |last| last + 1).min(first.cells as usize);
            let headers = (0..width).map(|j| format!("x{j}")).collect();
            return Ok(Self {
                header_line: 0,
                headers,
                positions: (0..width).collect(),
                is_unmistakable: false,
            });
        }
        let at = match options.header_line {
            Some(line) => rows.iter().position(|row| row.line == line).ok_or_else(|| {
                dialect.fault(line, "there is no header here; it is blank, or too far down")
            })?,
            None => likely_header(head, &rows[..rows.len().min(2 * SEARCHED_ROWS)]),
        };
        let (header, body) = (rows[at], &rows[at + 1..]);
        let mut headers: Vec<&str> = head.cells(header).map(str::trim).collect();
        if lacks_index_name(head, &headers, body) {
            headers.insert(0, "");
        } else if options.header_line.is_none() && looks_like_data(head, header, body) {
            let syntax = dialect.syntax;
            let (none, here) =
                (syntax.switch("no_header"), syntax.number("header_line", header.line));
            let cause = format!(
                "this looks like data, not column names; pass {none} if there are no names, or {here} if these are the names"
            );
            return Err(dialect.fault(header.line, cause));
        }
        let used = used(head, body);
        let is_column = |j: &usize| !headers[*j].is_empty() || used.binary_search(j).is_ok();
        let positions: Vec<usize> = (0..headers.len()).filter(is_column).collect();
        let names_numbers = |&j: &usize| {
            !is_missing_number(headers[j], &[])
                && number(headers[j]).is_none()
                && body.iter().take(SEARCHED_ROWS).any(|&row| number(head.cell(row, j)).is_some())
        };
        let is_unmistakable = positions.len() > 1 && positions.iter().any(names_numbers);
        let headers = positions.iter().map(|&j| headers[j].into()).collect();
        Ok(Self { header_line: header.line, headers, positions, is_unmistakable })
    }

    /// Whether this row is the header again, as in files that were joined end to end.
    fn is_repeat(&self, rows: &Rows, row: Row) -> bool {
        let is_name = |(&j, name): (&usize, &String)| {
            rows.cell(row, j).trim_start_matches('\u{feff}') == name
        };
        self.is_unmistakable && self.positions.iter().zip(&self.headers).all(is_name)
    }

    /// Keeps the data rows, and refuses any that do not fit the header.
    pub fn conform(
        &self,
        rows: &mut Rows,
        is_last: bool,
        dialect: &Dialect,
        options: &ReadOptions,
    ) -> Result<()> {
        let mut kept = std::mem::take(&mut rows.rows);
        kept.retain(|&row| {
            row.line > self.header_line
                && !options.skip_line.contains(&row.line)
                && !self.is_repeat(rows, row)
        });
        rows.rows = kept;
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
        if !is_last {
            return Ok(());
        }
        let is_text = |name: &String| {
            options.text.iter().any(|it| it.trim().to_lowercase() == name.to_lowercase())
        };
        let columns = self.positions.iter().zip(&self.headers);
        let text: Vec<usize> = columns.filter(|(_, name)| is_text(name)).map(|(&j, _)| j).collect();
        match totals::find(rows, &text) {
            Some(row) => Err(dialect.fault(
                row.line,
                format!("this looks like a row of totals or averages; pass {}, or {} if its word is an ordinary label", skip(row), syntax.number("text", "COL")),
            )),
            None => Ok(()),
        }
    }
}

/// The positions at which some row has a value, ascending.
fn used(head: &Rows, rows: &[Row]) -> Vec<usize> {
    let mut used = vec![false; rows.iter().map(|row| row.cells as usize).max().unwrap_or(0)];
    for &row in rows {
        head.cells(row).zip(&mut used).for_each(|(cell, used)| *used |= !cell.is_empty());
    }
    (0..used.len()).filter(|&j| used[j]).collect()
}

pub(super) fn number(cell: &str) -> Option<f64> {
    Reading::of(cell.trim()).value()
}

/// The first row that names every column in words and is fuller than all above it; failing that,
/// the first that spans most of the table.
fn likely_header(head: &Rows, rows: &[Row]) -> usize {
    let used = used(head, &rows[rows.len() / 2..]);
    let filled = |row: Row| head.cells(row).filter(|cell| !cell.is_empty()).count();
    // An index has no name.
    let named = &used[usize::from(used.len() > 1)..];
    let is_complete = |row: Row| named.iter().all(|&j| !head.cell(row, j).is_empty());
    let is_word =
        |cell: &str| cell.is_empty() || number(cell).is_none() && !is_missing_number(cell, &[]);
    let has_numbers =
        rows[rows.len() / 2..].iter().any(|&row| head.cells(row).any(|it| number(it).is_some()));
    let mut fullest = 0;
    for (at, &row) in rows.iter().enumerate().take(SEARCHED_ROWS) {
        if has_numbers && head.cell(row, 0).starts_with('#') {
            continue;
        }
        // Where all is text, a header that lacks a name would lose to the first row of data.
        let is_wide = row.cells as usize >= used.len() && 2 * filled(row) > used.len();
        if filled(row) > fullest
            && (is_complete(row) || is_wide && !has_numbers)
            && head.cells(row).all(is_word)
        {
            return at;
        }
        fullest = fullest.max(filled(row));
    }
    rows.iter().position(|&row| is_complete(row) || 2 * filled(row) > used.len()).unwrap_or(0)
}

/// R writes row numbers below a header that is one cell short.
fn lacks_index_name(head: &Rows, headers: &[&str], body: &[Row]) -> bool {
    let first: Vec<f64> = body.iter().map_while(|&row| head.cell(row, 0).parse().ok()).collect();
    body.len() > 1
        && first.len() == body.len()
        && identifier::counts_rows(&first)
        && !identifier::is_label_name(headers[0])
        && body.iter().all(|row| row.cells as usize == headers.len() + 1)
        && body.iter().any(|&row| !head.cell(row, headers.len()).is_empty())
}

/// Whether the supposed header is like the rows below. Numbers that are names differ from each
/// other, and are evenly spaced or unlike their columns' values.
fn looks_like_data(head: &Rows, header: Row, body: &[Row]) -> bool {
    let body = &body[..body.len().min(SEARCHED_ROWS)];
    let (mut names, mut unlike) = (Vec::new(), 0);
    for (j, name) in
        head.cells(header).enumerate().filter(|(_, name)| !is_missing_number(name, &[]))
    {
        let cells =
            || body.iter().map(|&row| head.cell(row, j)).filter(|it| !is_missing_number(it, &[]));
        let values: Vec<f64> = cells().filter_map(number).collect();
        // Quantiles are named `5%`.
        let is_percent = |cell: &str| Notation::of(cell).unit == Some(PERCENT);
        let Some(name) = number(name).filter(|_| !is_percent(name) || cells().any(is_percent))
        else {
            let labels: FxHashSet<&str> = cells().collect();
            if !values.is_empty() || 4 * labels.len() <= body.len() && !labels.contains(name) {
                return false;
            }
            continue;
        };
        let (low, high) = featsmith::simd::range(&values);
        let far = name < low - (high - low) || name > high + (high - low);
        unlike +=
            usize::from(far || name.fract() == 0.0 && values.iter().all(|it| it.fract() != 0.0));
        names.push(name);
    }
    let steps: Vec<f64> = names.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let even = steps.iter().all(|step| (step - steps[0]).abs() < 0.01 * steps[0].abs());
    let is_series = even && (names.len() > 2 || names == [0.0, 1.0]);
    let is_sorted = steps.iter().all(|&step| step > 0.0) || steps.iter().all(|&step| step < 0.0);
    !(is_series || unlike == names.len() || is_sorted && 2 * unlike > names.len())
}
