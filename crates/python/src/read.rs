//! The native side of `read_table`.

use std::path::PathBuf;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type};
use arrow_array::{ArrayRef, ArrowPrimitiveType, RecordBatch, StructArray};
use arrow_schema::{DataType, FieldRef};
use featsmith::Context;
use featsmith_io::{Error, ReadOptions, Source, Syntax, Usage};
use numpy::{Element, PyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use crate::error::exception;
use crate::job::Job;
use crate::matrix::ArrowColumns;
use crate::settings;

/// The columns of a file, and a line that says how it was read.
#[pyfunction]
fn read_table(
    py: Python,
    path: PathBuf,
    options: &str,
    as_views: bool,
    job: Job,
) -> PyResult<(ArrowColumns, String)> {
    let options = ReadOptions { syntax: Syntax::Keywords, ..settings::parse(options)? };
    let read = |context: &Context| -> featsmith_io::Result<(RecordBatch, String)> {
        let mut source = Source::open(&path, options, context)?;
        let batch = source.read_arrow(as_views, context)?;
        // An unnamed count of the rows says nothing that their order does not.
        let is_kept = |&j: &usize| {
            let info = &source.columns()[j];
            !(info.is_unnamed && info.counts_rows && info.usage != Usage::Numbers)
        };
        let kept: Vec<usize> = (0..batch.num_columns()).filter(is_kept).collect();
        Ok((batch.project(&kept)?, source.summary(batch.num_rows())))
    };
    let (batch, summary) = job.run(py, |context| Ok(read(context)))?.map_err(raise)?;
    Ok((ArrowColumns(batch.into()), summary))
}

/// Takes apart what `read_table` gave, for pandas. Numbers become arrays that own their memory,
/// truths become 1, 0 or -1, and text stays in Arrow if `has_arrow` and otherwise becomes a list.
#[pyfunction]
fn take_columns<'py>(
    columns: &Bound<'py, ArrowColumns>,
    has_arrow: bool,
) -> PyResult<Bound<'py, PyDict>> {
    let py = columns.py();
    let all =
        std::mem::replace(&mut columns.borrow_mut().0, StructArray::new_empty_fields(0, None));
    let convert = |field: &FieldRef, array: ArrayRef| match field.data_type() {
        DataType::Float64 => Ok(numbers::<Float64Type>(py, array)),
        DataType::Int64 => Ok(numbers::<Int64Type>(py, array)),
        DataType::Boolean => {
            let codes = array.as_boolean().iter().map(|truth| truth.map_or(-1, i8::from));
            Ok(PyArray1::from_iter(py, codes).into_any())
        }
        _ if has_arrow => {
            Bound::new(py, ArrowColumns(vec![(field.clone(), array)].into())).map(Bound::into_any)
        }
        _ => PyList::new(py, array.as_string::<i64>()).map(Bound::into_any),
    };
    let ((fields, arrays, _), taken) = (all.into_parts(), PyDict::new(py));
    for (field, array) in fields.iter().zip(arrays) {
        taken.set_item(field.name(), convert(field, array)?)?;
    }
    Ok(taken)
}

fn numbers<A: ArrowPrimitiveType<Native: Element>>(py: Python, array: ArrayRef) -> Bound<PyAny> {
    let values = array.as_primitive::<A>().values().clone();
    // Without other holders, the buffer is not copied. Under each null it has NaN.
    drop(array);
    PyArray1::from_vec(py, values.into()).into_any()
}

fn raise(error: Error) -> PyErr {
    match error {
        Error::Table(error) => exception(error),
        Error::Io { what, source } => {
            std::io::Error::new(source.kind(), format!("{what}: {source}")).into()
        }
        other => pyo3::exceptions::PyValueError::new_err(other.to_string()),
    }
}

pub(crate) fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(take_columns, module)?)?;
    module.add_function(wrap_pyfunction!(read_table, module)?)
}
