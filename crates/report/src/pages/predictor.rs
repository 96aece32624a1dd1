//! The report of a finished model.

use featsmith::models::Measure;
use featsmith::predictor::{Assessment, Form, Predictor};

use super::model::Subject;
use crate::html::Align::{Number, Text};
use crate::html::{Html, Report, html, rest, table};
use crate::summary::{Data, Equation};
use crate::text::{self, count, score};
use crate::wording;

const MOST_CLASSES: usize = 50;

/// The held-out scores, and the equation or the tree. `data` is what the model was fitted on.
pub fn predictor(fitted: &Predictor, data: Data, assessment: Option<&Assessment>) -> Report {
    let opening =
        format!("Fitted {} for {}.", wording::predictor(fitted), text::shortened(data.target));
    let mut report = match assessment {
        Some(assessment) => scores(&opening, assessment),
        None => Report::new("Model", opening),
    };
    let (table, known) = (data.table, data.supervision);
    let subject =
        Subject { table, known, target: data.target, rows: fitted.rows, first: table.width() };
    match &fitted.form {
        Form::Tree(rule) => subject.tree(&mut report, rule, fitted.settings.max_depth),
        Form::Linear(model) => {
            subject.equation(&mut report, &Equation::of(&fitted.encoding.terms, model));
        }
    }
    report
}

fn scores(opening: &str, assessment: &Assessment) -> Report {
    let last = &assessment.scores[assessment.scores.len() - 1].by_fold;
    let mean = |at: usize| score(Measure::mean(last[at].iter().copied()));
    let first = format!("{opening} Its held-out {} is {}.", assessment.measures[0].name(), mean(0));
    let mut report = Report::new("Model", first);
    for (at, measure) in assessment.measures.iter().enumerate() {
        report.fact(format!("Held-out {}", measure.name()), mean(at));
    }
    let cells = |row: Vec<String>| row.iter().map(|it| html!("{}", it)).collect::<Vec<Html>>();
    let measures = assessment.measures.iter().map(|it| (it.name(), Number));
    let headings = Vec::from_iter([("Trained on", Text)].into_iter().chain(measures));
    let lead = format!(
        "The mean and standard deviation over {} of {}, with every step repeated in each. {}",
        count(last[0].len(), "fold"),
        count(assessment.rows, "row"),
        wording::comparisons(assessment).join(" "),
    );
    let rows = wording::score_rows(assessment).into_iter().map(cells);
    report.section("Held-out scores", lead, table(&headings, rows));
    if !assessment.classes.is_empty() {
        let headings =
            [("Class", Text), ("Rows", Number), ("Recall", Number), ("Precision", Number)];
        let rows = wording::class_rows(assessment).into_iter().take(MOST_CLASSES).map(cells);
        let more = rest(MOST_CLASSES, assessment.classes.len(), "first classes");
        let lead = "Recall is the share of a class that was found, and precision the share of \
                    its predictions that were right.";
        report.section("Each class", lead, html!("{}{}", table(&headings, rows), more));
    }
    report
}
