//! Names that an engine would confuse: PostgreSQL reads only 63 bytes, and the others ignore case.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Dialect;
use crate::{Error, Recipe, Result};

const POSTGRESQL_BYTES: usize = 63;

impl Recipe {
    /// The names of the outputs in SQL. They are the recipe's own, cut to PostgreSQL's 63 bytes, and
    /// with a suffix such as ` #2` where the engine could not tell two apart.
    pub fn sql_names(&self, dialect: Dialect) -> Result<Vec<String>> {
        let mut names = self.names()?;
        let mut taken = FxHashSet::default();
        // Columns that pass through have the first claim to their names.
        let mut order: Vec<usize> = (0..names.len()).collect();
        order.sort_by_cached_key(|&output| super::column(&self.output(output).0).is_none());
        order.retain(|&output| !taken.insert(dialect.identity(&names[output])));
        let mut last_suffix = FxHashMap::default();
        for output in order {
            let number = last_suffix.entry(dialect.identity(&names[output])).or_insert(1_usize);
            names[output] = loop {
                *number += 1;
                let name = dialect.fitted(&names[output], &format!(" #{number}"));
                if taken.insert(dialect.identity(&name)) {
                    break name;
                }
            };
        }
        Ok(names.iter().map(|name| dialect.fitted(name, "")).collect())
    }

    /// Refuses to read an input whose name the engine would take for that of another, since no table
    /// there can have both under these names, and the query would silently read the wrong one.
    pub(super) fn ensure_inputs_differ(&self, dialect: Dialect) -> Result<()> {
        // Spark can hold both; it then tells them apart or reports them as ambiguous.
        if dialect == Dialect::Spark {
            return Ok(());
        }
        let names = &self.inputs.names;
        let mut first = FxHashMap::default();
        for (j, name) in names.iter().enumerate() {
            let other = *first.entry(dialect.identity(name)).or_insert(j);
            let is_needed = |j| self.needed.binary_search(&j).is_ok();
            if other != j && (is_needed(j) || is_needed(other)) {
                return Err(Error::Recipe(format!(
                    "{dialect} cannot tell the columns '{}' and '{name}' apart; rename the recipe's \
                     inputs to the names that they have in the table",
                    names[other]
                )));
            }
        }
        Ok(())
    }
}

impl Dialect {
    /// What is equal for two names that the engine takes for the same.
    fn identity(self, name: &str) -> String {
        match self {
            Self::PostgreSql => self.fitted(name, ""),
            Self::Spark => name.to_lowercase(),
            Self::DuckDb | Self::Sqlite => name.to_ascii_lowercase(),
        }
    }

    /// As much of `name` as fits before `suffix`.
    fn fitted(self, name: &str, suffix: &str) -> String {
        let room =
            if self == Self::PostgreSql { POSTGRESQL_BYTES - suffix.len() } else { name.len() };
        format!("{}{suffix}", &name[..name.floor_char_boundary(room)])
    }
}
