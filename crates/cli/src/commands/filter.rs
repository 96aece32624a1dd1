//! `featsmith filter`.

use anyhow::{Result, ensure};
use featsmith::Task;
use featsmith::filter::{Batches, Filter, FilterSettings, Keep, Linkage, Method, Strategy};
use serde_json::json;

use crate::arguments::{DataArgs, RecipeArgs, SupervisionArgs};
use crate::choices::{self, one_of};
use crate::job::Rows;
use crate::{Job, print};

/// The most dropped columns that are listed without `--json`.
const LISTED: usize = 50;

/// The arguments of `featsmith filter`.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    outputs: RecipeArgs,
    /// A pair is correlated when its |r| is above this
    #[arg(long, value_name = "R", default_value_t = 0.9, allow_negative_numbers = true)]
    threshold: f64,
    /// The measure of correlation; pearson takes a file of any length
    #[arg(long, default_value = "pearson", value_parser = one_of::<Method>(&["pearson", "spearman", "kendall"]))]
    method: Method,
    /// Drop from the most correlated pair and repeat, keep one column per cluster, or do as R does
    #[arg(long, default_value = "iterative", value_parser = one_of::<Strategy>(&["iterative", "cluster", "step_corr"]))]
    strategy: Strategy,
    /// Which of two correlated columns stays
    #[arg(long, default_value = "least_redundant", value_parser = one_of::<Keep>(&["least_redundant", "target", "most_complete", "most_variable"]))]
    keep: Keep,
    /// Never drop this column (repeatable)
    #[arg(long, value_name = "COL")]
    protect: Vec<String>,
    /// How --strategy cluster forms its clusters
    #[arg(long, default_value = "complete", value_parser = one_of::<Linkage>(&["complete", "average", "single"]))]
    linkage: Linkage,
    /// The fewest shared rows that define a correlation [default: half the rows, from 3 to 10]
    #[arg(long, value_name = "ROWS")]
    min_overlap: Option<usize>,
    /// How --keep target reads the target; auto takes labels and up to 20 whole numbers for classes
    #[arg(long, default_value = "auto", value_parser = choices::task())]
    task: Task,
}

/// Runs the command.
pub fn run(args: Args) -> Result<()> {
    let Args { threshold, method, strategy, keep, linkage, min_overlap, .. } = args;
    let protect = args.protect.clone();
    let settings =
        FilterSettings { threshold, method, strategy, keep, protect, linkage, min_overlap };
    settings.check()?;
    ensure!(keep != Keep::Target || args.data.target.is_some(), "--keep target needs --target COL");
    let supervision = SupervisionArgs::ungrouped(args.task);
    let mut job = Job::open_with(&args.data, &args.outputs, &supervision)?;
    let filter = fit(&mut job, &settings, args.task)?;
    job.finish(&filter.recipe)?;
    job.report_filter(&settings, &filter)?;
    if args.data.json {
        return print_json(&filter);
    }
    print_text(&filter, threshold)?;
    job.remind_to_save();
    Ok(())
}

fn fit(job: &mut Job, settings: &FilterSettings, task: Task) -> Result<Filter> {
    let context = job.context.clone();
    if settings.method != Method::Pearson {
        let loaded = job.load(Rows::All)?;
        let target = loaded.supervision.as_ref().map(|it| &it.target);
        return Ok(settings.fit(&loaded.table, target, &context)?);
    }
    let mut batches = Batches::new(settings, task)?;
    job.stream(|table, target| batches.add(table, target, &context))?;
    Ok(batches.fit(&context)?)
}

fn print_json(filter: &Filter) -> Result<()> {
    let names = &filter.recipe.inputs().names;
    let kept: Vec<_> = filter.kept.iter().map(|&j| &names[j]).collect();
    let dropped = filter.dropped.iter();
    let dropped: Vec<_> = dropped
        .map(|it| json!({"column": names[it.column], "partner": names[it.partner], "r": it.r}))
        .collect();
    print::json(&json!({"kept": kept, "dropped": dropped}))
}

fn print_text(filter: &Filter, threshold: f64) -> Result<()> {
    let names = &filter.recipe.inputs().names;
    let columns = print::count(names.len(), "column");
    if filter.dropped.is_empty() {
        return print::line(format!(
            "Kept all {columns}: none can be dropped for |r| > {threshold}."
        ));
    }
    let count = featsmith::memory::readable_count(filter.dropped.len());
    print::line(format!("Dropped {count} of {columns} for |r| > {threshold}.\n"))?;
    let rows = filter.dropped.iter().take(LISTED).map(|it| {
        let also = if filter.kept.binary_search(&it.partner).is_ok() { "" } else { " (dropped)" };
        vec![names[it.column].clone(), names[it.partner].clone() + also, format!("{:.4}", it.r)]
    });
    print::table(&["dropped", "correlated with", "r"], rows)?;
    if filter.dropped.len() > LISTED {
        print::line(format!("These are the first {LISTED}; --json lists all."))?;
    }
    Ok(())
}
