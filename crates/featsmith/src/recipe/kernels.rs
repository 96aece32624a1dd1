//! The loops behind a program's instructions, for use inside [`crate::simd::vectorized`].

use featsmith_linalg::Real;

use crate::Column;
use crate::formula::Condition;
use crate::table::Categories;

/// Puts `substitute` wherever a value is NaN or beyond `largest`, and counts those places.
#[inline(always)]
pub(super) fn replace(out: &mut [f64], values: &[f64], substitute: f64, largest: f64) -> u64 {
    let mut replaced = 0;
    for (out, &value) in out.iter_mut().zip(values) {
        let stands = value.abs() <= largest;
        *out = if stands { value } else { substitute };
        replaced += u64::from(!stands);
    }
    replaced
}

/// Makes `out` missing wherever `source` is, and counts the places that were not so before.
#[inline(always)]
pub(super) fn keep_missing(out: &mut [f64], source: &[f64]) -> u64 {
    let mut changed = 0;
    for (out, source) in out.iter_mut().zip(source) {
        changed += u64::from(source.is_nan() & !out.is_nan());
        *out = if source.is_nan() { f64::NAN } else { *out };
    }
    changed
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
