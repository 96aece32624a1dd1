//! Boolean columns, which dummies often are, read as 0 and 1.

use std::borrow::Cow;

use crate::memory::{ensure_fits, readable_count};
use crate::table::Categories;
use crate::{Column, Result, Table};

/// Each level as 0 or 1, unless one is neither true nor false.
pub(crate) fn truth_values(categories: &Categories) -> Option<Vec<f64>> {
    let value = |level: &String| level.to_ascii_lowercase().parse::<bool>().ok().map(f64::from);
    categories.levels.iter().map(value).collect()
}

/// Whether the column holds true or false somewhere, and no other label.
pub(crate) fn is_boolean(column: &Column) -> bool {
    matches!(column, Column::Categorical(it) if truth_values(it).is_some_and(|it| !it.is_empty()))
}

/// `table` with its boolean columns as numbers, as [`FilterSettings::fit`](super::FilterSettings::fit)
/// reads it. [`Moments`](super::Moments) and [`Correlations`](super::Correlations) take only numbers.
pub fn booleans_as_numbers<'t, 'a>(table: &'t Table<'a>) -> Result<Cow<'t, Table<'a>>> {
    let count = table.columns().iter().filter(|column| is_boolean(column)).count();
    if count == 0 {
        return Ok(Cow::Borrowed(table));
    }
    let what = || format!("correlating {} boolean columns", readable_count(count));
    ensure_fits(8.0 * count as f64 * table.rows() as f64, what, "use a sample of the rows")?;
    let read = |column: &Column<'a>| match column {
        Column::Categorical(it) if is_boolean(column) => numbers(it, truth_values(it)),
        _ => column.clone(),
    };
    table.with_columns(table.rows(), table.columns().iter().map(read).collect()).map(Cow::Owned)
}

/// Which columns of a stream are boolean. No single batch can tell: it may hold no value of a
/// boolean column, or only the word "true" of a column of text.
#[derive(Default)]
pub(super) struct StreamedBooleans {
    /// By the first batch with rows.
    might_be: Vec<bool>,
    /// Those of them that later held other text, and must count as correlated with nothing.
    pub refuted: Vec<usize>,
}

impl StreamedBooleans {
    /// The batch, with numbers for the columns that might be boolean and no other labels.
    pub fn read(&mut self, table: &Table<'static>) -> Result<Table<'static>> {
        if self.might_be.is_empty() && table.rows() > 0 {
            let might_be =
                |it: &Column| matches!(it, Column::Categorical(it) if truth_values(it).is_some());
            self.might_be = table.columns().iter().map(might_be).collect();
        }
        let read = |(j, column): (usize, &Column<'static>)| match column {
            Column::Categorical(categories) if self.might_be.get(j) == Some(&true) => {
                let values = truth_values(categories);
                if values.is_none() && !self.refuted.contains(&j) {
                    self.refuted.push(j);
                }
                numbers(categories, values)
            }
            Column::Categorical(_) => Column::Opaque,
            _ => column.clone(),
        };
        table.with_columns(table.rows(), table.columns().iter().enumerate().map(read).collect())
    }

    /// `table` without the values of the refuted columns.
    pub fn settled(&self, table: &Table<'static>) -> Result<Table<'static>> {
        let mut columns = table.columns().to_vec();
        self.refuted.iter().for_each(|&j| columns[j] = Column::Opaque);
        table.with_columns(table.rows(), columns)
    }
}

/// Each row's level's value; missing if there is none.
fn numbers(categories: &Categories, values: Option<Vec<f64>>) -> Column<'static> {
    let values = values.unwrap_or_default();
    let value = |&code: &u32| values.get(code as usize).copied().unwrap_or(f64::NAN);
    categories.codes.iter().map(value).collect::<Vec<_>>().into()
}
