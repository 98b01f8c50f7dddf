//! Segments, commits, the catalog and their mirrors.
//!
//! Everything is a write-once file named by its hash, apart from one small head record that names the latest commit.
//! A reader holds a [`Snapshot`] of one commit, and checks every byte that it takes from disk. A writer stages a
//! [`Change`], which counts once two mirrors hold all of it and its head. `docs/format.md` describes the files.

mod catalog;
mod change;
mod error;
mod format;
mod layout;
mod location;
mod mirrors;
mod problem;
mod scene;
mod snapshot;
mod storage;
#[cfg(test)]
mod tests;
mod tile;
mod upkeep;
mod warehouse;

pub use catalog::scenes::{SceneQuery, SceneSummary};
pub use catalog::summary::{Theme, ThemeSummary, VintageSummary, ZoneSummary};
pub use change::{Attempt, Change, Committed, Overlap};
pub use error::{Error, Result};
pub use format::action::Action;
pub use format::commit::{CommitId, LogEntry, LoggedScene, Reject, Report};
pub use format::file::Digest;
pub use location::Location;
pub use problem::MirrorProblem;
pub use scene::{DatumShift, Opaque, Scene, SceneId};
pub use snapshot::{Attachment, Snapshot};
pub use tile::{Tile, TileId, TileSet};
pub use upkeep::background::Upkeep;
pub use upkeep::gc::Collected;
pub use upkeep::losses::Loss;
pub use upkeep::rebuild::{Rebuild, Rebuilt};
pub use upkeep::scrub::{ScrubProgress, Scrubbed};
pub use upkeep::status::{MirrorState, MirrorStatus, Status};
pub use upkeep::sync::Synced;
pub use upkeep::undo::Undone;
pub use warehouse::Warehouse;
