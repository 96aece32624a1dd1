//! Splitting rows for cross-validation.

use super::{Supervision, pick, renumber};
use crate::{Error, Result, random};

/// One split: rows to learn from and rows to judge by.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fold {
    /// Rows to learn from.
    pub train: Vec<usize>,
    /// Rows to judge by.
    pub test: Vec<usize>,
}

/// How to cross-validate.
#[derive(Debug, Clone, PartialEq)]
pub enum Cv {
    /// This many random folds, with classes spread evenly and groups kept whole. There are fewer
    /// where there are fewer rows or groups.
    Shuffled(usize),
    /// Folds that each learn from earlier times and are judged on the next stretch.
    Forward {
        /// The number of folds.
        folds: usize,
        /// Each row's time. Rows with equal times stay together.
        times: Vec<f64>,
    },
    /// The caller's own splits.
    Given(Vec<Fold>),
}

impl Cv {
    pub(super) fn check(&self, rows: usize) -> Result<()> {
        match self {
            Self::Shuffled(folds @ ..2) | Self::Forward { folds: folds @ ..2, .. } => {
                Err(Error::setting("cv", "at least 2 folds", folds))
            }
            Self::Forward { times, .. } if times.len() != rows => {
                Err(Error::Data(format!("there are {} times for {rows} rows", times.len())))
            }
            Self::Forward { times, .. } => match times.iter().position(|time| time.is_nan()) {
                Some(row) => Err(Error::Data(format!("the time is missing at row index {row}"))),
                None => Ok(()),
            },
            Self::Given(folds) => {
                let mut used = folds.iter().flat_map(|fold| fold.train.iter().chain(&fold.test));
                match used.find(|&&row| row >= rows) {
                    Some(row) => Err(Error::setting(
                        "cv",
                        format!("splits of {rows} rows"),
                        format!("row index {row}"),
                    )),
                    None => Ok(()),
                }
            }
            Self::Shuffled(_) => Ok(()),
        }
    }

    pub(super) fn take(&self, rows: &[usize], total: usize) -> Self {
        match self {
            Self::Shuffled(folds) => Self::Shuffled(*folds),
            Self::Forward { folds, times } => {
                Self::Forward { folds: *folds, times: pick(times, rows) }
            }
            Self::Given(folds) => {
                let mut places = vec![None; total];
                rows.iter().enumerate().for_each(|(place, &row)| places[row] = Some(place));
                let moved = |rows: &[usize]| rows.iter().filter_map(|&row| places[row]).collect();
                let moved =
                    |fold: &Fold| Fold { train: moved(&fold.train), test: moved(&fold.test) };
                Self::Given(folds.iter().map(moved).collect())
            }
        }
    }
}

impl Supervision {
    /// The splits; each has rows on both sides.
    pub fn folds(&self, seed: u64) -> Result<Vec<Fold>> {
        let mut folds = match &self.cv {
            Cv::Shuffled(count) => self.shuffled_folds((*count).min(self.rows()), seed),
            Cv::Forward { folds, times } => self.forward_folds((*folds).min(self.rows()), times),
            Cv::Given(folds) => folds.clone(),
        };
        folds.retain(|fold| !fold.train.is_empty() && !fold.test.is_empty());
        if folds.is_empty() {
            return Err(Error::Data(
                "cross-validation has no split with rows on both sides; \
                 it needs more rows, groups or different times"
                    .into(),
            ));
        }
        Ok(folds)
    }

    /// As [`Supervision::take`], for a step that makes folds of its own. The rows may hold none of
    /// the caller's splits or a single group, and then get shuffled folds.
    pub(crate) fn take_to_learn(&self, rows: &[usize]) -> Self {
        let mut taken = self.take(rows);
        if !matches!(taken.cv, Cv::Shuffled(_)) && taken.folds(0).is_err() {
            taken.cv = Cv::Shuffled(5);
        }
        taken.groups.take_if(|groups| groups.iter().all(|&it| it == groups[0]));
        taken
    }

    fn shuffled_folds(&self, count: usize, seed: u64) -> Vec<Fold> {
        let stream = &mut random::stream(seed, "folds", 0);
        let fold_of_row = match &self.groups {
            Some(groups) => self.deal_groups(groups, count, stream),
            None => {
                let mut order = random::permutation(self.rows(), stream);
                order.sort_by_key(|&row| self.target.stratum(row));
                let mut fold_of_row = vec![0; order.len()];
                order.iter().enumerate().for_each(|(turn, &row)| fold_of_row[row] = turn % count);
                fold_of_row
            }
        };
        let split = |fold| {
            // Without a branch, which would be mispredicted at every test row.
            let (mut train, mut test) = (vec![0; self.rows()], vec![0; self.rows()]);
            let mut tested = 0;
            for (row, &own) in fold_of_row.iter().enumerate() {
                (train[row - tested], test[tested]) = (row, row);
                tested += usize::from(own == fold);
            }
            train.truncate(self.rows() - tested);
            Fold { train, test: test[..tested].to_vec() }
        };
        (0..count).map(split).collect()
    }

    /// Gives each group, largest first, to the fold that has least of the group's classes.
    fn deal_groups(&self, groups: &[u32], count: usize, stream: &mut random::Stream) -> Vec<usize> {
        let (group_of_row, group_count) = renumber(groups);
        let classes = self.target.class_count().unwrap_or(1);
        let mut members = vec![Vec::new(); group_count];
        let mut class_sizes = vec![0.0; classes];
        for (row, &group) in group_of_row.iter().enumerate() {
            members[group].push(self.target.stratum(row));
            class_sizes[self.target.stratum(row)] += 1.0;
        }
        let mut order = random::permutation(group_count, stream);
        order.sort_by_key(|&group| std::cmp::Reverse(members[group].len()));
        let mut shares = vec![vec![0.0_f64; classes]; count];
        let mut sizes = vec![0; count];
        let mut fold_of_group = vec![0; group_count];
        for group in order {
            let crowding = |fold: usize| -> f64 {
                members[group].iter().map(|&class| shares[fold][class] / class_sizes[class]).sum()
            };
            let emptier = |&a: &usize, &b: &usize| {
                crowding(a).total_cmp(&crowding(b)).then(sizes[a].cmp(&sizes[b]))
            };
            let fold = (0..count).min_by(emptier).unwrap_or(0);
            members[group]
                .iter()
                .for_each(|&class| shares[fold][class] += 1.0 / class_sizes[class]);
            sizes[fold] += members[group].len();
            fold_of_group[group] = fold;
        }
        pick(&fold_of_group, &group_of_row)
    }

    fn forward_folds(&self, count: usize, times: &[f64]) -> Vec<Fold> {
        let mut sorted = times.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        let edge = |step: usize| sorted.get(step * sorted.len() / (count + 1)).copied();
        let before = |row: usize, edge: Option<f64>| edge.is_none_or(|edge| times[row] < edge);
        let split = |step| {
            let (mut train, mut test): (Vec<usize>, Vec<usize>) =
                (0..times.len()).partition(|&row| before(row, edge(step)));
            test.retain(|&row| before(row, edge(step + 1)));
            if let Some(groups) = &self.groups {
                let tested: rustc_hash::FxHashSet<u32> = pick(groups, &test).into_iter().collect();
                train.retain(|&row| !tested.contains(&groups[row]));
            }
            Fold { train, test }
        };
        (1..=count).map(split).collect()
    }
}
