//! The tags that put a TIFF on the Earth.

use super::directory::{Tags, Value, tag};
use crate::{Result, View};

const MODEL_TYPE: u16 = 1024;
const RASTER_TYPE: u16 = 1025;
const GEOGRAPHIC_CRS: u16 = 2048;
const PROJECTED_CRS: u16 = 3072;
const PROJECTED_CITATION: u16 = 3073;
const PIXEL_IS_AREA: u16 = 1;
const USER_DEFINED: u16 = 32767;

pub fn tags(view: &View) -> Result<Tags> {
    let [across, down] = view.pixel();
    let mut tags = vec![
        (tag::PIXEL_SCALE, Value::Doubles(vec![across, down, 0.0])),
        (tag::TIEPOINT, Value::Doubles(vec![0.0, 0.0, 0.0, view.extent.min_x, view.extent.max_y, 0.0])),
    ];
    let code = view.crs.code().and_then(|code| u16::try_from(code).ok()).filter(|code| *code < USER_DEFINED);
    let (model, system) = match code {
        Some(code) if view.crs.is_geographic() => (2, [GEOGRAPHIC_CRS, 0, 1, code]),
        Some(code) => (1, [PROJECTED_CRS, 0, 1, code]),
        None => {
            // GDAL and ArcGIS both read a system with no code from well-known text behind this prefix.
            let citation = format!("ESRI PE String = {}|", view.crs.wkt()?);
            let length = citation.len() as u16;
            tags.push((tag::GEO_TEXT, Value::Text(citation)));
            (USER_DEFINED, [PROJECTED_CITATION, tag::GEO_TEXT, length, 0])
        }
    };
    let keys = [[1, 1, 0, 3], [MODEL_TYPE, 0, 1, model], [RASTER_TYPE, 0, 1, PIXEL_IS_AREA], system];
    tags.push((tag::GEO_KEYS, Value::Shorts(keys.concat())));
    Ok(tags)
}
