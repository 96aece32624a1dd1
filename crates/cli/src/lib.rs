//! The `featsmith` command.

pub mod commands;
