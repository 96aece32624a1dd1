//! Finding the column that says which patient or sample each row belongs to.
//!
//! Rows of one subject resemble each other, so a score is too good unless they share a fold.

use rustc_hash::FxHashMap;

use crate::supervision::Cv;
use crate::table::{Categories, Numbers};
use crate::{Column, Supervision, Table, Target};

/// A name with one of these, and with no other words than [`FILLERS`], is that of subjects.
const NOUNS: [&str; 18] = [
    "animal",
    "customer",
    "donor",
    "id",
    "individual",
    "mrn",
    "participant",
    "patient",
    "person",
    "pid",
    "ptid",
    "sample",
    "specimen",
    "subj",
    "subject",
    "user",
    "usubjid",
    "volunteer",
];
/// These could be measurements, unless a filler follows.
const VAGUE_NOUNS: [&str; 7] = ["case", "child", "client", "member", "pat", "pt", "student"];
const FILLERS: [&str; 9] = ["code", "id", "key", "name", "nbr", "no", "nr", "num", "number"];
/// Fewer labels are a category, such as a site or a treatment.
const FEWEST_SUBJECTS: usize = 10;
/// So many will do if both the name and the target say so.
const FEWEST_EVIDENT_SUBJECTS: usize = 5;
/// One row in this many must repeat an earlier row's label.
const ROWS_PER_REPEAT: f64 = 10.0;
/// The columns that `augment --origin` adds: each row's source, and its set.
pub const ORIGIN: [&str; 2] = ["pv_source", "pv_set"];
/// A target that never varies within a label must be less likely than this to do so by chance.
const CHANCE: f64 = 1e-6;

/// The subject of each row, according to one column.
#[derive(Debug, Clone, PartialEq)]
pub struct Subjects {
    /// The column's name.
    pub column: String,
    /// A label per row, for [`Supervision::groups`]. A row without a label is alone.
    pub groups: Vec<u32>,
    /// The number of different labels.
    pub count: usize,
}

impl Subjects {
    /// Among the columns that name subjects, the one with the most labels, or else the widest that
    /// keeps those whole, as patients do their samples. The rows are this `share` of a file's.
    ///
    /// A column names subjects if its labels are many and repeat, and either its name says so or
    /// all the rows of a label have the same target, as replicates do.
    pub fn among<'c>(
        columns: impl IntoIterator<Item = (&'c str, &'c Categories)>,
        target: &Target,
        share: f64,
    ) -> Option<Self> {
        let found = columns.into_iter().filter_map(|(name, it)| Self::of(name, it, target, share));
        let mut found = Vec::from_iter(found);
        found.sort_by_key(|it| std::cmp::Reverse(it.count));
        found.into_iter().reduce(|best, next| if next.holds(&best) { next } else { best })
    }

    /// Whether these subjects are fewer than `others`, and split none of them.
    fn holds(&self, others: &Self) -> bool {
        let is_with_first =
            |(row, &first): (usize, &u32)| self.groups[row] == self.groups[first as usize];
        self.count < others.count && others.groups.iter().enumerate().all(is_with_first)
    }

    /// Among the columns of `table`, unless `supervision` has groups or splits of its own.
    pub fn in_table(table: &Table, supervision: &Supervision) -> Option<Self> {
        if supervision.groups.is_some() || !matches!(supervision.cv, Cv::Shuffled(_)) {
            return None;
        }
        let names = table.names();
        let labels = names.iter().zip(table.columns()).filter_map(|(name, column)| match column {
            Column::Categorical(labels) => Some((name.as_str(), labels.clone())),
            Column::Numeric(numbers) if is_name_of_subjects(name) => Some((name, codes(numbers)?)),
            _ => None,
        });
        let labels = Vec::from_iter(labels);
        Self::among(labels.iter().map(|(name, it)| (*name, it)), &supervision.target, 1.0)
    }

    fn of(name: &str, labels: &Categories, target: &Target, share: f64) -> Option<Self> {
        let value = |row: usize| match target {
            Target::Quantity(values) => values[row].to_bits(),
            Target::Classes { codes, .. } => u64::from(codes[row]),
        };
        let (mut firsts, mut repeats, mut is_constant) = (vec![None; labels.levels.len()], 0, true);
        let mut first_row = |(row, &code): (usize, &u32)| {
            let first = firsts.get_mut(code as usize).map_or(row, |it| *it.get_or_insert(row));
            repeats += usize::from(first != row);
            is_constant &= value(first) == value(row);
            first as u32
        };
        let groups: Vec<u32> = labels.codes.iter().enumerate().map(&mut first_row).collect();
        let (rows, count) = (groups.len(), firsts.iter().flatten().count());
        // A sample of the rows keeps fewer of their repeats.
        if ROWS_PER_REPEAT * (repeats as f64) < share * rows as f64 {
            return None;
        }
        let is_unlikely = || {
            let mut counts = FxHashMap::<u64, usize>::default();
            (0..rows).for_each(|row| *counts.entry(value(row)).or_default() += 1);
            let commonest = counts.into_values().max().unwrap_or(0) as f64 / rows as f64;
            commonest.powf(repeats as f64) < CHANCE
        };
        let (is_named, is_told) = (is_name_of_subjects(name), is_constant && is_unlikely());
        let fewest = if is_named && is_told { FEWEST_EVIDENT_SUBJECTS } else { FEWEST_SUBJECTS };
        let is_enough = count >= fewest && (is_named || is_told);
        is_enough.then(|| Self { column: name.into(), groups, count })
    }
}

