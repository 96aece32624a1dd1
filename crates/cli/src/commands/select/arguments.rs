//! The arguments of `featsmith select`, and the settings that they make.

use clap::ValueEnum;
use featsmith::models::Measure;
use featsmith::select::{Dependence, GeneticSettings, QpSettings};

use crate::arguments::{DataArgs, RecipeArgs, SupervisionArgs};
use crate::choices::{self, one_of};

/// The arguments of `featsmith select`.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub(super) data: DataArgs,
    #[command(flatten)]
    pub(super) outputs: RecipeArgs,
    #[command(flatten)]
    pub(super) supervision: SupervisionArgs,
    /// Search subsets, or rank columns by quadratic programming
    #[arg(long, value_enum, default_value = "genetic")]
    method: Method,
    /// How many columns to choose [default: cross-validation decides]
    #[arg(long, short = 'k', value_name = "N")]
    n_features: Option<usize>,
    /// The most that cross-validation may choose [default: 100, or half the rows]
    #[arg(long, value_name = "N", conflicts_with = "n_features")]
    max_features: Option<usize>,
    /// The share of the gain over a constant prediction that each column must earn
    #[arg(long, value_name = "SHARE", default_value_t = GeneticSettings::default().min_gain)]
    min_gain: f64,
    /// What to measure [default: auc for classes, r2 otherwise]
    #[arg(long, value_parser = choices::measure())]
    pub(super) scoring: Option<Measure>,
    /// A column that must stay (repeatable)
    #[arg(long, value_name = "COL")]
    protect: Vec<String>,
    /// Measure stability by choosing again on this many resamples
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub(super) resamples: usize,
    /// Skip the held-out score, which repeats the selection in each fold
    #[arg(long)]
    pub(super) no_validation: bool,
    #[command(flatten)]
    genetic: Box<GeneticArgs>,
    #[command(flatten)]
    qp: Box<QpArgs>,
}

#[derive(Debug, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Genetic search")]
struct GeneticArgs {
    /// Columns that come and go whole, separated by commas (repeatable)
    #[arg(long, value_name = "COLS")]
    together: Vec<String>,
    /// The number of members [default: 20 to 200]
    #[arg(long, value_name = "N")]
    population_size: Option<usize>,
    /// The most generations [default: as many as a fixed amount of work allows]
    #[arg(long, value_name = "N")]
    max_generations: Option<usize>,
    /// The chance that a child's column is replaced [default: one column per child]
    #[arg(long, value_name = "CHANCE")]
    mutation_rate: Option<f64>,
    /// Stop once the population has been settled for this many generations; 0 never [default: 20]
    #[arg(long, value_name = "N")]
    patience: Option<usize>,
    /// The share of its columns that a settled population may still change [default: 0.01]
    #[arg(long, value_name = "SHARE")]
    tolerance: Option<f64>,
    /// Use neither forward selection nor swaps
    #[arg(long)]
    no_polish: bool,
    /// Give the best subset so far after this long, the held-out score included
    #[arg(long, value_name = "SECONDS", value_parser = choices::seconds)]
    time_limit: Option<f64>,
}

#[derive(Debug, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Quadratic programming")]
struct QpArgs {
    /// Choose the columns whose weight exceeds this
    #[arg(long, value_name = "WEIGHT", conflicts_with = "n_features")]
    threshold: Option<f64>,
    /// How alike two columns are [default: correlation]
    #[arg(long, value_parser = one_of::<Dependence>(DEPENDENCES))]
    similarity: Option<Dependence>,
    /// How relevant a column is to the target [default: correlation]
    #[arg(long, value_parser = one_of::<Dependence>(DEPENDENCES))]
    relevance: Option<Dependence>,
    /// The weight of relevance against similarity, from 0 to 1 [default: balanced]
    #[arg(long)]
    alpha: Option<f64>,
    /// Weigh only this many columns, the most relevant [default: 5000]
    #[arg(long, value_name = "N")]
    max_candidates: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, ValueEnum)]
enum Method {
    Genetic,
    Qp,
}

const DEPENDENCES: &[&str] = &["correlation", "mutual_information"];

pub(super) enum Settings {
    Genetic(GeneticSettings),
    Qp(QpSettings),
}

impl Args {
    /// Refuses options that the method would ignore.
    pub(super) fn check(&self) -> anyhow::Result<()> {
        let (unused, options, other) = match self.method {
            Method::Genetic => (*self.qp == QpArgs::default(), "Quadratic programming", "qp"),
            Method::Qp => (*self.genetic == GeneticArgs::default(), "Genetic search", "genetic"),
        };
        anyhow::ensure!(unused, "the options under '{options}' in --help need --method {other}");
        Ok(())
    }

    /// The settings of a fit that has this share of the time limit.
    pub(super) fn settings(&self, share_of_time: f64, n_resamples: usize) -> Settings {
        let Self { n_features, max_features, min_gain, ref genetic, ref qp, .. } = *self;
        let (protect, scoring, seed) = (self.protect.clone(), self.scoring, self.data.seed);
        let sample_size = self.data.sample.map(usize::from);
        let members = |set: &String| set.split(',').map(String::from).collect();
        match self.method {
            Method::Genetic => Settings::Genetic(GeneticSettings {
                n_features,
                max_features,
                min_gain,
                scoring,
                population_size: genetic.population_size,
                max_generations: genetic.max_generations,
                mutation_rate: genetic.mutation_rate,
                tolerance: genetic.tolerance.unwrap_or(GeneticSettings::default().tolerance),
                patience: genetic.patience,
                polish: !genetic.no_polish,
                protect,
                together: genetic.together.iter().map(members).collect(),
                time_limit: genetic.time_limit.map(|seconds| seconds * share_of_time),
                sample_size,
                n_resamples,
                seed,
            }),
            Method::Qp => Settings::Qp(QpSettings {
                n_features,
                threshold: qp.threshold,
                max_features,
                min_gain,
                similarity: qp.similarity.unwrap_or(Dependence::Correlation),
                relevance: qp.relevance.unwrap_or(Dependence::Correlation),
                alpha: qp.alpha,
                scoring,
                protect,
                max_candidates: qp.max_candidates.unwrap_or(QpSettings::default().max_candidates),
                sample_size,
                n_resamples,
                seed,
            }),
        }
    }
}
