//! Reading the rows that a step learns from.

use anyhow::{Context as _, Result, bail, ensure};
use featsmith::supervision::{MAX_AUTOMATIC_CLASSES, MAX_CLASSES};
use featsmith::{Column, Supervision, Table, Task};
use featsmith_io::{Part, Sampling};

use super::{Job, NEEDS_TARGET};
use crate::print;

/// A sample has about this many cells, and a number of rows within the range below.
const SAMPLE_CELLS: usize = 50_000_000;
const SAMPLE_ROWS: (usize, usize) = (2_000, 1_000_000);

/// How many rows to load. `--sample` overrides it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rows {
    /// All of them; a table too large for memory is refused.
    All,
    /// All of them, or a uniform sample of a file that is too large.
    Sampled,
}

/// The rows to learn from, which all have a target if there is one.
pub struct Loaded {
    /// The features as the file has them, for refitting [`Job::after`] in each fold.
    pub before: Table<'static>,
    /// The features after [`Job::after`]: what the step learns from.
    pub table: Table<'static>,
    /// The target and its companions, if `--target` was given.
    pub supervision: Option<Supervision>,
    /// Each row's position among the rows of the file, ascending from zero.
    pub source_rows: Vec<usize>,
    /// Each row's line, for [`Job::place`].
    pub lines: Vec<u64>,
    /// The line of the first row without a target.
    pub first_without_target: Option<u64>,
    /// Whether the rows are a sample.
    pub sampled: bool,
    /// The weights of `--weight` alone.
    row_weights: Option<Vec<f64>>,
}

impl Loaded {
    /// The supervision, for a step that cannot do without it.
    pub fn supervised(&self) -> Result<&Supervision> {
        self.supervision.as_ref().context(NEEDS_TARGET)
    }

    /// The supervision without the weights of `--class-weight`.
    pub fn unbalanced(&self) -> Result<Supervision> {
        Ok(Supervision { weights: self.row_weights.clone(), ..self.supervised()?.clone() })
    }
}

impl Job {
    /// Has the column that `flag` names loaded with the features, and returns the file's name for it.
    pub fn include(&mut self, name: &str, flag: &str) -> Result<String> {
        let j = self.source.find(name)?;
        self.roles.include(j, flag)?;
        Ok(self.source.columns()[j].name.clone())
    }

    /// The place of a cell, for a message.
    pub fn place(&self, line: u64, column: &str) -> Result<String> {
        Ok(self.source.place(line, self.source.find(column)?))
    }

    /// Reads the rows to learn from, and says on standard error how it read them.
    pub fn load(&mut self, rows: Rows) -> Result<Loaded> {
        let mut part = self.read(rows)?;
        let sampled = part.rows.len() < part.file_rows - part.without_target;
        let features = self.roles.features(&self.source);
        let supervision = match part.rows.is_empty() {
            true => Ok(None),
            false => self.supervise(&part.columns[features.len()..], &part.lines),
        };
        let target = supervision.iter().flatten().map(|it| &it.target).next();
        let found = target.and_then(|it| self.find_subjects(&part, it));
        part.columns.truncate(features.len());
        if let Some(&(j, _)) = found.as_ref()
            && self.set_apart(j)?
            && let Some(at) = features.iter().position(|&feature| feature == j)
        {
            part.columns.remove(at);
        }
        self.describe(part.file_rows, part.without_target)?;
        if sampled {
            let size = print::count(part.rows.len(), "row");
            print::note(format!(
                "Learning from a uniform sample of {size}; --sample N sets its size"
            ));
        }
        let before =
            Table::new(part.rows.len(), part.columns)?.with_names(self.feature_names()?)?;
        let mut supervision = supervision?;
        if let Some((known, (j, subjects))) = supervision.as_mut().zip(found) {
            known.groups = self.adopt(j, subjects);
        }
        let row_weights = supervision.as_ref().and_then(|it| it.weights.clone());
        if self.supervision.class_weight.is_some() {
            supervision = supervision.map(Supervision::with_balanced_classes);
        }
        let table = match &self.after {
            Some(after) => after.transform(&before, &self.context)?,
            None => before.clone(),
        };
        let Part { rows: source_rows, lines, first_without_target, .. } = part;
        Ok(Loaded {
            before,
            table,
            supervision,
            source_rows,
            lines,
            first_without_target,
            sampled,
            row_weights,
        })
    }

