//! Formulas compiled to a list of instructions that each work on a block of rows.
//!
//! Equal subexpressions are computed once, and a register is reused as soon as its value is dead,
//! so that a block stays in the cache however many formulas there are.

use super::graph::{Graph, Node, Operation};
use crate::Formula;
use crate::formula::Condition;

#[derive(Debug, Clone)]
pub(super) struct Instruction {
    pub operation: Operation,
    /// Present for a fill, whose `operation` may be the operator that it guards.
    pub fill: Option<Fill>,
    /// The registers of the operands, and of the result.
    pub operands: [Option<usize>; 2],
    pub register: usize,
    /// Whether a later instruction reads the result.
    pub is_read: bool,
    /// The output columns that the result goes to.
    pub stores: Vec<usize>,
}

#[derive(Debug, Clone)]
pub(super) struct Fill {
    pub value: f64,
    /// The inputs whose missing values stay missing, as places in [`Program::loaded`].
    pub sources: Vec<usize>,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Program {
    pub instructions: Vec<Instruction>,
    pub registers: usize,
    /// The columns that are read as numbers, ascending.
    pub loaded: Vec<usize>,
}

impl Program {
    /// Compiles formulas, each with the output column that it goes to.
    pub fn compile<'f>(outputs: impl IntoIterator<Item = (usize, &'f Formula)>) -> Self {
        let (columns, formulas): (Vec<usize>, Vec<&Formula>) = outputs.into_iter().unzip();
        let Graph { nodes, outputs } = Graph::new(formulas);
        let mut stores = vec![Vec::new(); nodes.len()];
        outputs.into_iter().zip(columns).for_each(|(at, j)| stores[at].push(j));
        let load =
            |node: &Node| if let Operation::Load(j) = node.operation { Some(j) } else { None };
        let mut loaded: Vec<usize> = nodes.iter().filter_map(load).collect();
        loaded.sort_unstable();

        let mut steps = fused(nodes, stores, &loaded);
        let mut last_use: Vec<usize> = (0..steps.len()).collect();
        for (at, step) in steps.iter().enumerate() {
            step.iter().flat_map(|it| it.operands).flatten().for_each(|it| last_use[it] = at);
        }
        let (mut register_of, mut registers, mut free) = (vec![0; steps.len()], 0, Vec::new());
        for (at, step) in steps.iter_mut().enumerate() {
            let Some(step) = step else { continue };
            register_of[at] = free.pop().unwrap_or(registers);
            registers = registers.max(register_of[at] + 1);
            (step.register, step.is_read) = (register_of[at], last_use[at] > at);
            for value in step.operands.into_iter().flatten().chain([at]) {
                if last_use[value] == at {
                    last_use[value] = usize::MAX;
                    free.push(register_of[value]);
                }
            }
            step.operands = step.operands.map(|it| Some(register_of[it?]));
        }
        Self { instructions: steps.into_iter().flatten().collect(), registers, loaded }
    }

    pub fn len(&self) -> usize {
        self.instructions.len()
    }

    /// The columns' worth of memory that a block works in: its registers and its inputs.
    pub fn footprint(&self) -> usize {
        self.registers + self.loaded.len()
    }

    /// The columns that are read as labels, with what is asked of them, in the order of use.
    pub fn labels(&self) -> impl Iterator<Item = (usize, &Condition)> {
        self.instructions.iter().filter_map(|it| match &it.operation {
            Operation::Label(j, condition) => Some((*j, condition)),
            _ => None,
        })
    }
}

/// An instruction for each node, with nodes in place of registers. An operator that only a fill
/// reads moves into that fill, which saves a pass over the block.
fn fused(nodes: Vec<Node>, stores: Vec<Vec<usize>>, loaded: &[usize]) -> Vec<Option<Instruction>> {
    let mut uses: Vec<usize> = stores.iter().map(Vec::len).collect();
    nodes.iter().flat_map(|node| node.operands).flatten().for_each(|operand| uses[operand] += 1);
    let is_operator = |it: &mut Instruction| {
        it.fill.is_none() && matches!(it.operation, Operation::Unary(_) | Operation::Binary(_))
    };
    let mut steps: Vec<Option<Instruction>> = Vec::with_capacity(nodes.len());
    for (Node { mut operation, mut operands }, stores) in nodes.into_iter().zip(stores) {
        let mut fill = None;
        if let Operation::Fill(value, columns) = &operation {
            let sources = columns.iter().filter_map(|j| loaded.binary_search(j).ok()).collect();
            fill = Some(Fill { value: *value, sources });
            let sole = operands[0].filter(|&operand| uses[operand] == 1);
            if let Some(inner) = sole.and_then(|operand| steps[operand].take_if(is_operator)) {
                (operation, operands) = (inner.operation, inner.operands);
            }
        }
        steps.push(Some(Instruction {
            operation,
            fill,
            operands,
            register: 0,
            is_read: false,
            stores,
        }));
    }
    steps
}
