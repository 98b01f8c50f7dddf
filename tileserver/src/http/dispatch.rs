//! The one function that every request passes through.
//!
//! The gate admits each request once. It is then answered in the cheapest of three ways: from the cache by its URL, by
//! the tile handler directly, or through the router.

use std::net::SocketAddr;

use axum::Router;
use axum::body::Body;
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, Method, Request, StatusCode, header};
use axum::response::{IntoResponse, Response};
use hyper::body::Incoming;
use tokio::time::Instant;
use tower_service::Service as _;

use crate::access::{Gate, RequestContext};
use crate::protocols::tiles::{self, TilePath};
use crate::reply::Result;
use crate::request::Params;
use crate::runtime::Service;
use crate::tokens;

/// A day, the most that browsers allow.
const PREFLIGHT_MAX_AGE_SECONDS: &str = "86400";

pub struct Dispatcher {
    pub(super) gate: Gate,
    router: Router,
}

/// What the access log says of a request. The query is left out, because it may hold a token.
struct LoggedRequest {
    method: Method,
    path: String,
}

impl Dispatcher {
    pub fn new(gate: Gate, router: Router) -> Self {
        Self { gate, router }
    }

    pub async fn answer(&self, request: Request<Incoming>, peer: SocketAddr) -> Response {
        let started = Instant::now();
        let (head, body) = request.into_parts();
        let service = Service::of(head.uri.path());
        let origin = head.headers.get(header::ORIGIN).cloned();
        let known_tags = head.headers.get(header::IF_NONE_MATCH).cloned();
        let mut logged = None;
        if self.gate.config().access_log {
            let path = tokens::redact(head.uri.path()).to_owned();
            logged = Some(LoggedRequest { method: head.method.clone(), path });
        }

        let mut response = self.dispatch(head, body, started).await;
        if known_tags.is_some_and(|tags| is_unchanged(&tags, response.headers())) {
            *response.status_mut() = StatusCode::NOT_MODIFIED;
            *response.body_mut() = Body::empty();
            response.headers_mut().remove(header::CONTENT_LENGTH);
        }
        self.gate.add_cors_headers(origin, response.headers_mut());

        let duration = started.elapsed();
        self.gate.runtime().requests.record(service, response.status(), duration);
        if let Some(LoggedRequest { method, path }) = logged {
            let status = response.status().as_u16();
            tracing::info!(%peer, %method, path, status, micros = duration.as_micros() as u64, "request");
        }
        response
    }

    async fn dispatch(&self, mut head: Parts, body: Incoming, started: Instant) -> Response {
        let admitted = match self.gate.admit(&head, started) {
            Ok(admitted) => admitted,
            Err(refusal) => return refusal.into_response(),
        };
        if head.method == Method::OPTIONS {
            return preflight();
        }
        if let Some(picture) = admitted.cached_picture() {
            return picture;
        }

        let context = admitted.into_context().await;
        // The router would add a sixth to the cost of reading a stored tile.
        let mut response = if head.method == Method::GET
            && let Some(path) = TilePath::split(head.uri.path())
        {
            tile(context, path, &head).await.into_response()
        } else {
            // A bad token fails only a handler that asks for the context, so the map's page can load and say so.
            head.extensions.insert(context);
            self.route(head, body).await.into_response()
        };
        keep_private_by_default(response.headers_mut());
        response
    }

    async fn route(&self, head: Parts, body: Incoming) -> Result<Response> {
        let body = super::body::read(body, &self.gate.runtime().body_budget, self.gate.config().timeout).await?;
        let request = Request::from_parts(head, Body::from(body));
        Ok(self.router.clone().call(request).await.into_response())
    }
}

async fn tile(context: Result<RequestContext>, path: TilePath<'_>, head: &Parts) -> Result<Response> {
    tiles::answer(&context?, path, &Params::of(&head.uri)).await
}

/// Only pictures and the map's files say how they may be cached. Anything else may depend on the token or the Host
/// header.
fn keep_private_by_default(headers: &mut HeaderMap) {
    if let header::Entry::Vacant(policy) = headers.entry(header::CACHE_CONTROL) {
        policy.insert(HeaderValue::from_static("private, no-cache"));
        headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    }
}

fn preflight() -> Response {
    let headers = [
        (header::ACCESS_CONTROL_ALLOW_METHODS, "GET, HEAD, POST"),
        (header::ACCESS_CONTROL_ALLOW_HEADERS, "authorization, content-type, if-none-match, *"),
        (header::ACCESS_CONTROL_MAX_AGE, PREFLIGHT_MAX_AGE_SECONDS),
    ];
    (StatusCode::NO_CONTENT, headers).into_response()
}

/// Whether the reply's entity tag is among those of `If-None-Match`.
fn is_unchanged(known_tags: &HeaderValue, reply: &HeaderMap) -> bool {
    let Some(tag) = reply.get(header::ETAG) else { return false };
    let Ok(known_tags) = known_tags.to_str() else { return false };
    known_tags.split(',').any(|known| {
        // A proxy that compresses replies marks their tags as weak, and those match too.
        let known = known.trim().trim_start_matches("W/");
        known == "*" || known == tag
    })
}
