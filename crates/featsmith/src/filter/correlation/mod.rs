//! Exact correlations between the numeric columns of a table, each over the rows that the pair
//! shares: held as a matrix, or for a very wide table computed as they are asked for.

mod access;
mod kendall;
mod moments;
mod overlap;
pub(super) mod pearson;
mod ranks;
mod relevance;
mod schema;
mod spearman;
pub(super) mod spread;
pub(super) mod tiles;
mod triangle;

pub(super) use access::PANEL_ROWS;
pub use moments::Moments;
use serde::Serialize;
use serde::de::DeserializeOwned;

use self::kendall::Kendall;
use self::pearson::Pearson;
use self::ranks::Ranked;
pub(super) use self::schema::Schema;
use self::spearman::Spearman;
use self::spread::{Spread, tidy};
use self::tiles::Measure;
use self::triangle::{SLAB_ROWS, Triangle};
use super::{FilterSettings, Keep, Method, work};
use crate::memory::{ensure_fits, readable_count};
use crate::table::Numbers;
use crate::{Context, Error, Result, Table, Target};

/// The most columns whose matrix is held (in 537 MB) without being asked for.
pub(super) const MAX_HELD_COLUMNS: usize = 8192;
/// Past this width the moments of a slab of rows can be larger than a copy of the table.
const MAX_SLAB_COLUMNS: usize = 2048;

/// The correlations between a table's numeric columns, and what the filter knows of each column.
///
/// Its methods count columns as the table does, unless they say otherwise.
pub struct Correlations<'a> {
    pub(super) schema: Schema,
    /// By the settings' [`Keep`]; the higher stays.
    pub(super) merits: Vec<f64>,
    source: Source<'a>,
}

enum Source<'a> {
    Stored(Vec<f64>),
    Computed(Box<dyn Measure + 'a>),
}

/// The exact correlation matrix of the numeric columns of `table`, row after row, in the order of
/// [`Table::numeric`]. A pair that is constant on its shared rows, or has too few, gets NaN.
pub fn correlation_matrix(table: &Table, method: Method, context: &Context) -> Result<Vec<f64>> {
    ensure_matrix_fits(table.numeric().count())?;
    let settings = FilterSettings { method, ..FilterSettings::default() };
    Correlations::new(table, None, &settings, context)?.into_matrix(context)
}

impl<'a> Correlations<'a> {
    /// Correlates the numeric columns of `table`. Only [`Keep::Target`] needs `target`.
    pub fn new(
        table: &'a Table,
        target: Option<&Target>,
        settings: &FilterSettings,
        context: &Context,
    ) -> Result<Self> {
        Self::holding(MAX_HELD_COLUMNS, table, target, settings, context)
    }

    /// The same, holding the matrix of at most `most` columns.
    pub(super) fn holding(
        most: usize,
        table: &'a Table,
        target: Option<&Target>,
        settings: &FilterSettings,
        context: &Context,
    ) -> Result<Self> {
        let (columns, rows) = (numeric(table), table.rows());
        let (width, overlap) = (columns.len(), settings.overlap(rows));
        if settings.method != Method::Pearson {
            table.check_finite(context)?;
            ranks::check_rows(rows)?;
        }
        let per_cell =
            if settings.method == Method::Pearson { width + 16 } else { 16 * width + 64 };
        work::run(context, (rows + 16) * width * per_cell, || {
            let merits = merits(table, target, settings, context)?;
            let tall = rows > SLAB_ROWS && width <= MAX_SLAB_COLUMNS.min(most);
            let source = if tall && settings.method == Method::Pearson {
                Source::Stored(
                    Triangle::of(&columns, rows, context)?.correlations(overlap, context)?,
                )
            } else {
                let measure = measure(&columns, rows, settings.method, overlap, context)?;
                match width <= most {
                    true => Source::Stored(tiles::whole(&*measure, width, context)?),
                    false => Source::Computed(measure),
                }
            };
            Ok(Self { schema: Schema::of(table), merits, source })
        })
        .map_err(|error| placed(error, table, context))
    }

    /// Takes correlations that were measured elsewhere, laid out as by [`correlation_matrix`].
    pub fn from_matrix(
        table: &Table,
        matrix: &[f64],
        target: Option<&Target>,
        settings: &FilterSettings,
        context: &Context,
    ) -> Result<Self> {
        // Room for a matrix computed in single precision.
        const SLACK: f64 = 1e-5;
        table.check_finite(context)?;
        let positions = Schema::of(table).columns;
        let width = positions.len();
        if matrix.len() != width * width {
            let cells = matrix.len();
            let cause =
                format!("the correlation matrix must be {width} by {width}, got {cells} values");
            return Err(Error::Data(cause));
        }
        let mut values = vec![0.0; matrix.len()];
        for (i, j) in tiles::places(width, width, true) {
            let (r, mirrored) = (matrix[i * width + j], matrix[j * width + i]);
            let uneven = (r - mirrored).abs() > SLACK || r.is_nan() != mirrored.is_nan();
            if uneven || r.abs() > 1.0 + SLACK {
                let [a, b] = [i, j].map(|k| table.name(positions[k]));
                return Err(Error::Data(format!(
                    "the correlation matrix must be symmetric and within -1 to 1, but for '{a}' \
                     and '{b}' it holds {r} and {mirrored}"
                )));
            }
            values[i * width + j] = tidy(0.5 * (r + mirrored));
            values[j * width + i] = values[i * width + j];
        }
        // A constant column correlates with nothing, whatever rounding made of it.
        for (j, (_, numbers)) in table.numeric().enumerate() {
            if !numbers.has_more_values_than(1) {
                undefine(&mut values, width, j);
            }
        }
        Self::stored(table, values, target, settings, context)
    }

