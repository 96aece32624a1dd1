//! The native side of `read_table`.

use std::path::PathBuf;

use featsmith::{Column, Context, Table};
use featsmith_io::{ColumnInfo, Error, Kind, ReadOptions, Source, Syntax, Usage};
use numpy::PyArray1;
use pyo3::prelude::*;

use crate::error::exception;
use crate::job::Job;
use crate::settings;

/// A column's name, its values, and for labels the levels that those are codes of.
type Read<'py> = (String, Bound<'py, PyAny>, Option<Bound<'py, PyAny>>);

/// The columns of a file, and a line that says how it was read.
#[pyfunction]
fn read_table<'py>(
    py: Python<'py>,
    path: PathBuf,
    options: &str,
    job: Job,
) -> PyResult<(Vec<Read<'py>>, String)> {
    let options = ReadOptions { syntax: Syntax::Keywords, ..settings::parse(options)? };
    let read = |context: &Context| -> featsmith_io::Result<(Source, Table)> {
        let mut source = Source::open(&path, options)?;
        let table = source.read_table(context)?;
        Ok((source, table))
    };
    let (source, table) = job.run(py, |context| Ok(read(context)))?.map_err(raise)?;
    let summary = source.summary(table.rows());
    let columns = source.columns().iter().zip(table.into_columns());
    // An unnamed count of the rows says nothing that their order does not.
    let columns = columns
        .filter(|(info, _)| !(info.is_unnamed && info.counts_rows && info.usage != Usage::Numbers));
    Ok((columns.map(|(info, column)| convert(py, info, column)).collect::<PyResult<_>>()?, summary))
}

fn convert<'py>(py: Python<'py>, info: &ColumnInfo, column: Column) -> PyResult<Read<'py>> {
    let (values, levels) = match column {
        Column::Numeric(numbers) => {
            let values = numbers.into_vec();
            let is_exact = |value: &f64| *value as i64 as f64 == *value;
            if info.kind == Kind::Whole && values.iter().all(is_exact) {
                let whole = values.into_iter().map(|value| value as i64).collect();
                (PyArray1::from_vec(py, whole).into_any(), None)
            } else {
                (PyArray1::from_vec(py, values).into_any(), None)
            }
        }
        Column::Categorical(labels) => {
            // The code of a missing value becomes -1.
            let codes = PyArray1::from_iter(py, labels.codes.iter().map(|&code| code as i32));
            let truths: Option<Vec<bool>> =
                labels.levels.iter().map(|it| it.parse().ok()).collect();
            let levels = match truths.filter(|_| info.kind == Kind::Boolean) {
                Some(truths) => truths.into_pyobject(py)?,
                None => labels.levels.as_ref().into_pyobject(py)?,
            };
            (codes.into_any(), Some(levels))
        }
        Column::Opaque => unreachable!("every column is read"),
    };
    Ok((info.name.clone(), values, levels))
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
    module.add_function(wrap_pyfunction!(read_table, module)?)
}
