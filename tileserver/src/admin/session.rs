//! Signing in and out, and who is signed in.

use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

use crate::access::Admin;
use crate::reply::Result;
use crate::tokens::Role;

#[derive(Serialize, ToSchema)]
pub struct Session {
    /// The token's name.
    name: String,
    /// `operator` or `uploader`.
    role: Role,
    /// An uploader's own, whether or not they have themes yet. For an operator, all that have.
    projects: Vec<String>,
    /// When the token stops working.
    #[schema(required, value_type = Option<String>)]
    expires: Option<Timestamp>,
}

impl Session {
    fn of(admin: &Admin) -> Result<Self> {
        Ok(Self {
            name: admin.name().to_owned(),
            role: admin.role(),
            projects: admin.project_names()?.into_iter().map(ToString::to_string).collect(),
            expires: admin.expires(),
        })
    }
}

/// Who is asking, and what is theirs
#[utoipa::path(get, path = "/api/admin/session", tag = "Console", responses((status = 200, body = Session)))]
pub async fn session(admin: Admin) -> Result<Json<Session>> {
    admin.run(Session::of).await.map(Json)
}

/// Swaps the token in the Authorization header for a cookie
#[utoipa::path(post, path = "/api/admin/session", tag = "Console", operation_id = "signIn",
    responses((status = 200, body = Session)))]
pub async fn sign_in(admin: Admin) -> Result<impl IntoResponse> {
    let session = admin.run(Session::of).await?;
    let cookie = admin.run(Admin::sign_in).await?;
    Ok(([(header::SET_COOKIE, cookie)], Json(session)))
}

/// Ends this browser's sign-in
#[utoipa::path(delete, path = "/api/admin/session", tag = "Console", operation_id = "signOut",
    responses((status = 204, description = "The cookie no longer works")))]
pub async fn sign_out(admin: Admin) -> Result<impl IntoResponse> {
    let cookie = admin.run(Admin::sign_out).await?;
    Ok((StatusCode::NO_CONTENT, [(header::SET_COOKIE, cookie)]))
}
