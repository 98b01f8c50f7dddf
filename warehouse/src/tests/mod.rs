//! Tests of whole warehouses. They live in the crate because they put a simulated disk under it.

mod crashes;
mod damage;
mod fixtures;
mod histories;
mod machine;
mod model;
mod outages;
mod scale;
mod scenes;
mod simulated_disk;
