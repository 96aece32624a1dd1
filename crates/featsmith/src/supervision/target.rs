//! What is to be predicted, and whether it is a quantity or a class.

use serde::{Deserialize, Serialize};

use crate::table::{Categories, Column};
use crate::{Error, Result};

/// Whole numbers with at most this many values are classes, unless the user says otherwise.
pub const MAX_AUTOMATIC_CLASSES: usize = 20;
/// More classes than this are refused: such a column is an identifier or a quantity.
pub const MAX_CLASSES: usize = 1000;

/// The kind of prediction.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Task {
    /// Classes for labels and for up to 20 whole numbers, otherwise regression.
    #[default]
    Auto,
    /// Predict a class.
    Classification,
    /// Predict a quantity.
    Regression,
}

/// The values to predict, none of them missing.
#[derive(Debug, Clone, PartialEq)]
pub enum Target {
    /// A quantity per row.
    Quantity(Vec<f64>),
    /// A class per row.
    Classes {
        /// Each row's position in `labels`.
        codes: Vec<u32>,
        /// The classes, sorted. After [`Target::take`] some may have no rows.
        labels: Vec<String>,
    },
}

impl Target {
    /// Reads a target from its column.
    pub fn from_column(column: &Column, task: Task) -> Result<Self> {
        let fault = |cause: String| Err(Error::Data(format!("the target {cause}")));
        match (column, task) {
            (Column::Opaque, _) => fault("must hold numbers or class labels".into()),
            (Column::Categorical(_), Task::Regression) => {
                fault("holds labels, and regression needs numbers".into())
            }
            (Column::Categorical(categories), _) => {
                let labels: Vec<_> =
                    (0..categories.codes.len()).map(|i| categories.label(i)).collect();
                match labels.iter().position(Option::is_none) {
                    Some(row) => fault(format!("is missing (NaN) at row index {row}")),
                    None => Self::classes(&labels, Ord::cmp, |label| label.unwrap_or("").into()),
                }
            }
            (Column::Numeric(numbers), _) => {
                // Adding zero turns −0 into 0, which would otherwise be a class of its own.
                let values: Vec<f64> = numbers.iter().map(|value| value + 0.0).collect();
                if let Some(row) = values.iter().position(|value| !value.is_finite()) {
                    let what = if values[row].is_nan() { "missing (NaN)" } else { "infinity" };
                    return fault(format!("is {what} at row index {row}"));
                }
                let few_whole_numbers = || {
                    values.iter().all(|value| value.fract() == 0.0)
                        && !numbers.has_more_values_than(MAX_AUTOMATIC_CLASSES)
                };
                if task == Task::Classification || task == Task::Auto && few_whole_numbers() {
                    Self::classes(&values, f64::total_cmp, f64::to_string)
                } else {
                    Ok(Self::Quantity(values))
                }
            }
        }
    }

    /// A class target from one label per row.
    pub fn from_labels<'t>(labels: impl IntoIterator<Item = &'t str>) -> Result<Self> {
        let categories = Categories::from_labels(labels.into_iter().map(Some));
        Self::from_column(&Column::Categorical(categories), Task::Classification)
    }

    fn classes<T: Copy>(
        values: &[T],
        order: impl Fn(&T, &T) -> std::cmp::Ordering,
        label: impl Fn(&T) -> String,
    ) -> Result<Self> {
        let mut distinct = values.to_vec();
        distinct.sort_unstable_by(&order);
        distinct.dedup_by(|a, b| order(a, b).is_eq());
        if distinct.len() > MAX_CLASSES {
            return Err(Error::TooLarge(format!(
                "the target has {} classes, and the limit is {MAX_CLASSES}; if it is a quantity, \
                 give it as numbers and set the task to regression",
                distinct.len()
            )));
        }
        let code = |value| distinct.partition_point(|other| order(other, value).is_lt()) as u32;
        Ok(Self::Classes {
            codes: values.iter().map(code).collect(),
            labels: distinct.iter().map(label).collect(),
        })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        match self {
            Self::Quantity(values) => values.len(),
            Self::Classes { codes, .. } => codes.len(),
        }
    }

    /// Classification or regression.
    pub fn task(&self) -> Task {
        match self {
            Self::Quantity(_) => Task::Regression,
            Self::Classes { .. } => Task::Classification,
        }
    }

    /// The number of classes; `None` for a quantity.
    pub fn class_count(&self) -> Option<usize> {
        match self {
            Self::Quantity(_) => None,
            Self::Classes { labels, .. } => Some(labels.len()),
        }
    }

    /// The class of `row`; a quantity has the single class 0.
    pub(crate) fn stratum(&self, row: usize) -> usize {
        match self {
            Self::Quantity(_) => 0,
            Self::Classes { codes, .. } => codes[row] as usize,
        }
    }

    /// The given rows, in that order. Classes keep their codes.
    pub fn take(&self, rows: &[usize]) -> Self {
        match self {
            Self::Quantity(values) => Self::Quantity(super::pick(values, rows)),
            Self::Classes { codes, labels } => {
                Self::Classes { codes: super::pick(codes, rows), labels: labels.clone() }
            }
        }
    }
}
