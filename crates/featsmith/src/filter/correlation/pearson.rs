//! Pearson's r as a product of standardised columns.

use std::ops::Range;

use super::overlap::Presence;
use super::spread::{Joint, Spread, tidy};
use super::tiles::{Measure, places};
use crate::filter::work;
use crate::linalg::{self, Accum, MatMut, MatRef, ReborrowMut, column_cells};
use crate::memory::{Buffer, ensure_fits, readable_count};
use crate::table::{Numbers, read_columns};
use crate::{Context, Error, Result, simd};

/// Columns read together: two cache lines of a row-major table.
pub(crate) const GROUP: usize = 16;
/// Rows multiplied at a time, which bounds the copies of scattered columns.
const DEPTH: usize = 1024;

/// Columns that are centred and of unit length, with zero for a missing value.
pub(super) struct Standardised {
    pub rows: usize,
    values: Buffer<f64>,
    pub spreads: Vec<Spread>,
    pub presence: Vec<Presence>,
}

impl Standardised {
    /// Standardises some rows of `columns`, after `prepare` has changed each.
    pub fn new(
        columns: &[&Numbers],
        rows: Range<usize>,
        prepare: impl Fn(&mut [f64]) + Sync,
        context: &Context,
    ) -> Result<Self> {
        let (height, width) = (rows.len(), columns.len());
        let what = || format!("correlating {} columns", readable_count(width));
        ensure_fits(8.0 * height as f64 * width as f64, what, "use a sample of the rows")?;
        let mut values = Buffer::unwritten(height * width)?;
        // A wide row-major table is read faster in long stretches of each row.
        let group = (width / 8).clamp(GROUP, 4 * GROUP).next_multiple_of(GROUP);
        let groups = columns.chunks(group).zip(values.chunks_mut((group * height).max(1)));
        let parts = work::map(groups, |(columns, out)| {
            context.check()?;
            read_columns(columns, rows.clone(), out);
            let standardise = |column: &mut [f64]| {
                let presence = Presence::of(column);
                prepare(column);
                (Spread::standardise(column), presence)
            };
            Ok(out.chunks_exact_mut(height).map(standardise).collect::<Vec<_>>())
        })?;
        let (mut spreads, mut presence): (Vec<_>, Vec<_>) = parts.into_iter().flatten().unzip();
        // Without rows there were no groups.
        spreads.resize(width, Spread::default());
        presence.resize_with(width, Presence::default);
        Ok(Self { rows: height, values, spreads, presence })
    }

    pub fn column(&self, j: usize) -> &[f64] {
        &self.values[j * self.rows..][..self.rows]
    }

    /// Whether no value of column `j` is missing.
    pub fn is_complete(&self, j: usize) -> bool {
        self.spreads[j].count == self.rows as f64
    }

    /// The dot products of columns, laid out as by [`Measure::fill`].
    pub fn products(&self, down: &[usize], across: &[usize], lower: bool, mut out: MatMut<f64>) {
        let (mut left, mut right) = (Vec::new(), Vec::new());
        for first in (0..self.rows).step_by(DEPTH) {
            let rows = first..self.rows.min(first + DEPTH);
            let a = self.view(down, rows.clone(), &mut left).transpose();
            let b = self.view(across, rows, &mut right);
            let accum = if first == 0 { Accum::Replace } else { Accum::Add };
            match lower {
                true => linalg::multiply_lower_into(out.rb_mut(), accum, a, b),
                false => linalg::multiply_into(out.rb_mut(), accum, a, b, 1.0),
            }
        }
    }

    /// [`Measure::fill`] for columns without missing values.
    pub fn fill_complete(
        &self,
        down: &[usize],
        across: &[usize],
        lower: bool,
        min_overlap: usize,
        mut out: MatMut<f64>,
    ) {
        self.products(down, across, lower, out.rb_mut());
        let defined = |&j: &usize| self.spreads[j].deviation > 0.0 && self.rows >= min_overlap;
        let one_or_nan = |j| if defined(j) { 1.0 } else { f64::NAN };
        let factors: Vec<f64> = down.iter().map(one_or_nan).collect();
        simd::vectorized(
            #[inline(always)]
            || {
                for (j, factor) in across.iter().map(one_or_nan).enumerate() {
                    let column = column_cells(out.rb_mut(), j).iter_mut();
                    column.zip(&factors).for_each(|(r, other)| *r = tidy(*r) * factor * other);
                }
            },
        );
    }

    /// The columns where they lie if they are neighbours, or else copied to `spare`.
    fn view<'v>(
        &'v self,
        columns: &[usize],
        rows: Range<usize>,
        spare: &'v mut Vec<f64>,
    ) -> MatRef<'v, f64> {
        if columns.windows(2).all(|pair| pair[1] == pair[0] + 1) {
            let all = MatRef::from_column_major_slice(&self.values, self.rows, self.spreads.len());
            return all.submatrix(rows.start, columns[0], rows.len(), columns.len());
        }
        spare.clear();
        spare.reserve(rows.len() * columns.len());
        columns.iter().for_each(|&j| spare.extend_from_slice(&self.column(j)[rows.clone()]));
        MatRef::from_column_major_slice(spare, rows.len(), columns.len())
    }
}

/// Pearson's r over some rows of a table.
pub(super) struct Pearson<'a> {
    pub columns: Vec<&'a Numbers<'a>>,
    pub first_row: usize,
    pub standardised: Standardised,
    min_overlap: usize,
}

impl<'a> Pearson<'a> {
    pub fn new(
        columns: &[&'a Numbers<'a>],
        rows: Range<usize>,
        min_overlap: usize,
        context: &Context,
    ) -> Result<Self> {
        let standardised = Standardised::new(columns, rows.clone(), |_| (), context)?;
        if standardised.spreads.iter().any(|spread| !spread.anchor.is_finite()) {
            return Err(Error::Data("a column holds infinity".into()));
        }
        Ok(Self { columns: columns.to_vec(), first_row: rows.start, standardised, min_overlap })
    }
}

impl Measure for Pearson<'_> {
    fn tile_side(&self) -> usize {
        256
    }

    fn fill(&self, down: &[usize], across: &[usize], lower: bool, mut out: MatMut<f64>) {
        if down.iter().chain(across).all(|&j| self.standardised.is_complete(j)) {
            return self.standardised.fill_complete(down, across, lower, self.min_overlap, out);
        }
        let joints = self.joints(down, across, lower);
        for (place, joint) in places(down.len(), across.len(), lower).zip(joints) {
            out[place] = Joint::correlation(&joint, self.min_overlap);
        }
    }
}
