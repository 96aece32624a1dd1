//! Checking a round's finalists across folds, with and without bounds inside their range.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::super::constants::roundest;
use super::super::evaluate::standardise;
use super::super::evolve::Score;
use super::super::finish::UNCUT;
use super::super::gene::Gene;
use super::block::Projection;
use super::lens::Lens;
use crate::simd;
use crate::supervision::Fold;

/// The shares of rows that a bound may cut off, and the χ² by which it must then do better.
const TAILS: [f64; 2] = [0.003, 0.015];
const CUT_PRICE: f64 = 2.0;

/// The folds over cells: sets of rows that every fold treats alike.
pub(super) struct Validation {
    cell_of_row: Vec<usize>,
    cells: usize,
    /// For each fold, the cells that it tests and the cells that it does not learn from.
    folds: Vec<(Vec<usize>, Vec<usize>)>,
    /// How many times a row is tested, on average.
    coverage: f64,
}

/// A finalist after validation.
pub(super) struct Verdict {
    pub gene: Gene,
    pub cut: (f64, f64),
    /// Standardised, as the model takes them.
    pub values: Vec<f32>,
    pub score: Score,
    pub inflation: f64,
}

impl Validation {
    pub fn new(folds: &[Fold], rows: usize) -> Self {
        let roles = |fold: &Fold| {
            let mut roles = vec![0_u8; rows];
            fold.train.iter().for_each(|&row| roles[row] |= 1);
            fold.test.iter().for_each(|&row| roles[row] |= 2);
            roles
        };
        let (mut cell_of_row, mut examples) = (vec![0; rows], Vec::new());
        for roles in folds.iter().map(roles) {
            let mut known = FxHashMap::default();
            examples.clear();
            for (row, cell) in cell_of_row.iter_mut().enumerate() {
                *cell = *known.entry((*cell, roles[row])).or_insert_with(|| {
                    examples.push(row);
                    examples.len() - 1
                });
            }
        }
        let cells = |roles: Vec<u8>| {
            let with = |mask: u8, wanted: u8| {
                (0..examples.len()).filter(|&cell| roles[examples[cell]] & mask == wanted).collect()
            };
            (with(2, 2), with(1, 0))
        };
        let tested: usize = folds.iter().map(|fold| fold.test.len()).sum();
        Self {
            folds: folds.iter().map(roles).map(cells).collect(),
            cells: examples.len(),
            cell_of_row,
            coverage: tested as f64 / rows as f64,
        }
    }

    /// The verdict on the fittest of `genes`; of equals, the first.
    pub fn best(&self, lens: &Lens, genes: impl Iterator<Item = Gene>) -> Option<Verdict> {
        let mut genes: Vec<Gene> = genes.collect();
        genes.dedup_by_key(|gene| gene.key());
        let verdicts: Vec<_> =
            genes.par_iter().filter_map(|gene| self.verdict(lens, gene)).collect();
        verdicts.into_iter().min_by(|a, b| b.score.fitness.total_cmp(&a.score.fitness))
    }

    /// The best way to bound `gene`, with its score. It is unfit if it does harm on held-out rows.
    pub fn verdict(&self, lens: &Lens, gene: &Gene) -> Option<Verdict> {
        let raw = lens.rows.values(gene);
        let cuts = if lens.fit.problem.settings.bounds { cuts(&raw) } else { vec![UNCUT] };
        let version = |cut: (f64, f64)| {
            let held: Vec<f64> = raw
                .iter()
                .map(|&it| if it.is_finite() { it.clamp(cut.0, cut.1) } else { it })
                .collect();
            let mut values = vec![0.0; held.len()];
            simd::vectorized(
                #[inline(always)]
                || standardise(&held, held.len(), f64::INFINITY, &mut values),
            )
            .then_some((cut, values))
        };
        let versions: Vec<_> = cuts.into_iter().filter_map(version).collect();
        let all: Vec<usize> = (0..versions.len()).collect();
        let project = |block: &super::block::Block| {
            let mut projection = Projection::default();
            block.project(versions.iter().map(|(_, values)| values.as_slice()), &mut projection);
            block.residualise(&all, &mut projection);
            projection
        };
        let projections: Vec<Projection> = lens.blocks.iter().map(project).collect();
        let verdict = |(at, (cut, values)): (usize, (_, Vec<f32>))| {
            let inflation = lens.inflation(&projections, at);
            let drop = lens.total(projections.iter().map(|it| it.effects[at].drop()));
            let mut score = lens.score(gene, drop, inflation);
            let held_out = self.held_out_drop(lens, &projections, at);
            if held_out < 0.0 {
                score.fitness = f64::NEG_INFINITY;
            }
            score.fitness -= if cut == UNCUT { 0.0 } else { CUT_PRICE };
            Verdict { gene: *gene, cut, values, score, inflation }
        };
        versions
            .into_iter()
            .enumerate()
            .map(verdict)
            .min_by(|a, b| b.score.fitness.total_cmp(&a.score.fitness))
    }

    /// The fall in deviance of held-out rows when the candidate's coefficient comes from the others.
    fn held_out_drop(&self, lens: &Lens, projections: &[Projection], at: usize) -> f64 {
        let of_block = |(block, projection): (&super::block::Block, &Projection)| {
            let unexplained = &projection.weighted[at * block.source.len()..];
            let mut cells = vec![(0.0, 0.0); self.cells];
            for ((&row, a), residual) in block.source.iter().zip(unexplained).zip(block.residuals())
            {
                let cell = &mut cells[self.cell_of_row[row]];
                *cell = (cell.0 + f64::from(a * residual), cell.1 + f64::from(a * a));
            }
            let sum = |which: &[usize]| {
                which.iter().fold((0.0, 0.0), |sum, &it| (sum.0 + cells[it].0, sum.1 + cells[it].1))
            };
            let whole = projection.effects[at];
            let of_fold = |(test, unseen): &(Vec<usize>, Vec<usize>)| {
                let (test, unseen) = (sum(test), sum(unseen));
                let coefficient = (whole.slope - unseen.0)
                    / (whole.curvature - unseen.1).max(1e-6 * whole.curvature);
                coefficient * (2.0 * test.0 - coefficient * test.1)
            };
            self.folds.iter().map(of_fold).sum::<f64>() / self.coverage
        };
        lens.total(lens.blocks.iter().zip(projections).map(of_block))
    }
}

/// The bounds to compare: none, and some that cut off whichever tails are long.
fn cuts(values: &[f64]) -> Vec<(f64, f64)> {
    let mut values: Vec<f64> = values.iter().copied().filter(|it| it.is_finite()).collect();
    let (count, (least, most)) = (values.len(), simd::range(&values));
    let mut cuts = vec![UNCUT];
    for share in TAILS.into_iter().filter(|_| count >= 20) {
        let outside = (share * count as f64).ceil() as usize;
        let [low, high] = [outside, count - 1 - outside]
            .map(|at| *values.select_nth_unstable_by(at, f64::total_cmp).1);
        let (step, long) = ((high - low) / 20.0, (high - low) * 0.2);
        let cut = (
            if low - least > long { roundest(low - step, low) } else { UNCUT.0 },
            if most - high > long { roundest(high, high + step) } else { UNCUT.1 },
        );
        if low < high && !cuts.contains(&cut) {
            cuts.push(cut);
        }
    }
    cuts
}
