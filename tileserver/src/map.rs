//! The web map's files, for any path that no other route takes.

use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};

use crate::error::{ApiError, Result};
use crate::imagery::entity_tag;

pub async fn file(method: Method, uri: Uri, request: HeaderMap) -> Result<Response> {
    let asset = uri.path().strip_prefix('/').and_then(terra_web::asset).ok_or(ApiError::NotFound("page"))?;
    if !matches!(method, Method::GET | Method::HEAD) {
        return Ok((StatusCode::METHOD_NOT_ALLOWED, [(header::ALLOW, "GET, HEAD")]).into_response());
    }
    let gzip = asset.gzip.filter(|_| request.get(header::ACCEPT_ENCODING).is_some_and(accepts_gzip));
    let body = gzip.unwrap_or(asset.bytes);
    let headers = [
        (header::CONTENT_TYPE, asset.content_type),
        (header::CACHE_CONTROL, if asset.immutable { "public, max-age=31536000, immutable" } else { "no-cache" }),
        (header::VARY, "Accept-Encoding"),
        (header::CONTENT_SECURITY_POLICY, terra_web::CONTENT_SECURITY_POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        // The page's URL may hold a token.
        (header::REFERRER_POLICY, "no-referrer"),
    ];
    let encoding = gzip.map(|_| [(header::CONTENT_ENCODING, "gzip")]);
    Ok((headers, encoding, [(header::ETAG, entity_tag(body))], body).into_response())
}

fn accepts_gzip(encodings: &HeaderValue) -> bool {
    encodings.to_str().unwrap_or_default().split(',').any(|encoding| {
        let (name, weight) = encoding.split_once(';').unwrap_or((encoding, ""));
        name.trim() == "gzip" && weight.trim().trim_start_matches("q=").parse() != Ok(0.0)
    })
}
