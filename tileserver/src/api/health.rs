//! What load balancers ask.

use crate::access::RequestContext;
use crate::reply::{ApiError, Problem, Result};

/// Whether the process is alive
#[utoipa::path(get, path = "/health", tag = "Operations", responses((status = 200, body = String)))]
pub async fn health() -> &'static str {
    "ok\n"
}

/// Whether some mirror can be read
#[utoipa::path(get, path = "/ready", tag = "Operations",
    responses((status = 200, body = String), (status = 503, description = "None can", body = Problem)))]
pub async fn ready(context: RequestContext) -> Result<&'static str> {
    if context.health().await.can_serve() { Ok("ready\n") } else { Err(ApiError::Storage) }
}
