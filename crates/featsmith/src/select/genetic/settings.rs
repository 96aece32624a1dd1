//! The genetic selector's settings.

use serde::{Deserialize, Serialize};

use crate::models::Measure;
use crate::select::setup::Wishes;
use crate::select::validate::DEFAULT_MIN_GAIN;
use crate::{Error, Result};

const LARGEST_POPULATION: usize = 100_000;

/// Strijov's genetic search among subsets of one size, with local swaps.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GeneticSettings {
    /// How many columns to return; by default cross-validation decides.
    pub n_features: Option<usize>,
    /// The most that cross-validation may choose; by default 100, or half the rows.
    pub max_features: Option<usize>,
    /// The share of the gain over a constant prediction that each column must earn.
    pub min_gain: f64,
    /// What is optimised; by default AUC or R².
    pub scoring: Option<Measure>,
    /// The number of members; by default from 8 to 200, the more the cheaper a score is.
    pub population_size: Option<usize>,
    /// The most generations; if neither this nor `patience` is set, the search also ends once
    /// the best score stalls.
    pub max_generations: Option<usize>,
    /// The chance that a child's column is replaced; by default one column per child.
    pub mutation_rate: Option<f64>,
    /// The population has converged once no more than this share of its columns changes…
    pub tolerance: f64,
    /// …over this many generations; by default 20, or 5 with an estimator. Zero never converges.
    pub patience: Option<usize>,
    /// Whether to start from forward selection too, and improve the best members by swaps.
    pub polish: bool,
    /// Columns that must stay. They count towards `n_features`.
    pub protect: Vec<String>,
    /// Sets of columns that come and go whole. Each column counts towards `n_features`.
    pub together: Vec<Vec<String>>,
    /// Seconds after which to return the best subset so far.
    pub time_limit: Option<f64>,
    /// A taller table is sampled; by default the limit suits the model.
    pub sample_size: Option<usize>,
    /// The resamples that measure stability; none by default.
    pub n_resamples: usize,
    /// Decides all that is random.
    pub seed: u64,
}

impl Default for GeneticSettings {
    fn default() -> Self {
        Self {
            n_features: None,
            max_features: None,
            min_gain: DEFAULT_MIN_GAIN,
            scoring: None,
            population_size: None,
            max_generations: None,
            mutation_rate: None,
            tolerance: 0.01,
            patience: None,
            polish: true,
            protect: Vec::new(),
            together: Vec::new(),
            time_limit: None,
            sample_size: None,
            n_resamples: 0,
            seed: 0,
        }
    }
}

impl GeneticSettings {
    pub(super) fn check(&self) -> Result<()> {
        if let Some(size) = self.population_size.filter(|it| !(2..=LARGEST_POPULATION).contains(it))
        {
            return Err(Error::setting("population_size", "from 2 to 100,000", size));
        }
        for (name, value) in
            [("mutation_rate", self.mutation_rate), ("tolerance", Some(self.tolerance))]
        {
            if let Some(value) = value.filter(|value| !(0.0..=1.0).contains(value)) {
                return Err(Error::setting(name, "from 0 to 1", value));
            }
        }
        Ok(())
    }

    /// Whether the search may end once it stalls. Without swaps it gains too slowly for that, and a
    /// user who sets a rule of their own gets no other.
    pub(super) fn is_brief(&self) -> bool {
        self.polish && self.patience.is_none() && self.max_generations.is_none()
    }

    pub(super) fn wishes(&self) -> Wishes<'_> {
        Wishes {
            n_features: self.n_features,
            max_features: self.max_features,
            min_gain: self.min_gain,
            protect: &self.protect,
            together: &self.together,
            sample_size: self.sample_size,
            resamples: self.n_resamples,
            seed: self.seed,
        }
    }
}
