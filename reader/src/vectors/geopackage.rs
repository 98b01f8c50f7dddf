//! The vector layers of a GeoPackage.

use std::io;
use std::os::unix::fs::FileExt;
use std::rc::Rc;

use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags, OptionalExtension};

use super::feature::{BadShape, Feature, Field, FieldType, Value};
use super::files::Purpose;
use super::layer::{FeatureSource, Layer, StatedCrs, Visit, Wanted};
use super::wkb;
use crate::sources::RangeStream;
use crate::{Error, RangeReader, Result, Scratch};

/// The header's two bytes there say whether a database has a write-ahead log, which would be another file.
const JOURNAL_OFFSET: u64 = 18;
const NO_WRITE_AHEAD_LOG: [u8; 2] = [1, 1];
/// Views and virtual tables are never read, because reading one runs whatever the file says.
const PLAIN_TABLES: &str = "SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0 ORDER BY name";
const DATA_TYPE: &str = "SELECT data_type FROM gpkg_contents WHERE table_name = ?1 COLLATE NOCASE";
const GEOMETRY_COLUMN: &str = "SELECT column_name, organization, organization_coordsys_id, definition \
    FROM gpkg_geometry_columns LEFT JOIN gpkg_spatial_ref_sys USING (srs_id) WHERE table_name = ?1 COLLATE NOCASE";
/// It leaves out the columns that are computed.
const COLUMNS: &str = "SELECT name, upper(type), pk > 0 FROM pragma_table_info(?1)";

pub type TableName = String;

#[derive(Clone)]
pub struct GeoPackage {
    database: Rc<Connection>,
    plain_tables: Rc<[TableName]>,
}

struct Table {
    database: Rc<Connection>,
    name: TableName,
    geometry_column: Option<String>,
}

impl GeoPackage {
    /// It reads a temporary copy, so that the file may be in a zip or a bucket, and no journal appears beside it.
    pub fn open(file: &dyn RangeReader, scratch: &Scratch) -> Result<Self> {
        let mut copy = tempfile::NamedTempFile::new_in(&scratch.folder).map_err(Error::scratch)?;
        io::copy(&mut RangeStream::whole(file), copy.as_file_mut())
            .map_err(|error| error.downcast::<Error>().unwrap_or_else(Error::scratch))?;
        copy.as_file().write_all_at(&NO_WRITE_AHEAD_LOG, JOURNAL_OFFSET).map_err(Error::scratch)?;
        let database = Connection::open_with_flags(&copy, OpenFlags::SQLITE_OPEN_READ_ONLY).map_err(Error::scratch)?;

        let names = |database: &Connection| -> rusqlite::Result<Vec<TableName>> {
            database.prepare(PLAIN_TABLES)?.query_map([], |row| row.get(0))?.collect()
        };
        let plain_tables = names(&database).map_err(Error::corrupt)?.into();
        let package = Self { database: Rc::new(database), plain_tables };
        if package.has_table("gpkg_contents") { Ok(package) } else { Err(Error::corrupt("it is not a GeoPackage")) }
    }

    fn has_table(&self, name: &str) -> bool {
        self.plain_tables.binary_search_by(|table| table.as_str().cmp(name)).is_ok()
    }

    /// In order of name.
    pub fn tables(&self, purpose: Purpose) -> Result<Vec<TableName>> {
        let mut tables = Vec::new();
        for table in self.plain_tables.iter() {
            let data_type = self.database.query_row(DATA_TYPE, [table], |row| row.get::<_, String>(0));
            match data_type.optional().map_err(Error::corrupt)?.as_deref() {
                Some("features") => tables.push(table.clone()),
                Some("attributes") if purpose == Purpose::Attributes => tables.push(table.clone()),
                _ => {}
            }
        }
        Ok(tables)
    }

