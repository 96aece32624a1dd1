//! A text file's encoding and delimiter.

use std::cmp::Reverse;
use std::fmt::Display;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use featsmith::memory::readable_count;

use crate::cells::number;
use crate::input::Stream;
use crate::{Error, MAX_COLUMNS, ReadOptions, Result, Syntax};

/// Of two that fit equally well, the later is less likely to be part of a cell.
const DELIMITERS: [(u8, &str); 5] =
    [(b' ', "spaces"), (b',', "commas"), (b'|', "bars"), (b';', "semicolons"), (b'\t', "tabs")];
/// The rows on which delimiters are tried.
const TRIED_ROWS: usize = 200;
const TRIED_BYTES: usize = 4 << 20;

/// How the text is written, and how to speak of places in it.
#[derive(Debug)]
pub struct Dialect {
    pub file: String,
    pub delimiter: u8,
    /// Nothing at the start told UTF-8 from Windows-1252.
    pub starts_as_ascii: bool,
    /// The text was made from a sheet, whose rows count instead of lines.
    pub is_sheet: bool,
    pub syntax: Syntax,
}

impl Dialect {
    pub fn unit(&self) -> &'static str {
        if self.is_sheet { "row" } else { "line" }
    }

    pub fn fault(&self, line: u64, cause: impl Display) -> Error {
        Error::Content(format!("{}, {} {line}: {cause}", self.file, self.unit()))
    }

    pub fn too_wide(&self, line: u64) -> Error {
        self.fault(
            line,
            format!("there are more than the limit of {} columns", readable_count(MAX_COLUMNS)),
        )
    }

    pub fn too_long(&self, line: u64, what: &str, limit: usize) -> Error {
        self.fault(line, format!("{what} is longer than the limit of {} MiB", limit >> 20))
    }

    pub fn delimiter_name(&self) -> String {
        let known = DELIMITERS.iter().find(|(delimiter, _)| *delimiter == self.delimiter);
        known.map_or(format!("{:?}", self.delimiter as char), |(_, name)| (*name).into())
    }
}

/// The encoding that was named, or that of `lines`.
pub fn encoding(lines: &[u8], options: &ReadOptions) -> Result<&'static Encoding> {
    // A few accents are too little for the detector, which takes "µg" for Japanese. It is asked
    // only where letters beyond ASCII come in runs, as they never do in Western text.
    let has_runs = || lines.windows(4).any(|run| run.iter().all(|byte| !byte.is_ascii()));
    let label = match (&options.encoding, Encoding::for_bom(lines), std::str::from_utf8(lines)) {
        (_, Some((marked, _)), _) => marked.name(),
        (Some(label), ..) => label,
        (_, _, Err(fault)) if lines[..fault.valid_up_to()].is_ascii() && !has_runs() => {
            "windows-1252"
        }
        (_, _, Err(_)) if has_runs() => csv_nose::detect_encoding(lines).name,
        _ => "utf-8",
    };
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        let rule = "a name such as utf-8, utf-16le, windows-1252 or shift_jis";
        featsmith::Error::setting("encoding", rule, label).into()
    })
}

/// The stream as UTF-8, without a byte-order mark.
pub fn decoded(stream: Stream, encoding: &'static Encoding) -> Stream {
    let mut builder = DecodeReaderBytesBuilder::new();
    builder.encoding(Some(encoding).filter(|&it| it != UTF_8));
    Box::new(builder.utf8_passthru(true).strip_bom(true).bom_override(true).build(stream))
}

/// The delimiter that was named, or that of `lines`.
pub fn delimiter(lines: &[u8], options: &ReadOptions) -> Result<u8> {
    if let Some(given) = options.delimiter {
        let usable = u8::try_from(given).ok().filter(|it| it.is_ascii() && !b"\"\r\n".contains(it));
        let rule = "one ASCII character other than a quote or a line break";
        return usable.ok_or_else(|| featsmith::Error::setting("delimiter", rule, given).into());
    }
    // Sniffers that know nothing of decimal commas split "1,5;2,5" at the commas.
    let start = &lines[..lines.len().min(TRIED_BYTES)];
    let present =
        DELIMITERS.iter().map(|it| it.0).filter(|&it| memchr::memchr(it, start).is_some());
    let fits = present.filter_map(|delimiter| Some((fit(start, delimiter)?, delimiter)));
    let best = fits.max_by_key(|&(fit, delimiter)| (delimiter != b' ', fit));
    Ok(if is_one_column(start) { b'\t' } else { best.map_or(b',', |(_, delimiter)| delimiter) })
}

fn records(lines: &[u8], delimiter: u8) -> impl Iterator<Item = csv::ByteRecord> {
    let mut builder = csv::ReaderBuilder::new();
    let reader = builder.delimiter(delimiter).has_headers(false).flexible(true).from_reader(lines);
    reader.into_byte_records().map_while(|record| record.ok()).take(TRIED_ROWS)
}

fn is_number(cell: &[u8]) -> bool {
    std::str::from_utf8(cell).is_ok_and(|cell| number::any(cell).is_some())
}

/// How few rows the delimiter splits into an unusual number of cells, and how many numbers it finds
/// in the last usual row. `None` if it does not split the rows.
fn fit(lines: &[u8], delimiter: u8) -> Option<(Reverse<usize>, usize)> {
    let mut records: Vec<_> = records(lines, delimiter).collect();
    if lines.len() == TRIED_BYTES && records.len() > 1 {
        // The last one may have been cut.
        records.pop();
    }
    let mut widths: Vec<usize> = records[records.len() / 2..].iter().map(|it| it.len()).collect();
    widths.sort_unstable();
    let width = *widths.get(widths.len() / 2).filter(|&&width| width > 1)?;
    let regular: Vec<_> = records.iter().filter(|record| record.len() == width).collect();
    let numbers = regular.last()?.iter().filter(|cell| is_number(cell)).count();
    let unusual = records.len() - regular.len();
    (delimiter != b' ' || unusual == 0).then_some((Reverse(unusual), numbers))
}

/// Whether one name stands above numbers such as `1,5`.
fn is_one_column(lines: &[u8]) -> bool {
    let is_whole = |delimiter| records(lines, delimiter).next().is_some_and(|it| it.len() == 1);
    b",;|".iter().copied().all(is_whole)
        && records(lines, b'\t').skip(1).all(|row| row.len() == 1 && is_number(&row[0]))
}
