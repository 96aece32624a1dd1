//! Turning a table into the matrix that a model reads.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use crate::linalg::{self, Accum, Mat, MatRef};
use crate::table::{Categories, Column};
use crate::{Result, Table, memory, simd};

/// The categorical columns together contribute their most frequent levels, up to this many.
pub(crate) const MAX_LEVELS: usize = 400;

/// The mean and standard deviation of a column.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Spread {
    /// The weighted mean.
    pub mean: f64,
    /// The weighted standard deviation; positive.
    pub deviation: f64,
}

impl Spread {
    /// The spread of the values that are present; `None` if they are all equal.
    pub fn of(values: &[f64], weights: &[f64]) -> Option<Self> {
        let (low, high) = simd::range(values);
        // Working in units of the range keeps squares of huge and tiny values representable.
        let (middle, unit) = (low / 2.0 + high / 2.0, high / 2.0 - low / 2.0);
        if !(unit.is_normal() && unit > 0.0) {
            return None;
        }
        let per_unit = 1.0 / unit;
        let (mean, variance) = simd::vectorized(
            #[inline(always)]
            || {
                let present = |value: f64, term: f64| if value.is_nan() { 0.0 } else { term };
                let scaled = |value: f64| (value - middle) * per_unit;
                let total = simd::sum_pairs(values, weights, present);
                let mean =
                    simd::sum_pairs(values, weights, |v, w| present(v, w * scaled(v))) / total;
                let square =
                    |v: f64, w: f64| present(v, w * (scaled(v) - mean) * (scaled(v) - mean));
                (mean, simd::sum_pairs(values, weights, square) / total)
            },
        );
        (variance > 1e-24)
            .then(|| Self { mean: middle + mean * unit, deviation: variance.sqrt() * unit })
    }

    /// Centres and scales `values`; a missing one becomes the mean.
    pub fn standardise(self, values: &mut [f64]) {
        let scale = 1.0 / self.deviation;
        simd::vectorized(
            #[inline(always)]
            || {
                for value in values {
                    *value = if value.is_nan() { 0.0 } else { (*value - self.mean) * scale };
                }
            },
        );
    }
}

/// One column of a design, other than the intercept.
#[derive(Debug, Clone, PartialEq)]
pub struct Term {
    /// The table's column.
    pub column: usize,
    /// The level that this term indicates; for a numeric column, "missing".
    pub level: Option<String>,
    /// What was subtracted and divided by.
    pub spread: Spread,
}

/// How training rows were standardised and their categories expanded. Constant and opaque columns
/// are left out.
#[derive(Debug, Clone, PartialEq)]
pub struct Encoding {
    /// Term `j` is column `j + 1` of the design.
    pub terms: Vec<Term>,
}

impl Encoding {
    /// Learns the encoding of `table`, and gives its design.
    pub fn learn(table: &Table, weights: &[f64]) -> Result<(Self, Design)> {
        Self::learn_with(table, weights, false)
    }

    /// With `gaps`, a numeric column that has missing values also gets a term that indicates them.
    pub(crate) fn learn_with(table: &Table, weights: &[f64], gaps: bool) -> Result<(Self, Design)> {
        let mut levels = Vec::new();
        for (j, column) in table.columns().iter().enumerate() {
            if let Column::Categorical(categories) = column {
                levels.extend(
                    repeated_levels(categories).map(|(label, count)| (Reverse(count), j, label)),
                );
            }
        }
        levels.sort_unstable();
        let levels =
            levels.iter().take(MAX_LEVELS).map(|&(_, j, label)| (j, Some(label.to_owned())));
        let mut wanted: Vec<_> = table.numeric().map(|(j, _)| (j, None)).chain(levels).collect();
        let gapped = table.numeric().filter(|(_, it)| gaps && it.iter().any(f64::is_nan));
        wanted.extend(gapped.map(|(j, _)| (j, Some("missing".into()))));
        wanted.sort_by_key(|&(j, _)| j);
        let mut design = Design::with_room(table.rows(), wanted.len())?;
        let mut terms = Vec::new();
        let mut values = vec![0.0; table.rows()];
        for (column, level) in wanted {
            read(&table.columns()[column], level.as_deref(), &mut values);
            if let Some(spread) = Spread::of(&values, weights) {
                spread.standardise(&mut values);
                design.push(&values);
                terms.push(Term { column, level, spread });
            }
        }
        Ok((Self { terms }, design))
    }

