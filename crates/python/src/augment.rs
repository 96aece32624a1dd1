//! The native side of `augment`.

use pyo3::prelude::*;

pub(crate) fn register(_module: &Bound<PyModule>) -> PyResult<()> {
    Ok(())
}
