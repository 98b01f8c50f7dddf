//! Imports, indexes and searches place names.
//!
//! The gazetteer is one write-once SQLite database, attached to a warehouse commit. An import reads the previous one's
//! records, adds to them and writes a whole new database. Query text is folded into keys and never reaches SQL.
//!
//! Names pass through four folders, each of which uses only those before it:
//!
//! 1. `index/` builds the indexes from the records, and walks them.
//! 2. `database/` writes the records and indexes to the file, and reads them back.
//! 3. `import/` turns files into records, and writes a new database.
//! 4. `query/` answers searches by name and by position, behind [`Gazetteer`].
//!
//! A point is always `[longitude, latitude]`, in degrees of WGS 84.
//!
//! ```
//! use terra_gazetteer::{Filter, Gazetteer, Imagery, Import, Search};
//!
//! let folder = tempfile::tempdir()?;
//! let towns = folder.path().join("towns.csv");
//! std::fs::write(&towns, "name,state,population,lat,lon\nRockford,IA,844,43.052,-92.949")?;
//!
//! // With a warehouse, use `Import::commit` and `Gazetteer::of`.
//! let database = folder.path().join("gazetteer.sqlite");
//! Import { paths: &[towns], credit: None }.write(None, &database)?;
//! let gazetteer = Gazetteer::open(&database)?;
//!
//! let search = Search { text: "rokford, ia", near: None, limit: 1, home: None };
//! let places = gazetteer.search(&search, &Filter::default(), &Imagery::default())?;
//! assert_eq!(places[0].label, "Rockford, Iowa, United States");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod builtin_divisions;
mod coordinates;
mod database;
mod error;
mod gazetteer;
mod import;
mod index;
mod kind;
mod limits;
mod query;
mod records;
mod score;
mod sphere;
#[cfg(test)]
mod tests;
mod text;

pub use coordinates::{Axis, HomeSystem, parse_angle};
pub use database::ATTACHMENT;
pub use error::{DatabaseError, Error, FilePart, Rejection, RejectionCause};
pub use gazetteer::Gazetteer;
pub use import::{CommittedImport, FileFormat, FileReport, Import, Imported};
pub use kind::COORDINATES as COORDINATES_KIND;
pub use limits::MAX_QUERY_CHARS;
pub use query::{Filter, Footprints, Imagery, Place, ReverseOrder, ReverseSearch, Search};
pub use text::folded;
