//! Arithmetic on every pair of columns, after Brett Kennedy's ArithmeticFeatures.

use serde::{Deserialize, Serialize};

use crate::formula::Adjustment;
use crate::memory::{readable_bytes, readable_count};
use crate::recipe::{Entry, MAX_OUTPUTS, PairOperation, Pairs, Step};
use crate::table::Numbers;
use crate::{Context, Error, Formula, Recipe, Result, Table, simd};

/// How to pair columns.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PairsSettings {
    /// Pair only the numeric columns with more than two distinct values, not all numeric ones.
    pub determine_numeric_features: bool,
    /// Scale each operand so that its training range is 0 to 1.
    pub scale_data: bool,
    /// What to do with each pair, in the order of the output.
    pub operators: Vec<PairOperation>,
    /// The value where an operation is undefined.
    pub fill_value: f64,
}

impl Default for PairsSettings {
    fn default() -> Self {
        use PairOperation::{Div, Minus, Plus, Times};
        Self {
            determine_numeric_features: true,
            scale_data: false,
            operators: vec![Plus, Times, Minus, Div],
            fill_value: 0.0,
        }
    }
}

impl PairsSettings {
    /// The recipe that gives the columns of `table`, then each operation on each pair.
    pub fn fit(&self, table: &Table, context: &Context) -> Result<Recipe> {
        let operands = table
            .numeric()
            .filter(|(_, numbers)| {
                !self.determine_numeric_features || numbers.has_more_values_than(2)
            })
            .map(|(j, numbers)| self.operand(j, numbers))
            .collect();
        let pairs = Pairs { operands, operations: self.operators.clone(), fill: self.fill_value };
        let width = pairs.width().saturating_add(table.width());
        if width > MAX_OUTPUTS {
            return Err(Error::TooLarge(format!(
                "all pairs of {} columns would make {} columns ({} for these {} rows), and the \
                 limit is {} columns; drop or select columns first, or search for the few useful formulas",
                readable_count(pairs.operands.len()),
                readable_count(width),
                readable_bytes(width as f64 * table.rows() as f64 * size_of::<f64>() as f64),
                readable_count(table.rows()),
                readable_count(MAX_OUTPUTS),
            )));
        }
        table.check_finite(context)?;
        Recipe::extending(table, [Entry::Pairs(pairs)], Step::new("pairs", self, false))
    }

    fn operand(&self, j: usize, numbers: &Numbers) -> Formula {
        let column = Formula::Column(j);
        match self.scale_data.then(|| simd::range(&numbers.to_vec())) {
            Some((low, high)) if low <= high => column.adjusted(Adjustment::Scale { low, high }),
            _ => column,
        }
    }
}
