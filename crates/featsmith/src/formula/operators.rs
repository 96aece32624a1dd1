//! What each operator computes.
//!
//! An undefined or overflowing result is NaN or infinite, and no later operator turns it back into
//! a number: `1 / (a / 0)` is undefined, not zero. Only a fill replaces it.

use serde::{Deserialize, Serialize};

use crate::simd;

/// An operator with one operand.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Unary {
    /// `-a`
    Negate,
    /// `a^2`
    Square,
    /// `a^3`
    Cube,
    /// `sqrt(a)`
    Sqrt,
    /// `log(a)`, the natural logarithm.
    Log,
    /// `exp(a)`
    Exp,
    /// `abs(a)`
    Abs,
}

/// An operator with two operands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Binary {
    /// `a + b`
    Plus,
    /// `a - b`
    Minus,
    /// `a * b`
    Times,
    /// `a / b`
    Div,
    /// `min(a; b)`
    Min,
    /// `max(a; b)`
    Max,
}

/// Runs `$body` with `$operator` as a constant, so that the loop inside has no branch on it.
macro_rules! specialised {
    ($operator:expr, $kind:ident: $($variant:ident)*, $fixed:ident => $body:expr) => {
        match $operator {
            $($kind::$variant => {
                let $fixed = $kind::$variant;
                $body
            })*
        }
    };
}

impl Unary {
    /// The operator's value.
    #[inline(always)]
    pub fn of(self, a: f64) -> f64 {
        match self {
            Self::Negate => -a,
            Self::Square => a * a,
            Self::Cube => a * a * a,
            Self::Sqrt => a.sqrt(),
            Self::Log => simd::ln(a),
            Self::Exp => if_finite(a, simd::exp(a)),
            Self::Abs => a.abs(),
        }
    }

    /// Applies the operator to a run of values; for use inside [`simd::vectorized`].
    #[inline(always)]
    pub(crate) fn fill(self, out: &mut [f64], a: &[f64]) {
        self.fill_with(
            out,
            a,
            #[inline(always)]
            |value| value,
        );
    }

    /// As [`Unary::fill`], storing `finish(value)`.
    #[inline(always)]
    pub(crate) fn fill_with<T>(self, out: &mut [T], a: &[f64], mut finish: impl FnMut(f64) -> T) {
        specialised!(self, Unary: Negate Square Cube Sqrt Log Exp Abs, operator => {
            for (out, &a) in out.iter_mut().zip(a) {
                *out = finish(operator.of(a));
            }
        });
    }
}

impl Binary {
    /// The operator's value.
    #[inline(always)]
    pub fn of(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Plus => a + b,
            Self::Minus => a - b,
            Self::Times => a * b,
            Self::Div => if_finite(b, a / b),
            Self::Min => if_finite(a, if_finite(b, if b < a { b } else { a })),
            Self::Max => if_finite(a, if_finite(b, if b > a { b } else { a })),
        }
    }

    /// Whether the order of the operands does not matter.
    pub fn commutes(self) -> bool {
        !matches!(self, Self::Minus | Self::Div)
    }

    /// Applies the operator to two runs of values; for use inside [`simd::vectorized`].
    #[inline(always)]
    pub(crate) fn fill(self, out: &mut [f64], a: &[f64], b: &[f64]) {
        self.fill_with(
            out,
            a,
            b,
            #[inline(always)]
            |value, _, _| value,
        );
    }

    /// As [`Binary::fill`], storing `finish(value, a, b)`.
    #[inline(always)]
    pub(crate) fn fill_with<T>(
        self,
        out: &mut [T],
        a: &[f64],
        b: &[f64],
        mut finish: impl FnMut(f64, f64, f64) -> T,
    ) {
        specialised!(self, Binary: Plus Minus Times Div Min Max, operator => {
            for ((out, &a), &b) in out.iter_mut().zip(a).zip(b) {
                *out = finish(operator.of(a, b), a, b);
            }
        });
    }
}

#[inline(always)]
fn if_finite(operand: f64, value: f64) -> f64 {
    if operand.abs() < f64::INFINITY { value } else { f64::NAN }
}
