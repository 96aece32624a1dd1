//! Points and lines over two axes.

use super::Axis;
use crate::html::{Html, html};
use crate::text;

/// The side of the drawing, in the whole numbers that paths are written in.
const SIDE: f64 = 999.0;

/// A colour's role. The style sheet has a class for each.
#[derive(Debug, Clone, Copy)]
pub enum Ink {
    Main,
    Contrast,
    Muted,
}

impl Ink {
    fn class(self) -> &'static str {
        match self {
            Self::Main => "main",
            Self::Contrast => "contrast",
            Self::Muted => "muted",
        }
    }
}

/// How points are drawn.
#[derive(Debug, Clone, Copy)]
pub enum Mark {
    /// Small, for many.
    Dots,
    /// Large, for few.
    Discs,
    Line,
    /// A thin line among many.
    Thread,
    Dashed,
}

/// A chart being drawn.
pub struct Chart {
    x: Axis,
    y: Axis,
    paths: Vec<Html>,
    keys: Vec<Html>,
}

impl Chart {
    pub fn new(x: Axis, y: Axis) -> Self {
        Self { x, y, paths: Vec::new(), keys: Vec::new() }
    }

    /// Draws those of `points` that lie within the axes.
    pub fn draw(&mut self, mark: Mark, ink: Ink, points: impl IntoIterator<Item = (f64, f64)>) {
        let place = |(x, y)| {
            let (x, y) = (self.x.place(x)?, 1.0 - self.y.place(y)?);
            Some(format!("{:.0} {:.0}", SIDE * x, SIDE * y))
        };
        let places: Vec<String> = points.into_iter().filter_map(place).collect();
        // A round cap on a line of no length stays round however the drawing is stretched.
        let (class, joint) = match mark {
            Mark::Dots => ("dots", "h0M"),
            Mark::Discs => ("marks", "h0M"),
            Mark::Line => ("line", " "),
            Mark::Thread => ("thread", " "),
            Mark::Dashed => ("dashed", " "),
        };
        if !places.is_empty() {
            let path = places.join(joint);
            self.paths.push(html!("<path class=\"{} {}\" d=\"M{}h0\"/>", class, ink.class(), path));
        }
    }

    /// Says what a colour stands for.
    pub fn key(&mut self, ink: Ink, meaning: &str) {
        self.keys.push(html!("<span class=\"key {}\">{}</span>", ink.class(), meaning));
    }

    pub fn finish(self) -> Html {
        let Self { x, y, paths, keys } = self;
        let heights = y.ticks.iter().filter_map(|(at, _)| y.place(*at));
        let grid: String =
            heights.map(|at| format!("M0 {:.0}H{SIDE}", SIDE * (1.0 - at))).collect();
        html!(
            "<div class=chart><p><bdi>{0}</bdi>{1}</p><div class=ys>{2}</div>\
             <svg class=area viewBox=\"0 0 {3} {3}\" preserveAspectRatio=none role=img \
             aria-label=\"{0} by {4}\"><path class=grid d=\"{5}\"/>{6}</svg>\
             <div class=xs>{7}</div><p class=across>{4}</p></div>",
            text::shortened(&y.title),
            keys.into_iter().collect::<Html>(),
            labels(&y, "top", |share| 1.0 - share),
            SIDE,
            x.title,
            grid,
            paths.into_iter().collect::<Html>(),
            labels(&x, "left", |share| share),
        )
    }
}

fn labels(axis: &Axis, side: &str, offset: fn(f64) -> f64) -> Html {
    let label = |(at, label): &(f64, String)| {
        let percent = format!("{:.1}", 100.0 * offset(axis.place(*at)?));
        Some(html!("<span style=\"{}:{}%\">{}</span>", side, percent, text::shortened(label)))
    };
    axis.ticks.iter().filter_map(label).collect()
}
