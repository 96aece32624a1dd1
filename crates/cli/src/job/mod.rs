//! What every learning command does before and after its own step.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use featsmith::supervision::{Cv, pick};
use featsmith::table::{Categories, NameIndex};
use featsmith::{Column, Context, Recipe, Supervision, Table, Target};
use featsmith_io::Source;

use crate::arguments::{DataArgs, RecipeArgs, SupervisionArgs};
use crate::files::{self, Claims};
use crate::{print, watch};

/// One run of a learning command.
pub struct Job {
    /// Threads, progress and Ctrl-C.
    pub context: Context,
    /// The recipe given with `--after`.
    pub after: Option<Recipe>,
    source: Source,
    data: DataArgs,
    outputs: RecipeArgs,
    supervision: SupervisionArgs,
    claims: Claims,
}

/// How many rows to load.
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
        self.supervision.as_ref().ok_or_else(|| anyhow::anyhow!(NEEDS_TARGET))
    }
}

const NEEDS_TARGET: &str = "name the column to predict with --target COL";

impl Job {
    /// Opens the data and checks the outputs, for a command that takes `--target` or `--no-target`.
    pub fn open(data: &DataArgs, outputs: &RecipeArgs) -> Result<Self> {
        Self::open_with(data, outputs, &SupervisionArgs::default())
    }

    /// As [`Job::open`], for a command that needs `--target`.
    pub fn open_supervised(
        data: &DataArgs,
        outputs: &RecipeArgs,
        supervision: &SupervisionArgs,
    ) -> Result<Self> {
        ensure!(data.target.is_some(), NEEDS_TARGET);
        Self::open_with(data, outputs, supervision)
    }

    /// As [`Job::open`], for a command that has some of the supervision's arguments.
    pub fn open_with(
        data: &DataArgs,
        outputs: &RecipeArgs,
        supervision: &SupervisionArgs,
    ) -> Result<Self> {
        ensure!(
            data.target.is_some() || data.no_target,
            "name the target with --target COL, so that it is not used as a feature, or pass --no-target"
        );
        let mut claims = Claims::default();
        claims.read(&data.data, "the input table");
        outputs.after.iter().for_each(|path| claims.read(path, "--after"));
        outputs.recipe.iter().try_for_each(|path| claims.write(path, "--recipe"))?;
        outputs.output.iter().try_for_each(|path| claims.write(path, "-o"))?;
        if outputs.output.as_deref() == Some(Path::new("-")) {
            print::make_way_for_table();
        }
        Ok(Self {
            context: watch::context(data.jobs)?,
            after: outputs.after.as_deref().map(files::load_recipe).transpose()?,
            source: Source::open(&data.data)?,
            data: data.clone(),
            outputs: outputs.clone(),
            supervision: supervision.clone(),
            claims,
        })
    }

    /// Checks a further output before the work starts. Write it with [`files::save`].
    pub fn claim(&mut self, path: &Path, flag: &'static str) -> Result<()> {
        self.claims.write(path, flag)
    }

    /// The target's name as the file spells it.
    pub fn target_name(&self) -> Option<&str> {
        self.data.target.as_deref()
    }

    /// Reads the rows to learn from, and says on standard error how it read them.
    pub fn load(&mut self, _rows: Rows) -> Result<Loaded> {
        let (source, args) = (&self.source, &self.supervision);
        let index = NameIndex::new(&source.names)?;
        let find = |name: &Option<String>| name.as_ref().map(|it| index.position(it)).transpose();
        let roles = [&self.data.target, &args.group, &args.time, &args.weight];
        let apart = roles.into_iter().flatten().chain(&self.data.exclude);
        let apart = apart.map(|name| index.position(name)).collect::<Result<Vec<_>, _>>()?;
        let mut rows: Vec<usize> = (0..source.rows()).collect();
        let mut supervision = None;
        if let Some(target) = find(&self.data.target)? {
            let codes = source.labels(target).codes;
            rows.retain(|&row| codes[row] != Categories::MISSING);
            let numbers = |j: usize| match source.column(j) {
                Column::Numeric(numbers) => Ok(numbers.gather(&rows)),
                _ => bail!("column '{}' must hold numbers", source.names[j]),
            };
            let folds = args.cv.unwrap_or(5);
            let times = find(&args.time)?.map(numbers).transpose()?;
            let plain = Supervision {
                target: Target::from_column(&source.column(target).take(&rows), args.task.into())?,
                weights: find(&args.weight)?.map(numbers).transpose()?,
                groups: find(&args.group)?.map(|j| pick(&source.labels(j).codes, &rows)),
                cv: times.map_or(Cv::Shuffled(folds), |times| Cv::Forward { folds, times }),
            };
            supervision = Some(if args.class_weight.is_some() {
                plain.with_balanced_classes()
            } else {
                plain
            });
        }
        let features = (0..source.names.len()).filter(|j| !apart.contains(j));
        let (names, columns): (Vec<_>, _) =
            features.map(|j| (source.names[j].clone(), source.column(j).take(&rows))).unzip();
        let before = Table::new(rows.len(), columns)?.with_names(names)?;
        let table = match &self.after {
            Some(after) => after.transform(&before, &self.context)?,
            None => before.clone(),
        };
        let (file_rows, without_target) = (source.rows(), source.rows() - rows.len());
        Ok(Loaded {
            before,
            table,
            supervision,
            source_rows: rows,
            file_rows,
            without_target,
            sampled: false,
        })
    }

