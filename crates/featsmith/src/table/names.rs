//! Column names, and finding a column by its name.

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;

use crate::{Error, Result};

type Maker = Box<dyn FnOnce() -> Arc<[String]> + Send>;

/// Names that all differ. They may be made on first use, since those of all pairs take longer to
/// write than their cells do to compute.
#[derive(Debug, Clone)]
pub(crate) struct Names(Arc<LazyLock<Arc<[String]>, Maker>>);

impl Names {
    pub fn later(make: impl FnOnce() -> Arc<[String]> + Send + 'static) -> Self {
        Self(Arc::new(LazyLock::new(Box::new(make))))
    }

    pub fn get(&self) -> &Arc<[String]> {
        &self.0
    }
}

/// Finds columns by name.
#[derive(Debug)]
pub struct NameIndex<'n> {
    names: &'n [String],
    positions: FxHashMap<&'n str, usize>,
}

impl<'n> NameIndex<'n> {
    /// Indexes `names`, which must all differ.
    pub fn new(names: &'n [String]) -> Result<Self> {
        let mut positions = FxHashMap::with_capacity_and_hasher(names.len(), Default::default());
        for (j, name) in names.iter().enumerate() {
            if positions.insert(name.as_str(), j).is_some() {
                return Err(Error::Data(format!("two columns are named '{name}'; rename one")));
            }
        }
        Ok(Self { names, positions })
    }

    /// The position of `name`, or an error that suggests the nearest one.
    pub fn position(&self, name: &str) -> Result<usize> {
        self.positions.get(name).copied().ok_or_else(|| Error::unknown_column(name, self.names))
    }
}
