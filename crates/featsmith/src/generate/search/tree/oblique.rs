//! Weighted sums of a few terms, which give a tree the slanted splits that it cannot make itself.
//!
//! Weights come from regression, which finds them far sooner and with less noise than evolution.

use super::super::constants::roundest;
use super::super::evaluate::standardise_exactly;
use super::super::gene::Gene;
use super::super::screen::{best, pairs};
use super::node::Node;
use crate::formula::Binary;
use crate::linalg::{self, Mat, column, column_mut, product_cells};
use crate::models::{Design, Logistic, penalised_factor};
use crate::{Result, simd};

const MOST_TERMS: usize = 4;
/// Rounding a weight may move the sum by this share of its spread.
const ROUNDING: f64 = 0.05;

/// The terms that a node's sums can be made of, standardised within it.
pub(super) struct Terms<'a> {
    node: &'a Node<'a>,
    genes: Vec<Gene>,
    deviations: Vec<f64>,
    /// Term `j` is column `j + 1`.
    design: Design,
    gram: Mat<f64>,
}

impl<'a> Terms<'a> {
    pub fn new(node: &'a Node, candidates: impl Iterator<Item = Gene>) -> Result<Self> {
        let design = Design::with_room(node.rows.count, candidates.size_hint().0 + 32)?;
        let mut terms =
            Self { node, genes: Vec::new(), deviations: Vec::new(), design, gram: Mat::new() };
        terms.extend(candidates);
        Ok(terms)
    }

    /// Adds the candidates that vary in this node.
    pub fn extend(&mut self, candidates: impl Iterator<Item = Gene>) {
        for gene in candidates {
            let mut values = self.node.rows.values(&gene);
            if let Some(spread) = standardise_exactly(&mut values, &self.node.weights) {
                self.design.push(&values);
                self.genes.push(gene);
                self.deviations.push(spread.deviation);
            }
        }
        self.gram = self.design.weighted_gram(&self.node.weights, 0.0);
    }

    /// Sums of two to four terms that predict the centred `response`, from the `starts` best pairs.
    /// Returns those pairs.
    pub fn sums(
        &self,
        response: &[f64],
        starts: usize,
        out: &mut Vec<Gene>,
    ) -> Result<Vec<(Gene, Gene)>> {
        let weighted: Vec<f64> =
            response.iter().zip(&self.node.weights).map(|(r, w)| r * w).collect();
        let slopes =
            product_cells(self.design.matrix().transpose(), column(&weighted)).split_off(1);
        let explained = |(i, j): (usize, usize)| {
            let (a, b, both) = (self.entry(i, i), self.entry(j, j), self.entry(i, j));
            let sum = b * slopes[i] * slopes[i] - 2.0 * both * slopes[i] * slopes[j]
                + a * slopes[j] * slopes[j];
            ((sum / (a * b - both * both)) as f32, (i, j))
        };
        let pairs = best(
            pairs(self.genes.len()).filter(|&(i, j)| self.fits(&[i, j])).map(explained),
            4 * starts,
        );
        let mut tried: Vec<Vec<usize>> = Vec::new();
        for &(i, j) in pairs.iter().take(starts) {
            let mut chosen = vec![i, j];
            loop {
                chosen.sort_unstable();
                if tried.contains(&chosen) {
                    break;
                }
                tried.push(chosen.clone());
                out.extend(self.sum(&chosen, &self.weights(&chosen, &slopes, response)?));
                match self.next_term(&chosen, &slopes)? {
                    Some(next) if chosen.len() < MOST_TERMS => chosen.push(next),
                    _ => break,
                }
            }
        }
        Ok(pairs.iter().map(|&(i, j)| (self.genes[i], self.genes[j])).collect())
    }

    /// The Gram matrix, with a slight ridge that keeps near copies from being set against each other.
    fn entry(&self, i: usize, j: usize) -> f64 {
        self.gram[(i.max(j) + 1, i.min(j) + 1)] + if i == j { 0.3 } else { 0.0 }
    }

