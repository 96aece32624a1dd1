//! What stands around a number's digits: a sign, a currency symbol or a percent sign.

pub const PERCENT: char = '%';
const UNITS: [char; 11] = [PERCENT, '$', '€', '£', '¥', '₹', '₩', '₽', '₺', '₪', '₫'];

/// A cell taken apart. Its digits may yet turn out to be a word.
pub struct Notation<'c> {
    pub digits: &'c str,
    pub is_negative: bool,
    pub unit: Option<char>,
}

impl<'c> Notation<'c> {
    /// The sign may be inside or outside the unit: `-$5`, `$-5`, `($5)` or `$(5)`.
    pub fn of(cell: &'c str) -> Self {
        let is_digit = |byte: Option<u8>| byte.is_some_and(|it| it.is_ascii_digit());
        if is_digit(cell.bytes().next()) && is_digit(cell.bytes().next_back()) {
            return Self { digits: cell, is_negative: false, unit: None };
        }
        let (outer, rest) = split_sign(cell);
        let (unit, rest) = split_unit(rest);
        let (sign, digits) = if outer.is_some() { (outer, rest) } else { split_sign(rest) };
        Self { digits, is_negative: sign == Some('-'), unit }
    }
}

fn split_sign(text: &str) -> (Option<char>, &str) {
    let bracketed = || text.strip_prefix('(')?.strip_suffix(')');
    // Without a fraction, `2-` is more likely a grade or an open range.
    let trailing = || text.strip_suffix('-').filter(|rest| rest.contains(['.', ',']));
    match text.strip_prefix(['-', '−']).or_else(bracketed).or_else(trailing) {
        Some(rest) => (Some('-'), rest),
        None => text.strip_prefix('+').map_or((None, text), |rest| (Some('+'), rest)),
    }
}

fn split_unit(text: &str) -> (Option<char>, &str) {
    match (text.strip_prefix(UNITS), text.strip_suffix(UNITS)) {
        (Some(rest), _) => (text.chars().next(), rest.trim_start()),
        (_, Some(rest)) => (text.chars().next_back(), rest.trim_end()),
        _ => (None, text),
    }
}
