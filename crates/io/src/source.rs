//! An opened file and its columns.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use arrow_array::new_empty_array;
use featsmith::Context;

use crate::batch::{Cache, Cells};
use crate::input::{Format, Input};
use crate::lookup::Names;
use crate::parquet_file::ParquetFile;
use crate::scan::Pace;
use crate::text::TextFile;
use crate::{ColumnInfo, Error, Kind, ReadOptions, Result, columns, excel};

/// The cells of a Parquet file from which its columns are judged.
const HEAD_CELLS: usize = 1 << 17;

/// A table in a CSV, TSV, Parquet or Excel file.
pub struct Source {
    pub(crate) body: Body,
    pub(crate) columns: Vec<ColumnInfo>,
    pub(crate) options: ReadOptions,
    /// The first rows.
    pub(crate) head: Arc<Cells>,
    pub(crate) head_cache: Cache,
    pub(crate) is_head_all: bool,
    /// Whether the columns were judged by all rows.
    pub(crate) is_surveyed: bool,
    pub(crate) has_thousands: bool,
    pub(crate) file: String,
    /// What was found out about the file, for the user.
    pub(crate) facts: Vec<String>,
    pub(crate) names: OnceLock<Names>,
}

pub(crate) enum Body {
    Text(Box<TextFile>),
    Parquet(ParquetFile),
}

impl Source {
    /// Opens `path`, or standard input for `-`. The format is known from the content.
    pub fn open(path: &Path, options: ReadOptions, context: &Context) -> Result<Self> {
        context.run(|| Ok(Self::surveyed(path, options, context.threads())))?
    }

    fn surveyed(path: &Path, options: ReadOptions, threads: usize) -> Result<Self> {
        let file = if path == Path::new("-") {
            "standard input".into()
        } else {
            path.display().to_string()
        };
        let (body, head, is_head_all, facts) = open_body(path, &file, &options, threads)?;
        let columns = match &body {
            Body::Text(text) => columns::named(text.shape.headers.iter().map(String::as_str)),
            Body::Parquet(parquet) => {
                columns::named(parquet.schema().fields().iter().map(|it| it.name().as_str()))
            }
        };
        let head = Arc::new(head);
        let mut source = Self {
            body,
            columns,
            options,
            head,
            head_cache: Cache::default(),
            is_head_all,
            is_surveyed: is_head_all,
            has_thousands: false,
            file,
            facts,
            names: OnceLock::new(),
        };
        for (names, kind) in [
            (source.options.text.clone(), Kind::Text),
            (source.options.numeric.clone(), Kind::Number),
        ] {
            for name in names {
                let j = source.find(&name)?;
                source.columns[j].declared = Some(kind);
            }
        }
        source.survey_head()?;
        Ok(source)
    }

    /// Allows more than one pass, which for a pipe takes a temporary file.
    pub fn allow_passes(&mut self) -> Result<()> {
        match &mut self.body {
            Body::Text(text) => text.store(),
            Body::Parquet(_) => Ok(()),
        }
    }

    /// The columns, in the file's order.
    pub fn columns(&self) -> &[ColumnInfo] {
        &self.columns
    }

    /// The number of rows, or a guess that is likely a little above it; else 0.
    pub(crate) fn expected_rows(&self) -> usize {
        match &self.body {
            _ if self.is_head_all => self.head.rows(),
            Body::Text(text) => text.expected_rows().unwrap_or(0),
            Body::Parquet(file) => file.rows(),
        }
    }

    pub(crate) fn text(&self) -> Option<&TextFile> {
        match &self.body {
            Body::Text(text) => Some(text),
            Body::Parquet(_) => None,
        }
    }

    /// The name of a column as the file has it.
    pub(crate) fn header(&self, column: usize) -> &str {
        match &self.body {
            Body::Text(text) => &text.shape.headers[column],
            Body::Parquet(file) => file.schema().field(column).name(),
        }
    }

    pub(crate) fn position(&self, column: usize) -> usize {
        self.text().map_or(column, |text| text.shape.positions[column])
    }

    pub(crate) fn delimiter(&self) -> u8 {
        self.text().map_or(b',', |text| text.dialect.delimiter)
    }

    /// Whether `1.234` has a decimal point when nothing else says so. Semicolons hint that it may not.
    pub(crate) fn trusts_points(&self) -> bool {
        self.delimiter() != b';'
    }
}

/// The body, its first rows, whether those are all, and what to tell the user of it.
fn open_body(
    path: &Path,
    file: &str,
    options: &ReadOptions,
    threads: usize,
) -> Result<(Body, Cells, bool, Vec<String>)> {
    let (input, format) = Input::open(path).map_err(Error::reading(file))?;
    let store = |input: Input| input.store().map_err(Error::reading(file));
    let (input, sheet) = match format {
        Format::Text { .. } => (input, None),
        Format::Workbook => {
            let (text, sheet) = excel::sheet_as_text(&store(input)?, file, options)?;
            (Input::Stored(text), Some(sheet))
        }
        Format::Parquet => {
            let parquet = ParquetFile::open(store(input)?, file)?;
            let fields = parquet.schema().fields();
            let rows = (HEAD_CELLS / fields.len()).max(Pace::FEWEST_BROAD_ROWS);
            let empty = || fields.iter().map(|field| new_empty_array(field.data_type())).collect();
            let arrays = parquet.arrays(rows, 2 * threads)?.next()?.unwrap_or_else(empty);
            let is_all = parquet.rows() <= rows;
            return Ok((
                Body::Parquet(parquet),
                Cells::Arrays { arrays, first_row: 0 },
                is_all,
                vec!["Parquet".into()],
            ));
        }
    };
    let gzipped = format == Format::Text { gzipped: true };
    let (text, rows, is_all) = TextFile::open(input, file, gzipped, sheet.is_some(), options)?;
    let facts = text.facts().into_iter().chain(sheet).collect();
    Ok((Body::Text(Box::new(text)), Cells::Text(rows), is_all, facts))
}
