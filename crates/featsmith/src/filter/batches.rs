//! Fitting the Pearson filter in one pass over rows that come in batches.

use super::booleans::StreamedBooleans;
use super::correlation::{Schema, undefine};
use super::{Correlations, Filter, FilterSettings, Keep, MAX_STORED_COLUMNS, Moments};
use crate::memory::{ensure_fits, readable_count};
use crate::table::Categories;
use crate::{Column, Context, Error, Result, Table, Target, Task};

/// Takes any number of rows, in memory that depends only on the number of columns.
///
/// The moments of a very wide table can be far larger than its rows, so those are held until
/// there are as many rows as columns.
pub struct Batches {
    settings: FilterSettings,
    task: Task,
    booleans: StreamedBooleans,
    moments: Option<Moments>,
    held: Vec<(Table<'static>, Option<Column<'static>>)>,
    held_rows: usize,
}

impl Batches {
    /// `task` says how [`Keep::Target`] reads the target.
    pub fn new(settings: &FilterSettings, task: Task) -> Result<Self> {
        settings.check()?;
        Ok(Self {
            settings: settings.clone(),
            task,
            booleans: StreamedBooleans::default(),
            moments: None,
            held: Vec::new(),
            held_rows: 0,
        })
    }

    /// Adds rows. Every batch has the same columns, and no row lacks its target.
    pub fn add(
        &mut self,
        table: &Table<'static>,
        target: Option<&Column<'static>>,
        context: &Context,
    ) -> Result<()> {
        table.positions(&self.settings.protect)?;
        let needed = self.settings.keep == Keep::Target;
        let target = needed.then(|| target.ok_or_else(Keep::target_needed)).transpose()?;
        let table = &self.booleans.read(table)?;
        let width = table.numeric().count();
        if width <= MAX_STORED_COLUMNS && self.held.is_empty() {
            return self.summarise(table, target, context);
        }
        // A batch without rows cannot show which columns are boolean.
        self.held.pop_if(|(table, _)| table.rows() == 0);
        if let Some((first, _)) = self.held.first() {
            Schema::of(first).check_same(&Schema::of(table))?;
        }
        self.held.push((table.clone(), target.cloned()));
        self.held_rows += table.rows();
        let what = || format!("a table of {} columns", readable_count(width));
        ensure_fits(8.0 * width as f64 * self.held_rows as f64, what, "use a sample of the rows")?;
        if self.held_rows >= width {
            let (table, target) = self.take_held()?;
            self.summarise(&table, target.as_ref(), context)?;
        }
        Ok(())
    }

    /// Fits on all the rows that were added.
    pub fn fit(mut self, context: &Context) -> Result<Filter> {
        let (table, target) = self.take_held()?;
        if self.moments.is_some() {
            self.summarise(&table, target.as_ref(), context)?;
        }
        if let Some(moments) = &self.moments {
            let mut correlations = Correlations::from_moments(moments, &self.settings, context)?;
            for j in correlations.among_numeric(&self.booleans.refuted)? {
                let width = correlations.width();
                undefine(correlations.held_mut(), width, j);
            }
            return self.settings.fit_correlations(correlations, context);
        }
        let target = target.map(|it| Target::from_column(&it, self.task)).transpose()?;
        self.settings.fit(&self.booleans.settled(&table)?, target.as_ref(), context)
    }

    fn summarise(
        &mut self,
        table: &Table,
        target: Option<&Column>,
        context: &Context,
    ) -> Result<()> {
        let batch = match target {
            Some(target) => Moments::with_target(table, target, self.task, &context.quiet())?,
            None => Moments::of(table, &context.quiet())?,
        };
        match &mut self.moments {
            Some(moments) => moments.merge(&batch, context)?,
            None => self.moments = Some(batch),
        }
        Ok(())
    }

    /// The held batches as one table, of which only the numbers are kept.
    fn take_held(&mut self) -> Result<(Table<'static>, Option<Column<'static>>)> {
        let (held, rows) = (std::mem::take(&mut self.held), std::mem::take(&mut self.held_rows));
        let Some((first, _)) = held.first() else { return Ok((Table::new(0, Vec::new())?, None)) };
        let column = |j: usize| match first.columns()[j] {
            Column::Numeric(_) => stack(held.iter().map(|(table, _)| &table.columns()[j])),
            _ => Ok(Column::Opaque),
        };
        let table = Table::new(rows, (0..first.width()).map(column).collect::<Result<_>>()?)?;
        let table = if first.is_named() { table.with_names(first.names())? } else { table };
        let targets = held.iter().filter_map(|(_, target)| target.as_ref());
        Ok((table, (self.settings.keep == Keep::Target).then(|| stack(targets)).transpose()?))
    }
}

/// One column after another: all of numbers, or all of labels.
fn stack<'c>(parts: impl Iterator<Item = &'c Column<'static>>) -> Result<Column<'static>> {
    let (mut values, mut labels) = (Vec::new(), Vec::new());
    for part in parts {
        match part {
            Column::Numeric(numbers) if labels.is_empty() => values.extend(numbers.iter()),
            Column::Categorical(categories) if values.is_empty() => {
                labels.extend((0..categories.codes.len()).map(|row| categories.label(row)));
            }
            _ => return Err(Error::Data("the target must hold numbers or class labels".into())),
        }
    }
    Ok(match labels.is_empty() {
        true => values.into(),
        false => Column::Categorical(Categories::from_labels(labels)),
    })
}
