//! The native side of `ArithmeticFeatures`.

use featsmith::generate::PairsSettings;
use pyo3::prelude::*;

use crate::job::Job;
use crate::recipe::PyRecipe;
use crate::settings;
use crate::table::TableInput;

#[pyfunction]
fn fit_pairs(py: Python, table: TableInput, settings: &str, job: Job) -> PyResult<PyRecipe> {
    let (table, settings) = (table.table()?, settings::parse::<PairsSettings>(settings)?);
    job.run(py, |context| settings.fit(&table, context)).map(PyRecipe)
}

pub(crate) fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(fit_pairs, module)?)
}
