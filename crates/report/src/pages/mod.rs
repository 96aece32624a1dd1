//! What each step's report says.

mod augmentation;
mod filter;
mod model;
mod pairs;
mod predictor;
mod ranking;
mod scores;
mod search;
mod selection;

pub use augmentation::{Augmentation, augmentation};
pub use filter::filter;
pub use pairs::pairs;
pub use predictor::predictor;
pub use ranking::Ranking;
pub use search::{Formulas, search};
pub use selection::{Selection, selection};

use crate::html::{Html, figure, html, name};
use crate::plot::{Axis, Chart, HeatMap, Ink, Label, Mark, Palette};
use crate::summary::{Clustered, Relation};

/// A numbered formula, plotted against the target.
fn card(rank: usize, formula: &str, relation: Relation, target: &str) -> Html {
    let Relation { points, trend, classes } = relation;
    let x = Axis::covering_most("", points.iter().map(|point| point.0));
    let (y, mark) = match classes.is_empty() {
        true => (Axis::covering_most(target, points.iter().map(|point| point.1)), Mark::Line),
        false => (Axis::of_labels(target, classes), Mark::Discs),
    };
    let mut chart = Chart::new(x, y);
    chart.draw(Mark::Dots, Ink::Main, points);
    chart.draw(mark, Ink::Contrast, trend);
    figure(html!("<span class=rank>{}</span>{}", rank, name(formula)), chart.finish())
}

/// What the marks of a [`card`] are.
fn card_legend(target: &featsmith::Target) -> String {
    let trend = match target.class_count() {
        Some(_) => "orange marks the median of each of the largest classes",
        None => "the orange line follows the target's mean",
    };
    format!("Each dot is one of a sample of rows, and {trend}. Far outliers are off the axes.")
}

/// A heat map of correlations, in which the names that are `strong` stand out.
fn correlation_map(map: &Clustered, strong: impl Fn(usize, &str) -> bool) -> Html {
    let label =
        |(&j, text): (&usize, &String)| Label { strong: strong(j, text), text: text.clone() };
    let labels: &[Label] = &Vec::from_iter(map.columns.iter().zip(&map.names).map(label));
    let palette = Palette::Around(0.0);
    HeatMap { rows: labels, columns: labels, values: &map.matrix, palette, meaning: "r" }.draw()
}
