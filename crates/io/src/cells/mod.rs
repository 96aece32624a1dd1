//! What the text of one cell means.

pub mod date;
pub mod decimal;
pub mod notation;
pub mod number;

/// Missing among numbers, in any letter case. Among labels, `Na` is sodium and `None` an answer.
const MISSING_NUMBER: [&str; 6] = ["na", "n/a", "n.a.", "null", "nan", "none"];

/// Missing in any column.
#[inline]
pub fn is_missing(cell: &str, more: &[String]) -> bool {
    matches!(cell, "" | "NA" | "N/A" | "n/a" | "?" | "#N/A" | "<NA>" | "\\N")
        || matches!(cell, "null" | "NULL" | "NaN" | "nan")
        || is_listed(cell, more)
}

/// As [`str::trim`], but quick where there is nothing to do.
#[inline(always)]
pub fn trimmed(cell: &str) -> &str {
    let is_ink = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_graphic);
    if is_ink(cell.as_bytes().first()) & is_ink(cell.as_bytes().last()) {
        cell
    } else {
        cell.trim()
    }
}

pub fn is_missing_number(cell: &str, more: &[String]) -> bool {
    is_missing(cell, more) || MISSING_NUMBER.iter().any(|word| word.eq_ignore_ascii_case(cell))
}

#[inline]
pub fn is_listed(cell: &str, words: &[String]) -> bool {
    words.iter().any(|word| word.trim() == cell)
}

/// The values of those `words` that are numbers, so that `-999` also stands for `-999.0`.
pub fn listed_numbers(words: &[String]) -> impl Iterator<Item = f64> {
    words.iter().filter_map(|word| number::any(word))
}

pub fn boolean(cell: &str) -> Option<bool> {
    [false, true].into_iter().find(|&value| cell.eq_ignore_ascii_case(boolean_text(value)))
}

pub fn boolean_text(value: bool) -> &'static str {
    if value { "true" } else { "false" }
}
