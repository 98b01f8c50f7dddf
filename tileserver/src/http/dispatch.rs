//! The one function that every request passes through.
//!
//! The gate admits each request once. It is then answered in the cheapest of three ways: from the cache by its URL, by
//! the tile handler directly, or through the router.

use std::net::SocketAddr;

use axum::Router;
use axum::body::Body;
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderName, HeaderValue, Method, Request, StatusCode, header};
use axum::response::{IntoResponse, Response};
use hyper::body::Incoming;
use tokio::time::Instant;
use tower_service::Service as _;

use crate::access::{Admin, Gate, RequestContext, is_admin_path};
use crate::admin::uploads;
use crate::protocols::tiles::{self, TilePath};
use crate::reply::Result;
use crate::request::Params;
use crate::runtime::Service;
use crate::tokens::secret;

/// A day, the most that browsers allow.
const PREFLIGHT_MAX_AGE_SECONDS: &str = "86400";
const RESOURCE_POLICY: HeaderName = HeaderName::from_static("cross-origin-resource-policy");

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
            let path = secret::redact(head.uri.path()).to_owned();
            logged = Some(LoggedRequest { method: head.method.clone(), path });
        }

        let mut response = self.dispatch(head, body, started).await;
        if known_tags.is_some_and(|tags| is_unchanged(&tags, response.headers())) {
            *response.status_mut() = StatusCode::NOT_MODIFIED;
            *response.body_mut() = Body::empty();
            response.headers_mut().remove(header::CONTENT_LENGTH);
        }
        if !response.headers().contains_key(RESOURCE_POLICY) {
            self.gate.add_cors_headers(origin, response.headers_mut());
        }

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
        if is_admin_path(head.uri.path()) {
            let admin = admitted.into_admin().await;
            let mut response = self.route_admin(admin, head, body).await.into_response();
            response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("private, no-store"));
            keep_from_other_origins(response.headers_mut());
            return response;
        }
        if head.method == Method::OPTIONS {
            return preflight();
        }
        if let Some(picture) = admitted.cached_picture() {
            return picture;
        }

        let context = admitted.into_context().await;
        let is_signed_in = context.as_ref().is_ok_and(RequestContext::is_signed_in);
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
        if is_signed_in && depends_on_client(response.headers()) {
            keep_from_other_origins(response.headers_mut());
        }
        response
    }

    /// A refused request's body is never read, and its path never looked up.
    async fn route_admin(&self, admin: Result<Admin>, mut head: Parts, body: Incoming) -> Result<Response> {
        head.extensions.insert(admin?);
        if !uploads::is_tus(&head) {
            return self.route(head, body).await;
        }
        uploads::apply_method_override(&mut head);
        // Its handler streams the body to disk.
        let request = Request::from_parts(head, Body::new(body));
        let mut response = self.router.clone().call(request).await.into_response();
        uploads::add_version_headers(response.headers_mut());
        Ok(response)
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

/// Public pictures and the map's files are the same for everyone.
fn depends_on_client(headers: &HeaderMap) -> bool {
    let policy = headers.get(header::CACHE_CONTROL).map_or(&[][..], HeaderValue::as_bytes);
    policy.starts_with(b"private") || policy == b"no-store"
}

/// A browser sends the cookie for pages on other ports and subdomains too, and may not say so. With these, such a page
/// can neither show the reply nor find it in the browser's cache.
fn keep_from_other_origins(headers: &mut HeaderMap) {
    headers.insert(RESOURCE_POLICY, HeaderValue::from_static("same-origin"));
    headers.insert(header::X_FRAME_OPTIONS, HeaderValue::from_static("DENY"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.append(header::VARY, HeaderValue::from_static("Cookie"));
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
