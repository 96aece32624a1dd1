//! From counts of cells to each column's kind, decimal mark and usage.

use arrow_schema::DataType;
use featsmith::Context;

use super::{ColumnInfo, Kind, Tally, Usage, identifier};
use crate::batch::{Batch, Cache, Cells};
use crate::cells::date::{is_compact, is_date};
use crate::cells::trimmed;
use crate::error::quoted;
use crate::scan::by_column;
use crate::source::{Body, Source};
use crate::{Mark, Result, totals};

/// Text with fewer values than this is never called an identifier for having no repeats.
const FEW_ROWS: usize = 4;

impl Source {
    /// Decides the columns from every row instead of the first ones, if that is possible and has
    /// not been done. Returns whether it was done now.
    pub fn survey_all(&mut self, context: &Context) -> Result<bool> {
        if self.is_surveyed || matches!(&self.body, Body::Text(text) if text.stored.is_none()) {
            return Ok(false);
        }
        let mut total = vec![Tally::default(); self.columns.len()];
        let merge = |tallies: Vec<Tally>| {
            total.iter_mut().zip(&tallies).for_each(|(total, tally)| total.merge(tally));
            Ok(())
        };
        let pace = self.reading_pace(context);
        self.scan("Surveying", pace, context, |batch| batch.tallies(), merge)?;
        self.is_surveyed = true;
        context.run(|| Ok(self.decide(&total)))??;
        Ok(true)
    }

    pub(crate) fn survey_head(&mut self) -> Result<()> {
        let tallies = self.batch(self.head.clone()).tallies()?;
        self.decide(&tallies)
    }

    fn decide(&mut self, tallies: &[Tally]) -> Result<()> {
        let usual = if self.trusts_points() { Mark::Point } else { Mark::Comma };
        let shared = shared_mark(tallies, usual);
        for (j, tally) in tallies.iter().enumerate() {
            let mark = self.options.decimal.or(tally.mark(usual)).or_else(|| {
                // Decimal commas elsewhere in a comma-separated file do not make 1.234 a thousand.
                shared.filter(|&mark| {
                    mark == Mark::Point || !tally.has_point || self.delimiter() != b','
                })
            });
            let is_ambiguous =
                tally.ambiguous_commas > 0 || tally.ambiguous_points > 0 && !self.trusts_points();
            let kind = match &self.body {
                Body::Text(_) if self.is_surveyed && tally.has_only_soft_words() => Kind::Text,
                Body::Text(_) => text_kind(tally, mark),
                Body::Parquet(file) => stored_kind(file.schema().field(j).data_type(), tally),
            };
            let column = &mut self.columns[j];
            column.kind = if column.declared == Some(Kind::Text) { Kind::Text } else { kind };
            column.mark = mark;
            column.unit = tally.unit();
            column.is_doubtful =
                tally.words > 0 || tally.is_mixed(mark) || mark.is_none() && is_ambiguous;
        }
        self.head_cache = Cache::new(tallies.len());
        let head = self.head_batch();
        let columns = by_column(tallies.len(), head.rows(), |j| judged(&head, j, &tallies[j]))?;
        if self.is_head_all {
            totals::check(&head, &columns, None)?;
        }
        let is_grouped = |(column, tally): (&ColumnInfo, &Tally)| {
            column.kind.is_numeric()
                && column.mark.is_some_and(|it| {
                    if it == Mark::Point { tally.has_comma } else { tally.has_point }
                })
        };
        self.has_thousands = columns.iter().zip(tallies).any(is_grouped);
        self.columns = columns;
        Ok(())
    }
}

impl Batch<'_> {
    fn tallies(&self) -> Result<Vec<Tally>> {
        let tally = |j: usize| {
            let mut tally = Tally::default();
            match &*self.cells {
                Cells::Text(_) => {
                    let texts = self.texts(j)?;
                    let options = &self.source.options;
                    for row in 0..self.rows() {
                        if !(options.missing.is_empty() && tally.count_quickly(texts.window(row))) {
                            tally.count(trimmed(texts.get(row)), options);
                        }
                    }
                }
                Cells::Arrays { arrays, .. } if arrays[j].data_type().is_integer() => {
                    tally.has_code = self.parsed(j)?.code.is_some();
                }
                Cells::Arrays { .. } => {}
            }
            Ok(tally)
        };
        by_column(self.source.columns.len(), self.rows(), tally)
    }
}

