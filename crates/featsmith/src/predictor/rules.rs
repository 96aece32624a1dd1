//! A small tree in the columns' own units.

use crate::models::{Design, Split, Term, Tree, most_probable};
use crate::{Column, Context, Result, Table, Target};

/// What a tree knows of the rows that come this far, and what it asks of them next.
#[derive(Debug, Clone)]
pub struct Rule {
    /// The number of training rows: for each class, or in all.
    pub counts: Vec<usize>,
    /// Their mean or each class's share, by weight.
    pub value: Vec<f64>,
    /// `None` for a leaf.
    pub test: Option<Box<Test>>,
}

/// A question about one column.
#[derive(Debug, Clone)]
pub struct Test {
    /// The column, and for labels the level that is asked for.
    pub term: Term,
    /// For numbers: the roundest one in the middle of the gap between the branches.
    pub threshold: f64,
    /// The branch that missing numbers take, if any training row that came this far had one.
    pub missing: Option<usize>,
    /// For values up to the threshold, or without the level; then for the others.
    pub branches: [Rule; 2],
}

impl Rule {
    /// The number of training rows.
    pub fn rows(&self) -> usize {
        self.counts.iter().sum()
    }

    /// The class with the largest share.
    pub fn class(&self) -> usize {
        most_probable(self.value.len(), |class| self.value[class])
    }

    /// The tree without the tests that change no row's class.
    pub fn pruned(mut self) -> Self {
        let has_classes = self.value.len() > 1;
        self.test = self.test.and_then(|mut test| {
            test.branches = test.branches.map(Self::pruned);
            let [first, second] = &test.branches;
            let is_idle = first.test.is_none() && second.test.is_none();
            (!(has_classes && is_idle && first.class() == second.class())).then_some(test)
        });
        self
    }

    pub(super) fn leaf(&self, table: &Table, row: usize) -> &Self {
        let Some(test) = &self.test else { return self };
        let is_second = match &table.columns()[test.term.column] {
            Column::Categorical(labels) => labels.label(row) == test.term.level.as_deref(),
            Column::Numeric(numbers) if test.term.level.is_some() => numbers.get(row).is_nan(),
            Column::Numeric(numbers) if !numbers.get(row).is_nan() => {
                numbers.get(row) > test.threshold
            }
            _ => test.term.spread.mean > test.threshold,
        };
        test.branches[usize::from(is_second)].leaf(table, row)
    }
}

/// What a tree is grown on.
pub(super) struct Growth<'a> {
    pub table: &'a Table<'a>,
    pub terms: &'a [Term],
    pub design: &'a Design,
    pub target: &'a Target,
}

impl Growth<'_> {
    pub fn grow(&self, weights: &[f64], max_depth: usize, context: &Context) -> Result<Rule> {
        let tree = Tree::fit(self.design, self.target, weights, max_depth, context)?;
        Ok(self.rule(&tree, 0, (0..weights.len()).filter(|&row| weights[row] > 0.0).collect()))
    }

    /// The rule of the node that `rows` reach.
    fn rule(&self, tree: &Tree, node: usize, rows: Vec<usize>) -> Rule {
        let node = &tree.nodes[node];
        let mut counts = vec![0; node.value.len()];
        rows.iter().for_each(|&row| counts[self.target.stratum(row)] += 1);
        let test = |Split { column, threshold, children }| {
            let (term, values) = (self.terms[column - 1].clone(), self.design.column(column));
            let (below, above): (Vec<_>, Vec<_>) =
                rows.iter().partition(|&&row| values[row] <= threshold);
            let own_units = |&row: &usize| term.spread.mean + values[row] * term.spread.deviation;
            let threshold = roundest_between(
                below.iter().map(own_units).fold(f64::MIN, f64::max),
                above.iter().map(own_units).fold(f64::MAX, f64::min),
            );
            let numbers = self.table.numbers(term.column);
            let has_missing = term.level.is_none()
                && numbers.is_ok_and(|it| rows.iter().any(|&row| it.get(row).is_nan()));
            let missing = has_missing.then_some(usize::from(term.spread.mean > threshold));
            let branches = [self.rule(tree, children, below), self.rule(tree, children + 1, above)];
            Box::new(Test { term, threshold, missing, branches })
        };
        Rule { counts, value: node.value.clone(), test: node.split.map(test) }
    }
}

/// The number with the fewest digits in the middle half of a gap.
fn roundest_between(low: f64, high: f64) -> f64 {
    let (middle, reach) = (low / 2.0 + high / 2.0, high / 4.0 - low / 4.0);
    let rounded = (0..16).filter_map(|decimals| format!("{middle:.decimals$e}").parse().ok());
    [0.0].into_iter().chain(rounded).find(|it: &f64| (it - middle).abs() <= reach).unwrap_or(middle)
}
