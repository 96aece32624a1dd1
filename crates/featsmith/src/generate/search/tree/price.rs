//! What a formula must achieve in a node to be worth having.
//!
//! One good index serves a quantity throughout a tree, and what seems to beat it lower down rarely
//! does. Classes need a boundary for each node, so their formulas are cheaper.

use super::super::evolve::Score;
use super::super::gene::Gene;
use super::histogram::Cut;
use super::node::Node;
use crate::simd;

impl Node<'_> {
    pub fn score(&self, gene: &Gene, cut: Cut) -> Score {
        let (space, nodes) = (&self.problem.space, gene.tokens().len() as f64);
        let beyond_a_column = space.description(gene) - space.pair_description() / 2.0;
        // A price in χ², and a share of the gain, so that the shorter of two strong formulas wins.
        let (price, share_per_node) = match (&self.quantity, self.depth) {
            (Some(_), 0) => (0.5 * beyond_a_column, 0.004),
            (Some(_), _) => (4.0 * beyond_a_column, 0.004),
            (None, _) => (0.3 * beyond_a_column + 0.52 * nodes, 0.008),
        };
        let fitness = cut.gain * (1.0 - share_per_node * nodes) - self.incumbent - price;
        Score { gain: cut.gain, fitness, share: cut.drop / self.impurity }
    }

    /// Whether no search would be likely to beat the best column by this much through chance alone.
    pub fn is_convincing(&self, gene: &Gene, cut: Cut) -> bool {
        let chance = 1.3 * self.problem.space.description(gene) + 12.0 + 2.0 * self.outputs as f64;
        // Near the root, an almost pure split leaves chance few errors to mend.
        let column_tells = self.incumbent > self.chance(self.problem.base.width());
        let mends_most = column_tells && cut.drop > 0.9 * self.impurity && self.depth <= 1;
        cut.gain - self.incumbent > chance * self.tail_factor() * if mends_most { 0.4 } else { 1.0 }
    }

    /// About what the best of so many `columns` gains on noise.
    pub fn chance(&self, columns: usize) -> f64 {
        2.0 * simd::ln(30.0 * columns as f64) + 2.0 * self.outputs as f64
    }

    /// A long-tailed quantity lets a split gain more by chance, by fencing in a few rows.
    pub fn tail_factor(&self) -> f64 {
        let kurtosis =
            |values: &Vec<f64>| values.iter().map(|y| y.powi(4)).sum::<f64>() / values.len() as f64;
        (self.quantity.as_ref().map_or(3.0, kurtosis) / 3.0).max(1.0).sqrt()
    }

    /// The least share of the root's impurity that is worth a reader's attention.
    pub fn least_gain(&self) -> f64 {
        if self.quantity.is_some() { 0.002 } else { 0.0006 }
    }

    /// How far a formula may trail the best column on held-out rows, as a share of the impurity.
    pub fn held_out_slack(&self) -> f64 {
        if self.quantity.is_some() { 0.0 } else { 0.01 }
    }
}
