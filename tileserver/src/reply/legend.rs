//! A legend as a picture.

use axum::http::header;
use axum::response::{IntoResponse, Response};
use terra_mosaic::Legend;
use terra_tile::PictureFormat;

use super::Result;
use super::picture::media_type;

pub const ONLY_FOR_NUMBERS: &str = "only colour relief, differences and values have a legend";

/// Blocks.
pub fn picture(legend: &Legend, format: PictureFormat) -> Result<Response> {
    let encoded = legend.encoded(format)?;
    Ok(([(header::CONTENT_TYPE, media_type(encoded.format))], encoded.bytes).into_response())
}
