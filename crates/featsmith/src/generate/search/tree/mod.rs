//! The search for formulas that help a tree. It grows one, most impure node first, and in each
//! node evolves a formula that splits clearly better than every column so far.

mod histogram;
mod oblique;

use rustc_hash::FxHashSet;

use self::histogram::{Cut, Node, Work};
use self::oblique::Terms;
use super::evolve::{Budget, Member, Population};
use super::finish::{Choice, UNCUT};
use super::gene::{Gene, Token};
use super::problem::Problem;
use super::screen::{self, Signal};
use super::variation::Variation;
use super::{seeds, tune};
use crate::formula::{Binary, Unary};
use crate::models::{Design, Spread};
use crate::supervision::Fold;
use crate::{Result, Target, random, simd};

/// A node with fewer rows is not searched.
const FEWEST_ROWS: usize = 20;

/// The formulas that help a tree, `room` at most.
pub(super) fn search(problem: &Problem, room: usize) -> Result<Vec<Choice>> {
    let mut smooth = Vec::new();
    if problem.supervision.target.class_count().is_none()
        && problem.settings.effort > 0.0
        && room > 0
    {
        // A smooth model sees a law, or a term of one, far more clearly than a few splits do.
        let outcome = super::linear::search(problem, 8)?;
        if outcome.is_law {
            return Ok(outcome.choices);
        }
        smooth.extend(
            outcome.choices.iter().map(|it| it.gene).filter(|_| tune!("t_smooth", 1.0) > 0.0),
        );
    }
    let mut grower = Grower {
        problem,
        smooth,
        columns: problem.base.clone(),
        choices: Vec::new(),
        convinced: false,
        top: Vec::new(),
        folds: fold_roles(problem)?,
    };
    let everything: Vec<usize> = (0..problem.rows()).collect();
    let whole = impurity(problem, &everything);
    let mut open = vec![(1.0_f64, 0, everything)];
    let visits = problem.scaled(tune!("t_nodes", 40.0)).max(room);
    for visit in 0..visits {
        problem.clock.context.report("searching", visit, visits)?;
        open.sort_by(|a, b| a.0.total_cmp(&b.0));
        let Some((share, depth, rows)) = open.pop() else { break };
        if grower.choices.len() == room || (visit > 0 && problem.clock.is_up()?) {
            break;
        }
        for rows in grower.visit(&rows, share, depth, visit)?.into_iter().flatten() {
            let share = impurity(problem, &rows) / whole;
            if rows.len() >= FEWEST_ROWS && share > tune!("t_open", 0.003) {
                open.push((share, depth + 1, rows));
            }
        }
    }
    // Prices let in a doubtful formula among real ones. If the tree is all doubt, all may be noise.
    Ok(if grower.convinced { grower.choices } else { Vec::new() })
}

/// The χ² by which a formula must beat the best column.
fn price(node: &Node, gene: &Gene) -> f64 {
    let space = &node.problem.space;
    let extra = space.description(gene) - space.pair_description() / 2.0;
    match (&node.quantity, node.depth) {
        // One good index serves a quantity throughout the tree; what seems to beat it lower down rarely does.
        (Some(_), 0) => tune!("t_root", 0.5) * extra,
        (Some(_), _) => tune!("t_alpha", 3.0) * extra,
        (None, _) => tune!("t_calpha", 0.3) * extra + tune!("t_node", 0.6) * gene.tokens().len() as f64,
    }
}

/// Of two formulas that gain about as much, the shorter is fitter, however large the gain.
fn brevity(node: &Node, gene: &Gene) -> f64 {
    let per_node = if node.quantity.is_some() { tune!("t_brev", 0.004) } else { tune!("t_cbrev", 0.007) };
    1.0 - per_node * gene.tokens().len() as f64
}

struct Grower<'a> {
    problem: &'a Problem<'a>,
    /// The base's columns, then those of the choices.
    columns: Design,
    choices: Vec<Choice>,
    /// The formulas that help a linear model, as terms for sums.
    smooth: Vec<Gene>,
    /// Whether any split was beyond what a search of noise could find.
    convinced: bool,
    /// The nodes nearest the root, with their splits.
    top: Vec<(Node<'a>, Cut)>,
    /// For each fold, which rows it learns from and which it tests.
    folds: Vec<[Vec<bool>; 2]>,
}

