//! From a table and the user's wishes to the problem that both selectors solve.

use std::ops::Range;

use super::model::Fit;
use super::problem::Problem;
use super::space::Space;
use super::unusable::{redundant, wild_rows};
use super::validate::Visit;
use crate::filter::booleans::{is_boolean, truth_values};
use crate::memory::readable_count;
use crate::table::Column;
use crate::{Context, Error, Result, Supervision, Table};

/// Least squares learns from at most this many rows and cells.
const MOST_ROWS: usize = 50_000;
const MOST_CELLS: usize = 10_000_000;
/// Logistic regression and estimators pay for each row at each subset, and get fewer.
const MOST_COSTLY_ROWS: usize = 10_000;
const MOST_ROWS_TIMES_CLASSES: usize = 30_000;
const FEWEST_SAMPLED_ROWS: usize = 2_000;
/// The largest automatic size, unless the user sets another.
const DEFAULT_MAX_FEATURES: usize = 100;

/// The settings that the selectors share.
pub(super) struct Wishes<'a> {
    pub n_features: Option<usize>,
    pub max_features: Option<usize>,
    pub min_gain: f64,
    pub protect: &'a [String],
    pub together: &'a [Vec<String>],
    pub sample_size: Option<usize>,
    pub resamples: usize,
    pub seed: u64,
}

pub(super) struct Setup {
    pub problem: Problem,
    pub space: Space,
    /// The number of columns to return, if the user gave one.
    pub size: Option<usize>,
    /// The sizes to try on the way to the largest.
    pub ladder: Vec<usize>,
    pub notes: Vec<String>,
}

impl Setup {
    /// Visits the fit of each size on the ladder, which `step` makes from the one before.
    pub fn climb(
        &self,
        mut fit: Fit,
        visit: Visit,
        mut step: impl FnMut(&Fit, usize) -> Result<Fit>,
    ) -> Result<()> {
        for &size in &self.ladder {
            fit = step(&fit, size)?;
            if !visit(&fit)? {
                break;
            }
        }
        Ok(())
    }
}

impl Wishes<'_> {
    pub fn set_up(
        &self,
        table: &Table,
        supervision: &Supervision,
        with_estimator: bool,
        context: &Context,
    ) -> Result<Setup> {
        self.check()?;
        supervision.check(table)?;
        let mut notes = Vec::new();
        let columns = candidates(table)?;
        let kept = places(table, &columns, self.protect, true)?;
        let sets = self.sets(table, &columns)?;

        let limit = self.row_limit(supervision, columns.len(), with_estimator);
        let (rows, usable) =
            (supervision.ordered_sample(limit, self.seed), supervision.usable_rows());
        if rows.len() < usable {
            let (taken, usable) = (readable_count(rows.len()), readable_count(usable));
            notes.push(format!("Learnt from a sample of {taken} of the {usable} rows."));
        }
        let mut problem = read(table, supervision, rows, columns)?;
        if problem.height() < table.rows() || problem.holds_infinity() {
            table.check_finite(context)?;
        }
        if let wild @ [first, ..] = &wild_rows(&problem)[..] {
            notes.push(format!(
                "Left out {} row(s), such as index {}, whose target lies so far out that each would \
                 outweigh all other rows.",
                wild.len(),
                problem.rows[*first]
            ));
            let tame = (0..problem.height()).filter(|at| wild.binary_search(at).is_err());
            let rows = tame.map(|at| problem.rows[at]).collect();
            problem = read(table, supervision, rows, problem.columns)?;
        }

        let width = problem.width();
        let size = self.n_features.map(|size| size.min(width));
        if let Some(asked) = self.n_features.filter(|&asked| asked > width) {
            notes.push(format!("{asked} columns were asked for, and there are only {width}."));
        }
        let space = Space::new(width, &kept, &sets, &redundant(&problem, &kept), size);
        let largest = match size {
            Some(size) if !space.allows(size) => return Err(impossible(&space, size)),
            Some(size) => size,
            None => self.max_features.unwrap_or(DEFAULT_MAX_FEATURES.min(problem.height() / 2)),
        };
        if self.max_features.is_some() && space.sizes().next() > Some(largest) {
            let rule = "large enough for the columns that must stay, or stay together";
            return Err(Error::setting("max_features", rule, largest));
        }
        Ok(Setup { ladder: space.ladder(largest), problem, space, size, notes })
    }

    fn check(&self) -> Result<()> {
        for (name, value, least) in [
            ("n_features", self.n_features, 1),
            ("max_features", self.max_features, 1),
            ("sample_size", self.sample_size, 10),
            ("n_resamples", Some(self.resamples).filter(|&count| count > 0), 2),
        ] {
            if let Some(value) = value.filter(|&value| value < least) {
                return Err(Error::setting(name, format!("at least {least}"), value));
            }
        }
        match (0.0..1.0).contains(&self.min_gain) {
            true => Ok(()),
            false => Err(Error::setting("min_gain", "at least 0 and below 1", self.min_gain)),
        }
    }

    fn sets(&self, table: &Table, columns: &[usize]) -> Result<Vec<Vec<usize>>> {
        let sets = self.together.iter().map(|names| places(table, columns, names, false));
        let sets: Vec<Vec<usize>> = sets.collect::<Result<_>>()?;
        let mut members = sets.concat();
        members.sort_unstable();
        match members.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(pair) => {
                let value = format!("'{}' twice", table.name(columns[pair[0]]));
                Err(Error::setting("together", "sets that share no column", value))
            }
            None => Ok(sets),
        }
    }

    fn row_limit(&self, supervision: &Supervision, width: usize, with_estimator: bool) -> usize {
        let by_model = match supervision.target.class_count() {
            Some(classes) => MOST_COSTLY_ROWS.min(MOST_ROWS_TIMES_CLASSES / classes.max(1)),
            None if with_estimator => MOST_COSTLY_ROWS,
            None => MOST_ROWS,
        };
        self.sample_size.unwrap_or(by_model.min(MOST_CELLS / width).max(FEWEST_SAMPLED_ROWS))
    }
}

