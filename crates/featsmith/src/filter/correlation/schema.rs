//! Which columns of a table were correlated.

use serde::{Deserialize, Serialize};

use crate::recipe::Inputs;
use crate::{Error, Result, Table};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Schema {
    /// The names of all columns of the table.
    pub names: Vec<String>,
    named: bool,
    /// The positions of the numeric ones, ascending.
    pub columns: Vec<usize>,
}

impl Schema {
    pub fn of(table: &Table) -> Self {
        let columns = table.numeric().map(|(j, _)| j).collect();
        Self { names: table.names().to_vec(), named: table.is_named(), columns }
    }

    pub fn inputs(&self) -> Inputs {
        Inputs { names: self.names.as_slice().into(), named: self.named }
    }

    pub fn is_whole(&self) -> bool {
        self.columns.is_sorted_by(|a, b| a < b) && self.columns.last() < Some(&self.names.len())
    }

    /// Refuses a batch whose columns are not those of the earlier ones.
    pub fn check_same(&self, batch: &Self) -> Result<()> {
        let fault =
            |cause| Err(Error::Data(format!("batches must have the same columns: {cause}")));
        if let Some((a, b)) = self.names.iter().zip(&batch.names).find(|(a, b)| a != b) {
            return fault(format!("one has '{a}' where another has '{b}'"));
        }
        if self.names.len() != batch.names.len() {
            return fault(format!(
                "one has {} and another {}",
                self.names.len(),
                batch.names.len()
            ));
        }
        let is_numeric = |schema: &Self, j| schema.columns.binary_search(&j).is_ok();
        match (0..self.names.len()).find(|&j| is_numeric(self, j) != is_numeric(batch, j)) {
            Some(j) => {
                fault(format!("'{}' holds numbers in one and not in another", self.names[j]))
            }
            None => Ok(()),
        }
    }
}
