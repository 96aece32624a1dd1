//! Rows of text cells, and the quick way to find them in text without quotes.

use crate::MAX_COLUMNS;

/// Cells that lie in one string. Rows may differ in length.
#[derive(Debug, Clone, Default)]
pub struct Rows {
    pub(super) text: String,
    pub(super) spans: Vec<(u32, u32)>,
    pub(super) rows: Vec<Row>,
}

#[derive(Debug, Clone, Copy)]
pub struct Row {
    pub(super) first: u32,
    pub(super) cells: u32,
    pub line: u64,
}

impl Rows {
    pub fn all(&self) -> &[Row] {
        &self.rows
    }

    /// The cell at `position`; empty past the end of a short row.
    #[inline]
    pub fn cell(&self, row: Row, position: usize) -> &str {
        if position >= row.cells as usize {
            return "";
        }
        let (start, end) = self.spans[row.first as usize + position];
        &self.text[start as usize..end as usize]
    }

    pub fn cells(&self, row: Row) -> impl Iterator<Item = &str> {
        (0..row.cells as usize).map(move |position| self.cell(row, position))
    }

    /// Appends a copy of another's row.
    pub fn push(&mut self, other: &Self, row: Row) {
        for cell in other.cells(row) {
            let start = self.text.len();
            self.text.push_str(cell);
            self.spans.push((start as u32, self.text.len() as u32));
        }
        self.end_row(self.spans.len() - row.cells as usize, row.line);
    }

    /// Ends the row whose first span is `first`, dropping it if it is blank.
    #[inline]
    pub(super) fn end_row(&mut self, first: usize, line: u64) {
        if self.spans[first..].iter().all(|(start, end)| start == end) {
            self.spans.truncate(first);
        } else {
            let cells = (self.spans.len() - first) as u32;
            self.rows.push(Row { first: first as u32, cells, line });
        }
    }

    /// Splits whole lines that hold no quote. A row past the limit of columns ends the work.
    pub(super) fn split(text: String, delimiter: u8, mut line: u64) -> Self {
        let bytes = text.as_bytes();
        let mut rows = Self { spans: Vec::with_capacity(bytes.len() / 6), ..Self::default() };
        let (mut start, mut first) = (0, 0);
        for (block, window) in bytes.chunks(64).enumerate() {
            let mut ends = cell_ends(window, delimiter);
            while ends != 0 {
                let end = block * 64 + ends.trailing_zeros() as usize;
                ends &= ends - 1;
                rows.spans.push(trimmed(bytes, start, end));
                start = end + 1;
                if bytes[end] != delimiter {
                    rows.end_row(first, line);
                    first = rows.spans.len();
                    line += u64::from(bytes[end] == b'\n' || bytes.get(start) != Some(&b'\n'));
                }
            }
            if rows.spans.len() - first > MAX_COLUMNS {
                rows.rows.push(Row { first: first as u32, cells: MAX_COLUMNS as u32 + 1, line });
                break;
            }
        }
        Self { text, ..rows }
    }
}

/// A bit for each delimiter and line break among up to 64 bytes.
#[inline]
fn cell_ends(window: &[u8], delimiter: u8) -> u64 {
    /// Multiplying by this gathers the low bits of eight bytes in the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let mut flags = [0; 64];
    for (flag, &byte) in flags.iter_mut().zip(window) {
        *flag = u8::from((byte == delimiter) | (byte == b'\n') | (byte == b'\r'));
    }
    let words = flags.as_chunks::<8>().0.iter().rev();
    words.fold(0, |bits, word| bits << 8 | u64::from_le_bytes(*word).wrapping_mul(GATHER) >> 56)
}

/// The span without the spaces and tabs around it.
#[inline]
pub(super) fn trimmed(bytes: &[u8], mut start: usize, mut end: usize) -> (u32, u32) {
    let is_padding = |byte: u8| byte == b' ' || byte == b'\t';
    while start < end && is_padding(bytes[start]) {
        start += 1;
    }
    while start < end && is_padding(bytes[end - 1]) {
        end -= 1;
    }
    (start as u32, end as u32)
}
