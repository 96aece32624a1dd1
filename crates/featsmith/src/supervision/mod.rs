//! What a supervised step knows of the rows besides their columns: the target, weights, groups
//! and the way to split them.

mod copies;
mod folds;
mod sample;
mod target;
#[cfg(test)]
mod tests;

pub use folds::{Cv, Fold};
pub use target::{MAX_AUTOMATIC_CLASSES, MAX_CLASSES, Target, Task};

use crate::{Error, Result, Table};

/// The target and all else that a supervised step needs.
#[derive(Debug, Clone, PartialEq)]
pub struct Supervision {
    /// What to predict.
    pub target: Target,
    /// How much each row counts. Only their proportions matter.
    pub weights: Option<Vec<f64>>,
    /// A label per row; rows that share one are never split between training and testing.
    pub groups: Option<Vec<u32>>,
    /// How to cross-validate.
    pub cv: Cv,
}

impl Supervision {
    /// Equal weights, no groups and five shuffled folds.
    pub fn new(target: Target) -> Self {
        Self { target, weights: None, groups: None, cv: Cv::Shuffled(5) }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.target.rows()
    }

    /// Checks that every part is valid and fits `table`.
    pub fn check(&self, table: &Table) -> Result<()> {
        let rows = table.rows();
        let lengths = [
            ("target values", Some(self.rows())),
            ("weights", self.weights.as_ref().map(Vec::len)),
            ("group labels", self.groups.as_ref().map(Vec::len)),
        ];
        for (what, length) in lengths {
            if let Some(length) = length.filter(|&length| length != rows) {
                return Err(Error::Data(format!("there are {length} {what} for {rows} rows")));
            }
        }
        if rows < 2 {
            return Err(Error::Data(format!(
                "learning needs 2 rows or more, got {rows} sample(s)"
            )));
        }
        if let Target::Quantity(values) = &self.target
            && let Some(row) = values.iter().position(|value| !value.is_finite())
        {
            return Err(Error::Data(format!("the target is {} at row index {row}", values[row])));
        }
        if let Target::Classes { codes, labels } = &self.target
            && let Some(row) = codes.iter().position(|&code| code as usize >= labels.len())
        {
            return Err(Error::Data(format!("the target's class has no label at row index {row}")));
        }
        if let Some(weights) = &self.weights {
            if let Some(row) = weights.iter().position(|w| !(0.0..f64::INFINITY).contains(w)) {
                let value = format!("{} at row index {row}", weights[row]);
                return Err(Error::setting("a weight", "finite and not negative", value));
            }
            if weights.iter().all(|&weight| weight == 0.0) {
                return Err(Error::Data("every sample weight is zero".into()));
            }
        }
        self.cv.check(rows)
    }

    /// Scales the weights so that every class counts the same.
    pub fn with_balanced_classes(mut self) -> Self {
        if let Some(classes) = self.target.class_count() {
            let mut weights = self.unit_weights();
            let mut totals = vec![0.0; classes];
            for (row, weight) in weights.iter().enumerate() {
                totals[self.target.stratum(row)] += weight;
            }
            for (row, weight) in weights.iter_mut().enumerate().filter(|(_, w)| **w > 0.0) {
                *weight /= totals[self.target.stratum(row)];
            }
            self.weights = Some(weights);
        }
        self
    }

    /// The weights, scaled so that the positive ones average 1.
    pub fn unit_weights(&self) -> Vec<f64> {
        let Some(weights) = &self.weights else {
            return vec![1.0; self.rows()];
        };
        let positive = weights.iter().filter(|&&weight| weight > 0.0).count();
        let mean: f64 = weights.iter().map(|weight| weight / positive as f64).sum();
        weights.iter().map(|weight| if positive > 0 { weight / mean } else { 0.0 }).collect()
    }

    /// The given rows, which must all differ, in that order.
    pub fn take(&self, rows: &[usize]) -> Self {
        Self {
            target: self.target.take(rows),
            weights: self.weights.as_ref().map(|weights| pick(weights, rows)),
            groups: self.groups.as_ref().map(|groups| pick(groups, rows)),
            cv: self.cv.take(rows, self.rows()),
        }
    }
}

/// The values at `positions`, in that order.
pub fn pick<T: Copy>(values: &[T], positions: &[usize]) -> Vec<T> {
    positions.iter().map(|&position| values[position]).collect()
}

/// Renumbers labels from zero in order of first appearance, and counts them.
pub fn renumber<T: Copy + Eq + std::hash::Hash>(labels: &[T]) -> (Vec<usize>, usize) {
    let mut known = rustc_hash::FxHashMap::default();
    let mut number = |label: &T| {
        let next = known.len();
        *known.entry(*label).or_insert(next)
    };
    (labels.iter().map(&mut number).collect(), known.len())
}
