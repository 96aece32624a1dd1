//! Numbers and names as people read them.

pub use featsmith::memory::readable_count as whole;

/// Longer names are cut, so that one cannot swell a page.
const LONGEST_NAME: usize = 400;

/// A count with its noun, such as `1 row` or `1,030 rows`.
pub fn count(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", whole(count), if count == 1 { "" } else { "s" })
}

/// `value` rounded to this many significant digits.
pub fn rounded(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits.max(1) - 1).parse().unwrap_or(value)
}

/// `value` to this many significant digits, with an exponent only if it is huge or tiny.
pub fn significant(value: f64, digits: usize) -> String {
    let value = rounded(value, digits) + 0.0;
    let text = match value.abs() {
        size if size.is_nan() => return "–".into(),
        f64::INFINITY => value.to_string().replace("inf", "∞"),
        0.0 | 1e-4..1e7 => value.to_string(),
        _ => format!("{value:e}"),
    };
    text.replace('-', "−")
}

/// A score or a correlation: three decimals where those suit it.
pub fn score(value: f64) -> String {
    match value.abs() {
        0.0 | 0.01..100.0 => format!("{:.3}", value + 0.0).replace('-', "−"),
        size => significant(value, if size < 1.0 { 2 } else { 4 }),
    }
}

/// The difference of two scores, with its sign and no more decimals than they have.
pub fn change(before: f64, after: f64) -> String {
    let value =
        if before.abs() < 0.01 { after - before } else { ((after - before) * 1e3).round() / 1e3 };
    format!("{}{}", if value > 0.0 { "+" } else { "" }, score(value))
}

/// A share as a percentage.
pub fn percent(share: f64) -> String {
    match share {
        0.0005..0.0995 => format!("{:.1}%", 100.0 * share),
        0.0..0.0005 if share > 0.0 => "<0.1%".into(),
        _ => format!("{:.0}%", 100.0 * share),
    }
}

/// A name of bounded length.
pub fn shortened(name: &str) -> String {
    match name.char_indices().nth(LONGEST_NAME) {
        Some((end, _)) => format!("{}…", &name[..end]),
        None => name.into(),
    }
}
