//! Sorting a column, for the rank correlations.

use super::pearson::GROUP;
use crate::filter::work;
use crate::memory::{ensure_fits, readable_count};
use crate::table::{Numbers, read_columns};
use crate::{Context, Error, Result, simd};

/// The level of a missing value.
pub(super) const MISSING: u32 = u32::MAX;
const DIGIT_BITS: usize = 11;
const DIGITS: usize = 1 << DIGIT_BITS;

/// A column reduced to its order.
pub(super) struct Ranked {
    /// The rows that are present, by ascending value.
    pub order: Vec<u32>,
    /// For each row, how many different values are smaller; or [`MISSING`].
    pub levels: Vec<u32>,
    pub level_count: usize,
}

impl Ranked {
    pub fn of(values: &[f64]) -> Self {
        let order = sorted_rows(values);
        let mut levels = vec![MISSING; values.len()];
        let mut level_count = 0;
        for tied in ties(&order, values) {
            tied.iter().for_each(|&row| levels[row as usize] = level_count as u32);
            level_count += 1;
        }
        Self { order, levels, level_count }
    }

    pub fn of_each(columns: &[&Numbers], rows: usize, context: &Context) -> Result<Vec<Self>> {
        let what = || format!("ranking {} columns", readable_count(columns.len()));
        ensure_fits(8.0 * rows as f64 * columns.len() as f64, what, "use a sample of the rows")?;
        let groups = work::map(columns.chunks(GROUP), |columns| {
            let mut values = vec![0.0; rows * columns.len()];
            read_columns(columns, 0..rows, &mut values);
            let rank = |j| context.check().map(|()| Self::of(&values[j * rows..][..rows]));
            (0..columns.len()).map(rank).collect::<Result<Vec<_>>>()
        })?;
        Ok(groups.into_iter().flatten().collect())
    }
}

/// Refuses more rows than a level can count.
pub(super) fn check_rows(rows: usize) -> Result<()> {
    match rows < MISSING as usize {
        true => Ok(()),
        false => Err(Error::TooLarge(format!(
            "a rank correlation takes fewer than {} rows; use a sample of them",
            readable_count(MISSING as usize)
        ))),
    }
}

/// Replaces each value that is present with its rank; tied values get the mean of theirs.
pub(super) fn rank_in_place(values: &mut [f64]) {
    let original = values.to_vec();
    let mut below = 0;
    for tied in ties(&sorted_rows(&original), &original) {
        let rank = f64::from(below) + 0.5 * f64::from(tied.len() as u32 + 1);
        tied.iter().for_each(|&row| values[row as usize] = rank);
        below += tied.len() as u32;
    }
}

fn ties<'o>(order: &'o [u32], values: &[f64]) -> impl Iterator<Item = &'o [u32]> {
    order.chunk_by(|&a, &b| values[a as usize] == values[b as usize])
}

/// A radix sort on each value's place in the range leaves only short runs to sort by comparison.
fn sorted_rows(values: &[f64]) -> Vec<u32> {
    let (low, high) = simd::range(values);
    let scale = (DIGITS * DIGITS - 1) as f64 / (high - low);
    let present = values.iter().zip(0..).filter(|(value, _)| !value.is_nan());
    let mut keyed = Vec::with_capacity(values.len());
    let place = |value: f64| (((value - low) * scale) as u32).min((DIGITS * DIGITS - 1) as u32);
    keyed.extend(present.map(|(&value, row)| (place(value), row)));
    if keyed.len() < DIGITS / 4 {
        keyed.sort_unstable_by_key(|&(key, _)| key);
    } else {
        keyed = sort_by_digit(&sort_by_digit(&keyed, 0), DIGIT_BITS);
    }
    for run in keyed.chunk_by_mut(|a, b| a.0 == b.0).filter(|run| run.len() > 1) {
        run.sort_unstable_by(|a, b| values[a.1 as usize].total_cmp(&values[b.1 as usize]));
    }
    keyed.iter().map(|&(_, row)| row).collect()
}

fn sort_by_digit(keyed: &[(u32, u32)], shift: usize) -> Vec<(u32, u32)> {
    let digit = |key: u32| (key >> shift) as usize % DIGITS;
    let mut next = [0_u32; DIGITS];
    keyed.iter().for_each(|&(key, _)| next[digit(key)] += 1);
    let mut total = 0;
    for start in &mut next {
        total += std::mem::replace(start, total);
    }
    let mut sorted = vec![(0, 0); keyed.len()];
    for &item in keyed {
        let at = &mut next[digit(item.0)];
        sorted[*at as usize] = item;
        *at += 1;
    }
    sorted
}
