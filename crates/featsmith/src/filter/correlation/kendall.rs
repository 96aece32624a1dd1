//! Kendall's tau-b in O(n log n): walk the rows by ascending x, counting the smaller y seen so far.

use super::ranks::{MISSING, Ranked};
use super::spread::tidy;
use super::tiles::{Measure, places};
use crate::linalg::MatMut;
use crate::simd;

const BRANCHES: usize = 16;

/// `LATER[k]` is 1 for the branches after `k`.
const LATER: [[u32; BRANCHES]; BRANCHES] = {
    let mut table = [[0; BRANCHES]; BRANCHES];
    let mut at = 0;
    while at < BRANCHES * BRANCHES {
        table[at / BRANCHES][at % BRANCHES] = (at % BRANCHES > at / BRANCHES) as u32;
        at += 1;
    }
    table
};

pub(super) struct Kendall {
    pub ranked: Vec<Ranked>,
    pub min_overlap: usize,
}

impl Measure for Kendall {
    fn tile_side(&self) -> usize {
        8
    }

    fn fill(&self, down: &[usize], across: &[usize], lower: bool, mut out: MatMut<f64>) {
        let mut tally = Tally::default();
        for (i, j) in places(down.len(), across.len(), lower) {
            out[(i, j)] =
                tally.tau(&self.ranked[across[j]], &self.ranked[down[i]], self.min_overlap);
        }
    }
}

/// Counts of the levels seen, in a tree whose nodes are updated by one vector addition.
#[derive(Default)]
pub(super) struct Tally {
    /// Leaves first. Each branch holds the count under the earlier branches of its node.
    layers: Vec<Vec<[u32; BRANCHES]>>,
    equal: Vec<u32>,
}

impl Tally {
    pub fn tau(&mut self, x: &Ranked, y: &Ranked, min_overlap: usize) -> f64 {
        self.reset(y.level_count);
        simd::vectorized(
            #[inline(always)]
            || {
                let (mut seen, mut balance, mut x_untied, mut y_untied) = (0_i64, 0, 0, 0);
                for tied in x.order.chunk_by(|&a, &b| x.levels[a as usize] == x.levels[b as usize])
                {
                    let levels = tied.iter().map(|&row| y.levels[row as usize]);
                    let levels = levels.filter(|&level| level != MISSING).map(|it| it as usize);
                    for level in levels.clone() {
                        let below = self.below(level);
                        balance += below - (seen - below - i64::from(self.equal[level]));
                        x_untied += seen;
                    }
                    for level in levels {
                        y_untied += seen - i64::from(self.equal[level]);
                        self.add(level);
                        seen += 1;
                    }
                }
                let tau = balance as f64 / (x_untied as f64 * y_untied as f64).sqrt();
                if seen as usize >= min_overlap { tidy(tau) } else { f64::NAN }
            },
        )
    }

    fn reset(&mut self, level_count: usize) {
        self.equal.clear();
        self.equal.resize(level_count, 0);
        self.layers.resize(level_count.max(1).ilog(BRANCHES) as usize + 1, Vec::new());
        let mut nodes = level_count;
        for layer in &mut self.layers {
            nodes = nodes.div_ceil(BRANCHES);
            layer.clear();
            layer.resize(nodes, [0; BRANCHES]);
        }
    }

    #[inline(always)]
    fn below(&self, mut level: usize) -> i64 {
        let mut count = 0;
        for layer in &self.layers {
            count += layer.as_flattened()[level];
            level /= BRANCHES;
        }
        count.into()
    }

    #[inline(always)]
    fn add(&mut self, mut level: usize) {
        self.equal[level] += 1;
        for layer in &mut self.layers {
            let (node, later) = (&mut layer[level / BRANCHES], LATER[level % BRANCHES]);
            *node = std::array::from_fn(|branch| node[branch] + later[branch]);
            level /= BRANCHES;
        }
    }
}
