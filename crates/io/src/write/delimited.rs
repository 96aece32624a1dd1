//! CSV and TSV output: UTF-8, decimal points, and missing numbers as empty cells.

use std::io::Write;

use arrow_schema::DataType;
use flate2::Compression;
use flate2::write::GzEncoder;

use super::{Layout, Origin};
use crate::batch::{Batch, Texts};
use crate::cells::decimal::Window;
use crate::cells::{is_missing_number, listed_numbers, number};
use crate::{Error, Result, Usage};

/// What a spreadsheet takes for the start of a formula.
const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

#[derive(Debug, Clone, Copy)]
pub struct Style {
    pub delimiter: u8,
    pub gzipped: bool,
}

/// How to print a column.
enum Printer<'b> {
    Numbers(&'b [f64]),
    /// Plain numbers, copied as they stand.
    Verbatim(Texts<'b>),
    /// Numbers of which some need rewriting, and perhaps some words.
    Mixed {
        texts: Texts<'b>,
        values: &'b [f64],
        markers: Option<&'b [String]>,
    },
    Text(Texts<'b>),
}

impl Style {
    pub(super) fn header(self, layout: &Layout) -> Result<Vec<u8>> {
        let mut out = Vec::new();
        for (name, origin) in layout.names.iter().zip(&layout.origins) {
            let own = match *origin {
                Origin::Source(j) if layout.source.columns[j].name == *name => {
                    Some(layout.source.header(j))
                }
                _ => None,
            };
            if own != Some(name) && name.trim_start_matches(' ').starts_with(FORMULA_STARTS) {
                self.text(&format!("({name})"), &mut out);
            } else if own != Some("") {
                self.text(name, &mut out);
            }
            out.push(self.delimiter);
        }
        end_row(&mut out, 0);
        self.packed(out)
    }

    pub(super) fn rows(self, layout: &Layout, batch: &Batch, computed: &[f64]) -> Result<Vec<u8>> {
        let rows = batch.rows();
        let printer = |origin: &Origin| match *origin {
            Origin::Computed(k) => Ok(Printer::Numbers(&computed[k * rows..][..rows])),
            Origin::Source(j) => Printer::of(batch, j),
        };
        let printers: Vec<Printer> = layout.origins.iter().map(printer).collect::<Result<_>>()?;
        let mut out = Vec::with_capacity(rows * printers.len() * 21);
        let numbers = printers.iter().filter_map(|printer| match printer {
            Printer::Numbers(values) => Some(*values),
            _ => None,
        });
        let mut numbers: Vec<_> = numbers.map(|values| (values, zmij::Buffer::new())).collect();
        for row in 0..rows {
            // Copying digits straight after they were written would stall the processor.
            let digits =
                numbers.iter_mut().map(|(values, buffer)| number::text(values[row], buffer));
            let (mut digits, start) = (digits.collect::<Vec<_>>().into_iter(), out.len());
            for printer in &printers {
                match printer {
                    Printer::Numbers(_) => out.extend_from_slice(digits.next().unwrap_or_default()),
                    Printer::Verbatim(texts) => copy(texts.window(row), &mut out),
                    Printer::Mixed { texts, values, markers } => {
                        self.mixed(texts.get(row), values[row], *markers, &mut out)
                    }
                    Printer::Text(texts) => self.text(texts.get(row), &mut out),
                }
                out.push(self.delimiter);
            }
            end_row(&mut out, start);
        }
        self.packed(out)
    }

    /// With `markers`, they and the usual words for a missing value become empty cells.
    fn mixed(self, cell: &str, value: f64, markers: Option<&[String]>, out: &mut Vec<u8>) {
        let is_marker = |more: &[String]| {
            is_missing_number(cell.trim(), more)
                || listed_numbers(more).any(|it| Some(it) == number::any(cell))
        };
        if number::plain(cell.as_bytes()) == Some(value) {
            out.extend_from_slice(cell.as_bytes());
        } else if !value.is_nan() {
            number::write(value, out);
        } else if !markers.is_some_and(is_marker) {
            self.text(cell, out);
        }
    }

    fn text(self, cell: &str, out: &mut Vec<u8>) {
        let is_special = |byte: u8| byte == self.delimiter || matches!(byte, b'"' | b'\n' | b'\r');
        let is_padded = cell.starts_with([' ', '\t']) || cell.ends_with([' ', '\t']);
        if is_padded || cell.bytes().fold(false, |any, byte| any | is_special(byte)) {
            out.push(b'"');
            for piece in cell.split_inclusive('"') {
                out.extend_from_slice(piece.as_bytes());
                out.extend(piece.ends_with('"').then_some(b'"'));
            }
            out.push(b'"');
        } else {
            out.extend_from_slice(cell.as_bytes());
        }
    }

    /// Each block is a gzip member of its own, so that threads compress side by side.
    fn packed(self, bytes: Vec<u8>) -> Result<Vec<u8>> {
        if !self.gzipped {
            return Ok(bytes);
        }
        let mut encoder = GzEncoder::new(Vec::new(), Compression::new(3));
        let packed = encoder.write_all(&bytes).and_then(|()| encoder.finish());
        packed.map_err(|source| Error::Io { what: "cannot compress the output".into(), source })
    }
}

impl<'b> Printer<'b> {
    fn of(batch: &'b Batch, j: usize) -> Result<Self> {
        let column = &batch.source.columns[j];
        match batch.stored(j).map(|array| array.data_type()) {
            Some(DataType::Float64) => Ok(Self::Numbers(batch.parsed(j)?.values())),
            None if column.kind.is_numeric() && column.usage == Usage::Numbers => {
                let (parsed, texts) = (batch.parsed(j)?, batch.texts(j)?);
                // A column of nothing but "NA" may be text.
                let is_numeric = column.has_values || column.declared.is_some();
                let markers = is_numeric.then_some(batch.source.options.missing.as_slice());
                Ok(match parsed.is_plain {
                    true => Self::Verbatim(texts),
                    false => Self::Mixed { texts, values: parsed.values(), markers },
                })
            }
            _ => batch.texts(j).map(Self::Text),
        }
    }
}

/// A copy of fixed size needs no call and no branch on the length.
#[inline(always)]
fn copy(cell: Window, out: &mut Vec<u8>) {
    let end = out.len() + cell.length;
    match cell.bytes.first_chunk::<32>().filter(|_| cell.length <= 32) {
        Some(chunk) => out.extend_from_slice(chunk),
        None => out.extend_from_slice(&cell.bytes[..cell.length]),
    }
    out.truncate(end);
}

/// Turns the last delimiter into a line break. A lone empty cell is quoted, or its row would vanish.
fn end_row(out: &mut Vec<u8>, start: usize) {
    out.pop();
    if out.len() == start {
        out.extend_from_slice(b"\"\"");
    }
    out.push(b'\n');
}
