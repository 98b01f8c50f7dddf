//! MBTiles 1.3.

use std::path::Path;

use rusqlite::params;
use terra_grid::Extent;

use super::pyramid::Pyramid;
use super::web_metadata::WebMetadata;
use super::{Encoding, Exported, Job, new_database};
use crate::Result;

const SCHEMA: &str = "
    PRAGMA application_id = 0x4D504258;
    CREATE TABLE metadata (name TEXT, value TEXT);
    CREATE TABLE tiles (zoom_level INTEGER, tile_column INTEGER, tile_row INTEGER, tile_data BLOB);
    CREATE UNIQUE INDEX tile_index ON tiles (zoom_level, tile_column, tile_row);";

pub fn write(job: &Job, path: &Path) -> Result<Exported> {
    let pyramid = Pyramid::web_mercator(&job.view);
    let addresses = pyramid.addresses(job)?;
    let database = new_database(path, SCHEMA)?;
    let mut insert = database.prepare("INSERT INTO tiles VALUES (?, ?, ?, ?)")?;
    let exported = pyramid.write(job, &addresses, |at, bytes| {
        let row_from_south = (1 << at.zoom) - 1 - at.row;
        insert.execute(params![at.zoom, at.column, row_from_south, bytes])?;
        Ok(())
    })?;

    let about = WebMetadata::of(job, &pyramid, &exported)?;
    let (Extent { min_x, min_y, max_x, max_y }, [lon, lat]) = (about.bounds, about.centre);
    let format = match job.export.encoding {
        Encoding::Auto | Encoding::Jpeg => "jpg",
        Encoding::Lossless => "png",
        Encoding::WebP => "webp",
    };
    for (name, value) in [
        ("name", about.name),
        ("format", format.to_owned()),
        ("type", "overlay".to_owned()),
        ("attribution", about.attribution),
        ("bounds", format!("{min_x},{min_y},{max_x},{max_y}")),
        ("center", format!("{lon},{lat},{}", about.centre_zoom)),
        ("minzoom", about.min_zoom.to_string()),
        ("maxzoom", about.max_zoom.to_string()),
    ] {
        database.execute("INSERT INTO metadata VALUES (?, ?)", [name, &value])?;
    }
    database.execute_batch("COMMIT")?;
    Ok(exported)
}
