//! The console's routes, which are all under `/api/admin`.
//!
//! The dispatcher refuses any request there that is not an operator's or an uploader's, before it reads the body. A
//! handler takes an `Admin`, and asks that what is theirs. `tests/terra/console/walk/` tries every route as those who
//! must get nothing, and fails on one that it does not know.

mod deliveries;
mod history;
mod intake;
mod jobs;
mod links;
mod paging;
mod scans;
mod scenes;
mod session;
mod themes;
pub mod uploads;

use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

pub fn routes() -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(session::session, session::sign_in, session::sign_out))
        .routes(routes!(themes::themes))
        .routes(routes!(scenes::scenes))
        .routes(routes!(scans::placement))
        .routes(routes!(scans::pixels))
        .routes(routes!(scans::fit))
        .routes(routes!(history::history))
        .routes(routes!(links::list, links::make))
        .routes(routes!(links::revoke))
        .routes(routes!(deliveries::list, uploads::options, uploads::create))
        .routes(routes!(uploads::offset, uploads::append, uploads::discard))
        .routes(routes!(deliveries::create))
        .routes(routes!(deliveries::one, deliveries::discard))
        .routes(routes!(deliveries::thumbnail))
        .routes(routes!(jobs::list, jobs::submit))
        .routes(routes!(jobs::one))
        .routes(routes!(jobs::cancel))
        .routes(routes!(jobs::command))
}
