//! Cutting a stream of text into blocks of whole rows, which threads can then work on.

use std::io::Read;

use csv_core::{ReadFieldResult, ReaderBuilder};
use encoding_rs::WINDOWS_1252;
use memchr::{memchr, memchr_iter, memrchr2};

use super::Dialect;
use super::rows::{Rows, trimmed};
use crate::input::Stream;
use crate::{Error, MAX_CELL_BYTES, MAX_COLUMNS, MAX_ROW_BYTES, Result};

/// Whole rows. Text with quotes is split at once, since only that finds where its rows end.
pub struct Block {
    content: Content,
    pub is_last: bool,
}

enum Content {
    Lines { text: String, first_line: u64 },
    Split(Rows),
}

impl Block {
    pub fn into_rows(self, dialect: &Dialect) -> Result<Rows> {
        let rows = match self.content {
            Content::Lines { text, first_line } => Rows::split(text, dialect.delimiter, first_line),
            Content::Split(rows) => rows,
        };
        for &row in rows.all() {
            if row.cells as usize > MAX_COLUMNS {
                return Err(dialect.too_wide(row.line));
            }
            if rows.text.len() > MAX_CELL_BYTES
                && rows.cells(row).any(|it| it.len() > MAX_CELL_BYTES)
            {
                return Err(dialect.too_long(row.line, "a cell", MAX_CELL_BYTES));
            }
        }
        Ok(rows)
    }
}

pub struct Blocks<'d> {
    stream: Stream,
    dialect: &'d Dialect,
    /// What follows the last line break.
    tail: Vec<u8>,
    /// The lines of a row whose quote is still open.
    open: String,
    pub line: u64,
    ended: bool,
}

impl<'d> Blocks<'d> {
    pub fn new(stream: Stream, dialect: &'d Dialect) -> Self {
        Self { stream, dialect, tail: Vec::new(), open: String::new(), line: 1, ended: false }
    }

    /// The whole rows within about the next `size` bytes, which may be none.
    pub fn next(&mut self, size: usize) -> Result<Option<Block>> {
        if self.ended {
            return Ok(None);
        }
        let mut text = self.lines(size)?;
        if !self.open.is_empty() {
            text.insert_str(0, &std::mem::take(&mut self.open));
        }
        let content = if memchr(b'"', text.as_bytes()).is_some() {
            Content::Split(self.split_quoted(&text)?)
        } else {
            let first_line = self.line;
            self.line += line_breaks(text.as_bytes());
            Content::Lines { text, first_line }
        };
        Ok(Some(Block { content, is_last: self.ended }))
    }

    fn lines(&mut self, size: usize) -> Result<String> {
        // A long row doubles the step, so that it is not scanned over and over.
        let pending = self.tail.len() + self.open.len();
        if pending > MAX_ROW_BYTES {
            return Err(self.dialect.too_long(self.line, "a row", MAX_ROW_BYTES));
        }
        let size = size.max(pending.min(MAX_CELL_BYTES));
        let mut bytes = Vec::with_capacity(self.tail.len() + size + 1);
        bytes.append(&mut self.tail);
        let read = (&mut self.stream).take(size as u64).read_to_end(&mut bytes);
        self.ended = read.map_err(Error::reading(&self.dialect.file))? < size;
        if self.ended {
            bytes.push(b'\n');
        }
        // A final CR may be half of a CRLF.
        let settled = bytes.strip_suffix(b"\r").unwrap_or(&bytes);
        self.tail = bytes.split_off(memrchr2(b'\n', b'\r', settled).map_or(0, |at| at + 1));
        String::from_utf8(bytes).or_else(|fault| {
            let bytes = fault.as_bytes();
            let valid = &bytes[..fault.utf8_error().valid_up_to()];
            if self.dialect.starts_as_ascii && valid.is_ascii() {
                return Ok(WINDOWS_1252.decode_without_bom_handling(bytes).0.into_owned());
            }
            let line = self.line + line_breaks(self.open.as_bytes()) + line_breaks(valid);
            let remedy = self.dialect.syntax.text("encoding", "windows-1252");
            Err(self
                .dialect
                .fault(line, format!("the text is not UTF-8; name its encoding, as in {remedy}")))
        })
    }

