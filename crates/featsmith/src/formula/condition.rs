//! What `is(a; …)` can ask of a value.

use std::fmt;

use serde::Serialize;

use super::number_text;

/// The second argument of `is`. The last three ask about an input column, which may hold labels.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "lowercase", tag = "kind", content = "value")]
pub enum Condition {
    /// `is(a; 3)`: the value is this number.
    Number(f64),
    /// `is(a; nan)`: the number is missing or undefined.
    Nan,
    /// `is(colour; 'red')`: the label is this text.
    Label(Box<str>),
    /// `is(member; true)`: the boolean has this value.
    Truth(bool),
    /// `is(colour; null)`: the label is missing.
    Null,
}

impl Condition {
    /// Whether the condition is about an input column's labels rather than about a number.
    pub fn reads_labels(&self) -> bool {
        matches!(self, Self::Label(_) | Self::Truth(_) | Self::Null)
    }

    /// Whether a label meets the condition.
    pub fn holds_for_label(&self, label: Option<&str>) -> bool {
        match (self, label) {
            (Self::Null, None) => true,
            (Self::Label(wanted), Some(label)) => without_point(wanted) == without_point(label),
            (Self::Truth(true), Some(label)) => label.eq_ignore_ascii_case("true"),
            (Self::Truth(false), Some(label)) => label.eq_ignore_ascii_case("false"),
            _ => false,
        }
    }

    /// The same condition in the other spelling of a whole number, if it asks for one.
    pub(crate) fn respelled(&self) -> Option<Self> {
        let Self::Label(text) = self else { return None };
        let bare = without_point(text);
        let other = if bare == &**text { format!("{bare}.0") } else { bare.into() };
        is_whole(bare).then(|| Self::Label(other.into()))
    }

    /// The test for numbers. A file's reader takes labels such as `01` for numbers, so a label
    /// matches the number that it spells.
    pub fn for_numbers(&self) -> impl Fn(f64) -> bool + use<> {
        let (wanted, missing) = match self {
            Self::Number(value) => (*value, false),
            Self::Label(text) => (text.parse().unwrap_or(f64::NAN), false),
            Self::Truth(truth) => (f64::from(u8::from(*truth)), false),
            Self::Nan | Self::Null => (f64::NAN, true),
        };
        move |value| (value == wanted) | (missing & !value.is_finite())
    }
}

/// One missing value makes pandas write a column of codes as `2.0`, which is still the label `2`.
fn without_point(label: &str) -> &str {
    label.strip_suffix(".0").filter(|bare| is_whole(bare)).unwrap_or(label)
}

fn is_whole(text: &str) -> bool {
    let digits = text.strip_prefix('-').unwrap_or(text);
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}

impl fmt::Display for Condition {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(value) => out.write_str(&number_text(*value)),
            Self::Nan => out.write_str("nan"),
            Self::Label(text) => write!(out, "'{}'", text.replace('\'', "''")),
            Self::Truth(truth) => write!(out, "{truth}"),
            Self::Null => out.write_str("null"),
        }
    }
}
