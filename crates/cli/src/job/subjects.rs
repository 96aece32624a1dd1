//! Finding a column of patients or samples when nobody passed `--group`.

use anyhow::Result;
use featsmith::subjects::{Subjects, is_name_of_subjects};
use featsmith::{Column, Target};
use featsmith_io::{ColumnInfo, Kind, Part, Usage};
use featsmith_report::wording;

use super::Job;
use crate::print;

/// What to do about such a column.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Seeking {
    Nothing,
    /// Only keep its numbers out of formulas and models, since the folds need no groups.
    Numbers,
    Groups,
}

impl Seeking {
    /// Whether to see if `column` says which subject a row belongs to.
    pub fn considers(self, column: &ColumnInfo) -> bool {
        let is_key = || column.kind == Kind::Whole && is_name_of_subjects(&column.name);
        match (self, column.usage) {
            (Self::Groups, Usage::Labels) => column.kind != Kind::Boolean,
            (Self::Groups, Usage::Numbers) => is_key(),
            (Self::Numbers, Usage::Numbers) => column.declared.is_none() && is_key(),
            _ => false,
        }
    }
}

impl Job {
    /// The subjects and their column in the file. `part` has the columns of the roles' request.
    pub(super) fn find_subjects(&self, part: &Part, target: &Target) -> Option<(usize, Subjects)> {
        let (source, requested) = (&self.source, self.roles.request(&self.source).columns);
        let candidates = requested.iter().zip(&part.columns).filter_map(|(&(j, _), it)| match it {
            Column::Categorical(labels) if self.roles.may_group(source, j) => {
                Some((source.columns()[j].name.as_str(), labels))
            }
            _ => None,
        });
        let share = part.rows.len() as f64 / (part.file_rows - part.without_target) as f64;
        let subjects = Subjects::among(candidates, target, share)?;
        Some((source.look_up(&subjects.column)?, subjects))
    }

    /// Makes column `j` no feature, unless [`Job::after`] computes with it, and says if it did.
    pub(super) fn set_apart(&mut self, j: usize) -> Result<bool> {
        if self.is_computed_with(j) {
            return Ok(false);
        }
        self.roles.set_apart(j, "--group");
        let after = self.after.take().map(|it| self.roles.follow(&it, &mut self.source));
        self.after = after.transpose()?;
        Ok(true)
    }

    fn is_computed_with(&self, j: usize) -> bool {
        let name = &self.source.columns()[j].name;
        self.after.as_ref().is_some_and(|after| {
            let input = after.inputs().names.iter().position(|it| it == name);
            input.is_some_and(|input| after.computes_with(input))
        })
    }

    /// Tells the user of the subjects in column `j`, and gives the groups that they make.
    pub(super) fn adopt(&mut self, j: usize, subjects: Subjects) -> Option<Vec<u32>> {
        let name = print::visible(&subjects.column);
        if self.roles.seeking == Seeking::Numbers {
            let count = print::count(subjects.count, "subject");
            print::note(format!(
                "'{name}' numbers {count}, so it is no feature. If it is a quantity, pass --numeric '{name}'"
            ));
            return None;
        }
        let feature = match self.is_computed_with(j) {
            true => "The --after recipe computes with it; learn that again with --exclude",
            false => "It is no feature",
        };
        print::note(format!(
            "{}. {feature}. To choose otherwise, pass --group COL or --no-group",
            print::visible(&wording::grouping(&subjects))
        ));
        self.roles.group = Some(j);
        Some(subjects.groups)
    }
}
