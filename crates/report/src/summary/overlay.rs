//! Original and generated rows in common coordinates.

use featsmith::linalg::{self, Mat};
use featsmith::models::Spread;
use featsmith::{Error, Result, Table, random, simd};

use super::spaced;

const MOST_COLUMNS: usize = 150;
const MOST_ROWS: usize = 300;
const MOST_SETS: usize = 3;
const PROFILED_ROWS: usize = 8;
/// At least this many columns, whose spreads are within this ratio, are drawn in their own units.
const SPECTRUM: (usize, f64) = (40, 100.0);

/// Some rows, in two views.
pub struct Views {
    /// Scores on the originals' first two principal components.
    pub scores: Vec<(f64, f64)>,
    /// A few rows, as values by the column's position from 1.
    pub profiles: Vec<Vec<(f64, f64)>>,
}

/// A sample of the original rows, and of the rows that were generated from them.
pub struct Overlay {
    pub original: Views,
    pub generated: Views,
    /// The share of the variance along each of the two components.
    pub explained: [f64; 2],
    pub standardised_profiles: bool,
    /// The median over generated rows of the root mean squared move, in standard deviations.
    pub typical_move: f64,
}

impl Overlay {
    /// `table` holds `rows` originals and then whole sets. `None` if no column varies.
    pub fn of(table: &Table, rows: usize, perturbed: &[usize]) -> Result<Option<Self>> {
        let mut sources = random::permutation(rows, &mut random::stream(0, "overlay", 0));
        sources.truncate(MOST_ROWS);
        let (count, sets) = (sources.len(), (table.rows() / rows - 1).min(MOST_SETS));
        let taken: Vec<usize> =
            (0..=sets).flat_map(|set| sources.iter().map(move |row| set * rows + row)).collect();
        let (mut places, mut spreads, mut columns) = (Vec::new(), Vec::new(), Vec::new());
        for j in spaced(perturbed, MOST_COLUMNS) {
            let mut values = table.numbers(j)?.gather(&taken);
            if let Some(spread) = Spread::of(&values[..count], &vec![1.0; count]) {
                spread.standardise(&mut values);
                places.push(j as f64 + 1.0);
                spreads.push(spread);
                columns.push(values);
            }
        }
        let width = columns.len();
        if width == 0 {
            return Ok(None);
        }
        let x = Mat::from_fn(taken.len(), width, |i, j| columns[j][i]);
        let (variances, axes) = linalg::eigen(linalg::gram(x.subrows(0, count)).as_ref())
            .ok_or_else(|| Error::Data("the principal components did not converge".into()))?;
        let scores = linalg::multiply(x.as_ref(), axes.as_ref());
        let leading = [width.checked_sub(1), width.checked_sub(2)];

        let (least, most) = simd::range(&Vec::from_iter(spreads.iter().map(|it| it.deviation)));
        let standardised_profiles = width < SPECTRUM.0 || most > SPECTRUM.1 * least;
        let value = |i: usize, j: usize| match standardised_profiles {
            true => x[(i, j)],
            false => spreads[j].mean + x[(i, j)] * spreads[j].deviation,
        };
        let views = |rows: Vec<usize>| Views {
            scores: (rows
                .iter()
                .map(|&i| leading.map(|k| k.map_or(0.0, |k| scores[(i, k)])).into()))
            .collect(),
            profiles: (rows.iter().filter(|&&i| i % count < PROFILED_ROWS))
                .map(|&i| (0..width).map(|j| (places[j], value(i, j))).collect())
                .collect(),
        };
        let moved = |i: usize| {
            let squares = columns.iter().map(|it| (it[i] - it[i % count]).powi(2));
            (squares.sum::<f64>() / width as f64).sqrt()
        };
        let mut moves: Vec<f64> = (count..taken.len()).map(moved).collect();
        moves.sort_unstable_by(f64::total_cmp);
        Ok(Some(Self {
            original: views((0..count).collect()),
            generated: views((count..taken.len()).collect()),
            explained: leading
                .map(|k| k.map_or(0.0, |k| variances[k].max(0.0) / simd::sum(&variances))),
            standardised_profiles,
            typical_move: moves.get(moves.len() / 2).copied().unwrap_or(f64::NAN),
        }))
    }
}
