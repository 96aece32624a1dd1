//! Cutting a stream of text into blocks of whole rows, which threads can then work on.

use std::io::Read;

use encoding_rs::WINDOWS_1252;
use memchr::{memchr, memchr_iter, memrchr2};

use super::Dialect;
use super::rows::Rows;
use super::split::split;
use crate::input::Stream;
use crate::{Error, MAX_CELL_BYTES, MAX_ROW_BYTES, Result};

/// Whole rows. Text with quotes is split at once, since only that finds where its rows end.
pub enum Block {
    Lines { text: String, first_line: u64 },
    Split(Rows),
}

impl Block {
    pub fn into_rows(self, dialect: &Dialect) -> Result<Rows> {
        match self {
            Self::Lines { text, first_line } => Ok(split(text, first_line, dialect)?.rows),
            Self::Split(rows) => Ok(rows),
        }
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
        let first_line = self.line;
        if memchr(b'"', text.as_bytes()).is_none() {
            self.line += line_breaks(text.as_bytes());
            return Ok(Some(Block::Lines { text, first_line }));
        }
        let split = split(text, first_line, self.dialect)?;
        (self.line, self.open) = (split.line, split.open);
        if self.ended && !self.open.is_empty() {
            return Err(self.dialect.fault(self.line, "a quote is opened and never closed"));
        }
        Ok(Some(Block::Split(split.rows)))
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
}

/// Counts LF, CRLF and lone CR.
pub fn line_breaks(bytes: &[u8]) -> u64 {
    let lone = memchr_iter(b'\r', bytes).filter(|at| bytes.get(at + 1) != Some(&b'\n'));
    (memchr_iter(b'\n', bytes).count() + lone.count()) as u64
}
