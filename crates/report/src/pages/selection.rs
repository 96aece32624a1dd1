//! The report of either selector.

use featsmith::models::Measure;
use featsmith::select::{Choice, GeneticSelection, QpSelection, SizeScore};
use featsmith::{Context, Result};

use super::{Ranking, correlation_map, scores};
use crate::html::Align::{Number, Text};
use crate::html::{Html, Report, bar, beside, figure, html, name, note, rest, table};
use crate::plot::{Axis, Chart, Ink, Mark};
use crate::summary::{Collinearity, Data, HeldOut};
use crate::text::{self, count, score, significant};

const MOST_LISTED: usize = 100;

/// What a selector chose. Columns are positions in the table.
#[derive(Debug, Clone)]
pub struct Selection {
    /// The chosen columns, each with its variance inflation factor.
    pub columns: Vec<(usize, f64)>,
    /// The columns that were not judged, ascending.
    pub passed_through: Vec<usize>,
    /// Whether any subset beats a constant prediction.
    pub helps: bool,
    /// What the selector's own scores measure; `None` for the user's scorer.
    pub measure: Option<Measure>,
    /// The scores that the size was chosen by.
    pub size_scores: Vec<SizeScore>,
    /// For each column of the table, the share of resamples that chose it.
    pub frequencies: Option<Vec<f64>>,
    /// Sentences that the reader should see.
    pub notes: Vec<String>,
    /// How the selector came to its choice.
    pub ranking: Ranking,
}

impl Selection {
    fn measure_name(&self) -> &str {
        self.measure.map_or("score", Measure::name)
    }

    fn new(choice: &Choice, ranking: Ranking) -> Self {
        Self {
            columns: choice.columns.iter().copied().zip(choice.diagnostics.vif.clone()).collect(),
            passed_through: choice.passed_through.clone(),
            helps: choice.helps,
            measure: choice.measure,
            size_scores: choice.size_scores.clone(),
            frequencies: choice.stability.as_ref().map(|it| it.frequencies.clone()),
            notes: choice.notes.clone(),
            ranking,
        }
    }
}

impl From<&GeneticSelection> for Selection {
    fn from(fitted: &GeneticSelection) -> Self {
        Self::new(&fitted.choice, Ranking::Genetic(fitted.history.clone()))
    }
}

impl From<&QpSelection> for Selection {
    fn from(fitted: &QpSelection) -> Self {
        let (weights, relevance) = (fitted.weights.clone(), fitted.relevance.clone());
        Self::new(&fitted.choice, Ranking::Qp { weights, relevance })
    }
}

/// The scores, the chosen columns, how they were found, and collinearity before and after.
pub fn selection(
    selection: &Selection,
    data: Data,
    held_out: &HeldOut,
    context: &Context,
) -> Result<Report> {
    let is_judged = |j: &usize| selection.passed_through.binary_search(j).is_err();
    let candidates: Vec<usize> = (0..data.table.width()).filter(is_judged).collect();
    let chosen: Vec<usize> = selection.columns.iter().map(|&(j, _)| j).collect();
    let opening = format!(
        "Chose {} of {} for {}{}.",
        text::whole(chosen.len()),
        count(candidates.len(), "column"),
        text::shortened(data.target),
        if selection.helps { "" } else { ", but no subset beats a constant prediction" },
    );
    let title = match selection.ranking {
        Ranking::Genetic(_) => "Genetic selection",
        Ranking::Qp { .. } => "Quadratic-programming selection",
    };
    let mut report = scores::report(title, &opening, held_out, Some(data));
    report.changed_fact("Columns", text::whole(candidates.len()), text::whole(chosen.len()));
    selection.notes.iter().for_each(|note| report.note(note));
    let lead = "A variance inflation factor (VIF) of 1 marks a column that is independent of the \
                other chosen ones; above 10, they nearly determine it.";
    let body = match selection.size_scores.len() > 1 {
        true => beside(listing(selection, data), figure("Score by size", sizes(selection))),
        false => listing(selection, data),
    };
    report.section("The chosen columns", lead, body);
    selection.ranking.show(&mut report, data.table, &chosen, selection.measure_name());

    context.report("measuring collinearity", 0, 1)?;
    let (sample, known) = data.sample(data.table.width())?;
    let measure = |columns| Collinearity::of(&sample, &known, columns, context);
    if let (Some(before), Some(after)) = (measure(&candidates)?, measure(&chosen)?) {
        let lead = format!(
            "Collinear columns make a linear model's coefficients unstable. Measured on {}; ∞ \
             means that some columns determine another exactly.",
            count(sample.rows(), "row"),
        );
        let body = collinearity([(&before, candidates.len()), (&after, chosen.len())]);
        report.section("Collinearity before and after", lead, body);
    }
    Ok(report)
}

fn listing(selection: &Selection, data: Data) -> Html {
    let row = |&(j, vif): &(usize, f64)| {
        let share = selection.frequencies.as_ref().map(|it| bar(text::percent(it[j]), it[j]));
        [name(&data.table.name(j)), html!("{}", significant(vif, 3))]
            .into_iter()
            .chain(share)
            .collect()
    };
    let headings = [("Column", Text), ("VIF", Number), ("Chosen in resamples", Number)];
    let headings = &headings[..2 + usize::from(selection.frequencies.is_some())];
    let rows = selection.columns.iter().take(MOST_LISTED).map(row);
    html!("{}{}", table(headings, rows), rest(MOST_LISTED, selection.columns.len(), "first"))
}

fn sizes(selection: &Selection) -> Html {
    let scores = selection.size_scores.iter().filter(|it| it.size > 0);
    let points: Vec<(f64, f64)> = scores.map(|it| (it.size as f64, it.score)).collect();
    let x = Axis::counting("columns", points.iter().map(|point| point.0));
    let mut chart =
        Chart::new(x, Axis::covering(selection.measure_name(), points.iter().map(|it| it.1)));
    let size = selection.columns.len() as f64;
    chart.draw(Mark::Line, Ink::Main, points.iter().copied());
    chart.draw(Mark::Discs, Ink::Contrast, points.into_iter().filter(|point| point.0 == size));
    chart.key(Ink::Contrast, "chosen");
    html!("{}{}", chart.finish(), note("Cross-validated, and used to choose the size."))
}

fn collinearity(sides: [(&Collinearity, usize); 2]) -> Html {
    let row = |label: &str, figure: fn(&Collinearity) -> String| {
        let cell = |(it, _): (&Collinearity, _)| {
            html!("{}{}", if it.partial { "≥ " } else { "" }, figure(it))
        };
        [html!("{}", label)].into_iter().chain(sides.map(cell)).collect()
    };
    let rows = [
        row("Largest |r| between two columns", |it| score(it.largest_r)),
        row("Largest VIF", |it| significant(it.largest_vif, 3)),
        row("Condition number", |it| significant(it.condition_number, 3)),
    ];
    let chosen = &sides[1].0.map.names;
    let map = |title: &str, (it, all): (&Collinearity, usize)| {
        let map = correlation_map(&it.map, |_, name| chosen.iter().any(|other| other == name));
        figure(title, html!("{}{}", map, rest(it.map.names.len(), all, "mapped columns")))
    };
    let figures = table(&[("", Text), ("Before", Number), ("After", Number)], rows);
    html!("{}{}", figures, beside(map("Before", sides[0]), map("After", sides[1])))
}
