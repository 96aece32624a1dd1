//! When a search has gone on for long enough.

use std::collections::VecDeque;

use serde::Serialize;

use super::Generation;
use crate::models::Measure;

/// A gain counts if it removes this share of what separates the score from a perfect one.
const WORTHWHILE: f64 = 0.003;
/// The generations that a stalled search is given.
const LEAST_PATIENCE: usize = 3;
const MOST_PATIENCE: usize = 20;

/// Why a search ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    /// The columns' frequencies in the population had settled.
    Converged,
    /// The best score had stopped making gains that matter.
    Stalled,
    /// The last generation was reached.
    Generations,
    /// The time was up.
    TimeLimit,
}

/// Watches whether the best score and the columns' frequencies still change.
pub(super) struct Convergence {
    patience: usize,
    tolerance: f64,
    recent: VecDeque<Generation>,
}

impl Convergence {
    /// A `patience` of zero never converges.
    pub fn new(patience: usize, tolerance: f64) -> Self {
        Self { patience, tolerance, recent: VecDeque::new() }
    }

    pub fn is_reached_by(&mut self, latest: &Generation) -> bool {
        let earlier =
            if self.recent.len() == self.patience { self.recent.pop_front() } else { None };
        self.recent.extend((self.patience > 0).then(|| latest.clone()));
        earlier.is_some_and(|earlier| {
            earlier.best_score == latest.best_score
                && latest.distance(&earlier) <= self.tolerance + 1e-9
        })
    }
}

/// Watches the best score alone. Long after it has stalled, a population still trades columns for
/// gains that new rows would not confirm.
pub(super) struct Stall {
    patience: usize,
    measure: Measure,
    /// The generation of the last gain that counted, and the error that it left.
    last_gain: (usize, f64),
    scored: usize,
}

impl Stall {
    pub fn new(affordable: usize, measure: Measure) -> Self {
        let patience = affordable.clamp(LEAST_PATIENCE, MOST_PATIENCE);
        Self { patience, measure, last_gain: (0, f64::INFINITY), scored: 0 }
    }

    /// A search that kept gaining for long is given longer, unless the count of subsets
    /// `scored` shows that it finds no new ones.
    pub fn is_reached_by(&mut self, latest: &Generation, scored: usize) -> bool {
        let score = latest.best_score;
        let error = if self.measure.higher_is_better() { 1.0 - score } else { score };
        if error < (1.0 - WORTHWHILE) * self.last_gain.1 {
            self.last_gain = (latest.number, error);
        }
        let is_exhausted = std::mem::replace(&mut self.scored, scored) == scored;
        is_exhausted
            || latest.number - self.last_gain.0
                >= self.patience.max(self.last_gain.0.min(MOST_PATIENCE))
    }
}
