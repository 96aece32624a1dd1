//! Formulas over the columns of a table: their structure, text and simplest form.

mod condition;
mod latex;
mod limits;
mod operators;
mod parse;
mod print;
mod simplify;
#[cfg(test)]
pub(crate) mod tests;

use std::sync::Arc;

pub use condition::Condition;
pub use limits::{MAX_DEPTH, MAX_NODES};
pub use operators::{Binary, Unary};
pub use print::number_text;

/// An expression over columns, which it refers to by position.
///
/// ```
/// use featsmith::Formula;
///
/// let names = ["net-pay".to_owned(), "hours".to_owned()];
/// let formula = Formula::parse("fill(`net-pay`/hours; 0)", &names)?;
/// assert_eq!(formula.name(&names), "`net-pay` / hours");
/// assert_eq!(formula.full_form(&names), "fill(`net-pay` / hours; 0)");
/// # Ok::<(), featsmith::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub enum Formula {
    /// An input column.
    Column(usize),
    /// A finite number.
    Constant(f64),
    /// An operator on one operand.
    Unary(Unary, Arc<Formula>),
    /// An operator on two operands.
    Binary(Binary, Arc<Formula>, Arc<Formula>),
    /// The operand with an adjustment that was learnt from training rows.
    Adjusted(Adjustment, Arc<Formula>),
    /// 1 where the operand meets the condition and 0 elsewhere; never missing.
    Is(Condition, Arc<Formula>),
}

/// A change to a value whose numbers appear in a formula's full form but not in its name.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Adjustment {
    /// `scaled(a; low; high)` is `(a - low) / (high - low)`, or `a - low` if the two are equal.
    Scale {
        /// What becomes 0.
        low: f64,
        /// What becomes 1.
        high: f64,
    },
    /// `fill(a; value)` is `value` where `a` is undefined or overflows. Missing stays missing.
    Fill(f64),
    /// `impute(a; value)` is `value` where `a` is missing or undefined.
    Impute(f64),
    /// `bound(a; low; high)` is `a` held within the two.
    Bound {
        /// The least value.
        low: f64,
        /// The greatest value.
        high: f64,
    },
}

impl Formula {
    /// `operator` on this formula.
    pub fn unary(self, operator: Unary) -> Self {
        Self::Unary(operator, Arc::new(self))
    }

    /// `operator` on this formula and `right`.
    pub fn binary(self, operator: Binary, right: Self) -> Self {
        Self::Binary(operator, Arc::new(self), Arc::new(right))
    }

    /// This formula with an adjustment.
    pub fn adjusted(self, adjustment: Adjustment) -> Self {
        Self::Adjusted(adjustment, Arc::new(self))
    }

    /// Whether this formula meets `condition`.
    pub fn is(self, condition: Condition) -> Self {
        Self::Is(condition, Arc::new(self))
    }

    /// The direct operands, left to right.
    pub fn operands(&self) -> impl Iterator<Item = &Self> {
        let (first, second) = match self {
            Self::Column(_) | Self::Constant(_) => (None, None),
            Self::Unary(_, a) | Self::Adjusted(_, a) | Self::Is(_, a) => (Some(a), None),
            Self::Binary(_, a, b) => (Some(a), Some(b)),
        };
        first.into_iter().chain(second).map(|operand| &**operand)
    }

    /// The same node over changed operands.
    pub fn map_operands(&self, mut change: impl FnMut(&Self) -> Self) -> Self {
        match self {
            Self::Column(_) | Self::Constant(_) => self.clone(),
            Self::Unary(operator, a) => change(a).unary(*operator),
            Self::Binary(operator, a, b) => change(a).binary(*operator, change(b)),
            Self::Adjusted(adjustment, a) => change(a).adjusted(*adjustment),
            Self::Is(condition, a) => change(a).is(condition.clone()),
        }
    }

    /// The number of columns, constants and operators that the name shows.
    pub fn nodes(&self) -> usize {
        let hidden =
            matches!(self, Self::Adjusted(Adjustment::Fill(_) | Adjustment::Bound { .. }, _));
        usize::from(!hidden) + self.operands().map(Self::nodes).sum::<usize>()
    }

    /// The columns that the formula reads, ascending.
    pub fn columns(&self) -> Vec<usize> {
        self.columns_within(|_| true)
    }

    /// The columns in which a missing value makes the formula's value missing, ascending.
    pub fn missing_with(&self) -> Vec<usize> {
        self.columns_within(|node| {
            !matches!(node, Self::Is(..) | Self::Adjusted(Adjustment::Impute(_), _))
        })
    }

    fn columns_within(&self, enter: impl Fn(&Self) -> bool) -> Vec<usize> {
        let mut columns = Vec::new();
        let mut pending = vec![self];
        while let Some(node) = pending.pop() {
            match node {
                Self::Column(j) => columns.push(*j),
                _ if enter(node) => pending.extend(node.operands()),
                _ => {}
            }
        }
        columns.sort_unstable();
        columns.dedup();
        columns
    }

    /// Replaces each column by a formula. Nothing is simplified.
    pub fn substitute(&self, replacement: &impl Fn(usize) -> Self) -> Self {
        match self {
            Self::Column(j) => replacement(*j),
            _ => self.map_operands(|operand| operand.substitute(replacement)),
        }
    }

    /// This formula with a fill of `value`, unless it already yields a number for all finite input.
    pub fn filled(self, value: f64) -> Self {
        if self.is_total() { self } else { self.adjusted(Adjustment::Fill(value)) }
    }

    fn is_total(&self) -> bool {
        match self {
            Self::Column(_) | Self::Is(..) => true,
            Self::Adjusted(Adjustment::Fill(_) | Adjustment::Impute(_), _) => true,
            Self::Adjusted(Adjustment::Bound { .. }, inner) => inner.is_total(),
            _ => false,
        }
    }
}
