//! How to speak of a file, and of places in it.

use featsmith::memory::readable_count;

use crate::cells::notation::PERCENT;
use crate::error::quoted;
use crate::{ColumnInfo, Kind, Mark, Source};

impl Source {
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
        format!("{}, column {}", self.row_place(line), quoted(&self.columns[column].name))
    }

    pub(crate) fn row_place(&self, line: u64) -> String {
        format!("{}, {} {line}", self.file, self.text().map_or("row", |text| text.dialect.unit()))
    }
}
