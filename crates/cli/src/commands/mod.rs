//! One module for each subcommand.

pub mod augment;
pub mod filter;
pub mod search;
pub mod select;
