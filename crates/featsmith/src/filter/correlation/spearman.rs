//! Spearman's rho: Pearson's r of the ranks within the rows that a pair shares.

use super::pearson::Standardised;
use super::ranks::{MISSING, Ranked, rank_in_place};
use super::spread::tidy;
use super::tiles::{Measure, places};
use crate::linalg::{MatMut, ReborrowMut};
use crate::table::Numbers;
use crate::{Context, Result, simd};

pub(super) struct Spearman {
    standardised: Standardised,
    /// Empty unless some value is missing.
    ranked: Vec<Ranked>,
    min_overlap: usize,
}

impl Spearman {
    pub fn new(
        columns: &[&Numbers],
        rows: usize,
        min_overlap: usize,
        context: &Context,
    ) -> Result<Self> {
        let standardised = Standardised::new(columns, 0..rows, rank_in_place, context)?;
        let complete = (0..columns.len()).all(|j| standardised.is_complete(j));
        let ranked = if complete { Vec::new() } else { Ranked::of_each(columns, rows, context)? };
        Ok(Self { standardised, ranked, min_overlap })
    }
}

impl Measure for Spearman {
    fn tile_side(&self) -> usize {
        if self.ranked.is_empty() { 256 } else { 16 }
    }

    fn fill(&self, down: &[usize], across: &[usize], lower: bool, mut out: MatMut<f64>) {
        let data = &self.standardised;
        data.fill_complete(down, across, lower, self.min_overlap, out.rb_mut());
        if self.ranked.is_empty() {
            return;
        }
        let mut scratch = Reranking::default();
        for (i, j) in places(down.len(), across.len(), lower) {
            if !(data.is_complete(down[i]) && data.is_complete(across[j])) {
                let (x, y) = (&self.ranked[down[i]], &self.ranked[across[j]]);
                out[(i, j)] = scratch.rho(x, y, self.min_overlap);
            }
        }
    }
}

/// Room to rank a pair's shared rows again, which takes no sorting: only counts of each level.
#[derive(Default)]
pub(super) struct Reranking {
    shared: Vec<[u32; 2]>,
    ranks: [Vec<f64>; 2],
}

impl Reranking {
    pub fn rho(&mut self, x: &Ranked, y: &Ranked, min_overlap: usize) -> f64 {
        self.shared.resize(x.levels.len(), [0; 2]);
        let mut count = 0;
        for (&x, &y) in x.levels.iter().zip(&y.levels) {
            self.shared[count] = [x, y];
            count += usize::from((x != MISSING) & (y != MISSING));
        }
        if count < min_overlap {
            return f64::NAN;
        }
        let shared = &self.shared[..count];
        let [x_ranks, y_ranks] = &mut self.ranks;
        let x_squares = centred_ranks(shared.iter().map(|it| it[0]), x.level_count, x_ranks);
        let y_squares = centred_ranks(shared.iter().map(|it| it[1]), y.level_count, y_ranks);
        let product = |[x, y]: [u32; 2], _| x_ranks[x as usize] * y_ranks[y as usize];
        tidy(simd::sum_pairs(shared, shared, product) / (x_squares * y_squares).sqrt())
    }
}

/// Writes twice each level's rank less the mean rank, and returns the rows' sum of squares.
fn centred_ranks(
    levels: impl ExactSizeIterator<Item = u32>,
    level_count: usize,
    ranks: &mut Vec<f64>,
) -> f64 {
    let mut below = -(levels.len() as f64);
    ranks.clear();
    ranks.resize(level_count, 0.0);
    levels.for_each(|level| ranks[level as usize] += 1.0);
    let mut squares = 0.0;
    for rank in ranks {
        let tied = *rank;
        *rank = below + tied;
        below += 2.0 * tied;
        squares += tied * *rank * *rank;
    }
    squares
}
