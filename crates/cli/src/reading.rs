//! The flags that say how to read a table.

use std::path::Path;

use featsmith::Context;
use featsmith_io::{DateOrder, Mark, ReadOptions, Source, Syntax};

/// What every command that reads a table takes.
#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Reading the table (rarely needed)")]
pub struct ReadArgs {
    /// The character between cells, or "tab"
    #[arg(long, value_name = "CHAR", value_parser = delimiter)]
    delimiter: Option<char>,
    /// The decimal mark: . or ,
    #[arg(long, value_name = "MARK", value_parser = mark)]
    decimal: Option<Mark>,
    /// The text encoding, such as utf-16le or windows-1251
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// The sheet of a workbook [default: the first that holds a table]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// The line that holds the column names
    #[arg(long, value_name = "N")]
    header_line: Option<u64>,
    /// There are no column names; call the columns x0, x1, …
    #[arg(long, conflicts_with = "header_line")]
    no_header: bool,
    /// Leave out this line, such as a row of units or totals (repeatable)
    #[arg(long, value_name = "N")]
    skip_line: Vec<u64>,
    /// Complete short rows with missing values
    #[arg(long)]
    pad_rows: bool,
    /// This word or number also means a missing value (repeatable)
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    missing: Vec<String>,
    /// Read this column as text, in which words such as NA are labels (repeatable)
    #[arg(long, value_name = "COL")]
    text: Vec<String>,
    /// Read this column as a quantity, even if it looks like an identifier (repeatable)
    #[arg(long, value_name = "COL")]
    numeric: Vec<String>,
    /// The order in dates such as 01/02/2024: dmy or mdy
    #[arg(long, value_name = "ORDER", value_parser = date_order)]
    date_order: Option<DateOrder>,
    // Ends the heading, which clap would carry on to the arguments that follow.
    #[command(flatten, next_help_heading = None)]
    _end: End,
}

#[derive(Debug, Clone, clap::Args)]
struct End {}

impl ReadArgs {
    /// Opens the table at `path`.
    pub fn open(&self, path: &Path, context: &Context) -> featsmith_io::Result<Source> {
        let args = self.clone();
        let options = ReadOptions {
            delimiter: args.delimiter,
            decimal: args.decimal,
            encoding: args.encoding,
            sheet: args.sheet,
            header_line: args.header_line,
            no_header: args.no_header,
            skip_line: args.skip_line,
            pad_rows: args.pad_rows,
            missing: args.missing,
            text: args.text,
            numeric: args.numeric,
            date_order: args.date_order,
            syntax: Syntax::Flags,
        };
        Source::open(path, options, context)
    }
}

fn delimiter(text: &str) -> Result<char, &'static str> {
    match text {
        "tab" | "\\t" => Ok('\t'),
        _ => text.parse().map_err(|_| "expected one character, or tab"),
    }
}

fn mark(text: &str) -> Result<Mark, &'static str> {
    match text {
        "." => Ok(Mark::Point),
        "," => Ok(Mark::Comma),
        _ => Err("expected . or ,"),
    }
}

fn date_order(text: &str) -> Result<DateOrder, &'static str> {
    match text {
        "dmy" => Ok(DateOrder::Dmy),
        "mdy" => Ok(DateOrder::Mdy),
        _ => Err("expected dmy or mdy"),
    }
}
