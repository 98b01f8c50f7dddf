//! Tests of whole warehouses. They live in the crate because they put a simulated disk under it.

mod crashes;
mod faults;
mod fixtures;
mod scale;
mod scenes;
mod simulated_disk;
