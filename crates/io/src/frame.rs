//! A whole file as Arrow arrays, from which data frames are made.

use std::sync::Arc;

use arrow_array::builder::{LargeStringBuilder, StringViewBuilder};
use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, BooleanArray, Float64Array, Int64Array, RecordBatch};
use arrow_select::concat::concat;
use featsmith::table::Numbers;
use featsmith::{Context, memory};
use rayon::prelude::*;

use crate::batch::{Batch, Texts, with_nulls};
use crate::cells::boolean;
use crate::scan::{Pace, by_column};
use crate::{ColumnInfo, Kind, Result, Source, Usage};

/// A batch's share of a column.
enum Piece {
    Stored(Float64Array),
    Parsed(Numbers<'static>),
    Text(ArrayRef),
}

/// A column so far.
enum Store {
    Numbers(Vec<f64>),
    Text(Vec<ArrayRef>),
}

impl Source {
    /// Every row and column. Quantities are doubles, or integers if they are whole and none is
    /// missing; whatever is neither a quantity nor a truth comes as text, with 64-bit offsets or
    /// `as_views`.
    pub fn read_arrow(&mut self, as_views: bool, context: &Context) -> Result<RecordBatch> {
        let stores = self.settled(context, |source| source.stores(as_views, context))?;
        let columns = stores.into_par_iter().zip(&self.columns);
        let arrays: Vec<ArrayRef> = context.run(|| {
            Ok(columns.map(|(store, info)| finish(store, info)).collect::<Result<_>>())
        })??;
        let columns = self.columns.iter().zip(arrays).map(|(info, it)| (&info.name, it, true));
        Ok(RecordBatch::try_from_iter_with_nullable(columns)?)
    }

    fn stores(&self, as_views: bool, context: &Context) -> Result<Vec<Store>> {
        let (width, expected) = (self.columns.len(), self.expected_rows());
        let (mut stores, mut rows, mut room) = (Vec::new(), 0, 0);
        let pieces = |batch: &Batch| by_column(width, batch.rows(), |j| batch.piece(j, as_views));
        let mut append = |pieces: Vec<Piece>| {
            let count = pieces[0].rows();
            rows += count;
            if rows > room {
                room = if rows <= expected { expected } else { 2 * rows };
                let row_bytes: usize = pieces.iter().map(Piece::row_bytes).sum();
                let what = || format!("reading about {} rows", memory::readable_count(room));
                let bytes = (room - rows) as f64 * row_bytes as f64;
                memory::ensure_fits(bytes, what, "use fewer rows or columns")?;
            }
            if rows == count {
                stores = pieces.into_par_iter().map(|piece| Store::new(piece, room)).collect();
            } else {
                let pairs =
                    stores.par_iter_mut().zip(pieces).with_min_len(Pace::task_columns(count));
                pairs.for_each(|(store, piece)| store.append(piece));
            }
            Ok(())
        };
        if self.is_head_all {
            context.run(|| Ok(pieces(&self.head_batch()).and_then(append)))??;
        } else {
            self.scan("Reading", self.reading_pace(context), context, pieces, &mut append)?;
        }
        Ok(stores)
    }
}

impl Batch<'_> {
    fn piece(&self, j: usize, as_views: bool) -> Result<Piece> {
        if self.source.columns[j].usage == Usage::Numbers {
            self.check_codes(j)?;
            let parsed = || self.numbers(j).map(Piece::Parsed);
            return self.doubles(j).map_or_else(parsed, |it| Ok(Piece::Stored(it.clone())));
        }
        let (texts, label) = (self.texts(j)?, self.label(j));
        let labels = (0..self.rows()).map(|row| label(texts.get(row)));
        Ok(Piece::Text(match &texts {
            _ if !as_views => {
                let mut builder = LargeStringBuilder::with_capacity(self.rows(), 16 * self.rows());
                builder.extend(labels);
                Arc::new(builder.finish())
            }
            Texts::Array(stored)
                if stored.iter().all(|cell| {
                    cell.is_none_or(|it| label(it).is_some_and(|label| std::ptr::eq(label, it)))
                }) =>
            {
                Arc::new(stored.clone())
            }
            _ => {
                let mut builder = StringViewBuilder::with_capacity(self.rows());
                builder.extend(labels);
                Arc::new(builder.finish())
            }
        }))
    }
}

impl Piece {
    fn rows(&self) -> usize {
        match self {
            Self::Stored(array) => array.len(),
            Self::Parsed(numbers) => numbers.len(),
            Self::Text(array) => array.len(),
        }
    }

    /// Text counts twice, since its pieces are copied together.
    fn row_bytes(&self) -> usize {
        let Self::Text(array) = self else { return 8 };
        2 * array.get_buffer_memory_size() / array.len().max(1)
    }
}

impl Store {
    fn new(first: Piece, room: usize) -> Self {
        let mut store = match first {
            Piece::Parsed(all) if all.len() == room => return Self::Numbers(all.into_vec()),
            Piece::Text(_) => Self::Text(Vec::new()),
            _ => Self::Numbers(Vec::with_capacity(room)),
        };
        store.append(first);
        store
    }

    fn append(&mut self, piece: Piece) {
        match (self, piece) {
            (Self::Numbers(all), Piece::Stored(new)) => all.extend_from_slice(new.values()),
            (Self::Numbers(all), Piece::Parsed(new)) => {
                all.extend_from_slice(new.as_slice().expect("made from a vector"));
            }
            (Self::Text(all), Piece::Text(new)) => all.push(new),
            _ => unreachable!("all pieces of a column follow its usage"),
        }
    }
}

/// The column in its final type.
fn finish(store: Store, info: &ColumnInfo) -> Result<ArrayRef> {
    Ok(match store {
        Store::Numbers(values)
            if info.kind == Kind::Whole && values.iter().all(|&it| it as i64 as f64 == it) =>
        {
            Arc::new(Int64Array::from(values.into_iter().map(|it| it as i64).collect::<Vec<_>>()))
        }
        Store::Numbers(values) => Arc::new(with_nulls(values.into())),
        Store::Text(pieces) => {
            let text = concat(&Vec::from_iter(pieces.iter().map(AsRef::as_ref)))?;
            (info.kind == Kind::Boolean).then(|| truths(&text)).flatten().unwrap_or(text)
        }
    })
}

/// The text as booleans, if that is what all its cells are.
fn truths(text: &ArrayRef) -> Option<ArrayRef> {
    let truth = |cell: Option<&str>| cell.map_or(Some(None), |it| boolean(it).map(Some));
    let truths: Option<BooleanArray> = match text.as_string_view_opt() {
        Some(views) => views.iter().map(truth).collect(),
        None => text.as_string::<i64>().iter().map(truth).collect(),
    };
    Some(Arc::new(truths?))
}
