//! The table that every step reads: named columns that borrow the caller's memory.

mod column;
mod names;
mod scan;

use std::borrow::Cow;
use std::sync::Arc;

pub use column::{Categories, Cells, Column, Numbers};
pub use names::NameIndex;
pub(crate) use names::Names;
pub(crate) use scan::{find_cell, read_columns};

use crate::{Context, Error, Result};

/// The order in which a matrix's cells lie in memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// Row after row, as in C.
    RowMajor,
    /// Column after column, as in Fortran.
    ColumnMajor,
}

/// Views each column of a matrix, without copying.
pub fn matrix_columns(
    cells: Cells<'_>,
    (rows, width): (usize, usize),
    layout: Layout,
) -> Result<Vec<Column<'_>>> {
    if rows.checked_mul(width) != Some(cells.len()) {
        let count = cells.len();
        return Err(Error::Data(format!("{count} cells do not make {rows} rows of {width}")));
    }
    let (step, stride) = match layout {
        Layout::RowMajor => (1, width),
        Layout::ColumnMajor => (rows, 1),
    };
    let view = |j| Numbers::view(cells.clone(), if rows > 0 { j * step } else { 0 }, stride, rows);
    Ok((0..width).map(view).map(Column::Numeric).collect())
}

/// Columns of equal length. Without names they are called `x0`, `x1`, … and match by position.
#[derive(Debug, Clone)]
pub struct Table<'a> {
    rows: usize,
    columns: Vec<Column<'a>>,
    names: Option<Names>,
}

impl<'a> Table<'a> {
    /// A table without names.
    pub fn new(rows: usize, columns: Vec<Column<'a>>) -> Result<Self> {
        let uneven = |column: &Column| column.rows().is_some_and(|length| length != rows);
        match columns.iter().position(uneven) {
            Some(j) => Err(Error::Data(format!("column {j} does not have {rows} rows"))),
            None => Ok(Self { rows, columns, names: None }),
        }
    }

    /// A table of named numeric columns.
    pub fn from_numbers(
        columns: impl IntoIterator<Item = (impl Into<String>, Vec<f64>)>,
    ) -> Result<Self> {
        let (names, columns): (Vec<String>, Vec<Column>) =
            columns.into_iter().map(|(name, values)| (name.into(), values.into())).unzip();
        let rows = columns.first().and_then(Column::rows).unwrap_or(0);
        Self::new(rows, columns)?.with_names(names)
    }

    /// Names the columns; the names must all differ.
    pub fn with_names(self, names: impl Into<Arc<[String]>>) -> Result<Self> {
        let names = names.into();
        if names.len() != self.width() {
            let (count, width) = (names.len(), self.width());
            return Err(Error::Data(format!("there are {count} names for {width} columns")));
        }
        NameIndex::new(&names)?;
        Ok(self.named(Names::later(|| names)))
    }

    /// As [`Table::with_names`], for names that are known to suit.
    pub(crate) fn named(self, names: Names) -> Self {
        Self { names: Some(names), ..self }
    }

    /// A table of other columns under the same names.
    pub(crate) fn with_columns<'b>(
        &self,
        rows: usize,
        columns: Vec<Column<'b>>,
    ) -> Result<Table<'b>> {
        debug_assert_eq!(columns.len(), self.width());
        Ok(Table { names: self.names.clone(), ..Table::new(rows, columns)? })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.columns.len()
    }

    /// The columns.
    pub fn columns(&self) -> &[Column<'a>] {
        &self.columns
    }

    /// The columns, for a caller that takes them over.
    pub fn into_columns(self) -> Vec<Column<'a>> {
        self.columns
    }

    /// Whether the columns were given names.
    pub fn is_named(&self) -> bool {
        self.names.is_some()
    }

    /// The name of column `j`.
    pub fn name(&self, j: usize) -> Cow<'_, str> {
        match &self.names {
            Some(names) => Cow::Borrowed(&names.get()[j]),
            None => Cow::Owned(format!("x{j}")),
        }
    }

    /// The names of all columns.
    pub fn names(&self) -> Arc<[String]> {
        let made_up = || (0..self.width()).map(|j| self.name(j).into_owned()).collect();
        self.names.as_ref().map_or_else(made_up, |names| names.get().clone())
    }

    /// The positions of the columns with these names.
    pub fn positions(&self, wanted: &[impl AsRef<str>]) -> Result<Vec<usize>> {
        if wanted.is_empty() {
            return Ok(Vec::new());
        }
        let names = self.names();
        let index = NameIndex::new(&names)?;
        wanted.iter().map(|name| index.position(name.as_ref())).collect()
    }

    /// Column `j`, which must be numeric.
    pub fn numbers(&self, j: usize) -> Result<&Numbers<'a>> {
        match &self.columns[j] {
            Column::Numeric(numbers) => Ok(numbers),
            _ => Err(Error::Data(format!("column '{}' must hold numbers", self.name(j)))),
        }
    }

    /// The numeric columns with their positions.
    pub fn numeric(&self) -> impl Iterator<Item = (usize, &Numbers<'a>)> {
        self.columns.iter().enumerate().filter_map(|(j, column)| match column {
            Column::Numeric(numbers) => Some((j, numbers)),
            _ => None,
        })
    }

    /// A copy of the given rows, in that order.
    pub fn take(&self, rows: &[usize]) -> Table<'static> {
        let columns = self.columns.iter().map(|column| column.take(rows)).collect();
        Table { rows: rows.len(), columns, names: self.names.clone() }
    }

    /// Refuses a table that holds an infinite value, naming the first one's place.
    pub fn check_finite(&self, context: &Context) -> Result<()> {
        let columns = Vec::from_iter(self.numeric());
        let fault = match self.rows * self.width() < 1 << 16 {
            true => find_cell(&columns, false, f64::is_infinite),
            false => context.run(|| Ok(find_cell(&columns, true, f64::is_infinite)))?,
        };
        fault.map_or(Ok(()), |(j, row)| Err(self.infinite_at(j, row)))
    }

    /// The error for an infinite value in this cell.
    pub fn infinite_at(&self, column: usize, row: usize) -> Error {
        Error::Infinite { column: self.name(column).into_owned(), row }
    }
}
