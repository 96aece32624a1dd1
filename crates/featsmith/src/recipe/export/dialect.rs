//! How the SQL dialects differ.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result};

/// A kind of SQL.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// DuckDB 1.1 or later.
    DuckDb,
    /// PostgreSQL.
    PostgreSql,
    /// SQLite 3.35 or later, with its mathematical functions.
    Sqlite,
    /// Spark SQL.
    Spark,
}

impl FromStr for Dialect {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_ascii_lowercase().as_str() {
            "duckdb" => Ok(Self::DuckDb),
            "postgresql" | "postgres" => Ok(Self::PostgreSql),
            "sqlite" => Ok(Self::Sqlite),
            "spark" => Ok(Self::Spark),
            _ => Err(Error::setting("dialect", "duckdb, postgresql, sqlite or spark", name)),
        }
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::DuckDb => "DuckDB",
            Self::PostgreSql => "PostgreSQL",
            Self::Sqlite => "SQLite",
            Self::Spark => "Spark",
        })
    }
}

impl Dialect {
    /// `name` as an identifier.
    pub fn identifier(self, name: &str) -> Result<String> {
        let fault = match self {
            _ if name.contains('\0') => "a NUL character",
            Self::DuckDb | Self::PostgreSql if name.is_empty() => "no characters",
            // Spark expands these before it reads the quotes.
            Self::Spark if name.contains("${") => "'${'",
            Self::Spark => return Ok(format!("`{}`", name.replace('`', "``"))),
            _ => return Ok(format!("\"{}\"", name.replace('"', "\"\""))),
        };
        Err(Error::Recipe(format!("{self} cannot take the name {name:?}, with {fault}; rename it")))
    }

    /// `text` as a literal.
    pub(super) fn text(self, text: &str) -> Result<String> {
        if text.contains('\0') {
            return Err(Error::Recipe(format!("SQL cannot hold the label {text:?}, with its NUL")));
        }
        let (doubled, escaped) = (text.replace('\'', "''"), text.replace('\\', r"\\"));
        Ok(match self {
            Self::Spark => format!("'{}'", escaped.replace('\'', r"\'").replace('$', r"\u0024")),
            // What a backslash means in a plain literal depends on the server's settings.
            Self::PostgreSql if text.contains('\\') => {
                format!("E'{}'", escaped.replace('\'', "''"))
            }
            _ => format!("'{doubled}'"),
        })
    }

    /// `value` as a literal in double precision, where a plain one would be a decimal.
    pub(super) fn number(self, value: f64) -> String {
        match self {
            Self::PostgreSql => format!("'{}'::float8", crate::formula::number_text(value)),
            _ if value.is_sign_negative() => format!("({value:e})"),
            _ => format!("{value:e}"),
        }
    }

    /// `column` in double precision.
    pub(super) fn as_numbers(self, column: &str) -> String {
        match self {
            Self::PostgreSql => format!("CAST({column} AS DOUBLE PRECISION)"),
            // Any cell may hold text there, such as a file's empty field, which would cast to 0.
            Self::Sqlite => {
                format!(
                    "CASE WHEN CAST({column} AS NUMERIC) = {column} THEN CAST({column} AS REAL) END"
                )
            }
            Self::DuckDb | Self::Spark => format!("CAST({column} AS DOUBLE)"),
        }
    }

    pub(super) fn null(self) -> String {
        if self == Self::Sqlite { "NULL".into() } else { self.as_numbers("NULL") }
    }

    /// `column` as text.
    pub(super) fn as_text(self, column: &str) -> String {
        format!("CAST({column} AS {})", if self == Self::Spark { "STRING" } else { "TEXT" })
    }

    /// What keeps the planner from copying a stage's expressions into each place that reads them,
    /// which takes time exponential in the number of stages.
    pub(super) fn barrier(self) -> &'static str {
        match self {
            Self::PostgreSql => " OFFSET 0",
            Self::Sqlite => " LIMIT -1 OFFSET 0",
            Self::DuckDb | Self::Spark => "",
        }
    }

    /// The most columns of one `SELECT`.
    pub(super) fn max_columns(self) -> usize {
        match self {
            Self::PostgreSql => 1664,
            Self::Sqlite => 2000,
            Self::DuckDb | Self::Spark => usize::MAX,
        }
    }
}
