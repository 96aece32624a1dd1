//! Computing a recipe's outputs into a NumPy array.

use featsmith::memory::Buffer;
use featsmith::recipe::Outputs;
use featsmith::table::Layout;
use featsmith::{Recipe, Table};
use pyo3::prelude::*;

use crate::error::OrRaise;
use crate::job::Job;
use crate::matrix::{Cell, into_array};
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

fn compute_as<'py, T: Cell>(
    py: Python<'py>,
    recipe: &Recipe,
    table: &Table,
    outputs: Outputs,
    job: &Job,
) -> PyResult<Computed<'py>> {
    recipe.ensure_fits(table.rows(), outputs, size_of::<T>()).or_raise()?;
    let shape = (table.rows(), recipe.output_width(outputs));
    let mut cells = Buffer::<T>::unwritten(shape.0 * shape.1).or_raise()?;
    let counts = job.run(py, |context| recipe.compute_into(table, outputs, &mut cells, context))?;
    Ok((into_array(py, cells, shape, Layout::ColumnMajor)?.into_any(), counts.missing > 0))
}

pub(crate) fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(compute, module)?)
}
