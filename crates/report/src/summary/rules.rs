//! A small tree in the columns' own units.

use featsmith::evidence::SMALL_TREE_DEPTH;
use featsmith::models::{Design, Encoding, Split, Term, Tree};
use featsmith::{Context, Result, Supervision, Table, Target};

use super::largest;
use crate::text;

/// A test and what follows from it, or a prediction.
pub enum Rule {
    Leaf {
        rows: usize,
        leaf: Leaf,
    },
    /// The first branch takes values up to `threshold`.
    Test {
        term: Term,
        threshold: f64,
        branches: Box<[Rule; 2]>,
    },
}

/// A prediction.
pub enum Leaf {
    Mean(f64),
    Class { code: usize, share: f64 },
}

struct Fitted<'a> {
    tree: Tree,
    terms: Vec<Term>,
    design: Design,
    target: &'a Target,
}

impl Rule {
    /// Call it inside [`Context::run`].
    pub fn fit(table: &Table, known: &Supervision, context: &Context) -> Result<Self> {
        let weights = known.unit_weights();
        let (Encoding { terms }, design) = Encoding::learn(table, &weights)?;
        let tree = Tree::fit(&design, &known.target, &weights, SMALL_TREE_DEPTH, context)?;
        let fitted = Fitted { tree, terms, design, target: &known.target };
        Ok(fitted.rule(0, (0..table.rows()).collect()))
    }

    fn class(&self) -> Option<usize> {
        match self {
            Self::Leaf { leaf: Leaf::Class { code, .. }, .. } => Some(*code),
            _ => None,
        }
    }
}

impl Fitted<'_> {
    /// The rule of the node that `rows` reach. A test that changes no prediction is left out.
    fn rule(&self, node: usize, rows: Vec<usize>) -> Rule {
        let node = &self.tree.nodes[node];
        let leaf = match (self.target, &largest(&node.value, 1)[..]) {
            (Target::Classes { .. }, &[code]) => Leaf::Class { code, share: node.value[code] },
            _ => Leaf::Mean(node.value[0]),
        };
        let leaf = Rule::Leaf { rows: node.rows, leaf };
        let Some(Split { column, threshold, children }) = node.split else { return leaf };
        let (term, values) = (self.terms[column - 1].clone(), self.design.column(column));
        let (below, above): (Vec<_>, Vec<_>) = rows.iter().partition(|&&i| values[i] <= threshold);
        let own_units = |&row: &usize| term.spread.mean + values[row] * term.spread.deviation;
        let threshold = roundest_between(
            below.iter().map(own_units).fold(f64::MIN, f64::max),
            above.iter().map(own_units).fold(f64::MAX, f64::min),
        );
        let branches = [self.rule(children, below), self.rule(children + 1, above)];
        match branches[0].class().is_some() && branches[0].class() == branches[1].class() {
            true => leaf,
            false => Rule::Test { term, threshold, branches: Box::new(branches) },
        }
    }
}

/// The number with the fewest digits in the middle half of a gap.
fn roundest_between(low: f64, high: f64) -> f64 {
    let (middle, reach) = (low / 2.0 + high / 2.0, high / 4.0 - low / 4.0);
    let mut candidates = (1..17).map(|digits| text::rounded(middle, digits));
    candidates.find(|it| (it - middle).abs() <= reach).unwrap_or(middle)
}
