//! The gazetteer's file: one write-once SQLite database. `records` holds every imported row. `parts` holds the indexes
//! as blobs, which are read when first needed, so opening takes the same time at any size.

use std::path::{Path, PathBuf};

use bytemuck::Pod;
use r2d2_sqlite::SqliteConnectionManager;
use rusqlite::{Connection, OpenFlags, params};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    Error,
    index::{Dictionary, Geography, Index, Shard, Tree},
    kind::Score,
    records::{Record, Records, Source},
};

const FORMAT_VERSION: u32 = 1;
const MOST_CONNECTIONS: u32 = 16;

// The arrays in `parts` are stored as they lie in memory.
const _: () = assert!(cfg!(target_endian = "little"));

const SCHEMA: &str = "
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    CREATE TABLE parts (name TEXT NOT NULL UNIQUE, bytes BLOB NOT NULL);
    CREATE TABLE records (
        number INTEGER PRIMARY KEY, source INTEGER, id TEXT, name TEXT, kind INTEGER, address INTEGER,
        lon REAL, lat REAL, population INTEGER, importance INTEGER,
        merged_population INTEGER, ambiguous INTEGER, alternates TEXT, translations TEXT
    );";

/// What every query needs.
#[derive(Serialize, Deserialize)]
pub struct Summary {
    pub sources: Vec<Source>,
    pub kinds: Vec<String>,
    pub highest_rank: Score,
    /// The first byte of each shard of the name index.
    pub shards: Vec<u8>,
}

/// What a result shows beyond its spot.
pub struct Details {
    pub source: usize,
    pub id: String,
    pub name: String,
    pub population: u32,
    pub ambiguous: bool,
}

type Cause = Box<dyn std::error::Error + Send + Sync>;

/// Writes a new database. It is not synced: the warehouse makes its own durable copies.
pub fn write(path: &Path, records: &Records, index: &Index) -> Result<(), Error> {
    let written = || -> Result<(), Cause> {
        let mut connection = Connection::open(path)?;
        connection.execute_batch(SCHEMA)?;
        connection.pragma_update(None, "user_version", FORMAT_VERSION)?;
        let writer = &mut connection;
        let (inserted, ((tree, reversed_keys), shards)) = rayon::join(
            move || write_records(writer, records, index),
            || rayon::join(|| (index.tree(), index.reversed_keys()), || index.shards()),
        );
        inserted?;

        let summary = Summary {
            sources: records.sources.values().to_vec(),
            kinds: records.kinds.values().to_vec(),
            highest_rank: tree.spots.iter().map(|spot| spot.rank()).max().unwrap_or(0),
            shards: shards.iter().map(|shard| shard.first_byte).collect(),
        };
        let put =
            |name: &str, bytes: &[u8]| connection.execute("INSERT INTO parts VALUES (?, ?)", params![name, bytes]);
        put("summary", &postcard::to_stdvec(&summary)?)?;
        put("geography", &postcard::to_stdvec(&index.geography)?)?;
        put("addresses", &postcard::to_stdvec(records.addresses.values())?)?;
        put("code names", &postcard::to_stdvec(&records.code_names)?)?;
        put("reversed keys", &reversed_keys)?;
        put("tree nodes", bytemuck::cast_slice(&tree.nodes))?;
        put("tree spots", bytemuck::cast_slice(&tree.spots))?;
        for shard in shards {
            put(&format!("keys {}", shard.first_byte), &shard.keys)?;
            put(&format!("spots {}", shard.first_byte), bytemuck::cast_slice(&shard.spots))?;
        }
        Ok(connection.close().map_err(|(_, error)| error)?)
    };
    written().map_err(|cause| Error::Write { path: path.to_owned(), cause })
}

