//! The held-out scores before and after a step.

use featsmith::evidence::{Evidence, FullTree};
use featsmith::generate::Model;

use crate::html::Align::{Number, Text};
use crate::html::{Html, Report, beside, html, rest, table};
use crate::plot::{Axis, Chart, Ink, Mark};
use crate::summary::{Change, Data, HeldOut};
use crate::text::{self, count, score};
use crate::wording;

const MOST_FOLDS: usize = 12;

/// A report that opens with `opening` and what the scores amount to, and shows them first.
pub fn report(
    title: &'static str,
    opening: &str,
    held_out: &HeldOut,
    data: Option<Data>,
) -> Report {
    let Some((evidence, change)) = held_out.evidence().and_then(|it| Some((it, Change::of(it)?)))
    else {
        let mut report = Report::new(title, opening.into());
        let reason = match held_out {
            HeldOut::Absent(reason) => reason,
            HeldOut::Scores(_) => "it is undefined in every fold",
        };
        report.note(&format!("There is no held-out score: {reason}."));
        return report;
    };
    let (measure, model) = (evidence.measure.name(), wording::judge(evidence));
    let movement = wording::movement(&change);
    let finding = format!("{opening} On held-out rows, the {measure} of {model} {movement}.");
    let mut report = Report::new(title, finding);
    data.iter().filter_map(|it| wording::weighting(it.supervision)).for_each(|it| report.note(it));
    report.changed_fact(format!("Held-out {measure}"), score(change.before), score(change.after));
    report.fact("Folds improved", format!("{} of {}", change.better_folds, change.folds));
    if evidence.model == Model::Tree {
        let means = |figure: fn(FullTree) -> f64| {
            evidence.means(|outcome| outcome.full_tree.map_or(f64::NAN, figure))
        };
        let (scores, nodes) = (means(|tree| tree.score), means(|tree| tree.nodes as f64));
        report.changed_fact(format!("Full tree, {measure}"), score(scores.0), score(scores.1));
        let [before, after] = [nodes.0, nodes.1].map(|it| text::whole(it.round() as usize));
        report.changed_fact("Full tree, nodes", before, after);
    }
    let lead = format!(
        "The whole step was repeated in {} of {}, and {model} was scored on the rows that it had \
         not seen. {} is better.",
        count(evidence.folds.len(), "fold"),
        count(evidence.rows, "row"),
        if evidence.measure.higher_is_better() { "Higher" } else { "Lower" },
    );
    report.section("Scores by fold", lead, beside(chart(evidence), listing(evidence, &change)));
    report
}

fn chart(evidence: &Evidence) -> Html {
    let folds = || (1..).map(f64::from).zip(&evidence.folds).take(MOST_FOLDS);
    let x = Axis::of_labels("fold", folds().map(|(number, _)| number.to_string()));
    let scores = folds().flat_map(|(_, fold)| [fold.before.score, fold.after.score]);
    let mut chart = Chart::new(x, Axis::covering(evidence.measure.name(), scores));
    for (number, fold) in folds() {
        let [before, after] = [fold.before, fold.after].map(|it| (number - 1.0, it.score));
        chart.draw(Mark::Thread, Ink::Muted, [before, after]);
        chart.draw(Mark::Discs, Ink::Muted, [before]);
        chart.draw(Mark::Discs, Ink::Main, [after]);
    }
    chart.key(Ink::Muted, "before");
    chart.key(Ink::Main, "after");
    chart.finish()
}

fn listing(evidence: &Evidence, change: &Change) -> Html {
    let cells = |label: String, before: f64, after: f64| {
        [label, score(before), score(after), text::change(before, after)]
    };
    let folds = (1..).zip(&evidence.folds).take(MOST_FOLDS).map(|(number, fold): (usize, _)| {
        cells(number.to_string(), fold.before.score, fold.after.score).map(|it| html!("{}", it))
    });
    let mean = cells("Mean".into(), change.before, change.after).map(|it| html!("<b>{}</b>", it));
    let headings = [("Fold", Text), ("Before", Number), ("After", Number), ("Change", Number)];
    let rows = folds.chain([mean]).map(Vec::from);
    html!("{}{}", table(&headings, rows), rest(MOST_FOLDS, evidence.folds.len(), "first folds"))
}
