//! Counting what the cells of a text column look like.

use crate::cells::decimal::{self, Window};
use crate::cells::notation::{Notation, PERCENT};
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
    /// Cells such as `1,234`, and such as `1.234`, which read either way.
    pub ambiguous_commas: usize,
    pub ambiguous_points: usize,
    /// Some cell, such as `1.234,5`, shows which mark separates thousands.
    shows_thousands: bool,
    /// Numbers in brackets.
    pub bracketed: usize,
    pub percentages: usize,
    /// Plain zeros, which suit any unit.
    zeros: usize,
    /// The first currency symbol.
    currency: Option<char>,
    has_other_currency: bool,
    pub has_code: bool,
    /// Some cell, such as `None`, is missing among numbers and a label otherwise.
    has_soft_word: bool,
    pub first_words: Vec<String>,
    first_numbers: Vec<f64>,
}

impl Tally {
    /// Counts a cell if it is a bare number that tells nothing new of the decimal mark.
    #[inline(always)]
    pub fn count_quickly(&mut self, cell: Window) -> bool {
        let is_comma = self.commas > 0 && self.points == 0;
        let Some((value, has_fraction)) = decimal::read(cell, if is_comma { b',' } else { b'.' })
        else {
            return cell.length == 0;
        };
        let could_group = || cell.length > 4 && cell.bytes[cell.length - 4] == b',';
        if has_fraction && (if is_comma { could_group() } else { self.points == 0 }) {
            return false;
        }
        self.numbers += 1;
        self.note_number(value);
        self.zeros += usize::from(value == 0.0 && !(has_fraction && is_comma));
        if has_fraction && is_comma {
            (self.commas, self.has_comma) = (self.commas + 1, true);
        } else if has_fraction {
            (self.points, self.has_point) = (self.points + 1, true);
        }
        true
    }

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
            Reading::Ambiguous { .. } if has_point => self.ambiguous_points += 1,
            Reading::Ambiguous { .. } => self.ambiguous_commas += 1,
            _ => {}
        }
        self.shows_thousands |= match reading {
            Reading::Only(Mark::Point, _) => plain.is_none() && cell.contains(','),
            Reading::Only(Mark::Comma, _) => has_point,
            _ => false,
        };
        self.zeros += usize::from(plain == Some(0.0));
        if plain.is_none() {
            self.bracketed += usize::from(cell.starts_with('('));
            match Notation::of(cell).unit {
                Some(PERCENT) => self.percentages += 1,
                symbol => self.note_currency(symbol),
            }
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
        self.ambiguous_commas += later.ambiguous_commas;
        self.ambiguous_points += later.ambiguous_points;
        self.shows_thousands |= later.shows_thousands;
        self.bracketed += later.bracketed;
        self.percentages += later.percentages;
        self.zeros += later.zeros;
        self.has_other_currency |= later.has_other_currency;
        self.note_currency(later.currency);
        self.has_code |= later.has_code;
        self.has_soft_word |= later.has_soft_word;
        later.first_words.iter().for_each(|word| self.note_word(word));
        later.first_numbers.iter().for_each(|&value| self.note_number(value));
    }

    /// Whether this is a column of numbers, in which any word is a stray. Words are strays if they
    /// are rare, or if the same few stand among many different numbers, or if they are mere
    /// placeholders such as `-`.
    pub fn is_numeric(&self) -> bool {
        let is_placeholder = |word: &String| !word.contains(char::is_alphanumeric);
        self.numbers >= 9 * self.words
            || self.words <= 2 && self.numbers >= self.words
            || self.first_words.len() <= FEW_WORDS && self.first_numbers.len() > FEW_NUMBERS
            || self.first_words.len() <= FEW_WORDS
                && self.first_numbers.len() > 2
                && self.first_words.iter().all(is_placeholder)
    }

    pub fn has_only_soft_words(&self) -> bool {
        self.has_soft_word && self.numbers + self.words == 0
    }

    /// The decimal mark that most of the telling cells need. Cells that read either way count for
    /// the mark that is `usual` in such a file, or one mistyped `2,5` would make every `1.234` a
    /// thousand times larger.
    pub fn mark(&self, usual: Mark) -> Option<Mark> {
        let votes = match usual {
            _ if self.points + self.commas == 0 => return None,
            _ if self.shows_thousands => (self.points, self.commas),
            Mark::Point => (self.points + self.ambiguous_points, self.commas),
            Mark::Comma => (self.points, self.commas + self.ambiguous_commas),
        };
        Some(if votes.0 >= votes.1 { Mark::Point } else { Mark::Comma })
    }

    /// The symbol that the column's numbers bear.
    pub fn unit(&self) -> Option<char> {
        if 2 * self.percentages > self.numbers - self.zeros { Some(PERCENT) } else { self.currency }
    }

    /// Whether some number lacks the decimal mark or the unit of the others.
    pub fn is_mixed(&self, mark: Option<Mark>) -> bool {
        let others = match mark {
            Some(Mark::Point) => self.commas,
            Some(Mark::Comma) => self.points,
            None => 0,
        };
        others > 0
            || (1..self.numbers - self.zeros).contains(&self.percentages)
            || self.has_other_currency
    }

    fn note_currency(&mut self, symbol: Option<char>) {
        self.currency = self.currency.or(symbol);
        self.has_other_currency |= symbol.is_some() && symbol != self.currency;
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
