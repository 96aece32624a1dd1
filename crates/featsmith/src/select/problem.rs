//! The rows and columns that a selector works on, standardised and held column by column.

use std::ops::Range;
use std::sync::OnceLock;

use rand::RngExt;
use rayon::prelude::*;

use crate::linalg::{self, Accum, Mat, MatMut, MatRef};
use crate::models::{Design, Spread};
use crate::supervision::{Cv, pick};
use crate::{Context, Result, Supervision, Target, memory, random, simd};

/// The columns and rows that are read together, so that a row-major table stays in the cache.
const TILE: (usize, usize) = (16, 64);
/// The columns in one task of a Gram matrix.
const PANEL: usize = 64;
/// Two columns whose correlation is this near to ±1 are copies.
const COPY: f64 = 1e-13;

/// Columns are numbered from zero here; `columns` and `rows` lead back to the table.
pub(super) struct Problem {
    pub rows: Vec<usize>,
    pub columns: Vec<usize>,
    pub supervision: Supervision,
    /// Positive, with a mean of 1.
    pub weights: Vec<f64>,
    /// A quantity target, standardised.
    pub response: Vec<f64>,
    /// The standard deviation of a quantity target.
    pub scale: f64,
    /// Missing and constant values are zero.
    cells: Vec<f64>,
    traits: Vec<Traits>,
    correlations: OnceLock<Mat<f64>>,
}

struct Traits {
    varies: bool,
    infinite: bool,
    /// Which rows are missing, if any is.
    gaps: Option<Vec<bool>>,
}

impl Problem {
    /// `read(j, part, out)` gives that part of the rows of column `j`.
    pub fn new(
        rows: Vec<usize>,
        columns: Vec<usize>,
        supervision: Supervision,
        read: impl Fn(usize, Range<usize>, &mut [f64]) + Sync,
    ) -> Result<Self> {
        let (height, width) = (rows.len(), columns.len());
        let what = || format!("selecting among {width} columns of {height} rows");
        memory::ensure_fits(8.0 * (height * width) as f64, what, "filter the columns first")?;
        let weights = supervision.unit_weights();
        let mut cells = vec![0.0; height * width];
        let load = |(tile, cells): (usize, &mut [f64])| {
            for first in (0..height).step_by(TILE.1) {
                let part = first..height.min(first + TILE.1);
                for (j, column) in cells.chunks_mut(height).enumerate() {
                    read(tile * TILE.0 + j, part.clone(), &mut column[part.clone()]);
                }
            }
            let traits = |column: &mut [f64]| {
                let odd = !simd::sum(column).is_finite();
                Traits {
                    infinite: odd && column.iter().any(|value| value.is_infinite()),
                    gaps: odd.then(|| column.iter().map(|value| value.is_nan()).collect()),
                    // Imputing shrinks the variance, so a column with gaps is scaled twice.
                    varies: (0..=usize::from(odd)).all(|_| standardise(column, &weights).is_some()),
                }
            };
            cells.chunks_mut(height).map(traits).collect::<Vec<_>>()
        };
        let traits =
            cells.par_chunks_mut(height * TILE.0).enumerate().flat_map_iter(load).collect();
        let mut response = match &supervision.target {
            Target::Quantity(values) => values.clone(),
            Target::Classes { .. } => Vec::new(),
        };
        let scale = standardise(&mut response, &weights).map_or(0.0, |spread| spread.deviation);
        let correlations = OnceLock::new();
        Ok(Self {
            rows,
            columns,
            supervision,
            weights,
            response,
            scale,
            cells,
            traits,
            correlations,
        })
    }

    /// The problem that the given rows pose alone.
    pub fn take(&self, rows: &[usize]) -> Result<Self> {
        let mut supervision = self.supervision.take(rows);
        // The caller's splits need not leave any split among these rows.
        if supervision.folds(0).is_err() {
            supervision.cv = Cv::Shuffled(5);
            supervision.groups.take_if(|groups| groups.iter().all(|&it| it == groups[0]));
        }
        let read = |j, part: Range<usize>, out: &mut [f64]| self.gather(j, &rows[part], out);
        Self::new(pick(&self.rows, rows), self.columns.clone(), supervision, read)
    }

    pub fn height(&self) -> usize {
        self.rows.len()
    }

    pub fn width(&self) -> usize {
        self.columns.len()
    }

    pub fn target(&self) -> &Target {
        &self.supervision.target
    }

    pub fn column(&self, j: usize) -> &[f64] {
        &self.cells[j * self.height()..][..self.height()]
    }

