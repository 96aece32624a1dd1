//! The native side of `ArithmeticFeatures`.

use featsmith::formula::Binary;
use featsmith::generate::PairsSettings;
use featsmith::recipe::Entry;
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

/// The operation of each column that is made from a pair, and its left and right input.
#[pyfunction]
fn pair_sources(recipe: &PyRecipe) -> Vec<(&'static str, usize, usize)> {
    let mut sources = Vec::new();
    for entry in recipe.0.entries() {
        let Entry::Pairs(pairs) = entry else { continue };
        let inputs: Vec<usize> = pairs.operands.iter().flat_map(|it| it.columns()).collect();
        sources.extend((0..pairs.width()).map(|output| {
            let (operator, a, b) = pairs.source(output);
            (word(operator), inputs[a], inputs[b])
        }));
    }
    sources
}

fn word(operator: Binary) -> &'static str {
    match operator {
        Binary::Plus => "plus",
        Binary::Minus => "minus",
        Binary::Times => "times",
        Binary::Div => "div",
        Binary::Min => "min",
        Binary::Max => "max",
    }
}

pub(crate) fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(fit_pairs, module)?)?;
    module.add_function(wrap_pyfunction!(pair_sources, module)?)
}
