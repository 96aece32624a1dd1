//! Estimating every correlation from columns rounded to 16 bits.
//!
//! Each run of rows is standardised alone, and its values are rounded up or down at random, without
//! bias. The products are exact, so an estimate's error is a sum of independent bounded terms.

use super::kernel::{Kernel, PANEL, Products, RowPair};
use crate::filter::correlation::spread::Spread;
use crate::filter::correlation::tiles;
use crate::filter::work;
use crate::linalg::{self, Accum, Mat};
use crate::table::{Numbers, read_columns};
use crate::{Context, Result, simd};

/// Rows that share a scale. Fewer would give finer steps, and more sums to convert.
const RUN: usize = 256;
/// The greatest length of a run that keeps a product within 31 bits, with room for the rounding.
const LENGTH: f64 = 46_300.0;
const LARGEST: f64 = i16::MAX as f64 - 1.0;
const TILE: usize = 4 * PANEL;

pub(super) struct Rounded {
    /// For each [`PANEL`] columns, their runs one after another.
    panels: Vec<Vec<RowPair>>,
    pub columns: Vec<RoundedColumn>,
}

/// In the units of the standardised column.
pub(super) struct RoundedColumn {
    pub spread: Spread,
    /// What an integer 1 stands for in each run.
    steps: Vec<f64>,
    /// Each run's distance from the mean, times the root of its length.
    gaps: Vec<f64>,
}

impl RoundedColumn {
    /// From each run's spread and scale. `None` if values are missing, infinite or so extreme that
    /// plain arithmetic on them could overflow.
    fn new(runs: &[(Spread, f64)], rows: usize) -> Option<Self> {
        let spread = runs.iter().fold(Spread::default(), |all, run| all.merge(run.0).0);
        let varies = (1e-280..1e280).contains(&spread.deviation);
        let tame = spread.anchor.is_finite()
            && spread.offset.is_finite()
            && (varies || spread.deviation == 0.0);
        let share = |run: &Spread, size: f64| match varies {
            true => size / spread.deviation * (run.count / spread.count).sqrt(),
            false => 0.0,
        };
        (tame && spread.count == rows as f64).then(|| Self {
            spread,
            steps: runs.iter().map(|(run, scale)| share(run, run.deviation) / scale).collect(),
            gaps: runs.iter().map(|(run, _)| share(run, run.mean_above(&spread))).collect(),
        })
    }

    /// The width of the interval in which any rounding error lies.
    pub fn largest_step(&self) -> f64 {
        self.steps.iter().copied().fold(0.0, f64::max)
    }
}

impl Rounded {
    /// `None` if some column does not suit.
    pub fn new(columns: &[&Numbers], rows: usize, context: &Context) -> Result<Option<Self>> {
        let parts = work::map(columns.chunks(TILE).enumerate(), |(tile, members)| {
            context.check()?;
            Ok(round_panels(members, tile * TILE, rows))
        })?;
        let (panels, columns): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
        let panels = panels.into_iter().flatten().collect();
        let columns: Option<Vec<_>> = columns.into_iter().flatten().collect();
        Ok(columns.map(|columns| Self { panels, columns }))
    }

    /// The estimated matrix, with NaN for constant columns.
    pub fn estimates(&self, kernel: Kernel, context: &Context) -> Result<Vec<f64>> {
        let (width, runs) = (self.columns.len(), self.columns[0].steps.len());
        let steps = Mat::from_fn(width, runs, |j, run| self.columns[j].steps[run]);
        let gaps = Mat::from_fn(width, runs, |j, run| match &self.columns[j] {
            column if column.spread.deviation == 0.0 => f64::NAN,
            column => column.gaps[run],
        });
        tiles::symmetric(width, TILE, context, |top, left, mut out| {
            let (height, breadth) = out.shape();
            let mut sums = Mat::zeros(height, breadth);
            let (down, across) = (gaps.subrows(top, height), gaps.subrows(left, breadth));
            linalg::multiply_into(sums.as_mut(), Accum::Replace, down, across.transpose(), 1.0);
            let mut products = Products::default();
            for run in 0..runs {
                let pairs = run * RUN / 2..self.panels[0].len().min((run + 1) * RUN / 2);
                let rows = |first: usize| &self.panels[first / PANEL][pairs.clone()];
                let steps = steps.col_as_slice(run);
                for j in (0..breadth).step_by(PANEL) {
                    for i in (if top == left { j } else { 0 }..height).step_by(PANEL) {
                        kernel(rows(top + i), rows(left + j), &mut products);
                        add_scaled(
                            &mut sums,
                            [i, j],
                            &products,
                            [&steps[top + i..], &steps[left + j..]],
                        );
                    }
                }
            }
            out.copy_from(&sums);
        })
    }
}

fn add_scaled(sums: &mut Mat<f64>, [i, j]: [usize; 2], products: &Products, steps: [&[f64]; 2]) {
    simd::vectorized(
        #[inline(always)]
        || {
            for ((j, products), across) in (j..sums.ncols()).zip(products).zip(steps[1]) {
                let sums = sums.col_as_slice_mut(j)[i..].iter_mut();
                for ((sum, &product), down) in sums.zip(products).zip(steps[0]) {
                    *sum += f64::from(product) * down * across;
                }
            }
        },
    );
}

