//! Proposing and evolving the formulas for one node.

use rustc_hash::FxHashSet;

use super::super::evolve::{Budget, Population};
use super::super::gene::{Gene, Token};
use super::super::screen::{self, Signal};
use super::super::seeds;
use super::super::variation::Variation;
use super::histogram::{Cut, Work};
use super::node::Node;
use super::oblique::Terms;
use crate::formula::Unary;
use crate::models::Design;
use crate::{Result, random};

/// How many of the columns that split best, and of the pairs that interact most, seed a node.
const STRONG_COLUMNS: usize = 6;
const INTERACTIONS: usize = 8;
/// Of many classes, this many of the largest each get sums of their own.
const SINGLED_OUT: usize = 3;
const FINALISTS: usize = 4;

pub(super) struct Candidates<'a> {
    pub node: &'a Node<'a>,
    pub columns: &'a Design,
    /// The formulas chosen so far.
    pub elders: &'a [Gene],
    pub smooth: &'a [Gene],
}

impl Candidates<'_> {
    /// The fittest formulas that beat the `incumbent` column by their price, given each column's cut.
    pub fn finalists(&self, cuts: &[Cut], incumbent: usize, visit: usize) -> Result<Vec<Gene>> {
        let (node, problem) = (self.node, self.node.problem);
        let (space, work) = (&problem.space, &mut Work::default());
        let strength = |j: usize| (cuts[problem.operand_columns[j]].gain as f32, j);
        let strong = screen::best((0..space.leaves.len()).map(strength), STRONG_COLUMNS);
        let mut pairs: Vec<_> =
            screen::pairs(strong.len()).map(|(i, j)| (strong[i], strong[j])).collect();
        pairs.extend(self.interactions());

        let mut start = Vec::new();
        let mut terms = Terms::new(node, space.leaves.iter().map(|it| it.gene))?;
        let cut = node.cut_column(self.columns.column(incumbent), work);
        for response in self.responses(cut, work, SINGLED_OUT) {
            let best = terms.sums(&response, 2, &mut start)?;
            pairs.extend(best.iter().flat_map(|(a, b)| a.leaves().zip(b.leaves())));
        }
        for (a, b) in pairs.iter().map(|&(i, j)| (&space.leaves[i], &space.leaves[j])) {
            seeds::sum_and_difference(a, b, &mut start);
            seeds::of_two(a, b, &mut start);
        }
        strong.iter().for_each(|&j| seeds::of_one(&space.leaves[j], &mut start));
        start.retain(can_help_a_tree);

        let promising = pairs.into_iter().flat_map(<[_; 2]>::from).chain(strong.iter().copied());
        let variation = Variation::favouring(space, promising, true);
        let barred: FxHashSet<u64> = self.elders.iter().map(Gene::key).collect();
        let mut population = Population::new(node, &variation, start, &barred);
        // Sums are near the best for a quantity from the start; boundaries gain from evolving longer.
        let depth = if node.quantity.is_some() { 1.0 } else { 2.0 };
        let budget = Budget {
            brood: problem.scaled(depth * 100.0),
            patience: problem.scaled(depth).max(1),
            generations: problem.scaled(depth * 6.0),
            sweep_above: 2.0 / problem.settings.effort,
            enough: 0.999,
        };
        let stream = &mut random::stream(problem.settings.seed, "node", visit as u64);
        population.evolve(budget, self.elders, stream, problem.clock)?;

        // Once more, with short formulas as further terms and aimed at the leader's own split.
        if let Some(cut) = population.members.first().and_then(|it| node.cut_gene(&it.gene, work)) {
            let short = population.genes().into_iter().filter(|it| it.tokens().len() <= 5).take(6);
            let positive = strong.iter().filter(|&&j| space.leaves[j].profile.quantile(0.0) > 0.0);
            let logarithms = positive.filter_map(|&j| Gene::leaf(j).unary(Unary::Log));
            terms.extend(short.chain(self.smooth.iter().copied()).chain(logarithms));
            let mut sums = Vec::new();
            for response in self.responses(cut, work, 0) {
                terms.sums(&response, 3, &mut sums)?;
            }
            population.admit(sums);
            population.evolve(budget, self.elders, stream, problem.clock)?;
        }
        let fit = population.finalists().filter(|it| it.score.fitness > 0.0);
        let usable =
            |it: &Gene| space.admits(it) && can_help_a_tree(it) && !barred.contains(&it.key());
        Ok(fit.map(|it| without_monotone_shell(it.gene)).filter(usable).take(FINALISTS).collect())
    }

    /// The pairs of operands that act together, whether or not either acts alone.
    fn interactions(&self) -> Vec<(usize, usize)> {
        let node = self.node;
        let columns: Vec<&[f64]> =
            node.problem.operand_columns.iter().map(|&j| self.columns.column(j)).collect();
        let roots: Vec<f32> = node.weights.iter().map(|it| it.sqrt() as f32).collect();
        let scaled = |output| {
            node.residuals(output).iter().zip(&roots).map(|(&it, root)| it as f32 * root).collect()
        };
        let residuals: Vec<Vec<f32>> =
            (usize::from(node.outputs == 2)..node.outputs.min(4)).map(scaled).collect();
        let signal = |residuals| Signal { rows: &node.source, roots: &roots, residuals };
        let signals: Vec<Signal> = residuals.iter().map(Vec::as_slice).map(signal).collect();
        let scores = screen::pair_scores(&columns, &signals);
        screen::best(
            screen::pairs(columns.len()).map(|(i, j)| (scores[(j, i)], (i, j))),
            INTERACTIONS,
        )
    }

    /// What sums should predict: the quantity, or the classes on one side of `cut` (the last one
    /// made in `work`) and each of the `largest` classes.
    fn responses(&self, cut: Cut, work: &Work, largest: usize) -> Vec<Vec<f64>> {
        let node = self.node;
        if node.outputs <= 2 {
            return vec![node.residuals(0)];
        }
        let sides = node.sides(cut, work);
        let mut sizes = vec![0.0; node.outputs];
        for (&class, &weight) in node.output_of_row.iter().zip(&node.weights) {
            sizes[class] += weight as f32;
        }
        let singly = screen::best(sizes.into_iter().zip(0..), largest).into_iter();
        singly
            .map(|class| node.residuals(class))
            .chain([node.indicator(|class| sides[class])])
            .collect()
    }
}

/// A function of one column tells a tree nothing new, unless it folds the column over.
fn can_help_a_tree(gene: &Gene) -> bool {
    let folds = matches!(
        gene.tokens(),
        [_, _, _, .., Token::Unary(Unary::Square)] | [.., Token::Unary(Unary::Abs)]
    );
    folds || gene.leaves().min() != gene.leaves().max()
}

/// A tree splits `log(f)` just as it splits `f`.
fn without_monotone_shell(gene: Gene) -> Gene {
    match gene.tokens() {
        [inner @ .., Token::Unary(Unary::Sqrt | Unary::Log | Unary::Exp | Unary::Cube)] => {
            without_monotone_shell(gene.subtree(inner.len() - 1))
        }
        _ => gene,
    }
}
