//! Computing a candidate on the rows of a search, into space that is used again for the next one.

use super::gene::{Gene, MAX_NODES, Token, arity};
use crate::models::Spread;
use crate::simd;

/// Rows computed at a time, so that intermediate values stay in the fastest cache.
const BLOCK: usize = 512;
/// A formula may be undefined in this share of rows, besides those where an operand is missing.
const MOST_UNDEFINED: f64 = 0.02;

/// The values of the search's operands in some rows.
#[derive(Debug, Clone)]
pub(super) struct Rows {
    pub count: usize,
    columns: Vec<Vec<f64>>,
    /// For each operand, the number of missing values.
    missing: Vec<usize>,
}

impl Rows {
    pub fn new(count: usize, columns: Vec<Vec<f64>>) -> Self {
        let missing =
            columns.iter().map(|it| it.iter().filter(|value| value.is_nan()).count()).collect();
        Self { count, columns, missing }
    }

    pub fn column(&self, operand: usize) -> &[f64] {
        &self.columns[operand]
    }

    pub fn take(&self, rows: &[usize]) -> Self {
        Self::new(
            rows.len(),
            self.columns.iter().map(|it| crate::supervision::pick(it, rows)).collect(),
        )
    }

    /// The values of `gene`; not finite where it is missing or undefined.
    pub fn values(&self, gene: &Gene) -> Vec<f64> {
        let mut scratch = Scratch::default();
        simd::vectorized(
            #[inline(always)]
            || scratch.evaluate(gene, self),
        );
        scratch.values
    }

    /// Writes the values of `gene` with mean 0 and variance 1, held within `limit`, and 0 where it has none. False if it
    /// is constant or too often undefined.
    pub fn standardised(
        &self,
        gene: &Gene,
        scratch: &mut Scratch,
        limit: f64,
        out: &mut [f32],
    ) -> bool {
        let excused: usize = gene.leaves().map(|operand| self.missing[operand]).sum();
        let most_absent = excused + (MOST_UNDEFINED * self.count as f64) as usize;
        simd::vectorized(
            #[inline(always)]
            || {
                scratch.evaluate(gene, self);
                standardise(&scratch.values, most_absent, limit, out)
            },
        )
    }
}

/// Space for one thread's evaluations.
#[derive(Default)]
pub(super) struct Scratch {
    values: Vec<f64>,
    /// A block for each place on the stack, and a spare one.
    blocks: [Vec<f64>; MAX_NODES / 2 + 2],
}

impl Scratch {
    #[inline(always)]
    fn evaluate(&mut self, gene: &Gene, rows: &Rows) {
        self.values.resize(rows.count, 0.0);
        let (spare, blocks) = self.blocks.split_last_mut().expect("there is a spare block");
        let last = gene.tokens().len() - 1;
        for (index, out) in self.values.chunks_mut(BLOCK).enumerate() {
            let length = out.len();
            let column = |operand: usize| &rows.columns[operand][index * BLOCK..][..length];
            // A leaf is read where it lies; anything else is in the block of its place.
            let (mut leaves, mut top) = ([None; MAX_NODES], 0);
            for (at, &token) in gene.tokens().iter().enumerate() {
                let place = top - arity(token);
                top = place + 1;
                if let (Token::Leaf(operand), true) = (token, at < last) {
                    leaves[place] = Some(operand);
                    continue;
                }
                spare.resize(BLOCK, 0.0);
                let result = if at == last { &mut *out } else { &mut spare[..length] };
                let operand = |place: usize| match leaves[place] {
                    Some(operand) => column(operand),
                    None => &blocks[place][..length],
                };
                match token {
                    Token::Leaf(operand) => result.copy_from_slice(column(operand)),
                    Token::Constant(value) => result.fill(value),
                    Token::Unary(operator) => operator.fill(result, operand(place)),
                    Token::Binary(operator) => {
                        operator.fill(result, operand(place), operand(place + 1))
                    }
                }
                leaves[place] = None;
                std::mem::swap(spare, &mut blocks[place]);
            }
        }
    }
}

/// Standardises a candidate's values in double precision and under weights, unless they are all equal.
pub(super) fn standardise_exactly(values: &mut [f64], weights: &[f64]) -> Option<Spread> {
    values.iter_mut().filter(|it| it.is_infinite()).for_each(|it| *it = f64::NAN);
    Spread::of(values, weights).inspect(|spread| spread.standardise(values))
}

/// As [`Rows::standardised`], for values at hand; for use inside [`simd::vectorized`].
#[inline(always)]
pub(super) fn standardise(values: &[f64], most_absent: usize, limit: f64, out: &mut [f32]) -> bool {
    let Some(&pivot) = values.iter().find(|value| value.is_finite()) else { return false };
    let mut count = values.len() as f64;
    let mut sum = simd::sum_pairs(values, values, |value, _| value - pivot);
    let squares = if sum.is_finite() {
        simd::sum_pairs(values, values, |value, _| (value - pivot) * (value - pivot))
    } else {
        let offset = |value: f64| if value.abs() < f64::INFINITY { value - pivot } else { 0.0 };
        count = simd::sum_pairs(values, values, |value, _| f64::from(value.abs() < f64::INFINITY));
        if values.len() - count as usize > most_absent {
            return false;
        }
        sum = simd::sum_pairs(values, values, |value, _| offset(value));
        simd::sum_pairs(values, values, |value, _| offset(value) * offset(value))
    };
    let (mean, variance) =
        (pivot + sum / count, (squares - sum * sum / count) / values.len() as f64);
    // Variation this small is rounding error, as in x · (1 / x).
    if !(variance.is_normal() && variance > 1e-24 * mean * mean) {
        return false;
    }
    let scale = 1.0 / variance.sqrt();
    for (out, &value) in out.iter_mut().zip(values) {
        let scaled = (value - mean) * scale;
        let held = if scaled < -limit {
            -limit
        } else if scaled > limit {
            limit
        } else {
            scaled
        };
        *out = if value.abs() < f64::INFINITY { held as f32 } else { 0.0 };
    }
    true
}
