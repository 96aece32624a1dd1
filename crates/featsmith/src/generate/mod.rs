//! Steps that add formulas to a table.

mod pairs;

pub use pairs::PairsSettings;
