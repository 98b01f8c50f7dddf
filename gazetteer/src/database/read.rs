//! Reads the rows and blobs of a database, through a pool of connections.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use bytemuck::Pod;
use r2d2::ManageConnection;
use r2d2_sqlite::SqliteConnectionManager;
use rusqlite::{Connection, OpenFlags, Row};
use serde::de::DeserializeOwned;

use super::schema::{Contents, FORMAT_VERSION, part};
use crate::{
    error::{DatabaseError, Error},
    index::{Divisions, KdTree, NamePartition, trie::Trie},
    records::{Address, NAME_TERMINATOR, Record, Records},
};

/// A query holds a connection only while it reads its few results, so these serve many more threads.
const MAX_CONNECTIONS: u32 = 16;
/// Kept open, so that a query seldom waits for one to be made.
const MIN_IDLE_CONNECTIONS: u32 = 2;
/// A query that waits this long for a connection fails.
const CONNECTION_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Database {
    path: PathBuf,
    pool: r2d2::Pool<SqliteConnectionManager>,
}

/// What a result shows that is not in its posting.
pub struct PlaceDetails {
    pub dataset: usize,
    pub id: String,
    pub name: String,
    /// Zero where unknown.
    pub population: u32,
    /// Its name and area do not tell it from another place, so its label needs a landmark.
    pub is_ambiguous: bool,
}

impl Database {
    pub fn open(path: &Path) -> Result<Self, Error> {
        // The file never changes, so SQLite need not lock it or look for a journal before each statement.
        let escaped: String = path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let manager = SqliteConnectionManager::file(format!("file:{escaped}?immutable=1")).with_flags(flags);

        // The pool would retry a missing file until its timeout, so the first read goes without it.
        let version = format_version(&manager).map_err(|cause| Error::Read { path: path.to_owned(), cause })?;
        if version != FORMAT_VERSION {
            return Err(Error::Version { path: path.to_owned(), version });
        }
        let pool = r2d2::Pool::builder()
            .max_size(MAX_CONNECTIONS)
            .min_idle(Some(MIN_IDLE_CONNECTIONS))
            .max_lifetime(None)
            .idle_timeout(None)
            .test_on_check_out(false)
            .connection_timeout(CONNECTION_TIMEOUT)
            .build_unchecked(manager);
        Ok(Self { path: path.to_owned(), pool })
    }

    pub(super) fn error(&self, cause: DatabaseError) -> Error {
        Error::Read { path: self.path.clone(), cause }
    }

    fn read<T>(&self, read: impl FnOnce(&Connection) -> Result<T, DatabaseError>) -> Result<T, Error> {
        let connection = self.pool.get().map_err(|cause| self.error(cause.into()))?;
        read(&connection).map_err(|cause| self.error(cause))
    }

    pub(super) fn contents(&self) -> Result<Contents, Error> {
        self.read(|connection| read_encoded(connection, part::CONTENTS))
    }

    pub(super) fn divisions(&self) -> Result<Divisions, Error> {
        self.read(|connection| read_encoded(connection, part::DIVISIONS))
    }

    pub(super) fn kd_tree(&self) -> Result<KdTree, Error> {
        self.read(|connection| {
            let nodes = read_array(connection, part::TREE_NODES)?;
            let postings = read_array(connection, part::TREE_POSTINGS)?;
            Ok(KdTree { nodes, postings })
        })
    }

    pub(super) fn name_partition(&self, first_byte: u8) -> Result<NamePartition, Error> {
        self.read(|connection| {
            let keys = read_array(connection, &part::name_keys(first_byte))?;
            let postings = read_array(connection, &part::name_postings(first_byte))?;
            NamePartition::decode(keys, postings).ok_or(DatabaseError::DamagedNameIndex)
        })
    }

