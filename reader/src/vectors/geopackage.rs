//! The features of each of a GeoPackage's vector layers.

use rusqlite::Connection;
use rusqlite::types::ValueRef;
use terra_grid::Crs;

use super::{Feature, FeatureLayer, name_among, wkb};
use crate::tables::geopackage::{open, quoted, shown};
use crate::{Error, Result};

/// Views and virtual tables are left out, because reading one runs whatever the file says.
const LAYERS: &str = "SELECT table_name, column_name, organization, organization_coordsys_id, definition \
    FROM gpkg_geometry_columns JOIN gpkg_spatial_ref_sys USING (srs_id) \
    WHERE table_name IN (SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0) ORDER BY table_name";
const STANDARD_TABLES: &str = "SELECT count(*) FROM sqlite_schema \
    WHERE name IN ('gpkg_geometry_columns', 'gpkg_spatial_ref_sys') AND type = 'table' AND rootpage > 0";

const FLAGS_OFFSET: usize = 3;
const HEADER_BYTES: usize = 8;
/// By the three bits above the lowest of the flags.
const ENVELOPE_BYTES: [usize; 5] = [0, 32, 48, 48, 64];

struct LayerRow {
    table: String,
    geometry_column: String,
    organization: String,
    code: i64,
    definition: String,
}

pub fn read(bytes: Vec<u8>) -> Result<Vec<FeatureLayer>> {
    let database = open(bytes).map_err(Error::corrupt)?;
    let layer = |row: LayerRow| Ok(FeatureLayer { crs: row.crs()?, features: features_of(&database, &row)? });
    layer_rows(&database).map_err(Error::corrupt)?.into_iter().map(layer).collect()
}

fn layer_rows(database: &Connection) -> rusqlite::Result<Vec<LayerRow>> {
    if database.query_row(STANDARD_TABLES, [], |row| row.get::<_, u32>(0))? < 2 {
        return Ok(Vec::new());
    }
    let mut statement = database.prepare(LAYERS)?;
    let rows = statement.query_map([], |row| {
        Ok(LayerRow {
            table: row.get(0)?,
            geometry_column: row.get(1)?,
            organization: row.get(2)?,
            code: row.get(3)?,
            definition: row.get(4)?,
        })
    })?;
    rows.collect()
}

impl LayerRow {
    fn crs(&self) -> Result<Option<Crs>> {
        if self.organization.eq_ignore_ascii_case("EPSG") {
            Ok(Some(Crs::parse(&format!("EPSG:{}", self.code))?))
        } else if self.definition == "undefined" || self.definition.starts_with("LOCAL_CS") {
            Ok(None)
        } else {
            Ok(Some(Crs::parse(&self.definition)?))
        }
    }
}

fn features_of(database: &Connection, layer: &LayerRow) -> Result<Vec<Feature>> {
    let query = format!("SELECT {}, * FROM {}", quoted(&layer.geometry_column), quoted(&layer.table));
    let mut statement = database.prepare(&query).map_err(Error::corrupt)?;
    let headings: Vec<String> = statement.column_names().into_iter().map(str::to_owned).collect();
    let mut rows = statement.query([]).map_err(Error::corrupt)?;
    let mut features = Vec::new();
    while let Some(row) = rows.next().map_err(Error::corrupt)? {
        let ValueRef::Blob(blob) = row.get_ref_unwrap(0) else { continue };
        let value = |column: usize| shown(row.get_ref_unwrap(column));
        let attributes = headings.iter().enumerate().map(|(column, heading)| (heading.as_str(), value(column)));
        features.push((name_among(attributes), wkb::read(without_header(blob).ok_or(Error::Truncated)?)?));
    }
    Ok(features)
}

fn without_header(blob: &[u8]) -> Option<&[u8]> {
    let envelope = usize::from((blob.get(FLAGS_OFFSET)? >> 1) & 0b111);
    blob.get(HEADER_BYTES + ENVELOPE_BYTES.get(envelope)?..)
}
