//! Finding a file's columns by the names that a user or a recipe has for them.

use featsmith::Recipe;
use featsmith::recipe::Outputs;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::columns::loose;
use crate::error::quoted;
use crate::{ColumnInfo, Error, Kind, Result, Source, Usage};

pub(crate) struct Names {
    exact: FxHashMap<String, usize>,
    /// `None` where several columns share one.
    loose: FxHashMap<String, Option<usize>>,
}

impl Names {
    fn of(columns: &[ColumnInfo]) -> Self {
        let mut names = Self { exact: FxHashMap::default(), loose: FxHashMap::default() };
        for (j, column) in columns.iter().enumerate() {
            names.exact.insert(column.name.clone(), j);
            names.loose.entry(loose(&column.name)).and_modify(|it| *it = None).or_insert(Some(j));
        }
        names
    }
}

impl Source {
    fn names(&self) -> &Names {
        self.names.get_or_init(|| Names::of(&self.columns))
    }

    /// The column with this name, or else the only one that differs just in letter case or padding.
    pub fn find(&self, name: &str) -> Result<usize> {
        self.look_up(name).ok_or_else(|| {
            let names: Vec<&str> = self.columns.iter().map(|it| it.name.as_str()).collect();
            let error = featsmith::Error::unknown_column(name, &names);
            let mut message = format!("{}: {error}", self.file);
            if matches!(error, featsmith::Error::UnknownColumn { nearest: None, .. }) {
                let shown: Vec<String> = names.iter().take(12).map(|name| quoted(name)).collect();
                let more = if shown.len() < names.len() { ", …" } else { "" };
                message += &format!("; its columns are {}{more}", shown.join(", "));
                message += &format!(" ({})", self.facts.join(", "));
            }
            Error::Content(message)
        })
    }

    /// As [`Source::find`], for a column that need not be there.
    pub fn look_up(&self, name: &str) -> Option<usize> {
        self.names().exact.get(name).copied().or_else(|| *self.names().loose.get(&loose(name))?)
    }

    /// Finds the column for each input of `recipe`; all that it needs are there. Those that it
    /// computes with are read as numbers from now on, whatever they look like.
    pub fn bind(&mut self, recipe: &Recipe) -> Result<Vec<Option<usize>>> {
        let names = &recipe.inputs().names;
        let mut found: Vec<Option<usize>> =
            names.iter().map(|it| self.names().exact.get(it).copied()).collect();
        let mut taken: FxHashSet<usize> = found.iter().flatten().copied().collect();
        for (name, found) in names.iter().zip(&mut found).filter(|(_, found)| found.is_none()) {
            *found = self.look_up(name).filter(|&j| taken.insert(j));
        }
        if let Some(&absent) = recipe.needed().iter().find(|&&input| found[input].is_none()) {
            if recipe.inputs().named {
                self.find(&names[absent])?;
                return Err(Error::Content(format!(
                    "{}: there is no column {}",
                    self.file,
                    quoted(&names[absent])
                )));
            }
            found = self.by_position(names.len())?;
        }
        let computed = recipe.numeric_inputs(Outputs::Computed).iter();
        for j in computed.filter_map(|&input| found[input]) {
            let column = &mut self.columns[j];
            (column.declared, column.usage, column.remark) =
                (Some(Kind::Number), Usage::Numbers, None);
        }
        Ok(found)
    }

    fn by_position(&self, count: usize) -> Result<Vec<Option<usize>>> {
        let index =
            usize::from(self.columns[0].is_unnamed && self.columns[0].usage != Usage::Numbers);
        if self.columns.len() - index != count {
            return Err(Error::Content(format!(
                "the recipe was learnt without column names, so it takes exactly {count} columns by position, and {} has {}",
                self.file,
                self.columns.len() - index,
            )));
        }
        Ok((index..self.columns.len()).map(Some).collect())
    }
}
