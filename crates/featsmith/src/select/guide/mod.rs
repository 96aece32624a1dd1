//! Local search by likelihood. One linear or logistic fit predicts what every swap of columns would
//! gain, so the guide finds in one pass what scoring subset after subset would take thousands to.

mod fit;
mod outlook;

pub(super) use fit::Fit;
use outlook::{Move, Outlook};
use rayon::prelude::*;

use super::problem::Problem;
use super::space::{Space, Subset};
use crate::clock::Clock;
use crate::linalg::Mat;
use crate::{Context, Result, Task};

/// Up to this width all correlations are computed.
pub(super) const MOST_CORRELATED_COLUMNS: usize = 2048;
/// In a wider table, a column's partners are sought among this many adjacent ones.
const WINDOW: usize = 256;
const PARTNERS: usize = 8;
const LEAST_PARTNER_CORRELATION: f64 = 0.5;
/// The moves of each kind that are tried before a subset counts as a local optimum.
const TRIES: usize = 2;

/// Two columns and their correlation.
type Partners = (usize, usize, f64);

pub(super) struct Guide<'a> {
    problem: &'a Problem,
    space: &'a Space,
    context: &'a Context,
    /// Each column's correlation with a quantity target.
    relevance: Vec<f64>,
    correlations: Option<&'a Mat<f64>>,
    /// Correlated pairs, whose difference can matter although neither does alone.
    partners: Vec<Partners>,
}

impl<'a> Guide<'a> {
    /// A guide that is quick to make, for adding a few columns.
    pub fn plain(problem: &'a Problem, space: &'a Space, context: &'a Context) -> Self {
        let relevance = match problem.target().task() {
            Task::Regression => problem.products(&problem.response),
            _ => Vec::new(),
        };
        Self { problem, space, context, relevance, correlations: None, partners: Vec::new() }
    }

    pub fn new(problem: &'a Problem, space: &'a Space, context: &'a Context) -> Result<Self> {
        let mut guide = Self::plain(problem, space, context);
        let all = Vec::from_iter(0..problem.width());
        if all.len() <= MOST_CORRELATED_COLUMNS {
            let correlations = problem.correlations(context)?;
            (guide.correlations, guide.partners) =
                (Some(correlations), partners(&all, correlations));
        } else {
            let within = |window| Ok(partners(window, &problem.correlations_of(window, context)?));
            guide.partners =
                all.par_chunks(WINDOW).map(within).collect::<Result<Vec<_>>>()?.concat();
        }
        Ok(guide)
    }

    /// The fit of the columns that must stay.
    pub fn start(&self) -> Result<Fit> {
        self.fit(self.space.kept().to_vec(), None)
    }

    /// Adds the most promising columns to reach `size`.
    pub fn grow(&self, fit: &Fit, size: usize) -> Result<Fit> {
        let subset = self.outlook(fit)?.subset(&Move::default(), size);
        self.fit(subset, Some(fit))
    }

    /// Forward selection through the sizes of `ladder`, or straight to the last once time is up.
    pub fn forward(&self, ladder: &[usize], clock: &Clock) -> Result<Fit> {
        let mut fit = self.start()?;
        for (step, &size) in ladder.iter().enumerate() {
            if step + 1 == ladder.len() || step == 0 || !clock.is_up()? {
                fit = self.grow(&fit, size)?;
            }
        }
        Ok(fit)
    }

    /// Swaps single columns, and pairs where that fails, until the likelihood stops rising.
    pub fn descend(&self, mut fit: Fit, clock: &Clock) -> Result<Fit> {
        for _ in 0..2 * fit.subset.len().min(32) + 8 {
            if clock.is_up()? {
                break;
            }
            let outlook = self.outlook(&fit)?;
            let mut better = self.first_better(&fit, &outlook, outlook.swaps(TRIES))?;
            if better.is_none() {
                better = self.first_better(&fit, &outlook, outlook.pairs(&self.partners, TRIES))?;
            }
            match better {
                Some(better) => fit = better,
                None => break,
            }
        }
        Ok(fit)
    }

    fn first_better(&self, fit: &Fit, outlook: &Outlook, moves: Vec<Move>) -> Result<Option<Fit>> {
        for step in moves.iter().filter(|step| step.gain > 0.0) {
            let next = self.fit(outlook.subset(step, fit.subset.len()), Some(fit))?;
            if next.beats(fit) {
                return Ok(Some(next));
            }
        }
        Ok(None)
    }

    /// The `count` most promising subsets that are one swap away.
    pub fn neighbours(&self, subset: &[usize], count: usize) -> Result<Vec<Subset>> {
        let outlook = self.outlook(&self.fit(subset.to_vec(), None)?)?;
        Ok(outlook.swaps(count).iter().map(|step| outlook.subset(step, subset.len())).collect())
    }

    /// The columns that promise most when added to `subset`, best first.
    pub fn additions(&self, subset: &[usize]) -> Result<Vec<usize>> {
        Ok(self.outlook(&self.fit(subset.to_vec(), None)?)?.additions)
    }

    /// Roughly the nanoseconds of one descent.
    pub fn descent_cost(&self, size: usize) -> f64 {
        let (rows, width) = (self.problem.height(), self.problem.width());
        let step = match self.problem.target().class_count() {
            None if self.correlations.is_some() => width * size * (size + 40) / 16,
            None => width * (rows + size) * (size + 8) / 16,
            Some(classes) => (width + 200) * rows * (size + 8) / 16 * (classes.max(2) - 1),
        };
        (step * (2 + size.min(64) / 3)) as f64
    }

    fn outlook(&self, fit: &Fit) -> Result<Outlook<'a>> {
        Ok(Outlook::new(self.space, &fit.subset, self.expand(fit)?))
    }
}

/// Each of `columns` with its most correlated few.
fn partners(columns: &[usize], correlations: &Mat<f64>) -> Vec<Partners> {
    let mut pairs = Vec::new();
    for j in 0..columns.len() {
        let r = correlations.col_as_slice(j);
        let is_close = |&i: &usize| r[i].abs() >= LEAST_PARTNER_CORRELATION && i != j;
        let mut close: Vec<usize> = (0..r.len()).filter(is_close).collect();
        if close.len() > PARTNERS {
            let closer = |&a: &usize, &b: &usize| r[b].abs().total_cmp(&r[a].abs()).then(a.cmp(&b));
            close.select_nth_unstable_by(PARTNERS, closer);
            close.truncate(PARTNERS);
        }
        pairs.extend(close.iter().map(|&i| (columns[i.min(j)], columns[i.max(j)], r[i])));
    }
    pairs.sort_unstable_by_key(|&(a, b, _)| (a, b));
    pairs.dedup_by_key(|&mut (a, b, _)| (a, b));
    pairs
}
