//! A text file's encoding and delimiter.

use std::fmt::Display;

use csv_nose::{Quote, SampleSize, Sniffer};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use featsmith::memory::readable_count;

use crate::input::Stream;
use crate::{Error, MAX_COLUMNS, ReadOptions, Result, Syntax};

const DELIMITERS: [(u8, &str); 5] =
    [(b',', "commas"), (b';', "semicolons"), (b'\t', "tabs"), (b'|', "bars"), (b' ', "spaces")];
const SNIFFED_BYTES: usize = 32 << 10;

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
    let label =
        options.encoding.as_deref().unwrap_or_else(|| csv_nose::detect_encoding(lines).name);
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
    let start = &lines[..lines.len().min(SNIFFED_BYTES)];
    let sample = &start[..memchr::memrchr2(b'\n', b'\r', start).unwrap_or(start.len())];
    let sniffed =
        Sniffer::new().sample_size(SampleSize::All).quote(Quote::Some(b'"')).sniff_bytes(sample);
    Ok(sniffed.map_or(b',', |it| it.dialect.delimiter))
}
