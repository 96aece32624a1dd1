//! What every learning command does before and after its own step.

mod chain;
mod load;
mod report;
mod roles;
mod subjects;
mod supervise;
mod unused;

use std::io::Write;
use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use featsmith::{Context, Recipe, Table, Task};
use featsmith_io::{Destination, Source, WholeFile};
pub use load::{Loaded, Rows};
use roles::Roles;
use subjects::Seeking;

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
    roles: Roles,
    data: DataArgs,
    outputs: RecipeArgs,
    destination: Option<Destination>,
    supervision: SupervisionArgs,
}

const NEEDS_TARGET: &str = "name the column to predict with --target COL";

impl Job {
    /// Opens the data and checks the outputs, for a command that takes `--target` or `--no-target`.
    pub fn open(data: &DataArgs, outputs: &RecipeArgs) -> Result<Self> {
        let mut job = Self::open_with(data, outputs, &SupervisionArgs::ungrouped(Task::Auto))?;
        job.roles.seeking = Seeking::Numbers;
        Ok(job)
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
        data.report.iter().try_for_each(|path| claims.write(path, "--report"))?;
        let destination = outputs.output.as_deref().map(Destination::new).transpose()?;
        if destination.as_ref().is_some_and(Destination::is_stdout) {
            print::make_way_for_table();
        }
        let context = watch::context(data.jobs)?;
        let after = outputs.after.as_deref().map(files::load_recipe).transpose()?;
        let mut source = data.reading.open(&data.data, &context)?;
        if destination.is_some() || data.report.is_some() {
            source.allow_passes()?;
        }
        let mut roles = Roles::find(&source, data, supervision)?;
        let after = after.map(|after| roles.follow(&after, &mut source)).transpose()?;
        let (data, outputs, supervision) = (data.clone(), outputs.clone(), supervision.clone());
        Ok(Self { context, after, source, roles, data, outputs, destination, supervision })
    }

    /// The target's name as the file spells it.
    pub fn target_name(&self) -> Option<&str> {
        self.roles.target.map(|j| self.source.columns()[j].name.as_str())
    }

    /// Whether the file has a column of this name.
    pub fn has_column(&self, name: &str) -> bool {
        self.source.columns().iter().any(|column| column.name == name)
    }

    /// The name of the column whose rows are held out together.
    pub fn group_name(&self) -> Option<&str> {
        self.roles.group.map(|j| self.source.columns()[j].name.as_str())
    }

    /// How the folds differ from random ones, a sentence for each way.
    pub fn folding(&self) -> Vec<String> {
        let grouped = |name| format!("Rows that share a value of '{name}' are held out together.");
        let forward = |j: usize| {
            let name = &self.source.columns()[j].name;
            format!("Each fold learns from earlier rows, by '{name}'; the first are never scored.")
        };
        self.group_name().map(grouped).into_iter().chain(self.roles.time.map(forward)).collect()
    }

    /// Chains `step` to [`Job::after`], writes the recipe and the table that were asked for, and
    /// returns the whole recipe.
    pub fn finish(&mut self, step: &Recipe) -> Result<Recipe> {
        let whole = self.after.as_ref().map_or(Ok(step.clone()), |after| after.then(step))?;
        let recipe = chain::sparing_text(&whole, &self.source)?;
        // The recipe is drafted first and takes its place last, so that a failure leaves neither.
        let failure = |path: &Path| format!("cannot write {}", path.display());
        let mut draft = None;
        if let Some(path) = &self.outputs.recipe {
            let mut file = WholeFile::create(path).with_context(|| failure(path))?;
            file.write_all(recipe.to_json().as_bytes()).with_context(|| failure(path))?;
            draft = Some((file, path));
        }
        if let Some(destination) = &self.destination {
            let written = self.source.transform(&recipe, destination, &self.context);
            // Whoever closed the pipe has seen enough of the table, and still wants the recipe.
            written.map(drop).or_else(|error| match anyhow::Error::from(error) {
                error if crate::is_closed_pipe(&error) => Ok(()),
                error => Err(error),
            })?;
        }
        if let Some((file, path)) = draft {
            file.commit().with_context(|| failure(path))?;
        }
        Ok(recipe)
    }

    /// Says how to keep the result, if no flag asked for a file.
    pub fn remind_to_save(&self) {
        let files = [&self.outputs.output, &self.outputs.recipe, &self.data.report];
        if files.iter().all(|file| file.is_none()) {
            print::note(
                "Nothing was saved: -o FILE writes the table, and --recipe FILE the recipe.",
            );
        }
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
        let destination = self.destination.as_ref().context("name the output with -o FILE")?;
        self.source.write_rows(source_rows, changed, added, destination, &self.context)?;
        Ok(())
    }
}
