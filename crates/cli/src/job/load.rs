//! Reading the rows that a step learns from.

use anyhow::{Context as _, Result, bail, ensure};
use featsmith::memory::readable_count;
use featsmith::supervision::{Cv, MAX_CLASSES};
use featsmith::{Column, Supervision, Table, Target, Task};
use featsmith_io::{Part, Sampling};

use super::{Job, NEEDS_TARGET};
use crate::print;

/// A sample has about this many cells, and a number of rows within the range below.
const SAMPLE_CELLS: usize = 50_000_000;
const SAMPLE_ROWS: (usize, usize) = (2_000, 1_000_000);
/// More whole numbers than this are a quantity, unless the user says otherwise.
const FEW_CLASSES: usize = 20;
const FOLDS: usize = 5;

/// How many rows to load. `--sample` overrides it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rows {
    /// All of them; a table too large for memory is refused.
    All,
    /// All of them, or a uniform sample of a file that is too large.
    Sampled,
    /// As [`Rows::Sampled`], but no more than about this many.
    AtMost(usize),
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
    /// The number of rows in the file.
    pub file_rows: usize,
    /// The number of rows left out because they have no target.
    pub without_target: usize,
    /// Whether the rows are a sample.
    pub sampled: bool,
}

impl Loaded {
    /// The supervision, for a step that cannot do without it.
    pub fn supervised(&self) -> Result<&Supervision> {
        self.supervision.as_ref().context(NEEDS_TARGET)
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
        if sampled {
            let size = print::count(part.rows.len(), "row");
            print::note(format!(
                "Learning from a uniform sample of {size}; --sample N sets its size"
            ));
        }
        let names = self.feature_names()?;
        let companions = part.columns.split_off(names.len());
        let supervision = self.supervise(companions, &part.lines)?;
        let before = Table::new(part.rows.len(), part.columns)?.with_names(names)?;
        let table = match &self.after {
            Some(after) => after.transform(&before, &self.context)?,
            None => before.clone(),
        };
        let Part {
            rows: source_rows, lines, first_without_target, file_rows, without_target, ..
        } = part;
        Ok(Loaded {
            before,
            table,
            supervision,
            source_rows,
            lines,
            first_without_target,
            file_rows,
            without_target,
            sampled,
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
            Rows::AtMost(most) => Some(most.min(usual)),
        });
        let part = self.source.settled(&self.context, |source| {
            let request = self.roles.request(source);
            let has_labels = self.roles.target.is_some_and(|j| !source.columns()[j].is_numeric());
            let most_classes = match self.supervision.task.into() {
                Task::Regression => 0,
                Task::Auto if !has_labels => FEW_CLASSES,
                _ => MAX_CLASSES,
            };
            let group = self.roles.group.and(request.target).map(|target| target + 1);
            let sampling =
                size.map(|rows| Sampling { rows, seed: self.data.seed, most_classes, group });
            source.load(&request, sampling, &self.context)
        })?;
        self.describe(part.file_rows, part.without_target)?;
        Ok(part)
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

    /// `companions` are the columns that follow the features in the request.
    fn supervise(&self, companions: Vec<Column>, lines: &[u64]) -> Result<Option<Supervision>> {
        let mut companions = companions.into_iter();
        let mut next = |role: Option<usize>| role.and_then(|j| Some((j, companions.next()?)));
        let Some((j, target)) = next(self.roles.target) else {
            return Ok(None);
        };
        let mut supervision = Supervision::new(self.target(j, &target)?);
        if let Some((_, Column::Categorical(groups))) = next(self.roles.group) {
            supervision.groups = Some(groups.codes.to_vec());
        }
        let numbers = |(j, column): (usize, Column), least: f64, rule: &str| {
            let values = match column {
                Column::Categorical(dates) => self.source.times(&dates, j, lines)?,
                Column::Numeric(numbers) => numbers.to_vec(),
                Column::Opaque => Vec::new(),
            };
            match values.iter().position(|&value| value.is_nan() || value < least) {
                Some(row) => bail!("{}: {rule}", self.source.place(lines[row], j)),
                None => Ok(values),
            }
        };
        let folds = self.supervision.cv.unwrap_or(FOLDS);
        supervision.cv = match next(self.roles.time) {
            Some(time) => {
                Cv::Forward { folds, times: numbers(time, f64::MIN, "the time is missing")? }
            }
            None => Cv::Shuffled(folds),
        };
        let weights = next(self.roles.weight)
            .map(|it| numbers(it, 0.0, "a weight must be a number, and not negative"));
        supervision.weights = weights.transpose()?;
        if self.supervision.class_weight.is_some() {
            let has_classes = supervision.target.task() == Task::Classification;
            ensure!(has_classes, "--class-weight needs classes, and the target is a quantity");
            supervision = supervision.with_balanced_classes();
        }
        Ok(Some(supervision))
    }

    fn target(&self, j: usize, column: &Column) -> Result<Target> {
        let (info, task) = (&self.source.columns()[j], self.supervision.task.into());
        let name = print::visible(&info.name);
        if let Column::Categorical(labels) = column
            && task != Task::Classification
            && (task == Task::Regression
                || labels.levels.len() > FEW_CLASSES.max(labels.codes.len() / 3))
        {
            bail!(
                "the target '{name}' holds {}, with {} different values; pass --numeric '{name}' if it is a quantity, or --task classification",
                info.remark.as_deref().unwrap_or("text"),
                readable_count(labels.levels.len()),
            );
        }
        Target::from_column(column, task).with_context(|| format!("cannot predict '{name}'"))
    }
}
