//! Local search by likelihood. One linear or logistic fit predicts what every swap of columns would
//! gain, so the guide finds in one pass what scoring subset after subset would take thousands to.

mod expand;
mod outlook;
pub(super) mod partners;

use expand::Recent;
use outlook::{Move, Outlook};
use partners::Partners;

use super::correlations::{MOST_CORRELATED_COLUMNS, Symmetric};
use super::model::Fit;
use super::problem::Problem;
use super::space::{Space, Subset};
use crate::clock::Clock;
use crate::{Context, Result};

/// Computing all correlations at once costs as much as those of one column in this many, singly.
const BULK_DISCOUNT: usize = 12;
/// The moves of each kind that are tried before a subset counts as a local optimum.
const TRIES: usize = 2;
const MOST_MOVES: usize = 72;

pub(super) struct Guide<'a> {
    problem: &'a Problem,
    space: &'a Space,
    context: &'a Context,
    /// For a quantity target; without them, each column's are computed when it comes in.
    correlations: Option<&'a Symmetric>,
    recent: Recent,
    /// The last outlook, which the next size starts from when a descent ends on it.
    last: Option<Outlook<'a>>,
}

impl<'a> Guide<'a> {
    /// A guide that expects to bring in about `visits` different columns.
    pub fn new(
        problem: &'a Problem,
        space: &'a Space,
        visits: usize,
        context: &'a Context,
    ) -> Result<Self> {
        let in_bulk = problem.target().class_count().is_none()
            && problem.width() <= visits.saturating_mul(BULK_DISCOUNT).min(MOST_CORRELATED_COLUMNS);
        let correlations = in_bulk.then(|| problem.correlations(context)).transpose()?;
        Ok(Self { problem, space, context, correlations, recent: Recent::default(), last: None })
    }

    /// Fits `subset`, starting from the coefficients of a fit `nearby`.
    pub fn fit(&self, subset: Subset, nearby: Option<&Fit>) -> Result<Fit> {
        Fit::new(self.problem, subset, self.correlations, nearby, self.context)
    }

    /// The fit of the columns that must stay.
    pub fn start(&self) -> Result<Fit> {
        self.fit(self.space.kept().to_vec(), None)
    }

    /// Adds the most promising columns to reach `size`.
    pub fn grow(&mut self, fit: &Fit, size: usize) -> Result<Fit> {
        let subset = self.outlook(fit)?.subset(&Move::default(), size);
        self.fit(subset, Some(fit))
    }

    /// Forward selection up to `size`, or straight to it once time is up.
    pub fn forward(&mut self, size: usize, clock: &Clock) -> Result<Fit> {
        let mut fit = self.start()?;
        for (step, rung) in self.space.ladder(size).into_iter().enumerate() {
            if rung == size || step == 0 || !clock.is_up()? {
                fit = self.grow(&fit, rung)?;
            }
        }
        Ok(fit)
    }

    /// Swaps single columns, and `partners` where that fails, until the likelihood stops rising.
    pub fn descend(&mut self, mut fit: Fit, partners: &[Partners], clock: &Clock) -> Result<Fit> {
        for _ in 0..MOST_MOVES.min(2 * fit.subset.len() + 8) {
            if clock.is_up()? {
                break;
            }
            let mut better = self.first_better(&fit, |outlook| outlook.swaps(TRIES))?;
            if better.is_none() {
                better = self.first_better(&fit, |outlook| outlook.pairs(partners, TRIES))?;
            }
            match better {
                Some(better) => fit = better,
                None => break,
            }
        }
        Ok(fit)
    }

    fn first_better(
        &mut self,
        fit: &Fit,
        moves: impl Fn(&Outlook) -> Vec<Move>,
    ) -> Result<Option<Fit>> {
        let outlook = self.outlook(fit)?;
        let promising = moves(outlook).into_iter().filter(|step| step.gain > 0.0);
        for subset in Vec::from_iter(promising.map(|step| outlook.subset(&step, fit.subset.len())))
        {
            let next = self.fit(subset, Some(fit))?;
            if next.beats(fit) {
                return Ok(Some(next));
            }
        }
        Ok(None)
    }

    /// The `count` most promising subsets that are one swap away.
    pub fn neighbours(&mut self, fit: &Fit, count: usize) -> Result<Vec<Subset>> {
        let outlook = self.outlook(fit)?;
        Ok(outlook.swaps(count).iter().map(|step| outlook.subset(step, fit.subset.len())).collect())
    }

    /// The columns that promise most when added, best first.
    pub fn additions(&mut self, fit: &Fit) -> Result<Vec<usize>> {
        Ok(self.outlook(fit)?.additions.clone())
    }

    fn outlook(&mut self, fit: &Fit) -> Result<&Outlook<'a>> {
        let outlook = match self.last.take().filter(|last| last.subset == fit.subset) {
            Some(last) => last,
            None => Outlook::new(self.space, &fit.subset, self.expand(fit)?),
        };
        Ok(self.last.insert(outlook))
    }
}

/// Roughly the nanoseconds of one descent.
pub(super) fn descent_cost(problem: &Problem, size: usize) -> f64 {
    let (rows, width) = (problem.height(), problem.width());
    let step = match problem.target().class_count() {
        None if width <= MOST_CORRELATED_COLUMNS => width * size * (size + 40) / 16,
        None => width * (rows + size * (size + 40) / 4) / 4,
        Some(classes) => (width + 200) * rows * (size + 8) / 64 * (classes.max(2) - 1),
    };
    (step * MOST_MOVES.min(2 + size / 3)) as f64
}