fn write_records(connection: &mut Connection, records: &Records, index: &Index) -> rusqlite::Result<()> {
    let transaction = connection.transaction()?;
    let mut insert = transaction.prepare("INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
    let places = index.places.iter().map(|place| (place.record, place.population, place.ambiguous));
    let duplicates = index.duplicates.iter().map(|&record| (record, 0, false));
    for (number, (record, merged_population, ambiguous)) in places.chain(duplicates).enumerate() {
        let row = &records.rows[record as usize];
        let [lon, lat] = row.position;
        insert.execute((
            number,
            row.source,
            &row.id,
            &row.name,
            row.kind,
            row.address,
            lon,
            lat,
            row.population,
            row.importance,
            merged_population,
            ambiguous,
            &row.alternates,
            &row.translations,
        ))?;
    }
    drop(insert);
    transaction.commit()
}

pub struct Database {
    path: PathBuf,
    pool: r2d2::Pool<SqliteConnectionManager>,
}

impl Database {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let failed = |cause: Cause| Error::Read { path: path.to_owned(), cause };
        // The file never changes, so SQLite need not lock it or look for a journal before each statement.
        let escaped: String = path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let manager = SqliteConnectionManager::file(format!("file:{escaped}?immutable=1")).with_flags(flags);

        // The pool would retry a missing file until its time-out, so try one connection first.
        let first = r2d2::ManageConnection::connect(&manager).map_err(|error| failed(error.into()))?;
        match first.pragma_query_value(None, "user_version", |row| row.get(0)).map_err(|error| failed(error.into()))? {
            FORMAT_VERSION => {}
            version => return Err(Error::Version { path: path.to_owned(), version }),
        }
        let pool = r2d2::Pool::builder()
            .max_size(MOST_CONNECTIONS)
            .min_idle(Some(2))
            .max_lifetime(None)
            .idle_timeout(None)
            .test_on_check_out(false)
            .connection_timeout(std::time::Duration::from_secs(5))
            .build_unchecked(manager);
        Ok(Self { path: path.to_owned(), pool })
    }

    fn read<T>(&self, read: impl FnOnce(&Connection) -> Result<T, Cause>) -> Result<T, Error> {
        let connection = self.pool.get().map_err(Cause::from);
        connection
            .and_then(|connection| read(&connection))
            .map_err(|cause| Error::Read { path: self.path.clone(), cause })
    }

    pub fn summary(&self) -> Result<Summary, Error> {
        self.read(|connection| decoded(connection, "summary"))
    }

    pub fn geography(&self) -> Result<Geography, Error> {
        self.read(|connection| decoded(connection, "geography"))
    }

    pub fn tree(&self) -> Result<Tree, Error> {
        self.read(|connection| {
            Ok(Tree { nodes: array(connection, "tree nodes")?, spots: array(connection, "tree spots")? })
        })
    }

    pub fn shard(&self, first_byte: u8) -> Result<Shard, Error> {
        self.read(|connection| {
            let keys = array(connection, &format!("keys {first_byte}"))?;
            Ok(Shard::decode(keys, array(connection, &format!("spots {first_byte}"))?).ok_or("damaged name index")?)
        })
    }

    /// It has no postings.
    pub fn reversed_keys(&self) -> Result<Dictionary, Error> {
        self.read(|connection| {
            Ok(Dictionary::decode(array(connection, "reversed keys")?, 0).ok_or("damaged name index")?)
        })
    }

    pub fn damaged(&self, part: &str) -> Error {
        Error::Read { path: self.path.clone(), cause: format!("damaged {part}").into() }
    }

    pub fn details(&self, places: impl Iterator<Item = u32>) -> Result<Vec<Details>, Error> {
        self.read(|connection| {
            let mut select = connection.prepare_cached(
                "SELECT source, id, name, merged_population, ambiguous FROM records WHERE number = ?",
            )?;
            let details = places.map(|place| {
                select.query_row([place], |row| {
                    let (source, id, name, population, ambiguous) = row.try_into()?;
                    Ok(Details { source, id, name, population, ambiguous })
                })
            });
            Ok(details.collect::<Result<_, _>>()?)
        })
    }

    /// Everything that was imported, for the next import to add to.
    pub fn records(&self) -> Result<Records, Error> {
        let summary = self.summary()?;
        self.read(|connection| {
            let mut select = connection.prepare(
                "SELECT source, id, name, alternates, translations, kind, address, lon, lat, population, importance
                 FROM records",
            )?;
            let rows = select.query_map([], |row| {
                let (source, id, name, alternates, translations, kind, address, lon, lat, population, importance) =
                    row.try_into()?;
                let position = [lon, lat];
                Ok(Record {
                    source,
                    id,
                    name,
                    alternates,
                    translations,
                    kind,
                    address,
                    position,
                    population,
                    importance,
                })
            })?;
            Ok(Records {
                rows: rows.collect::<Result<_, _>>()?,
                sources: summary.sources.into(),
                kinds: summary.kinds.into(),
                addresses: decoded::<Vec<_>>(connection, "addresses")?.into(),
                code_names: decoded(connection, "code names")?,
            })
        })
    }
}

fn array<T: Pod>(connection: &Connection, name: &str) -> Result<Vec<T>, Cause> {
    let row = connection.query_row("SELECT rowid FROM parts WHERE name = ?", [name], |row| row.get(0))?;
    let blob = connection.blob_open(rusqlite::MAIN_DB, "parts", "bytes", row, true)?;
    let mut items = bytemuck::zeroed_vec(blob.len() / size_of::<T>());
    blob.read_at_exact(bytemuck::cast_slice_mut(&mut items), 0)?;
    Ok(items)
}

fn decoded<T: DeserializeOwned>(connection: &Connection, name: &str) -> Result<T, Cause> {
    Ok(postcard::from_bytes(&array::<u8>(connection, name)?)?)
}
