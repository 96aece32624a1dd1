//! What is known of the rows besides their columns: the response, the segments and the groups.

use crate::supervision::pick;
use crate::{Error, Result, Target};

/// What the model predicts.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Response {
    /// Nothing.
    #[default]
    None,
    /// One or more quantities, each with a value per row.
    Quantities(Vec<Vec<f64>>),
    /// A class per row.
    Classes {
        /// Each row's position in `labels`.
        codes: Vec<u32>,
        /// The classes.
        labels: Vec<String>,
    },
}

impl From<Target> for Response {
    fn from(target: Target) -> Self {
        match target {
            Target::Quantity(values) => Self::Quantities(vec![values]),
            Target::Classes { codes, labels } => Self::Classes { codes, labels },
        }
    }
}

impl Response {
    /// The number of columns in Y: two classes need one indicator, and more need one each.
    pub(super) fn width(&self) -> usize {
        match self {
            Self::None => 0,
            Self::Quantities(columns) => columns.len(),
            Self::Classes { labels, .. } if labels.len() == 2 => 1,
            Self::Classes { labels, .. } => labels.len(),
        }
    }

    /// Writes this row of Y.
    pub(super) fn read(&self, row: usize, out: &mut [f64]) {
        match self {
            Self::None => {}
            Self::Quantities(columns) => {
                out.iter_mut().zip(columns).for_each(|(out, column)| *out = column[row]);
            }
            Self::Classes { codes, labels } if labels.len() == 2 => out[0] = codes[row].into(),
            Self::Classes { codes, .. } => {
                out.fill(0.0);
                out[codes[row] as usize] = 1.0;
            }
        }
    }

    /// What venetian blinds sort this row by.
    pub(super) fn order_key(&self, row: usize) -> f64 {
        match self {
            Self::None => 0.0,
            // Adding zero makes −0 tie with 0.
            Self::Quantities(columns) => columns[0][row] + 0.0,
            Self::Classes { codes, .. } => codes[row].into(),
        }
    }

    fn check(&self, rows: usize) -> Result<()> {
        match self {
            Self::None => Ok(()),
            Self::Quantities(columns) if columns.is_empty() => {
                Err(Error::Data("the target has no columns".into()))
            }
            Self::Quantities(columns) => columns.iter().enumerate().try_for_each(|(j, column)| {
                check_length("target values", column.len(), rows)?;
                let fault = |row: usize| {
                    let value = column[row];
                    Error::Data(format!("target column {j} is {value} at row index {row}"))
                };
                column.iter().position(|value| !value.is_finite()).map(fault).map_or(Ok(()), Err)
            }),
            Self::Classes { codes, labels } => {
                check_length("target values", codes.len(), rows)?;
                let fault = |row| Error::Data(format!("the class at row index {row} has no label"));
                let unknown = codes.iter().position(|&code| code as usize >= labels.len());
                unknown.map(fault).map_or(Ok(()), Err)
            }
        }
    }
}

/// How rows are divided into the segments that are held out in turn.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Segments {
    /// Each row, or each group, alone.
    LeaveOneOut,
    /// This many, dealt in order of the first response; for PCA, in row order.
    Venetian(usize),
    /// This many, drawn anew for each set, with classes spread evenly.
    Random(usize),
    /// A label per row. Segments are numbered in the order of their labels.
    Given(Vec<u32>),
}

impl Default for Segments {
    fn default() -> Self {
        Self::Random(4)
    }
}

/// The response and the way to hold rows out.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Design {
    /// What the model predicts.
    pub response: Response,
    /// The segments.
    pub segments: Segments,
    /// A label per row; rows that share one, such as replicates, share a segment.
    pub groups: Option<Vec<u32>>,
}

impl Design {
    pub(super) fn check(&self, rows: usize) -> Result<()> {
        self.response.check(rows)?;
        if let Some(groups) = &self.groups {
            check_length("group labels", groups.len(), rows)?;
        }
        match &self.segments {
            Segments::Venetian(count @ ..2) | Segments::Random(count @ ..2) => {
                Err(Error::setting("cv", "at least 2 segments", count))
            }
            Segments::Given(labels) => {
                check_length("segment labels", labels.len(), rows)?;
                self.groups.as_ref().map_or(Ok(()), |groups| check_whole(groups, labels))
            }
            _ => Ok(()),
        }
    }

    /// The design of a PCA of the given rows.
    pub(super) fn without_response(&self, rows: &[usize]) -> Self {
        let segments = match &self.segments {
            Segments::Given(labels) => Segments::Given(pick(labels, rows)),
            other => other.clone(),
        };
        let groups = self.groups.as_ref().map(|groups| pick(groups, rows));
        Self { response: Response::None, segments, groups }
    }
}

fn check_length(what: &str, length: usize, rows: usize) -> Result<()> {
    match length == rows {
        true => Ok(()),
        false => Err(Error::Data(format!("there are {length} {what} for {rows} rows"))),
    }
}

fn check_whole(groups: &[u32], segments: &[u32]) -> Result<()> {
    let mut first_rows = rustc_hash::FxHashMap::default();
    for (row, group) in groups.iter().enumerate() {
        let first = *first_rows.entry(group).or_insert(row);
        if segments[first] != segments[row] {
            return Err(Error::Data(format!(
                "cv puts row indices {first} and {row} in different segments, but they share a \
                 group; give a number of segments, or a splitter such as GroupKFold"
            )));
        }
    }
    Ok(())
}
