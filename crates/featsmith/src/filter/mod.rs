//! Dropping correlated columns.
