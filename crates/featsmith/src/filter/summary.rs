//! What there is to show of a table's correlations.

use serde::{Deserialize, Serialize};

use super::strategy::{Judge, linkage};
use super::strongest::Strongest;
use super::{Correlations, FilterSettings};
use crate::memory::{ensure_fits, readable_count};
use crate::supervision::pick;
use crate::{Context, Result};

/// Two columns, by position in the table, and their correlation.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct CorrelatedPair {
    /// The earlier column.
    pub first: usize,
    /// The later column.
    pub second: usize,
    /// The correlation, with its sign.
    pub r: f64,
}

impl Correlations<'_> {
    /// The `count` pairs with the largest |r|, strongest first.
    pub fn top_pairs(&self, count: usize, context: &Context) -> Result<Vec<CorrelatedPair>> {
        let count = count.min(self.width().pow(2) / 2);
        let what = || format!("listing {} pairs", readable_count(count));
        ensure_fits(64.0 * count as f64, what, "ask for fewer")?;
        let (all, mut strongest) = (Vec::from_iter(0..self.width()), Strongest::new(count, -1.0));
        self.run(context, || {
            self.each_lower_row(&all, context, |later, row| strongest.offer_row(later, row))
        })?;
        let pairs = strongest.into_sorted().into_iter().map(|link| {
            let [first, second] = link.pair.map(|j| self.columns()[j as usize]);
            CorrelatedPair { first, second, r: link.r }
        });
        Ok(pairs.collect())
    }

    /// The given numeric columns in an order that puts correlated ones together, for a heat map.
    pub fn clustered_order(&self, columns: &[usize], context: &Context) -> Result<Vec<usize>> {
        let columns = self.among_numeric(columns)?;
        let order = self.run(context, || linkage::leaf_order(self, &columns, context))?;
        Ok(pick(self.columns(), &order))
    }

    /// The clusters of numeric columns at the settings' threshold and linkage, whatever the
    /// strategy. An uncorrelated column is alone in its cluster.
    pub fn clusters(
        &self,
        settings: &FilterSettings,
        context: &Context,
    ) -> Result<Vec<Vec<usize>>> {
        let clusters =
            self.run(context, || Judge::new(self, settings, None, context)?.clusters())?;
        Ok(clusters.iter().map(|cluster| pick(self.columns(), cluster)).collect())
    }

    /// How many columns of the table the filter keeps at each of `thresholds`.
    pub fn kept_by_threshold(
        &self,
        settings: &FilterSettings,
        thresholds: &[f64],
        context: &Context,
    ) -> Result<Vec<usize>> {
        let at = |threshold| FilterSettings { threshold, ..settings.clone() };
        thresholds.iter().try_for_each(|&threshold| at(threshold).check())?;
        let lowest = at(thresholds.iter().copied().fold(1.0, f64::min));
        let counts = || Judge::new(self, &lowest, None, context)?.drop_counts(thresholds);
        Ok(self.run(context, counts)?.iter().map(|dropped| self.names().len() - dropped).collect())
    }
}
