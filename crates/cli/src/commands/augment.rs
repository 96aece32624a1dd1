//! `featsmith augment`.

mod arguments;

use anyhow::{Result, bail};
pub use arguments::Args;
use featsmith::augment::{Method, Summary};
use featsmith::subjects::ORIGIN;
use featsmith::supervision::pick;
use featsmith::table::Categories;
use featsmith::{Column, Table, Task};
use featsmith_report::Augmentation;
use serde_json::json;

use crate::arguments::{RecipeArgs, SupervisionArgs};
use crate::job::{Loaded, Rows};
use crate::{Job, print};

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
    let origin = origin(&args, &job, &loaded.table, &sources)?;
    job.write_rows(&sources, &changed, &origin)?;
    let (rows, sets) = (loaded.table.rows(), args.sets as usize);
    let made = Augmentation { table: &augmented, rows, sets, summary: &summary };
    job.report(|| Ok(featsmith_report::augmentation(made)?))?;
    print_summary(&args, &loaded, &summary)
}

/// The columns that `--origin` adds.
fn origin(args: &Args, job: &Job, table: &Table, sources: &[usize]) -> Result<Table<'static>> {
    if !args.origin {
        return Ok(Table::new(sources.len(), Vec::new())?);
    }
    if let Some(name) = ORIGIN.into_iter().find(|name| job.has_column(name)) {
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