/// The decimal mark on which all numeric columns that show one agree.
fn shared_mark(tallies: &[Tally], usual: Mark) -> Option<Mark> {
    let mut marks =
        tallies.iter().filter(|tally| tally.is_numeric()).filter_map(|it| it.mark(usual));
    marks.next().filter(|&first| marks.all(|mark| mark == first))
}

fn text_kind(tally: &Tally, mark: Option<Mark>) -> Kind {
    let has_fraction = match mark {
        Some(Mark::Point) => tally.has_point,
        Some(Mark::Comma) => tally.has_comma,
        None => tally.has_point || tally.has_comma,
    };
    // With no plain number beside them, `(1)` and `(2)` are labels.
    let is_code = tally.has_code
        || tally.bracketed > 1 && tally.bracketed == tally.numbers && tally.unit().is_none();
    if tally.numbers == 0 && tally.words > 0 && tally.booleans == tally.words {
        Kind::Boolean
    } else if !tally.is_numeric() || is_code && !has_fraction && !tally.has_exponent {
        Kind::Text
    } else if has_fraction
        || tally.has_exponent
        || tally.is_large
        || tally.percentages > 0
        || tally.numbers == 0
    {
        Kind::Number
    } else {
        Kind::Whole
    }
}

fn stored_kind(stored: &DataType, tally: &Tally) -> Kind {
    match stored {
        _ if stored.is_integer() && !tally.has_code => Kind::Whole,
        _ if stored.is_integer() || stored.is_string() => Kind::Text,
        _ if stored.is_numeric() || stored.is_null() => Kind::Number,
        DataType::Boolean => Kind::Boolean,
        DataType::Dictionary(..) => Kind::Text,
        DataType::Date32 | DataType::Date64 | DataType::Timestamp(..) => Kind::Date,
        _ => Kind::Other,
    }
}

/// Column `j` with its usage and the reason for it.
fn judged(head: &Batch, j: usize, tally: &Tally) -> Result<ColumnInfo> {
    let mut column = head.source.columns[j].clone();
    let is_declared = column.declared.is_some();
    let mut reason = None;
    column.has_values = head.stored(j).is_some() || tally.numbers + tally.words > 0;
    if column.is_numeric() {
        let parsed = head.parsed(j)?;
        let values: Vec<f64> = parsed.values().iter().copied().filter(|it| !it.is_nan()).collect();
        let is_whole = !values.is_empty()
            && values.iter().all(|&it| it as i64 as f64 == it || it.fract() == 0.0);
        column.counts_rows = values.len() > 2 && identifier::counts_rows(&values);
        if is_whole && !is_declared && column.unit.is_none() {
            if values.len() > 2 && values.iter().all(|&value| is_compact(value)) {
                return Ok(ColumnInfo {
                    usage: Usage::Nothing,
                    remark: Some("dates".into()),
                    ..column
                });
            }
            reason = identifier::reason(&column.name, j == 0, &values);
        }
        if reason.is_none() {
            column.usage = Usage::Numbers;
            column.remark = (!column.has_values && head.source.is_surveyed).then(|| "empty".into());
            return Ok(column);
        }
    }
    if matches!(column.kind, Kind::Date | Kind::Other) {
        let remark = if column.kind == Kind::Date { "dates" } else { "neither numbers nor text" };
        return Ok(ColumnInfo { usage: Usage::Nothing, remark: Some(remark.into()), ..column });
    }
    let labels = head.labels(j)?;
    let present = (0..head.rows()).filter(|&row| labels.label(row).is_some()).count();
    let rarely_repeats =
        10 * labels.levels.len() > 9 * present && (present >= FEW_ROWS || reason.is_some());
    let first = &labels.levels[..labels.levels.len().min(50)];
    if reason.is_none() && !is_declared && !first.is_empty() && first.iter().all(|it| is_date(it)) {
        return Ok(ColumnInfo {
            kind: Kind::Date,
            usage: Usage::Nothing,
            remark: Some("dates".into()),
            ..column
        });
    }
    let numeric_word = tally
        .first_words
        .first()
        .filter(|word| tally.numbers > 0 || word.contains(|c: char| c.is_ascii_digit()));
    column.remark = Some(match (reason, numeric_word) {
        (Some(reason), _) => reason.into(),
        _ if column.kind == Kind::Boolean => "true or false".into(),
        (_, Some(word)) => format!("text such as {}", quoted(word)),
        _ if tally.has_code => "identifier".into(),
        _ => "text".into(),
    });
    column.usage = if rarely_repeats && !is_declared { Usage::Nothing } else { Usage::Labels };
    Ok(column)
}
