//! `featsmith augment`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use featsmith::augment::Summary;
use featsmith::augment::{AugmentSettings, Design, Method, Residual, Response, Scope, Segments};
use featsmith::supervision::pick;
use featsmith::table::Categories;
use featsmith::{Column, Table, Target, Task};
use featsmith_report::Augmentation;
use serde_json::json;

use crate::arguments::{DataArgs, RecipeArgs, SupervisionArgs};
use crate::choices::{self, one_of};
use crate::job::{Loaded, Rows};
use crate::{Job, print};

/// The arguments of `featsmith augment`.
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Augment training rows only: split off the test rows first.\n`featsmith fit --sets N` shows whether it helps."
)]
pub struct Args {
    #[command(flatten)]
    data: DataArgs,
    /// Write the rows and then their PV-sets (.csv, .tsv, either with .gz, or .parquet; - for standard output)
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// The number of PV-sets
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    sets: u32,
    /// The model; auto is pls with a target and else pca, which fits one for each class
    #[arg(long, default_value = "auto", value_parser = one_of::<Method>(&["auto", "pls", "pcr", "pca"]))]
    method: Method,
    /// The number of components [default: chosen by cross-validation]
    #[arg(long, value_name = "N")]
    components: Option<usize>,
    /// The segments: a number of random ones, loo, or venetian:N
    #[arg(long, value_name = "SEGMENTS", default_value = "4", value_parser = segments)]
    cv: Segments,
    /// Take each row's segment from this column
    #[arg(long, value_name = "COL", conflicts_with = "cv")]
    segment: Option<String>,
    /// Rows that share a value of this column, such as replicates, are held out together
    /// [default: with a target, a column of patients or samples, if there is one]
    #[arg(long, value_name = "COL")]
    group: Option<String>,
    /// Treat the rows as independent, even if a column looks like one of patients or samples
    #[arg(long, conflicts_with = "group")]
    no_group: bool,
    /// A further quantity to predict beside the target (repeatable)
    #[arg(long, value_name = "COL", requires = "target")]
    also_target: Vec<String>,
    /// The kind of prediction; auto takes labels and up to 20 whole numbers for classes
    #[arg(long, default_value = "auto", value_parser = choices::task())]
    task: Task,
    /// The direction of residuals
    #[arg(long, default_value = "auto", value_parser = one_of::<Residual>(&["auto", "own", "mix", "paper"]))]
    residual: Residual,
    /// Whose statistics centre and scale a local model
    #[arg(long, default_value = "global", value_parser = one_of::<Scope>(&["global", "local"]))]
    scope: Scope,
    /// Do not subtract column means
    #[arg(long)]
    no_center: bool,
    /// Do not divide by column standard deviations
    #[arg(long)]
    no_scale: bool,
    /// Also perturb numeric columns that have only two values
    #[arg(long)]
    perturb_binary: bool,
    /// Add the columns pv_source (the source row, from 0) and pv_set (0 for the originals)
    #[arg(long)]
    origin: bool,
}

const ORIGIN: [&str; 2] = ["pv_source", "pv_set"];

fn segments(text: &str) -> Result<Segments, &'static str> {
    let count = |text: &str| text.parse().map_err(|_| "expected a number, loo or venetian:N");
    match text.strip_prefix("venetian:") {
        Some(rest) => count(rest).map(Segments::Venetian),
        None if text == "loo" => Ok(Segments::LeaveOneOut),
        None => count(text).map(Segments::Random),
    }
}

impl Args {
    /// The columns that are loaded with the features but only describe the rows.
    fn companions(&self) -> Vec<String> {
        self.segment.iter().chain(&self.group).chain(&self.also_target).cloned().collect()
    }

    fn settings(&self) -> AugmentSettings {
        AugmentSettings {
            method: self.method,
            n_components: self.components,
            n_sets: self.sets as usize,
            center: !self.no_center,
            scale: !self.no_scale,
            scope: self.scope,
            residual: self.residual,
            perturb_binary: self.perturb_binary,
            carry: self.companions(),
            seed: self.data.seed,
        }
    }

    fn design(&self, loaded: &Loaded) -> Result<Design> {
        let table = &loaded.table;
        let target = loaded.supervision.as_ref().map(|it| it.target.clone());
        let mut response = target.map(Response::from).unwrap_or_default();
        for j in table.positions(&self.also_target)? {
            let Response::Quantities(columns) = &mut response else {
                bail!("--also-target needs quantities, and the target holds classes");
            };
            if let Target::Quantity(values) =
                Target::from_column(&table.columns()[j], Task::Regression)
                    .map_err(|cause| anyhow::anyhow!("--also-target {}: {cause}", table.name(j)))?
            {
                columns.push(values);
            }
        }
        let labels = |name: &Option<String>| name.as_ref().map(|it| labels(table, it)).transpose();
        let segments = labels(&self.segment)?.map_or(self.cv.clone(), Segments::Given);
        let found = loaded.supervision.as_ref().and_then(|it| it.groups.clone());
        Ok(Design { response, segments, groups: labels(&self.group)?.or(found) })
    }
}

/// A code for each row's value in this column; the codes of numbers keep their order.
fn labels(table: &Table, name: &str) -> Result<Vec<u32>> {
    Ok(match &table.columns()[table.positions(&[name])?[0]] {
        Column::Categorical(categories) => categories.codes.to_vec(),
        Column::Numeric(numbers) => {
            let mut sorted = numbers.to_vec();
            sorted.sort_unstable_by(f64::total_cmp);
            let code = |value: f64| sorted.partition_point(|&other| other < value) as u32;
            numbers.iter().map(code).collect()
        }
        Column::Opaque => bail!("column '{name}' must hold numbers or text"),
    })
}

