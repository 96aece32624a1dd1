//! The search for formulas that help a tree. It grows one, most impure node first, and in each
//! node evolves a formula that splits clearly better than every column so far.

mod candidates;
mod histogram;
mod node;
mod oblique;
mod price;

use self::candidates::Candidates;
use self::histogram::{Cut, Work};
use self::node::Node;
use super::finish::{Choice, Outcome, ROOM, UNCUT};
use super::gene::Gene;
use super::problem::Problem;
use crate::models::{Design, Spread};
use crate::supervision::Fold;
use crate::{Result, Target, simd};

/// At the default effort: the most nodes searched, and the most rows read in each.
const VISITS: f64 = 40.0;
const NODE_ROWS: f64 = 2500.0;
/// A node with fewer rows, or a smaller share of the root's impurity, is not searched.
const FEWEST_ROWS: usize = 20;
const LEAST_SHARE: f64 = 0.003;
/// The most formulas to borrow from the linear search.
const SMOOTH_FORMULAS: usize = 8;
/// The levels whose splits later formulas must not spoil.
const GUARDED_LEVELS: usize = 2;

/// The formulas that help a tree, `room` at most.
pub(super) fn search(problem: &Problem, room: usize) -> Result<Outcome> {
    let mut smooth = Vec::new();
    if problem.supervision.target.class_count().is_none()
        && problem.settings.effort > 0.0
        && room > 0
    {
        // A smooth model sees a law, or a term of one, far more clearly than a few splits do.
        let outcome = super::linear::search(problem, SMOOTH_FORMULAS)?;
        if outcome.is_law {
            return Ok(outcome);
        }
        smooth.extend(outcome.choices.iter().map(|it| it.gene));
    }
    let (columns, folds) = (problem.base.clone(), fold_roles(problem)?);
    let mut grower = Grower {
        problem,
        smooth,
        columns,
        choices: Vec::new(),
        convincing: 0,
        several_columns_matter: false,
        top: Vec::new(),
        folds,
    };
    let mut open = vec![Branch { rows: (0..problem.rows()).collect(), depth: 0, share: 1.0 }];
    let whole = impurity(problem, &open[0].rows);
    let visits = problem.scaled(VISITS).max(room);
    for visit in 0..visits {
        problem.clock.context.report("searching", visit, visits)?;
        open.sort_by(|a, b| a.share.total_cmp(&b.share));
        let Some(branch) = open.pop() else { break };
        let mostly_doubtful = grower.choices.len() >= 8 + 8 * grower.convincing;
        if grower.choices.len() == room
            || mostly_doubtful
            || (visit > 0 && problem.clock.is_up()?)
        {
            break;
        }
        let child = |rows: Vec<usize>| Branch {
            share: impurity(problem, &rows) / whole,
            depth: branch.depth + 1,
            rows,
        };
        let children = grower.visit(&branch, visit)?.into_iter().map(child);
        open.extend(children.filter(|it| it.rows.len() >= FEWEST_ROWS && it.share > LEAST_SHARE));
    }
    // Prices let in a doubtful formula among real ones. If all are doubtful, all may be noise.
    grower.choices.retain(|_| grower.convincing > 0 || grower.several_columns_matter);
    Ok(Outcome { choices: grower.choices, is_law: false })
}

/// A node that waits to be searched.
struct Branch {
    rows: Vec<usize>,
    depth: usize,
    /// Its share of the root's impurity.
    share: f64,
}

struct Grower<'a> {
    problem: &'a Problem<'a>,
    /// The base's columns, then those of the choices.
    columns: Design,
    choices: Vec<Choice>,
    /// The formulas that help a linear model, as terms for sums.
    smooth: Vec<Gene>,
    /// How many choices beat the best column by more than a search of noise could.
    convincing: usize,
    /// If so, formulas that combine them are plausible even where none is convincing.
    several_columns_matter: bool,
    /// The nodes nearest the root, with their splits.
    top: Vec<(Node<'a>, Cut)>,
    /// For each fold, which rows it learns from and which it tests.
    folds: Vec<[Vec<bool>; 2]>,
}