    fn fits(&self, chosen: &[usize]) -> bool {
        let nodes: usize = chosen.iter().map(|&j| self.genes[j].tokens().len() + 3).sum();
        nodes - 3 <= self.node.problem.settings.max_nodes
    }

    fn factor(&self, chosen: &[usize]) -> Result<Mat<f64>> {
        penalised_factor(
            Mat::from_fn(chosen.len(), chosen.len(), |i, j| self.entry(chosen[i], chosen[j])),
            |_| 0.0,
        )
    }

    /// The term that explains most of what the `chosen` ones leave.
    fn next_term(&self, chosen: &[usize], slopes: &[f64]) -> Result<Option<usize>> {
        let count = self.genes.len();
        let mut along = Mat::from_fn(chosen.len(), count + 1, |i, j| {
            if j < count { self.entry(chosen[i], j) } else { slopes[chosen[i]] }
        });
        linalg::solve_lower(self.factor(chosen)?.as_ref(), along.as_mut());
        let dot = |a: usize, b: usize| {
            (0..chosen.len()).map(|i| along[(i, a)] * along[(i, b)]).sum::<f64>()
        };
        let added = |j: usize| {
            (((slopes[j] - dot(j, count)).powi(2) / (self.entry(j, j) - dot(j, j))) as f32, j)
        };
        let open = |j: &usize| !chosen.contains(j) && self.fits(&[chosen, &[*j]].concat());
        Ok(best((0..count).filter(open).map(added), 1).pop())
    }

    /// By least squares for a quantity; by logistic regression, which heeds the boundary, for classes.
    fn weights(&self, chosen: &[usize], slopes: &[f64], response: &[f64]) -> Result<Vec<f64>> {
        if self.node.quantity.is_some() {
            let mut weights: Vec<f64> = chosen.iter().map(|&j| slopes[j]).collect();
            linalg::solve_cholesky(self.factor(chosen)?.as_ref(), column_mut(&mut weights));
            return Ok(weights);
        }
        let mut design = Design::with_room(response.len(), chosen.len())?;
        chosen.iter().for_each(|&j| design.push(self.design.column(j + 1)));
        let codes: Vec<u32> = response.iter().map(|&it| u32::from(it > 0.0)).collect();
        // Heavier rows weaken the penalty, which would otherwise tilt a sharp boundary.
        let weights: Vec<f64> = self.node.weights.iter().map(|it| it * 10.0).collect();
        let mut model = Logistic::new(design.width(), 2);
        model.fit(&design, &codes, &weights, 2.0, self.node.problem.clock.context)?;
        Ok(model.coefficients().col(0).iter().skip(1).copied().collect())
    }

    /// The sum in the terms' own units, led by its strongest term, with round weights.
    fn sum(&self, chosen: &[usize], weights: &[f64]) -> Option<Gene> {
        let places = 0..chosen.len();
        let variance: f64 = places
            .clone()
            .flat_map(|i| {
                places
                    .clone()
                    .map(move |j| weights[i] * weights[j] * self.entry(chosen[i], chosen[j]))
            })
            .sum();
        let slack = ROUNDING * (variance / simd::sum(&self.node.weights)).sqrt();
        let order = best(places.map(|at| (weights[at].abs() as f32, at)), chosen.len());
        let unit = weights[order[0]] / self.deviations[chosen[order[0]]];
        let mut sum = self.genes[chosen[order[0]]];
        for &at in &order[1..] {
            let (term, per_unit) =
                (&self.genes[chosen[at]], 1.0 / (self.deviations[chosen[at]] * unit));
            let (weight, slack) = (weights[at] * per_unit, (slack * per_unit).abs());
            let operator = if weight > 0.0 { Binary::Plus } else { Binary::Minus };
            sum = match roundest(weight.abs() - slack, weight.abs() + slack) {
                0.0 => sum,
                _ if (weight.abs() - 1.0).abs() <= 2.0 * slack => sum.binary(operator, term)?,
                weight => sum.binary(operator, &term.after(weight, Binary::Times)?)?,
            };
        }
        Some(sum)
    }
}
