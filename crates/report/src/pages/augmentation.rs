//! The report of an augmentation.

use featsmith::augment::{Method, Summary};
use featsmith::{Error, Result, Table};

use crate::html::{Html, Report, beside, figure, html, rest};
use crate::plot::{Axis, Chart, HeatMap, Ink, Label, Mark, Palette};
use crate::summary::{Overlay, spaced};
use crate::text::{self, count, percent, significant};

const MOST_SEGMENTS: usize = 30;
const MOST_COMPONENTS: usize = 40;
const LABELLED_COMPONENTS: usize = 12;

/// Generated rows, and how they were made.
#[derive(Debug, Clone, Copy)]
pub struct Augmentation<'a> {
    /// The original rows, followed by some or all of the sets.
    pub table: &'a Table<'a>,
    /// The number of original rows.
    pub rows: usize,
    /// The number of sets that the step makes.
    pub sets: usize,
    /// The model and its diagnostics.
    pub summary: &'a Summary,
}

/// Original and generated rows overlaid, the D heat map, and error against components.
pub fn augmentation(made: Augmentation) -> Result<Report> {
    let Augmentation { table, rows, sets, summary } = made;
    if rows == 0 || table.rows() <= rows {
        return Err(Error::Data("there are no generated rows to report on".into()));
    }
    let overlay = Overlay::of(table, rows, &summary.perturbed)?;
    let moved = overlay.as_ref().map_or(String::new(), |it| {
        let distance = significant(it.typical_move, 2);
        format!(" A new row typically differs from its source by {distance} standard deviations.")
    });
    let finding = format!(
        "Generated {} from {}, using {}{} with {}.{moved}",
        count(rows * sets, "row"),
        text::whole(rows),
        summary.method,
        if summary.per_class { " of each class" } else { "" },
        count(summary.n_components, "component"),
    );
    let mut report = Report::new("Augmentation", finding);
    report.changed_fact("Rows", text::whole(rows), text::whole(rows * (sets + 1)));
    report.fact("PV-sets", text::whole(sets));
    report.fact("Segments", text::whole(summary.d.len()));
    let varied = text::whole(summary.perturbed.len());
    report.fact("Columns varied", format!("{varied} of {}", text::whole(table.width())));
    summary.notes.iter().for_each(|note| report.note(&format!("Note: {note}.")));
    if let Some(overlay) = &overlay {
        let lead = "Generated rows should surround the originals without leaving their shape. \
                    Whether they help a model is for featsmith.compare, or featsmith fit --sets, \
                    to measure.";
        let body = beside(
            figure("Principal components", scores(overlay)),
            figure("A few rows, column by column", profiles(overlay)),
        );
        report.section("Original and generated rows", lead, body);
    }
    match summary.method {
        Method::Pca => {
            report.section("D", "PCA rescales no component: D is 1 throughout.", Html::default())
        }
        _ => {
            let lead = "D is how much a component's bearing on the target changes when a segment \
                        of rows is held out. Values far from 1 mark unstable components.";
            report.section("D, by segment and component", lead, stability(summary));
        }
    }
    let lead = match summary.method {
        Method::Pca => "The error with which the model rebuilds the cells of the first PV-set.",
        _ => "The error with which the model predicts the target of the first PV-set.",
    };
    report.section("Error against components", lead, errors(summary));
    Ok(report)
}

fn overlaid<'a>(titles: [&str; 2], points: impl Iterator<Item = &'a (f64, f64)> + Clone) -> Chart {
    let x = Axis::covering(titles[0], points.clone().map(|point| point.0));
    let mut chart = Chart::new(x, Axis::covering(titles[1], points.map(|point| point.1)));
    chart.key(Ink::Main, "original");
    chart.key(Ink::Contrast, "generated");
    chart
}

fn scores(Overlay { original, generated, explained, .. }: &Overlay) -> Html {
    let [x, y] = [0, 1].map(|k| format!("PC{} ({})", k + 1, percent(explained[k])));
    let mut chart = overlaid([&x, &y], original.scores.iter().chain(&generated.scores));
    chart.draw(Mark::Dots, Ink::Contrast, generated.scores.iter().copied());
    chart.draw(Mark::Dots, Ink::Main, original.scores.iter().copied());
    chart.finish()
}

fn profiles(Overlay { original, generated, standardised_profiles, .. }: &Overlay) -> Html {
    let unit = if *standardised_profiles { "standardised" } else { "value" };
    let points = original.profiles.iter().chain(&generated.profiles).flatten();
    let mut chart = overlaid(["column", unit], points);
    original.profiles.iter().for_each(|row| chart.draw(Mark::Line, Ink::Main, row.clone()));
    generated.profiles.iter().for_each(|row| chart.draw(Mark::Thread, Ink::Contrast, row.clone()));
    chart.finish()
}

fn stability(summary: &Summary) -> Html {
    let segments = spaced(&Vec::from_iter(0..summary.d.len()), MOST_SEGMENTS);
    let width = summary.d.first().map_or(0, Vec::len);
    let components = spaced(&Vec::from_iter(0..width), MOST_COMPONENTS);
    let step = components.len().div_ceil(LABELLED_COMPONENTS);
    let column = |(at, component): (usize, &usize)| match at % step {
        0 => Label::plain(component + 1),
        _ => Label::plain(""),
    };
    let row = |&k: &usize| components.iter().map(move |&component| summary.d[k][component]);
    let map = HeatMap {
        rows: &Vec::from_iter(segments.iter().map(|k| Label::plain(format!("segment {}", k + 1)))),
        columns: &Vec::from_iter(components.iter().enumerate().map(column)),
        values: &Vec::from_iter(segments.iter().flat_map(row)),
        palette: Palette::Around(1.0),
        meaning: "D",
    };
    html!("{}{}", map.draw(), rest(MOST_SEGMENTS, summary.d.len(), "evenly spaced segments"))
}

fn errors(summary: &Summary) -> Html {
    let points = || (1..).map(f64::from).zip(summary.errors.iter().copied());
    let x = Axis::counting("components", points().map(|point| point.0));
    let mut chart = Chart::new(x, Axis::covering("RMSE", points().map(|it| it.1).chain([0.0])));
    chart.draw(Mark::Line, Ink::Main, points());
    chart.draw(Mark::Discs, Ink::Contrast, points().nth(summary.n_components.saturating_sub(1)));
    chart.key(Ink::Contrast, "used");
    chart.finish()
}
