//! The bytes of a file, a pipe or standard input.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read};
#[cfg(unix)]
use std::os::unix::fs::FileExt;
#[cfg(windows)]
use std::os::windows::fs::FileExt;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bytes::Bytes;
use flate2::read::MultiGzDecoder;
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, Length};

/// Parquet reads only the headers of its pages as a stream, and few are longer than this.
const PAGE_HEADER_BYTES: usize = 256;

pub(crate) type Stream = Box<dyn Read + Send>;

/// What the first bytes say that the content is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Text { gzipped: bool },
    Parquet,
    Workbook,
}

pub(crate) enum Input {
    Stored(Stored),
    Pipe(Stream),
}

impl Input {
    /// Opens `path`, or standard input for `-`.
    pub fn open(path: &Path) -> io::Result<(Self, Format)> {
        let mut pipe: Stream = Box::new(io::stdin());
        if path != Path::new("-") {
            let file = File::open(path)?;
            if file.metadata()?.is_file() {
                let stored = Stored::new(file)?;
                let format = Format::of(&start(&mut stored.reader(0))?);
                return Ok((Self::Stored(stored), format));
            }
            pipe = Box::new(file);
        }
        let start = start(&mut pipe)?;
        let format = Format::of(&start);
        Ok((Self::Pipe(Box::new(Cursor::new(start).chain(pipe))), format))
    }

    pub fn store(self) -> io::Result<Stored> {
        match self {
            Self::Stored(stored) => Ok(stored),
            Self::Pipe(mut pipe) => {
                let mut file = tempfile::tempfile()?;
                io::copy(&mut pipe, &mut file)?;
                Stored::new(file)
            }
        }
    }
}

fn start(stream: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    stream.take(5).read_to_end(&mut start)?;
    Ok(start)
}

impl Format {
    fn of(start: &[u8]) -> Self {
        match start {
            // A CSV file may well begin with a column named PAR1.
            [b'P', b'A', b'R', b'1', next] if *next > 0x7e || *next < 9 || *next == 0x15 => {
                Self::Parquet
            }
            [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => Self::Workbook,
            _ => Self::Text { gzipped: start.starts_with(&[0x1f, 0x8b]) },
        }
    }
}

pub(crate) fn unzipped(stream: Stream, gzipped: bool) -> Stream {
    if gzipped { Box::new(MultiGzDecoder::new(stream)) } else { stream }
}

/// A file that several readers share, each with a position of its own.
#[derive(Debug, Clone)]
pub(crate) struct Stored {
    file: Arc<File>,
    reached: Arc<AtomicU64>,
    bytes: u64,
}

impl Stored {
    pub fn new(file: File) -> io::Result<Self> {
        let bytes = file.metadata()?.len();
        Ok(Self { file: Arc::new(file), reached: Arc::default(), bytes })
    }

    pub fn reader(&self, position: u64) -> StoredReader {
        StoredReader { stored: self.clone(), position }
    }

    /// Where the last read ended, and the size, in kibibytes.
    pub fn progress(&self) -> (usize, usize) {
        ((self.reached.load(Ordering::Relaxed) >> 10) as usize, (self.bytes >> 10) as usize)
    }
}

pub(crate) struct StoredReader {
    stored: Stored,
    position: u64,
}

impl Read for StoredReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        #[cfg(unix)]
        let count = self.stored.file.read_at(buffer, self.position)?;
        #[cfg(windows)]
        let count = self.stored.file.seek_read(buffer, self.position)?;
        self.position += count as u64;
        self.stored.reached.store(self.position, Ordering::Relaxed);
        Ok(count)
    }
}

impl Length for Stored {
    fn len(&self) -> u64 {
        self.bytes
    }
}

// The library's own reader of a `File` shares one position between threads.
impl ChunkReader for Stored {
    type T = BufReader<StoredReader>;

    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        Ok(BufReader::with_capacity(PAGE_HEADER_BYTES, self.reader(start)))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes, ParquetError> {
        // A damaged file may claim any length.
        if length as u64 > self.bytes.saturating_sub(start) {
            return Err(ParquetError::EOF("a page runs past the end of the file".into()));
        }
        let mut bytes = vec![0; length];
        self.reader(start).read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}
