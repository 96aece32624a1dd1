//! The target, groups, times and weights, from the columns that follow the features.

use anyhow::{Context as _, Result, bail, ensure};
use featsmith::memory::readable_count;
use featsmith::supervision::{Cv, MAX_AUTOMATIC_CLASSES};
use featsmith::{Column, Supervision, Target, Task};

use super::Job;
use crate::print;

impl Job {
    /// `companions` are the columns that follow the features in the request.
    /// Class weights are not applied yet.
    pub(super) fn supervise(
        &self,
        companions: &[Column],
        lines: &[u64],
    ) -> Result<Option<Supervision>> {
        let mut companions = companions.iter();
        let mut next = |role: Option<usize>| role.and_then(|j| Some((j, companions.next()?)));
        let Some((j, target)) = next(self.roles.target) else {
            return Ok(None);
        };
        let mut supervision = Supervision::new(self.target(j, target)?);
        if let Some((_, Column::Categorical(groups))) = next(self.roles.group) {
            supervision.groups = Some(groups.codes.to_vec());
        }
        let numbers = |(j, column): (usize, &Column), least: f64, rule: &str| {
            let values = match column {
                Column::Categorical(dates) => self.source.times(dates, j, lines)?,
                Column::Numeric(numbers) => numbers.to_vec(),
                Column::Opaque => Vec::new(),
            };
            match values.iter().position(|&value| value.is_nan() || value < least) {
                Some(row) => bail!("{}: {rule}", self.source.place(lines[row], j)),
                None => Ok(values),
            }
        };
        let folds = self.supervision.folds();
        supervision.cv = match next(self.roles.time) {
            Some(time) => {
                Cv::Forward { folds, times: numbers(time, f64::MIN, "the time is missing")? }
            }
            None => Cv::Shuffled(folds),
        };
        let weights = next(self.roles.weight)
            .map(|it| numbers(it, 0.0, "a weight must be a number, and not negative"));
        supervision.weights = weights.transpose()?;
        if self.supervision.class_weight.is_some() {
            let has_classes = supervision.target.task() == Task::Classification;
            ensure!(has_classes, "--class-weight needs classes, and the target is a quantity");
        }
        Ok(Some(supervision))
    }

    fn target(&self, j: usize, column: &Column) -> Result<Target> {
        let (info, task) = (&self.source.columns()[j], self.supervision.task);
        let name = print::visible(&info.name);
        if let Column::Categorical(labels) = column
            && task != Task::Classification
            && (task == Task::Regression
                || labels.levels.len() > MAX_AUTOMATIC_CLASSES.max(labels.codes.len() / 3))
        {
            bail!(
                "the target '{name}' holds {}, with {} different values; pass --numeric '{name}' if it is a quantity, or --task classification",
                info.remark.as_deref().unwrap_or("text"),
                readable_count(labels.levels.len()),
            );
        }
        Target::from_column(column, task).with_context(|| format!("cannot predict '{name}'"))
    }
}
