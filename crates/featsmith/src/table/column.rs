//! Columns: numbers viewed where they lie, categories, and values that only pass through.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::memory::Buffer;

/// One column of a table. Cloning it copies no cells.
#[derive(Debug, Clone)]
pub enum Column<'a> {
    /// Numbers; NaN is a missing value.
    Numeric(Numbers<'a>),
    /// Text, booleans or declared categories.
    Categorical(Categories),
    /// Anything else (dates, identifiers). Its cells stay with the caller and only pass through.
    Opaque,
}

impl Column<'_> {
    /// The given rows, in that order.
    pub fn take(&self, rows: &[usize]) -> Column<'static> {
        match self {
            Self::Numeric(numbers) => numbers.gather(rows).into(),
            Self::Categorical(categories) => Column::Categorical(Categories {
                codes: rows.iter().map(|&row| categories.codes[row]).collect(),
                levels: categories.levels.clone(),
            }),
            Self::Opaque => Column::Opaque,
        }
    }

    pub(super) fn rows(&self) -> Option<usize> {
        match self {
            Self::Numeric(numbers) => Some(numbers.len()),
            Self::Categorical(categories) => Some(categories.codes.len()),
            Self::Opaque => None,
        }
    }
}

impl From<Vec<f64>> for Column<'_> {
    fn from(values: Vec<f64>) -> Self {
        Self::Numeric(values.into())
    }
}

impl From<Vec<f64>> for Numbers<'_> {
    fn from(values: Vec<f64>) -> Self {
        let rows = values.len();
        Self::view(Cells::Shared(Arc::new(values.into())), 0, 1, rows)
    }
}

/// The memory behind numeric columns.
#[derive(Debug, Clone)]
pub enum Cells<'a> {
    /// Borrowed double precision.
    F64(&'a [f64]),
    /// Borrowed single precision.
    F32(&'a [f32]),
    /// Owned, possibly by several columns.
    Shared(Arc<Buffer<f64>>),
}

impl Cells<'_> {
    pub(super) fn len(&self) -> usize {
        match self {
            Self::F64(cells) => cells.len(),
            Self::F32(cells) => cells.len(),
            Self::Shared(cells) => cells.len(),
        }
    }
}

/// A column of numbers, evenly spaced in its [`Cells`].
#[derive(Debug, Clone)]
pub struct Numbers<'a> {
    cells: Cells<'a>,
    start: usize,
    stride: usize,
    rows: usize,
}

/// Evaluates `$body` with `$cells` bound to a slice of either float type.
macro_rules! with_cells {
    ($numbers:expr, $cells:ident => $body:expr) => {
        match &$numbers.cells {
            Cells::F64($cells) => $body,
            Cells::F32($cells) => $body,
            Cells::Shared(shared) => {
                let $cells = &shared[..];
                $body
            }
        }
    };
}

impl<'a> Numbers<'a> {
    pub(crate) fn view(cells: Cells<'a>, start: usize, stride: usize, rows: usize) -> Self {
        Self { cells, start, stride, rows }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.rows
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.rows == 0
    }

    /// The value in `row`.
    #[inline]
    pub fn get(&self, row: usize) -> f64 {
        with_cells!(self, cells => widen(cells[self.start + row * self.stride]))
    }

    /// The values as they lie in memory, if they are adjacent and in double precision.
    pub fn as_slice(&self) -> Option<&[f64]> {
        let cells = match &self.cells {
            Cells::F64(cells) if self.stride == 1 => cells,
            Cells::Shared(cells) if self.stride == 1 => &cells[..],
            _ => return None,
        };
        Some(&cells[self.start..self.start + self.rows])
    }

    /// Fills `out` with the values from `first_row` on.
    ///
    /// To read many columns of a row-major table, take a few hundred rows of each in turn: the
    /// neighbouring columns are then still in the cache.
    #[inline(always)]
    pub fn read(&self, first_row: usize, out: &mut [f64]) {
        if !out.is_empty() {
            let start = self.start + first_row * self.stride;
            with_cells!(self, cells => read_spaced(&cells[start..], self.stride, out));
        }
    }

