//! Centring and scaling, and the smaller coordinates of wide data.

use std::ops::Range;

use super::columns::read_rows;
use super::rows::Rows;
use super::{AugmentSettings, Residual, Response, basis};
use crate::linalg::{Mat, MatRef};
use crate::table::Numbers;
use crate::{Error, Result, simd};

/// How the columns of X, or of Y, were preprocessed: `(value − shift) / divisor`.
pub(super) struct Scaling {
    pub shifts: Vec<f64>,
    pub divisors: Vec<f64>,
    /// Each column's range, after preprocessing.
    pub ranges: Vec<f64>,
    /// Each column's squared length, after preprocessing.
    pub squares: Vec<f64>,
    /// The divisor that unscaled columns share, so that no square overflows or vanishes; else 1.
    pub unit: f64,
    /// A vector of preprocessed values that is no longer than this may be rounding error.
    pub noise: f64,
}

impl Scaling {
    /// Preprocesses the columns `range` of `rows`.
    fn apply(rows: &mut Rows, range: Range<usize>, settings: &AugmentSettings) -> Result<Self> {
        let count = rows.count() as f64;
        let mut lows = rows.row(0)[range.clone()].to_vec();
        let mut highs = lows.clone();
        for row in rows.iter() {
            for ((low, high), &cell) in lows.iter_mut().zip(&mut highs).zip(&row[range.clone()]) {
                *low = if cell < *low { cell } else { *low };
                *high = if cell > *high { cell } else { *high };
            }
        }
        let spans: Vec<f64> = highs.iter().zip(&lows).map(|(high, low)| high - low).collect();
        let sizes: Vec<f64> = highs.iter().zip(&lows).map(|(high, low)| high.max(-low)).collect();
        if sizes.iter().any(|size| *size > f64::MAX / (4.0 * count)) {
            return Err(Error::Data("the values are too large to add up; rescale them".into()));
        }
        let above_low = rows.column_sums(range.clone(), &lows, |cell, low| cell - low);
        let means: Vec<f64> = lows.iter().zip(above_low).map(|(l, sum)| l + sum / count).collect();
        let shift = |(&mean, &span)| if settings.center || span == 0.0 { mean } else { 0.0 };
        let shifts: Vec<f64> = means.iter().zip(&spans).map(shift).collect();

        let extents = if settings.center { &spans } else { &sizes };
        let mut unit = 1.0;
        let mut divisors: Vec<f64> = spans.iter().map(|&span| power_of_two(span)).collect();
        if settings.scale {
            let mut squares = vec![0.0; range.len()];
            for row in rows.iter() {
                let cells = row[range.clone()].iter().zip(&means).zip(&divisors);
                for (square, ((cell, mean), divisor)) in squares.iter_mut().zip(cells) {
                    *square += ((cell - mean) / divisor).powi(2);
                }
            }
            for (divisor, square) in divisors.iter_mut().zip(squares).filter(|(_, s)| *s > 0.0) {
                *divisor *= (square / (count - 1.0)).sqrt();
            }
        } else {
            unit = power_of_two(extents.iter().copied().fold(0.0, f64::max));
            divisors.fill(unit);
        }
        for row in rows.iter_mut() {
            standardize(&mut row[range.clone()], &shifts, &divisors);
        }
        if settings.center && sizes.iter().zip(&spans).any(|(size, span)| *size > 1e3 * span) {
            // A large mean is rounded coarsely, and later steps rely on sums being zero.
            let sums = rows.column_sums(range.clone(), &shifts, |cell, _| cell);
            for row in rows.iter_mut() {
                simd::add_scaled(&mut row[range.clone()], -count.recip(), &sums);
            }
        }

        let divided = |values: &[f64]| values.iter().zip(&divisors).map(|(v, d)| v / d).collect();
        let (ranges, sizes): (Vec<f64>, Vec<f64>) = (divided(&spans), divided(&sizes));
        let squares = rows.column_squares(range.clone());
        // The input was rounded relative to its size before centring; arithmetic adds the rest.
        let varying = sizes.iter().zip(&ranges).filter(|(_, range)| **range > 0.0);
        let raw = (count * varying.map(|(size, _)| size * size).sum::<f64>()).sqrt();
        let norm = squares.iter().sum::<f64>().sqrt();
        let noise = f64::EPSILON * (2.0 * raw + count.max(range.len() as f64).max(64.0) * norm);
        Ok(Self { shifts, divisors, ranges, squares, unit, noise })
    }
}

