//! A CART decision tree: exact splits by squared error, which for classes is the Gini index.

use rayon::prelude::*;

use super::Design;
use crate::{Context, Result, Target};

/// A node's test: rows whose value is at most `threshold` go to the first child.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Split {
    /// The design's column.
    pub column: usize,
    /// In the design's standardised units.
    pub threshold: f64,
    /// The first child; the second follows it.
    pub children: usize,
}

/// One node of a tree.
#[derive(Debug, Clone, PartialEq)]
pub struct Node {
    /// The number of training rows that reach it.
    pub rows: usize,
    /// Their mean, or each class's share.
    pub value: Vec<f64>,
    /// `None` for a leaf.
    pub split: Option<Split>,
}

/// A fitted decision tree.
#[derive(Debug, Clone, PartialEq)]
pub struct Tree {
    /// The root comes first.
    pub nodes: Vec<Node>,
}

/// Each row adds `amount` to one `output`, which puts quantities and classes on one footing.
struct Responses<'a> {
    target: &'a Target,
    amounts: Vec<f64>,
    weights: &'a [f64],
}

impl Tree {
    /// Grows a tree until its leaves are pure or `max_depth` tests deep. Call it inside [`Context::run`].
    pub fn fit(
        design: &Design,
        target: &Target,
        weights: &[f64],
        max_depth: usize,
        context: &Context,
    ) -> Result<Self> {
        let (centre, unit, amounts) = match target {
            Target::Quantity(values) => {
                let (low, high) = crate::simd::range(values);
                let unit = (high - low).max(f64::MIN_POSITIVE);
                (low, unit, values.iter().map(|y| (y - low) / unit).collect())
            }
            Target::Classes { .. } => (0.0, 1.0, vec![1.0; design.rows()]),
        };
        let responses = Responses { target, amounts, weights };
        let sorted = |j: usize| {
            let mut rows: Vec<u32> =
                (0..design.rows() as u32).filter(|&row| weights[row as usize] > 0.0).collect();
            let values = design.column(j);
            rows.sort_by(|&a, &b| values[a as usize].total_cmp(&values[b as usize]));
            rows
        };
        // For each column, the rows of each node lie together in ascending order.
        let mut orders: Vec<Vec<u32>> = (0..design.width()).into_par_iter().map(sorted).collect();
        let mut spans = vec![(0..orders[0].len(), 0)];
        let mut nodes = Vec::new();
        while let Some((span, depth)) = spans.get(nodes.len()).cloned() {
            context.check()?;
            let rows = &orders[0][span.clone()];
            let (sums, total) = responses.totals(rows);
            let value = sums.iter().map(|sum| centre + unit * sum / total).collect();
            let mut node = Node { rows: rows.len(), value, split: None };
            let cut = |j: usize| {
                let (gain, at) =
                    responses.best_cut(design.column(j), &orders[j][span.clone()], &sums, total)?;
                Some((gain, j, at))
            };
            let columns =
                if depth < max_depth && responses.differ(rows) { design.width() } else { 0 };
            if let Some((_, column, at)) =
                (1..columns).filter_map(cut).min_by(|a, b| b.0.total_cmp(&a.0))
            {
                let values = design.column(column);
                let [below, above] =
                    [at - 1, at].map(|at| values[orders[column][span.start + at] as usize]);
                for order in &mut orders {
                    let rows = &mut order[span.clone()];
                    let (first, second): (Vec<u32>, Vec<u32>) =
                        rows.iter().partition(|&&row| values[row as usize] <= below);
                    rows[..at].copy_from_slice(&first);
                    rows[at..].copy_from_slice(&second);
                }
                let threshold =
                    Some(below.midpoint(above)).filter(|&it| it < above).unwrap_or(below);
                node.split = Some(Split { column, threshold, children: spans.len() });
                spans.extend([
                    (span.start..span.start + at, depth + 1),
                    (span.start + at..span.end, depth + 1),
                ]);
            }
            nodes.push(node);
        }
        Ok(Self { nodes })
    }

    /// The predictions, in the form that [`super::Measure::score`] takes, of the tree cut at `depth`.
    pub fn predict(&self, design: &Design, depth: usize) -> Vec<f64> {
        let rows = design.rows();
        let mut predicted = vec![0.0; rows * self.nodes[0].value.len()];
        for row in 0..rows {
            let mut node = &self.nodes[0];
            for _ in 0..depth {
                let Some(Split { column, threshold, children }) = node.split else { break };
                node = &self.nodes[children + usize::from(design.column(column)[row] > threshold)];
            }
            for (output, &value) in node.value.iter().enumerate() {
                predicted[output * rows + row] = value;
            }
        }
        predicted
    }
}

impl Responses<'_> {
    fn totals(&self, rows: &[u32]) -> (Vec<f64>, f64) {
        let mut sums = vec![0.0; self.target.class_count().unwrap_or(1)];
        let mut total = 0.0;
        for row in rows.iter().map(|&row| row as usize) {
            sums[self.target.stratum(row)] += self.weights[row] * self.amounts[row];
            total += self.weights[row];
        }
        (sums, total)
    }

    fn differ(&self, rows: &[u32]) -> bool {
        let response = |&row: &u32| (self.target.stratum(row as usize), self.amounts[row as usize]);
        rows.iter().any(|row| response(row) != response(&rows[0]))
    }

    /// The best number of `rows` to put first, and the sum of squares that the two means explain.
    fn best_cut(
        &self,
        values: &[f64],
        rows: &[u32],
        sums: &[f64],
        total: f64,
    ) -> Option<(f64, usize)> {
        let mut left = vec![0.0; sums.len()];
        let (mut weight, mut left_squares) = (0.0, 0.0);
        let mut right_squares: f64 = sums.iter().map(|sum| sum * sum).sum();
        let mut best = None;
        for (at, pair) in rows.windows(2).enumerate() {
            let row = pair[0] as usize;
            let (output, amount) =
                (self.target.stratum(row), self.weights[row] * self.amounts[row]);
            left_squares += amount * (2.0 * left[output] + amount);
            right_squares -= amount * (2.0 * (sums[output] - left[output]) - amount);
            left[output] += amount;
            weight += self.weights[row];
            let explained = left_squares / weight + right_squares / (total - weight);
            if values[row] < values[pair[1] as usize]
                && explained.is_finite()
                && best.is_none_or(|(most, _)| explained > most)
            {
                best = Some((explained, at + 1));
            }
        }
        best
    }
}
