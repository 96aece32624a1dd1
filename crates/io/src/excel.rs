//! A workbook's sheet, turned into delimited text so that one set of rules reads both.

use std::io::{self, Cursor, Read, Write};

use calamine::{Data, Range, Reader, SheetVisible};
use chrono::NaiveTime;

use crate::cells::number;
use crate::error::quoted;
use crate::input::Stored;
use crate::{Error, ReadOptions, Result};

/// The chosen sheet, or else the first visible one that holds a table, with a description of it.
pub fn sheet_as_text(
    stored: &Stored,
    file: &str,
    options: &ReadOptions,
) -> Result<(Stored, String)> {
    let damaged = |cause| Error::Content(format!("cannot read {file} as a workbook: {cause}"));
    let mut bytes = Vec::new();
    stored.reader(0).read_to_end(&mut bytes).map_err(Error::reading(file))?;
    let mut workbook =
        calamine::open_workbook_auto_from_rs(Cursor::new(bytes.as_slice())).map_err(damaged)?;
    let sheets = workbook.sheets_metadata().to_vec();
    let chosen = sheets.iter().filter(|sheet| match &options.sheet {
        Some(name) => sheet.name.trim().to_lowercase() == name.trim().to_lowercase(),
        None => sheet.visible == SheetVisible::Visible,
    });
    let mut found = None;
    for sheet in chosen {
        let cells = workbook.worksheet_range(&sheet.name).map_err(damaged)?;
        let is_table = cells.height() > 1 && cells.width() > 1;
        if is_table || found.is_none() && !cells.is_empty() {
            found = Some((&sheet.name, cells));
        }
        if is_table {
            break;
        }
    }
    if let Some((name, cells)) = found {
        let mut fact = format!("sheet {}", quoted(name));
        if sheets.len() > 1 && options.sheet.is_none() {
            let option = options.syntax.number("sheet", "NAME");
            fact += &format!(" of {}; {option} picks another", sheets.len());
        }
        return Ok((as_text(&cells).map_err(Error::reading(file))?, fact));
    }
    let names: Vec<String> = sheets.iter().map(|sheet| quoted(&sheet.name)).collect();
    let wanted =
        options.sheet.as_deref().map(|name| format!(" {}", quoted(name))).unwrap_or_default();
    Err(Error::Content(format!(
        "{file} has no sheet{wanted} with cells; its sheets are {}",
        names.join(", ")
    )))
}

/// Each row becomes one record, so that messages can give its number.
fn as_text(cells: &Range<Data>) -> io::Result<Stored> {
    let mut out = b"\n".repeat(cells.start().map_or(0, |(row, _)| row as usize));
    for row in cells.rows() {
        for (j, cell) in row.iter().enumerate() {
            out.extend((j > 0).then_some(b','));
            match cell {
                Data::Empty => {}
                Data::Float(value) => number::write(*value, &mut out),
                other => write!(out, "\"{}\"", text(other).replace('"', "\"\""))?,
            }
        }
        out.push(b'\n');
    }
    let mut file = tempfile::tempfile()?;
    file.write_all(&out)?;
    Stored::new(file)
}

fn text(cell: &Data) -> String {
    match cell {
        Data::DateTime(serial) => match serial.as_datetime().filter(|_| serial.is_datetime()) {
            Some(moment) if serial.as_f64() < 1.0 => moment.time().to_string(),
            Some(moment) if moment.time() == NaiveTime::MIN => moment.date().to_string(),
            Some(moment) => moment.to_string(),
            None => serial.as_f64().to_string(),
        },
        Data::String(text) => text.trim().into(),
        other => other.to_string(),
    }
}
