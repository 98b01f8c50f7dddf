//! The attributes of a GeoPackage's vector layers. One that holds a picture has none to give.

use rusqlite::types::ValueRef;
use rusqlite::{Connection, MAIN_DB};

use super::budget::{self, Budget};
use super::{KnownHeadings, Row, Table};
use crate::gdal::database_has_tiles;
use crate::{Error, RangeReader, Result};

/// The header's two bytes that say whether a database has a write-ahead log, which one in memory cannot have.
const JOURNAL_BYTES: std::ops::Range<usize> = 18..20;
const NO_WRITE_AHEAD_LOG: u8 = 1;
/// Views and virtual tables are left out, because reading one runs whatever the file says.
const LAYERS: &str = "SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0 \
    AND name IN (SELECT table_name FROM gpkg_contents WHERE data_type IN ('features', 'attributes')) ORDER BY name";
const HAS_CONTENTS: &str = "SELECT 1 FROM sqlite_schema WHERE name = 'gpkg_contents' AND rootpage > 0";
/// A layer's key only numbers its features.
const COLUMNS: &str = "SELECT name FROM pragma_table_info(?1) WHERE pk = 0";

pub fn read(file: &dyn RangeReader, known: KnownHeadings, budget: &mut Budget) -> Result<Vec<Table>> {
    if database_has_tiles(file)? {
        return Ok(Vec::new());
    }
    let database = open(budget::bytes_of(file)?).map_err(Error::corrupt)?;
    let mut tables = Vec::new();
    for layer in names(&database, LAYERS, &[]).map_err(Error::corrupt)? {
        let headings = names(&database, COLUMNS, &[&layer]).map_err(Error::corrupt)?;
        if known(&headings) > 0 {
            budget::check_columns(headings.len())?;
            let rows = rows_of(&database, &layer, &headings, budget)?;
            tables.push(Table { name: Some(layer), headings, rows });
        }
    }
    Ok(tables)
}

/// In memory, so that it may come from a zip or a bucket, and no journal appears beside it.
pub fn open(mut bytes: Vec<u8>) -> rusqlite::Result<Connection> {
    if let Some(journal) = bytes.get_mut(JOURNAL_BYTES) {
        journal.fill(NO_WRITE_AHEAD_LOG);
    }
    let mut database = Connection::open_in_memory()?;
    database.deserialize_read_exact(MAIN_DB, bytes.as_slice(), bytes.len(), true)?;
    database.query_row(HAS_CONTENTS, [], |_| Ok(()))?;
    Ok(database)
}

fn names(database: &Connection, query: &str, parameters: &[&str]) -> rusqlite::Result<Vec<String>> {
    database.prepare(query)?.query_map(rusqlite::params_from_iter(parameters), |row| row.get(0))?.collect()
}

fn rows_of(database: &Connection, layer: &str, headings: &[String], budget: &mut Budget) -> Result<Vec<Row>> {
    let columns: Vec<String> = headings.iter().map(|heading| quoted(heading)).collect();
    let query = format!("SELECT {} FROM {}", columns.join(", "), quoted(layer));
    let mut statement = database.prepare(&query).map_err(Error::corrupt)?;
    let mut features = statement.query([]).map_err(Error::corrupt)?;

    let mut rows = Vec::new();
    while let Some(feature) = features.next().map_err(Error::corrupt)? {
        let cells: Vec<String> = (0..headings.len()).map(|column| shown(feature.get_ref_unwrap(column))).collect();
        budget.add_row(&cells)?;
        rows.push(Row::new(rows.len() as u64 + 1, cells));
    }
    rows.retain(|row| row.filled_cells() > 0);
    Ok(rows)
}

/// A table's or a column's name, as a query must spell it.
pub fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// A geometry shows nothing.
pub fn shown(value: ValueRef) -> String {
    match value {
        ValueRef::Null | ValueRef::Blob(_) => String::new(),
        ValueRef::Integer(number) => number.to_string(),
        ValueRef::Real(number) => number.to_string(),
        ValueRef::Text(text) => String::from_utf8_lossy(text).trim().to_owned(),
    }
}
