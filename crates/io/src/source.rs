//! An opened file: its columns, and how to speak of it.

use std::path::Path;
use std::sync::Arc;

use arrow_array::new_empty_array;
use featsmith::Recipe;
use featsmith::memory::readable_count;
use featsmith::recipe::Outputs;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::batch::Cells;
use crate::cells::notation::PERCENT;
use crate::error::quoted;
use crate::input::{Format, Input};
use crate::parquet_file::ParquetFile;
use crate::text::TextFile;
use crate::{ColumnInfo, Error, Kind, Mark, ReadOptions, Result, Usage, columns, excel};

/// The cells of a Parquet file from which its columns are judged.
const HEAD_CELLS: usize = 1 << 17;

/// A table in a CSV, TSV, Parquet or Excel file.
pub struct Source {
    pub(crate) body: Body,
    pub(crate) columns: Vec<ColumnInfo>,
    pub(crate) options: ReadOptions,
    /// The first rows.
    pub(crate) head: Arc<Cells>,
    /// Whether the columns were judged by all rows.
    pub(crate) is_surveyed: bool,
    pub(crate) has_thousands: bool,
    file: String,
    facts: Vec<String>,
    by_name: FxHashMap<String, usize>,
    /// By name in lower case; `None` where several columns share one.
    by_loose_name: FxHashMap<String, Option<usize>>,
}

pub(crate) enum Body {
    Text(Box<TextFile>),
    Parquet(ParquetFile),
}

impl Source {
    /// Opens `path`, or standard input for `-`. The format is known from the content.
    pub fn open(path: &Path, options: ReadOptions) -> Result<Self> {
        let file = if path == Path::new("-") {
            "standard input".into()
        } else {
            path.display().to_string()
        };
        let (body, head, is_surveyed, facts) = open_body(path, &file, &options)?;
        let columns = match &body {
            Body::Text(text) => columns::named(text.shape.headers.iter().map(String::as_str)),
            Body::Parquet(parquet) => {
                columns::named(parquet.schema().fields().iter().map(|it| it.name().as_str()))
            }
        };
        let by_name = columns.iter().enumerate().map(|(j, it)| (it.name.clone(), j)).collect();
        let mut by_loose_name = FxHashMap::default();
        for (j, column) in columns.iter().enumerate() {
            by_loose_name.entry(loose(&column.name)).and_modify(|it| *it = None).or_insert(Some(j));
        }
        let head = Arc::new(head);
        let mut source = Self {
            body,
            columns,
            options,
            head,
            is_surveyed,
            has_thousands: false,
            file,
            facts,
            by_name,
            by_loose_name,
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

    /// The column with this name, or else the only one that differs just in letter case or padding.
    pub fn find(&self, name: &str) -> Result<usize> {
        self.look_up(name).ok_or_else(|| {
            let names: Vec<&str> = self.columns.iter().map(|it| it.name.as_str()).collect();
            let error = featsmith::Error::unknown_column(name, &names);
            let mut message = format!("{}: {error}", self.file);
            if matches!(error, featsmith::Error::UnknownColumn { nearest: None, .. }) {
                let shown: Vec<String> = names.iter().take(12).map(|name| quoted(name)).collect();
                let more = if shown.len() < names.len() { ", …" } else { "" };
                message += &format!("; its columns are {}{more}", shown.join(", "));
                message += &format!(" ({})", self.facts.join(", "));
            }
            Error::Content(message)
        })
    }

    /// As [`Source::find`], for a column that need not be there.
    pub fn look_up(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied().or_else(|| *self.by_loose_name.get(&loose(name))?)
    }

    /// Finds the column for each input of `recipe`; all that it needs are there. Those that it
    /// computes with are read as numbers from now on, whatever they look like.
    pub fn bind(&mut self, recipe: &Recipe) -> Result<Vec<Option<usize>>> {
        let names = &recipe.inputs().names;
        let mut found: Vec<Option<usize>> =
            names.iter().map(|it| self.by_name.get(it).copied()).collect();
        let mut taken: FxHashSet<usize> = found.iter().flatten().copied().collect();
        for (name, found) in names.iter().zip(&mut found).filter(|(_, found)| found.is_none()) {
            *found = self.look_up(name).filter(|&j| taken.insert(j));
        }
        if let Some(&absent) = recipe.needed().iter().find(|&&input| found[input].is_none()) {
            if recipe.inputs().named {
                self.find(&names[absent])?;
                return Err(Error::Content(format!(
                    "{}: there is no column {}",
                    self.file,
                    quoted(&names[absent])
                )));
            }
            found = self.by_position(names.len())?;
        }
        let computed = recipe.numeric_inputs(Outputs::Computed).iter();
        for j in computed.filter_map(|&input| found[input]) {
            let column = &mut self.columns[j];
            (column.declared, column.usage, column.remark) =
                (Some(Kind::Number), Usage::Numbers, None);
        }
        Ok(found)
    }

    fn by_position(&self, count: usize) -> Result<Vec<Option<usize>>> {
        let index =
            usize::from(self.columns[0].is_unnamed && self.columns[0].usage != Usage::Numbers);
        if self.columns.len() - index != count {
            return Err(Error::Content(format!(
                "the recipe was learnt without column names, so it takes exactly {count} columns by position, and {} has {}",
                self.file,
                self.columns.len() - index,
            )));
        }
        Ok((index..self.columns.len()).map(Some).collect())
    }

    /// One line that says how the file, found to have `rows` rows, was read.
    pub fn summary(&self, rows: usize) -> String {
        let mut facts = self.facts.clone();
        let has_commas = |it: &ColumnInfo| it.kind == Kind::Number && it.mark == Some(Mark::Comma);
        facts.extend(self.columns.iter().any(has_commas).then(|| "decimal commas".into()));
        facts.extend(self.has_thousands.then(|| "thousands separators".into()));
        let has_percent = |it: &ColumnInfo| it.is_numeric() && it.unit == Some(PERCENT);
        facts.extend(
            self.columns.iter().any(has_percent).then(|| "percentages as fractions".into()),
        );
        let mut columns = self.columns.iter().enumerate();
        if let Some((j, column)) =
            columns.find(|(j, it)| !it.is_unnamed && it.name != self.header(*j))
        {
            facts.push(format!(
                "the second {} is called {}",
                quoted(self.header(j)),
                quoted(&column.name)
            ));
        }
        let counted = |count, noun| {
            format!("{} {noun}{}", readable_count(count), if count == 1 { "" } else { "s" })
        };
        let (rows, columns) = (counted(rows, "row"), counted(self.columns.len(), "column"));
        format!("Read {}: {rows}, {columns} ({})", self.file, facts.join(", "))
    }

    /// The place of a cell, for a message. `line` is one of [`Part::lines`](crate::Part::lines).
    pub fn place(&self, line: u64, column: usize) -> String {
        let unit = self.text().map_or("row", |text| text.dialect.unit());
        format!("{}, {unit} {line}, column {}", self.file, quoted(&self.columns[column].name))
    }

    fn text(&self) -> Option<&TextFile> {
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
            let rows = (HEAD_CELLS / fields.len()).max(64);
            let empty = || fields.iter().map(|field| new_empty_array(field.data_type())).collect();
            let arrays = parquet.arrays(rows, 1)?.next()?.unwrap_or_else(empty);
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

fn loose(name: &str) -> String {
    name.trim().to_lowercase()
}
