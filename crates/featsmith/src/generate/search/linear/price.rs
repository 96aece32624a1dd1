//! What a formula must achieve to be worth adding to a linear model.
//!
//! Gains are χ² statistics. The best of `N` useless formulas reaches about `2 · ln N`, which is
//! twice a formula's [description](super::super::space::Space::description).

use super::super::gene::Gene;
use super::fit::Fit;

/// The gain that a formula must reach. A simple one pays about half of what chance can reach, as
/// that predicts best, and a little less once others have shown that there is much to find. Depth,
/// which evolution is good at faking, pays in full.
pub(super) fn price(fit: &Fit, gene: &Gene) -> f64 {
    let space = &fit.problem.space;
    let description = space.description(gene);
    let depth = (description - space.pair_description()).max(0.0);
    let found = fit.design.width().saturating_sub(fit.problem.base.width()) as f64;
    // A classifier's own penalty already holds a doubtful formula back.
    let rate = if fit.is_gaussian() { 1.0 / (1.0 + 0.04 * found) } else { 0.7 };
    // Among many columns, a low rate alone would let in ever more of chance's formulas.
    let width = (space.pair_description() - 6.5).max(0.0);
    rate * description + depth + 0.7 * width + fit.freedom()
}

/// The gain that no search of noise is likely to reach with a formula like `gene`.
pub(super) fn beyond_chance(fit: &Fit, gene: &Gene, inflation: f64) -> f64 {
    // Even two columns make dozens of formulas. A classifier's gains are already net of its penalty.
    let least = if fit.is_gaussian() { 10.0 } else { 0.0 };
    let chance = (2.0 * fit.problem.space.description(gene)).max(least) + 2.5 * fit.freedom();
    // That penalty takes most where the classifier is sure, and nothing on noise.
    let unsure = if fit.is_gaussian() { 0.0 } else { fit.deviance / fit.null_deviance };
    chance * inflation.max(0.7 + 0.42 * unsure)
}

/// Of two formulas that gain about as much, the shorter is fitter, however large the gain.
pub(super) fn brevity(gene: &Gene) -> f64 {
    1.0 - 0.015 * gene.tokens().len() as f64
}

/// The least that chance is inflated by, given the weights and a factor for groups. A penalised
/// classifier is less sure than it could be, so its errors can vary less than it assumes.
pub(super) fn least_inflation(fit: &Fit, grouped: f64) -> f64 {
    let redundancy = grouped * fit.problem.unevenness;
    if fit.is_gaussian() { redundancy } else { redundancy - 0.5 / redundancy }
}

/// Whether a fall in deviance is large enough to be worth a reader's attention.
pub(super) fn matters(fit: &Fit, drop: f64) -> bool {
    let is_exact = fit.deviance < 1e-5 * fit.null_deviance;
    !is_exact && drop > (0.0005 * fit.null_deviance).min(0.03 * fit.deviance)
}