/// A power of two near `size`, which divides without rounding; 1 for zero.
fn power_of_two(size: f64) -> f64 {
    if size > 0.0 { simd::power_of_two_below(size) } else { 1.0 }
}

pub(super) fn standardize(cells: &mut [f64], shifts: &[f64], divisors: &[f64]) {
    simd::vectorized(
        #[inline(always)]
        || {
            for ((cell, shift), divisor) in cells.iter_mut().zip(shifts).zip(divisors) {
                *cell = (*cell - shift) / divisor;
            }
        },
    );
}

/// The preprocessed data.
pub(super) struct Prepared {
    /// `[1 | X | Y]`. The ones let a local model centre rows that have been condensed.
    pub rows: Rows,
    /// For wide data, orthonormal columns that span the rows; X above holds coordinates in them.
    pub basis: Option<Mat<f64>>,
    /// The rows as they were before that, if residuals are drawn from them.
    wide_rows: Option<Rows>,
    pub x: Scaling,
    pub y: Scaling,
}

impl Prepared {
    pub fn new(
        columns: &[&Numbers],
        response: &Response,
        settings: &AugmentSettings,
    ) -> Result<Self> {
        let (count, p, m) = (columns[0].len(), columns.len(), response.width());
        let mut rows = Rows::zeros(count, 1 + p + m);
        read_rows(columns, &mut rows.cells, rows.width, 1);
        for (i, row) in rows.iter_mut().enumerate() {
            row[0] = 1.0;
            response.read(i, &mut row[1 + p..]);
        }
        let x = Scaling::apply(&mut rows, 1..1 + p, settings)?;
        let y = Scaling::apply(&mut rows, 1 + p..1 + p + m, settings)?;
        // Local scaling stretches the original columns, which coordinates cannot express.
        if p <= count || settings.scales_locally() {
            return Ok(Self { rows, basis: None, wide_rows: None, x, y });
        }
        let (coordinates, basis) = basis::factor(rows.columns(1..1 + p), settings.center);
        let rank = coordinates.ncols();
        let mut narrow = Rows::zeros(count, 1 + rank + m);
        narrow.view_mut().col_mut(0).fill(1.0);
        narrow.view_mut().subcols_mut(1, rank).copy_from(&coordinates);
        narrow.view_mut().subcols_mut(1 + rank, m).copy_from(rows.columns(1 + p..1 + p + m));
        let wide_rows = (settings.residual == Residual::Paper).then_some(rows);
        Ok(Self { rows: narrow, basis: Some(basis), wide_rows, x, y })
    }

    /// The number of columns that X came from.
    pub fn columns(&self) -> usize {
        self.x.shifts.len()
    }

    /// Where X lies in a row.
    pub fn x_range(&self) -> Range<usize> {
        1..self.y_range().start
    }

    /// Where Y lies in a row.
    pub fn y_range(&self) -> Range<usize> {
        self.rows.width - self.y.shifts.len()..self.rows.width
    }

    /// X and Y of `rows`, which are laid out like this data's.
    pub fn split<'r>(&self, rows: &'r Rows) -> (MatRef<'r, f64>, MatRef<'r, f64>) {
        (rows.columns(self.x_range()), rows.columns(self.y_range()))
    }

    /// A preprocessed row of X in its original columns. Only for the paper's draw.
    pub fn full_row(&self, i: usize) -> &[f64] {
        &self.wide_rows.as_ref().unwrap_or(&self.rows).row(i)[1..1 + self.columns()]
    }
}
