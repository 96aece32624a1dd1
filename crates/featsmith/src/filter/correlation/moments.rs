//! Pearson moments that merge, for data that comes in batches or lies on several machines.

use serde::{Deserialize, Serialize};

use super::relevance::TargetMoments;
use super::triangle::Triangle;
use super::{
    Correlations, Schema, Source, ensure_matrix_fits, from_bytes, numeric, placed, to_bytes,
};
use crate::filter::{FilterSettings, Keep, Method, work};
use crate::{Column, Context, Error, Result, Table, Task};

/// All that the Pearson filter needs of some rows, in a size that does not depend on their number.
///
/// ```
/// use featsmith::filter::{FilterSettings, Moments};
/// use featsmith::{Context, Table};
///
/// let context = Context::default();
/// let batch = |a: [f64; 2], b: [f64; 2]| Table::from_numbers([("a", a.into()), ("b", b.into())]);
/// let mut moments = Moments::of(&batch([1.0, 2.0], [2.1, 3.9])?, &context)?;
/// moments.merge(&Moments::of(&batch([3.0, 4.0], [6.0, 8.2])?, &context)?, &context)?;
/// let filter = FilterSettings::default().fit_moments(&moments, &context)?;
/// assert_eq!(filter.kept, [0]);
/// # Ok::<(), featsmith::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Moments {
    schema: Schema,
    rows: usize,
    triangle: Triangle,
    target: Option<TargetMoments>,
}

impl Moments {
    /// The moments of each pair of numeric columns, over the rows where both are present.
    pub fn of(table: &Table, context: &Context) -> Result<Self> {
        let (columns, rows) = (numeric(table), table.rows());
        let steps = (rows + 16) * columns.len() * (columns.len() + 16);
        let triangle = work::run(context, steps, || Triangle::of(&columns, rows, context))
            .map_err(|error| placed(error, table, context))?;
        Ok(Self { schema: Schema::of(table), rows, triangle, target: None })
    }

    /// The same, with what [`Keep::Target`] needs as well.
    pub fn with_target(
        table: &Table,
        target: &Column,
        task: Task,
        context: &Context,
    ) -> Result<Self> {
        let moments = Self::of(table, context)?;
        let steps = 16 * table.rows() * table.width();
        let target = work::run(context, steps, || TargetMoments::of(table, target, task))?;
        Ok(Self { target: Some(target), ..moments })
    }

    /// Adds the rows of `other`, which must have the same columns. An error changes nothing.
    pub fn merge(&mut self, other: &Self, context: &Context) -> Result<()> {
        // A batch without rows often has no types either.
        if other.rows == 0 {
            return Ok(());
        }
        if self.rows == 0 {
            self.clone_from(other);
            return Ok(());
        }
        self.schema.check_same(&other.schema)?;
        let target = match (&self.target, &other.target) {
            (Some(own), Some(more)) => Some(own.merge(more)?),
            (None, None) => None,
            _ => return Err(Error::Data("some batches have a target and some do not".into())),
        };
        context.check()?;
        let steps = self.schema.columns.len().pow(2);
        work::run(context, steps, || {
            self.triangle.merge(&other.triangle)?;
            self.rows += other.rows;
            self.target = target;
            Ok(())
        })
    }

    /// The number of rows summarised.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// A compact form to send to another process that runs the same version.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        to_bytes(self)
    }

    /// Reads what [`Moments::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        from_bytes(bytes, Self::is_whole)
    }

    fn is_whole(&self) -> bool {
        let width = self.schema.columns.len();
        self.schema.is_whole()
            && self.triangle.has_width(width)
            && self.target.iter().all(|target| target.has_width(width))
    }
}

impl Correlations<'static> {
    /// The correlations of the rows that `moments` summarise.
    pub fn from_moments(
        moments: &Moments,
        settings: &FilterSettings,
        context: &Context,
    ) -> Result<Self> {
        settings.check()?;
        if settings.method != Method::Pearson {
            let rule = "pearson to fit in batches, since ranks need all rows at once";
            return Err(Error::setting(
                "method",
                rule,
                format!("{:?}", settings.method).to_lowercase(),
            ));
        }
        let (spreads, overlap) = (&moments.triangle.spreads, settings.overlap(moments.rows));
        let merits = match (settings.keep, &moments.target) {
            (Keep::Target, None) => return Err(Keep::target_needed()),
            (Keep::Target, Some(target)) => {
                (0..spreads.len()).map(|j| target.closeness(j, overlap)).collect()
            }
            (keep, _) => spreads.iter().map(|spread| keep.merit(spread)).collect(),
        };
        ensure_matrix_fits(spreads.len())?;
        let matrix = || moments.triangle.correlations(overlap, context);
        let source = Source::Stored(work::run(context, spreads.len().pow(2), matrix)?);
        Ok(Self { schema: moments.schema.clone(), merits, source })
    }
}
