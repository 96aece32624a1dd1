//! Finding the header among titles and notes.

use super::headless::looks_like_data;
use super::rows::{Row, Rows};
use super::{Dialect, Shape};
use crate::cells::is_missing_number;
use crate::cells::number::any as number;
use crate::columns::identifier;
use crate::{ReadOptions, Result};

/// The header is sought this far down.
const SEARCHED_ROWS: usize = 100;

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
        } else if options.header_line.is_none()
            && looks_like_data(head, header, &body[..body.len().min(SEARCHED_ROWS)])
        {
            let syntax = dialect.syntax;
            let (none, here) =
                (syntax.switch("no_header"), syntax.number("header_line", header.line));
            let cause = format!(
                "this looks like data, not column names; pass {none} if there are no names, or {here} if these are the names"
            );
            return Err(dialect.fault(header.line, cause));
        }
        let used = used(head, body);
        if let Some(&above) = rows[..at].last().filter(|_| options.header_line.is_none())
            && above.line + 1 == header.line
            && could_be_header(head, above, &used)
            && !is_comment(head, above)
        {
            let line = |option, row: Row| dialect.syntax.number(option, row.line);
            let cause = format!(
                "either this or the next {} could hold the column names; pass {} if the next holds units or notes, or {} if it holds the names",
                dialect.unit(),
                line("skip_line", header),
                line("header_line", header),
            );
            return Err(dialect.fault(above.line, cause));
        }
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
}

/// The positions at which some row has a value, ascending.
fn used(head: &Rows, rows: &[Row]) -> Vec<usize> {
    let mut used = vec![false; rows.iter().map(|row| row.cells as usize).max().unwrap_or(0)];
    for &row in rows {
        head.cells(row).zip(&mut used).for_each(|(cell, used)| *used |= !cell.is_empty());
    }
    (0..used.len()).filter(|&j| used[j]).collect()
}

/// The first row that names every column in words and is fuller than all above it; failing that,
/// the first that spans most of the table.
fn likely_header(head: &Rows, rows: &[Row]) -> usize {
    let used = used(head, &rows[rows.len() / 2..]);
    let filled = |row: Row| head.cells(row).filter(|cell| !cell.is_empty()).count();
    // An index has no name.
    let named = &used[usize::from(used.len() > 1)..];
    let is_complete = |row: Row| named.iter().all(|&j| !head.cell(row, j).is_empty());
    let has_numbers =
        rows[rows.len() / 2..].iter().any(|&row| head.cells(row).any(|it| number(it).is_some()));
    let mut fullest = 0;
    for (at, &row) in rows.iter().enumerate().take(SEARCHED_ROWS) {
        if has_numbers && is_comment(head, row) {
            continue;
        }
        // Where all is text, a header that lacks a name would lose to the first row of data.
        if filled(row) > fullest
            && (is_complete(row) && head.cells(row).all(is_word)
                || !has_numbers && could_be_header(head, row, &used))
        {
            return at;
        }
        fullest = fullest.max(filled(row));
    }
    rows.iter().position(|&row| is_complete(row) || 2 * filled(row) > used.len()).unwrap_or(0)
}

/// Whether a row has a cell for each of the `used` places, and words in most of them.
fn could_be_header(head: &Rows, row: Row, used: &[usize]) -> bool {
    let filled = head.cells(row).filter(|cell| !cell.is_empty()).count();
    row.cells as usize >= used.len() && 2 * filled > used.len() && head.cells(row).all(is_word)
}

fn is_word(cell: &str) -> bool {
    cell.is_empty() || number(cell).is_none() && !is_missing_number(cell, &[])
}

fn is_comment(head: &Rows, row: Row) -> bool {
    head.cell(row, 0).starts_with('#')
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