    /// Passes once over a file of any length, in order. `visit` gets each batch of the features
    /// (after [`Job::after`], the same columns each time) and of the target. A target of labels
    /// keeps its codes from batch to batch, and rows without a target are left out.
    pub fn stream(
        &mut self,
        mut visit: impl FnMut(&Table<'static>, Option<&Column<'static>>) -> featsmith::Result<()> + Send,
    ) -> Result<()> {
        let sample = self.data.sample.map(|_| self.read(Rows::All)).transpose()?;
        sample.iter().try_for_each(|part| self.describe(part.file_rows, part.without_target))?;
        // A batch cannot be taken back, and a column that begins empty may turn out to be text.
        if sample.is_none() && self.source.columns().iter().any(|column| !column.has_values) {
            self.source.allow_passes()?;
            self.source.survey_all(&self.context)?;
        }
        let names: std::sync::Arc<[String]> = self.feature_names()?.into();
        let (after, context) = (self.after.as_ref(), self.context.quiet());
        let mut each = |mut part: Part| {
            let companions = part.columns.split_off(names.len());
            let table = Table::new(part.rows.len(), part.columns)?.with_names(names.clone())?;
            let table =
                after.map_or(Ok(table.clone()), |after| after.transform(&table, &context))?;
            Ok(visit(&table, companions.first())?)
        };
        if let Some(part) = sample {
            return Ok(each(part)?);
        }
        let request = self.roles.request(&self.source);
        let (rows, without_target) =
            self.source.stream(&request, self.width(), &self.context, each)?;
        self.describe(rows, without_target)
    }

    fn read(&mut self, rows: Rows) -> Result<Part> {
        let usual = (SAMPLE_CELLS / self.width()).clamp(SAMPLE_ROWS.0, SAMPLE_ROWS.1);
        let size = self.data.sample.map(usize::from).or(match rows {
            Rows::All => None,
            Rows::Sampled => Some(usual),
        });
        Ok(self.source.settled(&self.context, |source| {
            let request = self.roles.request(source);
            let has_labels = self.roles.target.is_some_and(|j| !source.columns()[j].is_numeric());
            let most_classes = match self.supervision.task {
                Task::Regression => 0,
                Task::Auto if !has_labels => MAX_AUTOMATIC_CLASSES,
                _ => MAX_CLASSES,
            };
            let group = self.roles.group.and(request.target).map(|target| target + 1);
            let sampling =
                size.map(|rows| Sampling { rows, seed: self.data.seed, most_classes, group });
            source.load(&request, sampling, &self.context)
        })?)
    }

    /// The most cells that a row has on its way to the step.
    fn width(&self) -> usize {
        self.source.columns().len().max(self.after.as_ref().map_or(0, |after| after.width()))
    }

    fn feature_names(&self) -> Result<Vec<String>> {
        let features = self.roles.features(&self.source);
        if features.is_empty() {
            self.roles.explain(&self.source);
            bail!("no column is left to learn from");
        }
        Ok(features.into_iter().map(|j| self.source.columns()[j].name.clone()).collect())
    }

    fn describe(&self, rows: usize, without_target: usize) -> Result<()> {
        print::note(self.source.summary(rows));
        ensure!(rows > 0, "there are no rows below the header");
        if !self.roles.features(&self.source).is_empty() {
            self.roles.explain(&self.source);
        }
        let target = print::visible(self.target_name().unwrap_or_default());
        ensure!(without_target < rows, "the target '{target}' has no values");
        if without_target > 0 {
            let rows = print::count(without_target, "row");
            print::note(format!("Left out of learning: {rows} without a value of '{target}'"));
        }
        Ok(())
    }
}
