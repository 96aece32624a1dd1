//! How a selector came to its choice.

use featsmith::Table;
use featsmith::select::Generation;

use crate::html::Align::{Number, Text};
use crate::html::{Html, Report, bar, beside, figure, html, name, rest, table};
use crate::plot::{Axis, Chart, HeatMap, Ink, Label, Mark, Palette};
use crate::summary::{largest, spaced};
use crate::text::{count, score};

const MOST_COLUMNS: usize = 24;
const MOST_GENERATIONS: usize = 40;
const LABELLED_GENERATIONS: usize = 5;

/// What only one of the selectors has.
#[derive(Debug, Clone)]
pub enum Ranking {
    /// The genetic search's generations.
    Genetic(Vec<Generation>),
    /// The quadratic programme's solution.
    Qp {
        /// Each column's weight.
        weights: Vec<f64>,
        /// Each column's relevance.
        relevance: Vec<f64>,
    },
}

impl Ranking {
    pub(super) fn show(&self, report: &mut Report, data: &Table, chosen: &[usize], measure: &str) {
        match self {
            Self::Genetic(history) => {
                let lead = "The search optimised this score, so it flatters the columns. On the \
                            map, a line that darkens is a column taking over the population; the \
                            chosen ones are bold.";
                let body = beside(
                    figure("Score by generation", progress(history, measure)),
                    figure("Column frequency by generation", frequencies(history, data, chosen)),
                );
                report.section("The genetic search", lead, body);
            }
            Self::Qp { weights, relevance } => {
                let order = largest(weights, 2 * MOST_COLUMNS);
                let row = |&j: &usize| {
                    vec![
                        name(&data.name(j)),
                        html!("{}", if chosen.contains(&j) { "yes" } else { "" }),
                        html!("{}", score(relevance[j])),
                        bar(format!("{:.3}", weights[j]), weights[j] / weights[order[0]]),
                    ]
                };
                let headings = [
                    ("Column", Text),
                    ("Chosen", Number),
                    ("Relevance", Number),
                    ("Weight", Number),
                ];
                let more = rest(order.len(), weights.len(), "heaviest");
                let lead = format!(
                    "A column gains weight by being relevant to the target and unlike the others. \
                     The weights sum to 1, spread over {}.",
                    count(weights.iter().filter(|&&weight| weight > 0.0).count(), "column"),
                );
                let body = html!("{}{}", table(&headings, order.iter().map(row)), more);
                report.section("Weights", lead, body);
            }
        }
    }
}

fn progress(history: &[Generation], measure: &str) -> Html {
    let x = Axis::counting("generation", history.iter().map(|it| it.number as f64));
    let y = Axis::covering(measure, history.iter().flat_map(|it| [it.best_score, it.mean_score]));
    let mut chart = Chart::new(x, y);
    let mark = if history.len() > 1 { Mark::Line } else { Mark::Discs };
    chart.draw(mark, Ink::Muted, history.iter().map(|it| (it.number as f64, it.mean_score)));
    chart.draw(mark, Ink::Main, history.iter().map(|it| (it.number as f64, it.best_score)));
    chart.key(Ink::Main, "best");
    chart.key(Ink::Muted, "mean");
    chart.finish()
}

fn frequencies(history: &[Generation], data: &Table, chosen: &[usize]) -> Html {
    let mut totals = vec![f64::NAN; data.width()];
    for &(j, share) in history.iter().flat_map(|it| &it.frequencies) {
        totals[j] = totals[j].max(0.0) + f64::from(share);
    }
    chosen.iter().for_each(|&j| totals[j] += history.len() as f64);
    let shown = largest(&totals, MOST_COLUMNS);
    let generations = spaced(&Vec::from_iter(history), MOST_GENERATIONS);
    let share = |j: usize, generation: &Generation| {
        generation.frequencies.iter().find(|it| it.0 == j).map_or(0.0, |it| f64::from(it.1))
    };
    let values: Vec<f64> =
        shown.iter().flat_map(|&j| generations.iter().map(move |it| share(j, it))).collect();
    let row = |j: &usize| Label { text: data.name(*j).into(), strong: chosen.contains(j) };
    let step = generations.len().div_ceil(LABELLED_GENERATIONS);
    let column = |(at, it): (usize, &&Generation)| match at % step {
        0 => Label::plain(it.number),
        _ => Label::plain(""),
    };
    let map = HeatMap {
        rows: &Vec::from_iter(shown.iter().map(row)),
        columns: &Vec::from_iter(generations.iter().enumerate().map(column)),
        values: &values,
        palette: Palette::Shares,
        meaning: "share",
    };
    let tried = totals.iter().filter(|total| !total.is_nan()).count();
    html!("{}{}", map.draw(), rest(shown.len(), tried, "most frequent columns"))
}
