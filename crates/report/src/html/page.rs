//! The frame that every report shares.

use super::{Html, Markup, html};
use crate::text;

const STYLE: &str = include_str!("style.css");

/// One step's report: the finding, a few figures, and sections.
#[derive(Debug, Clone)]
pub struct Report {
    title: &'static str,
    finding: String,
    facts: Vec<Html>,
    notes: Vec<Html>,
    sections: Vec<Html>,
}

impl Report {
    pub(crate) fn new(title: &'static str, finding: String) -> Self {
        Self { title, finding, facts: Vec::new(), notes: Vec::new(), sections: Vec::new() }
    }

    /// Adds a figure to those under the finding.
    pub(crate) fn fact(&mut self, label: impl Markup, value: impl Markup) {
        self.facts.push(html!("<div><dt>{}</dt><dd>{}</dd></div>", label, value));
    }

    /// Adds a figure that the step changed.
    pub(crate) fn changed_fact(&mut self, label: impl Markup, before: String, after: String) {
        self.fact(label, html!("<span class=was>{} →</span> {}", before, after));
    }

    /// Adds a sentence that the reader should see before the charts.
    pub fn note(&mut self, sentence: &str) {
        self.notes.push(html!("<p class=caution>{}</p>", sentence));
    }

    pub(crate) fn section(&mut self, heading: &str, lead: impl Markup, body: Html) {
        let section =
            html!("<section><h2>{}</h2><p class=lead>{}</p>{}</section>\n", heading, lead, body);
        self.sections.push(section);
    }

    /// The sentence or two that the page opens with.
    pub fn finding(&self) -> &str {
        &self.finding
    }

    /// The whole page. `source` names the data.
    pub fn html(&self, source: Option<&str>) -> String {
        let source = source.map(|source| html!(" · <bdi>{}</bdi>", text::shortened(source)));
        let joined = |parts: &[Html]| parts.iter().cloned().collect::<Html>();
        html!(
            "<!doctype html>\n<html lang=en><head><meta charset=utf-8>\
             <meta name=viewport content=\"width=device-width,initial-scale=1\">\
             <meta http-equiv=Content-Security-Policy \
             content=\"default-src 'none'; style-src 'unsafe-inline'\">\
             <title>{0} · featsmith</title>\n<style>{1}</style></head>\n\
             <body><main><header><h1>{0}{2}</h1><p class=finding>{3}</p>\
             <dl class=facts>{4}</dl>{5}</header>\n{6}\
             <footer>Made with featsmith {7}</footer></main></body></html>\n",
            self.title,
            Html::trusted(STYLE.into()),
            source,
            self.finding,
            joined(&self.facts),
            joined(&self.notes),
            joined(&self.sections),
            env!("CARGO_PKG_VERSION"),
        )
        .into_string()
    }
}
