//! Imports, indexes and searches place names.
//!
//! The gazetteer is one write-once SQLite database, attached to a warehouse commit. An import reads the previous one's
//! records, adds to them and writes a whole new database. Query text is folded into keys and never reaches SQL.

mod atlas;
mod coordinates;
mod database;
mod gazetteer;
mod imagery;
mod import;
mod index;
mod kind;
mod place;
mod records;
mod reverse;
mod search;
mod sphere;
#[cfg(test)]
mod tests;
mod text;

use std::path::PathBuf;

pub use gazetteer::Gazetteer;
pub use imagery::{Footprints, Imagery};
pub use import::{FileReport, Import, Imported};
pub use place::{Filter, Place};
pub use reverse::{Nearby, ReverseOrder, ReverseSearch};
pub use search::{LONGEST_QUERY, Search};

/// The name under which a commit holds the database.
pub const ATTACHMENT: &str = "gazetteer";

/// What to tell somebody who searches before any names are imported.
pub const HOW_TO_IMPORT: &str = "No place names are imported yet, so only coordinates can be found. Add a GeoNames, \
                                 GNIS, GeoJSON or CSV file with `terra places import FILE`.";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("a search is at most {LONGEST_QUERY} characters long")]
    QueryTooLong,
    #[error("{path}: cannot read the gazetteer: {cause}; `terra scrub` repairs it from the other mirrors")]
    Read { path: PathBuf, cause: Box<dyn std::error::Error + Send + Sync> },
    #[error("{path}: cannot write the new gazetteer: {cause}; set TMPDIR to a folder with more room")]
    Write { path: PathBuf, cause: Box<dyn std::error::Error + Send + Sync> },
    #[error("{path}: the gazetteer is in format {version}, which needs a newer Terra")]
    Version { path: PathBuf, version: u32 },
    #[error("no names could be imported:\n{}", causes.join("\n"))]
    NothingImported { causes: Vec<String> },
    #[error("the gazetteer holds at most {} rows; import fewer files", import::MOST_RECORDS)]
    TooManyRecords,
    #[error(transparent)]
    Warehouse(#[from] terra_warehouse::Error),
}
