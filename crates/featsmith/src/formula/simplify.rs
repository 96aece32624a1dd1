//! Rewriting a formula to a short canonical form.
//!
//! Sums and products are flattened into terms with whole multiples or powers, so that equal terms
//! merge or cancel, and are then rebuilt in a fixed order.

use std::cmp::Ordering;

use super::{Adjustment, Binary, Formula, Unary};

/// Powers beyond this are left as they were written.
const MAX_POWER: i32 = 64;

impl Formula {
    /// A formula that has the same value, up to rounding, wherever this one is defined.
    ///
    /// It may be defined in more places: `(a + b) - b` becomes `a`, which no longer depends on `b`
    /// being present. For that reason recipes never simplify; a search does, before it scores.
    pub fn simplify(&self) -> Self {
        // These see where their operand is undefined, which simplifying it would change.
        if let Self::Is(..) | Self::Adjusted(Adjustment::Fill(_) | Adjustment::Impute(_), _) = self
        {
            return self.clone();
        }
        let node = self.map_operands(Self::simplify);
        let simplified = match &node {
            Self::Binary(Binary::Plus | Binary::Minus, ..) | Self::Unary(Unary::Negate, _) => {
                sum(&node)
            }
            Self::Binary(Binary::Times | Binary::Div, ..)
            | Self::Unary(Unary::Square | Unary::Cube, _) => product(&node),
            Self::Binary(operator, a, b) => Some(extreme(*operator, a, b)),
            Self::Unary(operator, a) => function(*operator, a),
            _ => None,
        };
        simplified.filter(|it| it.nodes() <= node.nodes()).unwrap_or(node)
    }
}

/// Distinct operands with how often each is added (or multiplied), and the constant part.
struct Terms {
    counted: Vec<(Formula, i32)>,
    constant: f64,
}

impl Terms {
    fn count(&mut self, term: &Formula, times: i32) {
        match self.counted.iter_mut().find(|(other, _)| other == term) {
            Some((_, count)) => *count += times,
            None => self.counted.push((term.clone(), times)),
        }
    }

    fn add(&mut self, formula: &Formula, sign: i32) {
        match formula {
            Formula::Binary(operator @ (Binary::Plus | Binary::Minus), a, b) => {
                self.add(a, sign);
                self.add(b, if *operator == Binary::Plus { sign } else { -sign });
            }
            Formula::Unary(Unary::Negate, a) => self.add(a, -sign),
            Formula::Constant(value) => self.constant += f64::from(sign) * value,
            _ => self.count(formula, sign),
        }
    }

    fn multiply(&mut self, formula: &Formula, power: i32) {
        match formula {
            _ if power.abs() > MAX_POWER => self.constant = f64::NAN,
            Formula::Binary(operator @ (Binary::Times | Binary::Div), a, b) => {
                self.multiply(a, power);
                self.multiply(b, if *operator == Binary::Times { power } else { -power });
            }
            Formula::Unary(Unary::Square, a) => self.multiply(a, 2 * power),
            Formula::Unary(Unary::Cube, a) => self.multiply(a, 3 * power),
            Formula::Unary(Unary::Sqrt, a) if power % 2 == 0 => self.multiply(a, power / 2),
            Formula::Unary(Unary::Abs, a) if power % 2 == 0 => self.multiply(a, power),
            Formula::Constant(value) if power > 0 => self.constant *= value.powi(power),
            _ => self.count(formula, power),
        }
    }

    /// The terms counted in the direction of `sign`, in canonical order.
    fn side(&self, sign: i32, repeat: fn(Formula, i32) -> Formula) -> Vec<Formula> {
        let mut side: Vec<_> = self.counted.iter().filter(|(_, count)| count * sign > 0).collect();
        side.sort_by(|a, b| order(&a.0, &b.0));
        side.into_iter().map(|(term, count)| repeat(term.clone(), count.abs())).collect()
    }
}

fn join(operator: Binary, terms: impl IntoIterator<Item = Formula>) -> Option<Formula> {
    terms.into_iter().reduce(|left, right| left.binary(operator, right))
}