/// The columns that can be chosen: numbers, and booleans, which dummies often are.
pub(super) fn candidates(table: &Table) -> Result<Vec<usize>> {
    let is_candidate = |&j: &usize| match &table.columns()[j] {
        Column::Numeric(_) => true,
        other => is_boolean(other),
    };
    let columns: Vec<usize> = (0..table.width()).filter(is_candidate).collect();
    match columns.is_empty() {
        true => Err(Error::Data("there is no numeric or boolean column to select from".into())),
        false => Ok(columns),
    }
}

/// The problem that some rows and candidate columns of `table` pose.
pub(super) fn read(
    table: &Table,
    supervision: &Supervision,
    rows: Vec<usize>,
    columns: Vec<usize>,
) -> Result<Problem> {
    let read = |j: usize, part: Range<usize>, out: &mut [f64]| match &table.columns()[columns[j]] {
        Column::Numeric(numbers) if rows.len() == table.rows() => numbers.read(part.start, out),
        Column::Numeric(numbers) => out.copy_from_slice(&numbers.gather(&rows[part])),
        Column::Categorical(categories) => {
            let values = truth_values(categories).unwrap_or_default();
            for (out, &row) in out.iter_mut().zip(&rows[part]) {
                *out = values.get(categories.codes[row] as usize).copied().unwrap_or(f64::NAN);
            }
        }
        Column::Opaque => out.fill(f64::NAN),
    };
    let known = supervision.take(&rows).with_copies_among(table, &rows);
    Problem::new(rows.clone(), columns.clone(), known, read)
}

/// The named columns' places among the candidates. Other columns pass through in any case, which
/// satisfies a wish that they be `kept`.
fn places(table: &Table, columns: &[usize], names: &[String], kept: bool) -> Result<Vec<usize>> {
    let place = |j: usize| match columns.binary_search(&j) {
        Ok(place) => Some(Ok(place)),
        Err(_) if kept => None,
        Err(_) => table.numbers(j).err().map(Err),
    };
    table.positions(names)?.into_iter().filter_map(place).collect()
}

fn impossible(space: &Space, size: usize) -> Error {
    let (below, above): (Vec<usize>, Vec<usize>) = space.sizes().partition(|&other| other < size);
    let nearest: Vec<_> =
        below.last().into_iter().chain(above.first()).map(usize::to_string).collect();
    let rule = format!(
        "a count that the columns which must stay, or stay together, can make, such as {}",
        nearest.join(" or ")
    );
    Error::setting("n_features", rule, size)
}
