//! Turning a file into columns: whole, sampled, or a batch at a time.

use featsmith::supervision::MAX_CLASSES;
use featsmith::table::Categories;
use featsmith::{Column, Context, Table};

use crate::batch::Batch;
use crate::dictionary::Dictionary;
use crate::sample::{Reservoir, Sampling};
use crate::scan::{Pace, by_column};
use crate::{Error, Result, Source, Usage};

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
        let work = |batch: &Batch| {
            let part = batch.part(request);
            let mut numeric =
                request.columns.iter().filter(|it| matches!(it.1, Want::Finite | Want::Numbers));
            numeric.try_for_each(|&(j, _)| batch.check_codes(j)).and(part)
        };
        self.scan("Reading", self.reading_pace(context), context, work, |part| {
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
        self.scan("Reading", pace, context, |batch| batch.part(request), sink)?;
        Ok((file_rows, without_target))
    }
}

impl Batch<'_> {
    fn part(&self, request: &Request) -> Result<Part> {
        let column = |at: usize| {
            let (j, want) = request.columns[at];
            Ok(match want {
                Want::Finite => Column::Numeric(self.finite(j)?),
                Want::Numbers => Column::Numeric(self.numbers(j)?),
                Want::Labels => Column::Categorical(self.labels(j)?),
                Want::Nothing => Column::Opaque,
            })
        };
        let mut columns = by_column(request.columns.len(), self.rows(), column)?;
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
}
