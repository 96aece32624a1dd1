//! Finding the cells in whole lines of text.

use memchr::{memchr, memchr3};

use super::Dialect;
use super::blocks::line_breaks;
use super::rows::Rows;
use crate::{MAX_CELL_BYTES, MAX_COLUMNS, Result};

pub struct Split {
    pub rows: Rows,
    /// The line after the last row.
    pub line: u64,
    /// The lines of a last row whose quote is still open.
    pub open: String,
}

/// Splits `text`, which begins at `line` and ends with a line break.
pub fn split(mut text: String, mut line: u64, dialect: &Dialect) -> Result<Split> {
    let (bytes, delimiter) = (text.as_bytes(), dialect.delimiter);
    let (mut rows, mut spans) = (Rows::default(), Vec::with_capacity(bytes.len() / 4));
    let mut quotes = Quotes { text: &text, dialect, unescaped: String::new(), breaks: 0 };
    let (mut start, mut row_start, mut first) = (0, 0, 0);
    let mut ends = Ends::at(bytes, 0, delimiter);
    while let Some(mut end) = ends.next() {
        let mut span = (start, end);
        // Padding and quotes come before all printing characters but `!`.
        if bytes[start].min(bytes[end.saturating_sub(1)]) <= b'"' {
            span = trimmed(bytes, start, end);
            if bytes[span.0] == b'"' {
                let breaks = quotes.breaks;
                let Some(cell) = quotes.cell(span.0, end, line)? else { break };
                if cell.end != end {
                    ends = Ends::at(bytes, cell.end + 1, delimiter);
                }
                (span, end) = (cell.span, cell.end);
                rows.folds.extend((quotes.breaks > breaks).then_some((line, spans.len() - first)));
            }
        }
        spans.push((span.0 as u32, span.1 as u32));
        start = end + 1;
        if spans.len() - first > MAX_COLUMNS {
            return Err(dialect.too_wide(line));
        }
        if bytes[end] != delimiter {
            rows.end_row(&mut spans, first, line);
            (first, row_start) = (spans.len(), start);
            line += u64::from(bytes[end] == b'\n' || bytes.get(start) != Some(&b'\n'));
            line += std::mem::take(&mut quotes.breaks);
        }
    }
    let (open, unescaped) = (text[row_start..].to_owned(), quotes.unescaped);
    text.push_str(&unescaped);
    (rows.text, rows.spans) = (text, spans);
    let is_long = |&row: &&_| rows.cells(*row).any(|cell| cell.len() > MAX_CELL_BYTES);
    if rows.text.len() > MAX_CELL_BYTES
        && let Some(row) = rows.all().iter().find(is_long)
    {
        return Err(dialect.too_long(row.line, "a cell", MAX_CELL_BYTES));
    }
    Ok(Split { rows, line, open })
}

/// The places of delimiters and line breaks, found 64 bytes at a time.
struct Ends<'t> {
    bytes: &'t [u8],
    delimiter: u8,
    base: usize,
    bits: u64,
}

impl<'t> Ends<'t> {
    #[inline(always)]
    fn at(bytes: &'t [u8], base: usize, delimiter: u8) -> Self {
        /// Multiplying by this gathers the low bits of eight bytes in the top byte.
        const GATHER: u64 = 0x0102_0408_1020_4080;
        let flag = |&byte: &u8| u8::from((byte == delimiter) | (byte == b'\n') | (byte == b'\r'));
        let mut flags = [0; 64];
        match bytes[base..].first_chunk::<64>() {
            Some(window) => flags.iter_mut().zip(window).for_each(|(out, it)| *out = flag(it)),
            None => flags.iter_mut().zip(&bytes[base..]).for_each(|(out, it)| *out = flag(it)),
        }
        let words = flags.as_chunks::<8>().0.iter().rev().map(|word| u64::from_le_bytes(*word));
        let bits = words.fold(0, |bits, word| bits << 8 | word.wrapping_mul(GATHER) >> 56);
        Self { bytes, delimiter, base, bits }
    }

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.bits == 0 {
            let base = Some(self.base + 64).filter(|&base| base < self.bytes.len())?;
            *self = Self::at(self.bytes, base, self.delimiter);
        }
        let end = self.base + self.bits.trailing_zeros() as usize;
        self.bits &= self.bits - 1;
        Some(end)
    }
}

struct Quotes<'t> {
    text: &'t str,
    dialect: &'t Dialect,
    /// Cells that had doubled quotes, to be kept after the text.
    unescaped: String,
    /// The line breaks within the cells of this row. Those in a sheet do not count.
    breaks: u64,
}

struct Quoted {
    span: (usize, usize),
    /// The place of the delimiter or line break after it.
    end: usize,
}

impl Quotes<'_> {
    /// The cell whose quote is at `open`, if the text closes it. Unquoted, it would end at `near`.
    fn cell(&mut self, open: usize, near: usize, line: u64) -> Result<Option<Quoted>> {
        let (bytes, dialect) = (self.text.as_bytes(), self.dialect);
        let (mut close, mut is_escaped) = (open + 1, false);
        loop {
            close += memchr(b'"', &bytes[close..]).unwrap_or(bytes.len() - close);
            if bytes.get(close + 1) != Some(&b'"') {
                break;
            }
            (close, is_escaped) = (close + 2, true);
        }
        if close - open > MAX_CELL_BYTES {
            let what = "a cell, or a quote that is never closed,";
            return Err(dialect.too_long(line, what, MAX_CELL_BYTES));
        }
        let gap = match close + 1 == near {
            true => Some(0),
            false => memchr3(dialect.delimiter, b'\n', b'\r', &bytes[close..]).map(|it| it - 1),
        };
        let Some(end) = gap.map(|gap| close + 1 + gap) else { return Ok(None) };
        let breaks = if end == near { 0 } else { line_breaks(&bytes[near..close]) };
        let after = trimmed(bytes, close + 1, end);
        if after.0 < after.1 && breaks > 0 {
            let cause = format!(
                "a quote is not closed where its cell ends, and swallows the rows down to line {}; remove it, or double each quote within a quoted cell",
                line + breaks,
            );
            return Err(dialect.fault(line, cause));
        }
        self.breaks += if dialect.is_sheet { 0 } else { breaks };
        let span = match trimmed(bytes, open + 1, close) {
            // The quotes are part of the text, as in `"Big" Joe`.
            _ if after.0 < after.1 => (open, after.1),
            _ if is_escaped => {
                let start = bytes.len() + self.unescaped.len();
                self.unescaped += &self.text[open + 1..close].replace("\"\"", "\"");
                (start, bytes.len() + self.unescaped.len())
            }
            // Quotes protect padding, unless there is nothing else.
            (from, to) if from < to => (open + 1, close),
            blank => blank,
        };
        Ok(Some(Quoted { span, end }))
    }
}

/// The span without the spaces and tabs around it.
#[inline]
fn trimmed(bytes: &[u8], mut start: usize, mut end: usize) -> (usize, usize) {
    let is_padding = |byte: u8| byte == b' ' || byte == b'\t';
    while start < end && is_padding(bytes[start]) {
        start += 1;
    }
    while start < end && is_padding(bytes[end - 1]) {
        end -= 1;
    }
    (start, end)
}
