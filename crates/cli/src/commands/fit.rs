//! `featsmith fit`.

mod summary;

use anyhow::{Result, bail, ensure};
use featsmith::generate::Model;
use featsmith::predictor::{Form, PredictorSettings};
use featsmith_report::{Equation, wording};
use serde_json::json;

use crate::arguments::{DataArgs, RecipeArgs, SupervisionArgs};
use crate::job::Rows;
use crate::{Job, choices, evidence, print};

/// The arguments of `featsmith fit`.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    data: DataArgs,
    /// Ridge or logistic regression, or a small tree
    #[arg(long, default_value = "linear", value_parser = choices::model())]
    model: Model,
    /// The most tests on the way to a tree's prediction [default: 4]
    #[arg(long, value_name = "N")]
    max_depth: Option<usize>,
    /// Also train on this many PV-sets, and score that against repeating the rows
    #[arg(long, value_name = "N", default_value_t = 0)]
    sets: usize,
    /// Skip the held-out score, which repeats every step in each fold
    #[arg(long)]
    no_validation: bool,
    #[command(flatten)]
    supervision: SupervisionArgs,
    #[command(flatten)]
    outputs: RecipeArgs,
}

/// Runs the command.
pub fn run(args: Args) -> Result<()> {
    ensure!(
        args.max_depth.is_none() || args.model == Model::Tree,
        "--max-depth needs --model tree"
    );
    let settings = PredictorSettings {
        model: args.model,
        max_depth: args.max_depth.unwrap_or(PredictorSettings::default().max_depth),
        balanced: args.supervision.class_weight.is_some(),
        n_sets: args.sets,
        seed: args.data.seed,
    };
    let mut job = Job::open_supervised(&args.data, &args.outputs, &args.supervision)?;
    let loaded = job.load(Rows::Sampled)?;
    let known = loaded.unbalanced()?;
    if args.sets > 0
        && let Some((j, row)) = first_gap(&loaded.table)
    {
        let (line, name) = (loaded.lines[row], loaded.table.name(j));
        // A column that --after computes has no place in the file.
        let place = job
            .place(line, &name)
            .unwrap_or_else(|_| format!("line {line}, '{}'", print::visible(&name)));
        bail!(
            "{place}: the value is missing, which --sets cannot take; fill it in or drop the row"
        );
    }
    let fitted = settings.fit(&loaded.table, &known, &job.context)?;
    let assess = || settings.assess(&loaded.before, &known, job.after.as_ref(), &job.context);
    let assessment = evidence::unless_failed((!args.no_validation).then(assess))?;
    // With many classes the formulas are long, so they are made only to be used.
    if args.outputs.recipe.is_some() || args.outputs.output.is_some() {
        job.finish(&fitted.recipe()?)?;
    }
    job.report(|| {
        Ok(featsmith_report::predictor(&fitted, job.reported(&loaded)?, assessment.as_ref()))
    })?;

    let model = match &fitted.form {
        Form::Linear(model) => {
            summary::equation(&fitted, &Equation::of(&fitted.encoding.terms, model))
        }
        Form::Tree(rule) => summary::tree(rule, &loaded.table, &known.target),
    };
    if args.data.json {
        let (task, text) = (known.target.task(), Vec::from_iter(model.lines()));
        return print::json(&json!({
            "task": task,
            "model": args.model,
            "text": text,
            "group": job.group_name(),
            "held_out": assessment,
        }));
    }
    let basis = match args.sets {
        0 if fitted.rows < loaded.table.rows() => ", a sample",
        0 => "",
        _ => ", PV-sets included",
    };
    print::line(format!(
        "Fitted {} for {} on {}{basis}.\n\n{model}",
        wording::predictor(&fitted),
        print::visible(job.target_name().unwrap_or_default()),
        print::count(fitted.rows, "row"),
    ))?;
    if let Some(assessment) = &assessment {
        summary::scores(assessment)?;
        evidence::print_folding(&job)?;
    }
    job.remind_to_save();
    Ok(())
}

/// The column and the row of a missing number.
fn first_gap(table: &featsmith::Table) -> Option<(usize, usize)> {
    table.numeric().find_map(|(j, numbers)| Some((j, numbers.iter().position(f64::is_nan)?)))
}
