//! What can go wrong: an [`Error`] ends a query or an import, and a [`Rejection`] leaves out one row or file.

mod rejection;

use std::{io, path::PathBuf};

pub use rejection::{FilePart, Rejection, RejectionCause};

use crate::limits::{MAX_QUERY_CHARS, MAX_RECORDS};

/// The message of a failed import lists this many causes.
const MAX_CAUSES_SHOWN: usize = 10;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("a search is at most {MAX_QUERY_CHARS} characters long")]
    QueryTooLong,
    #[error("{path}: cannot read the gazetteer: {cause}")]
    Read { path: PathBuf, cause: DatabaseError },
    #[error("{path}: cannot write the new gazetteer: {cause}; set TMPDIR to a folder with more room")]
    Write { path: PathBuf, cause: DatabaseError },
    #[error("{path}: the gazetteer is in format {version}, which needs a newer Terra")]
    Version { path: PathBuf, version: u32 },
    #[error("no names could be imported:\n{}", list_causes(rejections))]
    NothingImported { rejections: Vec<Rejection> },
    #[error("none of the alternate names is of a place in the gazetteer; import GeoNames' places with them, or first")]
    AlternateNamesWithoutPlaces,
    #[error("the gazetteer holds at most {MAX_RECORDS} rows; import fewer files")]
    TooManyRecords,
    #[error(transparent)]
    Warehouse(#[from] terra_warehouse::Error),
    #[error(transparent)]
    Grid(#[from] terra_grid::Error),
    #[error(transparent)]
    Tile(#[from] terra_raster::Error),
}

/// Why the gazetteer's file could not be read or written.
#[derive(Debug, thiserror::Error)]
pub enum DatabaseError {
    #[error("damaged name index")]
    DamagedNameIndex,
    #[error("damaged index of regions")]
    DamagedDivisionIndex,
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
    #[error(transparent)]
    Pool(#[from] r2d2::Error),
    #[error(transparent)]
    Encoding(#[from] postcard::Error),
}

fn list_causes(rejections: &[Rejection]) -> String {
    if rejections.is_empty() {
        return "  there are no rows to import".to_owned();
    }
    let lines: Vec<String> = rejections.iter().take(MAX_CAUSES_SHOWN).map(|cause| format!("  {cause}")).collect();
    lines.join("\n")
}
