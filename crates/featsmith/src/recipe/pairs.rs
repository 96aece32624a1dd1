//! The compact entry for operations on all pairs, and its kernel.

use featsmith_linalg::Real;
use serde::{Deserialize, Serialize};

use super::Counts;
use crate::formula::{Adjustment, Binary};
use crate::{Error, Formula, Result, simd};

/// What is done with a pair `a`, `b`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PairOperation {
    /// `a + b`
    Plus,
    /// `a * b`
    Times,
    /// `a - b`
    Minus,
    /// `a / b`
    Div,
    /// `b / a`
    ReverseDiv,
    /// `min(a; b)`
    Min,
    /// `max(a; b)`
    Max,
}

/// Each operation on each pair of operands `i < j`, pair by pair.
#[derive(Debug, Clone, PartialEq)]
pub struct Pairs {
    /// What is paired.
    pub operands: Vec<Formula>,
    /// What is done with each pair.
    pub operations: Vec<PairOperation>,
    /// The value where an operation is undefined.
    pub fill: f64,
}

impl Pairs {
    /// The number of columns.
    pub fn width(&self) -> usize {
        let count = self.operands.len();
        (count * count.saturating_sub(1) / 2).saturating_mul(self.operations.len())
    }

    /// The operator of column `output`, with the positions of its left and right operand.
    pub fn source(&self, output: usize) -> (Binary, usize, usize) {
        let count = self.operands.len();
        // Counted from the end, the pairs of each first operand form rows of 1, 2, 3, …
        let from_end = count * (count - 1) / 2 - 1 - output / self.operations.len();
        let row = ((8 * from_end + 1).isqrt() - 1) / 2;
        let (i, j) = (count - 2 - row, count - 1 - (from_end - row * (row + 1) / 2));
        match self.operations[output % self.operations.len()] {
            PairOperation::Plus => (Binary::Plus, i, j),
            PairOperation::Times => (Binary::Times, i, j),
            PairOperation::Minus => (Binary::Minus, i, j),
            PairOperation::Div => (Binary::Div, i, j),
            PairOperation::ReverseDiv => (Binary::Div, j, i),
            PairOperation::Min => (Binary::Min, i, j),
            PairOperation::Max => (Binary::Max, i, j),
        }
    }

    /// The formula of column `output`.
    pub fn formula(&self, output: usize) -> Formula {
        let (operator, a, b) = self.source(output);
        let formula = self.operands[a].clone().binary(operator, self.operands[b].clone());
        formula.adjusted(Adjustment::Fill(self.fill))
    }

    /// Gives each operand a fill, so that the kernel can take any NaN for a missing value.
    pub(super) fn prepare(&mut self) -> Result<()> {
        if !self.fill.is_finite() {
            return Err(Error::setting("fill_value", "finite", self.fill));
        }
        for operand in &mut self.operands {
            *operand = operand.clone().filled(self.fill);
        }
        Ok(())
    }

    /// Writes column `output`, given the operands' values column after column.
    pub(super) fn write<T: Real>(&self, output: usize, operands: &[f64], out: &mut [T]) -> Counts {
        let (operator, a, b) = self.source(output);
        let rows = out.len();
        let (a, b) = (&operands[a * rows..][..rows], &operands[b * rows..][..rows]);
        simd::vectorized(
            #[inline(always)]
            || {
                // Were it captured from outside, the loop would gather it from memory for each cell.
                let fill = self.fill.clamp(-T::LARGEST, T::LARGEST);
                let mut counts = Counts::default();
                operator.fill_with(
                    out,
                    a,
                    b,
                    #[inline(always)]
                    |value, a, b| {
                        let missing = a.is_nan() | b.is_nan();
                        let stands = missing | (value.abs() <= T::LARGEST);
                        counts.missing += u64::from(missing);
                        counts.filled += u64::from(!stands);
                        T::from_f64(if stands { value } else { fill })
                    },
                );
                counts
            },
        )
    }
}
