//! Refusing rows below a table that sum it up.

use std::collections::VecDeque;
use std::sync::Arc;

use featsmith::simd;

use crate::batch::{Batch, Cells};
use crate::text::Rows;
use crate::{ColumnInfo, Error, Kind, Result, Source, Usage};

const TOTALS: [&str; 7] = ["total", "totals", "grand total", "sum", "summe", "gesamt", "totale"];
/// These are also grades and methods, so the numbers must agree.
const MEANS: [&str; 5] = ["mean", "average", "avg", "mittelwert", "moyenne"];
/// Further statistics and notes may follow the totals.
const LAST_ROWS: usize = 5;
/// Among fewer rows, one may be the sum of the others by chance.
const FEWEST_TERMS: usize = 4;
/// The cells at the end of a long file among which a label or a value must stand out.
const TAIL_CELLS: usize = 1 << 14;

/// The sum and count of a column's values; NaN where the job has not read them.
type Sum = (f64, f64);

/// The last batches of a pass over text, and the sums of all its rows.
pub(crate) struct Tail {
    batches: VecDeque<Arc<Cells>>,
    sums: Vec<Sum>,
    /// How many of the last rows are looked at.
    rows: usize,
}

pub(crate) struct Summed(Arc<Cells>, Vec<Sum>);

impl Batch<'_> {
    /// The sums of the columns that have been parsed. Parquet has no rows of totals.
    pub(crate) fn summed(&self) -> Option<Summed> {
        let sum = |j| self.already_parsed(j).map_or((f64::NAN, f64::NAN), sum);
        let sums = || (0..self.source.columns.len()).map(sum).collect();
        matches!(*self.cells, Cells::Text(_)).then(|| Summed(self.cells.clone(), sums()))
    }
}

impl Tail {
    pub fn new(width: usize) -> Self {
        let rows = (TAIL_CELLS / width).max(LAST_ROWS + FEWEST_TERMS);
        Self { batches: VecDeque::new(), sums: vec![(0.0, 0.0); width], rows }
    }

    pub fn add(&mut self, Summed(cells, sums): Summed) {
        for (all, (sum, count)) in self.sums.iter_mut().zip(sums) {
            *all = (all.0 + sum, all.1 + count);
        }
        self.batches.extend(Some(cells).filter(|it| it.rows() > 0));
        while self.batches.iter().skip(1).map(|it| it.rows()).sum::<usize>() >= self.rows {
            self.batches.pop_front();
        }
    }

    pub fn check(self, source: &Source) -> Result<()> {
        let mut all = Vec::new();
        for cells in &self.batches {
            if let Cells::Text(rows) = &**cells {
                all.extend(rows.all().iter().map(|&row| (rows, row)));
            }
        }
        let mut last = Rows::default();
        all[all.len().saturating_sub(self.rows)..]
            .iter()
            .for_each(|&(rows, row)| last.push(rows, row));
        check(&source.batch(Cells::Text(last)), &source.columns, Some(&self.sums))
    }
}

/// Fails if one of the last rows is no observation. The batch ends the file, which has these `sums`
/// if there is more of it. In a column declared as text, "Total" is a label like any other.
pub(crate) fn check(batch: &Batch, infos: &[ColumnInfo], sums: Option<&[Sum]>) -> Result<()> {
    let rows = match &*batch.cells {
        Cells::Text(rows) if batch.rows() > 2 => rows,
        _ => return Ok(()),
    };
    let source = batch.source;
    let mut columns = Vec::new();
    for j in (0..infos.len()).filter(|&j| infos[j].usage == Usage::Numbers) {
        let values = batch.parsed(j)?.values();
        let earlier = |all: Sum, last: Sum| (all.0 - last.0, all.1 - last.1);
        columns.push((values, sums.map_or((0.0, 0.0), |all| earlier(all[j], sum(values)))));
    }
    let table = Ending { source, rows, columns };
    let Some(at) =
        (batch.rows().saturating_sub(LAST_ROWS).max(2)..batch.rows()).find(|&at| table.sums_up(at))
    else {
        return Ok(());
    };
    let (line, syntax) = (batch.line(at), source.options.syntax);
    Err(Error::Content(format!(
        "{}: this looks like a row of totals or averages; pass {} to leave it out, or {} if its word is an ordinary label",
        source.row_place(line),
        syntax.number("skip_line", line),
        syntax.number("text", "COL"),
    )))
}

struct Ending<'b> {
    source: &'b Source,
    rows: &'b Rows,
    /// The values of each quantity, and the sum of those before them.
    columns: Vec<(&'b [f64], Sum)>,
}

impl Ending<'_> {
    fn sums_up(&self, at: usize) -> bool {
        let is_note = |row: usize| self.columns.iter().all(|(values, _)| values[row].is_nan());
        let word = self.first_word(at);
        let is_named = |words: &[&str]| {
            word.is_some_and(|(j, word)| {
                words.iter().any(|it| it.eq_ignore_ascii_case(word.trim_end_matches(':')))
                    && (0..self.rows.all().len()).filter(|&it| self.cell(it, j) == word).count()
                        == 1
            })
        };
        let is_summary = is_named(&TOTALS) && (at + 1..self.rows.all().len()).all(is_note)
            || is_named(&MEANS) && self.is_mean(at)
            || self.is_sum(at);
        is_summary && word.is_none_or(|(j, _)| self.source.columns[j].declared != Some(Kind::Text))
    }

    /// Whether each number is the mean of those above it, but for rounding.
    fn is_mean(&self, at: usize) -> bool {
        self.numbers(at).all(|(value, _, (sum, count))| {
            (sum / count - value).abs() <= 0.01 * (sum / count).abs() + 0.005
        })
    }

    /// Whether each number is the sum of those above it, and two or more exceed the terms in sight.
    fn is_sum(&self, at: usize) -> bool {
        let exceeds = |(total, above, _): &(f64, &[f64], Sum)| {
            !above.iter().any(|term| term.abs() >= total.abs())
        };
        at >= FEWEST_TERMS
            && self
                .numbers(at)
                .all(|(total, _, (sum, _))| (sum - total).abs() <= 1e-6 * total.abs())
            && self.numbers(at).filter(exceeds).count() > 1
    }

    /// Each number of a row, with the values in sight above it and the sum of all above it.
    fn numbers(&self, at: usize) -> impl Iterator<Item = (f64, &[f64], Sum)> {
        let known = self.columns.iter().filter(move |it| !(it.0[at].is_nan() || it.1.1.is_nan()));
        known.map(move |&(values, earlier)| {
            let (sum, count) = sum(&values[..at]);
            (values[at], &values[..at], (earlier.0 + sum, earlier.1 + count))
        })
    }

    fn first_word(&self, at: usize) -> Option<(usize, &str)> {
        let mut cells = (0..self.source.columns.len()).map(|j| (j, self.cell(at, j)));
        cells.find(|(_, cell)| !cell.is_empty() && crate::cells::number::any(cell).is_none())
    }

    fn cell(&self, at: usize, j: usize) -> &str {
        self.rows.cell(self.rows.all()[at], self.source.position(j))
    }
}

fn sum(values: &[f64]) -> Sum {
    let known = |value: f64| if value.is_nan() { 0.0 } else { value };
    simd::vectorized(
        #[inline(always)]
        || {
            let count = values.iter().filter(|value| !value.is_nan()).count();
            (simd::sum_pairs(values, values, |value, _| known(value)), count as f64)
        },
    )
}
