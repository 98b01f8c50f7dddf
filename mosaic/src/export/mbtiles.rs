//! MBTiles 1.3.

use std::path::Path;

use rusqlite::params;
use terra_grid::Extent;

use super::exporter::{Exported, Exporter};
use super::options::ExportEncoding;
use super::pyramid::ExportPyramid;
use super::sqlite;
use super::web_metadata::{LAYER_TYPE, WebMetadata};
use crate::Result;

/// The application id spells "MPBX".
const SCHEMA: &str = "
    PRAGMA application_id = 0x4D504258;
    CREATE TABLE metadata (name TEXT, value TEXT);
    CREATE TABLE tiles (zoom_level INTEGER, tile_column INTEGER, tile_row INTEGER, tile_data BLOB);
    CREATE UNIQUE INDEX tile_index ON tiles (zoom_level, tile_column, tile_row);";

pub fn write(exporter: &Exporter, path: &Path) -> Result<Exported> {
    let pyramid = ExportPyramid::web_mercator(&exporter.view);
    let addresses = pyramid.addresses(exporter)?;
    let database = sqlite::create(path, SCHEMA)?;
    let mut insert = database.prepare("INSERT INTO tiles VALUES (?, ?, ?, ?)")?;
    let exported = pyramid.write(exporter, &addresses, |address, bytes| {
        let row_from_south = (1 << address.zoom) - 1 - address.row;
        insert.execute(params![address.zoom, address.column, row_from_south, bytes])?;
        Ok(())
    })?;

    let about = WebMetadata::of(exporter, &pyramid)?;
    let zooms = about.zooms(&exported);
    let Extent { min_x, min_y, max_x, max_y } = about.bounds;
    let [lon, lat] = about.centre;
    let format = match exporter.export.encoding {
        ExportEncoding::Auto | ExportEncoding::Jpeg => "jpg",
        ExportEncoding::Lossless => "png",
        ExportEncoding::WebP => "webp",
    };
    for (name, value) in [
        ("name", about.name),
        ("format", format.to_owned()),
        ("type", LAYER_TYPE.to_owned()),
        ("attribution", about.attribution),
        ("bounds", format!("{min_x},{min_y},{max_x},{max_y}")),
        ("center", format!("{lon},{lat},{}", zooms.centre)),
        ("minzoom", zooms.min.to_string()),
        ("maxzoom", zooms.max.to_string()),
    ] {
        database.execute("INSERT INTO metadata VALUES (?, ?)", [name, &value])?;
    }
    database.execute_batch("COMMIT")?;
    Ok(exported)
}
