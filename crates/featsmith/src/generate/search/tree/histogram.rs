//! Scoring a candidate by the best split that it allows in one node of a tree.

use std::cell::RefCell;

use rayon::prelude::*;

use super::super::evaluate::Scratch;
use super::super::evolve::{Judge, Member};
use super::super::gene::Gene;
use super::node::Node;
use crate::simd;

/// Each side of a split must weigh more than this many rows.
const LEAST_LEAF: f32 = 1.5;
const BINS: usize = 64;
/// Neighbouring bins that form one step of a quantity's staircase.
const BINS_PER_STEP: usize = 6;

/// The best split on some values.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Cut {
    /// The last bin on the left.
    pub bin: u8,
    /// The fall in impurity, by which a tree learner chooses.
    pub drop: f64,
    /// The χ² statistic, by which formulas are chosen.
    pub gain: f64,
}

/// One thread's space for a candidate.
#[derive(Default)]
pub(super) struct Work {
    scratch: Scratch,
    pub values: Vec<f32>,
    pub bins: Vec<u8>,
    histogram: Vec<[[f32; 2]; BINS]>,
}

thread_local!(static WORK: RefCell<Work> = RefCell::default());

impl Node<'_> {
    /// The best split on a column that is given for all the search's rows.
    pub fn cut_column(&self, values: &[f64], work: &mut Work) -> Cut {
        work.values.clear();
        work.values.extend(self.source.iter().map(|&row| values[row] as f32));
        self.cut(work)
    }

    /// The best split on a candidate, unless it is constant or too often undefined here.
    pub fn cut_gene(&self, gene: &Gene, work: &mut Work) -> Option<Cut> {
        work.values.resize(self.rows.count, 0.0);
        self.rows
            .standardised(gene, &mut work.scratch, f64::INFINITY, &mut work.values)
            .then(|| self.cut(work))
    }

    fn cut(&self, work: &mut Work) -> Cut {
        work.bins.resize(self.rows.count, 0);
        simd::vectorized(
            #[inline(always)]
            || assign_bins(&work.values, &mut work.bins),
        );
        self.tally(work, |_| true);
        simd::vectorized(
            #[inline(always)]
            || self.best_cut(&mut work.histogram),
        )
    }

    /// Sums the amounts of the `wanted` rows in each bin.
    fn tally(&self, work: &mut Work, wanted: impl Fn(usize) -> bool) {
        work.histogram.clear();
        work.histogram.resize(self.outputs, [[0.0; 2]; BINS]);
        for (row, ((&bin, &output), amount)) in
            work.bins.iter().zip(&self.output_of_row).zip(&self.amounts).enumerate()
        {
            if wanted(row) {
                let cell = &mut work.histogram[output][usize::from(bin) % BINS];
                *cell = [cell[0] + amount[0], cell[1] + amount[1]];
            }
        }
    }

    /// Leaves `histogram` cumulative.
    #[inline(always)]
    fn best_cut(&self, histogram: &mut [[[f32; 2]; BINS]]) -> Cut {
        let (mut weight, mut left, mut right) = ([0.0_f32; BINS], [0.0_f32; BINS], [0.0_f32; BINS]);
        for sums in histogram.iter_mut() {
            for bin in 1..BINS {
                sums[bin] = [sums[bin][0] + sums[bin - 1][0], sums[bin][1] + sums[bin - 1][1]];
            }
            for bin in 0..BINS {
                weight[bin] += sums[bin][0];
                left[bin] += sums[bin][1] * sums[bin][1];
                right[bin] += (sums[BINS - 1][1] - sums[bin][1]).powi(2);
            }
        }
        let total = weight[BINS - 1];

        let drops: [f32; BINS] = std::array::from_fn(|bin| {
            let explained = left[bin] / weight[bin] + right[bin] / (total - weight[bin]);
            if weight[bin].min(total - weight[bin]) > LEAST_LEAF {
                explained - left[BINS - 1] / total
            } else {
                0.0
            }
        });
        let bin = (1..BINS).fold(0, |best, bin| if drops[bin] > drops[best] { bin } else { best });
        let drop = f64::from(drops[bin]);
        let gain = match self.quantity {
            Some(_) => self.staircase_gain(&histogram[0]),
            None => {
                let term = |amount: f32| {
                    if amount > 1e-6 {
                        f64::from(amount) * simd::ln(f64::from(amount))
                    } else {
                        0.0
                    }
                };
                let parted = |whole: f32, left: f32| term(left) + term(whole - left) - term(whole);
                let within: f64 =
                    histogram.iter().map(|sums| parted(sums[BINS - 1][0], sums[bin][0])).sum();
                if drop > 0.0 { 2.0 * (within - parted(total, weight[bin])) } else { 0.0 }
            }
        };
        Cut { bin: bin as u8, drop, gain: gain / self.redundancy }
    }

    /// A tree splits a good predictor of a quantity again and again, so its gain is that of a whole
    /// staircase, which is also much less noisy than that of one split.
    #[inline(always)]
    fn staircase_gain(&self, cumulative: &[[f32; 2]; BINS]) -> f64 {
        let rows = self.rows.count as f64;

        let (mut explained, mut steps, mut last) = (0.0, 0.0, [0.0; 2]);
        for bin in (BINS_PER_STEP + 1..BINS - 2).step_by(BINS_PER_STEP).chain([BINS - 1]) {
            let [weight, sum] = [0, 1].map(|part| cumulative[bin][part] - last[part]);
            if weight > 2.5 {
                explained += f64::from(sum * sum / weight);
                steps += 1.0;
                last = cumulative[bin];
            }
        }
        -rows * simd::ln((1.0 - explained / self.impurity).max(1e-4)) - steps * self.redundancy
    }

    /// The share of a quantity's impurity that the staircase of `cut` explains.
    pub fn explained(&self, cut: Cut) -> f64 {
        1.0 - simd::exp(-cut.gain * self.redundancy / self.rows.count as f64)
    }

    /// After a cut in `work`: for each class, whether most of it lies on the left.
    pub fn sides(&self, cut: Cut, work: &Work) -> Vec<bool> {
        let share = |sums: &[[f32; 2]; BINS]| sums[usize::from(cut.bin)][0] / sums[BINS - 1][0];
        let shares: Vec<f32> = work.histogram.iter().map(share).collect();
        let (least, most) = shares
            .iter()
            .fold((1.0_f32, 0.0_f32), |(least, most), &it| (least.min(it), most.max(it)));
        shares.iter().map(|&share| share > least.midpoint(most)).collect()
    }

    /// After a cut in `work`: the fall in impurity of the `test` rows under the `train` rows' split.
    pub fn held_out_drop(
        &self,
        work: &mut Work,
        train: impl Fn(usize) -> bool,
        test: impl Fn(usize) -> bool,
    ) -> f64 {
        let parts =
            |histogram: &[[[f32; 2]; BINS]], bins: std::ops::Range<usize>| -> (f32, Vec<f32>) {
                let sum = |sums: &[[f32; 2]; BINS], part: usize| {
                    sums[bins.clone()].iter().map(|it| it[part]).sum::<f32>()
                };
                (
                    histogram.iter().map(|it| sum(it, 0)).sum(),
                    histogram.iter().map(|it| sum(it, 1)).collect(),
                )
            };
        self.tally(work, |row| train(self.source[row]));
        let learnt = work.histogram.clone();
        let edge = usize::from(self.best_cut(&mut work.histogram).bin) + 1;
        self.tally(work, |row| test(self.source[row]));
        let explained = |bins: std::ops::Range<usize>| -> f64 {
            let ((known, means), (weight, sums)) =
                (parts(&learnt, bins.clone()), parts(&work.histogram, bins));
            let means = means.iter().map(|sum| sum / known.max(1e-6));
            means.zip(sums).map(|(mean, sum)| f64::from(mean * (2.0 * sum - mean * weight))).sum()
        };
        explained(0..edge) + explained(edge..BINS) - explained(0..BINS)
    }
}

