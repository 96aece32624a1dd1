//! The rows and columns that a selector works on, standardised and held column by column.

use std::ops::Range;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::correlations::Symmetric;
use super::model::Singles;
use crate::linalg::MatRef;
use crate::models::{Design, Spread};
use crate::supervision::pick;
use crate::{Result, Supervision, Target, memory, simd};

/// The columns and rows that are read together, so that a row-major table stays in the cache.
const TILE: (usize, usize) = (16, 256);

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
    pub known_correlations: OnceLock<Symmetric>,
    singles: OnceLock<Singles>,
}

struct Traits {
    /// What standardised the column; `None` if it is constant.
    spread: Option<Spread>,
    /// The correlation with a quantity target.
    relevance: f64,
    infinite: bool,
    /// Which rows are missing, if any is.
    gaps: Option<Vec<bool>>,
}

impl Traits {
    /// `pull` is the response times each row's share of the weight, or empty.
    fn standardise(column: &mut [f64], weights: &[f64], pull: &[f64]) -> Self {
        let odd = !simd::sum(column).is_finite();
        let infinite = odd && column.iter().any(|value| value.is_infinite());
        let gaps = odd.then(|| column.iter().map(|value| value.is_nan()).collect());
        let mut spread = standardise(column, weights);
        if odd {
            // Imputing shrinks the variance.
            let both = spread.zip(standardise(column, weights));
            spread =
                both.map(|(it, again)| Spread { deviation: it.deviation * again.deviation, ..it });
        }
        Self { spread, relevance: simd::dot(&column[..pull.len()], pull), infinite, gaps }
    }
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
        let mut response = match &supervision.target {
            Target::Quantity(values) => values.clone(),
            Target::Classes { .. } => Vec::new(),
        };
        let scale = standardise(&mut response, &weights).map_or(0.0, |spread| spread.deviation);
        let pull =
            Vec::from_iter(response.iter().zip(&weights).map(|(y, w)| y * w / height as f64));
        let mut cells = vec![0.0; height * width];
        let load = |(tile, cells): (usize, &mut [f64])| {
            for first in (0..height).step_by(TILE.1) {
                let part = first..height.min(first + TILE.1);
                for (j, column) in cells.chunks_mut(height).enumerate() {
                    read(tile * TILE.0 + j, part.clone(), &mut column[part.clone()]);
                }
            }
            Vec::from_iter(
                cells.chunks_mut(height).map(|it| Traits::standardise(it, &weights, &pull)),
            )
        };
        let traits =
            cells.par_chunks_mut(height * TILE.0).enumerate().flat_map_iter(load).collect();
        Ok(Self {
            rows,
            columns,
            supervision,
            weights,
            response,
            scale,
            cells,
            traits,
            known_correlations: OnceLock::new(),
            singles: OnceLock::new(),
        })
    }

    /// The problem that the given rows pose alone.
    pub fn take(&self, rows: &[usize]) -> Result<Self> {
        let supervision = self.supervision.take_to_learn(rows);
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

    pub fn spread(&self, j: usize) -> Option<Spread> {
        self.traits[j].spread
    }

    /// The correlation of column `j` with a quantity target.
    pub fn relevance(&self, j: usize) -> f64 {
        self.traits[j].relevance
    }

    /// All columns as logistic regression reads them.
    pub fn singles(&self) -> &Singles {
        self.singles.get_or_init(|| {
            let mut singles = Singles::new(self.target(), self.width());
            singles.weigh(&self.weights);
            let unit = Spread { mean: 0.0, deviation: 1.0 };
            (0..self.width()).for_each(|j| singles.set(j, self.column(j), Some(unit)));
            singles
        })
    }

    /// Column `j` with NaN where it is missing. That takes a copy, for which there is `room`.
    pub fn with_gaps<'a>(&'a self, j: usize, room: &'a mut Vec<f64>) -> &'a [f64] {
        let Some(gaps) = &self.traits[j].gaps else {
            return self.column(j);
        };
        room.clear();
        room.extend(
            self.column(j).iter().zip(gaps).map(|(&x, &gap)| if gap { f64::NAN } else { x }),
        );
        room
    }

    /// Fills `out` with the given rows of column `j`, with NaN where they are missing.
    pub fn gather(&self, j: usize, rows: &[usize], out: &mut [f64]) {
        let column = self.column(j);
        out.iter_mut().zip(rows).for_each(|(out, &row)| *out = column[row]);
        if let Some(gaps) = &self.traits[j].gaps {
            out.iter_mut().zip(rows).filter(|it| gaps[*it.1]).for_each(|it| *it.0 = f64::NAN);
        }
    }

    /// The given rows of `subset`, imputed and standardised by each column's `spread`.
    pub fn design(
        &self,
        subset: &[usize],
        rows: &[usize],
        spread: impl Fn(usize) -> Option<Spread>,
    ) -> Result<Design> {
        let mut design = Design::with_room(rows.len(), subset.len())?;
        let mut values = vec![0.0; rows.len()];
        for &j in subset {
            self.gather(j, rows, &mut values);
            rescale(&mut values, spread(j));
            design.push(&values);
        }
        Ok(design)
    }
}

/// Standardises `values`, whose gaps become zero, or zeroes them if they are constant.
fn standardise(values: &mut [f64], weights: &[f64]) -> Option<Spread> {
    let spread = Spread::of(values, weights);
    rescale(values, spread);
    spread
}

/// Standardises `values` by a spread that was learnt elsewhere; without one they become zero.
pub(super) fn rescale(values: &mut [f64], spread: Option<Spread>) {
    match spread {
        Some(spread) => spread.standardise(values),
        None => values.fill(0.0),
    }
}
