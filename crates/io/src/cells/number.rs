//! Numbers as people write them, and as we do.

use super::notation::{Notation, PERCENT};
use crate::Mark;

/// From here on, an `f64` skips whole numbers.
pub const LARGEST_WHOLE: f64 = (1_u64 << 53) as f64;
const GROUP_MARKS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// What a cell may mean when the decimal mark is not known.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Reading {
    /// The same with either mark.
    Certain(f64),
    /// A number with this mark only.
    Only(Mark, f64),
    /// One number with a decimal point and another with a decimal comma.
    Ambiguous {
        point: f64,
        comma: f64,
    },
    Word,
}

impl Reading {
    pub fn of(cell: &str) -> Self {
        // Of all numbers, only infinity begins with a letter.
        if cell.starts_with(|c: char| c.is_ascii_alphabetic() && !matches!(c, 'i' | 'I')) {
            return Self::Word;
        }
        match (read(cell, Mark::Point), read(cell, Mark::Comma)) {
            (Some(point), Some(comma)) if point == comma => Self::Certain(point),
            (Some(point), Some(comma)) => Self::Ambiguous { point, comma },
            (Some(point), None) => Self::Only(Mark::Point, point),
            (None, Some(comma)) => Self::Only(Mark::Comma, comma),
            (None, None) => Self::Word,
        }
    }

    /// The value, or one of the two.
    pub fn value(self) -> Option<f64> {
        match self {
            Self::Certain(value) | Self::Only(_, value) | Self::Ambiguous { point: value, .. } => {
                Some(value)
            }
            Self::Word => None,
        }
    }
}

/// The value of a cell with either decimal mark.
pub fn any(cell: &str) -> Option<f64> {
    Reading::of(cell.trim()).value()
}

/// A number as programs write it.
#[inline]
pub fn plain(cell: &[u8]) -> Option<f64> {
    fast_float2::parse::<f64, _>(cell).ok().filter(|value| !value.is_nan())
}

/// A number with this decimal mark, and perhaps a unit and separators between its thousands.
pub fn read(cell: &str, mark: Mark) -> Option<f64> {
    let (decimal, group) = if mark == Mark::Point { ('.', ',') } else { (',', '.') };
    let Notation { digits, is_negative, unit } = Notation::of(cell);
    let sign = if is_negative { -1.0 } else { 1.0 };
    // Dividing by 100 would round twice.
    let exponent = if unit == Some(PERCENT) { "e-2" } else { "" };
    if digits.starts_with(['-', '+']) {
        return None;
    }
    let is_group_mark = |c: char| c == group || GROUP_MARKS.contains(&c);
    let (whole, fraction) = digits.split_once(decimal).unwrap_or((digits, ""));
    let separator = whole.chars().find(|&c| is_group_mark(c));
    if separator.is_some_and(|it| !is_grouped(whole, it)) || fraction.contains(is_group_mark) {
        return None;
    }
    let mut buffer = [0; 64];
    let mut length = 0;
    for c in digits.chars().filter(|&c| Some(c) != separator).chain(exponent.chars()) {
        *buffer.get_mut(length)? = if c == decimal { b'.' } else { u8::try_from(c).ok()? };
        length += 1;
    }
    plain(&buffer[..length]).map(|value| sign * value)
}

/// Whether the digits come in threes, or in the Indian twos and a three.
fn is_grouped(whole: &str, separator: char) -> bool {
    let mut groups = whole.split(separator);
    let (Some(first), Some(last)) = (groups.next(), groups.next_back()) else {
        return false;
    };
    let all_of = |size: usize| groups.clone().all(|group| group.len() == size);
    whole.chars().all(|c| c == separator || c.is_ascii_digit())
        && (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && last.len() == 3
        && (all_of(3) || separator == ',' && first.len() < 3 && all_of(2))
}

/// Whether a cell is digits that a number would not keep: `007`, a telephone number's `+`, or more
/// than an `f64` holds. Two digits, as in the month `07`, are a number.
#[inline]
pub fn is_code(cell: &str) -> bool {
    let digits = cell.strip_prefix(['-', '+']).unwrap_or(cell);
    let padded =
        cell.len() > 2 && cell.starts_with('0') || cell.len() > 10 && cell.starts_with('+');
    let survives = |value: f64| value.to_string() == digits || format!("{value:.0}") == digits;
    (padded || digits.len() > 15)
        && digits.bytes().all(|byte| byte.is_ascii_digit())
        && (padded || !plain(digits.as_bytes()).is_some_and(survives))
}

/// The shortest text that reads back as `value`; none for a missing one.
#[inline]
pub fn text(value: f64, buffer: &mut zmij::Buffer) -> &[u8] {
    let text = if value.is_nan() { "" } else { buffer.format(value) }.as_bytes();
    // Looking at the text instead would wait for it to be stored.
    let is_whole = value as i64 as f64 == value;
    if is_whole { text.strip_suffix(b".0").unwrap_or(text) } else { text }
}

/// Appends the [`text`] of `value`.
pub fn write(value: f64, out: &mut Vec<u8>) {
    out.extend_from_slice(text(value, &mut zmij::Buffer::new()));
}
