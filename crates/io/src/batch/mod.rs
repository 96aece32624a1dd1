//! Some rows of a file, and their cells as text or labels.

mod faults;
mod numbers;

use std::sync::{Arc, OnceLock};

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, StringViewArray};
use arrow_cast::cast;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::DataType;
use featsmith::table::Categories;
use numbers::Parsed;
pub use numbers::with_nulls;

use crate::cells::decimal::Window;
use crate::cells::{boolean, boolean_text, is_listed, is_missing, is_missing_number, trimmed};
use crate::source::Source;
use crate::text::Rows;
use crate::{Kind, Result};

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
    parsed: Cache,
}

/// The columns of a batch that have been read as numbers.
#[derive(Clone, Default)]
pub struct Cache(Arc<[OnceLock<Parsed>]>);

impl Cache {
    pub fn new(width: usize) -> Self {
        Self((0..width).map(|_| OnceLock::new()).collect())
    }
}

/// A column's cells as text, empty where they are missing.
pub enum Texts<'b> {
    Rows(&'b Rows, usize),
    Array(StringViewArray),
}

impl Texts<'_> {
    /// The same cell as [`Texts::get`], with the text after it where that is at hand.
    #[inline(always)]
    pub fn window(&self, row: usize) -> Window<'_> {
        match self {
            Self::Rows(rows, position) => rows.window(rows.all()[row], *position),
            Self::Array(_) => {
                Window { bytes: self.get(row).as_bytes(), length: self.get(row).len() }
            }
        }
    }

    #[inline(always)]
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
        Batch { source: self, cells: cells.into(), parsed: Cache::new(self.columns.len()) }
    }

    /// The first rows, with the numbers that judging them has read.
    pub(crate) fn head_batch(&self) -> Batch<'_> {
        Batch { source: self, cells: self.head.clone(), parsed: self.head_cache.clone() }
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
        let (texts, label) = (self.texts(j)?, self.label(j));
        Ok(Categories::from_labels((0..self.rows()).map(|row| label(texts.get(row)))))
    }

    /// What a cell of column `j` is as a label.
    pub fn label(&self, j: usize) -> impl Fn(&str) -> Option<&str> {
        let (column, more) = (&self.source.columns[j], &self.source.options.missing);
        let is_literal = column.declared == Some(Kind::Text) || self.stored(j).is_some();
        move |cell| match trimmed(cell) {
            cell if is_literal => Some(cell).filter(|it| !it.is_empty() && !is_listed(it, more)),
            cell if column.kind != Kind::Text && is_missing_number(cell, more) => None,
            cell if column.kind == Kind::Boolean => boolean(cell).map(boolean_text).or(Some(cell)),
            cell => Some(cell).filter(|it| !is_missing(it, more)),
        }
    }
}

/// Any array as text.
fn printed(array: &ArrayRef) -> Result<StringViewArray> {
    let array = match array.data_type() {
        // The moment is the same in UTC, which needs no database of time zones.
        DataType::Timestamp(unit, Some(_)) => {
            cast(array, &DataType::Timestamp(*unit, Some("+00:00".into())))?
        }
        stored if stored.is_string() => {
            return Ok(cast(array, &DataType::Utf8View)?.as_string_view().clone());
        }
        _ => array.clone(),
    };
    let formatter = ArrayFormatter::try_new(&array, &FormatOptions::new())?;
    Ok((0..array.len())
        .map(|row| formatter.value(row).try_to_string().map(Some))
        .collect::<std::result::Result<_, _>>()?)
}
