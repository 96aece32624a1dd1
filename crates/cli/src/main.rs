//! The `featsmith` binary.

fn main() {}
