//! The saved form of a recipe: one versioned JSON document.

use serde::{Deserialize, Serialize};

use super::{Entry, Inputs, PairOperation, Pairs, Recipe, Step};
use crate::table::NameIndex;
use crate::{Error, Formula, Result};

/// The version of the format that this release writes.
pub const FORMAT_VERSION: u64 = 1;
/// The largest recipe document that is read.
pub const MAX_RECIPE_BYTES: usize = 256 << 20;
const FORMAT: &str = "featsmith-recipe";

/// What every version of the format begins with.
#[derive(Deserialize)]
struct Header {
    format: Option<String>,
    version: Option<u64>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    format: String,
    version: u64,
    inputs: Vec<String>,
    match_by_name: bool,
    outputs: Vec<Output>,
    steps: Vec<Step>,
}

/// Exactly one of `column`, `formula` and `pairs` is present.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Output {
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    column: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    formula: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pairs: Option<Box<SavedPairs>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedPairs {
    operands: Vec<String>,
    operations: Vec<PairOperation>,
    fill: f64,
}

impl Recipe {
    /// The recipe as a JSON document.
    pub fn to_json(&self) -> String {
        let document = Document {
            format: FORMAT.into(),
            version: FORMAT_VERSION,
            inputs: self.inputs.names.to_vec(),
            match_by_name: self.inputs.named,
            outputs: self.entries.iter().map(|entry| save(entry, &self.inputs.names)).collect(),
            steps: self.steps.clone(),
        };
        serde_json::to_string_pretty(&document).expect("plain data always serialises") + "\n"
    }

    /// Reads a document that [`Recipe::to_json`] wrote, in this release or an earlier one.
    pub fn from_json(text: &str) -> Result<Self> {
        if text.len() > MAX_RECIPE_BYTES {
            let limit = MAX_RECIPE_BYTES >> 20;
            return Err(Error::TooLarge(format!(
                "the recipe is larger than the limit of {limit} MiB"
            )));
        }
        let text = text.trim_start_matches('\u{feff}');
        let header: Header = serde_json::from_str(text).map_err(|cause| {
            Error::Recipe(format!("this is not a featsmith recipe, or it is damaged: {cause}"))
        })?;
        match (header.format.as_deref(), header.version) {
            (Some(FORMAT), Some(FORMAT_VERSION)) => {}
            (Some(FORMAT), Some(version)) if version > FORMAT_VERSION => {
                return Err(Error::Recipe(format!(
                    "the recipe has format version {version}, and this release reads up to \
                     {FORMAT_VERSION}; upgrade featsmith"
                )));
            }
            (Some(FORMAT), _) => return Err(damaged("it has no valid version")),
            _ => {
                return Err(Error::Recipe(format!(
                    "this is not a featsmith recipe: its format is not '{FORMAT}'"
                )));
            }
        }
        let document: Document = serde_json::from_str(text).map_err(damaged)?;
        let index = NameIndex::new(&document.inputs).map_err(damaged)?;
        let load = |(position, output)| {
            load(output, &index)
                .map_err(|cause| damaged(format!("output {}: {cause}", position + 1)))
        };
        let entries = document.outputs.into_iter().enumerate().map(load).collect::<Result<_>>()?;
        let inputs = Inputs { names: document.inputs.into(), named: document.match_by_name };
        Self::new(inputs, entries, document.steps)
    }
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::Recipe(format!("the recipe is damaged: {cause}"))
}

fn save(entry: &Entry, inputs: &[String]) -> Output {
    let mut output = Output::default();
    match entry {
        Entry::Single { formula, name } => {
            output.name.clone_from(name);
            match formula {
                Formula::Column(j) => output.column = Some(inputs[*j].clone()),
                _ => output.formula = Some(formula.full_form(inputs)),
            }
        }
        Entry::Pairs(pairs) => {
            output.pairs = Some(Box::new(SavedPairs {
                operands: pairs.operands.iter().map(|it| it.full_form(inputs)).collect(),
                operations: pairs.operations.clone(),
                fill: pairs.fill,
            }));
        }
    }
    output
}

fn load(output: Output, inputs: &NameIndex) -> Result<Entry> {
    let parse = |text: &String| Formula::parse_indexed(text, inputs);
    let Output { name, column, formula, pairs } = output;
    match (column, formula, pairs) {
        (Some(column), None, None) => {
            Ok(Entry::Single { formula: Formula::Column(inputs.position(&column)?), name })
        }
        (None, Some(text), None) => Ok(Entry::Single { formula: parse(&text)?, name }),
        (None, None, Some(pairs)) if name.is_none() => Ok(Entry::Pairs(Pairs {
            operands: pairs.operands.iter().map(parse).collect::<Result<_>>()?,
            operations: pairs.operations,
            fill: pairs.fill,
        })),
        _ => Err(Error::Recipe(
            "expected one column, one formula or one unnamed block of pairs".into(),
        )),
    }
}
