//! `featsmith search`.

use anyhow::Result;
use clap::ValueEnum;
use featsmith::evidence::{Evidence, Learner, SMALL_TREE_DEPTH, Trial};
use featsmith::generate::{MAX_NODES, Model, Operator, Search, SearchSettings};
use featsmith::memory::readable_count;
use featsmith::{Recipe, Target};
use featsmith_report::{Data, Formulas};
use serde::Serialize;
use serde_json::json;

use crate::arguments::{DataArgs, RecipeArgs, SupervisionArgs};
use crate::job::Rows;
use crate::{Job, print};

/// The arguments of `featsmith search`.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    data: DataArgs,
    /// The kind of model that the formulas are for
    #[arg(long, value_enum, default_value = "linear")]
    model: ModelArg,
    /// The most formulas to return
    #[arg(long, value_name = "N", default_value_t = SearchSettings::default().max_features)]
    max_features: usize,
    /// Trade time for depth: 0 tries only simple formulas, 10 takes about ten times as long
    #[arg(long, value_name = "NUMBER", default_value_t = 1.0)]
    effort: f64,
    /// The operators allowed, separated by commas
    /// [default: plus,minus,times,div,min,max,square,cube,sqrt,log,exp,abs]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    operators: Option<Vec<Operator>>,
    /// The most columns, constants and operators in one formula
    #[arg(long, value_name = "N", default_value_t = MAX_NODES)]
    max_nodes: usize,
    /// A formula of your own to keep and build on (repeatable)
    #[arg(long, value_name = "FORMULA", allow_hyphen_values = true)]
    start_from: Vec<String>,
    /// Leave formulas unbounded, although one wild row can then wreck a model
    #[arg(long)]
    no_bounds: bool,
    /// Stop each search after this long; cross-validation runs one more search for each fold
    #[arg(long, value_name = "SECONDS")]
    time_limit: Option<f64>,
    /// Skip the cross-validation that shows whether the formulas help
    #[arg(long)]
    no_evidence: bool,
    #[command(flatten)]
    supervision: SupervisionArgs,
    #[command(flatten)]
    outputs: RecipeArgs,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum ModelArg {
    Linear,
    Tree,
}

impl Args {
    fn settings(&self) -> SearchSettings {
        let defaults = SearchSettings::default();
        SearchSettings {
            model: match self.model {
                ModelArg::Linear => Model::Linear,
                ModelArg::Tree => Model::Tree,
            },
            max_features: self.max_features,
            effort: self.effort,
            operators: self.operators.clone().unwrap_or(defaults.operators),
            max_nodes: self.max_nodes,
            start_from: self.start_from.clone(),
            bounds: !self.no_bounds,
            time_limit: self.time_limit,
            seed: self.data.seed,
            ..defaults
        }
    }
}

/// One formula as it is shown.
#[derive(Serialize)]
struct Shown {
    name: String,
    full_form: String,
    gain: Option<f64>,
    /// The number of folds whose own search found it too.
    folds: Option<usize>,
}

/// Runs the command.
pub fn run(args: Args) -> Result<()> {
    let settings = args.settings();
    let mut job = Job::open_supervised(&args.data, &args.outputs, &args.supervision)?;
    let loaded = job.load(Rows::Sampled)?;
    let supervision = loaded.supervised()?;
    let search = settings.fit(&loaded.table, supervision, &job.context)?;
    let trial = Trial {
        model: settings.model,
        measure: None,
        earlier: job.after.as_ref(),
        seed: settings.seed,
    };
    let learn: Learner = &|table, known, context| Ok(settings.fit(table, known, context)?.recipe);
    let evidence =
        (!args.no_evidence).then(|| trial.run(&loaded.before, supervision, learn, &job.context));
    let evidence = evidence.transpose()?;
    let recipe = job.finish(&search.recipe)?;
    job.report(|| {
        let gains = search.found.iter().map(|found| found.gain).collect();
        let found =
            Formulas { recipe: &recipe, gains, model: settings.model, cut_short: search.cut_short };
        let data = Data { table: &loaded.before, ..job.reported(&loaded)? };
        Ok(featsmith_report::search(&found, data, &evidence.clone().into(), &job.context)?)
    })?;
    let formulas = shown(&search, &recipe, evidence.as_ref());

    if args.data.json {
        let means = evidence.as_ref().map(|it| it.means(|outcome| outcome.score));
        return print::json(&json!({
            "task": search.task,
            "model": settings.model,
            "rows_searched": search.rows,
            "cut_short": search.cut_short,
            "formulas": formulas,
            "before": means.map(|(before, _)| before),
            "after": means.map(|(_, after)| after),
            "evidence": evidence,
        }));
    }
    let task = match &supervision.target {
        Target::Quantity(_) => "regression".into(),
        Target::Classes { labels, .. } => format!("classification, {} classes", labels.len()),
    };
    let target = print::visible(job.target_name().unwrap_or_default());
    let sampled = if search.rows < loaded.table.rows() { "a sample of " } else { "" };
    print::line(format!(
        "Searched {sampled}{} for formulas that predict {target} ({task}).",
        print::count(search.rows, "row")
    ))?;
    if search.cut_short {
        print::line("The time limit cut the search short; this is the best result so far.")?;
    }
    print_formulas(&formulas, evidence.as_ref())?;
    evidence.map_or(Ok(()), |it| print_evidence(&it, &supervision.target, loaded.table.rows()))
}