impl Grower<'_> {
    /// Searches one node, which holds `share` of the root's impurity, and splits it as CART would.
    fn visit(
        &mut self,
        rows: &[usize],
        share: f64,
        depth: usize,
        visit: usize,
    ) -> Result<Option<[Vec<usize>; 2]>> {
        let problem = self.problem;
        let sample = rows.len().min(problem.scaled(tune!("t_rows", 1500.0)).max(1000));
        let Some(mut node) = Node::new(problem, rows[..sample].to_vec()) else { return Ok(None) };
        let work = &mut Work::default();
        let mut cuts: Vec<Cut> = (0..self.columns.width())
            .map(|j| node.cut_column(self.columns.column(j), work))
            .collect();
        let incumbent = best_by(&cuts, |cut| cut.gain);
        node.incumbent = cuts[incumbent].gain;
        node.depth = depth;
        
        let mut chance = 2.0 * simd::ln(30.0 * cuts.len() as f64) + 2.0 * node.outputs as f64;

        node.cut_column(self.columns.column(incumbent), work);
        let to_beat = self.held_out_drop(&node, work) - if node.quantity.is_some() { tune!("t_rslack", 0.02) } else { tune!("t_slack", 0.01) } * node.impurity;
        let least = if node.quantity.is_some() {
            tune!("t_least", 0.002)
        } else {
            tune!("t_cleast", 0.0007)
        };
        let most_drop = cuts[best_by(&cuts, |cut| cut.drop)].drop;
        for Member { gene, score } in self.challengers(&node, &cuts, incumbent, visit)? {
            let mut values = problem.space.rows.values(&gene);
            values.iter_mut().filter(|it| it.is_infinite()).for_each(|it| *it = f64::NAN);
            Spread::of(&values, &problem.weights).inspect(|spread| spread.standardise(&mut values));
            let cut = node.cut_column(&values, work);
            let gain = share * match node.quantity {
 Some(_) => node.explained(cut) - node.explained(cuts[incumbent]),
 None => (cut.drop - most_drop) / node.impurity,
 };
            if gain > least
                && self.held_out_drop(&node, work) > to_beat
                && !self.spoils_the_top(&values, work)
            {
                self.convinced |= score.gain > chance + 2.0 * problem.space.description(&gene);
                self.columns.push(&values);
                self.choices.push(Choice { gene, cut: UNCUT, gain });
                cuts.push(cut);
                break;
            }
        }
        self.convinced |= cuts[incumbent].gain > 2.0 * chance;
        chance *= tune!("t_stop", 0.45);
        let column = best_by(&cuts, |cut| cut.drop);
        if cuts[column].gain < chance {
            return Ok(None);
        }
        let values = self.columns.column(column);
        let bin = node.cut_column(values, work).bin;
        let left = node.source.iter().zip(&work.bins).filter(|&(_, &it)| it <= bin);
        let threshold = left.map(|(&row, _)| values[row]).fold(f64::NEG_INFINITY, f64::max);
        if depth < tune!("t_top", 2.0) as usize && node.outputs > 2 {
            self.top.push((node, cuts[column]));
        }
        Ok(Some(<[_; 2]>::from(
            rows.iter().partition::<Vec<usize>, _>(|&&row| values[row] <= threshold),
        )))
    }

    /// Whether a learner would prefer these values near the root although they tell less there.
    /// The Gini index likes to peel off one class at a time, which starves a small tree of leaves.
    fn spoils_the_top(&self, values: &[f64], work: &mut Work) -> bool {
        self.top.iter().any(|(node, chosen)| {
            let cut = node.cut_column(values, work);
            cut.drop > chosen.drop * tune!("t_hij", 0.98) && cut.gain < 0.9 * chosen.gain
        })
    }

    /// The fittest formulas for `node` that beat the `incumbent` column by their price.
    fn challengers(
        &self,
        node: &Node,
        cuts: &[Cut],
        incumbent: usize,
        visit: usize,
    ) -> Result<Vec<Member>> {
        let (problem, space) = (self.problem, &self.problem.space);
        let work = &mut Work::default();
        let elders: Vec<Gene> = self.choices.iter().map(|it| it.gene).collect();
        let strength = |j: usize| (cuts[problem.operand_columns[j]].gain as f32, j);
        let strong =
            screen::best((0..space.leaves.len()).map(strength), tune!("t_strong", 6.0) as usize);
        let mut pairs: Vec<(Gene, Gene)> = screen::pairs(strong.len())
            .map(|(i, j)| (Gene::leaf(strong[i]), Gene::leaf(strong[j])))
            .collect();
        pairs.extend(
            self.interactions(node).into_iter().map(|(i, j)| (Gene::leaf(i), Gene::leaf(j))),
        );

        let mut start = Vec::new();
        let leaves = || space.leaves.iter().map(|it| it.gene);
        let terms = Terms::new(node, leaves())?;
        let cut = node.cut_column(self.columns.column(incumbent), work);
        for response in responses(node, cut, work, true) {
            pairs.extend(terms.sums(&response, tune!("t_starts", 2.0) as usize, &mut start)?);
        }
        for (a, b) in &pairs {
            start
                .extend([Binary::Plus, Binary::Minus].into_iter().filter_map(|it| a.binary(it, b)));
            a.leaves()
                .zip(b.leaves())
                .for_each(|(i, j)| seeds::of_two(&space.leaves[i], &space.leaves[j], &mut start));
        }
        let mut operands: Vec<usize> =
            pairs.iter().flat_map(|(a, b)| a.leaves().chain(b.leaves())).collect();
        operands.extend(strong.iter().copied().chain(if space.leaves.len() <= 32 {
            0..space.leaves.len()
        } else {
            0..0
        }));
        let variation = Variation { space, operands, oblique: true };
        let barred: FxHashSet<u64> = elders.iter().map(Gene::key).collect();
        let mut population = Population::new(node, &variation, start, &barred);
        let budget = Budget {
            brood: problem.scaled(tune!("t_brood", 100.0)),
            patience: problem.scaled(tune!("t_patience", 1.0)).max(1),
            generations: problem.scaled(tune!("t_gens", 6.0)),
            sweep_above: tune!("t_sweep", 2.0) / problem.settings.effort,
            enough: 0.999,
        };
        let stream = &mut random::stream(problem.settings.seed, "node", visit as u64);
        population.evolve(budget, &elders, stream, problem.clock)?;

        // Once more with the evolved formulas as terms, and aimed at the leader's own split.
        if let Some(cut) = population.members.first().and_then(|it| node.cut_gene(&it.gene, work))
            && tune!("t_again", 1.0) > 0.0
        {
            let responses = responses(node, cut, work, false);
            let mut extra: Vec<Gene> = population
                .members
                .iter()
                .map(|it| it.gene)
                .filter(|it| it.tokens().len() <= 5)
                .take(6)
                .collect();
            extra.extend(&self.smooth);
            let curves = strong.iter().filter(|&&j| space.leaves[j].profile.quantile(0.0) > 0.0);
            extra.extend(
                curves
                    .filter_map(|&j| Gene::leaf(j).unary(Unary::Log))
                    .filter(|_| tune!("t_logs", 1.0) > 0.0),
            );
            let (terms, mut sums) = (Terms::new(node, leaves().chain(extra))?, Vec::new());
            responses.iter().try_for_each(|it| {
                terms.sums(it, tune!("t_starts2", 3.0) as usize, &mut sums).map(drop)
            })?;
            population.admit(sums);
            population.evolve(budget, &elders, stream, problem.clock)?;
        }
        let plain = |it: Member| Member { gene: without_monotone_shell(it.gene), ..it };
        let worthy = |it: &Member| {
            it.score.fitness > 0.0 && space.admits(&it.gene) && !barred.contains(&it.gene.key())
        };
        Ok(population
            .finalists()
            .map(plain)
            .filter(worthy)
            .take(tune!("t_final", 4.0) as usize)
            .collect())
    }

    /// The pairs of operands that act together, whether or not either acts alone.
    fn interactions(&self, node: &Node) -> Vec<(usize, usize)> {
        let columns: Vec<&[f64]> =
            self.problem.operand_columns.iter().map(|&j| self.columns.column(j)).collect();
        let roots: Vec<f32> = node.weights.iter().map(|it| it.sqrt() as f32).collect();
        let scaled = |output| {
            node.residuals(output).iter().zip(&roots).map(|(&it, root)| it as f32 * root).collect()
        };
        let residuals: Vec<Vec<f32>> =
            (usize::from(node.outputs == 2)..node.outputs.min(4)).map(scaled).collect();
        let signals: Vec<Signal> = residuals
            .iter()
            .map(|residuals| Signal { rows: &node.source, roots: &roots, residuals })
            .collect();
        let scores = screen::pair_scores(&columns, &signals);
        screen::best(
            screen::pairs(columns.len()).map(|(i, j)| (scores[(j, i)], (i, j))),
            tune!("t_pairs", 8.0) as usize,
        )
    }

    /// After a cut in `work`: its fall in impurity on held-out rows, over all folds.
    fn held_out_drop(&self, node: &Node, work: &mut Work) -> f64 {
        self.folds
            .iter()
            .map(|[train, test]| node.held_out_drop(work, |row| train[row], |row| test[row]))
            .sum()
    }
}

