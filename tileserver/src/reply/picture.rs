//! Encoded pictures as replies, and the names that HTTP gives their formats.

use axum::http::{HeaderMap, HeaderValue, header};
use axum::response::Response;
use bytes::Bytes;
use terra_tile::PictureFormat;
use xxhash_rust::xxh3::xxh3_64;

/// The three that a picture sets, and those that CORS adds.
const HEADER_CAPACITY: usize = 6;

/// An encoded picture with its entity tag, ready to be sent any number of times.
pub struct PictureReply {
    body: Bytes,
    format: PictureFormat,
    entity_tag: HeaderValue,
}

impl PictureReply {
    pub fn new(body: Bytes, format: PictureFormat) -> Self {
        Self { entity_tag: entity_tag(&body), body, format }
    }

    pub fn body_bytes(&self) -> usize {
        self.body.len()
    }

    pub fn to_response(&self, cache_control: HeaderValue) -> Response {
        let mut headers = HeaderMap::with_capacity(HEADER_CAPACITY);
        headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(media_type(self.format)));
        headers.insert(header::ETAG, self.entity_tag.clone());
        headers.insert(header::CACHE_CONTROL, cache_control);
        let mut response = Response::new(self.body.clone().into());
        *response.headers_mut() = headers;
        response
    }
}

/// A tag that depends on the bytes alone, so it is the same on every server and after every load that spares them.
pub fn entity_tag(body: &[u8]) -> HeaderValue {
    let mut tag = format!("\"{:016x}\"", xxh3_64(body)).into_bytes();
    // The lowest digit comes first. Any other order would void every tile that browsers and proxies hold.
    tag.reverse();
    HeaderValue::from_bytes(&tag).expect("hex digits and quotes are valid in a header")
}

/// With its dot.
pub fn extension(format: PictureFormat) -> &'static str {
    match format {
        PictureFormat::JpegOrPng => "",
        PictureFormat::Jpeg => ".jpg",
        PictureFormat::Png => ".png",
        PictureFormat::WebP => ".webp",
    }
}

pub fn media_type(format: PictureFormat) -> &'static str {
    match format {
        // ArcGIS's name, which QGIS knows too.
        PictureFormat::JpegOrPng => "image/jpgpng",
        PictureFormat::Jpeg => "image/jpeg",
        PictureFormat::Png => "image/png",
        PictureFormat::WebP => "image/webp",
    }
}

/// The format that an extension or a media type names.
pub fn format_named(text: &str) -> Option<PictureFormat> {
    let without_options = text.split(';').next().unwrap_or_default();
    match without_options.trim().to_ascii_lowercase().trim_start_matches("image/") {
        "jpg" | "jpeg" => Some(PictureFormat::Jpeg),
        "png" | "png8" | "png24" | "png32" => Some(PictureFormat::Png),
        "webp" => Some(PictureFormat::WebP),
        "jpgpng" | "vnd.jpeg-png" => Some(PictureFormat::JpegOrPng),
        _ => None,
    }
}
