//! The held-out scores that `search` and `select` both print.

use anyhow::Result;
use featsmith::evidence::{Evidence, FullTree, SMALL_TREE_DEPTH};
use featsmith::generate::Model;
use featsmith::{Column, Error};
use featsmith_report::{Change, Verdict, text, wording};

use crate::job::Loaded;
use crate::{Job, print};

/// The outcome of a cross-validation, or a remark on why there is none. A fold may lack a column
/// that was named, or be too small, and the step itself still stands.
pub fn unless_failed<T>(outcome: Option<featsmith::Result<T>>) -> Result<Option<T>> {
    match outcome.transpose() {
        Err(Error::Interrupted) => Err(Error::Interrupted.into()),
        Err(cause) => {
            let cause = print::visible(&cause.to_string());
            print::note(format!("There is no held-out score: within a fold, {cause}."));
            Ok(None)
        }
        Ok(outcome) => Ok(outcome),
    }
}

/// Prints the scores without and with the `step`, and what they amount to.
pub fn print(evidence: &Evidence, step: &str, job: &Job, loaded: &Loaded) -> Result<()> {
    let (table, known) = (&loaded.table, loaded.supervised()?);
    let measure = evidence.measure.name();
    let Some(change) = Change::of(evidence) else {
        return print::line(format!(
            "\nThere is no held-out score: {measure} needs a target that varies within a fold."
        ));
    };
    let sample = match evidence.rows < known.usable_rows() {
        true => format!(" of a sample of {}", print::count(evidence.rows, "row")),
        false => String::new(),
    };
    let folds = print::count(evidence.folds.len(), "fold");
    print::line(format!(
        "\nOn held-out rows, with the whole {step} repeated in {folds}{sample}:\n"
    ))?;
    print::table(&["model", "before", "after"], rows(evidence, &change))?;
    let improved = format!("{} of {} folds improved", change.better_folds, change.folds);
    print::line(match change.verdict {
        Verdict::Better => format!("\nThe {step} helps: {improved}."),
        Verdict::Worse => format!("\nThe {step} lowers the score: {improved}."),
        Verdict::Same => format!("\nThe {step} leaves the score as it is."),
        Verdict::Unclear => {
            format!("\nThe change is within the variation between folds: {improved}.")
        }
    })?;
    if table.columns().iter().any(|column| matches!(column, Column::Categorical(_))) {
        print::line("The categories are in the model too, before and after.")?;
    }
    print_folding(job)?;
    wording::weighting(known).map_or(Ok(()), print::line)
}

/// Prints how the folds differ from random ones.
pub fn print_folding(job: &Job) -> Result<()> {
    job.folding().iter().try_for_each(|sentence| print::line(print::visible(sentence)))
}

fn rows(evidence: &Evidence, change: &Change) -> Vec<Vec<String>> {
    let measure = evidence.measure.name();
    let scores = |model: &str, (before, after)| {
        let [before, after] = [before, after].map(|it| print::with_plain_minus(&text::score(it)));
        vec![format!("{model}, {measure}"), before, after]
    };
    if evidence.model == Model::Linear {
        return vec![scores(&wording::judge(evidence), (change.before, change.after))];
    }
    let full = |figure: fn(FullTree) -> f64| {
        evidence.means(|outcome| outcome.full_tree.map_or(f64::NAN, figure))
    };
    let nodes = full(|tree| tree.nodes as f64);
    vec![
        scores(&format!("tree of depth {SMALL_TREE_DEPTH}"), (change.before, change.after)),
        scores("full tree", full(|tree| tree.score)),
        vec!["full tree, nodes".into(), format!("{:.0}", nodes.0), format!("{:.0}", nodes.1)],
    ]
}
