//! Some rows of a file, and their cells as numbers or labels.

use std::sync::{Arc, OnceLock};

use arrow_array::cast::AsArray;
use arrow_array::types::Float64Type;
use arrow_array::{Array, ArrayRef, LargeStringArray};
use arrow_cast::cast;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::DataType;
use featsmith::Column;
use featsmith::table::{self, Categories, Numbers};

use crate::cells::notation::{Notation, PERCENT};
use crate::cells::number::{self, Reading};
use crate::cells::{
    boolean, boolean_text, is_listed, is_missing, is_missing_number, listed_numbers,
};
use crate::error::quoted;
use crate::source::Source;
use crate::text::Rows;
use crate::{Error, Kind, Mark, Result};

pub enum Cells {
    Text(Rows),
    Arrays { arrays: Vec<ArrayRef>, first_row: u64 },
}

impl Cells {
    pub fn rows(&self) -> usize {
        match self {
            Self::Text(rows) => rows.all().len(),
            Self::Arrays { arrays, .. } => arrays[0].len(),
        }
    }

    pub fn stored(&self, j: usize) -> Option<&ArrayRef> {
        match self {
            Self::Text(_) => None,
            Self::Arrays { arrays, .. } => Some(&arrays[j]),
        }
    }
}

pub struct Batch<'s> {
    pub source: &'s Source,
    pub cells: Arc<Cells>,
    parsed: Vec<OnceLock<Parsed>>,
}

/// A column read as numbers, with NaN for whatever is not one.
pub struct Parsed {
    numbers: Numbers<'static>,
    /// Every cell is empty or written as programs write numbers.
    pub is_plain: bool,
    /// The first row that holds neither a number nor a missing value.
    fault: Option<usize>,
}

impl Parsed {
    pub fn values(&self) -> &[f64] {
        self.numbers.as_slice().expect("made from a vector")
    }
}

/// A column's cells as text, empty where they are missing.
pub enum Texts<'b> {
    Rows(&'b Rows, usize),
    Array(LargeStringArray),
}

impl Texts<'_> {
    #[inline]
    pub fn get(&self, row: usize) -> &str {
        match self {
            Self::Rows(rows, position) => rows.cell(rows.all()[row], *position),
            Self::Array(array) if array.is_valid(row) => array.value(row),
            Self::Array(_) => "",
        }
    }
}

impl Source {
    pub(crate) fn batch(&self, cells: impl Into<Arc<Cells>>) -> Batch<'_> {
        let parsed = self.columns.iter().map(|_| OnceLock::new()).collect();
        Batch { source: self, cells: cells.into(), parsed }
    }
}

