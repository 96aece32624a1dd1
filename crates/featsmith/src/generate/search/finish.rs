//! Giving a found formula its fill and bounds.

use super::constants::{near, roundest};
use super::gene::Gene;
use super::{Model, SearchSettings};
use crate::formula::{Adjustment, Binary};
use crate::recipe::{Inputs, Outputs};
use crate::{Context, Formula, Recipe, Result, Table, simd};

/// The usual [`Choice::room`].
pub(super) const ROOM: f64 = 0.5;

/// A formula that a search chose.
#[derive(Debug, Clone, Copy)]
pub(super) struct Choice {
    pub gene: Gene,
    /// Bounds inside the training range, where validation favoured them; infinite elsewhere.
    pub cut: (f64, f64),
    /// Other bounds lie this share of the training range beyond it.
    pub room: f64,
    /// The share of the target's variation that it added.
    pub gain: f64,
}

/// What a search chose.
#[derive(Debug, Default)]
pub(super) struct Outcome {
    pub choices: Vec<Choice>,
    /// Whether there is one formula, and it alone explains all that can be explained.
    pub is_law: bool,
}

pub(super) const UNCUT: (f64, f64) = (f64::NEG_INFINITY, f64::INFINITY);

/// `formula` with a fill and bounds that suit its values in all training rows.
pub(super) fn finished(
    formula: Formula,
    Choice { cut, room, .. }: Choice,
    table: &Table,
    settings: &SearchSettings,
    context: &Context,
) -> Result<Formula> {
    let values = defined_values(&formula, table, context)?;
    let (low, high) = simd::range(&values);
    if low > high {
        return Ok(formula.filled(0.0));
    }
    let (low, high) = (low.max(cut.0), high.min(cut.1));
    // The search gave undefined rows the mean, and scored the formula so.
    let mean: f64 = values.iter().map(|it| it.max(low).min(high) / values.len() as f64).sum();
    let width = high - low;
    let room = room * width;
    let (formula, unit) = rescaled(formula, low.abs().max(high.abs()), width, settings);
    let formula = formula.adjusted(Adjustment::Fill(near(mean * unit, width * unit / 200.0)));
    let edge = |cut: f64, from: f64, to: f64| match cut.is_finite() {
        true => near(cut * unit, cut * unit * 1e-12),
        false => roundest(from * unit, to * unit).clamp(f64::MIN, f64::MAX),
    };
    let (low, high) =
        (edge(cut.0, low - 1.3 * room, low - room), edge(cut.1, high + room, high + 1.3 * room));
    Ok(match settings.bounds && low < high {
        true => formula.adjusted(Adjustment::Bound { low, high }),
        false => formula,
    })
}

/// The user's own `formula`, which only gets a fill if it has none.
pub(super) fn filled(formula: Formula, table: &Table, context: &Context) -> Result<Formula> {
    let values = defined_values(&formula, table, context)?;
    let (low, high) = simd::range(&values);
    let mean: f64 = values.iter().map(|it| it / values.len() as f64).sum();
    Ok(formula.filled(if low <= high { near(mean, high / 200.0 - low / 200.0) } else { 0.0 }))
}

/// The values in the rows where `formula` is neither missing nor undefined.
fn defined_values(formula: &Formula, table: &Table, context: &Context) -> Result<Vec<f64>> {
    const UNDEFINED: f64 = f64::MAX;
    let marked = formula.clone().adjusted(Adjustment::Fill(UNDEFINED));
    let recipe =
        Recipe::new(Inputs { named: false, ..table.into() }, vec![marked.into()], Vec::new())?;
    let mut values = vec![0.0; table.rows()];
    recipe.compute_into(table, Outputs::Computed, &mut values, context)?;
    values.retain(|value| *value < UNDEFINED);
    Ok(values)
}

/// Brings values that single precision would lose back to near 1, by a power of ten. Tree learners
/// work in single precision, and scikit-learn's also ignores differences under 10⁻⁷.
fn rescaled(formula: Formula, size: f64, width: f64, settings: &SearchSettings) -> (Formula, f64) {
    let lost = match settings.model {
        Model::Tree => width < 1e-4 || size > 1e30,
        Model::Linear => settings.single_precision && !(1e-30..1e30).contains(&size),
    };
    let unit = format!("1e{}", -width.log10().round()).parse().unwrap_or(f64::NAN);
    match lost && unit.is_normal() {
        true => (formula.binary(Binary::Times, Formula::Constant(unit)), unit),
        false => (formula, 1.0),
    }
}