impl Judge for Node<'_> {
    fn judge(&self, genes: &[Gene], _floor: f64) -> Vec<Member> {
        let member = |gene: &Gene, work: &mut Work| {
            Some(Member { gene: *gene, score: self.score(gene, self.cut_gene(gene, work)?) })
        };
        let batch = |genes: &[Gene]| {
            WORK.with_borrow_mut(|work| {
                genes.iter().filter_map(|gene| member(gene, work)).collect::<Vec<_>>()
            })
        };
        genes.par_chunks(32).map(batch).collect::<Vec<_>>().concat()
    }
}

/// Spreads values over the bins by a squashing that depends on their bulk, not on their tails.
#[inline(always)]
fn assign_bins(values: &[f32], bins: &mut [u8]) {
    let count = values.len() as f32;
    let mean = simd::sum_pairs(values, values, |value, _| value) / count;
    let reach = simd::sum_pairs(values, values, |value, _| (value - mean).abs()) / count;
    let (low, high) = (mean - reach, mean + reach);
    let centre = simd::sum_pairs(values, values, |value, _| value.max(low).min(high)) / count;
    let scale = 2.0 * simd::sum_pairs(values, values, |value, _| (value - centre).abs().min(reach))
        / count
        + 1e-20;
    // Adding 2²³ leaves the rounded number in the low bits.
    const ROUNDER: f32 = (1 << 23) as f32;
    let half = (BINS - 1) as f32 / 2.0;
    for (bin, value) in bins.iter_mut().zip(values) {
        let squashed = (value - centre) / (scale + (value - centre).abs());
        *bin = (half + half * squashed + ROUNDER).to_bits() as u8;
    }
}
