//! Counting what the cells of a text column look like.

use crate::cells::number::{self, LARGEST_WHOLE, Reading};
use crate::cells::{boolean, is_listed, is_missing, is_missing_number};
use crate::{Mark, ReadOptions};

/// Different words and numbers are counted up to these.
const FEW_WORDS: usize = 3;
const FEW_NUMBERS: usize = 12;

#[derive(Debug, Clone, Default)]
pub struct Tally {
    pub numbers: usize,
    pub words: usize,
    pub booleans: usize,
    /// Numbers that need a decimal point, and those that need a decimal comma.
    pub points: usize,
    pub commas: usize,
    pub has_point: bool,
    pub has_comma: bool,
    pub has_exponent: bool,
    /// Some number is too large for an `f64` to hold its neighbours.
    pub is_large: bool,
    /// Some cell such as `1,234`, or such as `1.234`, reads either way.
    pub has_ambiguous_comma: bool,
    pub has_ambiguous_point: bool,
    pub has_code: bool,
    /// Some cell, such as `None`, is missing among numbers and a label otherwise.
    has_soft_word: bool,
    pub first_words: Vec<String>,
    first_numbers: Vec<f64>,
}

impl Tally {
    pub fn count(&mut self, cell: &str, options: &ReadOptions) {
        if cell.is_empty() || is_listed(cell, &options.missing) {
            return;
        }
        let has_point = cell.contains('.');
        let plain = number::plain(cell.as_bytes());
        let reading = match (options.decimal, plain) {
            (_, Some(value)) if !has_point => Reading::Certain(value),
            (Some(Mark::Point), Some(value)) => Reading::Certain(value),
            (None, Some(value)) if self.points > 0 => Reading::Only(Mark::Point, value),
            (Some(mark), _) => number::read(cell, mark).map_or(Reading::Word, Reading::Certain),
            (None, _) => Reading::of(cell),
        };
        let Some(value) = reading.value() else {
            if is_missing_number(cell, &[]) {
                self.has_soft_word |= !is_missing(cell, &[]);
            } else {
                self.words += 1;
                self.booleans += usize::from(boolean(cell).is_some());
                self.note_word(cell);
            }
            return;
        };
        self.numbers += 1;
        self.note_number(value);
        match reading {
            Reading::Only(Mark::Point, _) => self.points += 1,
            Reading::Only(Mark::Comma, _) => self.commas += 1,
            Reading::Ambiguous { .. } if has_point => self.has_ambiguous_point = true,
            Reading::Ambiguous { .. } => self.has_ambiguous_comma = true,
            _ => {}
        }
        self.has_point |= has_point;
        self.has_comma |= plain.is_none() && cell.contains(',');
        self.has_code |= !has_point && number::is_code(cell);
        self.has_exponent |= !has_point && cell.bytes().any(|byte| byte.is_ascii_alphabetic());
        self.is_large |= value.abs() >= LARGEST_WHOLE;
    }

    pub fn merge(&mut self, later: &Self) {
        self.numbers += later.numbers;
        self.words += later.words;
        self.booleans += later.booleans;
        self.points += later.points;
        self.commas += later.commas;
        self.has_point |= later.has_point;
        self.has_comma |= later.has_comma;
        self.has_exponent |= later.has_exponent;
        self.is_large |= later.is_large;
        self.has_ambiguous_comma |= later.has_ambiguous_comma;
        self.has_ambiguous_point |= later.has_ambiguous_point;
        self.has_code |= later.has_code;
        self.has_soft_word |= later.has_soft_word;
        later.first_words.iter().for_each(|word| self.note_word(word));
        later.first_numbers.iter().for_each(|&value| self.note_number(value));
    }

    /// Whether this is a column of numbers, in which any word is a stray. Words are strays if they
    /// are rare, or if the same few stand among many different numbers.
    pub fn is_numeric(&self) -> bool {
        self.numbers >= 9 * self.words
            || self.words <= 2 && self.numbers >= self.words
            || self.first_words.len() <= FEW_WORDS && self.first_numbers.len() > FEW_NUMBERS
    }

    pub fn has_only_soft_words(&self) -> bool {
        self.has_soft_word && self.numbers + self.words == 0
    }

    /// The decimal mark that most of the telling cells need.
    pub fn mark(&self) -> Option<Mark> {
        match (self.points, self.commas) {
            (0, 0) => None,
            (points, commas) => Some(if points >= commas { Mark::Point } else { Mark::Comma }),
        }
    }

    fn note_word(&mut self, word: &str) {
        if self.first_words.len() <= FEW_WORDS && !self.first_words.iter().any(|it| it == word) {
            self.first_words.push(word.into());
        }
    }

    fn note_number(&mut self, value: f64) {
        if self.first_numbers.len() <= FEW_NUMBERS && !self.first_numbers.contains(&value) {
            self.first_numbers.push(value);
        }
    }
}