/// What sums should predict: the quantity, or the classes on one side of `cut` and, if `singly`,
/// each of the largest classes.
fn responses(node: &Node, cut: Cut, work: &Work, singly: bool) -> Vec<Vec<f64>> {
    if node.outputs <= 2 {
        return vec![node.residuals(0)];
    }
    let sides = node.sides(cut, work);
    let mut sizes = vec![0.0; node.outputs];
    node.output_of_row
        .iter()
        .zip(&node.weights)
        .for_each(|(&class, &weight)| sizes[class] += weight as f32);
    let largest = screen::best(
        sizes.into_iter().zip(0..),
        if singly { tune!("t_singly", 3.0) as usize } else { 0 },
    );
    largest
        .into_iter()
        .map(|class| node.residuals(class))
        .chain([node.indicator(|class| sides[class])])
        .collect()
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

fn best_by(cuts: &[Cut], figure: impl Fn(&Cut) -> f64) -> usize {
    (1..cuts.len()).fold(0, |best, j| if figure(&cuts[j]) > figure(&cuts[best]) { j } else { best })
}

/// The weighted sum of squares of `rows` around their mean, in units that all nodes share.
fn impurity(problem: &Problem, rows: &[usize]) -> f64 {
    let weights = crate::supervision::pick(&problem.weights, rows);
    let total = simd::sum(&weights);
    match &problem.supervision.target {
        Target::Quantity(values) => {
            let (low, high) = simd::range(values);
            let spread = Spread::of(&crate::supervision::pick(values, rows), &weights);
            spread.map_or(0.0, |it| total * (it.deviation / (high - low)).powi(2))
        }
        Target::Classes { codes, labels } => {
            let mut sizes = vec![0.0; labels.len()];
            rows.iter()
                .zip(&weights)
                .for_each(|(&row, weight)| sizes[codes[row] as usize] += weight);
            total - simd::dot(&sizes, &sizes) / total
        }
    }
}

/// Of very many folds, as in leave-one-out, an even selection is used.
fn fold_roles(problem: &Problem) -> Result<Vec<[Vec<bool>; 2]>> {
    let marked = |rows: &Vec<usize>| {
        let mut marks = vec![false; problem.rows()];
        rows.iter().for_each(|&row| marks[row] = true);
        marks
    };
    let folds = problem.supervision.folds(problem.settings.seed)?;
    Ok(folds
        .iter()
        .step_by(folds.len().div_ceil(200))
        .map(|Fold { train, test }| [train, test].map(marked))
        .collect())
}