/// Whole numbers as labels.
fn codes(numbers: &Numbers) -> Option<Categories> {
    let text = |value: f64| (!value.is_nan()).then(|| value.to_string());
    let is_whole = numbers.iter().all(|value| value.is_nan() || value.fract() == 0.0);
    let texts: Vec<Option<String>> = is_whole.then(|| numbers.iter().map(text).collect())?;
    Some(Categories::from_labels(texts.iter().map(Option::as_deref)))
}

/// Whether a name is like `id`, `PatientID` or `Sample no.`, or is the source of an augmented row.
pub fn is_name_of_subjects(name: &str) -> bool {
    let letters: String = name.to_lowercase().chars().filter(|it| it.is_alphanumeric()).collect();
    let follows =
        |nouns: &[&str], rest: &str| nouns.iter().any(|it| letters.strip_prefix(it) == Some(rest));
    let is_filled = |filler: &&str| follows(&NOUNS, filler) || follows(&VAGUE_NOUNS, filler);
    name == ORIGIN[0] || follows(&NOUNS, "") || FILLERS.iter().any(is_filled)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn count(name: &str, rows_each: usize, target: impl Fn(usize) -> f64) -> Option<usize> {
        let texts: Vec<String> = (0..60).map(|row| (row / rows_each).to_string()).collect();
        let labels = Categories::from_labels(texts.iter().map(|it| Some(it.as_str())));
        let target = Target::Quantity((0..60).map(target).collect());
        Subjects::among([(name, &labels)], &target, 1.0).map(|it| it.count)
    }

    #[test]
    fn a_name_or_a_constant_target_marks_subjects() {
        assert_eq!(count("Patient ID", 3, |row| row as f64), Some(20));
        assert_eq!(count("subject", 12, |row| (row / 12) as f64), Some(5));
        assert_eq!(count("Probe", 3, |row| (row / 3) as f64), Some(20));
    }

    #[test]
    fn categories_keys_and_coincidences_do_not() {
        assert_eq!(count("store_id", 3, |row| row as f64), None);
        assert_eq!(count("sample size", 3, |row| row as f64), None);
        assert_eq!(count("subject", 12, |row| row as f64), None);
        assert_eq!(count("subject", 15, |row| (row / 15) as f64), None);
        assert_eq!(count("id", 1, |row| row as f64), None);
        assert_eq!(count("town", 3, |row| f64::from(row < 3)), None);
    }

    #[test]
    fn rows_without_a_label_are_alone() {
        let texts: Vec<String> = (0..30).map(|row| (row / 2).to_string()).collect();
        let labels = texts.iter().enumerate().map(|(row, it)| (row > 1).then_some(it.as_str()));
        let target = Target::Quantity(vec![0.0; 30]);
        let found =
            Subjects::among([("id", &Categories::from_labels(labels))], &target, 1.0).unwrap();
        assert_eq!(found.groups[..4], [0, 1, 2, 2]);
    }
}
