//! Turning a file into columns: whole, sampled, or a batch at a time.

use featsmith::supervision::MAX_CLASSES;
use featsmith::table::Categories;
use featsmith::{Column, Context, Table};

use crate::batch::Batch;
use crate::cells::date;
use crate::cells::number::{LARGEST_WHOLE, is_code};
use crate::error::quoted;
use crate::sample::{Dictionary, Reservoir, Sampling};
use crate::scan::Pace;
use crate::{DateOrder, Error, Kind, Result, Source, Usage};

/// Groups are thinned rather than reduced to fewer than this.
const FEWEST_GROUPS: usize = 200;

/// How to read a column.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Want {
    /// As numbers, refusing infinity.
    Finite,
    /// As any numbers.
    Numbers,
    /// As labels.
    Labels,
    /// Not at all: it becomes [`Column::Opaque`].
    Nothing,
}

/// What to take from a file.
#[derive(Debug, Clone, Default)]
pub struct Request {
    /// Columns of the file, and how to read each.
    pub columns: Vec<(usize, Want)>,
    /// A position in `columns`. Rows that have no value there are left out.
    pub target: Option<usize>,
}

/// Rows taken from a file.
#[derive(Debug, Default)]
pub struct Part {
    /// The columns of the request.
    pub columns: Vec<Column<'static>>,
    /// Each row's position among the file's rows, ascending.
    pub rows: Vec<usize>,
    /// Each row's line, for [`Source::place`].
    pub lines: Vec<u64>,
    /// The number of rows read so far.
    pub file_rows: usize,
    /// How many of those had no target.
    pub without_target: usize,
    /// The line of the first of them.
    pub first_without_target: Option<u64>,
}

impl Source {
    /// Every row and column. Whatever is not a quantity comes as labels.
    pub fn read_table(&mut self, context: &Context) -> Result<Table<'static>> {
        let part = self.settled(context, |source| {
            let want = |usage| if usage == Usage::Numbers { Want::Numbers } else { Want::Labels };
            let columns = source.columns.iter().map(|it| want(it.usage)).enumerate().collect();
            source.load(&Request { columns, target: None }, None, context)
        })?;
        let names: Vec<String> = self.columns.iter().map(|it| it.name.clone()).collect();
        Ok(Table::new(part.rows.len(), part.columns)?.with_names(names)?)
    }

    /// Runs `attempt`. If a later row contradicts what the first ones said of a column, judges the
    /// columns by all rows and runs it again.
    pub fn settled<T>(
        &mut self,
        context: &Context,
        mut attempt: impl FnMut(&Self) -> Result<T>,
    ) -> Result<T> {
        self.allow_passes()?;
        match attempt(self) {
            Err(Error::Cell(_)) if self.survey_all(context)? => attempt(self),
            outcome => outcome,
        }
    }

    /// The requested columns of all rows, or of a sample.
    pub fn load(
        &self,
        request: &Request,
        sampling: Option<Sampling>,
        context: &Context,
    ) -> Result<Part> {
        let mut reservoir = Reservoir::new(request, sampling);
        let work = |cells| {
            let batch = self.batch(cells);
            batch.check_codes(request)?;
            batch.part(request)
        };
        self.scan("Reading", Pace::narrow(self.columns.len(), context), context, work, |part| {
            reservoir.add(&part)
        })?;
        let part = reservoir.finish();
        if let Some(sampling @ Sampling { group: Some(group), .. }) = sampling
            && part.rows.len() < part.file_rows - part.without_target
            && matches!(&part.columns[group], Column::Categorical(it) if it.levels.len() < FEWEST_GROUPS)
        {
            drop(part);
            return self.load(request, Some(Sampling { group: None, ..sampling }), context);
        }
        Ok(part)
    }

    /// Gives `visit` the requested columns batch by batch, sized for rows that grow to `width`
    /// cells. The target's labels keep their codes throughout. Returns the number of rows in the
    /// file, and of those without a target.
    pub fn stream(
        &self,
        request: &Request,
        width: usize,
        context: &Context,
        mut visit: impl FnMut(Part) -> Result<()> + Send,
    ) -> Result<(usize, usize)> {
        let (mut classes, mut file_rows, mut without_target) = (Dictionary::default(), 0, 0);
        let sink = |mut part: Part| {
            part.rows.iter_mut().for_each(|row| *row += file_rows);
            file_rows += part.file_rows;
            without_target += part.without_target;
            if let Some(Column::Categorical(labels)) =
                request.target.map(|at| &mut part.columns[at])
            {
                let mut codes = Vec::new();
                classes.append(labels, 0..part.rows.len(), &mut codes);
                *labels = Categories { codes: codes.into(), levels: classes.levels() };
                if labels.levels.len() > MAX_CLASSES {
                    return Err(Error::Content(format!(
                        "the target has more than the limit of {MAX_CLASSES} classes"
                    )));
                }
            }
            if part.rows.is_empty() {
                Ok(())
            } else {
                visit(Part { file_rows, without_target, ..part })
            }
        };
        let pace = Pace::narrow(width.max(self.columns.len()), context);
        self.scan("Reading", pace, context, |cells| self.batch(cells).part(request), sink)?;
        Ok((file_rows, without_target))
    }

    /// The seconds since 1970 of the `dates` of `column`, whose rows are on `lines`.
    pub fn times(&self, dates: &Categories, column: usize, lines: &[u64]) -> Result<Vec<f64>> {
        let read = |order| {
            let seconds = |(code, cell): (usize, &String)| date::seconds(cell, order).ok_or(code);
            dates
                .levels
                .iter()
                .enumerate()
                .map(seconds)
                .collect::<std::result::Result<Vec<f64>, usize>>()
        };
        let fault = |code: usize, cause: &str| {
            let row = dates.codes.iter().position(|&it| it as usize == code).unwrap_or(0);
            Error::Content(format!(
                "{}: {} {cause}",
                self.place(lines[row], column),
                quoted(&dates.levels[code])
            ))
        };
        let order = self.options.date_order;
        let times = match (
            read(order.unwrap_or(DateOrder::Dmy)),
            read(order.unwrap_or(DateOrder::Mdy)),
        ) {
            (Ok(days), Ok(months)) => match days.iter().zip(&months).position(|(a, b)| a != b) {
                Some(code) => {
                    let [dmy, mdy] =
                        ["dmy", "mdy"].map(|it| self.options.syntax.number("date_order", it));
                    return Err(fault(
                        code,
                        &format!("may begin with the day or the month; pass {dmy} or {mdy}"),
                    ));
                }
                None => days,
            },
            (Ok(times), _) | (_, Ok(times)) => times,
            (Err(a), Err(b)) => {
                return Err(fault(
                    a.max(b),
                    "is not a number, nor a date like those before it; write dates as 2024-01-31",
                ));
            }
        };
        Ok(dates
            .codes
            .iter()
            .map(|&code| times.get(code as usize).copied().unwrap_or(f64::NAN))
            .collect())
    }
}