/// The formulas as the whole chain computes them, over the file's own columns.
fn shown(search: &Search, chain: &Recipe, evidence: Option<&Evidence>) -> Vec<Shown> {
    let inputs = &chain.inputs().names;
    let show = |(found, formula): (&featsmith::generate::Found, featsmith::Formula)| {
        let name = formula.name(inputs);
        let folds = evidence.map(|it| it.folds_with(&name));
        Shown { name, full_form: formula.full_form(inputs), gain: found.gain, folds }
    };
    search
        .found
        .iter()
        .zip(chain.formulas().skip(chain.width() - search.found.len()))
        .map(show)
        .collect()
}

fn print_formulas(formulas: &[Shown], evidence: Option<&Evidence>) -> Result<()> {
    if formulas.is_empty() {
        return print::line("\nNothing helps: no formula gains more than it could by chance.");
    }
    let row = |formula: &Shown| {
        let gain = formula.gain.map_or("-".into(), |gain| format!("{:.2}%", 100.0 * gain));
        let folds = formula.folds.map_or("-".into(), |folds| folds.to_string());
        vec![gain, folds, formula.name.clone()]
    };
    print::line(format!(
        "\n{}",
        print::aligned(&["adds", "folds", "formula"], formulas.iter().map(row))
    ))?;
    print::line(
        "\nadds: share of the target's variation in the training rows, which the search optimised",
    )?;
    evidence.map_or(Ok(()), |it| {
        print::line(format!(
            "folds: how many of the {} searches below found the very same formula",
            it.folds.len()
        ))
    })
}

fn print_evidence(evidence: &Evidence, target: &Target, rows: usize) -> Result<()> {
    let measure = evidence.measure.name();
    let score = |label: String, (before, after): (f64, f64)| {
        vec![label, format!("{before:.3}"), format!("{after:.3}")]
    };
    let (before, after) = evidence.means(|outcome| outcome.score);
    if before.is_nan() {
        return print::line(format!(
            "\nThere is no held-out score: {measure} needs a target that varies within a fold."
        ));
    }
    let lines = match (evidence.model, target) {
        (Model::Linear, Target::Quantity(_)) => {
            vec![score(format!("ridge regression, {measure}"), (before, after))]
        }
        (Model::Linear, _) => {
            vec![score(format!("logistic regression, {measure}"), (before, after))]
        }
        (Model::Tree, _) => {
            let nodes =
                evidence.means(|it| it.full_tree.map_or(f64::NAN, |tree| tree.nodes as f64));
            vec![
                score(format!("tree of depth {SMALL_TREE_DEPTH}, {measure}"), (before, after)),
                score(
                    format!("full tree, {measure}"),
                    evidence.means(|it| it.full_tree.map_or(f64::NAN, |tree| tree.score)),
                ),
                vec![
                    "full tree, nodes".into(),
                    format!("{:.0}", nodes.0),
                    format!("{:.0}", nodes.1),
                ],
            ]
        }
    };
    let sample = if evidence.rows < rows {
        format!(" of a sample of {} rows", readable_count(evidence.rows))
    } else {
        String::new()
    };
    print::line(format!(
        "\nOn held-out rows, with the whole search repeated in {}{sample}:\n",
        print::count(evidence.folds.len(), "fold")
    ))?;
    print::table(&["model", "before", "after"], lines)?;
    match after < before {
        true => print::line(
            "\nSearching did not help on held-out rows: prefer the columns as they are.",
        ),
        false => Ok(()),
    }
}
