//! Telling a first row of data from column names, which may be numbers too.

use rustc_hash::FxHashSet;

use super::rows::{Row, Rows};
use crate::cells::notation::{Notation, PERCENT};
use crate::cells::{is_missing_number, number};
use crate::columns::identifier::counts_rows;

/// This many evenly spaced numbers are names, whatever the size of those below them.
const LONG_SERIES: usize = 8;
/// Fewer values than this may be alike by chance.
const FEW_VALUES: usize = 5;

/// Whether the supposed header is like the rows below.
pub fn looks_like_data(head: &Rows, header: Row, body: &[Row]) -> bool {
    let mut numbered = Vec::new();
    for (j, name) in head.cells(header).enumerate().filter(|it| !is_missing_number(it.1, &[])) {
        let cells =
            || body.iter().map(|&row| head.cell(row, j)).filter(|it| !is_missing_number(it, &[]));
        let values: Vec<f64> = cells().filter_map(number::any).collect();
        // Quantiles are named `5%`.
        let is_percent = |cell: &str| Notation::of(cell).unit == Some(PERCENT);
        match number::any(name).filter(|_| !is_percent(name) || cells().any(is_percent)) {
            Some(name) => numbered.push((name, values)),
            None => {
                let labels: FxHashSet<&str> = cells().collect();
                if !values.is_empty() || 4 * labels.len() <= body.len() && !labels.contains(name) {
                    return false;
                }
            }
        }
    }
    !numbered.is_empty() && !are_names(&numbered)
}

/// Whether these numbers, each with the values below it, are names. Names mostly differ,
/// do not begin a series that runs down a column, and are a long series or unlike their values.
fn are_names(columns: &[(f64, Vec<f64>)]) -> bool {
    let names: Vec<f64> = columns.iter().map(|it| it.0).collect();
    let count = |test: &dyn Fn(f64, &[f64]) -> bool| {
        columns.iter().filter(|(name, values)| test(*name, values)).count()
    };
    let continued =
        count(&|name, values| values.len() > 1 && is_series(&[&[name], values].concat()));
    // pandas numbers its columns from zero.
    let are_many =
        names.len() >= FEW_VALUES || names.len() > 2 && names[0] == 0.0 && counts_rows(&names);
    let unlike =
        count(&|name, values| is_far(name, values) || are_many && is_rounder(name, values));
    let is_sorted = names.is_sorted_by(|a, b| a < b) || names.is_sorted_by(|a, b| a > b);
    let different: FxHashSet<u64> = names.iter().map(|name| name.to_bits()).collect();
    let are_unlike = unlike == names.len() && different.len() > names.len() / 2
        || is_sorted && 2 * unlike > names.len();
    are_unlike && continued == 0
        || names.len() >= LONG_SERIES && is_series(&names) && 2 * continued < names.len()
}

fn is_far(name: f64, values: &[f64]) -> bool {
    let (low, high) = featsmith::simd::range(values);
    let margin =
        if values.len() < FEW_VALUES { (high - low).max(high).max(-low) } else { high - low };
    !(low - margin..=high + margin).contains(&name)
}

/// Whether `name` is whole, and few of the `values` are.
fn is_rounder(name: f64, values: &[f64]) -> bool {
    let whole = values.iter().filter(|value| value.fract() == 0.0).count();
    name.fract() == 0.0 && values.len() >= FEW_VALUES && 4 * whole < values.len()
}

/// Whether two or more values are evenly spaced.
fn is_series(values: &[f64]) -> bool {
    let step = values[1] - values[0];
    values.windows(2).all(|pair| (pair[1] - pair[0] - step).abs() < 0.01 * step.abs())
}
