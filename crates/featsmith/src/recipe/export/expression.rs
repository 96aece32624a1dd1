//! The small language that every engine speaks alike.
//!
//! Null stands for both missing and undefined, and passes through every function but `Case` and
//! `Coalesce`. An overflow may leave infinity or NaN, which a guard later turns into null.

use std::ops::{Add, Div, Mul, Sub};

use serde::Serialize;

use crate::formula::Condition;

/// A value for each row.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "lowercase", tag = "kind", content = "value")]
pub enum Expression {
    /// An input column as it is.
    Input(usize),
    /// An input column in double precision.
    Numbers(usize),
    /// Whether an input column's label meets a condition.
    Label(usize, Condition),
    /// The column of the previous stage that has this number.
    Value(usize),
    /// A finite number.
    Number(f64),
    /// No number.
    Null,
    /// A function of other values.
    Call(Function, Vec<Expression>),
}

/// The functions of the language.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the undocumented ones are what their names say")]
pub enum Function {
    Negate,
    Abs,
    Sqrt,
    Log,
    Exp,
    Plus,
    Minus,
    Times,
    Div,
    Less,
    AtMost,
    Equal,
    And,
    Or,
    /// The value is not null.
    Present,
    /// The value, or null if it is zero.
    NonZero,
    /// The first value, or the second if that is null.
    Coalesce,
    /// Conditions, each followed by its value, and last the value if none is true.
    Case,
}

impl From<f64> for Expression {
    fn from(value: f64) -> Self {
        if value.is_finite() { Self::Number(value) } else { Self::Null }
    }
}

impl From<&Expression> for Expression {
    fn from(expression: &Expression) -> Self {
        expression.clone()
    }
}

macro_rules! arithmetic {
    ($($kind:ident $method:ident $function:ident),*) => {$(
        impl<T: Into<Expression>> $kind<T> for &Expression {
            type Output = Expression;
            fn $method(self, right: T) -> Expression {
                self.with(Function::$function, right)
            }
        }
    )*};
}
arithmetic!(Add add Plus, Sub sub Minus, Mul mul Times, Div div Div);

impl Expression {
    pub(super) fn apply(&self, function: Function) -> Self {
        Self::Call(function, vec![self.clone()])
    }

    pub(super) fn with(&self, function: Function, right: impl Into<Self>) -> Self {
        Self::Call(function, vec![self.clone(), right.into()])
    }

    pub(super) fn abs(&self) -> Self {
        match self {
            Self::Number(value) => Self::Number(value.abs()),
            _ => self.apply(Function::Abs),
        }
    }

    pub(super) fn below(&self, right: impl Into<Self>) -> Self {
        self.with(Function::Less, right)
    }

    pub(super) fn above(&self, right: impl Into<Self>) -> Self {
        right.into().below(self)
    }

    pub(super) fn at_most(&self, right: impl Into<Self>) -> Self {
        self.with(Function::AtMost, right)
    }

    pub(super) fn at_least(&self, right: impl Into<Self>) -> Self {
        right.into().at_most(self)
    }

    pub(super) fn and(&self, right: Self) -> Self {
        self.with(Function::And, right)
    }

    pub(super) fn or(&self, right: Self) -> Self {
        self.with(Function::Or, right)
    }

    /// This value where `condition` is true, and null elsewhere.
    pub(super) fn only_if(&self, condition: Self) -> Self {
        case([(condition, self.clone())], Self::Null)
    }

    /// Whether naming the value several times costs nothing.
    pub(super) fn is_simple(&self) -> bool {
        matches!(self, Self::Value(_) | Self::Number(_) | Self::Null)
    }

    pub(super) fn depth(&self) -> usize {
        match self {
            Self::Call(_, operands) => 1 + operands.iter().map(Self::depth).max().unwrap_or(0),
            _ => 0,
        }
    }

    /// Calls `visit` with the number of each column of the previous stage that is read.
    pub(super) fn each_value(&self, visit: &mut impl FnMut(usize)) {
        match self {
            Self::Value(number) => visit(*number),
            Self::Call(_, operands) => operands.iter().for_each(|it| it.each_value(visit)),
            _ => {}
        }
    }
}

/// The value of the first arm whose condition is true.
pub(super) fn case<const N: usize>(
    arms: [(Expression, Expression); N],
    otherwise: impl Into<Expression>,
) -> Expression {
    let arms = arms.into_iter().flat_map(|(condition, value)| [condition, value]);
    Expression::Call(Function::Case, arms.chain([otherwise.into()]).collect())
}

/// Whether all `conditions` are true, nested no deeper than it must be; `None` if there are none.
pub(super) fn all(conditions: &[Expression]) -> Option<Expression> {
    if conditions.len() < 2 {
        return conditions.first().cloned();
    }
    let (left, right) = conditions.split_at(conditions.len().div_ceil(2));
    Some(all(left)?.and(all(right)?))
}
