//! What can go wrong with a file.

use std::io;

use arrow_schema::ArrowError;
use parquet::errors::ParquetError;

/// The result of reading or writing.
pub type Result<T> = std::result::Result<T, Error>;

/// What went wrong, in words fit to show to a user.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system could not read or write.
    #[error("{what}")]
    Io {
        /// What was being done, and to which file.
        what: String,
        /// The system's reason.
        source: io::Error,
    },
    /// The file is damaged, ambiguous or past a limit.
    #[error("{0}")]
    Content(String),
    /// A cell does not hold what its column does.
    #[error("{0}")]
    Cell(String),
    /// The table does not suit the job.
    #[error(transparent)]
    Table(#[from] featsmith::Error),
}

impl Error {
    pub(crate) fn reading(file: &str) -> impl FnOnce(io::Error) -> Self {
        move |source| match source.kind() {
            io::ErrorKind::InvalidData => Self::Content(format!("cannot read {file}: {source}")),
            _ => Self::Io { what: format!("cannot read {file}"), source },
        }
    }
}

impl From<ArrowError> for Error {
    fn from(cause: ArrowError) -> Self {
        Self::Content(cause.to_string())
    }
}

impl From<ParquetError> for Error {
    fn from(cause: ParquetError) -> Self {
        Self::Content(cause.to_string())
    }
}

/// A cell or name for a message: quoted, short, and unable to steer a terminal.
pub(crate) fn quoted(text: &str) -> String {
    const MOST: usize = 40;
    let spell = |c: char| if c.is_control() { c.escape_default().collect() } else { c.to_string() };
    let start: String = text.chars().take(MOST).map(spell).collect();
    format!("'{start}{}'", if text.chars().nth(MOST).is_some() { "…" } else { "" })
}
