//! What a run reports besides its rows.

use serde::Serialize;

use super::held_out::HeldOut;
use super::{AugmentSettings, Method, Segments};

/// How PV-sets were made, with the diagnostics of the first.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Summary {
    /// The method used; never `Auto`.
    pub method: Method,
    /// Whether each class had a model of its own.
    pub per_class: bool,
    /// The components used in the first set; with a model per class, the most that any has.
    pub n_components: usize,
    /// The positions of the columns that were perturbed. The others are carried.
    pub perturbed: Vec<usize>,
    /// Each row's segment.
    pub segments: Vec<usize>,
    /// D, with a row per segment and a column per component. Values far from 1 mark components
    /// that change much when a segment is held out.
    pub d: Vec<Vec<f64>>,
    /// Each row's squared residual distance, in preprocessed units.
    pub q: Vec<f64>,
    /// The root mean squared error with 1, 2, … components, up to the most that were tried: of the
    /// response or the class indicators, or for PCA of the preprocessed cells.
    pub errors: Vec<f64>,
    /// What was reduced or left out, in words fit to show to a user.
    pub notes: Vec<String>,
}

/// What one generator reports of one set.
pub(super) struct Outcome {
    components: usize,
    segment_count: usize,
    /// Whether nothing in it was random, so that every set is the same.
    repeats: bool,
    /// Kept for the first set only.
    details: Option<Summary>,
}

impl Outcome {
    /// `unit` converts working values to preprocessed ones. Details are kept if `errors` are given.
    pub fn new(held_out: &HeldOut, repeats: bool, unit: f64, errors: Option<Vec<f64>>) -> Self {
        let HeldOut { partition, .. } = held_out;
        let details = errors.map(|errors| Summary {
            segments: partition.segment_of.clone(),
            d: held_out.d.iter().map(<[f64]>::to_vec).collect(),
            q: partition.places().iter().map(|&place| held_out.q[place] * unit * unit).collect(),
            errors,
            ..Summary::default()
        });
        let components = held_out.model.components();
        Self { components, segment_count: partition.count(), repeats, details }
    }
}

impl Summary {
    /// Takes in the first set of each generator, with the rows that it covers.
    pub(super) fn describe<'o>(
        &mut self,
        rows: usize,
        parts: impl Iterator<Item = (&'o [usize], &'o Outcome)>,
    ) {
        let parts: Vec<_> =
            parts.filter_map(|(rows, outcome)| Some((rows, outcome.details.as_ref()?))).collect();
        (self.segments, self.q) = (vec![0; rows], vec![0.0; rows]);
        for (rows, part) in &parts {
            for ((&row, &segment), &q) in rows.iter().zip(&part.segments).zip(&part.q) {
                (self.segments[row], self.q[row]) = (segment, q);
            }
        }
        let most = |size: fn(&Summary) -> usize| parts.iter().map(|it| size(it.1)).max();
        self.n_components = most(|part| part.d[0].len()).unwrap_or(0);
        if let [(_, part)] = parts[..] {
            (self.d, self.errors) = (part.d.clone(), part.errors.clone());
            return;
        }
        self.d = vec![vec![1.0; self.n_components]; most(|part| part.d.len()).unwrap_or(0)];
        let modelled: usize = parts.iter().map(|(rows, _)| rows.len()).sum();
        let pooled = |a: usize| {
            parts.iter().fold(0.0, |pooled: f64, (rows, part)| {
                let share = rows.len() as f64 / modelled as f64;
                pooled.hypot(share.sqrt() * part.errors[a.min(part.errors.len() - 1)])
            })
        };
        self.errors = (0..most(|part| part.errors.len()).unwrap_or(0)).map(pooled).collect();
    }

    /// Notes where any set fell short of what was asked for.
    pub(super) fn note_reductions<'o>(
        &mut self,
        settings: &AugmentSettings,
        segments: &Segments,
        outcomes: impl Iterator<Item = &'o Outcome> + Clone,
    ) {
        let place = if self.per_class { " in some classes" } else { "" };
        let fewest = outcomes.clone().map(|outcome| outcome.segment_count).min().unwrap_or(0);
        if let Segments::Random(asked) | Segments::Venetian(asked) = *segments
            && fewest < asked
        {
            self.notes.push(format!(
                "{fewest} segments are used{place} instead of {asked}, one per row or group"
            ));
        }
        let fewest = outcomes.clone().map(|outcome| outcome.components).min().unwrap_or(0);
        if let Some(asked) = settings.n_components.filter(|&asked| fewest < asked) {
            self.notes.push(format!(
                "{fewest} components are used{place} instead of {asked}: the columns, the rows \
                 left when a segment is held out, or their rank allow no more"
            ));
        }
        if settings.n_sets > 1 && outcomes.into_iter().all(|outcome| outcome.repeats) {
            self.notes.push(
                "all sets are equal, because neither the segments nor the residuals are random; \
                 use random segments, or the residual 'mix' with fewer components than columns"
                    .into(),
            );
        }
    }
}
