//! The native module of the featsmith Python package.
//!
//! A step's function takes a [`table::TableInput`], a [`supervision::PySupervision`] if it needs
//! one, its settings as JSON and a [`job::Job`]; `pairs.rs` is the shortest example.

mod allocator;
mod apply;
mod augment;
mod error;
mod export;
mod filter;
mod job;
mod matrix;
mod pairs;
mod read;
mod recipe;
mod report;
mod search;
mod select;
mod settings;
mod supervision;
mod table;

use std::ffi::OsString;

use pyo3::prelude::*;

/// Runs the command with these arguments, the program's name first, and gives its exit status.
#[pyfunction]
fn run_command(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| featsmith_cli::run(arguments))
}

#[pymodule]
fn _core(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(run_command, module)?)?;
    module.add_class::<matrix::ArrowColumns>()?;
    module.add_class::<recipe::PyRecipe>()?;
    module.add_class::<supervision::PySupervision>()?;
    module.add("MAX_RECIPE_BYTES", featsmith::recipe::MAX_RECIPE_BYTES)?;
    apply::register(module)?;
    augment::register(module)?;
    export::register(module)?;
    filter::register(module)?;
    pairs::register(module)?;
    read::register(module)?;
    report::register(module)?;
    search::register(module)?;
    select::register(module)
}
