//! Formulas as one list of operations, in which equal subexpressions appear once.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::Formula;
use crate::formula::{Adjustment, Binary, Condition, Unary};

/// What a node computes from its operands.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "lowercase", tag = "kind", content = "value")]
pub enum Operation {
    /// An input column's numbers.
    Load(usize),
    /// Whether an input column's label meets a condition.
    Label(usize, Condition),
    /// A number.
    Constant(f64),
    /// An operator on one operand.
    Unary(Unary),
    /// An operator on two operands.
    Binary(Binary),
    /// The value for an undefined operand, and the columns whose missing values stay missing.
    Fill(f64, Vec<usize>),
    /// The value for a missing or undefined operand.
    Impute(f64),
    /// The least and the greatest value.
    Bound(f64, f64),
    /// Whether the operand meets a condition.
    Is(Condition),
}

/// An operation on earlier nodes.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Node {
    /// What is computed.
    pub operation: Operation,
    /// The positions of the operands in the graph.
    pub operands: [Option<usize>; 2],
}

/// The nodes of some formulas, each after its operands.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Graph {
    /// The nodes.
    pub nodes: Vec<Node>,
    /// Each formula's own node.
    pub outputs: Vec<usize>,
}

impl Graph {
    /// The graph of formulas that have passed [`Formula::check`].
    pub fn new<'f>(formulas: impl IntoIterator<Item = &'f Formula>) -> Self {
        let mut builder = Builder::default();
        let outputs = formulas.into_iter().map(|formula| builder.formula(formula)).collect();
        Self { nodes: builder.nodes, outputs }
    }
}

#[derive(Default)]
struct Builder {
    nodes: Vec<Node>,
    known: FxHashMap<Key, usize>,
    /// A chain shares subformulas in memory, and they need only one visit.
    visited: FxHashMap<*const Formula, usize>,
}

impl Builder {
    fn formula(&mut self, formula: &Formula) -> usize {
        if let Some(&node) = self.visited.get(&std::ptr::from_ref(formula)) {
            return node;
        }
        let node = match formula {
            Formula::Is(condition, operand) if condition.reads_labels() => {
                self.node(Operation::Label(operand.columns()[0], condition.clone()), [None; 2])
            }
            _ => {
                let mut operands = [None; 2];
                for (slot, operand) in operands.iter_mut().zip(formula.operands()) {
                    *slot = Some(self.formula(operand));
                }
                self.over(formula, operands)
            }
        };
        self.visited.insert(formula, node);
        node
    }

    fn over(&mut self, formula: &Formula, operands: [Option<usize>; 2]) -> usize {
        let operation = match formula {
            Formula::Column(j) => Operation::Load(*j),
            Formula::Constant(value) => Operation::Constant(*value),
            Formula::Unary(operator, _) => Operation::Unary(*operator),
            Formula::Binary(operator, ..) => Operation::Binary(*operator),
            Formula::Is(condition, _) => Operation::Is(condition.clone()),
            Formula::Adjusted(adjustment, inner) => match *adjustment {
                Adjustment::Scale { low, high } => return self.scaled(operands[0], low, high),
                Adjustment::Fill(value) => Operation::Fill(value, inner.missing_with()),
                Adjustment::Impute(value) => Operation::Impute(value),
                Adjustment::Bound { low, high } => Operation::Bound(low, high),
            },
        };
        self.node(operation, operands)
    }

    fn scaled(&mut self, operand: Option<usize>, low: f64, high: f64) -> usize {
        let mut with = |operator, left, right| {
            let right = self.node(Operation::Constant(right), [None; 2]);
            self.node(Operation::Binary(operator), [left, Some(right)])
        };
        if (high - low).is_infinite() {
            let half = with(Binary::Times, operand, 0.5);
            return self.scaled(Some(half), low / 2.0, high / 2.0);
        }
        let shifted = with(Binary::Minus, operand, low);
        if high > low { with(Binary::Div, Some(shifted), high - low) } else { shifted }
    }

    fn node(&mut self, operation: Operation, operands: [Option<usize>; 2]) -> usize {
        *self.known.entry(Key(Node { operation, operands })).or_insert_with_key(|Key(node)| {
            self.nodes.push(node.clone());
            self.nodes.len() - 1
        })
    }
}

/// A node's numbers are finite, so its equality is total.
#[derive(PartialEq)]
struct Key(Node);

impl Eq for Key {}

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // Adding zero makes −0, which equals 0, hash like it.
        let bits = |value: f64| (value + 0.0).to_bits();
        self.0.operands.hash(state);
        match &self.0.operation {
            Operation::Load(j) => j.hash(state),
            Operation::Label(j, condition) => (j, condition.to_string()).hash(state),
            Operation::Unary(operator) => operator.hash(state),
            Operation::Binary(operator) => operator.hash(state),
            Operation::Constant(value)
            | Operation::Fill(value, _)
            | Operation::Impute(value)
            | Operation::Is(Condition::Number(value)) => bits(*value).hash(state),
            Operation::Bound(low, high) => (bits(*low), bits(*high)).hash(state),
            Operation::Is(_) => {}
        }
    }
}
