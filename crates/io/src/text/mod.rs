//! Delimited text: from bytes to rows of cells under a header.

mod blocks;
mod dialect;
mod header;
mod headless;
mod rows;
mod shape;
mod split;

use std::io::{self, Cursor, Read};
use std::sync::Mutex;

pub use blocks::{Block, Blocks};
pub use dialect::Dialect;
use encoding_rs::{Encoding, UTF_8};
use parquet::file::reader::Length;
pub use rows::Rows;
pub use shape::Shape;

use crate::input::{Input, Stored, Stream, unzipped};
use crate::{Error, MAX_ROW_BYTES, ReadOptions, Result, lock};

/// The head, from which the layout and the columns' kinds are learnt, has this many bytes…
const HEAD_BYTES: usize = 2 << 20;
/// …and at least this many lines.
const HEAD_LINES: u64 = 16;

pub struct TextFile {
    pub dialect: Dialect,
    pub shape: Shape,
    /// The mean length of a line in the head.
    pub row_bytes: usize,
    pub stored: Option<Stored>,
    /// The text from its start, until the first pass takes it.
    unread: Mutex<Option<Stream>>,
    encoding: &'static Encoding,
    gzipped: bool,
    /// What is stored is the text itself, copied from a pipe.
    is_decoded: bool,
}

impl TextFile {
    /// Returns the file, its first rows, and whether those are all.
    pub fn open(
        input: Input,
        file: &str,
        gzipped: bool,
        is_sheet: bool,
        options: &ReadOptions,
    ) -> Result<(Self, Rows, bool)> {
        let (stream, stored): (Stream, _) = match input {
            Input::Stored(stored) => (Box::new(stored.reader(0)), Some(stored)),
            Input::Pipe(pipe) => (pipe, None),
        };
        let raw = Head::read(unzipped(stream, gzipped)).map_err(Error::reading(file))?;
        let encoding = dialect::encoding(raw.lines(), options)?;
        let starts_as_ascii = options.encoding.is_none() && raw.bytes.is_ascii();
        let head =
            Head::read(dialect::decoded(raw.rewound(), encoding)).map_err(Error::reading(file))?;
        if head.is_binary() {
            let remedy = options.syntax.text("encoding", "utf-16le");
            return Err(Error::Content(format!(
                "{file} is not CSV, Parquet or Excel; if it is UTF-16 text without a byte-order mark, pass {remedy}"
            )));
        }
        let delimiter = if is_sheet { b',' } else { dialect::delimiter(head.lines(), options)? };
        let dialect = Dialect {
            file: file.into(),
            delimiter,
            starts_as_ascii,
            is_sheet,
            syntax: options.syntax,
        };
        let (size, is_all) = (head.bytes.len(), head.is_all);
        let block = Blocks::new(Box::new(Cursor::new(head.bytes.clone())), &dialect)
            .next(size + usize::from(is_all))?;
        let mut rows = block.map(|it| it.into_rows(&dialect)).transpose()?.unwrap_or_default();
        if rows.all().is_empty() && size > MAX_ROW_BYTES {
            return Err(dialect.too_long(1, "a row", MAX_ROW_BYTES));
        }
        let row_bytes = size / rows.all().len().max(1) + 1;
        let shape = Shape::find(&rows, &dialect, options)?;
        shape.conform(&mut rows, &dialect, options)?;
        let unread = Mutex::new(Some(head.rewound()));
        Ok((
            Self {
                dialect,
                shape,
                row_bytes,
                stored,
                unread,
                encoding,
                gzipped,
                is_decoded: false,
            },
            rows,
            is_all,
        ))
    }

    /// Copies an unread pipe to a temporary file, so that it can be read more than once.
    pub fn store(&mut self) -> Result<()> {
        if self.stored.is_none()
            && let Some(pipe) = lock(&self.unread).take()
        {
            self.stored =
                Some(Input::Pipe(pipe).store().map_err(Error::reading(&self.dialect.file))?);
            self.is_decoded = true;
        }
        Ok(())
    }

    /// About how many rows there are, if the stored bytes are the text itself.
    pub fn expected_rows(&self) -> Option<usize> {
        let stored = self.stored.as_ref().filter(|_| self.is_decoded || !self.gzipped)?;
        Some((stored.len() as f64 * 1.05 / (self.row_bytes as f64 - 1.0).max(1.0)) as usize)
    }

    /// Starts a pass over the text.
    pub fn blocks(&self) -> Result<Blocks<'_>> {
        let reopen = || {
            let bytes: Stream = Box::new(self.stored.as_ref()?.reader(0));
            Some(match self.is_decoded {
                true => bytes,
                false => dialect::decoded(unzipped(bytes, self.gzipped), self.encoding),
            })
        };
        let stream = lock(&self.unread).take().or_else(reopen);
        let spent = || Error::Content(format!("{} can be read only once", self.dialect.file));
        Ok(Blocks::new(stream.ok_or_else(spent)?, &self.dialect))
    }

    /// What was found out about the file, for the user.
    pub fn facts(&self) -> Vec<String> {
        let mut facts = Vec::new();
        if !self.dialect.is_sheet {
            facts.extend(self.gzipped.then(|| "gzipped".into()));
            facts.push(match self.shape.positions.len() {
                1 => "plain text".into(),
                _ => format!("separated by {}", self.dialect.delimiter_name()),
            });
            facts.extend((self.encoding != UTF_8).then(|| self.encoding.name().into()));
        }
        let is_numbered =
            self.shape.headers.iter().all(|it| crate::cells::number::any(it).is_some());
        facts.extend(is_numbered.then(|| "numbers as column names".into()));
        match self.shape.header_line {
            0 => facts.push("no header".into()),
            1 => {}
            line => facts.push(format!("header on {} {line}", self.dialect.unit())),
        }
        facts
    }
}

/// The start of a stream, which can be put back.
struct Head {
    bytes: Vec<u8>,
    rest: Stream,
    is_all: bool,
}

impl Head {
    fn read(mut rest: Stream) -> io::Result<Self> {
        let (mut bytes, mut lines) = (Vec::new(), 0);
        loop {
            let count = (&mut rest).take(HEAD_BYTES as u64).read_to_end(&mut bytes)?;
            lines += blocks::line_breaks(&bytes[bytes.len() - count..]);
            if lines == 0 && bytes.len() > MAX_ROW_BYTES {
                let limit = MAX_ROW_BYTES >> 20;
                let cause = format!("its first row is longer than the limit of {limit} MiB");
                return Err(io::Error::new(io::ErrorKind::InvalidData, cause));
            }
            if count < HEAD_BYTES || lines >= HEAD_LINES || bytes.len() > MAX_ROW_BYTES {
                return Ok(Self { bytes, rest, is_all: count < HEAD_BYTES });
            }
        }
    }

    /// The bytes without a last line that was cut, perhaps within a character.
    fn lines(&self) -> &[u8] {
        let end = memchr::memrchr2(b'\n', b'\r', &self.bytes).filter(|_| !self.is_all);
        &self.bytes[..end.unwrap_or(self.bytes.len())]
    }

    fn is_binary(&self) -> bool {
        let start = &self.bytes[..self.bytes.len().min(4096)];
        let controls = start.iter().filter(|&&byte| byte < 9).count();
        controls > 2 && controls > start.len() / 50
    }

    fn rewound(self) -> Stream {
        let start = Cursor::new(self.bytes);
        // A terminal would wait for a second end of input.
        if self.is_all { Box::new(start) } else { Box::new(start.chain(self.rest)) }
    }
}