impl Batch<'_> {
    pub fn rows(&self) -> usize {
        self.cells.rows()
    }

    /// The number by which a message refers to `row`.
    pub fn line(&self, row: usize) -> u64 {
        match &*self.cells {
            Cells::Text(rows) => rows.all()[row].line,
            Cells::Arrays { first_row, .. } => first_row + row as u64 + 1,
        }
    }

    /// Column `j` as Parquet stored it.
    pub fn stored(&self, j: usize) -> Option<&ArrayRef> {
        self.cells.stored(j)
    }

    pub fn texts(&self, j: usize) -> Result<Texts<'_>> {
        match &*self.cells {
            Cells::Text(rows) => Ok(Texts::Rows(rows, self.source.position(j))),
            Cells::Arrays { arrays, .. } => Ok(Texts::Array(printed(&arrays[j])?)),
        }
    }

    pub fn labels(&self, j: usize) -> Result<Categories> {
        let (texts, column) = (self.texts(j)?, &self.source.columns[j]);
        let more = &self.source.options.missing;
        let is_literal = column.declared == Some(Kind::Text) || self.stored(j).is_some();
        let label = |row: usize| match texts.get(row).trim() {
            cell if is_literal => Some(cell).filter(|it| !it.is_empty() && !is_listed(it, more)),
            cell if column.kind != Kind::Text && is_missing_number(cell, more) => None,
            cell if column.kind == Kind::Boolean => boolean(cell).map(boolean_text).or(Some(cell)),
            cell => Some(cell).filter(|it| !is_missing(it, more)),
        };
        Ok(Categories::from_labels((0..self.rows()).map(label)))
    }

    /// Column `j`, which must hold numbers and missing values only.
    pub fn numbers(&self, j: usize) -> Result<Numbers<'static>> {
        let parsed = self.parsed(j)?;
        parsed
            .fault
            .map_or_else(|| Ok(parsed.numbers.clone()), |row| Err(self.not_a_number(row, j)?))
    }

    /// As [`Batch::numbers`], but borrowed where Parquet's array can serve as it is.
    pub fn view(&self, j: usize) -> Result<Column<'_>> {
        let array = self.stored(j).and_then(|array| array.as_primitive_opt::<Float64Type>());
        match array.filter(|it| it.null_count() == 0 && self.source.options.missing.is_empty()) {
            Some(array) => {
                let cells = table::Cells::F64(array.values());
                Ok(table::matrix_columns(cells, (array.len(), 1), table::Layout::ColumnMajor)?
                    .remove(0))
            }
            None => self.numbers(j).map(Column::Numeric),
        }
    }

    /// As [`Batch::numbers`], and none of them infinite.
    pub fn finite(&self, j: usize) -> Result<Numbers<'static>> {
        let (numbers, values) = (self.numbers(j)?, self.parsed(j)?.values());
        if !values.iter().fold(false, |any, value| any | value.is_infinite()) {
            return Ok(numbers);
        }
        let row = values.iter().take_while(|value| !value.is_infinite()).count();
        let texts = self.texts(j)?;
        let (place, cell) = (self.source.place(self.line(row), j), texts.get(row).trim());
        let remedy = self.source.options.syntax.text("missing", cell);
        Err(Error::Content(format!(
            "{place}: {} is infinite; pass {remedy} to read it as a missing value",
            quoted(cell)
        )))
    }

    pub fn parsed(&self, j: usize) -> Result<&Parsed> {
        if let Some(parsed) = self.parsed[j].get() {
            return Ok(parsed);
        }
        let parsed = match self.stored(j).filter(|it| it.data_type().is_numeric()) {
            Some(array) => self.widened(array)?,
            None => self.parse(&self.texts(j)?, j),
        };
        Ok(self.parsed[j].get_or_init(|| parsed))
    }

    fn widened(&self, array: &ArrayRef) -> Result<Parsed> {
        let is_single = *array.data_type() == DataType::Float32;
        let array = cast(array, &DataType::Float64)?;
        let array = array.as_primitive::<Float64Type>();
        let mut values = match array.null_count() {
            0 => array.values().to_vec(),
            _ => array.iter().map(|value| value.unwrap_or(f64::NAN)).collect(),
        };
        for marker in listed_numbers(&self.source.options.missing) {
            blank(&mut values, if is_single { f64::from(marker as f32) } else { marker });
        }
        Ok(Parsed { numbers: values.into(), is_plain: true, fault: None })
    }

    fn parse(&self, texts: &Texts, j: usize) -> Parsed {
        let (column, more) = (&self.source.columns[j], &self.source.options.missing);
        let takes_points = column.mark.map_or(self.source.trusts_points(), |it| it == Mark::Point);
        let (mut is_plain, mut fault) = (true, None);
        let value = |row: usize| {
            let cell = texts.get(row);
            if (takes_points || !cell.contains('.'))
                && column.unit != Some(PERCENT)
                && let Some(value) = number::plain(cell.as_bytes())
                && !is_listed(cell, more)
            {
                return value;
            }
            is_plain &= cell.is_empty();
            self.unusual(cell.trim(), j).unwrap_or_else(|| {
                fault.get_or_insert(row);
                f64::NAN
            })
        };
        let mut values: Vec<f64> = (0..self.rows()).map(value).collect();
        for marker in listed_numbers(more) {
            is_plain &= !blank(&mut values, marker);
        }
        Parsed { numbers: values.into(), is_plain, fault }
    }

    /// The value of a cell that is not a plain number; NaN if it is missing.
    fn unusual(&self, cell: &str, j: usize) -> Option<f64> {
        let (column, more) = (&self.source.columns[j], &self.source.options.missing);
        if cell.is_empty() || is_listed(cell, more) {
            return Some(f64::NAN);
        }
        let value = match column.mark {
            _ if column.kind == Kind::Boolean => boolean(cell).map(f64::from),
            Some(mark) => number::read(cell, mark),
            None => match Reading::of(cell) {
                Reading::Ambiguous { .. } if cell.contains(',') || !self.source.trusts_points() => {
                    None
                }
                reading => reading.value(),
            },
        };
        let value = value.filter(|&value| value == 0.0 || has_unit(cell, column.unit));
        value.or_else(|| is_missing_number(cell, more).then_some(f64::NAN))
    }

    fn not_a_number(&self, row: usize, j: usize) -> Result<Error> {
        let (texts, line, column) = (self.texts(j)?, self.line(row), &self.source.columns[j]);
        let (cell, syntax) = (texts.get(row).trim(), self.source.options.syntax);
        let mut remedies =
            vec![format!("{} if it means a missing value", syntax.text("missing", cell))];
        if column.declared.is_none() {
            remedies.push(format!("{} if the column is text", syntax.text("text", &column.name)));
        }
        if self.stored(j).is_none() {
            remedies.push(format!("{} to leave the row out", syntax.number("skip_line", line)));
        }
        let remedies = remedies.join(", or ");
        let is_wordy = |rows: &Rows| {
            self.source.columns.len() > 2
                && rows.cells(rows.all()[row]).all(|it| Reading::of(it) == Reading::Word)
        };
        let cause = match Reading::of(cell) {
            _ if matches!(&*self.cells, Cells::Text(rows) if is_wordy(rows)) => format!(
                "is not a number, nor is any cell of the row; pass {} if it holds units or notes, or {} if it is the header",
                syntax.number("skip_line", line),
                syntax.number("header_line", line),
            ),
            reading if reading != Reading::Word && !has_unit(cell, column.unit) => format!(
                "does not have the unit of the other numbers; correct it, or pass {remedies}"
            ),
            Reading::Ambiguous { point, comma } => format!(
                "could be {point} or {comma}; pass {} for the first or {} for the second",
                syntax.text("decimal", "."),
                syntax.text("decimal", ","),
            ),
            Reading::Only(mark, _) => format!(
                "does not have the decimal mark of the other numbers; correct it, or pass {} if its mark is the right one, or {remedies}",
                syntax.text("decimal", if mark == Mark::Point { "." } else { "," }),
            ),
            _ => format!("is not a number; correct it, or pass {remedies}"),
        };
        Ok(Error::Cell(format!("{}: {} {cause}", self.source.place(line, j), quoted(cell))))
    }
}

