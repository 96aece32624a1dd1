//! A whole file as Arrow arrays, from which data frames are made.

use std::sync::Arc;

use arrow_array::builder::LargeStringBuilder;
use arrow_array::{
    Array, ArrayRef, BooleanArray, Float64Array, Int64Array, LargeStringArray, RecordBatch,
    StringViewArray,
};
use featsmith::table::Numbers;
use featsmith::{Context, memory};
use rayon::prelude::*;

use crate::batch::{Batch, with_nulls};
use crate::cells::boolean;
use crate::scan::{Pace, by_column};
use crate::{ColumnInfo, Kind, Result, Source, Usage};

/// A batch's share of a column.
enum Piece {
    Stored(Float64Array),
    Parsed(Numbers<'static>),
    Text(LargeStringArray),
}

/// A column so far.
enum Store {
    Numbers(Vec<f64>),
    Text(LargeStringBuilder),
}

impl Source {
    /// Every row and column. Quantities are doubles, or integers if they are whole and none is
    /// missing; whatever is neither a quantity nor a truth comes as text, with 64-bit offsets or
    /// `as_views`.
    pub fn read_arrow(&mut self, as_views: bool, context: &Context) -> Result<RecordBatch> {
        let stores = self.settled(context, |source| source.stores(context))?;
        let columns = stores.into_par_iter().zip(&self.columns);
        let arrays: Vec<ArrayRef> = context
            .run(|| Ok(columns.map(|(store, info)| finish(store, info, as_views)).collect()))?;
        let columns = self.columns.iter().zip(arrays).map(|(info, it)| (&info.name, it, true));
        Ok(RecordBatch::try_from_iter_with_nullable(columns)?)
    }

    fn stores(&self, context: &Context) -> Result<Vec<Store>> {
        let (width, expected) = (self.columns.len(), self.expected_rows());
        let (mut stores, mut rows, mut room) = (Vec::new(), 0, 0);
        let pieces = |batch: &Batch| by_column(width, batch.rows(), |j| batch.piece(j));
        let mut append = |pieces: Vec<Piece>| {
            let count = pieces[0].rows();
            rows += count;
            if rows > room {
                room = if rows <= expected { expected } else { 2 * rows };
                let row_bytes: usize = pieces.iter().map(|it| 8 + it.text_bytes(1)).sum();
                let what = || format!("reading about {} rows", memory::readable_count(room));
                let bytes = (room - rows) as f64 * row_bytes as f64;
                memory::ensure_fits(bytes, what, "use fewer rows or columns")?;
            }
            if rows == count {
                stores = pieces.into_par_iter().map(|piece| Store::new(piece, room)).collect();
            } else {
                let pairs =
                    stores.par_iter_mut().zip(pieces).with_min_len(Pace::task_columns(count));
                pairs.try_for_each(|(store, piece)| store.append(piece))?;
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
    fn piece(&self, j: usize) -> Result<Piece> {
        if self.source.columns[j].usage == Usage::Numbers {
            self.check_codes(j)?;
            let parsed = || self.numbers(j).map(Piece::Parsed);
            return self.doubles(j).map_or_else(parsed, |it| Ok(Piece::Stored(it.clone())));
        }
        let (texts, label) = (self.texts(j)?, self.label(j));
        let mut builder = LargeStringBuilder::with_capacity(self.rows(), 16 * self.rows());
        (0..self.rows()).for_each(|row| builder.append_option(label(texts.get(row))));
        Ok(Piece::Text(builder.finish()))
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

    /// A little more than the text in this many rows like these.
    fn text_bytes(&self, rows: usize) -> usize {
        let Self::Text(array) = self else { return 0 };
        rows * (array.value_data().len() / array.len().max(1) + 2)
    }
}

impl Store {
    fn new(first: Piece, room: usize) -> Self {
        let mut store = match first {
            Piece::Parsed(all) if all.len() == room => return Self::Numbers(all.into_vec()),
            Piece::Text(_) => {
                Self::Text(LargeStringBuilder::with_capacity(room, first.text_bytes(room)))
            }
            _ => Self::Numbers(Vec::with_capacity(room)),
        };
        store.append(first).expect("64-bit offsets do not overflow");
        store
    }

    fn append(&mut self, piece: Piece) -> Result<()> {
        match (self, piece) {
            (Self::Numbers(all), Piece::Stored(new)) => all.extend_from_slice(new.values()),
            (Self::Numbers(all), Piece::Parsed(new)) => {
                all.extend_from_slice(new.as_slice().expect("made from a vector"));
            }
            (Self::Text(all), Piece::Text(new)) => all.append_array(&new)?,
            _ => unreachable!("all pieces of a column follow its usage"),
        }
        Ok(())
    }
}

/// The column in its final type.
fn finish(store: Store, info: &ColumnInfo, as_views: bool) -> ArrayRef {
    match store {
        Store::Numbers(values)
            if info.kind == Kind::Whole && values.iter().all(|&it| it as i64 as f64 == it) =>
        {
            Arc::new(Int64Array::from(values.into_iter().map(|it| it as i64).collect::<Vec<_>>()))
        }
        Store::Numbers(values) => Arc::new(with_nulls(values.into())),
        Store::Text(mut builder) => {
            let text = builder.finish();
            if info.kind == Kind::Boolean && text.iter().flatten().all(|it| boolean(it).is_some()) {
                return Arc::new(BooleanArray::from_unary(&text, |cell| cell == "true"));
            }
            if as_views { Arc::new(StringViewArray::from(&text)) } else { Arc::new(text) }
        }
    }
}
