//! What to tell the user of a cell that is not the number it should be.

use super::numbers::has_unit;
use super::{Batch, Cells};
use crate::cells::number::Reading;
use crate::error::quoted;
use crate::text::Rows;
use crate::{Error, Mark, Result};

impl Batch<'_> {
    pub(super) fn infinite(&self, row: usize, j: usize) -> Result<Error> {
        let texts = self.texts(j)?;
        let (place, cell) = (self.source.place(self.line(row), j), texts.get(row).trim());
        let remedy = self.source.options.syntax.text("missing", cell);
        Ok(Error::Content(format!(
            "{place}: {} is infinite; pass {remedy} to read it as a missing value",
            quoted(cell)
        )))
    }

    pub(super) fn loses_digits(&self, row: usize, j: usize) -> Error {
        let remedy = self.source.options.syntax.text("text", &self.source.columns[j].name);
        let place = self.source.place(self.line(row), j);
        Error::Cell(format!("{place}: a number would lose digits of this cell; pass {remedy}"))
    }

    pub(super) fn not_a_number(&self, row: usize, j: usize) -> Result<Error> {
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