/// Whether a cell suits a column of this `unit`. A currency may go without saying; a percent cannot.
fn has_unit(cell: &str, unit: Option<char>) -> bool {
    let own = Notation::of(cell).unit;
    own == unit || own.is_none() && unit != Some(PERCENT)
}

/// Makes every `marker` a missing value, and returns whether there was one.
fn blank(values: &mut [f64], marker: f64) -> bool {
    let found = values.contains(&marker);
    values.iter_mut().filter(|value| **value == marker).for_each(|value| *value = f64::NAN);
    found
}

/// Any array as text.
fn printed(array: &ArrayRef) -> Result<LargeStringArray> {
    let array = match array.data_type() {
        // The moment is the same in UTC, which needs no database of time zones.
        DataType::Timestamp(unit, Some(_)) => {
            cast(array, &DataType::Timestamp(*unit, Some("+00:00".into())))?
        }
        stored if stored.is_string() => {
            return Ok(cast(array, &DataType::LargeUtf8)?.as_string().clone());
        }
        _ => array.clone(),
    };
    let formatter = ArrayFormatter::try_new(&array, &FormatOptions::new())?;
    Ok((0..array.len())
        .map(|row| formatter.value(row).try_to_string().map(Some))
        .collect::<std::result::Result<_, _>>()?)
}