impl Grower<'_> {
    /// Searches one node, and returns the rows of the children that CART would give it.
    fn visit(&mut self, branch: &Branch, visit: usize) -> Result<Vec<Vec<usize>>> {
        let sample = branch.rows.len().min(self.problem.scaled(NODE_ROWS).max(1000));
        let Some(mut node) = Node::new(self.problem, branch.rows[..sample].to_vec(), branch.depth)
        else {
            return Ok(Vec::new());
        };
        let work = &mut Work::default();
        let cut = |j: usize| node.cut_column(self.columns.column(j), work);
        let mut cuts: Vec<Cut> = (0..self.columns.width()).map(cut).collect();
        node.incumbent = cuts[best_by(&cuts, |cut| cut.gain)].gain;
        let chance = node.chance(cuts.len());
        if branch.depth == 0 {
            let telling = cuts.iter().filter(|cut| cut.gain > 1.3 * chance * node.tail_factor());
            self.several_columns_matter = telling.count() > 1;
        }
        if let Some((gene, cut)) = self.challenge(&node, &cuts, branch.share, visit)? {
            self.convincing += usize::from(node.is_convincing(&gene, cut));
            cuts.push(cut);
        }

        let column = best_by(&cuts, |cut| cut.drop);
        if cuts[column].gain < chance / 2.2 {
            return Ok(Vec::new());
        }
        let values = self.columns.column(column);
        let bin = node.cut_column(values, work).bin;
        let left = node.source.iter().zip(&work.bins).filter(|&(_, &it)| it <= bin);
        let threshold = left.map(|(&row, _)| values[row]).fold(f64::NEG_INFINITY, f64::max);
        if branch.depth < GUARDED_LEVELS && node.outputs > 2 {
            self.top.push((node, cuts[column]));
        }
        let (left, right) = branch.rows.iter().partition(|&&row| values[row] <= threshold);
        Ok(vec![left, right])
    }

    /// Adds the fittest formula that passes every check, and returns it with its split.
    fn challenge(
        &mut self,
        node: &Node,
        cuts: &[Cut],
        share: f64,
        visit: usize,
    ) -> Result<Option<(Gene, Cut)>> {
        let (problem, work) = (self.problem, &mut Work::default());
        let (incumbent, most_drop) =
            (best_by(cuts, |cut| cut.gain), cuts[best_by(cuts, |cut| cut.drop)].drop);
        let elders: Vec<Gene> = self.choices.iter().map(|it| it.gene).collect();
        let candidates =
            Candidates { node, columns: &self.columns, elders: &elders, smooth: &self.smooth };
        for gene in candidates.finalists(cuts, incumbent, visit)? {
            let mut values = problem.space.rows.values(&gene);
            super::evaluate::standardise_exactly(&mut values, &problem.weights);
            let cut = node.cut_column(&values, work);
            let gain = share
                * match node.quantity {
                    Some(_) => node.explained(cut) - node.explained(cuts[incumbent]),
                    None => (cut.drop - most_drop) / node.impurity,
                };
            let mut held_out =
                |values: &[f64]| self.held_out_drop(node, values, work) / node.impurity;
            if gain > node.least_gain()
                && held_out(&values) + node.held_out_slack()
                    > held_out(self.columns.column(incumbent))
                && !self.spoils_the_top(&values, work)
            {
                self.columns.push(&values);
                self.choices.push(Choice { gene, cut: UNCUT, room: ROOM, gain });
                return Ok(Some((gene, cut)));
            }
        }
        Ok(None)
    }

    /// Whether a learner would prefer these values near the root although they tell less there.
    /// The Gini index likes to peel off one class at a time, which starves a small tree of leaves.
    fn spoils_the_top(&self, values: &[f64], work: &mut Work) -> bool {
        self.top.iter().any(|(node, chosen)| {
            let cut = node.cut_column(values, work);
            cut.drop > 0.98 * chosen.drop && cut.gain < 0.9 * chosen.gain
        })
    }

    /// The fall in impurity of held-out rows under splits on `values`, over all folds.
    fn held_out_drop(&self, node: &Node, values: &[f64], work: &mut Work) -> f64 {
        node.cut_column(values, work);
        let of_fold = |[train, test]: &[Vec<bool>; 2]| {
            node.held_out_drop(work, |row| train[row], |row| test[row])
        };
        self.folds.iter().map(of_fold).sum()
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
