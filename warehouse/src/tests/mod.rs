//! Tests of whole warehouses. They live in the crate because they put a simulated disk under it.

mod crashes;
mod fixtures;
mod simulated_disk;
