//! One pass over a file in constant memory, with reading, work and writing side by side.

use featsmith::Context;
use rayon::prelude::*;

use crate::Result;
use crate::batch::{Batch, Cells};
use crate::parquet_file::{Arrays, ParquetFile};
use crate::source::{Body, Source};
use crate::text::{Block, Blocks, TextFile};
use crate::totals::Tail;

/// A batch of about this many cells stays in a core's cache.
const CACHED_CELLS: usize = 1 << 16;
/// The most cells under way at one stage, whatever the number of threads.
const ROUND_CELLS: usize = 1 << 22;
/// The most text or decompressed Parquet under way at one stage.
const ROUND_BYTES: usize = 24 << 20;

/// How much is taken at a time. Batches never depend on the number of threads.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pace {
    /// About how many rows a batch has.
    pub rows: usize,
    /// How many batches are worked on at once.
    pub batches: usize,
}

impl Pace {
    /// Parquet spends more on starting a column than on this many of its rows.
    pub const FEWEST_BROAD_ROWS: usize = 256;

    /// Small batches, one for each task, where a row becomes `width` cells.
    pub fn narrow(width: usize, context: &Context) -> Self {
        Self::of_cells(CACHED_CELLS, width.max(1), context)
    }

    fn of_cells(cells: usize, width: usize, context: &Context) -> Self {
        let rows = (cells / width).max((ROUND_CELLS / 4 / width).clamp(1, 64));
        Self { rows, batches: (ROUND_CELLS / (rows * width)).clamp(2, 6 * context.threads()) }
    }

    /// The fewest columns of this many rows that are worth a task.
    pub fn task_columns(rows: usize) -> usize {
        CACHED_CELLS / rows.max(1) + 1
    }

    /// One large batch at a time, for work that is shared out by column.
    pub fn broad(width: usize) -> Self {
        Self {
            rows: (ROUND_CELLS / 2 / width.max(1)).clamp(Self::FEWEST_BROAD_ROWS, 1 << 18),
            batches: 1,
        }
    }
}

/// Does `work` for each column of a batch, in parallel if the batch is large. Of several failures,
/// that of the first column is reported.
pub(crate) fn by_column<T: Send>(
    width: usize,
    rows: usize,
    work: impl Fn(usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let columns = (0..width).into_par_iter().with_min_len(Pace::task_columns(rows));
    columns.map(&work).collect::<Vec<_>>().into_iter().collect()
}

enum Pass<'s> {
    Text { file: &'s TextFile, blocks: Blocks<'s> },
    Parquet { file: &'s ParquetFile, arrays: Arrays<'s>, done: u64 },
}

enum Piece<'s> {
    Block(&'s TextFile, Block),
    Ready(Cells),
}

impl Source {
    /// The pace of a pass that only reads, and that shares out large batches with [`by_column`].
    pub(crate) fn reading_pace(&self, context: &Context) -> Pace {
        let width = self.columns.len();
        match self.body {
            Body::Text(_) => Pace::of_cells(CACHED_CELLS / 4, width, context),
            Body::Parquet(_) => Pace::broad(width),
        }
    }

    /// Runs `work` on every batch, in parallel, and gives the results to `sink` in order.
    pub(crate) fn scan<T: Send>(
        &self,
        stage: &'static str,
        pace: Pace,
        context: &Context,
        work: impl Fn(&Batch) -> Result<T> + Sync,
        mut sink: impl FnMut(T) -> Result<()> + Send,
    ) -> Result<()> {
        let row_bytes = match &self.body {
            Body::Text(file) => file.row_bytes,
            Body::Parquet(file) => file.row_bytes(),
        };
        let rows = pace.rows.min(ROUND_BYTES / row_bytes).max(1);
        let bytes = (rows * row_bytes).max(64);
        let batches = pace.batches.min((ROUND_BYTES / bytes).max(2));
        let work = |piece: Result<Piece>| {
            let batch = self.batch(self.cells(piece?)?);
            Ok((work(&batch)?, batch.summed().filter(|_| !self.is_head_all)))
        };
        let mut tail = Tail::new(self.columns.len());
        let mut sink = |result: Result<(T, Option<_>)>| {
            let (result, summed) = result?;
            summed.into_iter().for_each(|it| tail.add(it));
            sink(result)
        };
        let mut run = || {
            let mut pass = match &self.body {
                Body::Text(file) => Pass::Text { file, blocks: file.blocks()? },
                Body::Parquet(file) => Pass::Parquet {
                    file,
                    arrays: file.arrays(rows, 2 * context.threads())?,
                    done: 0,
                },
            };
            let (mut pieces, mut results) = (pass.round(batches, bytes), Vec::new());
            while !pieces.is_empty() || !results.is_empty() {
                let (done, total) = pass.progress();
                context.report(stage, done, total)?;
                // A failure waits its turn, so that the first one in the file is reported.
                let failed = pieces.last().is_some_and(Result::is_err);
                let ((sunk, read), worked) = rayon::join(
                    || {
                        rayon::join(
                            || results.into_iter().try_for_each(&mut sink),
                            || if failed { Vec::new() } else { pass.round(batches, bytes) },
                        )
                    },
                    || pieces.into_par_iter().with_max_len(1).map(work).collect(),
                );
                sunk?;
                (pieces, results) = (read, worked);
            }
            Result::Ok(())
        };
        context.run(|| Ok(run()))??;
        tail.check(self)
    }

    fn cells(&self, piece: Piece) -> Result<Cells> {
        match piece {
            Piece::Ready(cells) => Ok(cells),
            Piece::Block(file, block) => {
                let mut rows = block.into_rows(&file.dialect)?;
                rows.warm();
                file.shape.conform(&mut rows, &file.dialect, &self.options)?;
                Ok(Cells::Text(rows))
            }
        }
    }
}

impl<'s> Pass<'s> {
    /// Up to `count` pieces; a failure is the last.
    fn round(&mut self, count: usize, bytes: usize) -> Vec<Result<Piece<'s>>> {
        let mut pieces = Vec::new();
        while pieces.len() < count
            && !pieces.last().is_some_and(Result::is_err)
            && let Some(piece) = self.next(bytes).transpose()
        {
            pieces.push(piece);
        }
        pieces
    }

    fn next(&mut self, bytes: usize) -> Result<Option<Piece<'s>>> {
        Ok(match self {
            Self::Text { file, blocks } => {
                blocks.next(bytes)?.map(|block| Piece::Block(file, block))
            }
            Self::Parquet { arrays, done, .. } => arrays.next()?.map(|arrays| {
                let first_row = *done;
                *done += arrays[0].len() as u64;
                Piece::Ready(Cells::Arrays { arrays, first_row })
            }),
        })
    }

    /// The work done and the work in all; for a pipe, the lines read and zero.
    fn progress(&self) -> (usize, usize) {
        match self {
            Self::Text { file, blocks } => {
                file.stored.as_ref().map_or((blocks.line as usize, 0), |it| it.progress())
            }
            Self::Parquet { file, done, .. } => (*done as usize, file.rows()),
        }
    }
}
