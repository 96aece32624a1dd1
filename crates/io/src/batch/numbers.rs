//! A batch's columns as numbers.

use arrow_array::cast::AsArray;
use arrow_array::types::{Float32Type, Float64Type, Int32Type, Int64Type};
use arrow_array::{Array, ArrayRef, Float64Array};
use arrow_buffer::{BooleanBuffer, Buffer};
use arrow_cast::cast;
use arrow_schema::DataType;
use featsmith::table::{self, Numbers};
use featsmith::{Column, simd};

use super::{Batch, Texts};
use crate::cells::notation::{Notation, PERCENT};
use crate::cells::number::{self, LARGEST_WHOLE, Reading};
use crate::cells::{boolean, decimal, is_listed, is_missing_number, listed_numbers};
use crate::{Kind, Mark, Result};

/// A column read as numbers, with NaN for whatever is not one.
pub struct Parsed {
    numbers: Numbers<'static>,
    /// Every cell is empty or written as programs write numbers.
    pub is_plain: bool,
    /// The first row that holds neither a number nor a missing value.
    fault: Option<usize>,
    /// The first row with digits that a number would not keep.
    pub code: Option<usize>,
}

impl Parsed {
    pub fn values(&self) -> &[f64] {
        self.numbers.as_slice().expect("made from a vector")
    }
}

impl Batch<'_> {
    /// Column `j`, which must hold numbers and missing values only.
    pub fn numbers(&self, j: usize) -> Result<Numbers<'static>> {
        let parsed = self.parsed(j)?;
        parsed
            .fault
            .map_or_else(|| Ok(parsed.numbers.clone()), |row| Err(self.not_a_number(row, j)?))
    }

    /// Parquet's own array, where it can serve as it is.
    pub fn doubles(&self, j: usize) -> Option<&Float64Array> {
        let array = self.stored(j)?.as_primitive_opt::<Float64Type>();
        array.filter(|it| it.null_count() == 0 && self.source.options.missing.is_empty())
    }

    /// As [`Batch::numbers`], but borrowed where that is possible.
    pub fn view(&self, j: usize) -> Result<Column<'_>> {
        let Some(array) = self.doubles(j) else { return self.numbers(j).map(Column::Numeric) };
        let cells = table::Cells::F64(array.values());
        Ok(table::matrix_columns(cells, (array.len(), 1), table::Layout::ColumnMajor)?.remove(0))
    }

    /// As [`Batch::numbers`], and none of them infinite.
    pub fn finite(&self, j: usize) -> Result<Numbers<'static>> {
        let numbers = self.numbers(j)?;
        match first(self.parsed(j)?.values(), f64::is_infinite) {
            Some(row) => Err(self.infinite(row, j)?),
            None => Ok(numbers),
        }
    }

    /// Fails if a column that began with whole numbers goes on to identifiers.
    pub fn check_codes(&self, j: usize) -> Result<()> {
        let column = &self.source.columns[j];
        if self.source.is_surveyed || column.kind != Kind::Whole || column.declared.is_some() {
            return Ok(());
        }
        self.parsed(j)?.code.map_or(Ok(()), |row| Err(self.loses_digits(row, j)))
    }

    pub fn already_parsed(&self, j: usize) -> Option<&[f64]> {
        self.parsed.0[j].get().map(Parsed::values)
    }

    pub fn parsed(&self, j: usize) -> Result<&Parsed> {
        if let Some(parsed) = self.parsed.0[j].get() {
            return Ok(parsed);
        }
        let parsed = match self.stored(j).filter(|it| it.data_type().is_numeric()) {
            Some(array) => self.widened(array)?,
            None => self.parse(&self.texts(j)?, j),
        };
        Ok(self.parsed.0[j].get_or_init(|| parsed))
    }

    fn widened(&self, array: &ArrayRef) -> Result<Parsed> {
        fn each<T: Copy>(values: &[T], widen: impl Fn(T) -> f64) -> Vec<f64> {
            values.iter().map(|&value| widen(value)).collect()
        }
        let stored = array.data_type();
        // The library's casts check each value, and are several times slower.
        let mut values = match stored {
            DataType::Int64 => each(array.as_primitive::<Int64Type>().values(), |it| it as f64),
            DataType::Int32 => each(array.as_primitive::<Int32Type>().values(), f64::from),
            DataType::Float32 => each(array.as_primitive::<Float32Type>().values(), f64::from),
            _ => cast(array, &DataType::Float64)?.as_primitive::<Float64Type>().values().to_vec(),
        };
        if let Some(present) = array.nulls() {
            (!present.inner()).set_indices().for_each(|row| values[row] = f64::NAN);
        }
        let is_code = |value: f64| value.abs() >= LARGEST_WHOLE;
        let code = stored.is_integer().then(|| first(&values, is_code)).flatten();
        for marker in listed_numbers(&self.source.options.missing) {
            let is_single = *stored == DataType::Float32;
            blank(&mut values, if is_single { f64::from(marker as f32) } else { marker });
        }
        Ok(Parsed { numbers: values.into(), is_plain: true, fault: None, code })
    }

    fn parse(&self, texts: &Texts, j: usize) -> Parsed {
        let (column, more) = (&self.source.columns[j], &self.source.options.missing);
        let takes_points = column.mark.map_or(self.source.trusts_points(), |it| it == Mark::Point);
        let is_bare = column.unit != Some(PERCENT);
        // No cell holds a byte that UTF-8 does not have.
        let other_mark = if column.mark == Some(Mark::Comma) { b',' } else { u8::MAX };
        let mark = if takes_points { b'.' } else { other_mark };
        let (mut is_plain, mut fault, mut code) = (true, None, None);
        let mut carefully = |row: usize| {
            let cell = texts.get(row);
            code = code.or_else(|| number::is_code(cell).then_some(row));
            if (takes_points || !cell.contains('.'))
                && is_bare
                && let Some(value) = number::plain(cell.as_bytes())
                && !is_listed(cell, more)
            {
                return value;
            }
            is_plain &= cell.is_empty();
            self.unusual(cell.trim(), j).unwrap_or_else(|| {
                fault.get_or_insert(row);
                f64::NAN
            })
        };
        let is_quick = is_bare && (takes_points || more.is_empty());
        let (mut values, mut has_fraction) = (Vec::with_capacity(self.rows()), false);
        if let Texts::Rows(rows, position) = *texts
            && is_quick
        {
            // Called through a pointer, it stays out of the loop.
            let carefully: &mut dyn FnMut(usize) -> f64 = std::hint::black_box(&mut carefully);
            values.extend(rows.all().iter().enumerate().map(|(at, &row)| {
                let cell = rows.window(row, position);
                if cell.length == 0 {
                    return f64::NAN;
                }
                let read = decimal::read(cell, mark).inspect(|it| has_fraction |= it.1);
                read.map_or_else(|| carefully(at), |(value, _)| value)
            }));
        } else {
            values.extend((0..self.rows()).map(carefully));
        }
        is_plain &= takes_points || !has_fraction;
        for marker in listed_numbers(more) {
            is_plain &= !blank(&mut values, marker);
        }
        Parsed { numbers: values.into(), is_plain, fault, code }
    }

    /// The value of a cell that is not a plain number; NaN if it is missing.
    fn unusual(&self, cell: &str, j: usize) -> Option<f64> {
        let (column, more) = (&self.source.columns[j], &self.source.options.missing);
        if cell.is_empty() || is_listed(cell, more) {
            return Some(f64::NAN);
        }
        let value = match column.mark {
            _ if column.kind == Kind::Boolean => boolean(cell).map(f64::from),
            Some(mark) => number::read(cell, mark),
            None => match Reading::of(cell) {
                Reading::Ambiguous { .. } if cell.contains(',') || !self.source.trusts_points() => {
                    None
                }
                reading => reading.value(),
            },
        };
        let value = value.filter(|&value| value == 0.0 || has_unit(cell, column.unit));
        value.or_else(|| is_missing_number(cell, more).then_some(f64::NAN))
    }
}

