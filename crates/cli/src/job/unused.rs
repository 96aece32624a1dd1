//! Telling the user which columns are not computed with, and why.

use featsmith_io::{ColumnInfo, Kind, Usage};

use crate::print;

/// The names listed for each reason.
const MOST_LISTED: usize = 6;

/// Names under their reasons, in order of first appearance.
#[derive(Default)]
struct Reasons<'a>(Vec<(&'a str, Vec<&'a str>)>);

impl<'a> Reasons<'a> {
    fn add(&mut self, name: &'a str, reason: &'a str) {
        // Past a few different examples, more would not help.
        let is_ample = self.0.len() >= MOST_LISTED && reason.starts_with("text");
        let reason = if is_ample { "text" } else { reason };
        match self.0.iter_mut().find(|(other, _)| *other == reason) {
            Some((_, names)) => names.push(name),
            None => self.0.push((reason, vec![name])),
        }
    }

    fn print(&self, title: &str) {
        let listed = |(reason, names): &(&str, Vec<&str>)| {
            format!("{} ({reason})", print::list(names, MOST_LISTED))
        };
        let is_judged = |(reason, _): &(&str, _)| ["identifier", "row number"].contains(reason);
        let remedy = match self.0.iter().any(is_judged) {
            true => ". If one is a quantity, pass --numeric COL",
            false => "",
        };
        let listed: Vec<String> = self.0.iter().map(listed).collect();
        if !listed.is_empty() {
            print::note(format!("{title}: {}{remedy}", listed.join("; ")));
        }
    }
}

/// Remarks on the columns that no flag set apart. Each comes with whether the step may read it.
pub fn explain<'a>(columns: impl Iterator<Item = (&'a ColumnInfo, bool)>) {
    let (mut unused, mut categories, mut counters) =
        (Reasons::default(), Reasons::default(), Vec::new());
    for (column, is_input) in columns {
        match column.remark.as_deref() {
            Some(reason) if column.usage != Usage::Labels => unused.add(&column.name, reason),
            _ if !is_input => unused.add(&column.name, "not in the --after recipe"),
            Some(_) if column.kind == Kind::Boolean => {}
            Some(reason) => categories.add(&column.name, reason),
            None => counters.extend(column.counts_rows.then_some(&column.name)),
        }
    }
    unused.print("Not used");
    categories.print("Read as categories");
    if !counters.is_empty() {
        let names = print::list(&counters, MOST_LISTED);
        print::note(format!(
            "Counts up with the rows, and is taken for a quantity: {names}. If it is a row number, pass --exclude COL"
        ));
    }
}
