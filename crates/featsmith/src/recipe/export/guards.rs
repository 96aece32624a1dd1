//! Arithmetic that no engine refuses: null where it is undefined or overflows, zero where it
//! underflows.
//!
//! PostgreSQL stops a query at either, so there the outcome is foreseen. The tests scale by powers
//! of two, which is exact, and each arm of a `CASE` is reached only by values that it is safe for.

use super::expression::{Expression, Function, case};
use crate::formula::Binary;

/// The range of `x` in which `eˣ` is neither zero nor infinite.
const EXP_RANGE: (f64, f64) = (-745.133_219_101_941_1, 709.782_712_893_384);

/// `a` where it is a number no larger than `largest`. Some engines sort NaN above all numbers and
/// the others compare it as false, so `<=` rules it out on both.
pub(super) fn finite(a: &Expression, largest: f64) -> Expression {
    a.only_if(a.abs().at_most(largest))
}

pub(super) fn sqrt(a: &Expression) -> Expression {
    a.apply(Function::Sqrt).only_if(a.at_least(0.0).and(a.at_most(f64::MAX)))
}

pub(super) fn log(a: &Expression) -> Expression {
    a.apply(Function::Log).only_if(a.above(0.0).and(a.at_most(f64::MAX)))
}

pub(super) fn exp(a: &Expression) -> Expression {
    let (low, high) = EXP_RANGE;
    let vanishes = a.below(low).and(a.at_least(f64::MIN));
    let fits = a.at_least(low).and(a.at_most(high));
    case([(fits, a.apply(Function::Exp)), (vanishes, 0.0.into())], Expression::Null)
}

/// `min` or `max` of finite values; the engines' own skip a null or keep it, as they please.
pub(super) fn extreme(operator: Binary, a: &Expression, b: &Expression) -> Expression {
    let (if_less, otherwise) = if operator == Binary::Min { (a, b) } else { (b, a) };
    case([(a.below(b), if_less.clone()), (b.at_most(a), otherwise.clone())], Expression::Null)
}

/// `result`, a sum or difference of finite values, on an engine that traps.
pub(super) fn trapped_sum(function: Function, a: &Expression, b: &Expression) -> Expression {
    let result = a.with(function, b);
    let halves = (a * 0.5).with(function, b * 0.5);
    let small = a.abs().below(1.0).or(b.abs().below(1.0));
    case(
        [(small, result.clone()), (halves.abs().at_most(f64::MAX / 2.0), result)],
        Expression::Null,
    )
}

/// The product of finite values, on an engine that traps.
pub(super) fn trapped_product(a: &Expression, b: &Expression) -> Expression {
    let (result, x, y) = (a * b, a.abs(), b.abs());
    let fits = (&(&x * two_to(-512)) * (&y * two_to(-512))).below(1.0);
    let cannot_vanish = x.at_least(1.0).or(y.at_least(1.0)).or(y.at_most(0.0));
    let vanishes = (&x * two_to(1000)).at_most(&Expression::from(two_to(-75)) / &y);
    let large = x.above(1.0).and(y.above(1.0));
    let arms =
        [(large, result.only_if(fits)), (cannot_vanish, result.clone()), (vanishes, 0.0.into())];
    case(arms, result)
}

/// The quotient of finite values, on an engine that traps.
pub(super) fn trapped_quotient(a: &Expression, b: &Expression) -> Expression {
    let (result, x, y) = (a / b, a.abs(), b.abs());
    let fits = x.below(&(&y * two_to(1023)) * 2.0);
    let vanishes = (&x * two_to(1000)).at_most(&y * two_to(-75));
    let arms = [
        (y.below(1.0), result.only_if(fits)),
        (x.at_least(1.0), result.clone()),
        (vanishes, 0.0.into()),
    ];
    case(arms, result)
}

fn two_to(exponent: i64) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}
