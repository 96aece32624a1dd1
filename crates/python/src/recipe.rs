//! The native side of `Recipe`.

use featsmith::linalg::Real;
use featsmith::recipe::{Entry, Outputs};
use featsmith::{Recipe, Table};
use numpy::{Element, PyArray2, PyArrayMethods};
use pyo3::prelude::*;

use crate::error::OrRaise;
use crate::job::Job;
use crate::table::TableInput;

/// The computed columns, and how many of their cells were filled, bounded and missing.
type Computed<'py> = (Bound<'py, PyAny>, (u64, u64, u64));

/// An ordered list of named formulas.
#[pyclass(frozen, name = "Recipe", module = "featsmith._core")]
pub(crate) struct PyRecipe(pub(crate) Recipe);

#[pymethods]
impl PyRecipe {
    #[staticmethod]
    fn from_json(text: &str) -> PyResult<Self> {
        Recipe::from_json(text).or_raise().map(Self)
    }

    fn to_json(&self) -> String {
        self.0.to_json()
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.0 == other.0
    }

    fn __len__(&self) -> usize {
        self.0.width()
    }

    fn inputs(&self) -> &[String] {
        &self.0.inputs().names
    }

    fn is_named(&self) -> bool {
        self.0.inputs().named
    }

    fn needed(&self) -> &[usize] {
        self.0.needed()
    }

    /// The inputs that formulas read.
    fn numeric_inputs(&self) -> &[usize] {
        self.0.numeric_inputs(Outputs::Computed)
    }

    /// The outputs that are inputs passed through, and those inputs.
    fn passed_through(&self) -> (Vec<usize>, Vec<usize>) {
        let place = |next: &mut usize, entry: &Entry| {
            let output = std::mem::replace(next, *next + entry.width());
            Some(entry.passed_through().map(|j| (output, j)))
        };
        self.0.entries().iter().scan(0, place).flatten().unzip()
    }

    #[pyo3(signature = (inputs=None))]
    fn names(&self, inputs: Option<Vec<String>>) -> PyResult<Vec<String>> {
        self.0.names_from(inputs.as_deref().unwrap_or(self.inputs())).or_raise()
    }

    fn formulas(&self) -> Vec<String> {
        self.0.formulas().map(|formula| formula.full_form(self.inputs())).collect()
    }

    fn steps(&self) -> String {
        serde_json::json!(self.0.steps()).to_string()
    }

    fn then(&self, next: &Self) -> PyResult<Self> {
        self.0.then(&next.0).or_raise().map(Self)
    }

    /// All outputs or only the computed ones, from a table in the order of the recipe's inputs.
    fn compute<'py>(
        &self,
        py: Python<'py>,
        table: TableInput,
        all: bool,
        single_precision: bool,
        job: Job,
    ) -> PyResult<Computed<'py>> {
        let outputs = if all { Outputs::All } else { Outputs::Computed };
        match single_precision {
            true => self.compute_as::<f32>(py, &table.table()?, outputs, &job),
            false => self.compute_as::<f64>(py, &table.table()?, outputs, &job),
        }
    }
}

impl PyRecipe {
    fn compute_as<'py, T: Real + Element>(
        &self,
        py: Python<'py>,
        table: &Table,
        outputs: Outputs,
        job: &Job,
    ) -> PyResult<Computed<'py>> {
        self.0.ensure_fits(table.rows(), outputs, size_of::<T>()).or_raise()?;
        let array = empty::<T>(py, table.rows(), self.0.output_width(outputs))?;
        let mut cells = array.readwrite();
        let out = cells.as_slice_mut()?;
        let counts = job.run(py, |context| self.0.compute_into(table, outputs, out, context))?;
        Ok((array.into_any(), (counts.filled, counts.bounded, counts.missing)))
    }
}

/// A column-major array from NumPy, which asks for huge pages and raises if there is no room.
fn empty<T: Element>(
    py: Python<'_>,
    rows: usize,
    width: usize,
) -> PyResult<Bound<'_, PyArray2<T>>> {
    static EMPTY: pyo3::sync::PyOnceLock<Py<PyAny>> = pyo3::sync::PyOnceLock::new();
    let arguments = ((rows, width), T::get_dtype(py), pyo3::intern!(py, "F"));
    Ok(EMPTY.import(py, "numpy", "empty")?.call1(arguments)?.cast_into()?)
}
