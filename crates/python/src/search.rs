//! The native side of `FeatureSearch`.

use featsmith::generate::SearchSettings;
use pyo3::prelude::*;

use crate::job::Job;
use crate::recipe::PyRecipe;
use crate::settings;
use crate::supervision::PySupervision;
use crate::table::TableInput;

/// The recipe, each formula's gain, the number of rows searched, and whether time ran out.
#[pyfunction]
fn fit_search(
    py: Python,
    table: TableInput,
    supervision: &PySupervision,
    settings: &str,
    job: Job,
) -> PyResult<(PyRecipe, Vec<f64>, usize, bool)> {
    let (table, settings) = (table.table()?, settings::parse::<SearchSettings>(settings)?);
    let search = job.run(py, |context| settings.fit(&table, &supervision.0, context))?;
    let gains = search.found.iter().map(|found| found.gain.unwrap_or(f64::NAN)).collect();
    Ok((PyRecipe(search.recipe), gains, search.rows, search.timed_out))
}

pub(crate) fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(fit_search, module)?)
}
