//! `featsmith pairs`.

use featsmith::generate::PairsSettings;
use featsmith::recipe::PairOperation;
use serde_json::json;

use crate::arguments::{DataArgs, RecipeArgs};
use crate::choices::one_of;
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
    #[arg(long, value_name = "NAMES", value_delimiter = ',', default_value = "plus,times,minus,div", value_parser = one_of::<PairOperation>(OPERATORS))]
    operators: Vec<PairOperation>,
    /// Scale each operand so that its training range is 0 to 1
    #[arg(long)]
    scale: bool,
    /// Also pair numeric columns that have only one or two values
    #[arg(long)]
    all_numeric: bool,
    /// The value where an operation is undefined, as in a division by zero
    #[arg(long, value_name = "NUMBER", default_value_t = 0.0, allow_negative_numbers = true)]
    fill_value: f64,
}

const OPERATORS: &[&str] = &["plus", "times", "minus", "div", "reverse_div", "min", "max"];

impl Args {
    fn settings(&self) -> PairsSettings {
        // The outputs come in the same order however the operators were listed.
        let mut operators = self.operators.clone();
        operators.sort_by_key(|&operation| operation as usize);
        operators.dedup();
        PairsSettings {
            determine_numeric_features: !self.all_numeric,
            scale_data: self.scale,
            operators,
            fill_value: self.fill_value,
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
        let kind = if args.all_numeric { "" } else { " with more than two values each" };
        return print::line(format!("No pairs: that takes two numeric columns{kind}."));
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
    job.remind_to_save();
    Ok(())
}
