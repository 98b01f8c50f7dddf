//! The SQLite file that a GeoPackage or MBTiles is.

use std::path::Path;

use rusqlite::Connection;

use crate::Result;

/// An empty database with `schema`, in a transaction that the caller commits.
/// It is written once under a temporary name, and so needs no journal.
pub fn create(path: &Path, schema: &str) -> Result<Connection> {
    // SQLite would read a relative name that starts with "file:" as a URI.
    let database = Connection::open(std::path::absolute(path)?)?;
    database.execute_batch("PRAGMA page_size = 4096; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN")?;
    database.execute_batch(schema)?;
    Ok(database)
}