    /// The design of other rows with the same columns.
    pub fn design(&self, table: &Table) -> Result<Design> {
        let mut design = Design::with_room(table.rows(), self.terms.len())?;
        let mut values = vec![0.0; table.rows()];
        for term in &self.terms {
            read(&table.columns()[term.column], term.level.as_deref(), &mut values);
            term.spread.standardise(&mut values);
            design.push(&values);
        }
        Ok(design)
    }
}

/// The levels that occur more than once, with their counts.
fn repeated_levels(categories: &Categories) -> impl Iterator<Item = (&str, usize)> {
    let mut counts = FxHashMap::<&str, usize>::default();
    for label in (0..categories.codes.len()).filter_map(|row| categories.label(row)) {
        *counts.entry(label).or_default() += 1;
    }
    counts.into_iter().filter(|&(_, count)| count > 1)
}

fn read(column: &Column, level: Option<&str>, out: &mut [f64]) {
    match column {
        Column::Numeric(numbers) if level.is_some() => {
            out.iter_mut().zip(numbers.iter()).for_each(|(out, it)| *out = f64::from(it.is_nan()));
        }
        Column::Numeric(numbers) => numbers.read(0, out),
        Column::Categorical(Categories { codes, levels }) => {
            let wanted = levels.iter().position(|other| Some(other.as_str()) == level);
            for (out, &code) in out.iter_mut().zip(codes.iter()) {
                *out = f64::from(Some(code as usize) == wanted);
            }
        }
        Column::Opaque => out.fill(f64::NAN),
    }
}

/// A column of ones followed by standardised columns, without missing values.
#[derive(Debug, Clone, PartialEq)]
pub struct Design {
    rows: usize,
    width: usize,
    cells: Vec<f64>,
}

impl Design {
    /// The intercept alone, with memory reserved for `more` columns.
    pub fn with_room(rows: usize, more: usize) -> Result<Self> {
        let what = || format!("a model of {rows} rows and {more} columns");
        memory::ensure_fits(8.0 * rows as f64 * more as f64, what, "use fewer rows or columns")?;
        let mut cells = Vec::with_capacity(rows * (1 + more));
        cells.resize(rows, 1.0);
        Ok(Self { rows, width: 1, cells })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns, with the intercept.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Column `j`.
    pub fn column(&self, j: usize) -> &[f64] {
        &self.cells[j * self.rows..][..self.rows]
    }

    /// All columns.
    pub fn matrix(&self) -> MatRef<'_, f64> {
        MatRef::from_column_major_slice(&self.cells, self.rows, self.width)
    }

    /// Appends a column.
    pub fn push(&mut self, values: &[f64]) {
        assert_eq!(values.len(), self.rows);
        self.cells.extend_from_slice(values);
        self.width += 1;
    }

    /// Removes column `j`.
    pub fn remove(&mut self, j: usize) {
        self.cells.drain(j * self.rows..(j + 1) * self.rows);
        self.width -= 1;
    }

    /// The lower triangle of `Xᵀ·diag(weights)·X`, over the rows whose weight exceeds `negligible`.
    pub fn weighted_gram(&self, weights: &[f64], negligible: f64) -> Mat<f64> {
        const BLOCK: usize = 256;
        let rows: Vec<usize> = (0..self.rows).filter(|&row| weights[row] > negligible).collect();
        let mut gram = Mat::zeros(self.width, self.width);
        let mut block = Vec::with_capacity(BLOCK * self.width);
        for rows in rows.chunks(BLOCK) {
            let roots: Vec<f64> = rows.iter().map(|&row| weights[row].sqrt()).collect();
            block.clear();
            for column in self.cells.chunks(self.rows) {
                block.extend(rows.iter().zip(&roots).map(|(&row, root)| column[row] * root));
            }
            let block = MatRef::from_row_major_slice(&block, self.width, rows.len());
            linalg::multiply_lower_into(gram.as_mut(), Accum::Add, block, block.transpose());
        }
        gram
    }
}
