//! The loops behind a program's instructions, for use inside [`crate::simd::vectorized`].

use featsmith_linalg::Real;

use super::graph::Operation;
use crate::formula::Condition;
use crate::table::Categories;
use crate::{Column, simd};

/// Writes the values of an operator, or else those of `a`, with NaN for any beyond `largest`.
/// Returns how many are NaN.
pub(super) fn defined<T: Real>(
    out: &mut [T],
    operation: &Operation,
    [a, b]: [&[f64]; 2],
    largest: f64,
) -> u64 {
    simd::vectorized(
        #[inline(always)]
        move || {
            let mut undefined = 0;
            let mut finish = |value: f64| {
                let stands = value.abs() <= largest;
                undefined += u64::from(!stands);
                T::from_f64(if stands { value } else { f64::NAN })
            };
            match operation {
                Operation::Unary(operator) => operator.fill_with(out, a, finish),
                Operation::Binary(operator) => operator.fill_with(out, a, b, |it, _, _| finish(it)),
                _ => out.iter_mut().zip(a).for_each(|(out, &value)| *out = finish(value)),
            }
            undefined
        },
    )
}

/// Puts `value` in each NaN cell whose row is not `missing`.
#[inline(always)]
pub(super) fn fill<T: Real>(out: &mut [T], value: f64, missing: &[u64]) {
    let value = T::from_f64(value.clamp(-T::LARGEST, T::LARGEST));
    for (out, missing) in out.chunks_mut(64).zip(missing) {
        for (bit, cell) in out.iter_mut().enumerate() {
            let undefined = (*cell).into().is_nan() & (missing >> bit & 1 == 0);
            *cell = if undefined { value } else { *cell };
        }
    }
}

/// Puts `substitute` wherever a value is not finite.
#[inline(always)]
pub(super) fn impute(out: &mut [f64], values: &[f64], substitute: f64) {
    for (out, &value) in out.iter_mut().zip(values) {
        *out = if value.is_finite() { value } else { substitute };
    }
}

/// Holds the values between `low` and `high`, and counts those that were outside.
#[inline(always)]
pub(super) fn bound(out: &mut [f64], values: &[f64], low: f64, high: f64) -> u64 {
    let mut bounded = 0;
    for (out, &value) in out.iter_mut().zip(values) {
        let raised = if value < low { low } else { value };
        let held = if value > high { high } else { raised };
        // Infinity is an undefined result on its way to a fill, not a large one.
        *out = if value.is_infinite() { f64::NAN } else { held };
        bounded += u64::from(((value < low) | (value > high)) & value.is_finite());
    }
    bounded
}

#[inline(always)]
pub(super) fn is(out: &mut [f64], values: &[f64], condition: &Condition) {
    let holds = condition.for_numbers();
    for (out, &value) in out.iter_mut().zip(values) {
        *out = f64::from(u8::from(holds(value)));
    }
}

/// The codes of the labels in `column` that meet `condition`.
pub(super) fn codes_meeting(column: &Column, condition: &Condition) -> Vec<u32> {
    let Column::Categorical(categories) = column else {
        return Vec::new();
    };
    let levels = (0..).zip(categories.levels.iter().map(|level| Some(level.as_str())));
    let labels = levels.chain([(Categories::MISSING, None)]);
    labels.filter(|(_, label)| condition.holds_for_label(*label)).map(|(code, _)| code).collect()
}

/// Whether the rows from `first_row` on meet `condition`, whose `codes` are known.
#[inline(always)]
pub(super) fn label(
    out: &mut [f64],
    column: &Column,
    first_row: usize,
    condition: &Condition,
    codes: &[u32],
) {
    out.fill(0.0);
    match column {
        Column::Categorical(categories) => {
            for wanted in codes {
                for (out, code) in out.iter_mut().zip(&categories.codes[first_row..]) {
                    *out = if code == wanted { 1.0 } else { *out };
                }
            }
        }
        Column::Numeric(numbers) => {
            let holds = condition.for_numbers();
            numbers.read(first_row, out);
            out.iter_mut().for_each(|value| *value = f64::from(u8::from(holds(*value))));
        }
        Column::Opaque => {}
    }
}

/// Writes the values in the output's type, and counts the missing ones.
#[inline(always)]
pub(super) fn store<T: Real>(out: &mut [T], values: &[f64]) -> u64 {
    let mut missing = 0;
    for (cell, &value) in out.iter_mut().zip(values) {
        *cell = T::from_f64(value.clamp(-T::LARGEST, T::LARGEST));
        missing += u64::from(value.is_nan());
    }
    missing
}
