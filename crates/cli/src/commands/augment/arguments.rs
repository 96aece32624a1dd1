//! The arguments of `featsmith augment`, and the settings and design that they make.

use std::path::PathBuf;

use anyhow::{Result, bail};
use featsmith::augment::{AugmentSettings, Design, Method, Residual, Response, Scope, Segments};
use featsmith::{Column, Table, Target, Task};

use crate::arguments::DataArgs;
use crate::choices::{self, one_of};
use crate::job::Loaded;

/// The arguments of `featsmith augment`.
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Augment training rows only: split off the test rows first.\n`featsmith fit --sets N` shows whether it helps."
)]
pub struct Args {
    #[command(flatten)]
    pub(super) data: DataArgs,
    /// Write the rows and then their PV-sets (.csv, .tsv, either with .gz, or .parquet; - for standard output)
    #[arg(long, short, value_name = "FILE")]
    pub(super) output: PathBuf,
    /// The number of PV-sets
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    pub(super) sets: u32,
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
    pub(super) segment: Option<String>,
    /// Rows that share a value of this column, such as replicates, are held out together
    /// [default: with a target, a column of patients or samples, if there is one]
    #[arg(long, value_name = "COL")]
    pub(super) group: Option<String>,
    /// Treat the rows as independent, even if a column looks like one of patients or samples
    #[arg(long, conflicts_with = "group")]
    pub(super) no_group: bool,
    /// A further quantity to predict beside the target (repeatable)
    #[arg(long, value_name = "COL", requires = "target")]
    pub(super) also_target: Vec<String>,
    /// The kind of prediction; auto takes labels and up to 20 whole numbers for classes
    #[arg(long, default_value = "auto", value_parser = choices::task())]
    pub(super) task: Task,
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
    pub(super) origin: bool,
}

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
    pub(super) fn companions(&self) -> Vec<String> {
        self.segment.iter().chain(&self.group).chain(&self.also_target).cloned().collect()
    }

    pub(super) fn settings(&self) -> AugmentSettings {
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

    pub(super) fn design(&self, loaded: &Loaded) -> Result<Design> {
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
