//! Scoring candidates by what they would add to the linear model, without storing them.

use std::borrow::Cow;
use std::cell::RefCell;

use rayon::prelude::*;

use super::super::evaluate::{Rows, Scratch};
use super::super::evolve::{Judge, Member, Score};
use super::super::gene::Gene;
use super::super::screen;
use super::block::{Block, Projection};
use super::fit::Fit;
use super::price::{brevity, least_inflation, price};

use crate::{Result, simd};

/// Candidates that share one matrix product.
const BATCH: usize = 24;
/// A robust lens holds a candidate within this many standard deviations.
const VALUE_LIMIT: f64 = 4.0;

/// The model as seen through some of the search's rows.
pub(super) struct Lens<'a> {
    pub fit: &'a Fit<'a>,
    pub rows: Cow<'a, Rows>,
    pub blocks: Vec<Block>,
    /// Whether wild residuals and wild values of a candidate are held in.
    robust: bool,
}

/// One thread's space for a batch.
#[derive(Default)]
struct Work {
    scratch: Scratch,
    values: Vec<f32>,
    projections: Vec<Projection>,
}

thread_local!(static WORK: RefCell<Work> = RefCell::default());

impl<'a> Lens<'a> {
    /// Looks through the given rows, or all of them.
    pub fn new(fit: &'a Fit, subset: Option<&[usize]>, robust: bool) -> Result<Self> {
        let problem = fit.problem;
        let rows = subset.map_or(Cow::Borrowed(&problem.space.rows), |it| {
            Cow::Owned(problem.space.rows.take(it))
        });
        let subset = subset.map_or_else(|| (0..problem.rows()).collect(), <[usize]>::to_vec);
        let blocks = fit
            .outputs
            .par_iter()
            .map(|output| Block::new(fit, output, &subset, robust))
            .collect::<Result<_>>()?;

        Ok(Self { fit, rows, blocks, robust })
    }

    /// The sum over outputs as a fall in deviance. The classes' errors add up to zero, so counting
    /// each class in full would count one too many.
    pub fn total(&self, per_output: impl Iterator<Item = f64>) -> f64 {
        per_output.sum::<f64>() * self.fit.freedom() / self.blocks.len() as f64
    }

    /// The noise variance that a fall in deviance is measured against.
    pub fn dispersion(&self) -> f64 {
        match self.fit.is_gaussian() {
            true => self.blocks[0].unexplained / self.fit.spare_rows(self.rows.count),
            false => 1.0,
        }
    }

    /// The score of a formula that lowers the deviance by `drop`, where chance alone would give
    /// `inflation` times the usual.
    pub fn score(&self, gene: &Gene, drop: f64, inflation: f64) -> Score {
        let (gain, share) = if self.fit.is_gaussian() {
            let share = (drop / self.blocks[0].unexplained).min(1.0 - 1e-5);
            (-self.fit.spare_rows(self.rows.count) * simd::ln(1.0 - share), share)
        } else {
            (drop, drop / self.fit.deviance)
        };
        let fitness = gain * brevity(gene) - price(self.fit, gene) * inflation;
        Score { gain, fitness, share }
    }

    /// How much more a candidate's slope varies than the model assumes, judged by the rows' own
    /// contributions and by their groups. A few wild rows make it large.
    pub fn inflation(&self, projections: &[Projection], at: usize) -> f64 {
        let (mut drop, mut robust_drop) = (0.0, 0.0);
        for (block, projection) in self.blocks.iter().zip(projections) {
            let unexplained = &projection.weighted[at * block.source.len()..][..block.source.len()];
            let square = |a: f32, residual: f32| (a * residual) * (a * residual);
            let variance = f64::from(simd::vectorized(
                #[inline(always)]
                || simd::sum_pairs(unexplained, block.residuals(), square),
            ));
            // Moulton's factor: groups matter as far as both candidate and residuals follow them.
            let grouped = 1.0
                + block.group_correlation * self.fit.problem.clustering(&block.source, unexplained);
            let effect = projection.effects[at];
            let observed = grouped * variance / (effect.curvature * self.dispersion());
            drop += effect.drop();
            robust_drop += effect.drop() / observed.max(least_inflation(self.fit, grouped));
        }
        if robust_drop > 0.0 { drop / robust_drop } else { 1.0 }
    }