    fn split_quoted(&mut self, text: &str) -> Result<Rows> {
        let (input, delimiter) = (text.as_bytes(), self.dialect.delimiter);
        let mut reader = ReaderBuilder::new().delimiter(delimiter).build();
        let (mut rows, mut output) = (Rows::default(), vec![0; input.len() + 1]);
        let (mut read, mut written) = (0, 0);
        'rows: loop {
            let gap = input[read..].iter().take_while(|byte| matches!(byte, b'\n' | b'\r')).count();
            let (start, first) = (read + gap, rows.spans.len());
            let after_cr = read > 0 && input[read - 1] == b'\r' && input.get(read) == Some(&b'\n');
            if !self.dialect.is_sheet {
                self.line += line_breaks(&input[read + usize::from(after_cr)..start]);
            }
            read = start;
            while read < input.len() {
                // The CSV reader would take a quote after padding for text.
                let is_padding = |byte: &&u8| matches!(byte, b' ' | b'\t') && **byte != delimiter;
                let padding = input[read..].iter().take_while(is_padding).count();
                let is_quoted = input.get(read + padding) == Some(&b'"');
                read += if is_quoted { padding } else { 0 };
                let (outcome, taken, mut made) =
                    reader.read_field(&input[read..], &mut output[written..]);
                if made > MAX_CELL_BYTES {
                    let what = "a cell, or a quote that is never closed,";
                    return Err(self.dialect.too_long(self.line, what, MAX_CELL_BYTES));
                }
                let ReadFieldResult::Field { record_end } = outcome else { break };
                if is_quoted {
                    let field = &input[read..read + taken - 1];
                    made = self.unquoted(field, &mut output[written..], made)?;
                }
                rows.spans.push(match is_quoted {
                    true => quoted_span(&output, written, written + made),
                    false => trimmed(&output, written, written + made),
                });
                (read, written) = (read + taken, written + made);
                if rows.spans.len() - first > MAX_COLUMNS {
                    return Err(self.dialect.too_wide(self.line));
                }
                if record_end {
                    rows.end_row(first, self.line);
                    self.line +=
                        if self.dialect.is_sheet { 1 } else { line_breaks(&input[start..read]) };
                    continue 'rows;
                }
            }
            rows.spans.truncate(first);
            self.open = text[start..].into();
            break;
        }
        if self.ended && !self.open.is_empty() {
            return Err(self.dialect.fault(self.line, "a quote is opened and never closed"));
        }
        output.truncate(written);
        rows.text = String::from_utf8(output).expect("only ASCII bytes were removed");
        Ok(rows)
    }

    /// The length of the cell of a `field` that starts with a quote, of which the CSV reader has
    /// put `made` bytes in `cell`. That reader appends whatever follows the closing quote.
    fn unquoted(&self, field: &[u8], cell: &mut [u8], made: usize) -> Result<usize> {
        let bare = field.trim_ascii_end();
        // Each quote of the cell was two in the field, unless the quoting ended early.
        let quotes = cell[..made].iter().filter(|&&byte| byte == b'"').count();
        if bare.ends_with(b"\"") && field.len() == made + 2 + quotes {
            return Ok(made - (field.len() - bare.len()));
        }
        if line_breaks(field) > 0 {
            let cause = format!(
                "a quote is not closed where its cell ends, and swallows the rows down to line {}; remove it, or double each quote within a quoted cell",
                self.line + line_breaks(field),
            );
            return Err(self.dialect.fault(self.line, cause));
        }
        // The quotes are part of the text, as in `"Big" Joe`.
        cell[..bare.len()].copy_from_slice(bare);
        Ok(bare.len())
    }
}

/// Quotes protect padding, unless there is nothing else.
fn quoted_span(bytes: &[u8], start: usize, end: usize) -> (u32, u32) {
    let (from, to) = trimmed(bytes, start, end);
    if from < to { (start as u32, end as u32) } else { (from, to) }
}

/// Counts LF, CRLF and lone CR.
pub fn line_breaks(bytes: &[u8]) -> u64 {
    let lone = memchr_iter(b'\r', bytes).filter(|at| bytes.get(at + 1) != Some(&b'\n'));
    (memchr_iter(b'\n', bytes).count() + lone.count()) as u64
}
