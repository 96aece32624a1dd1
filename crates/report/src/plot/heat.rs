//! Matrices as coloured cells.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::html::{Html, html};
use crate::text;

/// Shades on each side of the neutral one. A path for each shade keeps a large map small.
const SHADES: f64 = 10.0;
const MOST_LABELS: usize = 40;
/// More column labels than this do not fit a phone.
const ROOMY_LABELS: usize = 16;
const MOST_NUMBERED: usize = 10;

const NEUTRAL: [f64; 3] = [250.0, 250.0, 250.0];
const ABOVE: [f64; 3] = [23.0, 84.0, 176.0];
const BELOW: [f64; 3] = [200.0, 84.0, 8.0];

/// What colours stand for.
#[derive(Debug, Clone, Copy)]
pub enum Palette {
    /// From one below this value to one above it.
    Around(f64),
    /// From 0 to 1.
    Shares,
}

/// The name of a row or a column.
#[derive(Debug, Clone)]
pub struct Label {
    pub text: String,
    pub strong: bool,
}

impl Label {
    pub fn plain(text: impl ToString) -> Self {
        Self { text: text.to_string(), strong: false }
    }
}

/// A matrix with its labels.
pub struct HeatMap<'a> {
    pub rows: &'a [Label],
    pub columns: &'a [Label],
    /// Row after row; NaN is undefined.
    pub values: &'a [f64],
    pub palette: Palette,
    /// What a value is.
    pub meaning: &'a str,
}

impl HeatMap<'_> {
    pub fn draw(&self) -> Html {
        let (height, width) = (self.rows.len(), self.columns.len());
        let named = height <= MOST_LABELS;
        let upright = self.columns.iter().any(|label| label.text.chars().count() > 3);
        html!(
            "<div class=\"heat{}\"><div style=\"--row:{}px\"><div class=rows>{}</div>\
             <div class=cells><svg role=img aria-label=\"{}\">\
             <svg viewBox=\"0 -.5 {} {}\" preserveAspectRatio=none>{}</svg>{}</svg></div>\
             <div class=\"columns{}{}\">{}</div>{}</div></div>",
            if named { "" } else { " unnamed" },
            (300 / height.max(1)).clamp(15, 34),
            labels(self.rows),
            self.meaning,
            width,
            height,
            self.cells(),
            (height.max(width) <= MOST_NUMBERED).then(|| self.numbers()),
            if upright { " upright" } else { "" },
            if upright && width > ROOMY_LABELS { " crowded" } else { "" },
            labels(self.columns),
            self.scale(),
        )
    }

    /// From −1 to 1; `None` for an undefined value.
    fn depth(&self, value: f64) -> Option<f64> {
        let centre = match self.palette {
            Palette::Around(centre) => centre,
            Palette::Shares => 0.0,
        };
        (!value.is_nan()).then(|| (value - centre).clamp(-1.0, 1.0))
    }

    fn cells(&self) -> Html {
        let mut paths = BTreeMap::<Option<i8>, String>::new();
        let shade = |&value: &f64| self.depth(value).map(|depth| (depth * SHADES).round() as i8);
        for (y, row) in self.values.chunks(self.columns.len().max(1)).enumerate() {
            let mut x = 0;
            for run in row.chunk_by(|a, b| shade(a) == shade(b)) {
                let _ = write!(paths.entry(shade(&run[0])).or_default(), "M{x} {y}h{}", run.len());
                x += run.len();
            }
        }
        paths.remove(&Some(0));
        let path = |(shade, path): (Option<i8>, String)| {
            let colour = shade.map_or("#c9ced6".into(), |it| colour(f64::from(it) / SHADES));
            html!("<path stroke=\"{}\" d=\"{}\"/>", colour, path)
        };
        paths.into_iter().map(path).collect()
    }

    fn numbers(&self) -> Html {
        let (height, width) = (self.rows.len(), self.columns.len());
        let middle =
            |at: usize, of: usize| format!("{:.1}%", (at as f64 + 0.5) * 100.0 / of as f64);
        let number = |(at, &value): (usize, &f64)| {
            let light = if self.depth(value)?.abs() > 0.65 { " class=light" } else { "" };
            let (x, y) = (middle(at % width, width), middle(at / width, height));
            let value = format!("{:.2}", (value * 100.0).round() / 100.0 + 0.0).replace('-', "−");
            Some(html!("<text x=\"{}\" y=\"{}\"{}>{}</text>", x, y, light, value))
        };
        self.values.iter().enumerate().filter_map(number).collect()
    }

    fn scale(&self) -> Html {
        let (low, high, depths) = match self.palette {
            Palette::Around(centre) => (centre - 1.0, centre + 1.0, &[-1.0, 0.0, 1.0][..]),
            Palette::Shares => (0.0, 1.0, &[0.0, 1.0][..]),
        };
        html!(
            "<p class=scale>{}: {}<i style=\"background:linear-gradient(90deg,{})\"></i>{}</p>",
            self.meaning,
            text::significant(low, 2),
            depths.iter().map(|&depth| colour(depth)).collect::<Vec<_>>().join(","),
            text::significant(high, 2),
        )
    }
}

fn colour(depth: f64) -> String {
    let end = if depth < 0.0 { BELOW } else { ABOVE };
    let [r, g, b] = [0, 1, 2].map(|k| (NEUTRAL[k] + depth.abs() * (end[k] - NEUTRAL[k])) as u8);
    format!("#{r:02x}{g:02x}{b:02x}")
}

fn labels(labels: &[Label]) -> Option<Html> {
    let label = |label: &Label| match (text::shortened(&label.text), label.strong) {
        (text, true) => html!("<span title=\"{0}\"><b>{0}</b></span>", text),
        (text, false) => html!("<span title=\"{0}\">{0}</span>", text),
    };
    (labels.len() <= MOST_LABELS).then(|| labels.iter().map(label).collect())
}
