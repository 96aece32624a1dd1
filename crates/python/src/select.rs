//! The native side of `GeneticSelector` and `QPSelector`.

use std::sync::OnceLock;

use featsmith::models::Measure;
use featsmith::select::{Estimator, GeneticSelection, GeneticSettings, QpSettings};
use featsmith::supervision::{Fold, pick};
use featsmith::{Context, Error, Recipe, Supervision, Target};
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use serde::Serialize;

use crate::job::Job;
use crate::recipe::PyRecipe;
use crate::settings;
use crate::supervision::PySupervision;
use crate::table::TableInput;

/// A scorer's score, or NaN, and the predictions.
type Outcome = (f64, Vec<f64>);

/// Python's `Trials`, which fits a scikit-learn estimator.
struct Trials<'a> {
    trials: Py<PyAny>,
    supervision: &'a Supervision,
    weights: Vec<f64>,
    /// If there is none, Python's scorer gives the scores.
    measure: Option<Measure>,
    raised: OnceLock<PyErr>,
}

impl Trials<'_> {
    /// The outcome of each subset on each fold, subset after subset.
    fn run(
        &self,
        subsets: &[Vec<usize>],
        folds: &[Fold],
        predict: bool,
    ) -> featsmith::Result<Vec<Outcome>> {
        let target = &self.supervision.target;
        let call = |py: Python| -> PyResult<Vec<Outcome>> {
            let rows =
                |rows: &[usize]| PyArray1::from_iter(py, rows.iter().map(|&row| row as isize));
            let folds: Vec<_> = folds.iter().map(|it| (rows(&it.train), rows(&it.test))).collect();
            let classes = match target {
                Target::Classes { codes, labels } => {
                    Some((PyArray1::from_slice(py, codes), labels.len().max(2)))
                }
                Target::Quantity(_) => None,
            };
            let arguments = (subsets, folds, classes, predict || self.measure.is_some());
            let outcomes: Vec<(f64, PyReadonlyArray1<f64>)> =
                self.trials.bind(py).call1(arguments)?.extract()?;
            Ok(outcomes
                .iter()
                .map(|(score, predicted)| (*score, predicted.as_array().to_vec()))
                .collect())
        };
        let mut outcomes = Python::attach(call).map_err(|error| {
            drop(self.raised.set(error));
            Error::Interrupted
        })?;
        if let Some(measure) = self.measure {
            let sign = if measure.higher_is_better() { 1.0 } else { -1.0 };
            for ((score, predicted), Fold { test, .. }) in
                outcomes.iter_mut().zip(folds.iter().cycle())
            {
                *score =
                    sign * measure.score(&target.take(test), predicted, &pick(&self.weights, test));
            }
        }
        Ok(outcomes)
    }
}

impl Estimator for Trials<'_> {
    fn score(&self, subsets: &[Vec<usize>], folds: &[Fold]) -> featsmith::Result<Vec<Vec<f64>>> {
        let outcomes = self.run(subsets, folds, false)?;
        Ok(outcomes.chunks(folds.len()).map(|row| row.iter().map(|it| it.0).collect()).collect())
    }

    fn predict(&self, subset: &[usize], fold: &Fold) -> featsmith::Result<Outcome> {
        let mut outcomes = self.run(&[subset.to_vec()], std::slice::from_ref(fold), true)?;
        outcomes.pop().ok_or_else(|| Error::Data("the estimator gave no prediction".into()))
    }
}

/// Runs `fit`, and gives its recipe and the rest of its result as JSON.
fn select<T: Serialize + Send>(
    py: Python,
    (supervision, measure): (&Supervision, Option<Measure>),
    trials: Option<Py<PyAny>>,
    job: Job,
    fit: impl FnOnce(Option<&dyn Estimator>, &Context) -> featsmith::Result<(Recipe, T)> + Send,
) -> PyResult<(PyRecipe, String)> {
    let trials = trials.map(|trials| Trials {
        trials,
        supervision,
        weights: supervision.unit_weights(),
        measure,
        raised: OnceLock::new(),
    });
    let outcome = job.run(py, |context| {
        measure.map_or(Ok(()), |measure| measure.check(&supervision.target))?;
        fit(trials.as_ref().map(|it| it as &dyn Estimator), context)
    });
    if let Some(error) = trials.and_then(|it| it.raised.into_inner()) {
        return Err(error);
    }
    let (recipe, fitted) = outcome?;
    let json =
        serde_json::to_string(&fitted).map_err(|cause| PyValueError::new_err(cause.to_string()))?;
    Ok((PyRecipe(recipe), json))
}

#[derive(Serialize)]
struct Course {
    #[serde(flatten)]
    fitted: GeneticSelection,
    elapsed: Vec<f64>,
    /// The history's frequencies as records, columns and shares. A list for each pair would keep
    /// Python's garbage collector busy.
    frequencies: (Vec<usize>, Vec<usize>, Vec<f32>),
}

#[pyfunction]
fn fit_genetic(
    py: Python,
    table: TableInput,
    supervision: &PySupervision,
    settings: &str,
    trials: Option<Py<PyAny>>,
    job: Job,
) -> PyResult<(PyRecipe, String)> {
    let (table, settings) = (table.table()?, settings::parse::<GeneticSettings>(settings)?);
    select(py, (&supervision.0, settings.scoring), trials, job, |estimator, context| {
        let mut fitted = settings.fit_with(&table, &supervision.0, estimator, context)?;
        let elapsed = fitted.history.iter().map(|generation| generation.elapsed).collect();
        let records = fitted.history.iter_mut().enumerate().flat_map(|(record, generation)| {
            generation.frequencies.drain(..).map(move |(column, share)| (record, column, share))
        });
        let frequencies = records.collect();
        Ok((fitted.recipe.clone(), Course { fitted, elapsed, frequencies }))
    })
}

#[pyfunction]
fn fit_qp(
    py: Python,
    table: TableInput,
    supervision: &PySupervision,
    settings: &str,
    trials: Option<Py<PyAny>>,
    job: Job,
) -> PyResult<(PyRecipe, String)> {
    let (table, settings) = (table.table()?, settings::parse::<QpSettings>(settings)?);
    select(py, (&supervision.0, settings.scoring), trials, job, |estimator, context| {
        let fitted = settings.fit_with(&table, &supervision.0, estimator, context)?;
        Ok((fitted.recipe.clone(), fitted))
    })
}

pub(crate) fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(fit_genetic, module)?)?;
    module.add_function(wrap_pyfunction!(fit_qp, module)?)
}
