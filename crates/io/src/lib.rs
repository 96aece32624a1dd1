//! Files to and from featsmith tables.
