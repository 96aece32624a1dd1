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

/// A row adds `amount` to one `output`, which puts quantities and classes on one footing.
#[derive(Clone, Copy)]
struct Response {
    output: usize,
    amount: f64,
    weight: f64,
}

/// A row in one column's order. Equal values have equal ranks.
#[derive(Clone, Copy, Default)]
struct Place {
    rank: u32,
    row: u32,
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
        let (centre, unit) = match target {
            Target::Quantity(values) => {
                let (low, high) = crate::simd::range(values);
                (low, (high - low).max(f64::MIN_POSITIVE))
            }
            Target::Classes { .. } => (0.0, 1.0),
        };
        let response = |(row, &weight): (usize, &f64)| match target {
            Target::Quantity(values) => {
                Response { output: 0, amount: (values[row] - centre) / unit, weight }
            }
            Target::Classes { codes, .. } => {
                Response { output: codes[row] as usize, amount: 1.0, weight }
            }
        };
        let responses = Responses {
            rows: weights.iter().enumerate().map(response).collect(),
            outputs: target.class_count().unwrap_or(1),
        };
        // For each column, the rows of each node lie together in ascending order.
        let mut orders: Vec<Vec<Place>> = (0..design.width())
            .into_par_iter()
            .map(|j| sorted(design.column(j), weights))
            .collect();
        let (mut goes_first, mut spare) = (vec![false; design.rows()], orders[0].clone());
        let mut spans = vec![(0..orders[0].len(), 0)];
        let mut nodes = Vec::new();
        while let Some((span, depth)) = spans.get(nodes.len()).cloned() {
            context.check()?;
            let places = &orders[0][span.clone()];
            let (sums, total) = responses.totals(places);
            let value = sums.iter().map(|sum| centre + unit * sum / total).collect();
            let mut node = Node { rows: places.len(), value, split: None };
            let mut left = sums.clone();
            let cut = |j: usize| {
                let (gain, at) =
                    responses.best_cut(&orders[j][span.clone()], &sums, total, &mut left)?;
                Some((gain, j, at))
            };
            let columns =
                if depth < max_depth && responses.differ(places) { design.width() } else { 0 };
            if let Some((_, column, at)) =
                (1..columns).filter_map(cut).min_by(|a, b| b.0.total_cmp(&a.0))
            {
                let places = &orders[column][span.clone()];
                let [below, above] =
                    [at - 1, at].map(|at| design.column(column)[places[at].row as usize]);
                places.iter().enumerate().for_each(|(k, it)| goes_first[it.row as usize] = k < at);
                orders
                    .iter_mut()
                    .for_each(|it| divide(&mut it[span.clone()], &goes_first, &mut spare));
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

/// The rows that have weight, by ascending value.
fn sorted(values: &[f64], weights: &[f64]) -> Vec<Place> {
    let rows = values.iter().zip(0_u32..).filter(|&(_, row)| weights[row as usize] > 0.0);
    // Whole numbers in the same order sort twice as fast. Adding zero makes −0 equal to 0.
    let key = |value: f64| {
        let bits = (value + 0.0).to_bits();
        if value < 0.0 { !bits } else { bits | 1 << 63 }
    };
    let mut rows: Vec<(u64, u32)> = rows.map(|(&value, row)| (key(value), row)).collect();
    rows.sort_by_key(|&(key, _)| key);
    let runs = rows.chunk_by(|a, b| a.0 == b.0).zip(0..);
    runs.flat_map(|(run, rank)| run.iter().map(move |&(_, row)| Place { rank, row })).collect()
}

/// Moves the rows that go first to the front, keeping both parts in order, without a branch.
fn divide(places: &mut [Place], goes_first: &[bool], spare: &mut [Place]) {
    let mut first = 0;
    for at in 0..places.len() {
        let place = places[at];
        (places[first], spare[at - first]) = (place, place);
        first += usize::from(goes_first[place.row as usize]);
    }
    let second = &mut places[first..];
    second.copy_from_slice(&spare[..second.len()]);
}

struct Responses {
    rows: Vec<Response>,
    outputs: usize,
}

impl Responses {
    fn of(&self, place: &Place) -> Response {
        self.rows[place.row as usize]
    }

    fn totals(&self, places: &[Place]) -> (Vec<f64>, f64) {
        let (mut sums, mut total) = (vec![0.0; self.outputs], 0.0);
        for Response { output, amount, weight } in places.iter().map(|it| self.of(it)) {
            sums[output] += weight * amount;
            total += weight;
        }
        (sums, total)
    }

    fn differ(&self, places: &[Place]) -> bool {
        let response = |place| (self.of(place).output, self.of(place).amount);
        places.iter().any(|place| response(place) != response(&places[0]))
    }

    /// The sum of squares that the two means explain at the best cut, and the rows before that cut.
    /// `left` is space for each output's sum.
    fn best_cut(
        &self,
        places: &[Place],
        sums: &[f64],
        total: f64,
        left: &mut [f64],
    ) -> Option<(f64, usize)> {
        left.fill(0.0);
        let (mut left_weight, mut left_squares) = (0.0, 0.0);
        let mut right_squares: f64 = sums.iter().map(|sum| sum * sum).sum();
        let mut best = (f64::NEG_INFINITY, 0);
        for (at, pair) in places.windows(2).enumerate() {
            let Response { output, amount, weight } = self.of(&pair[0]);
            let amount = weight * amount;
            left_squares += amount * (2.0 * left[output] + amount);
            right_squares -= amount * (2.0 * (sums[output] - left[output]) - amount);
            left[output] += amount;
            left_weight += weight;
            let explained = left_squares / left_weight + right_squares / (total - left_weight);
            if explained > best.0 && pair[0].rank < pair[1].rank && explained.is_finite() {
                best = (explained, at + 1);
            }
        }
        Some(best).filter(|&(_, at)| at > 0)
    }
}
