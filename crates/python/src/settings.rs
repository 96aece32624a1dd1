//! Settings, which arrive as JSON.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

/// Reads a settings struct whose fields all have defaults. An error gives the field at fault, its
/// rule and its value, in Python's terms.
pub(crate) fn parse<T: DeserializeOwned>(json: &str) -> PyResult<T> {
    serde_json::from_str(json).map_err(|cause| {
        let fields: Map<String, Value> = serde_json::from_str(json).unwrap_or_default();
        let fault = fields.iter().find_map(|(name, value)| fault::<T>(name, value));
        PyValueError::new_err(fault.unwrap_or(cause.to_string()))
    })
}

fn fault<T: DeserializeOwned>(name: &str, value: &Value) -> Option<String> {
    let complaint = |value: Value| {
        let alone = Value::Object(Map::from_iter([(name.into(), value)]));
        serde_json::from_value::<T>(alone).err().map(|cause| cause.to_string())
    };
    let mut cause = complaint(value.clone())?;
    if cause.ends_with("expected string or map") {
        // serde lists an enumeration's names only when it is given a wrong one.
        cause = complaint("".into())?;
    }
    let rule = match cause.rsplit_once(", expected ").map(|(_, expected)| expected) {
        Some("usize" | "u64" | "u32") => "a whole number from 0".into(),
        Some("f64") => "a number".into(),
        Some("a boolean") => "True or False".into(),
        Some("a sequence") => "a list".into(),
        Some("a string") => "text, or a list of texts".into(),
        Some(names) if names.contains('`') => choices(names),
        _ => return Some(format!("{name}: {cause}")),
    };
    Some(format!("{name} must be {rule}, got {}", in_python(value)))
}

/// `'a', 'b' or 'c'`, from names between backticks.
fn choices(names: &str) -> String {
    let quoted = |name| if name == "custom" { "a function".into() } else { format!("'{name}'") };
    let names: Vec<String> = names.split('`').skip(1).step_by(2).map(quoted).collect();
    match names.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        _ => names.concat(),
    }
}

fn in_python(value: &Value) -> String {
    match value {
        Value::Null => "None".into(),
        Value::Bool(truth) => if *truth { "True" } else { "False" }.into(),
        Value::String(text) => format!("'{text}'"),
        Value::Array(items) => {
            format!("[{}]", Vec::from_iter(items.iter().map(in_python)).join(", "))
        }
        other => other.to_string(),
    }
}
