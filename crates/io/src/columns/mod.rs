//! Deciding what each column holds, and whether to learn from it.

pub(crate) mod identifier;
mod survey;
mod tally;

use rustc_hash::{FxHashMap, FxHashSet};
pub(crate) use tally::Tally;

use crate::Mark;

/// What a column's cells are.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Kind {
    /// Numbers written without a fraction.
    Whole,
    /// Any numbers.
    #[default]
    Number,
    /// True and false.
    Boolean,
    /// Dates, with or without a time.
    Date,
    /// Text, and digits that a number would not keep.
    Text,
    /// Lists, bytes and whatever else Parquet can hold.
    Other,
}

/// How a column can serve as a feature.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Usage {
    /// As a quantity.
    #[default]
    Numbers,
    /// As categories.
    Labels,
    /// Not at all; it only travels to the output.
    Nothing,
}

/// What is known of a column.
#[derive(Debug, Clone, Default)]
pub struct ColumnInfo {
    /// The header, trimmed and made unique.
    pub name: String,
    /// What the cells are.
    pub kind: Kind,
    /// How it can serve as a feature.
    pub usage: Usage,
    /// Why it is not a quantity, or else what is odd about it.
    pub remark: Option<String>,
    /// Whether the file gave it no name.
    pub is_unnamed: bool,
    /// Whether it holds 0, 1, 2, … or 1, 2, 3, …
    pub counts_rows: bool,
    /// Whether any row looked at so far has a value here.
    pub has_values: bool,
    /// The decimal mark; without one, each cell must speak for itself.
    pub(crate) mark: Option<Mark>,
    /// The currency symbol or percent sign on its numbers.
    pub(crate) unit: Option<char>,
    /// Some cell of this numeric column is a word or is ambiguous.
    pub(crate) is_doubtful: bool,
    /// The user has said whether it is text or numbers.
    pub declared: Option<Kind>,
}

impl ColumnInfo {
    /// Whether the cells are numbers, or the user has said that they are.
    pub fn is_numeric(&self) -> bool {
        self.kind.is_numeric() || self.declared == Some(Kind::Number)
    }
}

impl Kind {
    pub(crate) fn is_numeric(self) -> bool {
        matches!(self, Self::Whole | Self::Number)
    }
}

/// Columns with the names in `headers`; a blank one is named as pandas would.
pub(crate) fn named<'h>(headers: impl Iterator<Item = &'h str> + Clone) -> Vec<ColumnInfo> {
    let name = |(j, header): (usize, &str)| {
        if header.is_empty() { format!("Unnamed: {j}") } else { header.into() }
    };
    let names = unique(headers.clone().enumerate().map(name).collect());
    let column = |(name, header): (String, &str)| ColumnInfo {
        name,
        is_unnamed: header.is_empty(),
        ..ColumnInfo::default()
    };
    names.into_iter().zip(headers).map(column).collect()
}

/// A name as it is matched, whatever its letter case and padding.
pub(crate) fn loose(name: &str) -> String {
    name.trim().to_lowercase()
}

/// Gives each repeat of a name a suffix such as ` #2`.
pub(crate) fn unique(mut names: Vec<String>) -> Vec<String> {
    let mut taken = FxHashSet::default();
    let repeats: Vec<usize> =
        (0..names.len()).filter(|&j| !taken.insert(names[j].as_str())).collect();
    let mut suffixes = FxHashMap::default();
    let rename = |j: usize| {
        let suffix = suffixes.entry(names[j].as_str()).or_insert(1_usize);
        loop {
            *suffix += 1;
            let name = format!("{} #{suffix}", names[j]);
            if !taken.contains(name.as_str()) {
                return (j, name);
            }
        }
    };
    for (j, name) in repeats.into_iter().map(rename).collect::<Vec<_>>() {
        names[j] = name;
    }
    names
}
