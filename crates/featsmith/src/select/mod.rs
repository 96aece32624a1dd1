//! Selecting the best few columns.
