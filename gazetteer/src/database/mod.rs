//! The gazetteer's file: one write-once SQLite database.
//!
//! The table `records` holds every imported row. The table `parts` holds the indexes as blobs, which are read when
//! first needed, so opening takes the same time at any size.

mod indexes;
mod read;
mod schema;
mod write;

pub use indexes::Indexes;
pub use read::{Database, PlaceDetails};
pub use write::write;

/// The name under which a commit holds the database.
pub const ATTACHMENT: &str = "gazetteer";
