//! Writes a whole new database.

use std::path::Path;

use rusqlite::{Connection, params};

use super::schema::{CREATE_TABLES, Contents, FORMAT_VERSION, part};
use crate::{
    error::{DatabaseError, Error},
    index::{EncodedPartition, KdTree, Posting, build::IndexBuilder},
    records::{Record, Records},
};

/// The file is temporary, and the warehouse makes its own durable copies, so it needs no journal and no sync.
const NO_DURABILITY: &str = "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;";

pub fn write(path: &Path, records: &Records, builder: &IndexBuilder) -> Result<(), Error> {
    write_file(path, records, builder).map_err(|cause| Error::Write { path: path.to_owned(), cause })
}

fn write_file(path: &Path, records: &Records, builder: &IndexBuilder) -> Result<(), DatabaseError> {
    let mut connection = Connection::open(path)?;
    connection.execute_batch(NO_DURABILITY)?;
    connection.execute_batch(CREATE_TABLES)?;
    connection.pragma_update(None, "user_version", FORMAT_VERSION)?;

    // SQLite inserts on one thread, so the others build the indexes meanwhile.
    let (inserted, indexes) =
        rayon::join(|| insert_records(&mut connection, records, builder), || BuiltIndexes::new(builder));
    inserted?;
    insert_parts(&connection, records, builder, indexes)?;
    connection.close().map_err(|(_, error)| error.into())
}

struct BuiltIndexes {
    tree: KdTree,
    reversed_keys: Vec<u8>,
    partitions: Vec<EncodedPartition>,
}

impl BuiltIndexes {
    fn new(builder: &IndexBuilder) -> Self {
        let ((tree, reversed_keys), partitions) =
            rayon::join(|| (builder.kd_tree(), builder.reversed_keys()), || builder.name_partitions());
        Self { tree, reversed_keys, partitions }
    }
}

fn insert_records(connection: &mut Connection, records: &Records, builder: &IndexBuilder) -> rusqlite::Result<()> {
    let transaction = connection.transaction()?;
    let mut statement = transaction.prepare("INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
    let mut insert = |number: usize, row: &Record, merged_population: u32, is_ambiguous: bool| {
        let [lon, lat] = row.position;
        statement.execute((
            number,
            row.dataset,
            &row.id,
            &row.name,
            row.kind,
            row.address,
            lon,
            lat,
            row.population,
            row.importance,
            merged_population,
            is_ambiguous,
            &row.alternates,
            &row.translations,
        ))
    };
    let places = &builder.merged.places;
    for (number, place) in places.iter().enumerate() {
        insert(number, records.row(place.record), place.population, place.is_ambiguous)?;
    }
    for (at, &duplicate) in builder.merged.duplicates.iter().enumerate() {
        insert(places.len() + at, records.row(duplicate), 0, false)?;
    }
    drop(statement);
    transaction.commit()
}

fn insert_parts(
    connection: &Connection,
    records: &Records,
    builder: &IndexBuilder,
    indexes: BuiltIndexes,
) -> Result<(), DatabaseError> {
    let BuiltIndexes { tree, reversed_keys, partitions } = indexes;
    let contents = Contents {
        datasets: records.datasets.values().to_vec(),
        kinds: records.kinds.values().to_vec(),
        max_rank: tree.postings.iter().map(Posting::rank).max().unwrap_or(0),
        partition_bytes: partitions.iter().map(|partition| partition.first_byte).collect(),
    };
    let insert = |name: &str, bytes: &[u8]| connection.execute("INSERT INTO parts VALUES (?, ?)", params![name, bytes]);
    insert(part::CONTENTS, &postcard::to_stdvec(&contents)?)?;
    insert(part::DIVISIONS, &postcard::to_stdvec(&builder.divisions)?)?;
    insert(part::ADDRESSES, &postcard::to_stdvec(records.addresses.values())?)?;
    insert(part::CODE_NAMES, &postcard::to_stdvec(&records.code_names)?)?;
    insert(part::REVERSED_KEYS, &reversed_keys)?;
    insert(part::TREE_NODES, bytemuck::cast_slice(&tree.nodes))?;
    insert(part::TREE_POSTINGS, bytemuck::cast_slice(&tree.postings))?;
    for partition in partitions {
        insert(&part::name_keys(partition.first_byte), &partition.keys)?;
        insert(&part::name_postings(partition.first_byte), bytemuck::cast_slice(&partition.postings))?;
    }
    Ok(())
}