    pub fn layer(&self, table: &str) -> Result<Layer> {
        let mut fields = self.columns(table).map_err(Error::corrupt)?;
        let (column, crs) = self.geometry_column(table).map_err(Error::corrupt)?.unzip();
        let place = column.and_then(|column| fields.iter().position(|field| field.name.eq_ignore_ascii_case(&column)));
        let geometry_column = place.map(|place| fields.remove(place).name);
        let table = Table { database: self.database.clone(), name: table.to_owned(), geometry_column };
        Ok(Layer::new(fields, crs.unwrap_or(StatedCrs::Unstated), table))
    }

    fn columns(&self, table: &str) -> rusqlite::Result<Vec<Field>> {
        let field = |row: &rusqlite::Row| {
            Ok(Field { name: row.get(0)?, of_type: type_of(&row.get::<_, String>(1)?), is_key: row.get(2)? })
        };
        self.database.prepare(COLUMNS)?.query_map([table], field)?.collect()
    }

    fn geometry_column(&self, table: &str) -> rusqlite::Result<Option<(String, StatedCrs)>> {
        if !self.has_table("gpkg_geometry_columns") || !self.has_table("gpkg_spatial_ref_sys") {
            return Ok(None);
        }
        let column = |row: &rusqlite::Row| {
            let organization = row.get::<_, Option<String>>(1)?.unwrap_or_default();
            let definition = row.get::<_, Option<String>>(3)?.filter(|definition| !is_undefined(definition));
            let crs = match row.get::<_, Option<i64>>(2)? {
                Some(code) if organization.eq_ignore_ascii_case("EPSG") => StatedCrs::Named(format!("EPSG:{code}")),
                _ => definition.map_or(StatedCrs::Unstated, StatedCrs::Named),
            };
            Ok((row.get(0)?, crs))
        };
        self.database.query_row(GEOMETRY_COLUMN, [table], column).optional()
    }
}

fn is_undefined(definition: &str) -> bool {
    definition == "undefined" || definition.starts_with("LOCAL_CS")
}

fn type_of(declared: &str) -> FieldType {
    match declared {
        "BOOLEAN" => FieldType::Boolean,
        "FLOAT" | "DOUBLE" | "REAL" => FieldType::Real,
        "TINYINT" | "SMALLINT" | "MEDIUMINT" | "INT" | "INTEGER" => FieldType::Integer,
        _ => FieldType::Text,
    }
}

impl FeatureSource for Table {
    fn read(&self, fields: &[Field], wanted: Wanted, visit: Visit) -> Result<()> {
        let geometry = self.geometry_column.as_deref().filter(|_| wanted.shapes).map_or("NULL".to_owned(), quoted);
        let mut columns = vec![geometry];
        columns.extend(wanted.fields.iter().map(|&field| quoted(&fields[field].name)));
        // An index would give the rows in another order.
        let query = format!("SELECT {} FROM {} NOT INDEXED", columns.join(", "), quoted(&self.name));
        let mut statement = self.database.prepare(&query).map_err(Error::corrupt)?;
        let mut rows = statement.query([]).map_err(Error::corrupt)?;

        for row in 1.. {
            let Some(cells) = rows.next().map_err(Error::corrupt)? else { break };
            let shape = match cells.get_ref_unwrap(0) {
                ValueRef::Blob(blob) => wkb::read(blob),
                _ => Err(BadShape::Missing),
            };
            let value_at =
                |(column, &field): (usize, &usize)| value(cells.get_ref_unwrap(column), fields[field].of_type);
            visit(Feature { row, shape, values: (1..).zip(wanted.fields).map(value_at).collect() })?;
        }
        Ok(())
    }
}

/// A table's or a column's name, as a query must spell it.
fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

fn value(cell: ValueRef, of_type: FieldType) -> Value {
    match cell {
        ValueRef::Null | ValueRef::Blob(_) => Value::Null,
        ValueRef::Integer(number) if of_type == FieldType::Boolean => Value::Boolean(number != 0),
        ValueRef::Integer(number) => Value::Integer(number),
        ValueRef::Real(number) => Value::real(number),
        ValueRef::Text(text) => Value::text(&String::from_utf8_lossy(text)),
    }
}
