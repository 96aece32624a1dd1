//! Rows below a table that sum it up.

use super::header::number;
use super::rows::{Row, Rows};

const TOTALS: [&str; 7] = ["total", "totals", "grand total", "sum", "summe", "gesamt", "totale"];
/// These are also grades and methods, so the numbers must agree.
const MEANS: [&str; 5] = ["mean", "average", "avg", "mittelwert", "moyenne"];
/// Further statistics and notes may follow the totals.
const LAST_ROWS: usize = 5;
/// Among fewer rows, one may be the sum of the others by chance.
const FEWEST_TERMS: usize = 4;

/// The first of the last rows that is no observation. In the places that are `text`, a word such
/// as "Total" is a label like any other.
pub fn find(rows: &Rows, text: &[usize]) -> Option<Row> {
    let all = rows.all();
    let sums_up = |&at: &usize| {
        let (above, row, below) = (&all[..at], all[at], &all[at + 1..]);
        let is_note = |&row: &Row| numbers(rows, row).next().is_none();
        let is_summary = is_named(rows, row, &TOTALS) && below.iter().all(is_note)
            || is_named(rows, row, &MEANS) && is_mean(rows, row, above)
            || is_sum(rows, row, above);
        is_summary && first_word(rows, row).is_none_or(|(j, _)| !text.contains(&j))
    };
    (all.len().saturating_sub(LAST_ROWS).max(2)..all.len()).find(sums_up).map(|at| all[at])
}

/// Whether this row alone begins with one of `words`.
fn is_named(rows: &Rows, row: Row, words: &[&str]) -> bool {
    first_word(rows, row).is_some_and(|(j, word)| {
        words.iter().any(|it| it.eq_ignore_ascii_case(word.trim_end_matches(':')))
            && rows.all().iter().filter(|&&row| rows.cell(row, j) == word).count() == 1
    })
}

/// Whether each number is the mean of those `above` it, but for rounding.
fn is_mean(rows: &Rows, row: Row, above: &[Row]) -> bool {
    numbers(rows, row).all(|(j, value)| {
        let mean = terms(rows, above, j).sum::<f64>() / terms(rows, above, j).count() as f64;
        (mean - value).abs() <= 0.01 * mean.abs() + 0.005
    })
}

/// Whether each number is the sum of those `above` it, and two or more exceed all their terms.
fn is_sum(rows: &Rows, row: Row, above: &[Row]) -> bool {
    let adds_up = |(j, total): (usize, f64)| {
        (terms(rows, above, j).sum::<f64>() - total).abs() <= 1e-9 * total.abs()
    };
    let exceeds =
        |&(j, total): &(usize, f64)| terms(rows, above, j).all(|it| it.abs() < total.abs());
    above.len() >= FEWEST_TERMS
        && numbers(rows, row).all(adds_up)
        && numbers(rows, row).filter(exceeds).count() > 1
}

fn first_word(rows: &Rows, row: Row) -> Option<(usize, &str)> {
    rows.cells(row).enumerate().find(|(_, cell)| !cell.is_empty() && number(cell).is_none())
}

fn numbers(rows: &Rows, row: Row) -> impl Iterator<Item = (usize, f64)> {
    rows.cells(row).enumerate().filter_map(|(j, cell)| Some((j, number(cell)?)))
}

fn terms(rows: &Rows, above: &[Row], j: usize) -> impl Iterator<Item = f64> {
    above.iter().filter_map(move |&row| number(rows.cell(row, j)))
}