/// Rounds several panels together, since a row-major table is read faster in long stretches.
fn round_panels(
    members: &[&Numbers],
    first_column: usize,
    rows: usize,
) -> (Vec<Vec<RowPair>>, Vec<Option<RoundedColumn>>) {
    // A word holds a row of the first half of its run and one of the second.
    let length = rows / RUN * RUN / 2 + (rows % RUN).min(RUN / 2);
    let mut panels = Vec::from_iter(members.chunks(PANEL).map(|_| Vec::with_capacity(length)));
    let mut runs = vec![Vec::new(); members.len()];
    let mut values = vec![0.0; RUN * members.len()];
    let mut words = vec![[0; RUN / 2]; TILE];
    for first in (0..rows).step_by(RUN) {
        let height = RUN.min(rows - first);
        read_columns(members, first..first + height, &mut values);
        for (j, (values, runs)) in values.chunks_mut(height).zip(&mut runs).enumerate() {
            let seed = scramble(scramble((first_column + j) as u32 + 1) ^ first as u32);
            runs.push(round_run(values, seed, &mut words[j]));
        }
        for (panel, words) in panels.iter_mut().zip(words.as_chunks::<PANEL>().0) {
            let pair = |row: usize| RowPair(std::array::from_fn(|lane| words[lane][row]));
            panel.extend((0..height.min(RUN / 2)).map(pair));
        }
    }
    (panels, runs.iter().map(|runs| RoundedColumn::new(runs, rows)).collect())
}

/// Standardises and scales `values`, adds a noise from −½ to ½, and rounds them in pairs to `words`.
/// Returns their spread and the scale.
fn round_run(values: &mut [f64], seed: u32, words: &mut [i32; RUN / 2]) -> (Spread, f64) {
    let spread = Spread::standardise(values);
    let mut padded = [0.0; RUN];
    padded[..values.len()].copy_from_slice(values);
    simd::vectorized(
        #[inline(always)]
        || {
            // The bits of positive numbers are in their order, and an integer maximum vectorises.
            let largest = padded.iter().fold(0, |most, value| value.abs().to_bits().max(most));
            let scale = LENGTH.min(LARGEST / f64::from_bits(largest));
            let round = |value: f64, noise: u32| {
                let noise = (f64::from(noise as i32) - 32_767.5) / 65_536.0;
                (value * scale + noise + simd::ROUNDER).to_bits() as i32
            };
            for row in 0..RUN / 2 {
                let bits = scramble(seed.wrapping_add(row as u32));
                let upper = round(padded[row], bits >> 16);
                words[row] = upper << 16 | round(padded[row + RUN / 2], bits & 0xFFFF) & 0xFFFF;
            }
            (spread, scale)
        },
    )
}

/// A hash that vectorises: a generator's stream would cost more than the rest of the rounding.
#[inline(always)]
fn scramble(bits: u32) -> u32 {
    let bits = (bits ^ bits >> 16).wrapping_mul(0x85EB_CA6B);
    let bits = (bits ^ bits >> 13).wrapping_mul(0xC2B2_AE35);
    bits ^ bits >> 16
}

#[cfg(test)]
mod tests {
    use super::super::{Doubts, kernel};
    use super::*;
    use crate::filter::correlation::numeric;
    use crate::filter::tests::related;
    use crate::filter::{Method, correlation_matrix};
    use crate::{Column, Table};

    /// Few distinct values are what would bias plain rounding.
    #[test]
    fn errors_stay_well_within_their_margins() -> Result<()> {
        let (context, width) = (Context::default(), 150);
        let shapes: [fn(f64) -> f64; 4] =
            [|x| x + 1e9, |x| f64::from(x > 0.0), |x| f64::from(x > 1.0), |x| (20.0 * x).exp()];
        for (kernel, rows) in kernel::available().into_iter().zip([3000, 1100]) {
            let source = related(rows, width, 0.0, 7);
            let reshape = |(j, it): (usize, &Numbers)| Vec::from_iter(it.iter().map(shapes[j % 4]));
            let table =
                Table::new(rows, source.numeric().map(reshape).map(Column::from).collect())?;
            let rounded = Rounded::new(&numeric(&table), rows, &context)?.unwrap();
            let estimates = rounded.estimates(kernel, &context)?;
            let steps = rounded.columns.iter().map(RoundedColumn::largest_step).collect();
            let mut doubts = Doubts::new(steps, &estimates)?;
            let exact = correlation_matrix(&table, Method::Pearson, &context)?;
            for (at, (estimate, r)) in estimates.iter().zip(&exact).enumerate() {
                let close = (estimate - r).abs() < 0.7 * doubts.margin(at / width);
                assert!(close || estimate.is_nan() && r.is_nan(), "{at}: {estimate} for {r}");
            }
            let error = |j: usize| {
                let errors =
                    (j * width..).take(width).map(|at| estimates[at].abs() - exact[at].abs());
                errors.filter(|error| !error.is_nan()).sum::<f64>()
            };
            for j in 1..width {
                doubts.is_tie([j - 1, j], error(j - 1) - error(j), 0.0);
                assert_eq!(doubts.take_wanted(), [j - 1, j]);
            }
        }
        Ok(())
    }
}
