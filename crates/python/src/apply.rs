//! Computing a recipe's outputs into a NumPy array.

use featsmith::linalg::Real;
use featsmith::recipe::Outputs;
use featsmith::{Recipe, Table};
use numpy::{Element, PyArray2, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;

use crate::error::OrRaise;
use crate::job::Job;
use crate::recipe::PyRecipe;
use crate::table::TableInput;

/// The columns, and whether any of their cells is missing.
type Computed<'py> = (Bound<'py, PyAny>, bool);

/// All outputs or only the computed ones, from a table in the order of the recipe's inputs.
#[pyfunction]
fn compute<'py>(
    py: Python<'py>,
    recipe: &PyRecipe,
    table: TableInput,
    all: bool,
    single_precision: bool,
    job: Job,
) -> PyResult<Computed<'py>> {
    let outputs = if all { Outputs::All } else { Outputs::Computed };
    match single_precision {
        true => compute_as::<f32>(py, &recipe.0, &table.table()?, outputs, &job),
        false => compute_as::<f64>(py, &recipe.0, &table.table()?, outputs, &job),
    }
}

fn compute_as<'py, T: Real + Element>(
    py: Python<'py>,
    recipe: &Recipe,
    table: &Table,
    outputs: Outputs,
    job: &Job,
) -> PyResult<Computed<'py>> {
    recipe.ensure_fits(table.rows(), outputs, size_of::<T>()).or_raise()?;
    let array = empty::<T>(py, (table.rows(), recipe.output_width(outputs)))?;
    let mut cells = array.readwrite();
    let out = cells.as_slice_mut()?;
    let counts = job.run(py, |context| recipe.compute_into(table, outputs, out, context))?;
    Ok((array.into_any(), counts.missing > 0))
}

/// A column-major array from NumPy, which asks for huge pages and raises if there is no room.
fn empty<T: Element>(py: Python<'_>, shape: (usize, usize)) -> PyResult<Bound<'_, PyArray2<T>>> {
    static EMPTY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let arguments = (shape, T::get_dtype(py), pyo3::intern!(py, "F"));
    Ok(EMPTY.import(py, "numpy", "empty")?.call1(arguments)?.cast_into()?)
}

pub(crate) fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(compute, module)?)
}
