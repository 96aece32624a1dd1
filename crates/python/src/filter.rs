//! The native side of `CorrelationFilter`.

use featsmith::filter::{
    Correlations, Filter, FilterSettings, MAX_STORED_COLUMNS, Method, Moments,
};
use featsmith::{Column, Context, Table, Target, Task};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyType;

use crate::error::OrRaise;
use crate::job::Job;
use crate::recipe::PyRecipe;
use crate::settings;
use crate::table::{Block, TableInput};

/// What `pickle` calls, and with what.
type Reduced<'py> = (Bound<'py, PyType>, (Vec<u8>,));
/// Two columns and their correlation.
type Pair = (usize, usize, f64);

/// Pearson moments that merge.
#[pyclass(frozen, name = "Moments", module = "featsmith._core")]
struct PyMoments(Moments);

#[pymethods]
impl PyMoments {
    #[new]
    fn from_bytes(bytes: &[u8]) -> PyResult<Self> {
        Moments::from_bytes(bytes).or_raise().map(Self)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
        Ok((py.get_type::<Self>(), (self.0.to_bytes().or_raise()?,)))
    }

    #[staticmethod]
    fn of(py: Python, data: DataInput, job: Job) -> PyResult<Self> {
        let data = data.view()?;
        job.run(py, |context| data.moments(context)).map(Self)
    }

    fn merge(&self, py: Python, other: &Self, job: Job) -> PyResult<Self> {
        let mut merged = self.0.clone();
        job.run(py, |context| merged.merge(&other.0, context))?;
        Ok(Self(merged))
    }

    fn rows(&self) -> usize {
        self.0.rows()
    }
}

/// A matrix of correlations that a fitted filter holds.
#[pyclass(frozen, name = "Correlations", module = "featsmith._core")]
struct PyCorrelations(Correlations<'static>);

#[pymethods]
impl PyCorrelations {
    #[new]
    fn from_bytes(bytes: &[u8]) -> PyResult<Self> {
        Correlations::from_bytes(bytes).or_raise().map(Self)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
        Ok((py.get_type::<Self>(), (self.0.to_bytes().or_raise()?,)))
    }
}

/// A table, its target with the task, and the flattened matrix of the user's own function.
#[derive(FromPyObject)]
struct DataInput<'py>(
    TableInput<'py>,
    Option<(Block<'py>, String)>,
    Option<PyReadonlyArray1<'py, f64>>,
);

struct Data<'a> {
    table: Table<'a>,
    target: Option<(Column<'a>, Task)>,
    matrix: Option<&'a [f64]>,
}

impl DataInput<'_> {
    fn view(&self) -> PyResult<Data<'_>> {
        let Self(table, target, matrix) = self;
        let target = target.as_ref().map(|(block, task)| {
            let task = serde_json::from_value(task.as_str().into())
                .map_err(|cause| PyValueError::new_err(format!("task: {cause}")))?;
            PyResult::Ok((block.columns()?.pop().unwrap_or(Column::Opaque), task))
        });
        let matrix = matrix.as_ref().map(|matrix| matrix.as_slice()).transpose()?;
        Ok(Data { table: table.table()?, target: target.transpose()?, matrix })
    }
}

impl Data<'_> {
    fn target(&self) -> featsmith::Result<Option<Target>> {
        self.target.as_ref().map(|(column, task)| Target::from_column(column, *task)).transpose()
    }

    fn moments(&self, context: &Context) -> featsmith::Result<Moments> {
        match &self.target {
            Some((column, task)) => Moments::with_target(&self.table, column, *task, context),
            None => Moments::of(&self.table, context),
        }
    }

    fn correlations(
        &self,
        settings: &FilterSettings,
        context: &Context,
    ) -> featsmith::Result<Correlations<'_>> {
        let (table, target) = (&self.table, self.target()?);
        match self.matrix {
            Some(it) => Correlations::from_matrix(table, it, target.as_ref(), settings, context),
            None => Correlations::new(table, target.as_ref(), settings, context),
        }
    }
}

/// What a fitted filter remembers. Moments give the matrix too, and let `partial_fit` go on.
#[derive(IntoPyObject)]
enum Memory {
    Moments(PyMoments),
    Correlations(PyCorrelations),
}

#[pyfunction]
fn fit_filter(
    py: Python,
    data: DataInput,
    settings: &str,
    job: Job,
) -> PyResult<(PyRecipe, Vec<Pair>, Option<Memory>)> {
    let (data, settings) = (data.view()?, settings::parse::<FilterSettings>(settings)?);
    let narrow = data.table.numeric().count() <= MAX_STORED_COLUMNS;
    let (mut filter, moments) = job.run(py, |context| match settings.method {
        Method::Pearson if narrow => {
            let moments = data.moments(context)?;
            Ok((settings.fit_moments(&moments, context)?, Some(PyMoments(moments))))
        }
        Method::Custom => {
            Ok((settings.fit_correlations(data.correlations(&settings, context)?, context)?, None))
        }
        _ => Ok((settings.fit(&data.table, data.target()?.as_ref(), context)?, None)),
    })?;
    let correlations = filter.correlations.take().map(PyCorrelations).map(Memory::Correlations);
    let (recipe, dropped) = outcome(filter);
    Ok((recipe, dropped, moments.map(Memory::Moments).or(correlations)))
}

