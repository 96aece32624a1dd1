//! What `featsmith select` prints.

use anyhow::Result;
use featsmith::evidence::Evidence;
use featsmith::models::Measure;
use featsmith::select::{Choice, Stop};
use featsmith::{Table, Task};
use serde_json::json;

use super::Selection;
use crate::print;

/// The whole result. Its positions count along `inputs`.
pub(super) fn json(
    table: &Table,
    group: Option<&str>,
    selection: &Selection,
    evidence: Option<&Evidence>,
) -> Result<()> {
    let held_out = |evidence: &Evidence| {
        let (all, selected) = evidence.means(|outcome| outcome.score);
        json!({"all_columns": all, "selected": selected, "rows": evidence.rows, "folds": evidence.folds})
    };
    let mut result = serde_json::to_value(selection)?;
    result["selected"] = selection.choice().columns.iter().map(|&j| table.name(j)).collect();
    result["inputs"] = table.names().iter().cloned().collect();
    result["group"] = group.into();
    result["held_out"] = evidence.map(held_out).into();
    print::json(&result)
}

/// The columns, and the figures that come from the training rows.
pub(super) fn text(table: &Table, selection: &Selection) -> Result<()> {
    let choice = selection.choice();
    let candidates = print::count(table.width() - choice.passed_through.len(), "column");
    let task = if choice.task == Task::Regression { "regression" } else { "classification" };
    print::line(format!("Chose {} of {candidates} for {task}.\n", choice.columns.len()))?;
    columns(table, selection)?;
    print::line("")?;
    let measure = choice.measure.map_or("score", Measure::name);
    print::line(method(selection, measure))?;
    print::line(diagnostics(choice))?;
    if let Some(stability) = &choice.stability {
        let resamples = print::count(stability.resamples, "resample");
        print::line(format!(
            "Stability over {resamples}: {:.2} (1 is the same choice each time).",
            stability.index
        ))?;
    }
    choice.notes.iter().try_for_each(|note| print::line(print::visible(note)))
}

fn columns(table: &Table, selection: &Selection) -> Result<()> {
    let choice = selection.choice();
    let weights = match selection {
        Selection::Qp(it) => Some(&it.weights),
        Selection::Genetic(_) => None,
    };
    let frequencies = choice.stability.as_ref().map(|it| &it.frequencies);
    let header = [
        Some("column"),
        weights.and(Some("weight")),
        Some("VIF"),
        frequencies.and(Some("chosen in")),
    ];
    let row = |(&j, &vif): (&usize, &f64)| {
        let cells = [
            Some(table.name(j).into_owned()),
            weights.map(|weights| format!("{:.4}", weights[j])),
            Some(figure(vif)),
            frequencies.map(|shares| format!("{:.0}%", 100.0 * shares[j])),
        ];
        cells.into_iter().flatten().collect()
    };
    let header: Vec<&str> = header.into_iter().flatten().collect();
    print::table(&header, choice.columns.iter().zip(&choice.diagnostics.vif).map(row))
}

fn method(selection: &Selection, measure: &str) -> String {
    match selection {
        Selection::Qp(it) => format!("The programme's α is {}.", figure(it.alpha)),
        Selection::Genetic(it) => format!(
            "The search {} after {} and {}.\nIts own {measure}, {}, is of these columns alone \
             and was optimised, so it is no estimate for new rows.",
            match it.stop {
                Stop::Converged => "converged",
                Stop::Stalled => "found nothing better, and stopped",
                Stop::Generations => "stopped",
                Stop::TimeLimit => "ran out of time",
            },
            print::count(it.history.last().map_or(0, |last| last.number), "generation"),
            print::count(it.subsets_scored, "subset"),
            figure(it.optimised_score),
        ),
    }
}

fn diagnostics(Choice { diagnostics: it, .. }: &Choice) -> String {
    let figures = [
        ("condition number", Some(it.condition_number)),
        ("RSS", it.rss),
        ("adjusted R²", it.adjusted_r2),
        ("Cp", it.cp),
        ("BIC", it.bic),
    ];
    let shown = |&(name, value): &(&str, Option<f64>)| Some(format!("{name} {}", figure(value?)));
    let figures: Vec<String> = figures.iter().filter_map(shown).collect();
    format!("On the {} used: {}.", print::count(it.rows, "row"), figures.join(", "))
}

/// About four digits.
fn figure(value: f64) -> String {
    match value.abs() {
        0.0 | 0.01..10.0 => format!("{value:.3}"),
        10.0..1e3 => format!("{value:.1}"),
        1e3..1e7 => format!("{value:.0}"),
        _ => format!("{value:.2e}"),
    }
}
