//! What formulas can be made of, and what each one costs to describe.

use serde::{Deserialize, Serialize};

use super::constants::{Profile, digits, roundest};
use super::evaluate::Rows;
use super::gene::{Gene, Token};
use crate::formula::{Binary, Unary};
use crate::table::{Cells, Numbers};
use crate::{Formula, simd};

/// Rows behind a profile.
const PROFILE_ROWS: usize = 256;
/// A column this many times farther from zero than it is wide is shifted before it is used.
const FAR_FROM_ZERO: f64 = 1000.0;

/// The description of a common operator.
const PER_OPERATOR: f64 = 1.2;

/// An operator that a search may use. It is saved and read as its name, such as `div` or `log`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "&str")]
pub enum Operator {
    /// One with two operands.
    Binary(Binary),
    /// One with a single operand.
    Unary(Unary),
}

impl Operator {
    /// Every operator, with its name and its symbol.
    pub const ALL: [(Self, &str, &str); 12] = [
        (Self::Binary(Binary::Plus), "plus", "+"),
        (Self::Binary(Binary::Minus), "minus", "-"),
        (Self::Binary(Binary::Times), "times", "*"),
        (Self::Binary(Binary::Div), "div", "/"),
        (Self::Binary(Binary::Min), "min", "min"),
        (Self::Binary(Binary::Max), "max", "max"),
        (Self::Unary(Unary::Square), "square", "^2"),
        (Self::Unary(Unary::Cube), "cube", "^3"),
        (Self::Unary(Unary::Sqrt), "sqrt", "sqrt"),
        (Self::Unary(Unary::Log), "log", "log"),
        (Self::Unary(Unary::Exp), "exp", "exp"),
        (Self::Unary(Unary::Abs), "abs", "abs"),
    ];
}

impl std::str::FromStr for Operator {
    type Err = crate::Error;

    fn from_str(text: &str) -> crate::Result<Self> {
        let known =
            Self::ALL.iter().find(|(_, name, symbol)| [*name, *symbol].contains(&text.trim()));
        let names = || Self::ALL.map(|(_, name, _)| name).join(", ");
        let unknown = || {
            crate::Error::setting("operators", format!("among {}", names()), format!("'{text}'"))
        };
        known.map(|&(operator, ..)| operator).ok_or_else(unknown)
    }
}

impl TryFrom<String> for Operator {
    type Error = crate::Error;

    fn try_from(text: String) -> crate::Result<Self> {
        text.parse()
    }
}

impl From<Operator> for &str {
    fn from(operator: Operator) -> Self {
        Operator::ALL.iter().find(|(it, ..)| *it == operator).map_or("", |(_, name, _)| name)
    }
}

/// A formula with what is known of its values, ready to be built upon.
#[derive(Debug, Clone)]
pub(super) struct Part {
    pub gene: Gene,
    pub profile: Profile,
}

/// The operands and operators of one search.
pub(super) struct Space {
    /// What each leaf stands for: a column, a shifted column, or one of the user's formulas.
    operands: Vec<Formula>,
    operand_nodes: Vec<usize>,
    /// Whether each operand has only two values, so that no curve of it says anything new.
    is_flag: Vec<bool>,
    pub leaves: Vec<Part>,
    pub rows: Rows,
    pub unary: Vec<Unary>,
    pub binary: Vec<Binary>,
    max_nodes: usize,
    /// The description of one operand.
    per_leaf: f64,
}

impl Space {
    /// Takes each operand with its values in `count` rows, which are in random order.
    pub fn new(
        count: usize,
        operands: Vec<(Formula, Vec<f64>)>,
        operators: &[Operator],
        max_nodes: usize,
    ) -> Self {
        let (mut unary, mut binary) = (Vec::new(), Vec::new());
        for (operator, ..) in Operator::ALL.iter().filter(|(it, ..)| operators.contains(it)) {
            match *operator {
                Operator::Unary(operator) => unary.push(operator),
                Operator::Binary(operator) => binary.push(operator),
            }
        }
        let may_shift = binary.contains(&Binary::Minus) && max_nodes >= 7;
        let (operands, columns): (Vec<_>, Vec<_>) =
            operands.into_iter().map(|it| if may_shift { shifted(it) } else { it }).unzip();
        let leaf = |(j, values): (usize, &Vec<f64>)| Part {
            gene: Gene::leaf(j),
            profile: Profile::new(values.iter().copied().take(PROFILE_ROWS)),
        };
        let is_flag = |values: &Vec<f64>| {
            !Numbers::view(Cells::F64(values), 0, 1, values.len()).has_more_values_than(2)
        };
        Self {
            per_leaf: simd::ln(columns.len() as f64 + 1.0),
            operand_nodes: operands.iter().map(Formula::nodes).collect(),
            is_flag: columns.iter().map(is_flag).collect(),
            operands,
            leaves: columns.iter().enumerate().map(leaf).collect(),
            rows: Rows::new(count, columns),
            unary,
            binary,
            max_nodes,
        }
    }

