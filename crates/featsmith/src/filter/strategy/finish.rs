//! The guarantee that every dropped column is correlated with one that is kept.

use super::{Judge, Reason, level};
use crate::Result;
use crate::filter::correlation::PANEL_ROWS;
use crate::filter::work;

impl Judge<'_> {
    /// Takes back, in the order given, each of `dropped` that no kept column is correlated with,
    /// and gives the others their reasons.
    pub(super) fn finish(&self, dropped: Vec<usize>) -> Result<Vec<Reason>> {
        let mut reasons = self.closest_among(&dropped, &self.all_but(&dropped))?;
        let orphans = dropped.iter().zip(&reasons).filter(|(_, reason)| reason.is_none());
        let mut restored = self.restore(&orphans.map(|(&j, _)| j).collect::<Vec<_>>())?;
        restored.sort_unstable();
        let rank = |reason: &Reason| (-level(reason.r.abs()), reason.partner);
        for (reason, other) in reasons.iter_mut().zip(self.closest_among(&dropped, &restored)?) {
            *reason = reason.take().into_iter().chain(other).min_by_key(rank);
        }
        let goes = |reason: &Reason| restored.binary_search(&reason.column).is_err();
        Ok(reasons.into_iter().flatten().filter(goes).collect())
    }

    /// Each of `orphans` that is not correlated with one taken before it.
    fn restore(&self, orphans: &[usize]) -> Result<Vec<usize>> {
        let mut restored = Vec::new();
        for panel in orphans.chunks(PANEL_ROWS) {
            let covered = self.closest_among(panel, &restored)?;
            let mut taken: Vec<usize> = Vec::new();
            self.correlations.each_row(panel, panel, self.context, |k, row| {
                if covered[k].is_none() && !taken.iter().any(|&other| row[other].abs() > self.cut) {
                    taken.push(k);
                }
            })?;
            restored.extend(taken.iter().map(|&k| panel[k]));
        }
        Ok(restored)
    }

    /// For each of `columns`, the first of the other `partners` that it is most correlated with.
    pub(super) fn closest_among(
        &self,
        columns: &[usize],
        partners: &[usize],
    ) -> Result<Vec<Option<Reason>>> {
        let closest = |members: &[usize]| {
            let mut reasons = Vec::with_capacity(members.len());
            self.correlations.each_row(members, partners, self.context, |k, row| {
                let column = members[k];
                let pairs = partners.iter().zip(row);
                let pairs = pairs.filter(|(j, r)| r.abs() > self.cut && **j != column);
                let closest = pairs.min_by_key(|(_, r)| -level(r.abs()));
                reasons.push(closest.map(|(&partner, &r)| Reason { column, partner, r }));
            })?;
            Ok(reasons)
        };
        // Computed rows are already shared among the threads.
        if self.correlations.held().is_none() {
            return closest(columns);
        }
        Ok(work::map(columns.chunks(64), closest)?.into_iter().flatten().collect())
    }

    /// The columns that are not in `dropped`, ascending.
    pub(super) fn all_but(&self, dropped: &[usize]) -> Vec<usize> {
        let mut stays = vec![true; self.correlations.width()];
        dropped.iter().for_each(|&j| stays[j] = false);
        (0..stays.len()).filter(|&j| stays[j]).collect()
    }
}
