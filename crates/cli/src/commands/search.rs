//! `featsmith search`.

use anyhow::Result;
use featsmith::evidence::{Evidence, Learner, Trial};
use featsmith::generate::{MAX_NODES, Model, Operator, Search, SearchSettings};
use featsmith::models::Measure;
use featsmith::{Recipe, Target};
use featsmith_report::{Data, Formulas, folds_with_like};
use serde::Serialize;
use serde_json::json;

use crate::arguments::{DataArgs, RecipeArgs, SupervisionArgs};
use crate::job::Rows;
use crate::{Job, choices, evidence, print};

/// More formulas than this are a long read.
const MANY_FORMULAS: usize = 10;

/// The arguments of `featsmith search`.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    data: DataArgs,
    /// The kind of model that the formulas are for
    #[arg(long, default_value = "linear", value_parser = choices::model())]
    model: Model,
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
    /// Give the best formulas so far after this long, the held-out score included
    #[arg(long, value_name = "SECONDS", value_parser = choices::seconds)]
    time_limit: Option<f64>,
    /// What the held-out score measures [default: macro_f1 for classes, r2 otherwise]
    #[arg(long, value_parser = choices::measure())]
    scoring: Option<Measure>,
    /// Skip the held-out score, which repeats the search in each fold
    #[arg(long)]
    no_validation: bool,
    #[command(flatten)]
    supervision: SupervisionArgs,
    #[command(flatten)]
    outputs: RecipeArgs,
}

impl Args {
    /// The settings of a search that has this share of the time limit.
    fn settings(&self, share_of_time: f64) -> SearchSettings {
        let defaults = SearchSettings::default();
        SearchSettings {
            model: self.model,
            max_features: self.max_features,
            effort: self.effort,
            operators: self.operators.clone().unwrap_or(defaults.operators),
            max_nodes: self.max_nodes,
            start_from: self.start_from.clone(),
            bounds: !self.no_bounds,
            time_limit: self.time_limit.map(|seconds| seconds * share_of_time),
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
    /// The number of folds that found any formula of the same columns.
    folds_with_like: Option<usize>,
}

/// Runs the command.
pub fn run(args: Args) -> Result<()> {
    let mut job = Job::open_supervised(
        &args.data,
        &args.outputs,
        &args.supervision.measured_by(args.scoring),
    )?;
    let loaded = job.load(Rows::Sampled)?;
    let supervision = loaded.supervised()?;
    args.scoring.iter().try_for_each(|measure| measure.check(&supervision.target))?;
    let shares = args.supervision.time_shares(!args.no_validation, job.context.threads());
    let (settings, in_folds) = (args.settings(shares.0), args.settings(shares.1));
    let search = settings.fit(&loaded.table, supervision, &job.context)?;
    let trial = Trial {
        model: settings.model,
        measure: args.scoring,
        earlier: job.after.as_ref(),
        seed: settings.seed,
    };
    let learn: Learner = &|table, known, context| Ok(in_folds.fit(table, known, context)?.recipe);
    let evidence =
        (!args.no_validation).then(|| trial.run(&loaded.before, supervision, learn, &job.context));
    let evidence = evidence::unless_failed(evidence)?;
    let recipe = job.finish(&search.recipe)?;
    job.report(|| {
        let gains = search.found.iter().map(|found| found.gain).collect();
        let found =
            Formulas { recipe: &recipe, gains, model: settings.model, timed_out: search.timed_out };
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
            "timed_out": search.timed_out,
            "group": job.group_name(),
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
    let sampled = if search.rows < supervision.usable_rows() { "a sample of " } else { "" };
    print::line(format!(
        "Searched {sampled}{} for formulas that predict {target} ({task}).",
        print::count(search.rows, "row")
    ))?;
    if search.timed_out {
        print::line("The time limit cut the search short; this is the best result so far.")?;
    }
    print_formulas(&formulas, evidence.as_ref())?;
    evidence.map_or(Ok(()), |it| evidence::print(&it, "search", &job, &loaded))?;
    job.remind_to_save();
    Ok(())
}

/// The formulas as the whole chain computes them, over the file's own columns.
fn shown(search: &Search, chain: &Recipe, evidence: Option<&Evidence>) -> Vec<Shown> {
    let inputs = &chain.inputs().names;
    let show = |(found, formula): (&featsmith::generate::Found, featsmith::Formula)| {
        let name = formula.name(inputs);
        let folds = evidence.map(|it| it.folds_with(&name));
        let folds_with_like = evidence.map(|it| folds_with_like(it, &formula, inputs));
        Shown {
            name,
            full_form: formula.full_form(inputs),
            gain: found.gain,
            folds,
            folds_with_like,
        }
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
        let [same, like] = [formula.folds, formula.folds_with_like]
            .map(|folds| folds.map_or("-".into(), |it| it.to_string()));
        vec![gain, same, like, formula.name.clone()]
    };
    print::line(format!(
        "\n{}",
        print::aligned(&["adds", "folds", "alike", "formula"], formulas.iter().map(row))
    ))?;
    print::line(
        "\nadds: share of the target's variation in the training rows, which the search optimised",
    )?;
    if let Some(it) = evidence {
        print::line(format!(
            "folds: how many of the {} searches below found the very same formula\n\
             alike: how many found a formula of the same columns",
            it.folds.len()
        ))?;
    }
    match leading(formulas) {
        count if formulas.len() > MANY_FORMULAS && 2 * count < formulas.len() => {
            print::line(format!(
                "\nFor a shorter list, try --max-features {count}: so many bring four fifths of the gain."
            ))
        }
        _ => Ok(()),
    }
}

/// How many of the first formulas bring four fifths of what all add.
fn leading(formulas: &[Shown]) -> usize {
    let gains = || formulas.iter().map(|formula| formula.gain.unwrap_or(0.0));
    let (enough, mut sum) = (0.8 * gains().sum::<f64>(), 0.0);
    let before_enough = gains().take_while(|gain| {
        sum += gain;
        sum < enough
    });
    1 + before_enough.count()
}
