//! From a recipe's graph to guarded expressions.

use rustc_hash::FxHashMap;

use super::expression::{Expression, Function, all, case};
use super::{Arithmetic, guards};
use crate::formula::{Binary, Condition, Unary};
use crate::recipe::graph::{Graph, Node, Operation};

/// Deeper expressions get a stage of their own: SQLite's parser has room for 100 open symbols.
const MAX_DEPTH: usize = 8;

/// The values that get a column, each after those that it reads, and the outputs over them.
/// `passed` tells for each output which input it passes through; the others are the graph's.
pub(super) fn lower(
    graph: &Graph,
    passed: &[Option<usize>],
    arithmetic: Arithmetic,
) -> (Vec<Expression>, Vec<Expression>) {
    let mut uses = vec![0; graph.nodes.len()];
    let operands = graph.nodes.iter().flat_map(|node| node.operands.iter().flatten());
    operands.chain(&graph.outputs).for_each(|&node| uses[node] += 1);
    let mut lowering = Lowering { arithmetic, ..Lowering::default() };
    for (node, uses) in graph.nodes.iter().zip(uses) {
        let mut term = lowering.node(node);
        if uses > 1 || term.expression.depth() > MAX_DEPTH {
            term.expression = lowering.named(term.expression);
        }
        lowering.terms.push(term);
    }
    let mut computed = graph.outputs.iter();
    let output = |passed: &Option<usize>| match passed {
        Some(j) => Some(lowering.named(Expression::Input(*j))),
        None => Some(lowering.terms[*computed.next()?].expression.clone()),
    };
    let outputs = passed.iter().filter_map(output).collect();
    (lowering.values, outputs)
}

#[derive(Clone)]
struct Term {
    expression: Expression,
    /// Whether it is a finite number or null, never infinite or NaN.
    is_clean: bool,
}

#[derive(Default)]
struct Lowering {
    arithmetic: Arithmetic,
    values: Vec<Expression>,
    /// One for each node so far.
    terms: Vec<Term>,
    /// The value that holds each loaded input.
    loaded: FxHashMap<usize, Expression>,
}

impl Lowering {
    fn node(&mut self, node: &Node) -> Term {
        let nothing = || clean(Expression::Null);
        let [a, b] = node.operands.map(|it| it.map_or_else(nothing, |it| self.terms[it].clone()));
        match &node.operation {
            Operation::Load(j) => {
                let value = self.named(guards::finite(&Expression::Numbers(*j), f64::MAX));
                self.loaded.insert(*j, value.clone());
                clean(value)
            }
            Operation::Label(j, condition) => {
                let mut holds = Expression::Label(*j, condition.clone());
                if let Some(other) = condition.respelled() {
                    holds = holds.with(Function::Or, Expression::Label(*j, other));
                }
                clean(self.named(indicator(holds)))
            }
            Operation::Constant(value) => clean((*value).into()),
            Operation::Unary(operator) => self.unary(*operator, a),
            Operation::Binary(operator) => self.binary(*operator, a, b),
            Operation::Fill(value, sources) => clean(self.fill(a, *value, sources)),
            Operation::Impute(value) => clean(self.cleaned(a).with(Function::Coalesce, *value)),
            Operation::Bound(low, high) => {
                let a = self.named_clean(a);
                clean(case([(a.below(*low), (*low).into()), (a.above(*high), (*high).into())], a))
            }
            Operation::Is(Condition::Number(value)) => {
                clean(indicator(a.expression.with(Function::Equal, *value)))
            }
            Operation::Is(_) => {
                clean(case([(self.cleaned(a).apply(Function::Present), 0.0.into())], 1.0))
            }
        }
    }

    fn unary(&mut self, operator: Unary, a: Term) -> Term {
        if let Some(value) = a.constant() {
            return clean(operator.of(value).into());
        }
        let a = match operator {
            Unary::Negate => return Term { expression: a.expression.apply(Function::Negate), ..a },
            Unary::Abs => return Term { expression: a.expression.abs(), ..a },
            _ => Term { expression: self.named(a.expression), ..a },
        };
        match operator {
            Unary::Sqrt => clean(guards::sqrt(&a.expression)),
            Unary::Log => clean(guards::log(&a.expression)),
            Unary::Exp => clean(guards::exp(&a.expression)),
            _ => {
                let square = self.binary(Binary::Times, a.clone(), a.clone());
                if operator == Unary::Cube { self.binary(Binary::Times, square, a) } else { square }
            }
        }
    }

    fn binary(&mut self, operator: Binary, a: Term, b: Term) -> Term {
        match (a.constant(), b.constant()) {
            (Some(a), Some(b)) => return clean(operator.of(a, b).into()),
            (_, Some(0.0)) if operator == Binary::Div => return clean(Expression::Null),
            _ => {}
        }
        if self.arithmetic.traps || matches!(operator, Binary::Min | Binary::Max) {
            let (a, b) = (&self.named_clean(a), &self.named_clean(b));
            return clean(match operator {
                Binary::Plus => guards::trapped_sum(Function::Plus, a, b),
                Binary::Minus => guards::trapped_sum(Function::Minus, a, b),
                Binary::Times => guards::trapped_product(a, b),
                Binary::Div => guards::trapped_quotient(a, b),
                Binary::Min | Binary::Max => guards::extreme(operator, a, b),
            });
        }
        let expression = match operator {
            Binary::Plus => &a.expression + b.expression,
            Binary::Minus => &a.expression - b.expression,
            Binary::Times => &a.expression * b.expression,
            _ if b.constant().is_some() => &a.expression / b.expression,
            // An infinite divisor would turn an overflow into zero.
            _ => &a.expression / self.named_clean(b).apply(Function::NonZero),
        };
        Term { expression, is_clean: false }
    }

    fn fill(&mut self, a: Term, value: f64, sources: &[usize]) -> Expression {
        let present = |j| self.loaded[j].apply(Function::Present);
        let present: Vec<Expression> = sources.iter().map(present).collect();
        let value = Expression::from(value);
        let otherwise = all(&present).map_or_else(|| value.clone(), |all| value.only_if(all));
        let single = self.arithmetic.single_precision;
        if a.is_clean && !single {
            return a.expression.with(Function::Coalesce, otherwise);
        }
        let a = self.named(a.expression);
        let largest = if single { f32::MAX.into() } else { f64::MAX };
        case([(a.abs().at_most(largest), a)], otherwise)
    }

    /// The expression as something that may be repeated: a column, unless it is simple already.
    fn named(&mut self, expression: Expression) -> Expression {
        if expression.is_simple() {
            return expression;
        }
        self.values.push(expression);
        Expression::Value(self.values.len() - 1)
    }

    fn cleaned(&mut self, term: Term) -> Expression {
        match term.is_clean {
            true => term.expression,
            false => guards::finite(&self.named(term.expression), f64::MAX),
        }
    }

    fn named_clean(&mut self, term: Term) -> Expression {
        let expression = self.cleaned(term);
        self.named(expression)
    }
}

impl Term {
    fn constant(&self) -> Option<f64> {
        match self.expression {
            Expression::Number(value) => Some(value),
            Expression::Null => Some(f64::NAN),
            _ => None,
        }
    }
}

fn clean(expression: Expression) -> Term {
    Term { expression, is_clean: true }
}

fn indicator(condition: Expression) -> Expression {
    case([(condition, 1.0.into())], 0.0)
}
