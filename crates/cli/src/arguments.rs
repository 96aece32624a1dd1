//! Groups of arguments that commands share, through `#[command(flatten)]`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use featsmith::Task;
use featsmith::models::Measure;

use crate::choices;
use crate::reading::ReadArgs;

/// What every learning command takes.
#[derive(Debug, Clone, Args)]
pub struct DataArgs {
    /// The table: CSV or TSV (also gzipped), Parquet or Excel; - for standard input
    pub data: PathBuf,
    /// The column to predict; it is never used as a feature
    #[arg(long, short, value_name = "COL")]
    pub target: Option<String>,
    /// Say that the table has no target column
    #[arg(long, conflicts_with = "target")]
    pub no_target: bool,
    /// Do not learn from this column; it still travels to the output (repeatable)
    #[arg(long, value_name = "COL")]
    pub exclude: Vec<String>,
    /// Write a report: one HTML page that works offline
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    /// The seed of everything random
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
    /// The number of threads [default: all cores]
    #[arg(long, short, value_name = "N", allow_negative_numbers = true)]
    pub jobs: Option<i64>,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
    /// Learn from a uniform sample of this many rows [default: a million at most, and fewer of a
    /// wide table, for search, select, fit and pairs]
    #[arg(long, value_name = "N")]
    pub sample: Option<NonZeroUsize>,
    /// How to read the table.
    #[command(flatten)]
    pub reading: ReadArgs,
}

/// What the commands that learn a recipe take.
#[derive(Debug, Clone, Default, Args)]
pub struct RecipeArgs {
    /// Save the recipe, for `apply`, `show` and --after
    #[arg(long, value_name = "FILE")]
    pub recipe: Option<PathBuf>,
    /// Write the transformed table (.csv, .tsv, either with .gz, or .parquet; - for standard output)
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Apply this recipe first, and chain the new step to it
    #[arg(long, value_name = "RECIPE")]
    pub after: Option<PathBuf>,
}

/// What the commands that learn from a target take.
#[derive(Debug, Clone, Default, Args)]
pub struct SupervisionArgs {
    /// The kind of prediction; auto takes labels and up to 20 whole numbers for classes
    #[arg(long, default_value = "auto", value_parser = choices::task())]
    pub task: Task,
    /// Rows that share a value of this column are never split between training and testing
    /// [default: a column of patients or samples, if there is one]
    #[arg(long, value_name = "COL")]
    pub group: Option<String>,
    /// Treat the rows as independent, even if a column looks like one of patients or samples
    #[arg(long, conflicts_with = "group")]
    pub no_group: bool,
    /// Validate on later rows only, by this column of numbers or dates
    #[arg(long, value_name = "COL")]
    pub time: Option<String>,
    /// The column that says how much each row counts
    #[arg(long, value_name = "COL")]
    pub weight: Option<String>,
    /// Make every class count the same
    #[arg(long, value_enum, value_name = "RULE")]
    pub class_weight: Option<ClassWeight>,
    /// The number of cross-validation folds [default: 5]
    #[arg(long, value_name = "FOLDS")]
    pub cv: Option<usize>,
}

impl SupervisionArgs {
    /// For a command that reads a target but makes no folds.
    pub fn ungrouped(task: Task) -> Self {
        Self { task, no_group: true, ..Self::default() }
    }

    /// A measure of quantities makes the task regression, whatever the target's values.
    pub fn measured_by(&self, measure: Option<Measure>) -> Self {
        match (self.task, measure) {
            (Task::Auto, Some(Measure::R2 | Measure::Rmse)) => {
                Self { task: Task::Regression, ..self.clone() }
            }
            _ => self.clone(),
        }
    }

    /// The number of folds.
    pub fn folds(&self) -> usize {
        self.cv.unwrap_or(5)
    }

    /// The shares of a time limit for the step itself and for each fold of its validation.
    pub fn time_shares(&self, validates: bool, threads: usize) -> (f64, f64) {
        let own = if validates { 0.5 } else { 1.0 };
        (own, own / self.folds().div_ceil(threads) as f64)
    }
}

/// The values of `--class-weight`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
#[allow(missing_docs, reason = "clap would print it")]
pub enum ClassWeight {
    Balanced,
}