#[pyfunction]
fn fit_filter_moments(
    py: Python,
    moments: &PyMoments,
    settings: &str,
    job: Job,
) -> PyResult<(PyRecipe, Vec<Pair>)> {
    let settings = settings::parse::<FilterSettings>(settings)?;
    job.run(py, |context| settings.fit_moments(&moments.0, context)).map(outcome)
}

fn outcome(filter: Filter) -> (PyRecipe, Vec<Pair>) {
    let dropped = filter.dropped.iter().map(|it| (it.column, it.partner, it.r)).collect();
    (PyRecipe(filter.recipe), dropped)
}

/// Where correlations come from.
#[derive(FromPyObject)]
enum Source<'py> {
    Moments(Bound<'py, PyMoments>),
    Held(Bound<'py, PyCorrelations>),
    Data(DataInput<'py>),
}

/// A source of correlations, the filter's settings and the job.
#[derive(FromPyObject)]
pub(crate) struct Query<'py>(Source<'py>, String, Job);

impl Query<'_> {
    /// Answers `question` from the correlations, which are computed first if need be.
    pub(crate) fn ask<T: Send>(
        &self,
        py: Python,
        question: impl FnOnce(&Correlations, &FilterSettings, &Context) -> featsmith::Result<T> + Send,
    ) -> PyResult<T> {
        let Self(source, settings, job) = self;
        let settings = &settings::parse::<FilterSettings>(settings)?;
        match source {
            Source::Held(held) => {
                let held = &held.get().0;
                job.run(py, |context| question(held, settings, context))
            }
            Source::Moments(moments) => {
                let moments = &moments.get().0;
                job.run(py, |context| {
                    question(
                        &Correlations::from_moments(moments, settings, context)?,
                        settings,
                        context,
                    )
                })
            }
            Source::Data(data) => {
                let data = data.view()?;
                job.run(py, |context| {
                    question(&data.correlations(settings, context)?, settings, context)
                })
            }
        }
    }
}

/// The names of the chosen columns, or of all numeric ones, and their flattened matrix.
#[pyfunction]
fn correlation_matrix<'py>(
    py: Python<'py>,
    query: Query,
    chosen: Option<Vec<String>>,
    clustered: bool,
) -> PyResult<(Vec<String>, Bound<'py, PyArray1<f64>>)> {
    let (names, matrix) = query.ask(py, |correlations, _, context| {
        let index = featsmith::table::NameIndex::new(correlations.names())?;
        let mut columns = match &chosen {
            Some(names) => names.iter().map(|it| index.position(it)).collect::<Result<_, _>>()?,
            None => correlations.columns().to_vec(),
        };
        if clustered {
            columns = correlations.clustered_order(&columns, context)?;
        }
        let names = columns.iter().map(|&j| correlations.names()[j].clone()).collect();
        Ok((names, correlations.matrix(&columns, context)?))
    })?;
    Ok((names, matrix.into_pyarray(py)))
}

#[pyfunction]
fn top_pairs(py: Python, query: Query, count: usize) -> PyResult<Vec<Pair>> {
    let pairs = query.ask(py, |correlations, _, context| correlations.top_pairs(count, context))?;
    Ok(pairs.iter().map(|it| (it.first, it.second, it.r)).collect())
}

#[pyfunction]
fn correlation_clusters(py: Python, query: Query) -> PyResult<Vec<Vec<usize>>> {
    query.ask(py, |correlations, settings, context| correlations.clusters(settings, context))
}

#[pyfunction]
fn kept_by_threshold(py: Python, query: Query, thresholds: Vec<f64>) -> PyResult<Vec<usize>> {
    query.ask(py, |it, settings, context| it.kept_by_threshold(settings, &thresholds, context))
}

pub(crate) fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("MAX_STORED_COLUMNS", MAX_STORED_COLUMNS)?;
    module.add_class::<PyMoments>()?;
    module.add_class::<PyCorrelations>()?;
    module.add_function(wrap_pyfunction!(fit_filter, module)?)?;
    module.add_function(wrap_pyfunction!(fit_filter_moments, module)?)?;
    module.add_function(wrap_pyfunction!(correlation_matrix, module)?)?;
    module.add_function(wrap_pyfunction!(top_pairs, module)?)?;
    module.add_function(wrap_pyfunction!(correlation_clusters, module)?)?;
    module.add_function(wrap_pyfunction!(kept_by_threshold, module)?)
}
