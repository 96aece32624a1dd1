//! What a user can say about a file that does not speak for itself.

use serde::Deserialize;

use crate::error::quoted;

/// How to read a file. Whatever is not set is worked out from the file.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReadOptions {
    /// The ASCII character between cells.
    pub delimiter: Option<char>,
    /// The decimal mark.
    pub decimal: Option<Mark>,
    /// A label of the WHATWG Encoding Standard, such as `windows-1251`.
    pub encoding: Option<String>,
    /// The name of a workbook's sheet.
    pub sheet: Option<String>,
    /// The line that holds the column names, counted from 1.
    pub header_line: Option<u64>,
    /// There are no column names; the columns are called `x0`, `x1`, …
    pub no_header: bool,
    /// Lines to leave out, counted from 1.
    pub skip_line: Vec<u64>,
    /// Complete short rows with missing values.
    pub pad_rows: bool,
    /// More words that mean a missing value.
    pub missing: Vec<String>,
    /// Columns to read as text, in which words such as `NA` are labels.
    pub text: Vec<String>,
    /// Columns to read as quantities, even if they look like identifiers.
    pub numeric: Vec<String>,
    /// The order in dates such as `01/02/2024`.
    pub date_order: Option<DateOrder>,
    /// How messages spell these options.
    #[serde(skip)]
    pub syntax: Syntax,
}

/// The character before a number's fraction.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
pub enum Mark {
    /// `1,234.5`
    #[serde(rename = ".")]
    Point,
    /// `1.234,5`
    #[serde(rename = ",")]
    Comma,
}

/// Whether the day or the month comes first in a date.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DateOrder {
    /// Day, month, year.
    Dmy,
    /// Month, day, year.
    Mdy,
}

/// How the user gives options.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Syntax {
    /// `--header-line 3`
    #[default]
    Flags,
    /// `header_line=3`
    Keywords,
}

impl Syntax {
    /// An option without a value.
    pub(crate) fn switch(self, option: &str) -> String {
        match self {
            Self::Flags => format!("--{}", option.replace('_', "-")),
            Self::Keywords => format!("{option}=True"),
        }
    }

    /// An option with a number.
    pub(crate) fn number(self, option: &str, value: impl std::fmt::Display) -> String {
        match self {
            Self::Flags => format!("{} {value}", self.switch(option)),
            Self::Keywords => format!("{option}={value}"),
        }
    }

    /// An option with a text.
    pub(crate) fn text(self, option: &str, value: &str) -> String {
        self.number(option, quoted(value))
    }
}
