//! A model's scores on held-out rows, beside those that it has without its preparation.

use serde::Serialize;

use super::{Augmented, PredictorSettings};
use crate::held_out::{Division, in_each_fold};
use crate::models::{Measure, most_probable};
use crate::{Context, Recipe, Result, Supervision, Table, Target};

/// Cross-validated scores of the model and of plainer ones, on the same folds.
#[derive(Debug, Clone, Serialize)]
pub struct Assessment {
    /// What was scored; the first is the one to judge by.
    pub measures: Vec<Measure>,
    /// From the plainest model to the one that was asked for.
    pub scores: Vec<Scores>,
    /// How the model that was asked for treats each class.
    pub classes: Vec<ClassScore>,
    /// The number of rows used; fewer than the table's if it was sampled.
    pub rows: usize,
}

/// What a model was trained on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Variant {
    /// The table as it is.
    Plain,
    /// The table after the earlier steps.
    Prepared,
    /// As many copies of the rows as there are PV-sets: the control for those.
    Repeated,
    /// The rows and their PV-sets.
    Augmented,
}

/// One model's scores.
#[derive(Debug, Clone, Serialize)]
pub struct Scores {
    /// What it was trained on.
    pub variant: Variant,
    /// For each measure, the score in each fold; NaN where that is undefined.
    pub by_fold: Vec<Vec<f64>>,
}

/// The held-out rows of one class, in all folds together.
#[derive(Debug, Clone, Serialize)]
pub struct ClassScore {
    /// The class.
    pub label: String,
    /// The number of rows that are in it.
    pub rows: usize,
    /// The number of rows for which it is the most probable.
    pub predicted: usize,
    /// The number of rows that are both.
    pub right: usize,
}

/// Each variant's predictions for the test rows of a fold.
type Predictions = Vec<(Variant, Vec<f64>)>;

impl PredictorSettings {
    /// Cross-validates the model. `table` is the input of the `earlier` steps, which are fitted
    /// again in each fold.
    pub fn assess(
        &self,
        table: &Table,
        supervision: &Supervision,
        earlier: Option<&Recipe>,
        context: &Context,
    ) -> Result<Assessment> {
        self.check(table, supervision, context)?;
        let predict = |division, context: &Context| self.predict_fold(division, earlier, context);
        let (folds, rows) =
            in_each_fold((table, supervision), earlier, self.seed, context, predict)?;
        let (tests, predictions): (Vec<Supervision>, Vec<Predictions>) = folds.into_iter().unzip();
        let measures = match supervision.target {
            Target::Quantity(_) => vec![Measure::R2, Measure::Rmse],
            Target::Classes { .. } => vec![Measure::Auc, Measure::MacroF1, Measure::Accuracy],
        };
        let of_variant = |at: usize| tests.iter().zip(predictions.iter().map(move |it| &it[at].1));
        let scores = |(at, &(variant, _)): (usize, &(Variant, _))| {
            let by_fold = |measure: &Measure| {
                let folds = of_variant(at);
                folds
                    .map(|(it, said)| measure.score(&it.target, said, &it.unit_weights()))
                    .collect()
            };
            Scores { variant, by_fold: measures.iter().map(by_fold).collect() }
        };
        let scores: Vec<Scores> = predictions[0].iter().enumerate().map(scores).collect();
        let classes = class_scores(&supervision.target, of_variant(scores.len() - 1));
        Ok(Assessment { measures, scores, classes, rows })
    }

    /// What is known of the fold's test rows, and the predictions for them.
    fn predict_fold(
        &self,
        division: Division,
        earlier: Option<&Recipe>,
        context: &Context,
    ) -> Result<(Supervision, Predictions)> {
        let mut it = Division { known: self.weighted(division.known), ..division };
        let predict = |train: &Table, known: &Supervision, test: &Table, penalty| {
            self.fit_as_given(train, known, penalty, context)?.predict(test)
        };
        let mut all = vec![(Variant::Plain, predict(&it.train, &it.known, &it.test, None)?)];
        if let Some(earlier) = earlier {
            it.prepare(earlier, context)?;
            all.push((Variant::Prepared, predict(&it.train, &it.known, &it.test, None)?));
        }
        if self.n_sets > 0 {
            let Augmented { table: more, known, sources, penalty } =
                self.augmented(&it.train, &it.known, context)?;
            all.push((
                Variant::Repeated,
                predict(&it.train.take(&sources), &known, &it.test, penalty)?,
            ));
            all.push((Variant::Augmented, predict(&more, &known, &it.test, penalty)?));
        }
        Ok((it.held_out, all))
    }
}

fn class_scores<'a>(
    target: &Target,
    folds: impl Iterator<Item = (&'a Supervision, &'a Vec<f64>)>,
) -> Vec<ClassScore> {
    let Target::Classes { labels, .. } = target else { return Vec::new() };
    let empty =
        |label: &String| ClassScore { label: label.clone(), rows: 0, predicted: 0, right: 0 };
    let mut classes: Vec<ClassScore> = labels.iter().map(empty).collect();
    for (test, probabilities) in folds {
        for row in 0..test.rows() {
            let said =
                most_probable(labels.len(), |class| probabilities[class * test.rows() + row]);
            let truth = test.target.stratum(row);
            classes[truth].rows += 1;
            classes[said].predicted += 1;
            classes[said].right += usize::from(said == truth);
        }
    }
    classes
}
