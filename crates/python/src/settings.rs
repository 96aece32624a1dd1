//! Settings, which arrive as JSON.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

/// Reads a settings struct whose fields all have defaults. An error names the field at fault.
pub(crate) fn parse<T: DeserializeOwned>(json: &str) -> PyResult<T> {
    serde_json::from_str(json).map_err(|cause| {
        let fields: Map<String, Value> = serde_json::from_str(json).unwrap_or_default();
        let fault = |(name, value): (String, Value)| {
            let alone = Value::Object(Map::from_iter([(name.clone(), value)]));
            serde_json::from_value::<T>(alone).err().map(|cause| format!("{name}: {cause}"))
        };
        PyValueError::new_err(fields.into_iter().find_map(fault).unwrap_or(cause.to_string()))
    })
}
