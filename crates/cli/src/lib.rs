//! The `featsmith` command.
//!
//! A learning command flattens the groups in `arguments`, opens a `Job`, fits its step to what the
//! job loads, prints with `print`, and hands the recipe back to the job.

mod arguments;
mod choices;
mod commands;
mod evidence;
mod files;
mod job;
mod print;
mod reading;
mod watch;

use std::ffi::OsString;
use std::io::ErrorKind;
use std::panic::{self, AssertUnwindSafe};

use clap::{CommandFactory, Parser};
use commands::{apply, augment, filter, fit, pairs, search, select, show};
use job::Job;

/// Interpretable feature engineering for tables.
#[derive(Debug, Parser)]
#[command(name = "featsmith", bin_name = "featsmith", version)]
#[command(after_help = "Start with: featsmith search data.csv --target COLUMN")]
enum Command {
    /// Find readable formulas that make a simple model better
    Search(search::Args),
    /// Add the sum, product, difference and ratio of every pair of columns
    Pairs(pairs::Args),
    /// Drop columns that are highly correlated with others
    Filter(filter::Args),
    /// Choose the few columns that predict the target best
    Select(select::Args),
    /// Fit a linear model or a small tree, score it on held-out rows, and make it a recipe
    Fit(fit::Args),
    /// Add rows to a small collinear table, by Procrustes cross-validation
    Augment(augment::Args),
    /// Transform a table with a saved recipe
    Apply(apply::Args),
    /// Explain a saved recipe
    Show(show::Args),
}

/// Runs the command line `args`, which begins with the program's name, and returns the exit code:
/// 0 for success, 1 for a failure and 2 for wrong usage. Ctrl-C ends the process with 130.
pub fn run(args: impl IntoIterator<Item = OsString>) -> u8 {
    let command = match Command::try_parse_from(args) {
        Ok(command) => command,
        Err(usage) => {
            drop(usage.print());
            return usage.exit_code() as u8;
        }
    };
    // A damaged file can make a library panic, and that is an error like any other.
    panic::set_hook(Box::new(|fault| {
        let cause = fault.payload_as_str().unwrap_or("unknown cause");
        print::note(format!("error: an input is damaged, or featsmith has a fault: {cause}"));
    }));
    let execute = || match command {
        Command::Search(args) => search::run(args),
        Command::Pairs(args) => pairs::run(args),
        Command::Filter(args) => filter::run(args),
        Command::Select(args) => select::run(args),
        Command::Fit(args) => fit::run(args),
        Command::Augment(args) => augment::run(args),
        Command::Apply(args) => apply::run(args),
        Command::Show(args) => show::run(args),
    };
    let Ok(outcome) = panic::catch_unwind(AssertUnwindSafe(execute)) else {
        return 1;
    };
    watch::clear();
    match outcome {
        Ok(()) => 0,
        Err(error) if is_closed_pipe(&error) => 0,
        Err(error) => {
            print::note(format!(
                "error: {}",
                by_flag(&error).unwrap_or_else(|| format!("{error:#}"))
            ));
            1
        }
    }
}

/// The message of a setting that breaks its rule, with the setting called by its flag.
fn by_flag(error: &anyhow::Error) -> Option<String> {
    let featsmith::Error::Setting { name, rule, value } = error.downcast_ref()? else {
        return None;
    };
    let (whole, command) = (name.replace('_', "-"), Command::command());
    let flags = command.get_subcommands().flat_map(|it| it.get_arguments());
    let is_same = |flag: &&str| whole.trim_start_matches("n-") == flag.trim_start_matches("n-");
    let flag = flags.filter_map(|it| it.get_long()).find(is_same);
    let flag = flag.or((whole == "sample-size").then_some("sample"))?;
    Some(format!("--{flag} must be {rule}, got {value}"))
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<std::io::Error>());
    causes.any(|cause| cause.kind() == ErrorKind::BrokenPipe)
}
