//! PMTiles version 3.

use std::fs::File;

use pmtiles::{PmTilesWriter, TileCoord, TileId, TileType};
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_128;

use super::exporter::{Exported, Exporter};
use super::options::ExportEncoding;
use super::pyramid::{ExportPyramid, ZoomAddress};
use super::web_metadata::{LAYER_TYPE, WebMetadata};
use crate::Result;

/// Identical tiles are stored once. Only tiles of one flat colour repeat, and those are smaller than this, so the
/// writer is spared remembering all the others.
const MAX_REPEATING_TILE_BYTES: usize = 4096;

#[derive(Serialize)]
struct MetadataJson<'a> {
    name: &'a str,
    #[serde(rename = "type")]
    layer_type: &'a str,
    attribution: &'a str,
}

pub fn write(exporter: &Exporter, file: File) -> Result<Exported> {
    let pyramid = ExportPyramid::web_mercator(&exporter.view);
    let mut addresses = pyramid.addresses(exporter)?;
    // Tiles that are written in the order of their ids make a clustered file, which readers fetch in fewer requests.
    addresses.sort_by_cached_key(|address| TileId::from(coordinate(*address)));

    let tile_type = match exporter.export.encoding {
        ExportEncoding::Auto | ExportEncoding::Jpeg => TileType::Jpeg,
        ExportEncoding::Lossless => TileType::Png,
        ExportEncoding::WebP => TileType::Webp,
    };
    let about = WebMetadata::of(exporter, &pyramid)?;
    let metadata = MetadataJson { name: &about.name, layer_type: LAYER_TYPE, attribution: &about.attribution };
    let mut writer = PmTilesWriter::new(tile_type)
        .metadata(serde_json::to_string(&metadata).expect("it holds only text"))
        .bounds(about.bounds.min_x, about.bounds.min_y, about.bounds.max_x, about.bounds.max_y)
        .dedup_by_key::<u128>()
        .create(file)?;
    let exported = pyramid.write(exporter, &addresses, |address, bytes| {
        let content = if bytes.len() <= MAX_REPEATING_TILE_BYTES { Some(xxh3_128(bytes)) } else { None };
        Ok(writer.add_tile(coordinate(address), bytes, content)?)
    })?;

    let zooms = about.zooms(&exported);
    let [lon, lat] = about.centre;
    writer.set_zoom_range(zooms.min, zooms.max);
    writer.set_center(lon, lat, zooms.centre);
    writer.finalize()?;
    Ok(exported)
}

fn coordinate(address: ZoomAddress) -> TileCoord {
    TileCoord::new(address.zoom, address.column, address.row).expect("the pyramid's tiles are all on the world")
}
