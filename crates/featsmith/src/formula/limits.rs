//! How large a formula may be. The checks stop at the limit, however far past it a formula is.

use super::{Adjustment, Condition, Formula, number_text};
use crate::memory::readable_count;
use crate::{Error, Result};

/// The deepest nesting that a formula may have.
pub const MAX_DEPTH: usize = 500;
/// The most nodes that a formula may have.
pub const MAX_NODES: usize = 1_000_000;
/// The longest text of a number, with its separator.
const NUMBER_BYTES: usize = 27;

impl Formula {
    /// Checks the limits, the numbers, and that every column is below `width`.
    pub fn check(&self, width: usize) -> Result<()> {
        let mut pending = vec![(self, 1)];
        for _ in 0..=MAX_NODES {
            let Some((node, depth)) = pending.pop() else {
                return Ok(());
            };
            if depth > MAX_DEPTH {
                return Err(too_deep());
            }
            node.check_node(width)?;
            pending.extend(node.operands().map(|operand| (operand, depth + 1)));
        }
        Err(too_long())
    }

    fn check_node(&self, width: usize) -> Result<()> {
        let (low, high) = match *self {
            Self::Column(j) if j >= width => {
                return Err(Error::Recipe(format!("a formula reads column {j} of {width}")));
            }
            Self::Is(ref condition, ref operand)
                if condition.reads_labels() && !matches!(**operand, Self::Column(_)) =>
            {
                return Err(Error::Recipe(format!(
                    "is(…; {condition}) needs an input column, got a computed number"
                )));
            }
            Self::Constant(value)
            | Self::Is(Condition::Number(value), _)
            | Self::Adjusted(Adjustment::Fill(value) | Adjustment::Impute(value), _) => {
                (value, value)
            }
            Self::Adjusted(
                Adjustment::Scale { low, high } | Adjustment::Bound { low, high },
                _,
            ) => (low, high),
            _ => return Ok(()),
        };
        if low.is_finite() && high.is_finite() && low <= high {
            return Ok(());
        }
        let (low, high) = (number_text(low), number_text(high));
        Err(Error::Recipe(format!(
            "a formula's numbers must be finite and its limits in order, got {low} and {high}"
        )))
    }

    /// A generous estimate of the length of the name, or of the `full` form, without printing it.
    pub(crate) fn text_bytes(&self, columns: &[String], full: bool) -> usize {
        let own = match self {
            Self::Column(j) => columns[*j].len() + 2,
            Self::Unary(..) | Self::Binary(..) => 7,
            Self::Is(Condition::Label(text), _) => text.len() + 8,
            Self::Constant(_) | Self::Is(..) | Self::Adjusted(Adjustment::Impute(_), _) => {
                8 + NUMBER_BYTES
            }
            Self::Adjusted(..) if full => 8 + 2 * NUMBER_BYTES,
            Self::Adjusted(..) => 8,
        };
        own + self.operands().map(|operand| operand.text_bytes(columns, full)).sum::<usize>()
    }
}

pub(super) fn too_deep() -> Error {
    Error::TooLarge(format!("a formula is nested deeper than the limit of {MAX_DEPTH} levels"))
}

pub(super) fn too_long() -> Error {
    let limit = readable_count(MAX_NODES);
    Error::TooLarge(format!("a formula has more than the limit of {limit} nodes"))
}