    pub(super) fn stored(
        table: &Table,
        matrix: Vec<f64>,
        target: Option<&Target>,
        settings: &FilterSettings,
        context: &Context,
    ) -> Result<Self> {
        let steps = 16 * table.rows() * table.width();
        let merits = work::run(context, steps, || merits(table, target, settings, context))?;
        Ok(Self { schema: Schema::of(table), merits, source: Source::Stored(matrix) })
    }

    /// A compact form of correlations that are held, for a process that runs the same version.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let too_wide = || Error::TooLarge("these correlations are too many to store".into());
        to_bytes(&(&self.schema, &self.merits, self.held().ok_or_else(too_wide)?))
    }

    /// Reads what [`Correlations::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let is_whole = |(schema, merits, matrix): &(Schema, Vec<f64>, Vec<f64>)| {
            let width = schema.columns.len();
            schema.is_whole() && merits.len() == width && matrix.len() == width * width
        };
        let (schema, merits, matrix) = from_bytes(bytes, is_whole)?;
        Ok(Self { schema, merits, source: Source::Stored(matrix) })
    }
}

/// Makes every correlation of column `j` undefined.
pub(super) fn undefine(matrix: &mut [f64], width: usize, j: usize) {
    matrix[j * width..][..width].fill(f64::NAN);
    matrix[j..].iter_mut().step_by(width).for_each(|r| *r = f64::NAN);
}

fn measure<'a>(
    columns: &[&'a Numbers<'a>],
    rows: usize,
    method: Method,
    min_overlap: usize,
    context: &Context,
) -> Result<Box<dyn Measure + 'a>> {
    Ok(match method {
        Method::Pearson => Box::new(Pearson::new(columns, 0..rows, min_overlap, context)?),
        Method::Spearman => Box::new(Spearman::new(columns, rows, min_overlap, context)?),
        Method::Kendall => {
            Box::new(Kendall { ranked: Ranked::of_each(columns, rows, context)?, min_overlap })
        }
        Method::Custom => {
            let rule = "pearson, spearman or kendall unless the correlation matrix is given";
            return Err(Error::setting("method", rule, "custom"));
        }
    })
}

fn merits(
    table: &Table,
    target: Option<&Target>,
    settings: &FilterSettings,
    context: &Context,
) -> Result<Vec<f64>> {
    settings.check()?;
    let (columns, rows) = (numeric(table), table.rows());
    match (settings.keep, target) {
        (Keep::LeastRedundant, _) => Ok(vec![0.0; columns.len()]),
        (Keep::Target, None) => Err(Keep::target_needed()),
        (Keep::Target, Some(target)) if target.rows() != rows => {
            Err(Error::Data(format!("there are {} target values for {rows} rows", target.rows())))
        }
        (Keep::Target, Some(target)) => {
            relevance::closeness(&columns, target, settings.method, settings.overlap(rows), context)
        }
        (keep, _) => {
            work::map(columns, |it| Ok(keep.merit(&Spread::standardise(&mut it.to_vec()))))
        }
    }
}

/// Pearson meets an infinite value without a pass of its own, and this says where it is.
fn placed(error: Error, table: &Table, context: &Context) -> Error {
    table.check_finite(context).err().unwrap_or(error)
}

pub(super) fn numeric<'t>(table: &'t Table) -> Vec<&'t Numbers<'t>> {
    table.numeric().map(|(_, numbers)| numbers).collect()
}

pub(super) fn ensure_matrix_fits(width: usize) -> Result<()> {
    let what = || format!("the correlation matrix of {} columns", readable_count(width));
    ensure_fits(8.0 * (width as f64).powi(2), what, "ask for fewer columns, or for the top pairs")
}

fn to_bytes(value: &impl Serialize) -> Result<Vec<u8>> {
    postcard::to_allocvec(value).map_err(|cause| Error::Data(cause.to_string()))
}

fn from_bytes<T: DeserializeOwned>(bytes: &[u8], is_whole: impl Fn(&T) -> bool) -> Result<T> {
    let damaged =
        || Error::Data("the saved correlations are damaged or from another version".into());
    postcard::from_bytes(bytes).ok().filter(is_whole).ok_or_else(damaged)
}