    pub fn part(&self, gene: Gene) -> Part {
        Part { gene, profile: self.profile(&gene, PROFILE_ROWS) }
    }

    /// The profile of `gene` in the first `rows` rows.
    pub fn profile(&self, gene: &Gene, rows: usize) -> Profile {
        Profile::new(
            (0..rows.min(self.rows.count)).map(|row| gene.value(|j| self.rows.column(j)[row])),
        )
    }

    /// Whether `gene` is short enough, uses only allowed operators, and is more than one operand.
    pub fn admits(&self, gene: &Gene) -> bool {
        let (mut nodes, mut follows_flag) = (0, false);
        for token in gene.tokens() {
            nodes += match token {
                Token::Leaf(j) => self.operand_nodes[*j],
                Token::Unary(operator) if follows_flag || !self.unary.contains(operator) => {
                    return false;
                }
                Token::Binary(operator) if !self.binary.contains(operator) => return false,
                Token::Constant(value) if !value.is_finite() => return false,
                _ => 1,
            };
            follows_flag = matches!(token, Token::Leaf(j) if self.is_flag[*j]);
        }
        nodes <= self.max_nodes && gene.tokens().len() > 1 && gene.leaves().next().is_some()
    }

    /// The canonical form of `gene`, or `None` if that is only an operand or a constant.
    pub fn simplified(&self, gene: &Gene) -> Option<Gene> {
        let simple = gene.to_formula().simplify();
        let simple = without_affine_shell(&simple);
        let simple = without_leading_factor(simple).unwrap_or_else(|| simple.clone());
        if matches!(simple, Formula::Column(_) | Formula::Constant(_)) {
            return None;
        }
        Some(Gene::from_formula(&simple).filter(|it| self.admits(it)).unwrap_or(*gene))
    }

    /// The formula over the table's columns.
    pub fn formula(&self, gene: &Gene) -> Formula {
        gene.to_formula().substitute(&|j| self.operands[j].clone())
    }

    /// About the logarithm of the number of formulas as elaborate as `gene`. The best of that many
    /// useless formulas reaches a χ² of twice this.
    pub fn description(&self, gene: &Gene) -> f64 {
        let length = |token: &Token| match token {
            Token::Leaf(_) => self.per_leaf,
            Token::Constant(value) => 0.6 + 0.4 * f64::from(digits(*value)),
            Token::Unary(Unary::Exp | Unary::Cube) => 2.0,
            Token::Unary(_) | Token::Binary(_) => PER_OPERATOR,
        };
        gene.tokens().iter().map(length).sum()
    }

    /// The description of a plain product of two columns.
    pub fn pair_description(&self) -> f64 {
        2.0 * self.per_leaf + PER_OPERATOR
    }
}

/// No model here tells `2 · f + 1` from `f`.
fn without_affine_shell(formula: &Formula) -> &Formula {
    use Binary::{Div, Minus, Plus, Times};
    match formula {
        Formula::Unary(Unary::Negate, inner) => without_affine_shell(inner),
        Formula::Binary(operator, a, b) => match (operator, &**a, &**b) {
            (Plus | Minus | Times | Div, inner, Formula::Constant(_))
            | (Plus | Minus | Times, Formula::Constant(_), inner) => without_affine_shell(inner),
            _ => formula,
        },
        _ => formula,
    }
}

/// `2 * a * b` without its constant, which lies at the bottom of the chain.
fn without_leading_factor(formula: &Formula) -> Option<Formula> {
    match formula {
        Formula::Binary(Binary::Times, a, b) if matches!(**a, Formula::Constant(_)) => {
            Some(Formula::clone(b))
        }
        Formula::Binary(operator @ (Binary::Times | Binary::Div), a, b) => {
            Some(without_leading_factor(a)?.binary(*operator, Formula::clone(b)))
        }
        _ => None,
    }
}

/// In a product of values like 10⁹ + x, what x contributes would be lost to rounding.
fn shifted((formula, mut values): (Formula, Vec<f64>)) -> (Formula, Vec<f64>) {
    let (low, high) = simd::range(&values);
    let width = high - low;
    if low.abs().min(high.abs()) <= FAR_FROM_ZERO * width {
        return (formula, values);
    }
    let origin = roundest(low - 5.0 * width, high);
    values.iter_mut().for_each(|value| *value -= origin);
    let operator = if origin > 0.0 { Binary::Minus } else { Binary::Plus };
    (formula.binary(operator, Formula::Constant(origin.abs())), values)
}