    fn judge_batch(&self, genes: &[Gene], floor: f64, work: &mut Work) -> Vec<Member> {
        let count = self.rows.count;
        work.values.resize(count * BATCH, 0.0);
        let limit = if self.robust { VALUE_LIMIT } else { f64::INFINITY };
        let mut usable = Vec::with_capacity(genes.len());
        for gene in genes {
            let values = &mut work.values[usable.len() * count..][..count];
            if self.rows.standardised(gene, &mut work.scratch, limit, values) {
                usable.push(gene);
            }
        }
        work.projections.resize_with(self.blocks.len(), Projection::default);
        for (block, projection) in self.blocks.iter().zip(&mut work.projections) {
            block.project(work.values.chunks(count).take(usable.len()), projection);
        }
        let drop = |at: usize| self.total(work.projections.iter().map(|it| it.effects[at].drop()));
        let drops: Vec<f64> = (0..usable.len()).map(drop).collect();
        // Inflation only lowers a fitness, so most candidates can be dismissed without it.
        let hopeful = |&at: &usize| {
            self.score(usable[at], drops[at], least_inflation(self.fit, 1.0)).fitness > floor
        };
        let hopeful: Vec<usize> = (0..usable.len()).filter(hopeful).collect();
        if !hopeful.is_empty() {
            self.blocks
                .iter()
                .zip(&mut work.projections)
                .for_each(|(block, it)| block.residualise(&hopeful, it));
        }
        let member = |(place, &at): (usize, &usize)| Member {
            gene: *usable[at],
            score: self.score(usable[at], drops[at], self.inflation(&work.projections, place)),
        };
        hopeful.iter().enumerate().map(member).collect()
    }
}

impl Judge for Lens<'_> {
    fn judge(&self, genes: &[Gene], floor: f64) -> Vec<Member> {
        let batch =
            |genes: &[Gene]| WORK.with_borrow_mut(|work| self.judge_batch(genes, floor, work));
        genes.par_chunks(BATCH).map(batch).collect::<Vec<_>>().concat()
    }
}

/// Scores candidates on a few rows, and only the most promising on all.
pub(super) struct Funnel<'a> {
    coarse: Option<Lens<'a>>,
    pub fine: Lens<'a>,
}

impl<'a> Funnel<'a> {
    /// Scores on just these rows, in one look.
    pub fn within(fit: &'a Fit, rows: &[usize]) -> Result<Self> {
        Ok(Self { coarse: None, fine: Lens::new(fit, Some(rows), false)? })
    }

    /// `coarse_rows` is the number of rows for the first look; `draws` holds a uniform number for each row.
    pub fn new(fit: &'a Fit, coarse_rows: usize, draws: &[f64], robust: bool) -> Result<Self> {
        let coarse = || {
            let wanted = coarse_rows.max(4 * fit.design.width());
            (2 * wanted <= draws.len())
                .then(|| Lens::new(fit, Some(&informative_rows(fit, wanted, draws)), robust))
                .transpose()
        };
        let (fine, coarse) = rayon::join(|| Lens::new(fit, None, robust), coarse);
        Ok(Self { coarse: coarse?, fine: fine? })
    }
}

impl Judge for Funnel<'_> {
    fn judge(&self, genes: &[Gene], floor: f64) -> Vec<Member> {
        let passed = BATCH * (genes.len() / (8 * BATCH)).max(2);
        let Some(coarse) = self.coarse.as_ref().filter(|_| genes.len() > 2 * passed) else {
            return self.fine.judge(genes, floor);
        };
        let members = coarse.judge(genes, f64::NEG_INFINITY);
        // Gains will grow with the rows and penalties will not, so here those count for less.
        let promise =
            |Score { gain, fitness, .. }: Score| (gain / (gain - fitness).max(1e-9).sqrt()) as f32;
        let best = screen::best(members.iter().map(|it| promise(it.score)).zip(0..), passed);
        self.fine.judge(&best.iter().map(|&at: &usize| members[at].gene).collect::<Vec<_>>(), floor)
    }
}

/// `wanted` rows, each drawn with a chance in proportion to its weight in the fit.
fn informative_rows(fit: &Fit, wanted: usize, draws: &[f64]) -> Vec<usize> {
    let priority =
        |row: usize| fit.outputs.iter().map(|it| it.weights[row]).sum::<f64>() / draws[row];
    let mut rows: Vec<(f64, usize)> = (0..draws.len()).map(priority).zip(0..).collect();
    rows.select_nth_unstable_by(wanted, |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    let mut rows: Vec<usize> = rows[..wanted].iter().map(|&(_, row)| row).collect();
    rows.sort_unstable();
    rows
}
