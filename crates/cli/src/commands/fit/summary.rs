//! What `featsmith fit` prints.

use anyhow::Result;
use featsmith::predictor::{Assessment, Predictor, Rule};
use featsmith::{Table, Target};
use featsmith_report::text::significant;
use featsmith_report::{Equation, wording};

use crate::print;

/// The most terms, and classes' coefficients, that are listed. The recipe has them all.
const MOST_TERMS: usize = 20;
const MOST_CLASSES: usize = 8;

pub(super) fn equation(fitted: &Predictor, equation: &Equation) -> String {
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
        numbers.map(|it| print::with_plain_minus(&it)).chain([term]).collect()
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

pub(super) fn tree(rule: &Rule, table: &Table, target: &Target) -> String {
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

pub(super) fn scores(assessment: &Assessment) -> Result<()> {
    print::line(format!(
        "\nOn held-out rows, with every step repeated in {} of {}:\n",
        print::count(assessment.scores[0].by_fold[0].len(), "fold"),
        print::count(assessment.rows, "row"),
    ))?;
    let measures = assessment.measures.iter().map(|measure| measure.name());
    let header = Vec::from_iter(["trained on"].into_iter().chain(measures));
    let plain = |row: Vec<String>| row.iter().map(|cell| print::with_plain_minus(cell)).collect();
    print::table(&header, wording::score_rows(assessment).into_iter().map(plain))?;
    if !assessment.classes.is_empty() {
        print::line("")?;
        print::table(&["class", "rows", "recall", "precision"], wording::class_rows(assessment))?;
    }
    match wording::comparisons(assessment).join("\n") {
        sentences if sentences.is_empty() => Ok(()),
        sentences => print::line(format!("\n{sentences}")),
    }
}
