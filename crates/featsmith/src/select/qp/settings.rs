//! The quadratic programme's settings.

use serde::{Deserialize, Serialize};

use crate::models::Measure;
use crate::select::setup::Wishes;
use crate::select::validate::DEFAULT_MIN_GAIN;
use crate::{Error, Result};

/// How the dependence of two columns is measured.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Dependence {
    /// The absolute correlation; with a class target, the correlation ratio.
    #[default]
    Correlation,
    /// The normalised mutual information of binned values.
    MutualInformation,
}

/// Weights `a` on the simplex that minimise `(1 − α)·aᵀQa − α·bᵀa` rank the columns.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct QpSettings {
    /// How many columns to return; by default `threshold` or cross-validation decides.
    pub n_features: Option<usize>,
    /// Return the columns whose weight exceeds this, and at least one.
    pub threshold: Option<f64>,
    /// The most that cross-validation may choose; by default 100, or half the rows.
    pub max_features: Option<usize>,
    /// The share of the gain over a constant prediction that each column must earn.
    pub min_gain: f64,
    /// `Q`, between columns.
    pub similarity: Dependence,
    /// `b`, between a column and the target.
    pub relevance: Dependence,
    /// From 0 to 1; by default `mean(Q) / (mean(Q) + mean(b))`.
    pub alpha: Option<f64>,
    /// What cross-validation measures; by default AUC or R².
    pub scoring: Option<Measure>,
    /// Columns that must stay. They count towards `n_features`.
    pub protect: Vec<String>,
    /// Only this many columns, the most relevant, enter the programme.
    pub max_candidates: usize,
    /// A taller table is sampled; by default the limit suits the model.
    pub sample_size: Option<usize>,
    /// The resamples that measure stability; none by default.
    pub n_resamples: usize,
    /// Decides the folds and samples.
    pub seed: u64,
}

impl Default for QpSettings {
    fn default() -> Self {
        Self {
            n_features: None,
            threshold: None,
            max_features: None,
            min_gain: DEFAULT_MIN_GAIN,
            similarity: Dependence::Correlation,
            relevance: Dependence::Correlation,
            alpha: None,
            scoring: None,
            protect: Vec::new(),
            max_candidates: 5000,
            sample_size: None,
            n_resamples: 0,
            seed: 0,
        }
    }
}

impl QpSettings {
    pub(super) fn check(&self) -> Result<()> {
        for (name, value) in [("alpha", self.alpha), ("threshold", self.threshold)] {
            if let Some(value) = value.filter(|value| !(0.0..=1.0).contains(value)) {
                return Err(Error::setting(name, "from 0 to 1", value));
            }
        }
        if let (Some(threshold), Some(_)) = (self.threshold, self.n_features) {
            return Err(Error::setting(
                "threshold",
                "left out when n_features is given",
                threshold,
            ));
        }
        match self.max_candidates {
            0 => Err(Error::setting("max_candidates", "at least 1", 0)),
            _ => Ok(()),
        }
    }

    pub(super) fn wishes(&self) -> Wishes<'_> {
        Wishes {
            n_features: self.n_features,
            max_features: self.max_features,
            min_gain: self.min_gain,
            protect: &self.protect,
            together: &[],
            sample_size: self.sample_size,
            resamples: self.n_resamples,
            seed: self.seed,
        }
    }
}
