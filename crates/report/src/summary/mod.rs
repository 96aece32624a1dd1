//! What there is to show, as numbers whose amount does not grow with the table.

mod change;
mod collinearity;
mod equation;
mod held_out;
mod overlay;
mod relation;

pub use change::{Change, Verdict};
pub use collinearity::{Clustered, Collinearity};
pub use equation::{Coefficient, Equation};
use featsmith::subjects::Subjects;
use featsmith::{Result, Supervision, Table};
pub use held_out::{HeldOut, folds_with_like};
pub use overlay::Overlay;
pub use relation::{Relation, strength};

use crate::{Report, wording};

/// Models and statistics are computed on a sample within these limits.
const MOST_ROWS: usize = 50_000;
const MOST_CELLS: usize = 4_000_000;
const FEWEST_SAMPLED_ROWS: usize = 200;

/// The rows that a supervised report describes.
#[derive(Debug, Clone, Copy)]
pub struct Data<'a> {
    /// The input of the recipe that is reported on.
    pub table: &'a Table<'a>,
    /// The target, weights, groups and folds.
    pub supervision: &'a Supervision,
    /// What to call the target.
    pub target: &'a str,
}

impl Data<'_> {
    /// The report that `make` gives, with the rows of each subject held out together if the table
    /// has a column of [`Subjects`] and the supervision has no groups.
    pub fn by_subject(self, make: impl FnOnce(Data) -> Result<Report>) -> Result<Report> {
        self.supervision.check(self.table)?;
        let Some(subjects) = Subjects::in_table(self.table, self.supervision) else {
            return make(self);
        };
        let note = format!("{}.", wording::grouping(&subjects));
        let supervision = Supervision { groups: Some(subjects.groups), ..self.supervision.clone() };
        let mut report = make(Data { supervision: &supervision, ..self })?;
        report.note(&note);
        Ok(report)
    }

    /// As many rows as suit a job on `width` columns, in random order.
    pub(crate) fn sample(&self, width: usize) -> Result<(Table<'static>, Supervision)> {
        self.supervision.check(self.table)?;
        let limit = (MOST_CELLS / width.max(1)).clamp(FEWEST_SAMPLED_ROWS, MOST_ROWS);
        let rows = self.supervision.sample(limit, 0);
        Ok((self.table.take(&rows), self.supervision.take(&rows)))
    }
}

/// At most `most` of `items`, evenly spaced from the first to the last.
pub fn spaced<T: Copy>(items: &[T], most: usize) -> Vec<T> {
    match items.len() <= most {
        true => items.to_vec(),
        false => (0..most).map(|k| items[k * (items.len() - 1) / (most - 1).max(1)]).collect(),
    }
}

/// The positions of the `most` largest `values`, largest first.
pub fn largest(values: &[f64], most: usize) -> Vec<usize> {
    let mut order: Vec<usize> = (0..values.len()).filter(|&at| !values[at].is_nan()).collect();
    order.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
    order.truncate(most);
    order
}
