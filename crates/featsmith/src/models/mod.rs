//! The simple models that features are judged by, and the measures of their predictions.

mod design;
mod logistic;
mod measure;
mod ridge;
mod tree;

pub(crate) use design::MAX_LEVELS;
pub use design::{Design, Encoding, Spread, Term};
pub use logistic::Logistic;
pub(crate) use logistic::{descent, softmax};
pub(crate) use measure::most_probable;
pub use measure::{Measure, auc};
pub use ridge::{Penalty, Ridge};
pub use tree::{Node, Split, Tree};

use crate::linalg::{self, Mat, MatRef, column};
use crate::{Context, Result, Supervision, Target};

/// Ridge regression for a quantity, logistic regression for classes.
#[derive(Debug, Clone)]
pub enum Linear {
    /// With its penalty chosen by leaving out each row or group.
    Ridge(Ridge),
    /// With a penalty of 1, which is scikit-learn's default.
    Logistic(Logistic),
}

impl Linear {
    /// Fits the model that suits the target. Call it inside [`Context::run`].
    pub fn fit(design: &Design, known: &Supervision, context: &Context) -> Result<Self> {
        let (weights, penalty) =
            (&known.unit_weights(), Penalty::Validated(known.groups.as_deref()));
        Ok(match &known.target {
            Target::Quantity(values) => Self::Ridge(Ridge::fit(design, values, weights, penalty)?),
            Target::Classes { codes, labels } => {
                let mut model = Logistic::new(design.width(), labels.len());
                model.fit(design, codes, weights, 1e-6, context)?;
                Self::Logistic(model)
            }
        })
    }

    /// A row for each column of the design, and a column for each output.
    pub fn coefficients(&self) -> MatRef<'_, f64> {
        match self {
            Self::Ridge(model) => column(&model.coefficients),
            Self::Logistic(model) => model.coefficients(),
        }
    }

    /// The predictions in the form that [`Measure::score`] takes.
    pub fn predict(&self, design: &Design) -> Vec<f64> {
        match self {
            Self::Ridge(model) => model.predict(design),
            Self::Logistic(model) => model.predict(design),
        }
    }
}

/// The Cholesky factor of `gram` with `penalty(j)` added to its diagonal. The addition is never so
/// small that rounding could leave the matrix singular.
pub fn penalised_factor(mut gram: Mat<f64>, penalty: impl Fn(usize) -> f64) -> Result<Mat<f64>> {
    for j in 0..gram.nrows() {
        gram[(j, j)] += penalty(j).max(1e-10 * gram[(j, j)]).max(1e-10);
    }
    linalg::cholesky(gram.as_ref()).ok_or_else(unsolvable)
}

fn unsolvable() -> crate::Error {
    crate::Error::Data("a linear model cannot be fitted: the values are too extreme".into())
}
