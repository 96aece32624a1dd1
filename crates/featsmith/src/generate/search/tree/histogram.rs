//! Scoring a candidate by the best split that it allows in one node of a tree.

use std::cell::RefCell;

use rayon::prelude::*;

use super::super::evaluate::{Rows, Scratch};
use super::super::evolve::{Judge, Member};
use super::super::gene::Gene;
use super::super::problem::Problem;
use crate::models::Spread;
use crate::supervision::{pick, renumber};
use crate::{Target, simd};

/// Each side of a split must weigh more than this many rows.
const LEAST_LEAF: f32 = 1.5;
const BINS: usize = 64;
const FEWEST_OBSERVATIONS: f64 = 12.0;
/// Neighbouring bins that form one step of a quantity's staircase.
const BINS_PER_STEP: usize = 6;

/// The rows of one node, with their responses. A quantity has one output; each class that is
/// present has its own.
pub(super) struct Node<'a> {
    pub problem: &'a Problem<'a>,
    /// Which of the search's rows these are.
    pub source: Vec<usize>,
    pub rows: Rows,
    pub weights: Vec<f64>,
    pub outputs: usize,
    pub output_of_row: Vec<usize>,
    /// For a quantity, its standardised values.
    pub quantity: Option<Vec<f64>>,
    /// Each row's weight, and its weight times its response.
    amounts: Vec<[f32; 2]>,
    /// The weighted sum of squares around the node's mean, which for classes is the Gini index.
    pub impurity: f64,
    /// How many rows make one independent observation, given weights and groups.
    redundancy: f64,
    /// What a formula has to beat: the gain of the best column so far.
    pub incumbent: f64,
    pub depth: usize,
}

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

impl<'a> Node<'a> {
    /// `None` if all `source` rows have one response, or they amount to too few observations.
    pub fn new(problem: &'a Problem, source: Vec<usize>, depth: usize) -> Option<Self> {
        let mut weights = pick(&problem.weights, &source);
        let mean = simd::sum(&weights) / weights.len() as f64;
        weights.iter_mut().for_each(|weight| *weight /= mean);
        let (quantity, (output_of_row, outputs)) = match problem.supervision.target.take(&source) {
            Target::Quantity(mut values) => {
                Spread::of(&values, &weights)?.standardise(&mut values);
                (Some(values), (vec![0; source.len()], 1))
            }
            Target::Classes { codes, .. } => {
                (None, Some(renumber(&codes)).filter(|(_, classes)| *classes > 1)?)
            }
        };
        let response = |row: usize| quantity.as_ref().map_or(1.0, |values: &Vec<f64>| values[row]);
        let amounts = (0..source.len())
            .map(|row| [weights[row] as f32, (weights[row] * response(row)) as f32])
            .collect();
        let rows = problem.space.rows.take(&source);
        let mut node = Self {
            problem,
            source,
            rows,
            weights,
            outputs,
            output_of_row,
            quantity,
            amounts,
            impurity: 0.0,
            redundancy: 1.0,
            incumbent: 0.0,
            depth,
        };
        let mut variance = 0.0;
        for output in 0..outputs {
            let residuals = node.residuals(output);
            let weighted: Vec<f64> =
                residuals.iter().zip(&node.weights).map(|(r, w)| r * w).collect();
            node.impurity += simd::dot(&weighted, &residuals);
            variance += simd::dot(&weighted, &weighted)
                .max(problem.squared_group_sums(node.source.iter().copied().zip(weighted)));
        }
        node.redundancy = (variance / node.impurity).max(1.0);
        Some(node).filter(|it| it.rows.count as f64 >= FEWEST_OBSERVATIONS * it.redundancy)
    }

    /// Each row's response for `output`, less their mean.
    pub fn residuals(&self, output: usize) -> Vec<f64> {
        self.quantity.clone().unwrap_or_else(|| self.indicator(|class| class == output))
    }

    /// Whether each row's class is `chosen`, less the mean of that.
    pub fn indicator(&self, chosen: impl Fn(usize) -> bool) -> Vec<f64> {
        let mut values: Vec<f64> =
            self.output_of_row.iter().map(|&class| f64::from(chosen(class))).collect();
        let mean = simd::dot(&values, &self.weights) / values.len() as f64;
        values.iter_mut().for_each(|value| *value -= mean);
        values
    }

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
