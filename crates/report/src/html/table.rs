//! Tables, and bars in their cells.

use super::{Html, html};

/// What a table's column holds.
#[derive(Debug, Clone, Copy)]
pub enum Align {
    Text,
    Number,
}

/// Rows of cells under their headings.
pub fn table(headings: &[(&str, Align)], rows: impl IntoIterator<Item = Vec<Html>>) -> Html {
    let class = |align: Align| match align {
        Align::Text => "",
        Align::Number => " class=n",
    };
    let heading = |&(text, align): &(&str, Align)| html!("<th{}>{}</th>", class(align), text);
    let row = |cells: Vec<Html>| {
        let cells = cells.iter().zip(headings);
        let cells = cells.map(|(cell, &(_, align))| html!("<td{}>{}</td>", class(align), *cell));
        html!("<tr>{}</tr>\n", cells.collect::<Html>())
    };
    html!(
        "<table><thead><tr>{}</tr></thead><tbody>{}</tbody></table>",
        headings.iter().map(heading).collect::<Html>(),
        rows.into_iter().map(row).collect::<Html>(),
    )
}

/// A figure beside a bar that is filled to `share`.
pub fn bar(figure: String, share: f64) -> Html {
    let filled = if share > 0.0 { (100.0 * share.min(1.0)).round() } else { 0.0 };
    html!("{}<span class=bar><i style=\"width:{}%\"></i></span>", figure, filled)
}
