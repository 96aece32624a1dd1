//! Steps that add formulas to a table.

mod pairs;
mod search;

pub use pairs::PairsSettings;
pub use search::{Found, MAX_NODES, Operator, Search, SearchSettings};

/// The kind of model that formulas are for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Model {
    /// Ridge or logistic regression.
    #[default]
    Linear,
    /// A decision tree.
    Tree,
}
