//! The native side of each fitted object's `report`.

use std::io::Write;
use std::path::PathBuf;

use featsmith::augment::Summary;
use featsmith::evidence::Trial;
use featsmith::filter::Dropped;
use featsmith::generate::SearchSettings;
use featsmith::models::Measure;
use featsmith::select::{Generation, SizeScore};
use featsmith_io::WholeFile;
use featsmith_report::{Augmentation, Change, Data, Formulas, HeldOut, Ranking, Report, Selection};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use serde::de::DeserializeOwned;

use crate::filter::Query;
use crate::job::Job;
use crate::recipe::PyRecipe;
use crate::settings;
use crate::supervision::PySupervision;
use crate::table::TableInput;

/// The finding and the page.
type Page = (String, String);

fn page(report: Report) -> Page {
    (report.finding().into(), report.html(None))
}

fn named<T: DeserializeOwned>(name: &str) -> PyResult<T> {
    serde_json::from_value(name.into()).map_err(|cause| PyValueError::new_err(cause.to_string()))
}

/// The table, its supervision and the target's name.
#[derive(FromPyObject)]
struct Rows<'py>(TableInput<'py>, PyRef<'py, PySupervision>, String);

impl Rows<'_> {
    fn report(
        &self,
        py: Python,
        job: Job,
        make: impl FnOnce(Data, &featsmith::Context) -> featsmith::Result<Report> + Send,
    ) -> PyResult<Page> {
        let Self(table, supervision, target) = self;
        let data = Data { table: &table.table()?, supervision: &supervision.0, target };
        job.run(py, |context| data.by_subject(|data| make(data, context)).map(page))
    }
}

#[pyfunction]
fn report_search(
    py: Python,
    recipe: &PyRecipe,
    settings: &str,
    outcome: (Vec<f64>, bool),
    measure: Option<&str>,
    rows: Rows,
    job: Job,
) -> PyResult<Page> {
    let SearchSettings { model, seed, .. } = settings::parse(settings)?;
    let (gains, timed_out) = outcome;
    let gains = gains.into_iter().map(|gain| Some(gain).filter(|it| !it.is_nan())).collect();
    let measure = measure.map(named).transpose()?;
    let found = Formulas { recipe: &recipe.0, gains, model, timed_out };
    rows.report(py, job, |data, context| {
        measure.iter().try_for_each(|it: &Measure| it.check(&data.supervision.target))?;
        let trial = Trial { model, measure, seed, ..Trial::default() };
        let held_out = HeldOut::measure(&recipe.0, &trial, data.table, data.supervision, context)?;
        featsmith_report::search(&found, data, &held_out, context)
    })
}

#[pyfunction]
fn report_pairs(py: Python, recipe: &PyRecipe, rows: Option<Rows>, job: Job) -> PyResult<Page> {
    let Some(rows) = rows else {
        return job.run(py, |context| featsmith_report::pairs(&recipe.0, None, context).map(page));
    };
    rows.report(py, job, |data, context| {
        let trial = Trial::default();
        let held_out = HeldOut::measure(&recipe.0, &trial, data.table, data.supervision, context)?;
        featsmith_report::pairs(&recipe.0, Some((data, &held_out)), context)
    })
}

#[pyfunction]
fn report_filter(py: Python, query: Query, dropped: Vec<(usize, usize, f64)>) -> PyResult<Page> {
    let dropped = Vec::from_iter(dropped.into_iter().map(|(column, partner, r)| Dropped {
        column,
        partner,
        r,
    }));
    query.ask(py, |correlations, settings, context| {
        featsmith_report::filter(settings, &dropped, correlations, context).map(page)
    })
}

/// A generation's number, best and mean score, and frequencies.
type GenerationInput = (usize, f64, f64, Vec<(usize, f32)>);

/// Weights and relevance, or generations.
#[derive(FromPyObject)]
enum RankingInput {
    Qp(Vec<f64>, Vec<f64>),
    Genetic(Vec<GenerationInput>),
}