    /// If `columns` are neighbours in a borrowed row-major matrix: its cells from the first
    /// column's `first_row` on, and the length of its rows.
    pub(super) fn side_by_side(columns: &[&Self], first_row: usize) -> Option<(Cells<'a>, usize)> {
        let first = columns.first().filter(|it| it.stride > 1 && first_row < it.rows)?;
        let address = |it: &Self| with_cells!(it, cells => cells.as_ptr().addr());
        let follows = |(j, it): (usize, &&Self)| {
            (it.start, it.stride, address(it)) == (first.start + j, first.stride, address(first))
        };
        let start = first.start + first_row * first.stride;
        let cells = match first.cells {
            Cells::F64(cells) => Cells::F64(&cells[start..]),
            Cells::F32(cells) => Cells::F32(&cells[start..]),
            Cells::Shared(_) => return None,
        };
        columns.iter().enumerate().all(follows).then_some((cells, first.stride))
    }

    /// The values in `rows`, in that order.
    pub fn gather(&self, rows: &[usize]) -> Vec<f64> {
        let place = |row: usize| self.start + row * self.stride;
        with_cells!(self, cells => rows.iter().map(|&row| widen(cells[place(row)])).collect())
    }

    /// All values.
    pub fn to_vec(&self) -> Vec<f64> {
        let mut values = vec![0.0; self.rows];
        self.read(0, &mut values);
        values
    }

    /// All values, without a copy if nothing else shares them.
    pub fn into_vec(self) -> Vec<f64> {
        match self.cells {
            Cells::Shared(cells) if cells.len() == self.rows => {
                Arc::try_unwrap(cells).map_or_else(|shared| shared.to_vec(), Buffer::into_vec)
            }
            _ => self.to_vec(),
        }
    }

    /// All values, one by one.
    pub fn iter(&self) -> impl Iterator<Item = f64> + '_ {
        (0..self.rows).map(|row| self.get(row))
    }

    /// Whether more than `count` different values occur, missing ones aside. For a small `count`.
    pub fn has_more_values_than(&self, count: usize) -> bool {
        let mut seen = Vec::new();
        self.iter().filter(|value| !value.is_nan()).any(|value| {
            if !seen.contains(&value) {
                seen.push(value);
            }
            seen.len() > count
        })
    }
}

#[inline(always)]
fn widen(cell: impl Into<f64>) -> f64 {
    cell.into()
}

#[inline(always)]
fn read_spaced<T: Copy + Into<f64>>(cells: &[T], stride: usize, out: &mut [f64]) {
    if stride == 1 {
        let cells = &cells[..out.len()];
        out.iter_mut().zip(cells).for_each(|(out, &cell)| *out = cell.into());
    } else {
        out.iter_mut().enumerate().for_each(|(row, out)| *out = cells[row * stride].into());
    }
}

/// A column whose values are labels.
#[derive(Debug, Clone, PartialEq)]
pub struct Categories {
    /// Each row's position in `levels`, or [`Categories::MISSING`].
    pub codes: Arc<[u32]>,
    /// The labels.
    pub levels: Arc<[String]>,
}

impl Categories {
    /// The code of a missing value.
    pub const MISSING: u32 = u32::MAX;

    /// Encodes labels in order of first appearance.
    pub fn from_labels<'t>(labels: impl IntoIterator<Item = Option<&'t str>>) -> Self {
        let mut levels = Vec::new();
        let mut known = FxHashMap::default();
        let mut encode = |label: &'t str| {
            *known.entry(label).or_insert_with(|| {
                levels.push(label.to_owned());
                levels.len() as u32 - 1
            })
        };
        let codes = labels.into_iter().map(|it| it.map_or(Self::MISSING, &mut encode)).collect();
        Self { codes, levels: levels.into() }
    }

    /// The label in `row`.
    pub fn label(&self, row: usize) -> Option<&str> {
        self.levels.get(self.codes[row] as usize).map(String::as_str)
    }
}