fn sum(formula: &Formula) -> Option<Formula> {
    let mut terms = Terms { counted: Vec::new(), constant: 0.0 };
    terms.add(formula, 1);
    let multiple = |term, count| match count {
        1 => term,
        _ => Formula::Constant(f64::from(count)).binary(Binary::Times, term),
    };
    let (mut added, mut subtracted) = (terms.side(1, multiple), terms.side(-1, multiple));
    match terms.constant {
        constant if !constant.is_finite() => return None,
        0.0 if !(added.is_empty() && subtracted.is_empty()) => {}
        constant if constant < 0.0 && !added.is_empty() => {
            subtracted.push(Formula::Constant(-constant))
        }
        constant => added.push(Formula::Constant(constant)),
    }
    match join(Binary::Plus, added) {
        Some(first) => join(Binary::Minus, [first].into_iter().chain(subtracted)),
        None => Some(join(Binary::Plus, subtracted)?.unary(Unary::Negate)),
    }
}

fn product(formula: &Formula) -> Option<Formula> {
    let mut terms = Terms { counted: Vec::new(), constant: 1.0 };
    terms.multiply(formula, 1);
    let mut above = terms.side(1, power);
    if !terms.constant.is_normal() {
        return None;
    }
    if terms.constant != 1.0 || above.is_empty() {
        above.insert(0, Formula::Constant(terms.constant));
    }
    let above = join(Binary::Times, above);
    join(Binary::Div, above.into_iter().chain(join(Binary::Times, terms.side(-1, power))))
}

fn power(base: Formula, exponent: i32) -> Formula {
    match exponent {
        1 => base,
        _ if exponent % 2 == 0 => power(base, exponent / 2).unary(Unary::Square),
        _ if exponent % 3 == 0 => power(base, exponent / 3).unary(Unary::Cube),
        _ => power(base.clone(), exponent - 1).binary(Binary::Times, base),
    }
}

fn extreme(operator: Binary, a: &Formula, b: &Formula) -> Formula {
    match (a, b) {
        _ if a == b => a.clone(),
        (Formula::Constant(a), Formula::Constant(b)) => Formula::Constant(operator.of(*a, *b)),
        _ if order(a, b).is_gt() => b.clone().binary(operator, a.clone()),
        _ => a.clone().binary(operator, b.clone()),
    }
}

fn function(operator: Unary, operand: &Formula) -> Option<Formula> {
    use Unary::{Abs, Exp, Log, Negate, Sqrt, Square};
    match (operator, operand) {
        (_, Formula::Constant(value)) => {
            Some(operator.of(*value)).filter(|it| it.is_finite()).map(Formula::Constant)
        }
        (Sqrt, Formula::Unary(Square, a)) | (Abs, Formula::Unary(Negate, a)) => {
            Some(Formula::Unary(Abs, a.clone()).simplify())
        }
        (Abs, Formula::Unary(Abs | Square | Sqrt | Exp, _)) => Some(operand.clone()),
        (Log, Formula::Unary(Exp, a)) | (Exp, Formula::Unary(Log, a)) => Some(Formula::clone(a)),
        _ => None,
    }
}

/// Orders by the columns read, left to right, and then by shape; constants come last.
fn order(a: &Formula, b: &Formula) -> Ordering {
    fn first_column(formula: &Formula) -> usize {
        match formula {
            Formula::Column(j) => *j,
            _ => formula.operands().map(first_column).min().unwrap_or(usize::MAX),
        }
    }
    let shape = |formula: &Formula| match formula {
        Formula::Column(_) => (0, 0),
        Formula::Unary(operator, _) => (1, *operator as u64),
        Formula::Binary(operator, ..) => (2, *operator as u64),
        Formula::Adjusted(..) | Formula::Is(..) => (3, 0),
        Formula::Constant(value) => (4, value.to_bits()),
    };
    let operands =
        || a.operands().zip(b.operands()).map(|(a, b)| order(a, b)).find(|it| it.is_ne());
    (first_column(a), shape(a))
        .cmp(&(first_column(b), shape(b)))
        .then_with(|| operands().unwrap_or(Ordering::Equal))
}
