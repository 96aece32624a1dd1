//! `featsmith pairs`.

use clap::ValueEnum;
use featsmith::generate::PairsSettings;
use featsmith::recipe::PairOperation;
use serde_json::json;

use crate::arguments::{DataArgs, RecipeArgs};
use crate::job::Rows;
use crate::{Job, print};

/// The arguments of `featsmith pairs`.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    outputs: RecipeArgs,
    /// What to do with each pair, separated by commas
    #[arg(long, value_enum, value_delimiter = ',', default_value = "plus,times,minus,div")]
    operations: Vec<Operation>,
    /// Scale each operand so that its training range is 0 to 1
    #[arg(long)]
    scale: bool,
    /// Also pair numeric columns that have only one or two values
    #[arg(long)]
    all_numeric: bool,
    /// The value where an operation is undefined, as in a division by zero
    #[arg(long, value_name = "NUMBER", default_value_t = 0.0, allow_negative_numbers = true)]
    fill: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, ValueEnum)]
enum Operation {
    Plus,
    Times,
    Minus,
    Div,
    ReverseDiv,
    Min,
    Max,
}

impl Args {
    fn settings(&self) -> PairsSettings {
        let chosen = Operation::value_variants().iter().filter(|it| self.operations.contains(it));
        let operations = chosen.map(|operation| match operation {
            Operation::Plus => PairOperation::Plus,
            Operation::Times => PairOperation::Times,
            Operation::Minus => PairOperation::Minus,
            Operation::Div => PairOperation::Div,
            Operation::ReverseDiv => PairOperation::ReverseDiv,
            Operation::Min => PairOperation::Min,
            Operation::Max => PairOperation::Max,
        });
        PairsSettings {
            determine_numeric_features: !self.all_numeric,
            scale_data: self.scale,
            operations: operations.collect(),
            fill_value: self.fill,
        }
    }
}

/// Runs the command.
pub fn run(args: Args) -> anyhow::Result<()> {
    let mut job = Job::open(&args.data, &args.outputs)?;
    let loaded = job.load(Rows::Sampled)?;
    let table = &loaded.table;
    let recipe = args.settings().fit(table, &job.context)?;
    job.finish(&recipe)?;
    job.report_pairs(&recipe, &loaded)?;
    let (inputs, added) = (table.width(), recipe.width() - table.width());
    if args.data.json {
        return print::json(&json!({"inputs": inputs, "added": added, "outputs": recipe.width()}));
    }
    if added == 0 {
        return print::line(
            "No pairs: that takes two numeric columns with more than two values each.",
        );
    }
    let names = table.names();
    let first: Vec<String> =
        recipe.formulas().skip(inputs).take(4).map(|it| it.name(&names)).collect();
    print::line(format!(
        "Added {} to {}: {}{}",
        print::count(added, "formula"),
        print::count(inputs, "column"),
        print::list(&first, first.len()),
        if added > first.len() { ", …" } else { "" },
    ))?;
    if args.outputs.output.is_none() && args.outputs.recipe.is_none() && args.data.report.is_none()
    {
        print::note("Nothing was saved: -o FILE writes the table, and --recipe FILE the recipe.");
    }
    Ok(())
}
