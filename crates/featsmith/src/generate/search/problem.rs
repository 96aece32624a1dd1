//! What one search works on: a sample of the rows, a shortlist of the columns, and the target.

use rayon::prelude::*;

use super::SearchSettings;
use super::constants::Profile;
use super::space::Space;
use crate::clock::Clock;
use crate::models::{Design, Encoding, Spread};
use crate::supervision::{pick, renumber};
use crate::table::Column;
use crate::{Formula, Recipe, Result, Supervision, Table, Target, simd};

/// Of more numeric columns than this, those most related to the target take part.
const MAX_COLUMNS: usize = 512;
/// At the default effort a search reads about this many cells, within these numbers of rows.
const SAMPLE_CELLS: f64 = 1.5e6;
const SAMPLE_ROWS: (f64, f64) = (4_000.0, 20_000.0);

pub(super) struct Problem<'a> {
    pub settings: &'a SearchSettings,
    pub clock: &'a Clock<'a>,
    pub space: Space,
    /// The columns, the categories' indicators and the user's formulas.
    pub base: Design,
    /// For each operand, its column in `base`.
    pub operand_columns: Vec<usize>,
    pub supervision: Supervision,
    pub weights: Vec<f64>,
    /// How many rows are worth one of equal weight.
    pub unevenness: f64,
    /// Each row's group, numbered from zero, and the number of groups.
    groups: Option<(Vec<usize>, usize)>,
}

impl<'a> Problem<'a> {
    /// `start` passes the table's columns through and adds the user's formulas.
    pub fn new(
        start: &Recipe,
        table: &Table,
        supervision: &Supervision,
        settings: &'a SearchSettings,
        clock: &'a Clock,
    ) -> Result<Self> {
        let outputs = supervision.target.class_count().filter(|&classes| classes > 2).unwrap_or(1);
        let cells_per_row = table.width().min(MAX_COLUMNS) as f64 * (outputs as f64).sqrt();
        let limit = (SAMPLE_CELLS / cells_per_row).clamp(SAMPLE_ROWS.0, SAMPLE_ROWS.1)
            * settings.effort.max(1.0);
        let rows = supervision.sample(limit as usize, settings.seed);
        let supervision = without_empty_classes(supervision.take(&rows));
        let weights = supervision.unit_weights();

        let mut formulas: Vec<Formula> = start.formulas().collect();
        let own = formulas.split_off(table.width());
        let mut wanted = shortlist(table, &rows, &supervision.target, &weights);
        wanted.extend(own.iter().flat_map(Formula::columns));
        wanted.sort_unstable();
        wanted.dedup();
        let take = |(j, column): (usize, &Column)| match column {
            Column::Numeric(_) if wanted.binary_search(&j).is_err() => Column::Opaque,
            _ => column.take(&rows),
        };
        let sample =
            Table::new(rows.len(), table.columns().par_iter().enumerate().map(take).collect())?;
        let sample =
            if own.is_empty() { sample } else { start.transform(&sample, clock.context)? };
        formulas.extend(own);
        let supervision = supervision.with_copies_grouped(&sample);

        let (encoding, base) = Encoding::learn(&sample, &weights)?;
        let (mut operands, mut operand_columns) = (Vec::new(), Vec::new());
        for (at, term) in encoding.terms.iter().enumerate().filter(|(_, term)| term.level.is_none())
        {
            operands.push((formulas[term.column].clone(), sample.numbers(term.column)?.to_vec()));
            operand_columns.push(at + 1);
        }
        Ok(Self {
            settings,
            clock,
            space: Space::new(rows.len(), operands, &settings.operators, settings.max_nodes),
            base,
            operand_columns,
            groups: supervision.groups.as_deref().map(renumber),
            supervision,
            unevenness: simd::dot(&weights, &weights) / weights.len() as f64,
            weights,
        })
    }

    pub fn rows(&self) -> usize {
        self.weights.len()
    }

    /// The number of groups, or else of rows.
    pub fn independent_rows(&self) -> usize {
        self.groups.as_ref().map_or(self.rows(), |&(_, count)| count)
    }

    /// The mean size of a group; 1 without groups.
    pub fn rows_per_group(&self) -> f64 {
        self.rows() as f64 / self.independent_rows() as f64
    }

    /// `count` at the default effort, scaled to the effort asked for.
    pub fn scaled(&self, count: f64) -> usize {
        (count * self.settings.effort.sqrt()).round() as usize
    }

