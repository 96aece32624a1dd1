//! What either selector reports of the columns that it chose.

use serde::Serialize;

use super::score::Judge;
use super::setup::Setup;
use super::validate::Verdict;
use super::{Diagnostics, SizeScore, Stability};
use crate::models::Measure;
use crate::recipe::Step;
use crate::supervision::pick;
use crate::{Recipe, Result, Table, Task};

/// The chosen columns, and what is known of them.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Choice {
    /// Their positions in the table, ascending.
    pub columns: Vec<usize>,
    /// The columns that hold neither numbers nor booleans. They are not judged, and stay.
    pub passed_through: Vec<usize>,
    /// Whether columns chosen without some rows predict those rows better than a constant does.
    pub helps: bool,
    /// Classification or regression.
    pub task: Task,
    /// What the scores measure; `None` if they are an estimator's.
    pub measure: Option<Measure>,
    /// The scores that the size was chosen by; none if it was given.
    pub size_scores: Vec<SizeScore>,
    /// The subset's collinearity and fit.
    pub diagnostics: Diagnostics,
    /// The agreement across resamples, if it was asked for.
    pub stability: Option<Stability>,
    /// Sentences that the user should read.
    pub notes: Vec<String>,
}

impl Choice {
    pub(super) fn new(
        table: &Table,
        Setup { problem, notes, .. }: &Setup,
        judge: Judge,
        (subset, diagnostics): (&[usize], Diagnostics),
        verdict: Verdict,
    ) -> Self {
        let is_other = |j: &usize| problem.columns.binary_search(j).is_err();
        let passed_through: Vec<usize> = (0..table.width()).filter(is_other).collect();
        let mut notes = notes.clone();
        if let Some(&first) = passed_through.first() {
            notes.push(format!(
                "{} column(s) that hold no numbers, such as '{}', pass through unjudged.",
                passed_through.len(),
                table.name(first)
            ));
        }
        if !verdict.helps {
            notes.push(
                "Nothing helps: no subset beats a constant prediction on held-out rows by more \
                 than chance would."
                    .into(),
            );
        }
        Self {
            columns: pick(&problem.columns, subset),
            passed_through,
            helps: verdict.helps,
            task: problem.target().task(),
            measure: judge.measure(),
            size_scores: verdict.curve,
            diagnostics,
            stability: None,
            notes,
        }
    }

    pub(super) fn recipe(&self, table: &Table, step: Step) -> Result<Recipe> {
        let mut kept = [&self.columns[..], &self.passed_through].concat();
        kept.sort_unstable();
        Recipe::keeping(table, &kept, step)
    }
}