/// The array with a null over each NaN.
pub fn with_nulls(array: Float64Array) -> Float64Array {
    let mut words = vec![0; array.len().div_ceil(64)];
    simd::mark(array.values(), &mut words, |value| !value.is_nan());
    words.iter_mut().for_each(|word| *word = word.to_le());
    let present = BooleanBuffer::new(Buffer::from_vec(words), 0, array.len());
    let nulls = (present.count_set_bits() < array.len()).then(|| present.into());
    Float64Array::new(array.values().clone(), nulls)
}

/// Whether a cell suits a column of this `unit`. A currency may go without saying; a percent cannot.
pub(super) fn has_unit(cell: &str, unit: Option<char>) -> bool {
    let own = Notation::of(cell).unit;
    own == unit || own.is_none() && unit != Some(PERCENT)
}

/// Makes every `marker` a missing value, and returns whether there was one.
fn blank(values: &mut [f64], marker: f64) -> bool {
    let found = values.contains(&marker);
    values.iter_mut().filter(|value| **value == marker).for_each(|value| *value = f64::NAN);
    found
}

/// The first row whose value is `rare`. The search for any at all does not stop, so it is vectorised.
fn first(values: &[f64], rare: impl Fn(f64) -> bool) -> Option<usize> {
    let any = values.iter().fold(false, |any, &value| any | rare(value));
    any.then(|| values.iter().position(|&value| rare(value))).flatten()
}
