//! CSV, Parquet and Excel files to and from featsmith tables.
//!
//! A [`Source`] looks at the start of a file to learn its layout and what its columns hold. It can
//! then be loaded, sampled, passed over in batches, or transformed into another file.
//!
//! ```
//! use featsmith::Context;
//! use featsmith_io::{ReadOptions, Source};
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("mixes.csv");
//! std::fs::write(&path, "Trial mixes\n\nwater;cement\n162,5;540\n228;1.380,5\n")?;
//! let context = Context::default();
//! let table = Source::open(&path, ReadOptions::default(), &context)?.read_table(&context)?;
//! assert_eq!(table.numbers(1)?.to_vec(), [540.0, 1380.5]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod batch;
mod cells;
mod columns;
mod describe;
mod dictionary;
mod error;
mod excel;
mod frame;
mod input;
mod load;
mod lookup;
mod options;
mod parquet_file;
mod sample;
mod scan;
mod source;
#[cfg(test)]
mod tests;
mod text;
mod times;
mod totals;
mod whole;
mod write;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use columns::{ColumnInfo, Kind, Usage};
pub use error::{Error, Result};
pub use load::{Part, Request, Want};
pub use options::{DateOrder, Mark, ReadOptions, Syntax};
pub use sample::Sampling;
pub use source::Source;
pub use whole::{WholeFile, discard_drafts_and_exit};
pub use write::{Destination, Written};

/// The most columns that a file may have.
pub const MAX_COLUMNS: usize = 1_000_000;
/// The longest cell of a text file, in bytes.
pub const MAX_CELL_BYTES: usize = 8 << 20;
/// The longest row of a text file, in bytes.
pub const MAX_ROW_BYTES: usize = 64 << 20;

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
