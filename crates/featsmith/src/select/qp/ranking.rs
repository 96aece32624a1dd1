//! The order of the columns: by their weight, and by a linear model where weights cannot say.

use super::programme::Programme;
use super::{Dependence, QpSettings};
use crate::Result;
use crate::select::guide::Guide;
use crate::select::model::Fit;
use crate::select::space::Subset;

/// The most relevant column is compared with at most this many that rank ahead of it.
const RIVALS: usize = 8;
/// It goes first if its loss is below this share of theirs.
const CLEARLY_BETTER: f64 = 0.5;
/// Beyond this many columns, those without weight stay in the programme's order.
const MOST_STEPS: usize = 100;

pub(super) struct Ranking {
    /// All columns: those that must stay, then the rest from best to worst.
    pub order: Vec<usize>,
    /// How many lead whatever their weight.
    leading: usize,
    /// How many have their final place.
    settled: usize,
}

impl Ranking {
    pub fn new(
        programme: &Programme,
        kept: &[usize],
        settings: &QpSettings,
        guide: &Guide,
    ) -> Result<Self> {
        let others = programme.order.iter().filter(|j| !kept.contains(j));
        let order = Vec::from_iter(kept.iter().chain(others).copied());
        let mut ranking = Self { leading: kept.len(), settled: order.len(), order };
        if settings.alpha.is_none() {
            ranking.promote(programme.most_relevant, guide)?;
        }
        // A linear model would undo what mutual information was chosen for.
        if settings.relevance == Dependence::Correlation {
            ranking.settled = ranking.count_above(0.0, programme);
        }
        Ok(ranking)
    }

    /// A column that is nearly the target resembles every relevant column, and the programme can
    /// deny it any weight for that.
    fn promote(&mut self, column: usize, guide: &Guide) -> Result<()> {
        let place = self.order.iter().position(|&j| j == column).unwrap_or(0);
        if place > self.leading {
            let mut alone = [&self.order[..self.leading], &[column]].concat();
            alone.sort_unstable();
            let rivals = self.first(place.min(self.leading + RIVALS));
            if guide.fit(alone, None)?.loss < CLEARLY_BETTER * guide.fit(rivals, None)?.loss {
                self.order[self.leading..=place].rotate_right(1);
                self.leading += 1;
            }
        }
        Ok(())
    }

    /// Gives the first `size` columns their final places. The programme often weighs only a few,
    /// and the runners-up are their near copies; so each later place goes to the column that adds
    /// most to those before it. `known` is any fit to start from.
    pub fn settle(&mut self, size: usize, guide: &mut Guide, known: &Fit) -> Result<()> {
        let mut latest = None;
        while self.settled < size.min(MOST_STEPS) {
            let (before, nearby) = (self.first(self.settled), latest.as_ref().unwrap_or(known));
            if nearby.subset != before {
                latest = Some(guide.fit(before, Some(nearby))?);
            }
            let next = guide.additions(latest.as_ref().unwrap_or(known))?.first().copied();
            let rest = &mut self.order[self.settled..];
            let place = rest.iter().position(|&j| Some(j) == next).unwrap_or(0);
            rest[..=place].rotate_right(1);
            self.settled += 1;
        }
        Ok(())
    }

    pub fn first(&self, size: usize) -> Subset {
        let mut subset = self.order[..size].to_vec();
        subset.sort_unstable();
        subset
    }

    /// The number of columns that lead or weigh more than `threshold`; at least one.
    pub fn count_above(&self, threshold: f64, programme: &Programme) -> usize {
        let heavy =
            self.order[self.leading..].iter().filter(|&&j| programme.weights[j] > threshold);
        (self.leading + heavy.count()).max(1)
    }
}
