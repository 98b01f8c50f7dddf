//! What load balancers and Prometheus ask for.

use axum::http::header;
use axum::response::{IntoResponse, Response};
use terra_warehouse::MirrorState;

use crate::error::{ApiError, Problem, Result};
use crate::http::metrics::Page;
use crate::pool::Lane;
use crate::visit::Visit;

/// Whether the process is alive
#[utoipa::path(get, path = "/health", tag = "Operations", responses((status = 200, body = String)))]
pub async fn health() -> &'static str {
    "ok\n"
}

/// Whether some mirror can be read
#[utoipa::path(get, path = "/ready", tag = "Operations",
    responses((status = 200, body = String), (status = 503, description = "None can", body = Problem)))]
pub async fn ready(visit: Visit) -> Result<&'static str> {
    use MirrorState::{Damaged, Full, Lagging, ReadOnly};
    let status = visit.app().health.survey(&visit.app().warehouse).await?;
    let can_serve = status
        .mirrors
        .iter()
        .any(|mirror| matches!(mirror.state, MirrorState::Ok | Lagging | Full | ReadOnly | Damaged));
    if can_serve { Ok("ready\n") } else { Err(ApiError::Storage) }
}

/// Prometheus metrics, for the operator
#[utoipa::path(get, path = "/metrics", tag = "Operations",
    responses((status = 200, body = String), (status = 401, description = "The server is public", body = Problem)))]
pub async fn metrics(visit: Visit) -> Result<Response> {
    if !visit.is_operator() {
        return Err(ApiError::OperatorOnly);
    }
    let (app, mut page) = (visit.app(), Page::default());
    app.metrics.write(&mut page);
    let open = app.config.max_connections - app.connections.available_permits();
    page.family("terra_connections", "gauge", "Connections that are open.").sample("", open);
    page.family("terra_cache_hits_total", "counter", "Pictures sent from the cache.").sample("", app.images.hits.get());
    page.family("terra_cache_misses_total", "counter", "Pictures added to the cache.")
        .sample("", app.images.misses.get());
    page.family("terra_cache_bytes", "gauge", "The size of the cached pictures.").sample("", app.images.bytes());
    page.family("terra_render_queue", "gauge", "Jobs that are waiting for a thread.");
    for (lane, name) in Lane::NAMES {
        page.sample(format_args!("{{lane=\"{name}\"}}"), app.pool.waiting(lane));
    }
    let status = app.health.survey(&app.warehouse).await;
    page.family("terra_warehouse_up", "gauge", "Whether the mirrors could be surveyed.")
        .sample("", u8::from(status.is_ok()));
    page.family("terra_mirror_ok", "gauge", "Whether a mirror is healthy.");
    for mirror in status.iter().flat_map(|status| &status.mirrors) {
        page.sample(format_args!("{{mirror=\"{}\"}}", mirror.number), u8::from(mirror.state == MirrorState::Ok));
    }
    page.family("terra_mirror_free_bytes", "gauge", "Room on a mirror's disk.");
    for mirror in status.iter().flat_map(|status| &status.mirrors) {
        if let Some(bytes) = mirror.free_bytes {
            page.sample(format_args!("{{mirror=\"{}\"}}", mirror.number), bytes);
        }
    }
    Ok(([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], page.text).into_response())
}
