//! The headers of the tus protocol, version 1.0.0.

use std::collections::HashMap;

use axum::http::{HeaderMap, HeaderName, HeaderValue, header};
use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;

use crate::admin::intake::id_of;
use crate::intake::Id;
use crate::intake::deliveries::{FilePath, UploadState};
use crate::reply::{ApiError, Result};
use crate::request::params;

pub const VERSION: &str = "1.0.0";
pub const RESUMABLE: &str = "tus-resumable";
pub const VERSIONS: &str = "tus-version";
pub const LENGTH: &str = "upload-length";
pub const OFFSET: &str = "upload-offset";
pub const METADATA: &str = "upload-metadata";
const EXPIRES: &str = "upload-expires";
/// Terra's own: the delivery that an upload is in.
const DELIVERY: &str = "terra-delivery";
const FILE_BYTES_TYPE: &str = "application/offset+octet-stream";
/// It is kept for each file. This is room for the longest path twice over, and whatever a client adds.
const MAX_METADATA_BYTES: usize = 4096;

pub fn require_version(headers: &HeaderMap) -> Result<()> {
    if text(headers, RESUMABLE) == Some(VERSION) { Ok(()) } else { Err(ApiError::OtherTusVersion) }
}

/// Whether the request's body is bytes of a file.
pub fn has_file_bytes(headers: &HeaderMap) -> bool {
    text(headers, header::CONTENT_TYPE.as_str()).is_some_and(|given| given.eq_ignore_ascii_case(FILE_BYTES_TYPE))
}

pub fn byte_count(headers: &HeaderMap, name: &'static str) -> Result<u64> {
    params::parse(name, text(headers, name).ok_or(ApiError::Missing(name))?)
}

fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// What a new upload says of itself.
pub struct Metadata {
    pub as_sent: String,
    pub path: FilePath,
    pub delivery: Option<Id>,
}

impl Metadata {
    pub fn of(headers: &HeaderMap) -> Result<Self> {
        let as_sent = text(headers, METADATA).unwrap_or_default();
        if as_sent.len() > MAX_METADATA_BYTES {
            return Err(ApiError::invalid(METADATA, format_args!("expected at most {MAX_METADATA_BYTES} bytes")));
        }
        let pairs = as_sent.split(',').map(str::trim).map(|pair| pair.split_once(' ').unwrap_or((pair, "")));
        let encoded: HashMap<&str, &str> = pairs.collect();
        let value =
            |key: &str| encoded.get(key).filter(|value| !value.is_empty()).map(|value| decode(value)).transpose();

        // Uppy sends "null" for a file that is in no folder, and begins the others with a slash.
        let path = match value("relativePath")?.filter(|path| path != "null") {
            Some(path) => path.trim_start_matches('/').to_owned(),
            None => value("filename")?.or(value("name")?).ok_or(ApiError::Missing("filename"))?,
        };
        let delivery = value("delivery")?.map(|id| id_of("delivery", &id)).transpose()?;
        Ok(Self { as_sent: as_sent.to_owned(), path: params::parse("filename", &path)?, delivery })
    }
}

fn decode(value: &str) -> Result<String> {
    let text = BASE64_STANDARD.decode(value).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    text.ok_or_else(|| ApiError::invalid(METADATA, "expected keys, each with a value of UTF-8 in Base64"))
}

/// Those of every reply about an upload.
pub fn describing(state: &UploadState) -> HeaderMap {
    let mut headers = HeaderMap::new();
    let mut add = |name: &'static str, value: String| {
        headers.extend(HeaderValue::try_from(value).map(|value| (HeaderName::from_static(name), value)));
    };
    add(OFFSET, state.upload.received_bytes.to_string());
    add(DELIVERY, state.delivery.to_string());
    if let Some(expires) = state.expires {
        add(EXPIRES, httpdate::fmt_http_date(expires.into()));
    }
    headers
}
