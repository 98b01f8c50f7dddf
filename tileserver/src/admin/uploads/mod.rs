//! Resumable uploads, by the tus protocol 1.0.0: its core, creation, creation with upload, termination and expiration.

mod headers;
mod transfer;

use axum::body::Body;
use axum::extract::Path;
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};

use self::headers::{LENGTH, METADATA, Metadata, OFFSET, RESUMABLE, VERSION, VERSIONS};
use super::intake::{id_of, with_stores};
use crate::access::Admin;
use crate::intake::deliveries::Upload;
use crate::reply::{ApiError, Problem, Result};

const PATH: &str = "/api/admin/uploads";
const EXTENSIONS: &str = "creation,creation-with-upload,termination,expiration";
const METHOD_OVERRIDE: &str = "x-http-method-override";
const UPLOAD: &str = "upload";

/// Whether the request is for the handlers here, which read their own bodies.
pub fn is_tus(head: &Parts) -> bool {
    head.uri.path().strip_prefix(PATH).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// A client behind a proxy that passes only GET and POST names the real method in a header.
pub fn apply_method_override(head: &mut Parts) {
    let named = head.headers.get(METHOD_OVERRIDE).and_then(|name| Method::from_bytes(name.as_bytes()).ok());
    if let Some(method) = named.filter(|_| head.method == Method::POST) {
        head.method = method;
    }
}

/// Every reply has these, a refusal too.
pub fn add_version_headers(reply: &mut HeaderMap) {
    reply.insert(RESUMABLE, HeaderValue::from_static(VERSION));
    reply.insert(VERSIONS, HeaderValue::from_static(VERSION));
}

/// The tus extensions, and the largest upload
#[utoipa::path(options, path = "/api/admin/uploads", tag = "Console", operation_id = "uploadOptions",
    responses((status = 204, description = "With `Tus-Version`, `Tus-Extension` and `Tus-Max-Size`")))]
pub async fn options(admin: Admin) -> Response {
    let max_bytes = admin.console().intake.limits.max_bytes.to_string();
    (StatusCode::NO_CONTENT, [("tus-extension", EXTENSIONS), ("tus-max-size", max_bytes.as_str())]).into_response()
}

/// Begins an upload
#[utoipa::path(post, path = "/api/admin/uploads", tag = "Console", operation_id = "createUpload",
    params(
        ("Tus-Resumable" = String, Header),
        ("Upload-Length" = u64, Header),
        ("Upload-Metadata" = String, Header, description = "`filename`, and any `relativePath` and `delivery`"),
    ),
    request_body(content = Option<String>, content_type = "application/offset+octet-stream"),
    responses(
        (status = 201, description = "With `Location`, `Upload-Expires` and `Terra-Delivery`"),
        (status = 400, description = "A name that cannot be kept", body = Problem),
        (status = 413, description = "Past a limit", body = Problem),
        (status = 507, description = "The disk has no room for it", body = Problem),
    ),
)]
pub async fn create(admin: Admin, request: HeaderMap, body: Body) -> Result<Response> {
    headers::require_version(&request)?;
    let bytes = headers::byte_count(&request, LENGTH)?;
    let Metadata { as_sent, path, delivery } = Metadata::of(&request)?;
    let upload = Upload::new(path, bytes, as_sent);
    let mut state =
        with_stores(&admin, move |stores, caller| stores.deliveries.announce(caller, delivery, upload)).await?;
    if headers::has_file_bytes(&request) {
        state = transfer::receive(admin, state.id, 0, body).await?;
    }
    // Being relative, it is right behind any proxy.
    let location = [(header::LOCATION, format!("uploads/{}", state.id))];
    Ok((StatusCode::CREATED, headers::describing(&state), location).into_response())
}

/// How much of an upload is stored. It ends any earlier request that is still sending to it
#[utoipa::path(head, path = "/api/admin/uploads/{upload}", tag = "Console", operation_id = "uploadOffset",
    params(("upload" = String, Path), ("Tus-Resumable" = String, Header)),
    responses(
        (status = 200, description = "With `Upload-Offset`, `Upload-Length` and `Upload-Metadata`"),
        (status = 404, description = "None of the caller's"),
    ),
)]
pub async fn offset(admin: Admin, Path(id): Path<String>, request: HeaderMap) -> Result<Response> {
    headers::require_version(&request)?;
    let (_turn, state) = transfer::take_turn(&admin, id_of(UPLOAD, &id)?).await?;
    let announced = [(LENGTH, state.upload.bytes.to_string()), (METADATA, state.upload.metadata.clone())];
    Ok((StatusCode::OK, headers::describing(&state), announced).into_response())
}

/// Adds bytes to an upload
#[utoipa::path(patch, path = "/api/admin/uploads/{upload}", tag = "Console", operation_id = "appendToUpload",
    params(("upload" = String, Path), ("Tus-Resumable" = String, Header), ("Upload-Offset" = u64, Header)),
    request_body(content = String, content_type = "application/offset+octet-stream"),
    responses(
        (status = 204, description = "They are stored. With the new `Upload-Offset`"),
        (status = 404, description = "None of the caller's", body = Problem),
        (status = 409, description = "Another offset, or a later request has taken over", body = Problem),
    ),
)]
pub async fn append(admin: Admin, Path(id): Path<String>, request: HeaderMap, body: Body) -> Result<Response> {
    headers::require_version(&request)?;
    if !headers::has_file_bytes(&request) {
        return Err(ApiError::NotFileBytes);
    }
    let offset = headers::byte_count(&request, OFFSET)?;
    let state = transfer::receive(admin, id_of(UPLOAD, &id)?, offset, body).await?;
    Ok((StatusCode::NO_CONTENT, headers::describing(&state)).into_response())
}

/// Deletes one file of a delivery, whole or not
#[utoipa::path(delete, path = "/api/admin/uploads/{upload}", tag = "Console", operation_id = "discardUpload",
    params(("upload" = String, Path), ("Tus-Resumable" = Option<String>, Header)),
    responses(
        (status = 204, description = "Deleted"),
        (status = 404, description = "None of the caller's", body = Problem),
        (status = 409, description = "A job is using its delivery", body = Problem),
    ),
)]
pub async fn discard(admin: Admin, Path(id): Path<String>, request: HeaderMap) -> Result<StatusCode> {
    // A page that lists a delivery deletes a file with no tus client.
    if request.contains_key(RESUMABLE) {
        headers::require_version(&request)?;
    }
    let id = id_of(UPLOAD, &id)?;
    with_stores(&admin, move |stores, caller| stores.deliveries.discard_upload(caller, id)).await?;
    Ok(StatusCode::NO_CONTENT)
}