impl Batch<'_> {
    fn part(&self, request: &Request) -> Result<Part> {
        let column = |&(j, want): &(usize, Want)| {
            Ok(match want {
                Want::Finite => Column::Numeric(self.finite(j)?),
                Want::Numbers => Column::Numeric(self.numbers(j)?),
                Want::Labels => Column::Categorical(self.labels(j)?),
                Want::Nothing => Column::Opaque,
            })
        };
        let mut columns: Vec<Column> = request.columns.iter().map(column).collect::<Result<_>>()?;
        let mut rows: Vec<usize> = (0..self.rows()).collect();
        match request.target.map(|at| &columns[at]) {
            Some(Column::Numeric(values)) => rows.retain(|&row| !values.get(row).is_nan()),
            Some(Column::Categorical(labels)) => rows.retain(|&row| labels.label(row).is_some()),
            _ => {}
        }
        if rows.len() < self.rows() {
            columns = columns.iter().map(|column| column.take(&rows)).collect();
        }
        let lines = rows.iter().map(|&row| self.line(row)).collect();
        Ok(Part {
            columns,
            lines,
            first_without_target: (0..self.rows())
                .find(|&row| rows.get(row) != Some(&row))
                .map(|row| self.line(row)),
            file_rows: self.rows(),
            without_target: self.rows() - rows.len(),
            rows,
        })
    }

    /// Fails if a column that began with whole numbers goes on to identifiers.
    fn check_codes(&self, request: &Request) -> Result<()> {
        for &(j, want) in &request.columns {
            let column = &self.source.columns[j];
            if self.source.is_surveyed
                || column.kind != Kind::Whole
                || column.declared.is_some()
                || want == Want::Labels
            {
                continue;
            }
            let row = match self.stored(j) {
                Some(_) => self.parsed(j)?.values().iter().position(|it| it.abs() >= LARGEST_WHOLE),
                None => self
                    .texts(j)
                    .map(|texts| (0..self.rows()).find(|&row| is_code(texts.get(row))))?,
            };
            if let Some(row) = row {
                let remedy = self.source.options.syntax.text("text", &column.name);
                let place = self.source.place(self.line(row), j);
                return Err(Error::Cell(format!(
                    "{place}: a number would lose digits of this cell; pass {remedy}"
                )));
            }
        }
        Ok(())
    }
}
