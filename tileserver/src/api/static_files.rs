//! The web map's files, for any path that no other route takes.

use axum::http::{HeaderMap, Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Redirect, Response};

use crate::reply::picture::entity_tag;
use crate::reply::{ApiError, Result};
use crate::request::accepts_gzip;

/// For a file whose name holds a hash of its content.
const CACHE_FOR_A_YEAR: &str = "public, max-age=31536000, immutable";

/// The console's URLs are relative, so its page works only without a final slash.
pub async fn to_console() -> Redirect {
    Redirect::to("../admin")
}

pub async fn file(method: Method, uri: Uri, request: HeaderMap) -> Result<Response> {
    let asset = uri.path().strip_prefix('/').and_then(terra_web::asset).ok_or(ApiError::NotFound("page"))?;
    if !matches!(method, Method::GET | Method::HEAD) {
        return Ok((StatusCode::METHOD_NOT_ALLOWED, [(header::ALLOW, "GET, HEAD")]).into_response());
    }
    let mut body = asset.bytes;
    let mut content_encoding = None;
    if let Some(gzip) = asset.gzip
        && accepts_gzip(&request)
    {
        body = gzip;
        content_encoding = Some([(header::CONTENT_ENCODING, "gzip")]);
    }
    let headers = [
        (header::CONTENT_TYPE, asset.content_type),
        (header::CACHE_CONTROL, if asset.immutable { CACHE_FOR_A_YEAR } else { "no-cache" }),
        (header::VARY, "Accept-Encoding"),
        (header::CONTENT_SECURITY_POLICY, terra_web::CONTENT_SECURITY_POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        // The page's URL may hold a token.
        (header::REFERRER_POLICY, "no-referrer"),
    ];
    // Another site's frame could trick a person into pressing the console's buttons.
    let framing = asset.is_console.then_some([(header::X_FRAME_OPTIONS, "DENY")]);
    Ok((headers, framing, content_encoding, [(header::ETAG, entity_tag(body))], body).into_response())
}
