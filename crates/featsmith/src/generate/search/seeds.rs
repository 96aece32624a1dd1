//! The simple formulas that evolution starts from.

use super::gene::Gene;
use super::space::Part;
use crate::formula::{Binary, Unary};

/// Where a column may bend, as quantiles.
const KNOTS: [f64; 5] = [0.1, 0.3, 0.5, 0.7, 0.9];

/// Curves and bends of one part.
pub(super) fn of_one(part: &Part, out: &mut Vec<Gene>) {
    let Part { gene, profile } = part;
    let (least, most) = (profile.quantile(0.0), profile.quantile(1.0));
    out.extend(gene.unary(Unary::Square));
    out.extend(centred(part).and_then(|it| it.unary(Unary::Square)));
    if least >= 0.0 {
        out.extend(gene.unary(Unary::Sqrt));
    }
    if least > 0.0 {
        out.extend([gene.unary(Unary::Log), gene.after(1.0, Binary::Div)].into_iter().flatten());
    }
    if least < 0.0 && most > 0.0 {
        out.extend(gene.unary(Unary::Abs));
    }
    for share in KNOTS {
        let knot = profile.round_quantile(share);
        if least < knot && knot < most {
            out.extend(gene.with(Binary::Min, knot));
            out.extend(gene.with(Binary::Max, knot));
        }
    }
}

/// The ways in which two parts can act together.
pub(super) fn of_two(first: &Part, second: &Part, out: &mut Vec<Gene>) {
    let (a, b) = (&first.gene, &second.gene);
    out.extend(a.binary(Binary::Times, b));
    out.extend([a.binary(Binary::Div, b), b.binary(Binary::Div, a)].into_iter().flatten());
    if let (Some(a), Some(b)) = (centred(first), centred(second)) {
        out.extend(a.binary(Binary::Times, &b));
    }
    if first.profile.overlaps(&second.profile) {
        out.extend([a.binary(Binary::Min, b), a.binary(Binary::Max, b)].into_iter().flatten());
        out.extend(a.binary(Binary::Minus, b).and_then(|it| it.unary(Unary::Abs)));
    }
}

/// These add nothing to a linear model, but are steps towards a law and slants for a tree.
pub(super) fn sum_and_difference(a: &Part, b: &Part, out: &mut Vec<Gene>) {
    out.extend(
        [Binary::Plus, Binary::Minus].into_iter().filter_map(|it| a.gene.binary(it, &b.gene)),
    );
}

fn centred(part: &Part) -> Option<Gene> {
    minus(&part.gene, part.profile.round_quantile(0.5))
}

/// `gene - value`, written without a double sign.
pub(super) fn minus(gene: &Gene, value: f64) -> Option<Gene> {
    match value {
        0.0 => Some(*gene),
        ..0.0 => gene.with(Binary::Plus, -value),
        _ => gene.with(Binary::Minus, value),
    }
}
