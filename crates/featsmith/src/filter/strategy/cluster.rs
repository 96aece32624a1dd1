//! Keep one column of each cluster.

use super::{Judge, ROUNDING, add_strengths, compare, level, linkage, strength};
use crate::Result;

impl Judge<'_> {
    /// The clusters at the threshold, each ascending, in the order of their first columns.
    pub fn clusters(&self) -> Result<Vec<Vec<usize>>> {
        linkage::clusters(self.correlations, self.settings.linkage, self.cut, self.context)
    }

    /// The columns to drop, those with the best claim to come back first: representatives that
    /// were correlated with others, then the columns least like their representatives.
    pub(super) fn all_but_representatives(&self) -> Result<Vec<usize>> {
        let totals = self.totals()?;
        let mut members = Vec::new();
        for cluster in self.clusters()?.iter().filter(|cluster| cluster.len() > 1) {
            let chosen = self.representative(cluster, &totals)?;
            self.correlations.each_row(&[chosen], cluster, self.context, |_, row| {
                let others = cluster.iter().zip(row).filter(|(j, _)| **j != chosen);
                let free = others.filter(|(j, _)| !self.protected[**j]);
                members.extend(free.map(|(&j, &r)| (level(strength(r)), j)));
            })?;
        }
        members.sort_unstable();
        let members: Vec<usize> = members.into_iter().map(|(_, j)| j).collect();
        let steps = self.eliminate(&self.all_but(&members))?;
        Ok(steps.iter().rev().map(|step| step.column).chain(members).collect())
    }

    /// The member of most merit, then the medoid, then the least redundant: in a cluster of two,
    /// both are medoids.
    fn representative(&self, cluster: &[usize], totals: &[f64]) -> Result<usize> {
        let mut within = vec![0.0; cluster.len()];
        self.correlations.each_lower_row(cluster, &self.context.quiet(), |k, row| {
            within[k] = add_strengths(row, &mut within);
        })?;
        let best = (0..cluster.len()).min_by(|&a, &b| {
            let pair = [cluster[a], cluster[b]];
            (self.by_merit(pair[0], pair[1]))
                .then(compare(within[b], within[a], ROUNDING * cluster.len() as f64))
                .then_with(|| self.by_totals(pair, totals))
        });
        Ok(cluster[best.unwrap_or(0)])
    }
}
