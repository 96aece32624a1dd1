//! `featsmith fit`.

use anyhow::{Result, ensure};
use featsmith::generate::Model;
use featsmith::predictor::{Assessment, Form, Predictor, PredictorSettings, Rule};
use featsmith::{Table, Target};
use featsmith_report::text::significant;
use featsmith_report::{Equation, wording};
use serde_json::json;

use crate::arguments::{DataArgs, RecipeArgs, SupervisionArgs};
use crate::job::Rows;
use crate::{Job, choices, evidence, print};

/// The most terms, and classes' coefficients, that are listed. The recipe has them all.
const MOST_TERMS: usize = 20;
const MOST_CLASSES: usize = 8;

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
        Form::Linear(model) => equation(&fitted, &Equation::of(&fitted.encoding.terms, model)),
        Form::Tree(rule) => tree(rule, &loaded.table, &known.target),
    };
    if args.data.json {
        let (task, text) = (known.target.task(), Vec::from_iter(model.lines()));
        let result =
            json!({"task": task, "model": args.model, "text": text, "held_out": assessment});
        return print::json(&result);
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
    assessment.as_ref().map_or(Ok(()), print_scores)?;
    job.remind_to_save();
    Ok(())
}

fn equation(fitted: &Predictor, equation: &Equation) -> String {
    let outputs = &equation.outputs[..equation.outputs.len().min(MOST_CLASSES)];
    let headings: Vec<String> = match &fitted.classes[..] {
        [] => vec!["coefficient".into()],
        [_, second] => vec![format!("log-odds of {second}")],
        classes => classes[..outputs.len()].to_vec(),
    };
    let header = Vec::from_iter(headings.iter().map(String::as_str).chain(["term"]));
    let terms = equation.terms.iter().take(MOST_TERMS).map(|term| fitted.term_name(term));
    let row = |(at, term): (usize, String)| {
        let numbers = outputs.iter().map(|it| significant(it[at].value, it[at].digits));
        numbers.map(|it| it.replace('−', "-")).chain([term]).collect()
    };
    // An intercept means nothing beside only some of the terms.
    let is_whole = equation.all_terms <= MOST_TERMS;
    let rows = ["1".into()].into_iter().chain(terms).enumerate().skip(usize::from(!is_whole));
    let mut text = print::aligned(&header, rows.map(row));
    if !is_whole {
        let all = print::count(equation.all_terms, "term");
        text += &format!("\n\nThese are the {MOST_TERMS} strongest of {all}.");
    }
    if outputs.len() < equation.outputs.len() {
        text += &format!("\nThese are the first {MOST_CLASSES} classes.");
    }
    text
}

fn tree(rule: &Rule, table: &Table, target: &Target) -> String {
    let mut lines = Vec::new();
    let mut pending = vec![(rule, 0, "always".to_owned())];
    while let Some((rule, depth, mut line)) = pending.pop() {
        match &rule.test {
            Some(test) => {
                let (indent, column) = ("|  ".repeat(depth), table.name(test.term.column));
                let branches = test.branches.iter().zip(wording::conditions(test)).rev();
                pending.extend(branches.map(|(it, condition)| {
                    (it, depth + 1, format!("{indent}if {column} {condition}"))
                }));
            }
            None => {
                let [prediction, rows] = wording::leaf(rule, target);
                line += &format!(" → {prediction} ({rows})");
            }
        }
        if depth > 0 || rule.test.is_none() {
            lines.push(print::visible(&line));
        }
    }
    lines.join("\n")
}

fn print_scores(assessment: &Assessment) -> Result<()> {
    print::line(format!(
        "\nOn held-out rows, with every step repeated in {} of {}:\n",
        print::count(assessment.scores[0].by_fold[0].len(), "fold"),
        print::count(assessment.rows, "row"),
    ))?;
    let measures = assessment.measures.iter().map(|measure| measure.name());
    let header = Vec::from_iter(["trained on"].into_iter().chain(measures));
    print::table(&header, wording::score_rows(assessment))?;
    if !assessment.classes.is_empty() {
        print::line("")?;
        print::table(&["class", "rows", "recall", "precision"], wording::class_rows(assessment))?;
    }
    match wording::comparisons(assessment).join("\n") {
        sentences if sentences.is_empty() => Ok(()),
        sentences => print::line(format!("\n{sentences}")),
    }
}