    /// The sum over groups of the square of the sum of their rows' terms; 0 without groups.
    pub fn squared_group_sums(&self, terms: impl Iterator<Item = (usize, f64)>) -> f64 {
        let Some((groups, count)) = &self.groups else { return 0.0 };
        let mut sums = vec![0.0; *count];
        terms.for_each(|(row, term)| sums[groups[row]] += term);
        simd::dot(&sums, &sums)
    }

    /// How much the `terms` of the given rows go together within groups: about 0 if not at all, and
    /// the size of a group less one if entirely.
    pub fn clustering(&self, rows: &[usize], terms: &[f32]) -> f64 {
        if self.groups.is_none() {
            return 0.0;
        }
        let apart = f64::from(simd::sum_pairs(terms, terms, |a, b| a * b));
        let together = self
            .squared_group_sums(rows.iter().copied().zip(terms.iter().map(|&it| f64::from(it))));
        (together / apart - 1.0).max(0.0)
    }

    /// Whether there is anything to explain, and anything to explain it with.
    pub fn is_empty(&self) -> bool {
        let varies = match &self.supervision.target {
            Target::Quantity(values) => Spread::of(values, &self.weights).is_some(),
            Target::Classes { labels, .. } => labels.len() > 1,
        };
        !varies || self.space.leaves.is_empty() || self.rows() < 8
    }
}

/// `supervision` with no weight on targets far outside the bulk, if `problem`'s sample has any.
pub(super) fn without_wild_targets(
    supervision: &Supervision,
    problem: &Problem,
) -> Option<Supervision> {
    let (Target::Quantity(all), Target::Quantity(sample)) =
        (&supervision.target, &problem.supervision.target)
    else {
        return None;
    };
    let bulk = Profile::new(sample.iter().copied().take(1000));
    let (low, high) = (bulk.quantile(0.05), bulk.quantile(0.95));
    let tame = low - 3.0 * (high - low)..=high + 3.0 * (high - low);
    if low == high || sample.iter().all(|value| tame.contains(value)) {
        return None;
    }
    let weight = |(weight, value): (f64, &f64)| if tame.contains(value) { weight } else { 0.0 };
    let weights = supervision.unit_weights().into_iter().zip(all).map(weight).collect();
    Some(Supervision { weights: Some(weights), ..supervision.clone() })
}

fn without_empty_classes(mut supervision: Supervision) -> Supervision {
    if let Target::Classes { codes, labels } = &mut supervision.target {
        let mut present = codes.clone();
        present.sort_unstable();
        present.dedup();
        codes
            .iter_mut()
            .for_each(|code| *code = present.partition_point(|other| other < code) as u32);
        *labels = present.iter().map(|&code| labels[code as usize].clone()).collect();
    }
    supervision
}

/// The numeric columns that take part.
fn shortlist(table: &Table, rows: &[usize], target: &Target, weights: &[f64]) -> Vec<usize> {
    let numeric: Vec<_> = table.numeric().collect();
    if numeric.len() <= MAX_COLUMNS {
        return numeric.iter().map(|&(j, _)| j).collect();
    }
    // Values and their squares: a factor of a product shows in the spread of the target.
    let forms = |values: Vec<f64>| {
        let standardised = |mut values: Vec<f64>| {
            Spread::of(&values, weights)?.standardise(&mut values);
            Some(values)
        };
        let plain = standardised(values);
        let squared = plain
            .as_ref()
            .and_then(|it| standardised(it.iter().map(|value| value * value).collect()));
        plain.into_iter().chain(squared)
    };
    let responses: Vec<Vec<f64>> = match target {
        Target::Quantity(values) => forms(values.clone()).collect(),
        Target::Classes { codes, labels } => {
            let indicator =
                |class| forms(codes.iter().map(|&code| f64::from(code == class)).collect()).next();
            (0..labels.len() as u32).filter_map(indicator).collect()
        }
    };
    let relevance = |values: Vec<f64>| -> f64 {
        forms(values)
            .map(|form| responses.iter().map(|it| simd::dot(it, &form).powi(2)).sum::<f64>())
            .sum()
    };
    let scores: Vec<f64> =
        numeric.par_iter().map(|(_, numbers)| relevance(numbers.gather(rows))).collect();
    let mut order: Vec<usize> = (0..numeric.len()).collect();
    order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    pick(&numeric, &order[..MAX_COLUMNS]).into_iter().map(|(j, _)| j).collect()
}
