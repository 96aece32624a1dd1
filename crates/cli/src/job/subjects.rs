//! Grouping by a column of patients or samples when nobody passed `--group`.

use featsmith::subjects::{Subjects, is_name_of_subjects};
use featsmith::{Column, Target};
use featsmith_io::{Kind, Source, Usage};

use super::roles::Roles;

/// Whether column `j` could say which subject a row belongs to.
pub fn is_candidate(source: &Source, j: usize) -> bool {
    let column = &source.columns()[j];
    match column.usage {
        Usage::Labels => column.kind != Kind::Boolean,
        Usage::Numbers => column.kind == Kind::Whole && is_name_of_subjects(&column.name),
        Usage::Nothing => false,
    }
}

/// The subjects and their column in the file. `loaded` are the columns of the roles' request.
pub fn find(
    source: &Source,
    roles: &Roles,
    loaded: &[Column],
    target: &Target,
) -> Option<(usize, Subjects)> {
    let requested = roles.request(source).columns;
    let candidates = requested.iter().zip(loaded).filter_map(|(&(j, _), column)| match column {
        Column::Categorical(labels) if roles.may_group(source, j) => {
            Some((source.columns()[j].name.as_str(), labels))
        }
        _ => None,
    });
    let subjects = Subjects::among(candidates, target)?;
    Some((source.look_up(&subjects.column)?, subjects))
}
