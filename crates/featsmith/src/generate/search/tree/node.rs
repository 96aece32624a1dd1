//! The rows of one node of a tree, and their responses.

use super::super::evaluate::Rows;
use super::super::problem::Problem;
use crate::models::Spread;
use crate::supervision::{pick, renumber};
use crate::{Target, simd};

const FEWEST_OBSERVATIONS: f64 = 12.0;

/// A quantity has one output; each class that is present has its own.
pub(super) struct Node<'a> {
    pub problem: &'a Problem<'a>,
    /// Which of the search's rows these are.
    pub source: Vec<usize>,
    pub rows: Rows,
    pub weights: Vec<f64>,
    pub outputs: usize,
    pub output_of_row: Vec<usize>,
    /// For a quantity, its standardised values.
    pub quantity: Option<Vec<f64>>,
    /// Each row's weight, and its weight times its response.
    pub amounts: Vec<[f32; 2]>,
    /// The weighted sum of squares around the node's mean, which for classes is the Gini index.
    pub impurity: f64,
    /// How many rows make one independent observation, given weights and groups.
    pub redundancy: f64,
    /// What a formula has to beat: the gain of the best column so far.
    pub incumbent: f64,
    pub depth: usize,
}

impl<'a> Node<'a> {
    /// `None` if all `source` rows have one response, or they amount to too few observations.
    pub fn new(problem: &'a Problem, source: Vec<usize>, depth: usize) -> Option<Self> {
        let mut weights = pick(&problem.weights, &source);
        let mean = simd::sum(&weights) / weights.len() as f64;
        weights.iter_mut().for_each(|weight| *weight /= mean);
        let (quantity, (output_of_row, outputs)) = match problem.supervision.target.take(&source) {
            Target::Quantity(mut values) => {
                Spread::of(&values, &weights)?.standardise(&mut values);
                (Some(values), (vec![0; source.len()], 1))
            }
            Target::Classes { codes, .. } => {
                (None, Some(renumber(&codes)).filter(|(_, classes)| *classes > 1)?)
            }
        };
        let response = |row: usize| quantity.as_ref().map_or(1.0, |values: &Vec<f64>| values[row]);
        let amounts = (0..source.len())
            .map(|row| [weights[row] as f32, (weights[row] * response(row)) as f32])
            .collect();
        let rows = problem.space.rows.take(&source);
        let mut node = Self {
            problem,
            source,
            rows,
            weights,
            outputs,
            output_of_row,
            quantity,
            amounts,
            impurity: 0.0,
            redundancy: 1.0,
            incumbent: 0.0,
            depth,
        };
        let mut variance = 0.0;
        for output in 0..outputs {
            let residuals = node.residuals(output);
            let weighted: Vec<f64> =
                residuals.iter().zip(&node.weights).map(|(r, w)| r * w).collect();
            node.impurity += simd::dot(&weighted, &residuals);
            variance += simd::dot(&weighted, &weighted)
                .max(problem.squared_group_sums(node.source.iter().copied().zip(weighted)));
        }
        node.redundancy = (variance / node.impurity).max(1.0);
        Some(node).filter(|it| it.rows.count as f64 >= FEWEST_OBSERVATIONS * it.redundancy)
    }

    /// Each row's response for `output`, less their mean.
    pub fn residuals(&self, output: usize) -> Vec<f64> {
        self.quantity.clone().unwrap_or_else(|| self.indicator(|class| class == output))
    }

    /// Whether each row's class is `chosen`, less the mean of that.
    pub fn indicator(&self, chosen: impl Fn(usize) -> bool) -> Vec<f64> {
        let mut values: Vec<f64> =
            self.output_of_row.iter().map(|&class| f64::from(chosen(class))).collect();
        let mean = simd::dot(&values, &self.weights) / values.len() as f64;
        values.iter_mut().for_each(|value| *value -= mean);
        values
    }
}
