//! Results to standard output and notes to standard error.
//!
//! Use these instead of `println!`, which panics on a closed pipe and writes over the progress bar.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use featsmith::memory::readable_count;
pub use featsmith_report::text::count;

use crate::watch;

static TABLE_ON_STDOUT: AtomicBool = AtomicBool::new(false);

/// Sends results to standard error from now on, because a table takes standard output.
pub(crate) fn make_way_for_table() {
    TABLE_ON_STDOUT.store(true, Ordering::Relaxed);
}

/// Prints a result and a line break. If nobody reads it, the command still saves its files.
pub fn line(text: impl Display) -> Result<()> {
    if TABLE_ON_STDOUT.load(Ordering::Relaxed) {
        note(text);
        return Ok(());
    }
    watch::clear();
    match writeln!(io::stdout(), "{text}") {
        Err(cause) if cause.kind() == ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.context("cannot write to standard output"),
    }
}

/// Prints a result as JSON.
pub fn json(value: &impl serde::Serialize) -> Result<()> {
    line(serde_json::to_string_pretty(value)?)
}

/// Prints a remark on standard error.
pub fn note(text: impl Display) {
    watch::clear();
    drop(writeln!(io::stderr(), "{text}"));
}

/// Prints [`aligned`] rows.
pub fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Result<()> {
    line(aligned(header, rows))
}

/// Lays out rows under a header. Columns of numbers are aligned to the right.
pub fn aligned(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let header = header.iter().map(|title| visible(title)).collect();
    let escape = |row: Vec<String>| row.iter().map(|cell| visible(cell)).collect();
    let rows: Vec<Vec<String>> = std::iter::once(header).chain(rows).map(escape).collect();
    let is_number = |cell: &str| {
        cell.is_empty() || cell.replace([',', '%'], "").parse::<f64>().is_ok() || cell == "-"
    };
    let mut lines = vec![String::new(); rows.len()];
    for j in 0..rows[0].len() {
        let cells = || rows.iter().map(|row| row.get(j).map_or("", String::as_str));
        let width = cells().map(|cell| cell.chars().count()).max().unwrap_or(0);
        let right = cells().skip(1).all(is_number);
        for (line, cell) in lines.iter_mut().zip(cells()) {
            let padding = " ".repeat(width - cell.chars().count());
            line.extend(if right { [&padding, cell, "  "] } else { [cell, &padding, "  "] });
        }
    }
    lines.iter().map(|line| line.trim_end()).collect::<Vec<_>>().join("\n")
}

/// A figure of the reports with the minus sign that can be typed.
pub fn with_plain_minus(figure: &str) -> String {
    figure.replace('−', "-")
}

/// `text` with its control characters spelt out, so that a name cannot steer the terminal.
pub fn visible(text: &str) -> String {
    let spell = |c: char| if c.is_control() { c.escape_default().collect() } else { c.to_string() };
    text.chars().map(spell).collect()
}

/// The first `most` names, and how many more there are.
pub fn list(names: &[impl AsRef<str>], most: usize) -> String {
    let shown: Vec<String> = names.iter().take(most).map(|name| visible(name.as_ref())).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {} more", shown.join(", "), readable_count(more)),
    }
}