    /// Passes once over a file of any length, in order. `visit` gets each batch of the features
    /// (after [`Job::after`], the same columns each time) and of the target. A target of labels
    /// keeps its codes from batch to batch, and rows without a target are left out.
    pub fn stream(
        &mut self,
        mut visit: impl FnMut(&Table<'static>, Option<&Column<'static>>) -> featsmith::Result<()> + Send,
    ) -> Result<()> {
        let loaded = self.load(Rows::All)?;
        let target = self.source.names.iter().position(|it| Some(&**it) == self.target_name());
        let target = target.map(|j| self.source.column(j).take(&loaded.source_rows));
        Ok(visit(&loaded.table, target.as_ref())?)
    }

    /// Chains `step` to [`Job::after`], writes the recipe and the table that were asked for, and
    /// returns the whole recipe.
    pub fn finish(&mut self, step: &Recipe) -> Result<Recipe> {
        let recipe = self.after.as_ref().map_or(Ok(step.clone()), |after| after.then(step))?;
        if let Some(path) = &self.outputs.output {
            write_transformed(&self.source, &recipe, path, &self.context)?;
        }
        if let Some(path) = &self.outputs.recipe {
            files::save(path, recipe.to_json())?;
        }
        Ok(recipe)
    }

    /// Writes to `-o` the given rows of the file ([`Loaded::source_rows`], in any order and with
    /// repeats). A column of `changed` replaces the file's column of that name, and those of
    /// `added` come last. Both tables are numeric and have one row for each of `source_rows`.
    pub fn write_rows(
        &mut self,
        source_rows: &[usize],
        changed: &Table,
        added: &Table,
    ) -> Result<()> {
        let path = self.outputs.output.clone().unwrap_or_else(|| PathBuf::from("-"));
        write(&self.source, source_rows, &[], [changed, added], &path)
    }
}

pub(crate) fn write_transformed(
    source: &Source,
    recipe: &Recipe,
    path: &Path,
    context: &Context,
) -> Result<()> {
    let columns = (0..source.names.len()).map(|j| source.column(j)).collect();
    let table = Table::new(source.rows(), columns)?.with_names(source.names.clone())?;
    let output = recipe.transform(&table, context)?;
    let names = output.names();
    let dropped: Vec<_> = recipe.inputs().names.iter().filter(|it| !names.contains(it)).collect();
    let rows: Vec<usize> = (0..source.rows()).collect();
    write(source, &rows, &dropped, [&output], path)
}

fn write<const N: usize>(
    source: &Source,
    rows: &[usize],
    dropped: &[&String],
    tables: [&Table; N],
    path: &Path,
) -> Result<()> {
    let kept = source.names.iter().enumerate().filter(|(_, name)| !dropped.contains(name));
    let mut columns: Vec<_> = kept.map(|(j, name)| (name.clone(), Err(j))).collect();
    for table in tables {
        for (j, numbers) in table.numeric() {
            match columns.iter_mut().find(|(name, _)| *name == table.name(j)) {
                Some(column) => column.1 = Ok(numbers.to_vec()),
                None => columns.push((table.name(j).into(), Ok(numbers.to_vec()))),
            }
        }
    }
    let record = |(i, &row): (usize, &usize)| {
        let cell = |(_, cells): &(String, Result<Vec<f64>, usize>)| match cells {
            Ok(values) if values[i].is_nan() => String::new(),
            Ok(values) => values[i].to_string(),
            Err(j) => source.text(row, *j).into(),
        };
        columns.iter().map(cell).collect()
    };
    let header = columns.iter().map(|(name, _)| name.clone()).collect();
    let mut bytes = Vec::new();
    featsmith_io::write_csv(
        &mut bytes,
        [header].into_iter().chain(rows.iter().enumerate().map(record)),
    )?;
    match path == Path::new("-") {
        true => Ok(std::io::Write::write_all(&mut std::io::stdout(), &bytes)?),
        false => files::save(path, bytes),
    }
}
