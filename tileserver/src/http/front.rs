//! The one function that every request passes through. It answers cached tiles itself, ahead of the router.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Instant;

use axum::Router;
use axum::body::Body;
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, Method, Request, StatusCode, header};
use axum::response::{IntoResponse, Response};
use hyper::body::Incoming;
use tower_service::Service as _;

use super::metrics::Service;
use crate::app::App;
use crate::error::Result;
use crate::params::Params;
use crate::visit::Visit;
use crate::{routes, tiles, tokens};

pub struct Front {
    pub app: Arc<App>,
    router: Router,
}

impl Front {
    pub fn new(app: App) -> Self {
        let app = Arc::new(app);
        Self { router: routes::router().with_state(app.clone()), app }
    }

    pub async fn answer(&self, request: Request<Incoming>, peer: SocketAddr) -> Response {
        let started = Instant::now();
        let service = Service::of(request.uri().path());
        let origin = request.headers().get(header::ORIGIN).cloned();
        let known_tags = request.headers().get(header::IF_NONE_MATCH).cloned();
        // The query is left out of the log, because it may hold a token.
        let logged = self.app.config.access_log.then(|| (request.method().clone(), request.uri().path().to_owned()));

        let mut response = match self.answer_at_once(&request) {
            Some(response) => response,
            None => self.route(request).await,
        };
        if known_tags.is_some_and(|tags| is_unchanged(&tags, response.headers())) {
            *response.status_mut() = StatusCode::NOT_MODIFIED;
            *response.body_mut() = Body::empty();
            response.headers_mut().remove(header::CONTENT_LENGTH);
        }
        self.app.exposure.share(origin, response.headers_mut());

        let took = started.elapsed();
        self.app.metrics.record(service, response.status(), took);
        if let Some((method, path)) = logged {
            let (path, status, micros) = (tokens::redact(&path), response.status().as_u16(), took.as_micros() as u64);
            tracing::info!(%peer, %method, path, status, micros, "request");
        }
        response
    }

    fn answer_at_once(&self, request: &Request<Incoming>) -> Option<Response> {
        if let Err(refusal) = self.app.exposure.admit(request.headers()) {
            return Some(refusal.into_response());
        }
        match *request.method() {
            Method::GET => {
                let image = self.app.edition().addresses.get(request.uri())?;
                self.app.images.note_hit(&image);
                Some(image.reply(self.app.images.policy(false)))
            }
            Method::OPTIONS => Some(preflight()),
            _ => None,
        }
    }

    async fn route(&self, request: Request<Incoming>) -> Response {
        let (head, body) = request.into_parts();
        let mut response = match tiles::split(head.uri.path()).filter(|_| head.method == Method::GET) {
            Some(parts) => self.tile(&head, parts).await.into_response(),
            None => self.router.clone().call(Request::from_parts(head, body)).await.into_response(),
        };
        let headers = response.headers_mut();
        // Only imagery and the map's files say otherwise. Anything else may depend on the token or the Host header.
        if let header::Entry::Vacant(policy) = headers.entry(header::CACHE_CONTROL) {
            policy.insert(HeaderValue::from_static("private, no-cache"));
            headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
        }
        response
    }

    /// The router would add a sixth to the cost of reading a stored tile.
    async fn tile(&self, head: &Parts, parts: [&str; 5]) -> Result<Response> {
        let params = Params::parse(head.uri.query().unwrap_or_default());
        tiles::answer(&Visit::begin(&self.app, head).await?, parts, &params).await
    }
}

fn preflight() -> Response {
    let headers = [
        (header::ACCESS_CONTROL_ALLOW_METHODS, "GET, HEAD, POST"),
        (header::ACCESS_CONTROL_ALLOW_HEADERS, "authorization, content-type, if-none-match, *"),
        (header::ACCESS_CONTROL_MAX_AGE, "86400"),
    ];
    (StatusCode::NO_CONTENT, headers).into_response()
}

/// A proxy that compresses replies marks their tags as weak, and those match too.
fn is_unchanged(known_tags: &HeaderValue, reply: &HeaderMap) -> bool {
    let (Some(tag), Ok(known_tags)) = (reply.get(header::ETAG), known_tags.to_str()) else { return false };
    known_tags.split(',').map(|known| known.trim().trim_start_matches("W/")).any(|known| known == "*" || known == tag)
}
