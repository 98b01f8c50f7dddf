//! The tags that put a TIFF on the Earth.

use terra_raster::geotiff::{ESRI_WKT_PREFIX, INLINE_VALUE, USER_DEFINED, key, model_type, raster_type};
use tiff::tags::Tag;

use super::directory::{TagValue, Tags};
use crate::{Result, View};

/// The key directory starts with its own version, 1, and GeoTIFF's, 1.0.
const KEY_DIRECTORY_VERSION: [u16; 3] = [1, 1, 0];

/// One entry of the key directory.
struct GeoKey {
    id: u16,
    /// The tag that holds the value, or `INLINE_VALUE`.
    location: u16,
    count: u16,
    /// The value itself, or where it starts in that tag.
    value: u16,
}

impl GeoKey {
    fn inline(id: u16, value: u16) -> Self {
        Self { id, location: INLINE_VALUE, count: 1, value }
    }
}

pub fn tags(view: &View) -> Result<Tags> {
    let [across, down] = view.pixel();
    let first_pixel = [0.0, 0.0, 0.0];
    let top_left = [view.extent.min_x, view.extent.max_y, 0.0];
    let mut tags = vec![
        (Tag::ModelPixelScaleTag, TagValue::Doubles(vec![across, down, 0.0])),
        (Tag::ModelTiepointTag, TagValue::Doubles([first_pixel, top_left].concat())),
    ];

    // A key holds 16 bits, and keeps the upper half of those numbers for private use.
    let code = view.crs.code().and_then(|code| u16::try_from(code).ok()).filter(|code| *code < USER_DEFINED);
    let model = match code {
        Some(_) if view.crs.is_geographic() => model_type::GEOGRAPHIC,
        Some(_) => model_type::PROJECTED,
        None => USER_DEFINED,
    };
    let system = match code {
        Some(code) if view.crs.is_geographic() => GeoKey::inline(key::GEOGRAPHIC_CRS, code),
        Some(code) => GeoKey::inline(key::PROJECTED_CRS, code),
        None => {
            // GDAL and ArcGIS both read a system with no code from well-known text behind this prefix.
            let citation = format!("{ESRI_WKT_PREFIX}{}|", view.crs.wkt()?);
            let count = citation.len() as u16;
            tags.push((Tag::GeoAsciiParamsTag, TagValue::Text(citation)));
            GeoKey { id: key::PROJECTED_CITATION, location: Tag::GeoAsciiParamsTag.to_u16(), count, value: 0 }
        }
    };
    let keys =
        [GeoKey::inline(key::MODEL_TYPE, model), GeoKey::inline(key::RASTER_TYPE, raster_type::PIXEL_IS_AREA), system];
    tags.push((Tag::GeoKeyDirectoryTag, key_directory(&keys)));
    Ok(tags)
}

fn key_directory(keys: &[GeoKey]) -> TagValue {
    let mut numbers = KEY_DIRECTORY_VERSION.to_vec();
    numbers.push(keys.len() as u16);
    for key in keys {
        numbers.extend([key.id, key.location, key.count, key.value]);
    }
    TagValue::Shorts(numbers)
}
