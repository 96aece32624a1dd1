//! What the text of one cell means.

pub mod date;
pub mod notation;
pub mod number;

/// Missing in any column.
const MISSING: [&str; 12] =
    ["", "NA", "N/A", "n/a", "?", "null", "NULL", "NaN", "nan", "#N/A", "<NA>", "\\N"];
/// Missing among numbers, in any letter case. Among labels, `Na` is sodium and `None` an answer.
const MISSING_NUMBER: [&str; 6] = ["na", "n/a", "n.a.", "null", "nan", "none"];

pub fn is_missing(cell: &str, more: &[String]) -> bool {
    MISSING.contains(&cell) || is_listed(cell, more)
}

pub fn is_missing_number(cell: &str, more: &[String]) -> bool {
    is_missing(cell, more) || MISSING_NUMBER.iter().any(|word| word.eq_ignore_ascii_case(cell))
}

pub fn is_listed(cell: &str, words: &[String]) -> bool {
    words.iter().any(|word| word.trim() == cell)
}

/// The values of those `words` that are numbers, so that `-999` also stands for `-999.0`.
pub fn listed_numbers(words: &[String]) -> impl Iterator<Item = f64> {
    words.iter().filter_map(|word| number::Reading::of(word.trim()).value())
}

pub fn boolean(cell: &str) -> Option<bool> {
    [false, true].into_iter().find(|&value| cell.eq_ignore_ascii_case(boolean_text(value)))
}

pub fn boolean_text(value: bool) -> &'static str {
    if value { "true" } else { "false" }
}
