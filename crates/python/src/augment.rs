//! The native side of `pcv` and `ProcrustesAugmenter`.

use featsmith::augment::{AugmentSettings, Augmenter, Design, Response, Segments, Summary};
use featsmith::memory::Buffer;
use featsmith::table::Layout;
use numpy::{IntoPyArray, PyArray1, PyArray2, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::error::OrRaise;
use crate::job::Job;
use crate::matrix::{Cell, into_array};
use crate::settings;
use crate::supervision::PySupervision;
use crate::table::TableInput;

/// One target of either kind, or several quantities.
#[derive(FromPyObject)]
enum ResponseInput<'py> {
    One(PyRef<'py, PySupervision>),
    Several(Vec<PyReadonlyArray1<'py, f64>>),
}

/// A kind of segments with their number, or a label per row.
#[derive(FromPyObject)]
enum SegmentsInput<'py> {
    Dealt(String, usize),
    Given(PyReadonlyArray1<'py, u32>),
}

/// The response, the segments and the groups.
#[derive(FromPyObject)]
struct DesignInput<'py>(
    Option<ResponseInput<'py>>,
    SegmentsInput<'py>,
    Option<PyReadonlyArray1<'py, u32>>,
);

impl DesignInput<'_> {
    fn design(&self) -> PyResult<Design> {
        let Self(response, segments, groups) = self;
        let response = match response {
            None => Response::None,
            Some(ResponseInput::One(supervision)) => supervision.0.target.clone().into(),
            Some(ResponseInput::Several(columns)) => {
                Response::Quantities(columns.iter().map(|it| it.as_array().to_vec()).collect())
            }
        };
        let segments = match segments {
            SegmentsInput::Given(labels) => Segments::Given(labels.as_array().to_vec()),
            SegmentsInput::Dealt(kind, count) => match kind.as_str() {
                "loo" => Segments::LeaveOneOut,
                "venetian" => Segments::Venetian(*count),
                "random" => Segments::Random(*count),
                _ => {
                    let rule = "a kind of segments is 'venetian' or 'random'";
                    return Err(PyValueError::new_err(format!("cv: {rule}, got '{kind}'")));
                }
            },
        };
        Ok(Design { response, segments, groups: groups.as_ref().map(|it| it.as_array().to_vec()) })
    }
}

/// Gives a dict with the summary, the generated `rows`, and the positions of their `numeric` columns.
#[pyfunction]
fn generate_pv_sets<'py>(
    py: Python<'py>,
    table: TableInput,
    design: DesignInput,
    settings: &str,
    with_originals: bool,
    single: bool,
    job: Job,
) -> PyResult<Bound<'py, PyDict>> {
    let (table, design) = (table.table()?, design.design()?);
    let settings = settings::parse::<AugmentSettings>(settings)?;
    let augmenter = job.run(py, |context| settings.fit(&table, &design, context))?;
    let count = table.rows() * (settings.n_sets + usize::from(with_originals));
    let write = if single { write::<f32> } else { write::<f64> };
    let (rows, summary) = write(py, &augmenter, count, with_originals, &job)?;

    let result = PyDict::new(py);
    result.set_item("rows", rows)?;
    result.set_item("numeric", table.numeric().map(|(j, _)| j).collect::<Vec<_>>())?;
    result.set_item("perturbed", summary.perturbed)?;
    result.set_item("method", summary.method.to_string().to_lowercase())?;
    result.set_item("n_components", summary.n_components)?;
    let segments = summary.segments.iter().map(|&segment| segment as isize);
    result.set_item("segments", PyArray1::from_iter(py, segments))?;
    result.set_item("d", PyArray2::from_vec2(py, &summary.d)?)?;
    result.set_item("q", summary.q.into_pyarray(py))?;
    result.set_item("errors", summary.errors.into_pyarray(py))?;
    result.set_item("notes", summary.notes)?;
    Ok(result)
}

fn write<'py, T: Cell>(
    py: Python<'py>,
    augmenter: &Augmenter,
    count: usize,
    with_originals: bool,
    job: &Job,
) -> PyResult<(Bound<'py, PyAny>, Summary)> {
    let mut cells = Buffer::<T>::unwritten(count * augmenter.width()).or_raise()?;
    let summary = job.run(py, |context| augmenter.write(&mut cells, with_originals, context))?;
    Ok((into_array(py, cells, (count, augmenter.width()), Layout::RowMajor)?.into_any(), summary))
}

pub(crate) fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(generate_pv_sets, module)?)
}
