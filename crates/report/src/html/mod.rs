//! Markup in which text stays text.

mod page;
mod table;

use std::fmt::{self, Display, Write};

pub use page::Report;
pub use table::{Align, bar, table};

use crate::text;

/// Fills a literal template. Every argument that is not already [`Html`] is escaped.
macro_rules! html {
    ($template:literal $(, $argument:expr)* $(,)?) => {
        // `concat!` stops the template from capturing a variable, which would not be escaped.
        $crate::html::Html::trusted(format!(
            concat!($template) $(, $crate::html::Markup::markup(&$argument))*
        ))
    };
}
pub(crate) use html;

/// Markup that is safe to put in a page.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Html(String);

impl Html {
    /// For [`html!`] and the style sheet.
    pub fn trusted(markup: String) -> Self {
        Self(markup)
    }

    pub fn into_string(self) -> String {
        self.0
    }
}

impl FromIterator<Html> for Html {
    fn from_iter<I: IntoIterator<Item = Html>>(parts: I) -> Self {
        Self(parts.into_iter().map(|part| part.0).collect())
    }
}

/// What can fill a template.
pub trait Markup {
    fn markup(&self) -> impl Display;
}

impl Markup for Html {
    fn markup(&self) -> impl Display {
        &self.0
    }
}

impl Markup for Option<Html> {
    fn markup(&self) -> impl Display {
        self.as_ref().map_or("", |html| &html.0)
    }
}

impl<T: Markup + ?Sized> Markup for &T {
    fn markup(&self) -> impl Display {
        (**self).markup()
    }
}

macro_rules! escape {
    ($($text:ty),*) => {$(
        impl Markup for $text {
            fn markup(&self) -> impl Display {
                Escaped(self.to_string())
            }
        }
    )*};
}
escape!(str, String, usize, f64);

struct Escaped(String);

impl Display for Escaped {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.chars().try_for_each(|letter| match letter {
            '&' => out.write_str("&amp;"),
            '<' => out.write_str("&lt;"),
            '>' => out.write_str("&gt;"),
            '"' => out.write_str("&quot;"),
            '\'' => out.write_str("&#39;"),
            // These would be invisible, or would reverse the text around them.
            '\0'..='\x1f'
            | '\x7f'..='\u{9f}'
            | '\u{202a}'..='\u{202e}'
            | '\u{2066}'..='\u{2069}' => {
                write!(out, "{}", letter.escape_default())
            }
            _ => out.write_char(letter),
        })
    }
}

/// The name of a column, a class or a formula.
pub fn name(name: &str) -> Html {
    html!("<code>{}</code>", text::shortened(name))
}

/// A remark in small print.
pub fn note(text: impl Markup) -> Html {
    html!("<p class=note>{}</p>", text)
}

/// A remark that a list shows only the `shown` items described as `which`, if it has more.
pub fn rest(shown: usize, total: usize, which: &str) -> Option<Html> {
    (total > shown)
        .then(|| note(format!("These are the {shown} {which} of {}.", text::whole(total))))
}

/// A chart under its title.
pub fn figure(title: impl Markup, body: Html) -> Html {
    html!("<figure><figcaption>{}</figcaption>{}</figure>", title, body)
}

/// Two parts that stand side by side where there is room.
pub fn beside(left: Html, right: Html) -> Html {
    html!("<div class=beside><div>{}</div><div>{}</div></div>", left, right)
}
