//! What the user chooses.

use serde::{Deserialize, Serialize};

use super::correlation::spread::Spread;
use crate::{Error, Result};

/// How to measure the correlation of two columns, over the rows where both are present.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// Pearson's r.
    #[default]
    Pearson,
    /// Spearman's rho.
    Spearman,
    /// Kendall's tau-b.
    Kendall,
    /// The record of a matrix that the caller supplied. Such a step cannot be fitted from a table.
    Custom,
}

/// How to choose the columns to drop.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Strategy {
    /// Drop one member of the most correlated remaining pair, and repeat.
    #[default]
    Iterative,
    /// Cluster on 1 − |r| and keep one column of each cluster.
    Cluster,
    /// The rule of R's `recipes::step_corr`, which may drop both members of a pair.
    StepCorr,
}

/// Which of two correlated columns stays. Ties go to the less redundant, then by position.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Keep {
    /// The one with the lower mean |r| to the other columns; of a cluster, its medoid.
    #[default]
    LeastRedundant,
    /// The one closer to the target.
    Target,
    /// The one with fewer missing values.
    MostComplete,
    /// The one with the larger variance.
    MostVariable,
}

impl Keep {
    /// The merit of a column by a rule that looks at that column alone.
    pub(super) fn merit(self, spread: &Spread) -> f64 {
        match self {
            Self::MostComplete => spread.count,
            Self::MostVariable if spread.count > 1.0 => {
                spread.deviation * (spread.count / (spread.count - 1.0)).sqrt()
            }
            _ => 0.0,
        }
    }

    pub(super) fn target_needed() -> Error {
        Error::Data("keeping the column closer to the target needs a target".into())
    }
}

/// The correlation of two clusters, from those of their members.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Linkage {
    /// The weakest.
    #[default]
    Complete,
    /// The mean.
    Average,
    /// The strongest.
    Single,
}

/// How to drop correlated columns.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FilterSettings {
    /// A pair is correlated when |r| is strictly above this.
    pub threshold: f64,
    /// The measure of correlation.
    pub method: Method,
    /// The rule that drops columns.
    pub strategy: Strategy,
    /// Which of two correlated columns stays.
    pub keep: Keep,
    /// The names of columns that are never dropped.
    pub protect: Vec<String>,
    /// How clusters are formed.
    pub linkage: Linkage,
    /// The fewest shared rows that define a correlation. `None` is half the rows, but at least 3
    /// and at most 10.
    pub min_overlap: Option<usize>,
}

impl Default for FilterSettings {
    fn default() -> Self {
        Self {
            threshold: 0.9,
            method: Method::default(),
            strategy: Strategy::default(),
            keep: Keep::default(),
            protect: Vec::new(),
            linkage: Linkage::default(),
            min_overlap: None,
        }
    }
}

impl FilterSettings {
    /// Refuses settings that break their rules.
    pub fn check(&self) -> Result<()> {
        if !(0.0..=1.0).contains(&self.threshold) {
            return Err(Error::setting("threshold", "from 0 to 1", self.threshold));
        }
        match self.min_overlap {
            Some(rows @ ..2) => Err(Error::setting("min_overlap", "at least 2", rows)),
            _ => Ok(()),
        }
    }

    pub(super) fn overlap(&self, rows: usize) -> usize {
        self.min_overlap.unwrap_or((rows / 2).clamp(3, 10))
    }
}
