//! The report of a correlation filter.

use featsmith::filter::{
    CorrelatedPair, Correlations, Dropped, FilterSettings, Keep, Method, Strategy,
};
use featsmith::{Context, Result};

use super::correlation_map;
use crate::html::Align::{Number, Text};
use crate::html::{Html, Report, bar, html, name, rest, table};
use crate::plot::{Axis, Chart, Ink, Mark};
use crate::summary::{Clustered, largest, spaced};
use crate::text::{self, count, score};

const TOP_PAIRS: usize = 10;
const MOST_LISTED: usize = 100;
/// Of a wide table, the heat map shows this many dropped columns with their partners.
const MAPPED_DROPS: usize = 45;

/// The heat map, the closest pairs, what went and why, and the effect of the threshold.
pub fn filter(
    settings: &FilterSettings,
    dropped: &[Dropped],
    correlations: &Correlations,
    context: &Context,
) -> Result<Report> {
    let (width, threshold) = (correlations.names().len(), settings.threshold);
    let columns = count(width, "column");
    let finding = match dropped.len() {
        0 => format!("Kept all {columns}: none can be dropped for |r| above {threshold}."),
        gone => format!(
            "Dropped {} of {columns}, each correlated with another at |r| above {threshold}. \
             That leaves {}.",
            text::whole(gone),
            text::whole(width - gone),
        ),
    };
    let mut report = Report::new("Correlation filter", finding);
    report.changed_fact("Columns", text::whole(width), text::whole(width - dropped.len()));
    report.fact("Threshold", threshold);
    let method = match settings.method {
        Method::Pearson => "Pearson",
        Method::Spearman => "Spearman",
        Method::Kendall => "Kendall",
        Method::Custom => "Custom",
    };
    report.fact("Correlation", method);
    if correlations.columns().len() < 2 {
        report.note("A correlation takes two numeric columns.");
        return Ok(report);
    }
    let mut gone = vec![false; width];
    dropped.iter().for_each(|it| gone[it.column] = true);
    let page = Page { settings, dropped, correlations, gone };
    let pairs = correlations.top_pairs(TOP_PAIRS, context)?;
    page.heat_map(&mut report, &pairs, context)?;
    page.pairs(&mut report, &pairs);
    if !dropped.is_empty() {
        page.reasons(&mut report);
    }
    page.thresholds(&mut report, context)?;
    Ok(report)
}

struct Page<'a> {
    settings: &'a FilterSettings,
    dropped: &'a [Dropped],
    correlations: &'a Correlations<'a>,
    gone: Vec<bool>,
}

impl Page<'_> {
    fn column(&self, j: usize) -> Html {
        let column = name(&self.correlations.names()[j]);
        if self.gone[j] { html!("<s class=was>{}</s>", column) } else { column }
    }

    fn heat_map(
        &self,
        report: &mut Report,
        pairs: &[CorrelatedPair],
        context: &Context,
    ) -> Result<()> {
        let drops =
            spaced(self.dropped, MAPPED_DROPS).into_iter().map(|it| [it.column, it.partner]);
        let mut favoured: Vec<usize> =
            drops.chain(pairs.iter().map(|it| [it.first, it.second])).flatten().collect();
        favoured.sort_unstable();
        favoured.dedup();
        let map = Clustered::of(self.correlations, &favoured, context)?;
        let part = match (map.columns.len(), self.correlations.columns().len()) {
            (shown, all) if shown < all => format!(
                " The map shows {shown} of {}, favouring dropped ones and their partners.",
                count(all, "numeric column")
            ),
            _ => String::new(),
        };
        let lead = format!(
            "Columns are clustered, so a dark block is a group that says much the same. Where \
             names fit, the kept ones are bold.{part}"
        );
        report.section("Correlations", lead, correlation_map(&map, |j, _| !self.gone[j]));
        Ok(())
    }

    fn pairs(&self, report: &mut Report, pairs: &[CorrelatedPair]) {
        let row = |it: &CorrelatedPair| {
            vec![self.column(it.first), self.column(it.second), bar(score(it.r), it.r.abs())]
        };
        let body = table(&[("Column", Text), ("With", Text), ("r", Number)], pairs.iter().map(row));
        report.section("The most correlated pairs", "A dropped column is struck out.", body);
    }

    fn reasons(&self, report: &mut Report) {
        let stays = match self.settings.keep {
            Keep::LeastRedundant => "the one less correlated with the other columns",
            Keep::Target => "the one closer to the target",
            Keep::MostComplete => "the one with fewer missing values",
            Keep::MostVariable => "the one with the larger variance",
        };
        let lead = match self.settings.strategy {
            Strategy::Iterative => {
                format!("Of the most correlated pair, {stays} stayed; and so on.")
            }
            Strategy::Cluster => format!("Of each cluster of correlated columns, {stays} stayed."),
            Strategy::StepCorr => {
                "The rule is that of R's step_corr, which may drop both of a pair.".into()
            }
        };
        let strengths: Vec<f64> = self.dropped.iter().map(|it| it.r.abs()).collect();
        let row = |at: usize| {
            let Dropped { column, partner, r } = self.dropped[at];
            vec![
                name(&self.correlations.names()[column]),
                self.column(partner),
                bar(score(r), r.abs()),
            ]
        };
        let headings = [("Dropped", Text), ("Because of", Text), ("r", Number)];
        let rows = largest(&strengths, MOST_LISTED).into_iter().map(row);
        let more = rest(MOST_LISTED, self.dropped.len(), "most correlated");
        report.section("What went, and why", lead, html!("{}{}", table(&headings, rows), more));
    }

    fn thresholds(&self, report: &mut Report, context: &Context) -> Result<()> {
        let (chosen, width) = (self.settings.threshold, self.gone.len() as f64);
        let lowest = ((chosen * 50.0) as u32).saturating_sub(5).min(25);
        let mut grid: Vec<f64> = (lowest..=50).map(|it| f64::from(it) / 50.0).collect();
        grid.extend([chosen, 0.99]);
        grid.sort_unstable_by(f64::total_cmp);
        let kept = self.correlations.kept_by_threshold(self.settings, &grid, context)?;
        let x = Axis::covering("threshold", grid.iter().copied());
        let mut chart = Chart::new(x, Axis::counting("columns kept", [0.0, width]));
        let here = (chosen, width - self.dropped.len() as f64);
        chart.draw(Mark::Line, Ink::Main, grid.into_iter().zip(kept.iter().map(|&it| it as f64)));
        chart.draw(Mark::Dashed, Ink::Contrast, [(chosen, 0.0), here]);
        chart.draw(Mark::Discs, Ink::Contrast, [here]);
        chart.key(Ink::Contrast, "this filter");
        let lead = "Where the line is flat, the exact threshold does not matter.";
        report.section("Columns kept against threshold", lead, chart.finish());
        Ok(())
    }
}
