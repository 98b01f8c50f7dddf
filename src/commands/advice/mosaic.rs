//! Advice on the errors of the `mosaic` crate.

use terra_mosaic::terrain::TerrainError;
use terra_mosaic::{Error, RequestError};

pub fn advice(error: &anyhow::Error) -> Option<String> {
    let advice = match error.chain().find_map(|cause| cause.downcast_ref::<Error>())? {
        Error::NotLoaded { .. } => "`terra status` lists the themes and their vintages",
        Error::Request(RequestError::WebMercatorOnly) => "for --crs, export a .tif or .gpkg",
        Error::Request(RequestError::WebPInGeoTiff) => "choose --encoding jpeg or lossless",
        Error::Request(RequestError::ExportTooLarge) => "choose a smaller --bbox or a coarser --resolution",
        Error::Request(RequestError::Terrain(TerrainError::NoBase)) => "name it with --base",
        Error::Request(RequestError::Terrain(TerrainError::BaseNeedsArea { .. })) => "give one with --area",
        Error::Request(RequestError::Terrain(TerrainError::MixedResolutions { .. })) => {
            "choose a --resolution, or a --bbox or a vintage that has just the fine ones"
        }
        _ => return None,
    };
    Some(advice.to_owned())
}
