//! Deliveries: the files of one drop, which are reviewed and loaded together.

use axum::Json;
use axum::extract::Path;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;

use super::intake::{id_of, with_stores};
use crate::access::Admin;
use crate::intake::deliveries::{DeliveryListing, DeliverySummary, MAX_FILES};
use crate::reply::{ApiError, Problem, Result};

const DELIVERY: &str = "delivery";
const NO_THUMBNAIL: ApiError = ApiError::NotFound("thumbnail");

#[derive(Serialize, ToSchema)]
pub struct DeliveryList {
    /// The newest first.
    deliveries: Vec<DeliverySummary>,
    limits: StatedLimits,
}

/// What one token may have waiting to be loaded.
#[derive(Serialize, ToSchema)]
#[schema(as = UploadLimits)]
struct StatedLimits {
    max_bytes: u64,
    max_files: usize,
    /// After the last upload or job.
    keep_seconds: u64,
}

/// The caller's deliveries, or for an operator everyone's
#[utoipa::path(get, path = "/api/admin/uploads", tag = "Console", operation_id = "deliveries",
    responses((status = 200, body = DeliveryList)))]
pub async fn list(admin: Admin) -> Result<Json<DeliveryList>> {
    let deliveries = with_stores(&admin, |stores, caller| Ok(stores.deliveries.list(caller))).await?;
    let limits = admin.console().intake.limits;
    let limits =
        StatedLimits { max_bytes: limits.max_bytes, max_files: MAX_FILES, keep_seconds: limits.keep.as_secs() };
    Ok(Json(DeliveryList { deliveries, limits }))
}

/// Makes an empty delivery, to upload files into
#[utoipa::path(post, path = "/api/admin/deliveries", tag = "Console", operation_id = "createDelivery",
    responses((status = 201, body = DeliveryListing), (status = 413, description = "Too many", body = Problem)))]
pub async fn create(admin: Admin) -> Result<(StatusCode, Json<DeliveryListing>)> {
    let delivery = with_stores(&admin, |stores, caller| stores.deliveries.create(caller)).await?;
    Ok((StatusCode::CREATED, Json(delivery)))
}

/// A delivery and its files
#[utoipa::path(get, path = "/api/admin/deliveries/{delivery}", tag = "Console", operation_id = "delivery",
    params(("delivery" = String, Path)),
    responses((status = 200, body = DeliveryListing), (status = 404, description = "None of the caller's", body = Problem)))]
pub async fn one(admin: Admin, Path(id): Path<String>) -> Result<Json<DeliveryListing>> {
    let id = id_of(DELIVERY, &id)?;
    with_stores(&admin, move |stores, caller| stores.deliveries.listing(caller, id)).await.map(Json)
}

/// Deletes a delivery and its files
#[utoipa::path(delete, path = "/api/admin/deliveries/{delivery}", tag = "Console", operation_id = "discardDelivery",
    params(("delivery" = String, Path)),
    responses(
        (status = 204, description = "Deleted"),
        (status = 404, description = "None of the caller's", body = Problem),
        (status = 409, description = "A job is using it", body = Problem),
    ),
)]
pub async fn discard(admin: Admin, Path(id): Path<String>) -> Result<StatusCode> {
    let id = id_of(DELIVERY, &id)?;
    with_stores(&admin, move |stores, caller| stores.deliveries.discard(caller, id)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// A thumbnail that a dry run of the delivery names
#[utoipa::path(get, path = "/api/admin/deliveries/{delivery}/thumbnails/{thumbnail}", tag = "Console",
    operation_id = "deliveryThumbnail", params(("delivery" = String, Path), ("thumbnail" = String, Path)),
    responses(
        (status = 200, description = "The picture", content_type = "image/webp"),
        (status = 404, description = "None of the caller's", body = Problem),
    ),
)]
pub async fn thumbnail(admin: Admin, Path((id, name)): Path<(String, String)>) -> Result<Response> {
    let id = id_of(DELIVERY, &id)?;
    let picture = with_stores(&admin, move |stores, caller| {
        let folder = stores.deliveries.thumbnails_folder(caller, id)?;
        let is_hash = |stem: &str| stem.bytes().all(|byte| byte.is_ascii_hexdigit());
        if !name.strip_suffix(".webp").is_some_and(is_hash) {
            return Err(NO_THUMBNAIL);
        }
        std::fs::read(folder.join(name)).map_err(|_| NO_THUMBNAIL)
    });
    Ok(([(header::CONTENT_TYPE, "image/webp")], picture.await?).into_response())
}
