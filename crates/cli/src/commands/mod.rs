//! One module for each subcommand.

pub mod apply;
pub mod augment;
pub mod filter;
pub mod fit;
pub mod pairs;
pub mod search;
pub mod select;
pub mod show;
