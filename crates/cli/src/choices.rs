//! Flags that take one of a few words, which are those of Python and of recipes.

use std::ffi::OsStr;
use std::marker::PhantomData;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use featsmith::Task;
use featsmith::generate::Model;
use featsmith::models::Measure;
use serde::de::DeserializeOwned;

/// Reads a setting by its name; a hyphen serves for an underscore.
#[derive(Clone)]
pub struct OneOf<T>(&'static [&'static str], PhantomData<T>);

/// The parser of a setting that has these names.
pub fn one_of<T>(names: &'static [&'static str]) -> OneOf<T> {
    OneOf(names, PhantomData)
}

/// The values of `--task`.
pub fn task() -> OneOf<Task> {
    one_of(&["auto", "classification", "regression"])
}

/// The values of `--model`.
pub fn model() -> OneOf<Model> {
    one_of(&["linear", "tree"])
}

/// The values of `--scoring`.
pub fn measure() -> OneOf<Measure> {
    one_of(&["auc", "log_loss", "accuracy", "macro_f1", "r2", "rmse"])
}

impl<T: DeserializeOwned + Clone + Send + Sync + 'static> TypedValueParser for OneOf<T> {
    type Value = T;

    fn parse_ref(
        &self,
        command: &clap::Command,
        argument: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<T, clap::Error> {
        let name = value.to_string_lossy().replace('-', "_");
        let parser =
            PossibleValuesParser::new(self.0).try_map(|name| serde_json::from_value(name.into()));
        parser.parse_ref(command, argument, name.as_ref())
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(self.0.iter().map(PossibleValue::new)))
    }
}

/// A time limit, checked before it is shared out.
pub fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&seconds| seconds > 0.0).ok_or("it must be a positive number")
}
