//! The penalised log-loss of `models::Logistic` and its gradient, block of rows by block.
//!
//! A selection makes thousands of fits of a few columns. Single precision, no copies of the design
//! and the Hessian between classes make each several times quicker than the general model's.

use super::singles::{BLOCK, Singles};
use crate::models::Logistic;
use crate::simd;

pub(super) const LANES: usize = 16;
/// A margin this far below the highest counts as no lower, since subnormal numbers are slow.
const FLOOR: f32 = -25.0;

type Block = [f32; BLOCK];
/// The partial sums of one product of columns.
type Lanes = [f32; LANES];

pub(in crate::select) struct Likelihood<'a> {
    pub(super) singles: &'a Singles,
    pub(super) design: Vec<&'a [Block]>,
    /// Output after output.
    margins: Vec<Block>,
    pub(super) chances: Vec<Block>,
}

impl<'a> Likelihood<'a> {
    pub fn new(singles: &'a Singles, subset: &[usize]) -> Self {
        let design = Vec::from_iter(singles.design(subset).map(|column| column.as_chunks().0));
        let margins = vec![[0.0; BLOCK]; singles.outputs() * design[0].len()];
        Self { singles, design, chances: margins.clone(), margins }
    }

    pub fn outputs(&self) -> usize {
        self.singles.outputs()
    }

    /// The number of coefficients of each output.
    pub fn width(&self) -> usize {
        self.design.len()
    }

    /// The loss when all coefficients are zero.
    pub fn blind_loss(&self) -> f64 {
        let weights = &self.singles.weights;
        simd::ln(self.singles.classes as f64)
            * simd::sum_pairs(weights, weights, |w, _| f64::from(w))
    }

    /// Each output's probabilities at the last evaluation, padded as the columns are.
    pub fn into_chances(self) -> Vec<f32> {
        self.chances.into_flattened()
    }

    /// The margins of some rows, output after output.
    pub fn margins(&mut self, coefficients: &[f64], rows: &[usize]) -> Vec<f64> {
        self.update_margins(coefficients);
        let mut picked = Vec::with_capacity(rows.len() * self.singles.classes);
        for margins in self.margins.as_flattened().chunks(self.singles.weights.len()) {
            picked.extend(rows.iter().map(|&row| f64::from(margins[row])));
        }
        picked
    }

    fn update_margins(&mut self, coefficients: &[f64]) {
        let coefficients = Vec::from_iter(coefficients.iter().map(|&it| it as f32));
        let Self { design, margins, .. } = self;
        let blocks = design[0].len();
        simd::vectorized(
            #[inline(always)]
            || {
                for block in 0..blocks {
                    for (output, coefficients) in coefficients.chunks(design.len()).enumerate() {
                        let mut sums = [0.0; BLOCK];
                        for (column, coefficient) in design.iter().zip(coefficients) {
                            let column = &column[block];
                            for row in 0..BLOCK {
                                sums[row] += coefficient * column[row];
                            }
                        }
                        margins[output * blocks + block] = sums;
                    }
                }
            },
        );
    }

    /// The loss and its gradient.
    pub fn evaluate(&mut self, coefficients: &[f64]) -> (f64, Vec<f64>) {
        self.update_margins(coefficients);
        let (width, blocks) = (self.width(), self.design[0].len());
        let first_class = (self.singles.classes - self.outputs()) as u32;
        let (codes, weights) =
            (self.singles.codes.as_chunks().0, self.singles.weights.as_chunks().0);
        let mut sums = vec![[0.0; LANES]; coefficients.len()];
        let mut losses = [0.0; BLOCK];
        simd::vectorized(
            #[inline(always)]
            || {
                for (block, (codes, weights)) in codes.iter().zip(weights).enumerate() {
                    let totals = self.softmax(block, codes, weights, &mut losses);
                    for (output, sums) in sums.chunks_mut(width).enumerate() {
                        let chances = &mut self.chances[output * blocks + block];
                        let mut errors = [0.0; BLOCK];
                        for row in 0..BLOCK {
                            chances[row] *= totals[row];
                            let truth = f32::from(codes[row] == first_class + output as u32);
                            errors[row] = weights[row] * (chances[row] - truth);
                        }
                        add_products(sums, &errors, &self.design, block);
                    }
                }
            },
        );
        let (mut loss, mut gradient) = (simd::sum(&losses), Vec::from_iter(sums.iter().map(total)));
        for (at, (gradient, coefficient)) in gradient.iter_mut().zip(coefficients).enumerate() {
            let pull = Logistic::penalty(at % width) * coefficient;
            *gradient += pull;
            loss += 0.5 * pull * coefficient;
        }
        (loss, gradient)
    }

    /// Adds one block's losses. Leaves odds in place of its chances, and gives what scales them.
    #[inline(always)]
    fn softmax(
        &mut self,
        block: usize,
        codes: &[u32; BLOCK],
        weights: &Block,
        losses: &mut [f64; BLOCK],
    ) -> Block {
        let (outputs, blocks) = (self.outputs(), self.design[0].len());
        let first_class = self.singles.classes - outputs;
        // The first of two classes has a margin of zero.
        let mut highest = if outputs == 1 { [0.0; BLOCK] } else { self.margins[block] };
        let (mut own, mut totals) = ([0.0; BLOCK], [0.0; BLOCK]);
        for output in 0..outputs {
            let (margins, class) = (&self.margins[output * blocks + block], first_class + output);
            for row in 0..BLOCK {
                highest[row] =
                    if margins[row] > highest[row] { margins[row] } else { highest[row] };
                own[row] = if codes[row] == class as u32 { margins[row] } else { own[row] };
            }
        }
        if outputs == 1 {
            totals = odds(&[0.0; BLOCK], &highest);
        }
        for at in (0..outputs).map(|output| output * blocks + block) {
            let odds = odds(&self.margins[at], &highest);
            for row in 0..BLOCK {
                totals[row] += odds[row];
            }
            self.chances[at] = odds;
        }
        for row in 0..BLOCK {
            let loss = simd::ln_single(totals[row]) + (highest[row] - own[row]);
            losses[row] += f64::from(weights[row] * loss);
            totals[row] = 1.0 / totals[row];
        }
        totals
    }
}

#[inline(always)]
fn odds(margins: &Block, highest: &Block) -> Block {
    let mut odds = [0.0; BLOCK];
    for row in 0..BLOCK {
        let lead = margins[row] - highest[row];
        odds[row] = simd::exp_single(if lead > FLOOR { lead } else { FLOOR });
    }
    odds
}

/// Adds to each of `sums` the products of `factors` with one block of its column.
#[inline(always)]
pub(super) fn add_products(sums: &mut [Lanes], factors: &Block, design: &[&[Block]], block: usize) {
    for (sums, column) in sums.iter_mut().zip(design) {
        let (column, mut added) = (column[block], *sums);
        for lane in 0..LANES {
            let product = |part: usize| factors[part * LANES + lane] * column[part * LANES + lane];
            added[lane] += (product(0) + product(1)) + (product(2) + product(3));
        }
        *sums = added;
    }
}

pub(super) fn total(lanes: &Lanes) -> f64 {
    lanes.iter().sum::<f32>().into()
}
