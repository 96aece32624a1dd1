//! The native module of the featsmith Python package.

mod augment;
mod filter;
mod read;
mod search;
mod select;

use pyo3::prelude::*;

#[pymodule]
fn _core(module: &Bound<PyModule>) -> PyResult<()> {
    augment::register(module)?;
    filter::register(module)?;
    read::register(module)?;
    search::register(module)?;
    select::register(module)
}
