//! A linear model in the columns' own units.

use featsmith::models::{Design, Encoding, Linear, Term};
use featsmith::{Context, Result, Supervision, Table};

use super::largest;

/// No more terms than this are shown.
const MOST_TERMS: usize = 60;
/// Rounding one number may move a prediction by this share of the strongest term's effect.
const TOLERANCE: f64 = 2e-4;

/// A number with the significant digits that it needs.
#[derive(Debug, Clone, Copy)]
pub struct Coefficient {
    /// Unrounded.
    pub value: f64,
    /// Fewer would move a prediction.
    pub digits: usize,
}

/// An intercept and slopes for each output.
pub struct Equation {
    /// Strongest first.
    pub terms: Vec<Term>,
    /// For each output: the intercept, then a slope for each term.
    pub outputs: Vec<Vec<Coefficient>>,
    /// The number of terms that the whole model has.
    pub all_terms: usize,
    /// Whether the terms shown were fitted again without the others.
    pub is_refitted: bool,
}

impl Equation {
    /// The equation of a model that is short enough to show whole. Call it inside [`Context::run`].
    pub(crate) fn fit(table: &Table, known: &Supervision, context: &Context) -> Result<Self> {
        let weights = known.unit_weights();
        let (Encoding { mut terms }, design) = Encoding::learn(table, &weights)?;
        let mut model = Linear::fit(&design, known, context)?;
        let all_terms = terms.len();
        if all_terms > MOST_TERMS {
            let strongest = largest(&effects(&model), MOST_TERMS);
            let mut short = Design::with_room(design.rows(), MOST_TERMS)?;
            strongest.iter().for_each(|&term| short.push(design.column(term + 1)));
            model = Linear::fit(&short, known, context)?;
            terms = strongest.iter().map(|&term| terms[term].clone()).collect();
        }
        Ok(Self { all_terms, is_refitted: all_terms > MOST_TERMS, ..Self::of(&terms, &model) })
    }

    /// The strongest terms of a fitted model.
    pub fn of(terms: &[Term], model: &Linear) -> Self {
        let (effects, standardised) = (effects(model), model.coefficients());
        let order = largest(&effects, MOST_TERMS);
        let allowed = TOLERANCE * order.first().map_or(0.0, |&term| effects[term]);
        let coefficient = |value: f64, reach: f64| {
            let needed =
                if allowed > 0.0 { ((value * reach).abs() / allowed).log10() } else { 5.0 };
            Coefficient { value, digits: (needed.ceil() as usize + 1).clamp(3, 16) }
        };
        let output = |k: usize| {
            let mut intercept = standardised[(0, k)];
            let mut all = Vec::new();
            for &term in &order {
                let spread = terms[term].spread;
                let slope = standardised[(term + 1, k)] / spread.deviation;
                intercept -= slope * spread.mean;
                all.push(coefficient(slope, spread.mean.abs() + spread.deviation));
            }
            all.insert(0, coefficient(intercept, 1.0));
            all
        };
        Self {
            outputs: (0..standardised.ncols()).map(output).collect(),
            terms: order.iter().map(|&term| terms[term].clone()).collect(),
            all_terms: terms.len(),
            is_refitted: false,
        }
    }
}

/// The most that one standard deviation of each term moves any output.
fn effects(model: &Linear) -> Vec<f64> {
    let slopes = model.coefficients();
    let effect = |j| (0..slopes.ncols()).map(|k| slopes[(j, k)].abs()).fold(0.0, f64::max);
    (1..slopes.nrows()).map(effect).collect()
}
