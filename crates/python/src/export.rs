//! Recipes for other engines and notations.

use featsmith::recipe::export::{Arithmetic, Dialect};
use pyo3::prelude::*;
use serde_json::json;

use crate::error::OrRaise;
use crate::recipe::PyRecipe;

#[pyfunction]
fn to_sql(recipe: &PyRecipe, table: Vec<String>, dialect: &str) -> PyResult<String> {
    dialect.parse().and_then(|dialect| recipe.0.to_sql(&table, dialect)).or_raise()
}

#[pyfunction]
fn sql_names(recipe: &PyRecipe, dialect: &str) -> PyResult<Vec<String>> {
    dialect.parse().and_then(|dialect| recipe.0.sql_names(dialect)).or_raise()
}

/// The select list of each stage, and the outputs. `inputs` holds the SQL for each input.
#[pyfunction]
fn sql_stages(
    recipe: &PyRecipe,
    dialect: &str,
    inputs: Vec<String>,
    single_precision: bool,
) -> PyResult<(Vec<Vec<String>>, Vec<String>)> {
    let dialect: Dialect = dialect.parse().or_raise()?;
    let stages = recipe.0.stages(Arithmetic { traps: false, single_precision });
    stages.and_then(|stages| stages.to_sql(dialect, &inputs)).or_raise()
}

#[pyfunction]
fn sql_identifier(name: &str, dialect: &str) -> PyResult<String> {
    dialect.parse().and_then(|dialect: Dialect| dialect.identifier(name)).or_raise()
}

#[pyfunction]
fn stages_json(recipe: &PyRecipe, single_precision: bool) -> PyResult<String> {
    let stages = recipe.0.stages(Arithmetic { traps: false, single_precision }).or_raise()?;
    Ok(json!(stages).to_string())
}

#[pyfunction]
fn graph_json(recipe: &PyRecipe) -> PyResult<String> {
    Ok(json!(recipe.0.graph().or_raise()?).to_string())
}

#[pyfunction]
fn to_latex(recipe: &PyRecipe, full: bool) -> PyResult<Vec<String>> {
    recipe.0.ensure_expandable().or_raise()?;
    Ok(recipe.0.formulas().map(|formula| formula.latex(&recipe.0.inputs().names, full)).collect())
}

pub(crate) fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(to_sql, module)?)?;
    module.add_function(wrap_pyfunction!(sql_names, module)?)?;
    module.add_function(wrap_pyfunction!(sql_stages, module)?)?;
    module.add_function(wrap_pyfunction!(sql_identifier, module)?)?;
    module.add_function(wrap_pyfunction!(stages_json, module)?)?;
    module.add_function(wrap_pyfunction!(graph_json, module)?)?;
    module.add_function(wrap_pyfunction!(to_latex, module)?)
}