    /// This trie has no postings.
    pub(super) fn reversed_keys(&self) -> Result<Trie, Error> {
        self.read(|connection| {
            let keys = read_array(connection, part::REVERSED_KEYS)?;
            Trie::decode(keys, 0).ok_or(DatabaseError::DamagedNameIndex)
        })
    }

    /// The details of each place number, in the same order.
    pub fn details(&self, places: impl IntoIterator<Item = u32>) -> Result<Vec<PlaceDetails>, Error> {
        self.read(|connection| {
            let mut select = connection.prepare_cached(
                "SELECT source, id, name, merged_population, ambiguous FROM records WHERE number = ?",
            )?;
            let mut details = Vec::new();
            for place in places {
                details.push(select.query_row([place], details_of_row)?);
            }
            Ok(details)
        })
    }

    /// A place's name, and its other names.
    pub fn names(&self, place: u32) -> Result<Vec<String>, Error> {
        self.read(|connection| {
            let mut select =
                connection.prepare_cached("SELECT name, alternates, translations FROM records WHERE number = ?")?;
            let lists: [String; 3] = select.query_row([place], |row| Ok([row.get(0)?, row.get(1)?, row.get(2)?]))?;
            Ok(lists.iter().flat_map(|list| list.split_terminator(NAME_TERMINATOR)).map(str::to_owned).collect())
        })
    }

    /// Everything that was imported, for the next import to add to.
    pub fn records(&self) -> Result<Records, Error> {
        let contents = self.contents()?;
        self.read(|connection| {
            let mut select = connection.prepare(
                "SELECT source, id, name, alternates, translations, kind, address, lon, lat, population, importance
                 FROM records",
            )?;
            let rows = select.query_map([], record_of_row)?.collect::<Result<_, _>>()?;
            let addresses: Vec<Address> = read_encoded(connection, part::ADDRESSES)?;
            Ok(Records {
                rows,
                datasets: contents.datasets.into(),
                kinds: contents.kinds.into(),
                addresses: addresses.into(),
                code_names: read_encoded(connection, part::CODE_NAMES)?,
            })
        })
    }
}

fn format_version(manager: &SqliteConnectionManager) -> Result<u32, DatabaseError> {
    Ok(manager.connect()?.pragma_query_value(None, "user_version", |row| row.get(0))?)
}

fn details_of_row(row: &Row) -> rusqlite::Result<PlaceDetails> {
    Ok(PlaceDetails {
        dataset: row.get(0)?,
        id: row.get(1)?,
        name: row.get(2)?,
        population: row.get(3)?,
        is_ambiguous: row.get(4)?,
    })
}

fn record_of_row(row: &Row) -> rusqlite::Result<Record> {
    Ok(Record {
        dataset: row.get(0)?,
        id: row.get(1)?,
        name: row.get(2)?,
        alternates: row.get(3)?,
        translations: row.get(4)?,
        kind: row.get(5)?,
        address: row.get(6)?,
        position: [row.get(7)?, row.get(8)?],
        population: row.get(9)?,
        importance: row.get(10)?,
    })
}

/// Reads a blob straight into an array, with no copy between.
fn read_array<T: Pod>(connection: &Connection, name: &str) -> Result<Vec<T>, DatabaseError> {
    let row_id = connection.query_row("SELECT rowid FROM parts WHERE name = ?", [name], |row| row.get(0))?;
    let is_read_only = true;
    let blob = connection.blob_open(rusqlite::MAIN_DB, "parts", "bytes", row_id, is_read_only)?;
    let mut items = bytemuck::zeroed_vec(blob.len() / size_of::<T>());
    blob.read_at_exact(bytemuck::cast_slice_mut(&mut items), 0)?;
    Ok(items)
}

fn read_encoded<T: DeserializeOwned>(connection: &Connection, name: &str) -> Result<T, DatabaseError> {
    let bytes: Vec<u8> = read_array(connection, name)?;
    Ok(postcard::from_bytes(&bytes)?)
}
