//! Tests of whole warehouses. They live in the crate because they put a simulated disk under it.

mod backups;
mod crashes;
mod damage;
mod fixtures;
mod health;
mod histories;
mod machine;
mod model;
mod outages;
mod restores;
mod scale;
mod scenes;
mod simulated_disk;
mod stale;
mod undoing;
