//! The rule of R's `recipes::step_corr`.

use super::{Judge, Reason};
use crate::Result;

impl Judge<'_> {
    /// Flags the member of every correlated pair with the higher mean strength, the earlier one
    /// on a tie. A reason names a dropped partner only where no kept one is correlated.
    pub(super) fn step_corr(&self) -> Result<Vec<Reason>> {
        let (all, totals) = (self.all(), self.totals()?);
        let mut flagged = vec![false; all.len()];
        self.correlations.each_lower_row(&all, self.context, |later, row| {
            for (earlier, _) in row.iter().enumerate().filter(|(_, r)| r.abs() > self.cut) {
                let pair = [earlier, later];
                if !(flagged[earlier] && flagged[later]) {
                    let order =
                        (self.by_merit(earlier, later)).then_with(|| self.by_totals(pair, &totals));
                    let loser = pair[usize::from(order.is_lt())];
                    flagged[loser] = !self.protected[loser];
                }
            }
        })?;
        let (dropped, kept): (Vec<usize>, Vec<usize>) = all.iter().partition(|&&j| flagged[j]);
        let reasons = self.closest_among(&dropped, &kept)?;
        let orphans = dropped.iter().zip(&reasons).filter(|(_, reason)| reason.is_none());
        let others = self.closest_among(&orphans.map(|(&j, _)| j).collect::<Vec<_>>(), &dropped)?;
        Ok(reasons.into_iter().chain(others).flatten().collect())
    }
}