/// Names the line of the first value that is needed and missing.
fn refuse_missing(args: &Args, job: &Job, loaded: &Loaded) -> Result<()> {
    if let Some((line, target)) = loaded.first_without_target.zip(job.target_name()) {
        bail!("{}: the target is missing; fill it in or drop the row", job.place(line, target)?);
    }
    let companions = args.companions();
    for (name, column) in loaded.table.names().iter().zip(loaded.table.columns()) {
        let is_companion = companions.contains(name);
        let row = match column {
            Column::Numeric(numbers) => numbers.iter().position(f64::is_nan),
            Column::Categorical(labels) if is_companion => {
                labels.codes.iter().position(|&code| code == Categories::MISSING)
            }
            _ => None,
        };
        if let Some(row) = row {
            let place = job.place(loaded.lines[row], name)?;
            let carry = if is_companion { "" } else { ", or carry the column with --exclude COL" };
            bail!("{place}: the value is missing; fill it in or drop the row{carry}");
        }
    }
    Ok(())
}

/// Runs the command.
pub fn run(mut args: Args) -> Result<()> {
    let outputs = RecipeArgs { output: Some(args.output.clone()), ..RecipeArgs::default() };
    let task = match args.task {
        Task::Auto if !args.also_target.is_empty() => Task::Regression,
        task => task,
    };
    let no_group = args.no_group || args.group.is_some() || args.segment.is_some();
    let supervision = SupervisionArgs { task, no_group, ..SupervisionArgs::default() };
    let mut job = Job::open_with(&args.data, &outputs, &supervision)?;
    let segment = args.segment.iter_mut().map(|name| (name, "--segment"));
    let group = args.group.iter_mut().map(|name| (name, "--group"));
    let targets = args.also_target.iter_mut().map(|name| (name, "--also-target"));
    for (name, flag) in segment.chain(group).chain(targets) {
        *name = job.include(name, flag)?;
    }
    let loaded = job.load(Rows::All)?;
    refuse_missing(&args, &job, &loaded)?;
    let augmenter = args.settings().fit(&loaded.table, &args.design(&loaded)?, &job.context)?;
    let (augmented, summary) = augmenter.resample(&job.context)?;

    let names: Vec<String> = summary.perturbed.iter().map(|&j| augmented.name(j).into()).collect();
    let columns = summary.perturbed.iter().map(|&j| augmented.columns()[j].clone()).collect();
    let changed = Table::new(augmented.rows(), columns)?.with_names(names)?;
    let sources = pick(&loaded.source_rows, &augmenter.sources());
    job.write_rows(&sources, &changed, &origin(&args, &loaded.table, &sources)?)?;
    let (rows, sets) = (loaded.table.rows(), args.sets as usize);
    let made = Augmentation { table: &augmented, rows, sets, summary: &summary };
    job.report(|| Ok(featsmith_report::augmentation(made)?))?;
    print_summary(&args, &loaded, &summary)
}

/// The columns that `--origin` adds.
fn origin(args: &Args, table: &Table, sources: &[usize]) -> Result<Table<'static>> {
    if !args.origin {
        return Ok(Table::new(sources.len(), Vec::new())?);
    }
    let names = table.names();
    let mut names = names.iter().chain(&args.data.exclude).chain(&args.data.target);
    if let Some(name) = names.find(|name| ORIGIN.contains(&name.as_str())) {
        bail!("--origin would replace the column '{name}'; rename it");
    }
    let sets = (0..sources.len()).map(|row| (row / table.rows()) as f64).collect();
    let sources = sources.iter().map(|&row| row as f64).collect();
    Ok(Table::from_numbers(ORIGIN.into_iter().zip([sources, sets]))?)
}

fn print_summary(args: &Args, loaded: &Loaded, summary: &Summary) -> Result<()> {
    let (table, sets) = (&loaded.table, args.sets as usize);
    let task = loaded.supervision.as_ref().map(|supervision| supervision.target.task());
    let carried = (0..table.width()).filter(|j| summary.perturbed.binary_search(j).is_err());
    let carried: Vec<_> = carried.map(|j| table.name(j)).collect();
    summary.notes.iter().for_each(|note| print::note(format!("note: {}", print::visible(note))));
    if args.data.json {
        return print::json(&json!({
            "rows": table.rows(),
            "sets": sets,
            "rows_written": table.rows() * (sets + 1),
            "task": task,
            "method": summary.method,
            "per_class": summary.per_class,
            "components": summary.n_components,
            "segments": summary.d.len(),
            "carried": carried,
            "errors": summary.errors,
            "d": summary.d,
            "notes": summary.notes,
        }));
    }
    print::line(format!(
        "Wrote {} and {}: {} in all.",
        print::count(table.rows(), "row"),
        print::count(sets, "PV-set"),
        print::count(table.rows() * (sets + 1), "row"),
    ))?;
    print::line(format!(
        "Model: {}{}, {}, {}.",
        summary.method,
        match task {
            _ if summary.per_class => " per class",
            _ if summary.method == Method::Pca => "",
            Some(Task::Classification) => " for classification",
            _ => " for regression",
        },
        print::count(summary.n_components, "component"),
        print::count(summary.d.len(), "segment"),
    ))?;
    if !carried.is_empty() {
        print::line(format!("Carried from the source row: {}", print::list(&carried, 8)))?;
    }
    Ok(())
}
