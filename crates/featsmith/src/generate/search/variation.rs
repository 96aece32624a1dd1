//! Making new formulas from old ones: crossover, mutation, and every small change in turn.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::constants::near;
use super::gene::{Gene, Token};
use super::seeds::minus;
use super::space::Space;
use crate::formula::Binary;
use crate::random::Stream;

const FEW_OPERANDS: usize = 32;
/// Rows that suggest a new constant.
const GLANCE_ROWS: usize = 12;

/// The moves of a constant, in units of how far it can sensibly move.
const STEPS: [f64; 8] = [-0.6, -0.25, -0.1, -0.04, 0.04, 0.1, 0.25, 0.6];

pub(super) struct Variation<'a> {
    pub space: &'a Space,
    /// The operands that may be brought in; one listed twice is drawn twice as often.
    pub operands: Vec<usize>,
    /// Whether to try weighted sums, which a tree cannot form for itself.
    pub oblique: bool,
}

impl<'a> Variation<'a> {
    /// Draws mostly the `promising` operands, and the others too if there are few.
    pub fn favouring(
        space: &'a Space,
        promising: impl Iterator<Item = usize>,
        oblique: bool,
    ) -> Self {
        let others = if space.leaves.len() <= FEW_OPERANDS { space.leaves.len() } else { 0 };
        Self { space, operands: promising.chain(0..others).collect(), oblique }
    }

    /// A subtree of `father` takes the place of one of `mother`'s, or is combined with it.
    pub fn crossover(&self, mother: &Gene, father: &Gene, stream: &mut Stream) -> Option<Gene> {
        let at = any_node(mother, stream);
        let gift = father.subtree(any_node(father, stream));
        match stream.random_bool(0.5) {
            true => mother.graft(at, &gift),
            false => mother.graft(at, &self.combine(&mother.subtree(at), &gift, stream)?),
        }
    }

    /// One random change to one subtree.
    pub fn mutate(&self, gene: &Gene, stream: &mut Stream) -> Option<Gene> {
        let at = any_node(gene, stream);
        let part = gene.subtree(at);
        let changed = match (gene.tokens()[at], stream.random_range(0..10)) {
            (Token::Constant(value), _) => {
                let step = self.constant_scale(gene, at, value)
                    * STEPS.choose(stream)?
                    * stream.random_range(0.7..1.4);
                return Some(gene.swap(at, Token::Constant(near(value + step, step / 3.0))));
            }
            (_, 0..4) => self.combine(&part, &self.leaf(stream)?, stream)?,
            (_, 4) => part.unary(*self.space.unary.choose(stream)?)?,
            (_, 5 | 6) => self.with_constant(&part, stream)?,
            (Token::Leaf(_), _) => self.leaf(stream)?,
            (Token::Binary(_), 7) => {
                return Some(gene.swap(at, Token::Binary(*self.space.binary.choose(stream)?)));
            }
            (Token::Unary(_), 7) => {
                return Some(gene.swap(at, Token::Unary(*self.space.unary.choose(stream)?)));
            }
            (_, 8) => self.random(1, stream)?,
            _ => gene.subtree(*gene.children(at).collect::<Vec<_>>().choose(stream)?),
        };
        gene.graft(at, &changed)
    }

    /// A random formula with up to `depth` levels of operators.
    pub fn random(&self, depth: usize, stream: &mut Stream) -> Option<Gene> {
        match (depth, stream.random_range(0..8)) {
            (0, _) | (1, 0..2) => self.leaf(stream),
            (_, 2) => self.random(depth - 1, stream)?.unary(*self.space.unary.choose(stream)?),
            _ => self.combine(
                &self.random(depth - 1, stream)?,
                &self.random(depth - 1, stream)?,
                stream,
            ),
        }
    }

