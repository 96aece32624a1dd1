//! What the user chooses.

use serde::{Deserialize, Serialize};

use super::Response;
use crate::{Error, Result};

/// The model whose cross-validation a PV-set reproduces.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// PLS where there is a response, otherwise PCA.
    #[default]
    Auto,
    /// Principal components; with class labels, one model per class.
    Pca,
    /// Regression on principal components.
    Pcr,
    /// Partial least squares, by SIMPLS.
    Pls,
}

impl Method {
    /// The method that will be used with `response`.
    pub(super) fn resolve(self, response: &Response) -> Result<Self> {
        match (self, response) {
            (Self::Auto | Self::Pca, Response::None) => Ok(Self::Pca),
            (_, Response::None) => Err(Error::Data(format!(
                "{self} needs a target; give one, or use the method 'pca'"
            ))),
            (Self::Auto, _) => Ok(Self::Pls),
            _ => Ok(self),
        }
    }
}

impl std::fmt::Display for Method {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&format!("{self:?}").to_uppercase())
    }
}

/// Whose statistics centre and scale the rows of a local model.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// Those of all rows. The Procrustean rules hold exactly.
    #[default]
    Global,
    /// Those of the rows that the local model is fitted on.
    Local,
}

/// The direction of the part of a row that the model does not explain. Its length is fixed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Residual {
    /// `Own`, or `Mix` where that would make several sets equal.
    #[default]
    Auto,
    /// The row's own held-out residual.
    Own,
    /// A random combination of the residuals of the row's segment.
    Mix,
    /// The published draw. It spreads evenly over columns, so it inflates small unscaled ones.
    Paper,
}

/// How to generate PV-sets.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AugmentSettings {
    /// The model.
    pub method: Method,
    /// The number of components; `None` chooses it by cross-validation.
    pub n_components: Option<usize>,
    /// The number of PV-sets.
    pub n_sets: usize,
    /// Subtract column means.
    pub center: bool,
    /// Divide by column standard deviations.
    pub scale: bool,
    /// Whose statistics do so for local models.
    pub scope: Scope,
    /// The direction of residuals.
    pub residual: Residual,
    /// Treat numeric columns with two values as quantities, instead of carrying them.
    pub perturb_binary: bool,
    /// More columns to carry unchanged from the source row.
    pub carry: Vec<String>,
    /// Decides the segments and the residuals.
    pub seed: u64,
}

impl Default for AugmentSettings {
    fn default() -> Self {
        Self {
            method: Method::Auto,
            n_components: None,
            n_sets: 10,
            center: true,
            scale: true,
            scope: Scope::Global,
            residual: Residual::Auto,
            perturb_binary: false,
            carry: Vec::new(),
            seed: 0,
        }
    }
}

impl AugmentSettings {
    /// One validation set for an unscaled model of every numeric column.
    pub fn validation() -> Self {
        Self { n_sets: 1, scale: false, perturb_binary: true, ..Self::default() }
    }

    pub(super) fn scales_locally(&self) -> bool {
        self.scale && self.scope == Scope::Local
    }
}