/// The fields of a [`Selection`], and how to cross-validate it.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct SelectionInput {
    columns: Vec<(usize, f64)>,
    passed_through: Vec<usize>,
    helps: bool,
    measure: Option<String>,
    size_scores: Vec<(usize, f64)>,
    frequencies: Option<Vec<f64>>,
    notes: Vec<String>,
    ranking: RankingInput,
    seed: u64,
    uses_estimator: bool,
}

#[pyfunction]
fn report_selection(
    py: Python,
    recipe: &PyRecipe,
    fitted: SelectionInput,
    rows: Rows,
    job: Job,
) -> PyResult<Page> {
    let SelectionInput { columns, passed_through, helps, frequencies, notes, seed, .. } = fitted;
    let measure = fitted.measure.as_deref().map(named).transpose()?;
    let trial = Trial { measure, seed, ..Trial::default() };
    let generation = |(number, best_score, mean_score, frequencies)| Generation {
        number,
        best_score,
        mean_score,
        frequencies,
        elapsed: Default::default(),
    };
    let selection = Selection {
        columns,
        passed_through,
        helps,
        measure,
        size_scores: fitted
            .size_scores
            .iter()
            .map(|&(size, score)| SizeScore { size, score })
            .collect(),
        frequencies,
        notes,
        ranking: match fitted.ranking {
            RankingInput::Qp(weights, relevance) => Ranking::Qp { weights, relevance },
            RankingInput::Genetic(all) => {
                Ranking::Genetic(all.into_iter().map(generation).collect())
            }
        },
    };
    rows.report(py, job, |data, context| {
        let held_out = match fitted.uses_estimator {
            true => {
                HeldOut::Absent("for your own estimator or scorer, use featsmith.compare".into())
            }
            false => HeldOut::measure(&recipe.0, &trial, data.table, data.supervision, context)?,
        };
        featsmith_report::selection(&selection, data, &held_out, context)
    })
}

/// The fields of an augmentation's [`Summary`] that its report shows.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct SummaryInput {
    method: String,
    per_class: bool,
    n_components: usize,
    perturbed: Vec<usize>,
    d: Vec<Vec<f64>>,
    errors: Vec<f64>,
    notes: Vec<String>,
}

#[pyfunction]
fn report_augmentation(
    py: Python,
    table: TableInput,
    rows: usize,
    sets: usize,
    summary: SummaryInput,
    job: Job,
) -> PyResult<Page> {
    let SummaryInput { method, per_class, n_components, perturbed, d, errors, notes } = summary;
    let method = named(&method)?;
    let summary = Summary {
        method,
        per_class,
        n_components,
        perturbed,
        d,
        errors,
        notes,
        ..Summary::default()
    };
    let made = Augmentation { table: &table.table()?, rows, sets, summary: &summary };
    job.run(py, |_| featsmith_report::augmentation(made).map(page))
}

/// What the change between two scores of each fold amounts to; empty if no fold has both.
#[pyfunction]
fn verdict(before: Vec<f64>, after: Vec<f64>, higher_is_better: bool) -> String {
    let change = Change::between(&before, &after, higher_is_better);
    change.map_or(String::new(), |it| format!("{:?}", it.verdict).to_lowercase())
}

/// Writes a file whole or not at all.
#[pyfunction]
fn save_report(path: PathBuf, html: &str) -> std::io::Result<()> {
    let mut file = WholeFile::create(&path)?;
    file.write_all(html.as_bytes())?;
    file.commit()
}

pub(crate) fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(report_augmentation, module)?)?;
    module.add_function(wrap_pyfunction!(report_filter, module)?)?;
    module.add_function(wrap_pyfunction!(report_pairs, module)?)?;
    module.add_function(wrap_pyfunction!(report_search, module)?)?;
    module.add_function(wrap_pyfunction!(report_selection, module)?)?;
    module.add_function(wrap_pyfunction!(verdict, module)?)?;
    module.add_function(wrap_pyfunction!(save_report, module)?)
}
