//! Admits each request, and works out who is asking. Cached pictures, stored tiles and the router all come this way.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, Method, header};
use axum::response::Response;
use terra_warehouse::Warehouse;

use super::context::{Client, RequestContext, Role};
use super::state::{Audience, ServerState, SnapshotCache};
use crate::config::Config;
use crate::reply::{ApiError, Result};
use crate::request::Params;
use crate::runtime::{Lane, Runtime};
use crate::tokens::{self, Token, Tokens};

/// How often an idle server moves on to the newest commit. Until it does, `gc` spares whatever the old one needs.
const FOLLOW_INTERVAL: Duration = Duration::from_millis(250);

/// Only the dispatcher holds this, so no handler can admit a request of its own making.
pub struct Gate(Arc<ServerState>);

/// A request that may be answered, with the commit that it sees.
pub struct Admitted<'a> {
    state: &'a Arc<ServerState>,
    commit: Arc<SnapshotCache>,
    head: &'a Parts,
}

impl Gate {
    pub fn new(warehouse: Warehouse, config: Config, address: SocketAddr) -> io::Result<Self> {
        Ok(Self(Arc::new(ServerState::new(warehouse, config, address)?)))
    }

    pub fn config(&self) -> &Config {
        &self.0.config
    }

    pub fn runtime(&self) -> &Runtime {
        &self.0.runtime
    }

    /// Follows new commits, and opens the gazetteer so that neither the server's start nor the first search waits.
    pub fn start_background_work(&self) {
        let state = self.0.clone();
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(FOLLOW_INTERVAL).await;
                state.newest_commit();
            }
        });
        let state = self.0.clone();
        std::thread::spawn(move || {
            // A failure is logged, and the first search tries again.
            let _ = state.gazetteer.open(&state.newest_commit().snapshot);
        });
    }

    pub fn admit<'a>(&'a self, head: &'a Parts) -> Result<Admitted<'a>> {
        if self.0.exposure.has_foreign_host(&head.headers) {
            return Err(ApiError::ForeignHost { advice: self.0.config.advice.proxy });
        }
        Ok(Admitted { state: &self.0, commit: self.0.newest_commit(), head })
    }

    pub fn add_cors_headers(&self, origin: Option<HeaderValue>, reply: &mut HeaderMap) {
        self.0.exposure.add_cors_headers(origin, reply);
    }
}

impl Admitted<'_> {
    /// The public picture that this same URL gave earlier in this commit, if it is still cached.
    pub fn cached_picture(&self) -> Option<Response> {
        if self.head.method != Method::GET {
            return None;
        }
        let cache = self.state.pictures.as_ref()?;
        let cached = self.commit.public_urls.get(&self.head.uri)?;
        cache.count_hit(&cached);
        Some(cached.picture.to_response(self.state.cache_control(Audience::Public)))
    }

    /// Fails if the request bears a token that the commit does not hold.
    pub async fn into_context(self) -> Result<RequestContext> {
        let headers = &self.head.headers;
        let secret_in_query = secret_in_query(self.head);
        let token = match secret_in_query.as_deref().or_else(|| secret_in_header(headers)) {
            Some(secret) => Some(self.token(secret).await?),
            None => None,
        };
        let client = Client {
            role: role(token.as_ref(), self.state.exposure.is_from_this_machine(headers)),
            token,
            secret_in_query,
            uri: self.head.uri.clone(),
            host: headers.get(header::HOST).cloned(),
        };
        Ok(RequestContext::new(self.state.clone(), self.commit, client))
    }

    async fn token(&self, secret: &str) -> Result<Token> {
        let tokens = match self.commit.tokens.get() {
            Some(tokens) => tokens,
            None => {
                let snapshot = self.commit.snapshot.clone();
                let read = move || Tokens::read(&snapshot).map_err(ApiError::storage);
                let tokens = self.state.runtime.pool.run(Lane::Small, read).await?;
                self.commit.tokens.get_or_init(|| tokens)
            }
        };
        tokens.find(secret).cloned().ok_or(ApiError::UnknownToken)
    }
}

/// The one place that decides who counts as an operator.
fn role(token: Option<&Token>, is_from_this_machine: bool) -> Role {
    if token.is_some_and(|token| token.operator) {
        Role::OperatorByToken
    } else if is_from_this_machine {
        Role::OperatorOnThisMachine
    } else {
        Role::Viewer
    }
}

/// A proxy or a client may send credentials of its own under the same name, so only Terra's prefix makes a secret.
fn secret_in_query(head: &Parts) -> Option<String> {
    let params = Params::of(&head.uri);
    let secret = params.get("token")?;
    if tokens::has_prefix(secret) { Some(secret.to_owned()) } else { None }
}

fn secret_in_header(headers: &HeaderMap) -> Option<&str> {
    let authorization = headers.get(header::AUTHORIZATION)?.to_str().ok()?;
    let (scheme, secret) = authorization.split_once(' ')?;
    let secret = secret.trim();
    if scheme.eq_ignore_ascii_case("bearer") && tokens::has_prefix(secret) { Some(secret) } else { None }
}
