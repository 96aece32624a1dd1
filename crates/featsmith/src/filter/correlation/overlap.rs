//! Pearson's moments over the rows that two columns share.
//!
//! With zeros for missing values, one product gives every pair's cross term. A column's sums over
//! the shared rows are its totals less the few rows that the other column lacks.

use super::pearson::{GROUP, Pearson};
use super::spread::{Joint, Spread};
use super::tiles::places;
use crate::linalg::Mat;
use crate::simd;

/// A pair whose shared rows hold less than this part of the squares that were summed has lost
/// digits to cancellation, or is constant there, and is computed by the definition.
const CANCELLATION: f64 = 1.0 / 64.0;

/// Which rows of a column are missing. Empty if none is.
#[derive(Default)]
pub(super) struct Presence {
    missing_bits: Vec<u64>,
    /// The present rows if `sparse`, or else the missing ones: whichever are fewer.
    listed: Vec<usize>,
    sparse: bool,
}

impl Presence {
    pub fn of(values: &[f64]) -> Self {
        simd::vectorized(
            #[inline(always)]
            || {
                let missing = values.iter().filter(|value| value.is_nan()).count();
                if missing == 0 {
                    return Self::default();
                }
                let sparse = 2 * missing > values.len();
                let (mut missing_bits, mut listed) = (Vec::new(), Vec::new());
                for (word, values) in values.chunks(64).enumerate() {
                    let flags = values.iter().enumerate();
                    let bits = flags.fold(0, |bits, (at, x)| bits | u64::from(x.is_nan()) << at);
                    missing_bits.push(bits);
                    let mut rest =
                        if sparse { !bits & u64::MAX >> (64 - values.len()) } else { bits };
                    while rest != 0 {
                        listed.push(word * 64 + rest.trailing_zeros() as usize);
                        rest &= rest - 1;
                    }
                }
                Self { missing_bits, listed, sparse }
            },
        )
    }

    fn missing_in_both(&self, other: &Self) -> f64 {
        simd::vectorized(
            #[inline(always)]
            || {
                let words = self.missing_bits.iter().zip(&other.missing_bits);
                words.map(|(a, b)| u64::from((a & b).count_ones())).sum::<u64>() as f64
            },
        )
    }
}

/// The sum and the sum of squares of a standardised column over some rows.
type Sums = [f64; 2];

impl Pearson<'_> {
    /// The moments of `down[i]` (as x) and `across[j]` (as y), in the order of [`places`].
    pub fn joints(
        &self,
        down: &[usize],
        across: &[usize],
        lower: bool,
    ) -> impl Iterator<Item = Joint> {
        let mut products = Mat::zeros(down.len(), across.len());
        self.standardised.products(down, across, lower, products.as_mut());
        let x_sums = self.listed_sums(down, across);
        let y_sums = (!lower).then(|| self.listed_sums(across, down));
        places(down.len(), across.len(), lower).map(move |(i, j)| {
            let x = x_sums[j * down.len() + i];
            let y = y_sums.as_ref().unwrap_or(&x_sums)[i * across.len() + j];
            let (a, b) = (down[i], across[j]);
            self.joint(a, b, x, y, products[(i, j)]).unwrap_or_else(|| self.by_definition(a, b))
        })
    }

    fn joint(&self, a: usize, b: usize, x: Sums, y: Sums, product: f64) -> Option<Joint> {
        let data = &self.standardised;
        let count = data.spreads[a].count + data.spreads[b].count - data.rows as f64
            + data.presence[a].missing_in_both(&data.presence[b]);
        if count == 0.0 {
            return Some(Joint::default());
        }
        let (x, x_mean, x_squares) = self.shared_spread(a, b, x, count)?;
        let (y, y_mean, y_squares) = self.shared_spread(b, a, y, count)?;
        let lengths = (x_squares * y_squares).sqrt();
        let r = if lengths > 0.0 { (product - count * x_mean * y_mean) / lengths } else { 0.0 };
        Some(Joint { x, y, r })
    }

    /// The spread of column `j` where `other` is present, then its mean and its squares about
    /// that mean in standardised units. `None` if they cannot be trusted.
    fn shared_spread(
        &self,
        j: usize,
        other: usize,
        [sum, squares]: Sums,
        count: f64,
    ) -> Option<(Spread, f64, f64)> {
        let whole = self.standardised.spreads[j];
        if whole.deviation == 0.0 {
            return Some((Spread { count, ..whole }, 0.0, 0.0));
        }
        let (sum, squares, summed) = match self.standardised.presence[other].sparse {
            // Standardising has itself rounded away differences far below the deviation.
            true => (sum, squares, squares.max(1e-3 * count / whole.count)),
            false => (-sum, 1.0 - squares, 1.0),
        };
        let mean = sum / count;
        let squares = squares - sum * mean;
        (squares > CANCELLATION * summed).then(|| {
            let offset = whole.offset + whole.deviation * (mean * whole.count.sqrt());
            let deviation = whole.deviation * (squares * whole.count / count).sqrt();
            (Spread { count, anchor: whole.anchor, offset, deviation }, mean, squares)
        })
    }

    fn by_definition(&self, a: usize, b: usize) -> Joint {
        let data = &self.standardised;
        let cells = |row| [a, b].map(|j| self.columns[j].get(self.first_row + row)).into();
        let sparse = [a, b].map(|j| &data.presence[j]).into_iter().filter(|it| it.sparse);
        match sparse.min_by_key(|it| it.listed.len()) {
            Some(presence) => Joint::of(presence.listed.iter().copied().map(cells)),
            None => Joint::of((0..data.rows).map(cells)),
        }
    }

    /// For each of `others`, the sums of each of `columns` over the rows that it lists.
    fn listed_sums(&self, columns: &[usize], others: &[usize]) -> Vec<Sums> {
        let data = &self.standardised;
        let mut sums = vec![[0.0; 2]; columns.len() * others.len()];
        let mut by_row = vec![[0.0; GROUP]; data.rows];
        for (group, members) in columns.chunks(GROUP).enumerate() {
            let members: Vec<&[f64]> = members.iter().map(|&j| data.column(j)).collect();
            for (run, rows) in by_row.chunks_mut(64).enumerate() {
                for (lane, member) in members.iter().enumerate() {
                    rows.iter_mut().zip(&member[run * 64..]).for_each(|(row, &z)| row[lane] = z);
                }
            }
            for (&other, sums) in others.iter().zip(sums.chunks_exact_mut(columns.len())) {
                let [sum, squares] = sum_rows(&by_row, &data.presence[other].listed);
                for (lane, out) in sums[group * GROUP..][..members.len()].iter_mut().enumerate() {
                    *out = [sum[lane], squares[lane]];
                }
            }
        }
        sums
    }
}

#[inline(never)]
fn sum_rows(by_row: &[[f64; GROUP]], rows: &[usize]) -> [[f64; GROUP]; 2] {
    simd::vectorized(
        #[inline(always)]
        || {
            let (mut sum, mut squares) = ([0.0; GROUP], [0.0; GROUP]);
            for values in rows.iter().map(|&row| &by_row[row]) {
                for lane in 0..GROUP {
                    sum[lane] += values[lane];
                    squares[lane] += values[lane] * values[lane];
                }
            }
            [sum, squares]
        },
    )
}