    pub fn matrix(&self) -> MatRef<'_, f64> {
        MatRef::from_column_major_slice(&self.cells, self.height(), self.width())
    }

    pub fn holds_infinity(&self) -> bool {
        self.traits.iter().any(|it| it.infinite)
    }

    pub fn has_gaps(&self, j: usize) -> bool {
        self.traits[j].gaps.is_some()
    }

    pub fn varies(&self, j: usize) -> bool {
        self.traits[j].varies
    }

    /// Fills `out` with column `j`, with NaN where it is missing.
    pub fn copy(&self, j: usize, out: &mut [f64]) {
        out.copy_from_slice(self.column(j));
        let gaps = self.traits[j].gaps.iter().flatten();
        out.iter_mut().zip(gaps).filter(|it| *it.1).for_each(|it| *it.0 = f64::NAN);
    }

    /// Fills `out` with the given rows of column `j`, with NaN where they are missing.
    pub fn gather(&self, j: usize, rows: &[usize], out: &mut [f64]) {
        let column = self.column(j);
        out.iter_mut().zip(rows).for_each(|(out, &row)| *out = column[row]);
        if let Some(gaps) = &self.traits[j].gaps {
            out.iter_mut().zip(rows).filter(|it| gaps[*it.1]).for_each(|it| *it.0 = f64::NAN);
        }
    }

    pub fn design(&self, subset: &[usize]) -> Result<Design> {
        let mut design = Design::with_room(self.height(), subset.len())?;
        subset.iter().for_each(|&j| design.push(self.column(j)));
        Ok(design)
    }

    /// Each column's weighted mean product with `values`.
    pub fn products(&self, values: &[f64]) -> Vec<f64> {
        let share = |(value, weight): (&f64, &f64)| value * weight / self.height() as f64;
        let weighted: Vec<f64> = values.iter().zip(&self.weights).map(share).collect();
        self.cells.chunks(self.height()).map(|column| simd::dot(column, &weighted)).collect()
    }

    /// The correlations of all columns, computed once. A constant column's are zero.
    pub fn correlations(&self, context: &Context) -> Result<&Mat<f64>> {
        if let Some(known) = self.correlations.get() {
            return Ok(known);
        }
        let computed = self.correlations_of(&Vec::from_iter(0..self.width()), context)?;
        Ok(self.correlations.get_or_init(|| computed))
    }

    /// The correlations of some columns, which must ascend.
    pub fn correlations_of(&self, subset: &[usize], context: &Context) -> Result<Mat<f64>> {
        let (height, size) = (self.height(), subset.len());
        let copy: Mat<f64>;
        let x = if size == self.width() && self.supervision.weights.is_none() {
            self.matrix()
        } else {
            let roots: Vec<f64> = self.weights.iter().map(|weight| weight.sqrt()).collect();
            copy = Mat::from_fn(height, size, |i, j| self.column(subset[j])[i] * roots[i]);
            copy.as_ref()
        };
        let mut out = Mat::zeros(size, size);
        let panels = panels(out.as_mut(), PANEL).enumerate().with_max_len(1);
        panels.try_for_each(|(panel, out)| {
            let (first, count) = (panel * PANEL, out.ncols());
            let (below, own) = (x.subcols(first, size - first), x.subcols(first, count));
            let out = out.subrows_mut(first, size - first);
            linalg::multiply_into(out, Accum::Replace, below.transpose(), own, 1.0 / height as f64);
            context.check()
        })?;
        mirror(&mut out);
        Ok(out)
    }

    /// The columns that can add nothing: copies, up to scale and sign, of an earlier or a
    /// `preferred` column, and then constants.
    pub fn redundant(&self, preferred: &[usize]) -> Vec<usize> {
        // Copies have the same product with a random vector, so only ties need comparing.
        let stream = &mut random::stream(0, "copies", 0);
        let probe: Vec<f64> = self.rows.iter().map(|_| stream.random_range(-1.0..1.0)).collect();
        let marks: Vec<f64> = self.products(&probe).iter().map(|it| it.abs()).collect();
        let (mut order, constants): (Vec<_>, Vec<_>) =
            (0..self.width()).partition(|&j| self.varies(j));
        order.sort_by(|&a, &b| marks[a].total_cmp(&marks[b]));
        let alike = |a: usize, b: usize| {
            let product = |a, b| simd::dot(self.column(a), self.column(b));
            product(a, b).abs() >= (1.0 - COPY) * (product(a, a) * product(b, b)).sqrt()
        };
        let mut copies = Vec::new();
        for tied in order.chunk_by_mut(|&a, &b| marks[b] - marks[a] < 1e-6 / self.height() as f64) {
            tied.sort_by_key(|j| (!preferred.contains(j), *j));
            let mut originals: Vec<usize> = Vec::new();
            for &j in &*tied {
                let is_copy = originals.iter().any(|&original| alike(original, j));
                if is_copy { copies.push(j) } else { originals.push(j) }
            }
        }
        copies.sort_unstable();
        [copies, constants].concat()
    }
}

/// Standardises `values`, or zeroes them if they are constant.
fn standardise(values: &mut [f64], weights: &[f64]) -> Option<Spread> {
    let spread = Spread::of(values, weights);
    match spread {
        Some(spread) => spread.standardise(values),
        None => values.fill(0.0),
    }
    spread
}

/// The matrix in pieces of `width` columns.
pub(super) fn panels(mut rest: MatMut<f64>, width: usize) -> rayon::vec::IntoIter<MatMut<f64>> {
    let mut panels = Vec::new();
    while rest.ncols() > width {
        let (panel, after) = rest.split_at_col_mut(width);
        panels.push(panel);
        rest = after;
    }
    panels.push(rest);
    panels.into_par_iter()
}

/// Copies the lower triangle to the upper.
pub(super) fn mirror(matrix: &mut Mat<f64>) {
    let size = matrix.nrows();
    for first in (0..size).step_by(8) {
        for i in first..size {
            for j in first..i.min(first + 8) {
                matrix[(j, i)] = matrix[(i, j)];
            }
        }
    }
}
