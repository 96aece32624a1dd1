//! Writing tables whose columns come from a source file or are computed.

mod delimited;
mod labels;
mod parquet_writer;
mod rows;
mod transform;

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use featsmith::Context;
use featsmith::recipe::Counts;
use parquet::arrow::arrow_writer::ArrowColumnChunk;

use crate::batch::Batch;
use crate::scan::Pace;
use crate::{Error, Result, Source, WholeFile, columns};

const BUFFER_BYTES: usize = 256 << 10;
/// Names that promise a format which is not written.
const OTHER_FORMATS: [&str; 14] = [
    "xlsx", "xlsm", "xlsb", "xls", "ods", "json", "jsonl", "feather", "arrow", "zip", "zst", "bz2",
    "xz", "npy",
];

/// Where a table goes, and in which format.
#[derive(Debug, Clone)]
pub struct Destination {
    path: PathBuf,
    /// `None` for Parquet.
    text: Option<delimited::Style>,
}

/// What was written.
#[derive(Debug, Clone, Copy, Default)]
pub struct Written {
    /// The number of rows.
    pub rows: usize,
    /// The number of columns.
    pub columns: usize,
    /// The computed cells that are not the plain value of their formula.
    pub counts: Counts,
}

impl Destination {
    /// Chooses the format by the name: `.parquet`, `.tsv` or else CSV, the last two also with
    /// `.gz`. `-` is CSV on standard output.
    pub fn new(path: &Path) -> Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let plain = name.strip_suffix(".gz");
        let gzipped = plain.is_some();
        let text = match plain.unwrap_or(&name).rsplit_once('.').map_or("", |(_, end)| end) {
            "parquet" | "pq" if !gzipped => None,
            "tsv" | "tab" => Some(delimited::Style { delimiter: b'\t', gzipped }),
            end if !OTHER_FORMATS.contains(&end) && end != "parquet" => {
                Some(delimited::Style { delimiter: b',', gzipped })
            }
            _ => {
                return Err(Error::Content(format!(
                    "cannot write {} in that format; end the name in .csv, .tsv, .csv.gz, .tsv.gz or .parquet",
                    path.display()
                )));
            }
        };
        Ok(Self { path: path.into(), text })
    }

    /// Whether the table goes to standard output.
    pub fn is_stdout(&self) -> bool {
        self.path == Path::new("-")
    }

    fn failure(&self, source: io::Error) -> Error {
        let what = if self.is_stdout() {
            "to standard output".into()
        } else {
            self.path.display().to_string()
        };
        Error::Io { what: format!("cannot write {what}"), source }
    }

    fn pace(&self, width: usize, context: &Context) -> Pace {
        if self.text.is_some() { Pace::narrow(width, context) } else { Pace::broad(width) }
    }

    /// Writes a table whole. `produce` encodes its rows and hands them over in order.
    fn write(
        &self,
        layout: &Layout,
        produce: impl FnOnce(&Encoder, &mut Sink) -> Result<()>,
    ) -> Result<()> {
        let failure = |cause| self.failure(cause);
        let mut file = (!self.is_stdout())
            .then(|| WholeFile::create(&self.path))
            .transpose()
            .map_err(failure)?;
        let mut stdout = io::stdout();
        let out: &mut (dyn Write + Send) = match &mut file {
            Some(file) => file,
            None => &mut stdout,
        };
        // Parquet comes in small writes; large ones pass the buffer by.
        let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
        let (encoder, mut sink) = match self.text {
            Some(style) => (
                Encoder::Text(layout, style),
                Sink::Text { out: &mut out, header: Some(style.header(layout)?), to: self },
            ),
            None => {
                let (encoder, writer) = parquet_writer::start(layout, &mut out)?;
                (Encoder::Parquet(layout, encoder), Sink::Parquet(Box::new(writer), self))
            }
        };
        produce(&encoder, &mut sink)?;
        sink.finish()?;
        out.flush().map_err(failure)?;
        drop(out);
        file.map_or(Ok(()), WholeFile::commit).map_err(failure)
    }
}

/// Where an output column's cells come from.
#[derive(Debug, Clone, Copy)]
enum Origin {
    Source(usize),
    Computed(usize),
}

/// The columns of an output table.
struct Layout<'s> {
    source: &'s Source,
    names: Vec<String>,
    origins: Vec<Origin>,
    /// Computed columns are stored in single precision.
    is_single: bool,
}

impl<'s> Layout<'s> {
    fn new(source: &'s Source, columns: Vec<(String, Origin)>, is_single: bool) -> Self {
        let (names, origins) = columns.into_iter().unzip();
        Self { source, names: columns::unique(names), origins, is_single }
    }
}

enum Encoder<'l> {
    Text(&'l Layout<'l>, delimited::Style),
    Parquet(&'l Layout<'l>, parquet_writer::Encoder),
}

enum Encoded {
    Text(Vec<u8>),
    Parquet(Vec<ArrowColumnChunk>),
}

impl Encoder<'_> {
    /// Encodes a batch with its `computed` cells, which lie column after column.
    fn encode(&self, batch: &Batch, computed: Vec<f64>) -> Result<Encoded> {
        match self {
            Self::Text(layout, style) => style.rows(layout, batch, &computed).map(Encoded::Text),
            Self::Parquet(layout, encoder) => {
                encoder.row_group(layout, batch, computed).map(Encoded::Parquet)
            }
        }
    }
}

enum Sink<'w> {
    /// The header waits for the first rows, so that a job that fails at once prints nothing.
    Text {
        out: &'w mut (dyn Write + Send),
        header: Option<Vec<u8>>,
        to: &'w Destination,
    },
    Parquet(Box<parquet_writer::Writer<'w>>, &'w Destination),
}

impl Sink<'_> {
    fn push(&mut self, encoded: Encoded) -> Result<()> {
        match (self, encoded) {
            (Self::Text { out, header, to }, Encoded::Text(bytes)) => {
                let mut parts = header.take().into_iter().chain([bytes]);
                parts.try_for_each(|part| out.write_all(&part)).map_err(|cause| to.failure(cause))
            }
            (Self::Parquet(writer, to), Encoded::Parquet(chunks)) => {
                parquet_writer::append(writer, chunks)
                    .map_err(|cause| to.failure(parquet_writer::cause(cause)))
            }
            _ => unreachable!("an encoder and its sink are made together"),
        }
    }

    fn finish(self) -> Result<()> {
        match self {
            Self::Text { out, header, to } => {
                out.write_all(&header.unwrap_or_default()).map_err(|cause| to.failure(cause))
            }
            Self::Parquet(writer, to) => {
                writer.close().map(drop).map_err(|cause| to.failure(parquet_writer::cause(cause)))
            }
        }
    }
}