    /// Every formula that one change with one operand makes of `gene`.
    pub fn neighbours(&self, gene: &Gene, out: &mut Vec<Gene>) {
        let mut operands = self.operands.clone();
        operands.sort_unstable();
        operands.dedup();
        for (at, &token) in gene.tokens().iter().enumerate() {
            let part = gene.subtree(at);
            let mut graft =
                |part: Option<Gene>| out.extend(part.and_then(|it| gene.graft(at, &it)));
            for leaf in operands.iter().map(|&j| Gene::leaf(j)) {
                graft(Some(leaf));
                for &operator in &self.space.binary {
                    if !matches!(operator, Binary::Min | Binary::Max) {
                        graft(part.binary(operator, &leaf));
                    }
                    if !operator.commutes() {
                        graft(leaf.binary(operator, &part));
                    }
                }
            }
            self.space.unary.iter().for_each(|&operator| graft(part.unary(operator)));

            graft(part.after(1.0, Binary::Div));
            graft(part.with(Binary::Plus, 1.0));
            match token {
                Token::Binary(_) => {
                    out.extend(self.space.binary.iter().map(|&it| gene.swap(at, Token::Binary(it))))
                }
                Token::Unary(_) => {
                    out.extend(self.space.unary.iter().map(|&it| gene.swap(at, Token::Unary(it))))
                }
                _ => {}
            }
        }
        self.retuned(gene, out);
        out.extend(Self::trimmed(gene));
    }

    /// `gene` with one operator, and any second operand of it, left out.
    pub fn trimmed(gene: &Gene) -> Vec<Gene> {
        let shortened = |at: usize| {
            gene.children(at).filter_map(move |child| gene.graft(at, &gene.subtree(child)))
        };
        (0..gene.tokens().len()).flat_map(shortened).collect()
    }

    /// `gene` with each constant moved up and down by steps of several sizes.
    pub fn retuned(&self, gene: &Gene, out: &mut Vec<Gene>) {
        for (at, &token) in gene.tokens().iter().enumerate() {
            let Token::Constant(value) = token else { continue };
            let scale = self.constant_scale(gene, at, value);
            for step in STEPS.map(|it| it * scale) {
                out.push(gene.swap(at, Token::Constant(near(value, step))));
                out.push(gene.swap(at, Token::Constant(near(value + step, step / 2.0))));
            }
        }
    }

    /// How far a constant can sensibly move: a factor by its own size, an offset by the spread of
    /// what it is applied to.
    fn constant_scale(&self, gene: &Gene, at: usize, value: f64) -> f64 {
        let parent =
            (at + 1..gene.tokens().len()).find(|&root| gene.children(root).any(|it| it == at));
        let sibling = parent
            .filter(|&root| {
                !matches!(gene.tokens()[root], Token::Binary(Binary::Times | Binary::Div))
            })
            .and_then(|root| gene.children(root).find(|&it| it != at));
        sibling.map_or(value.abs(), |it| {
            self.space.profile(&gene.subtree(it), GLANCE_ROWS).spread() / 2.0
        })
    }

    fn leaf(&self, stream: &mut Stream) -> Option<Gene> {
        self.operands.choose(stream).map(|&j| Gene::leaf(j))
    }

    fn combine(&self, a: &Gene, b: &Gene, stream: &mut Stream) -> Option<Gene> {
        if self.oblique && stream.random_bool(0.3) {
            let [wide, narrow] = [a, b].map(|it| self.space.profile(it, GLANCE_ROWS).spread());
            let weight = wide / narrow * stream.random_range(0.1..1.0);
            let operator = if stream.random_bool(0.5) { Binary::Plus } else { Binary::Minus };
            return a.binary(operator, &b.after(near(weight, weight / 4.0), Binary::Times)?);
        }
        let operator = *self.space.binary.choose(stream)?;
        if stream.random_bool(0.5) { a.binary(operator, b) } else { b.binary(operator, a) }
    }

    /// `part` bent at, or shifted by, a value that it takes.
    fn with_constant(&self, part: &Gene, stream: &mut Stream) -> Option<Gene> {
        let rows = &self.space.rows;
        let mut draw = || {
            let row = stream.random_range(0..rows.count);
            part.value(|j| rows.column(j)[row])
        };
        let value = draw();
        let value = near(value, (value - draw()).abs().max((value - draw()).abs()) / 10.0);
        match stream.random_range(0..7) {
            0 | 1 => part.with(Binary::Min, value),
            2 | 3 => part.with(Binary::Max, value),
            4 | 5 => minus(part, value),
            _ => minus(part, -value),
        }
    }
}

fn any_node(gene: &Gene, stream: &mut Stream) -> usize {
    stream.random_range(0..gene.tokens().len())
}
