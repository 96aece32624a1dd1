//! A candidate formula as a short postfix string, cheap to copy, splice and hash.

use std::hash::Hasher;
use std::ops::Range;

use crate::Formula;
use crate::formula::{Binary, Unary};

/// The most nodes that a searched formula has.
pub const MAX_NODES: usize = 15;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Token {
    /// One of the search's operands.
    Leaf(usize),
    Constant(f64),
    Unary(Unary),
    Binary(Binary),
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Gene {
    tokens: [Token; MAX_NODES],
    len: usize,
}

impl Gene {
    pub fn leaf(operand: usize) -> Self {
        Self { tokens: [Token::Leaf(operand); MAX_NODES], len: 1 }
    }

    /// The parts one after another, unless that is too long.
    pub fn join(parts: &[&[Token]]) -> Option<Self> {
        let mut gene = Self { len: 0, ..Self::leaf(0) };
        // Token by token, since calls to copy such short runs took a tenth of a small search.
        for &token in parts.iter().copied().flatten() {
            *gene.tokens.get_mut(gene.len)? = token;
            gene.len += 1;
        }
        Some(gene)
    }

    pub fn tokens(&self) -> &[Token] {
        &self.tokens[..self.len]
    }

    pub fn unary(&self, operator: Unary) -> Option<Self> {
        Self::join(&[self.tokens(), &[Token::Unary(operator)]])
    }

    pub fn binary(&self, operator: Binary, right: &Self) -> Option<Self> {
        Self::join(&[self.tokens(), right.tokens(), &[Token::Binary(operator)]])
    }

    /// `operator` with a constant on its right.
    pub fn with(&self, operator: Binary, constant: f64) -> Option<Self> {
        Self::join(&[self.tokens(), &[Token::Constant(constant), Token::Binary(operator)]])
    }

    /// `operator` with a constant on its left.
    pub fn after(&self, constant: f64, operator: Binary) -> Option<Self> {
        Self::join(&[&[Token::Constant(constant)], self.tokens(), &[Token::Binary(operator)]])
    }

    /// The tokens of the subtree whose root is token `root`.
    pub fn span(&self, root: usize) -> Range<usize> {
        let (mut start, mut missing) = (root + 1, 1);
        while missing > 0 {
            start -= 1;
            missing += match self.tokens[start] {
                Token::Binary(_) => 1,
                Token::Unary(_) => 0,
                _ => -1,
            };
        }
        start..root + 1
    }

    pub fn subtree(&self, root: usize) -> Self {
        let span = self.span(root);
        let mut part = Self { len: span.len(), ..*self };
        part.tokens.copy_within(span, 0);
        part
    }

    /// The roots of the operands of token `root`.
    pub fn children(&self, root: usize) -> impl Iterator<Item = usize> + use<> {
        match self.tokens[root] {
            Token::Binary(_) => [Some(self.span(root - 1).start - 1), Some(root - 1)],
            Token::Unary(_) => [Some(root - 1), None],
            _ => [None, None],
        }
        .into_iter()
        .flatten()
    }

    /// This gene with `part` in place of the subtree at `root`.
    pub fn graft(&self, root: usize, part: &Self) -> Option<Self> {
        let span = self.span(root);
        Self::join(&[&self.tokens[..span.start], part.tokens(), &self.tokens()[span.end..]])
    }

    /// This gene with one token changed for another that takes as many operands.
    pub fn swap(mut self, at: usize, token: Token) -> Self {
        self.tokens[at] = token;
        self
    }

    pub fn leaves(&self) -> impl Iterator<Item = usize> + '_ {
        self.tokens().iter().filter_map(|token| match token {
            Token::Leaf(operand) => Some(*operand),
            _ => None,
        })
    }

    /// A hash that ignores the order of operands where it does not matter.
    pub fn key(&self) -> u64 {
        let mix = |parts: [u64; 3]| {
            let mut hasher = rustc_hash::FxHasher::default();
            parts.into_iter().for_each(|part| hasher.write_u64(part));
            let hash = hasher.finish();
            hash ^ (hash >> 29)
        };
        self.reduce(
            |token| match token {
                Token::Leaf(operand) => mix([1, operand as u64, 0]),
                Token::Constant(value) => mix([2, value.to_bits(), value.to_bits() >> 32]),
                _ => 0,
            },
            |operator, a| mix([3 + operator as u64, a, 0]),
            |operator, a, b| match operator.commutes() {
                true => mix([20 + operator as u64, a.min(b), a.max(b)]),
                false => mix([20 + operator as u64, a, b]),
            },
        )
    }

    /// The value in one row.
    pub fn value(&self, operand: impl Fn(usize) -> f64) -> f64 {
        let terminal = |token| match token {
            Token::Leaf(j) => operand(j),
            Token::Constant(value) => value,
            _ => f64::NAN,
        };
        self.reduce(terminal, Unary::of, Binary::of)
    }

    fn reduce<T: Copy + Default>(
        &self,
        terminal: impl Fn(Token) -> T,
        unary: impl Fn(Unary, T) -> T,
        binary: impl Fn(Binary, T, T) -> T,
    ) -> T {
        let (mut stack, mut top) = ([T::default(); MAX_NODES], 0);
        for &token in self.tokens() {
            (stack[top - arity(token)], top) = (
                match token {
                    Token::Unary(operator) => unary(operator, stack[top - 1]),
                    Token::Binary(operator) => binary(operator, stack[top - 2], stack[top - 1]),
                    _ => terminal(token),
                },
                top + 1 - arity(token),
            );
        }
        stack[0]
    }

    /// The formula whose columns are the search's operands.
    pub fn to_formula(self) -> Formula {
        fn build(gene: &Gene, root: usize) -> Formula {
            match gene.tokens[root] {
                Token::Leaf(operand) => Formula::Column(operand),
                Token::Constant(value) => Formula::Constant(value),
                Token::Unary(operator) => build(gene, root - 1).unary(operator),
                Token::Binary(operator) => build(gene, gene.span(root - 1).start - 1)
                    .binary(operator, build(gene, root - 1)),
            }
        }
        build(&self, self.len - 1)
    }

    pub fn from_formula(formula: &Formula) -> Option<Self> {
        match formula {
            Formula::Column(operand) => Some(Self::leaf(*operand)),
            Formula::Constant(value) => Self::join(&[&[Token::Constant(*value)]]),
            Formula::Unary(operator, a) => Self::from_formula(a)?.unary(*operator),
            Formula::Binary(operator, a, b) => {
                Self::from_formula(a)?.binary(*operator, &Self::from_formula(b)?)
            }
            _ => None,
        }
    }
}

pub(super) fn arity(token: Token) -> usize {
    match token {
        Token::Binary(_) => 2,
        Token::Unary(_) => 1,
        _ => 0,
    }
}
