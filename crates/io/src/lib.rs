//! CSV, Parquet and Excel files to and from featsmith tables.

mod whole;

use std::io::Write;
use std::path::Path;

use featsmith::table::Categories;
use featsmith::{Column, Error, Result};
pub use whole::WholeFile;

/// A table in a file.
#[derive(Debug)]
pub struct Source {
    /// The column names.
    pub names: Vec<String>,
    records: Vec<csv::StringRecord>,
}

fn fault(cause: impl ToString) -> Error {
    Error::Data(cause.to_string())
}

impl Source {
    /// Reads a CSV file.
    pub fn open(path: &Path) -> Result<Self> {
        let mut reader = csv::Reader::from_path(path).map_err(fault)?;
        let names = reader.headers().map_err(fault)?.iter().map(String::from).collect();
        let records = reader.records().map(|record| record.map_err(fault));
        Ok(Self { names, records: records.collect::<Result<_>>()? })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.records.len()
    }

    /// The text of a cell.
    pub fn text(&self, row: usize, column: usize) -> &str {
        &self.records[row][column]
    }

    /// A column as labels.
    pub fn labels(&self, column: usize) -> Categories {
        let cells = self.records.iter().map(|record| &record[column]);
        Categories::from_labels(cells.map(|cell| (!cell.is_empty()).then_some(cell)))
    }

    /// A column as numbers if it holds nothing else, otherwise as labels.
    pub fn column(&self, column: usize) -> Column<'static> {
        let number = |cell: &str| if cell.is_empty() { Some(f64::NAN) } else { cell.parse().ok() };
        let numbers: Option<Vec<f64>> = self.records.iter().map(|it| number(&it[column])).collect();
        numbers.map_or_else(|| Column::Categorical(self.labels(column)), Column::from)
    }
}

/// Writes a CSV file.
pub fn write_csv(out: impl Write, rows: impl Iterator<Item = Vec<String>>) -> Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    for row in rows {
        writer.write_record(row).map_err(fault)?;
    }
    writer.flush().map_err(fault)
}
