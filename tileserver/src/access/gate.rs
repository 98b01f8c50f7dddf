//! Admits each request, and works out who is asking. Cached pictures, stored tiles and the router all come this way.

use std::io;
use std::net::SocketAddr;
use std::sync::{Arc, Weak};
use std::time::Duration;

use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, Method, header};
use axum::response::Response;
use terra_warehouse::Warehouse;
use tokio::time::Instant;

use super::admin::Admin;
use super::context::{Client, MAX_MONITORING_WAIT, RequestContext};
use super::credential::Credential;
use super::state::{Audience, ServerState, SnapshotCache};
use crate::config::{Config, NoConsole};
use crate::reply::{ApiError, Result};
use crate::runtime::Runtime;
use crate::tokens::{Revocation, Token};

/// How often an idle server moves on to the newest commit. Until it does, `gc` spares whatever the old one needs.
const FOLLOW_INTERVAL: Duration = Duration::from_millis(250);
/// The routes that must answer soon, whatever storage does.
const MONITORING_PATHS: [&str; 4] = ["/health", "/ready", "/metrics", "/api/status"];
const FOREIGN_PAGE: &str = "the console takes requests only from its own pages; \
    a server behind a proxy must be given its public URL";

/// Only the dispatcher holds this, so no handler can admit a request of its own making.
pub struct Gate(Arc<ServerState>);

/// A request that may be answered, with the commit that it sees.
pub struct Admitted<'a> {
    state: &'a Arc<ServerState>,
    commit: Arc<SnapshotCache>,
    head: &'a Parts,
    asked_at: Instant,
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

    /// The status page, with the token that shows its details for as long as this server runs.
    pub fn operator_url(&self) -> String {
        self.0.own_links.status.link(&self.0.exposure.base_url(None))
    }

    pub fn console_url(&self) -> Result<String, NoConsole> {
        let console = self.0.config.console.as_ref().map_err(|cause| *cause)?;
        let base_url = self.0.exposure.starters_url();
        Ok(if console.admits_starter { self.0.own_links.starter.link(&base_url) } else { format!("{base_url}/admin") })
    }

    /// Follows new commits, and opens what is searched so that neither the server's start nor the first search waits.
    pub fn start_background_work(&self) {
        tokio::spawn(follow_commits(self.0.clone()));
        if self.0.config.console.is_ok() {
            // A server or a command may have been stopped while one waited.
            Revocation::waiting(&self.0.warehouse).into_iter().for_each(Revocation::commit_in_background);
        }
        let state = self.0.clone();
        std::thread::spawn(move || {
            // A failure is logged, and the first search tries again.
            let _ = state.gazetteer.open(&state.newest_commit().snapshot);
            state.overlays.open_searched(&state.newest_commit().snapshot);
        });
    }

    pub fn admit<'a>(&'a self, head: &'a Parts, asked_at: Instant) -> Result<Admitted<'a>> {
        if self.0.exposure.has_foreign_host(&head.headers) {
            return Err(ApiError::ForeignHost { advice: self.0.config.advice.proxy });
        }
        Ok(Admitted { state: &self.0, commit: self.0.newest_commit(), head, asked_at })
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

    /// Fails if the request bears a token that is not known, or if it is not known who may see what.
    pub async fn into_context(self) -> Result<RequestContext> {
        let credential = Credential::for_viewing(self.head, self.state);
        let token = match self.identify(credential.as_ref()).await {
            // A browser sends its cookie unasked, and must still see what is public.
            Err(ApiError::UnknownToken | ApiError::ExpiredToken)
                if matches!(credential, Some(Credential::Cookie(_))) =>
            {
                return Ok(self.context(None, None));
            }
            token => token?,
        };
        Ok(self.context(credential, token))
    }

    /// Fails unless the request is an operator's or an uploader's, and no other origin's page made it.
    pub async fn into_admin(self) -> Result<Admin> {
        let credential = Credential::for_console(self.head, self.state);
        if let Err(cause) = self.state.config.console {
            return Err(credential.map_or(ApiError::NoConsole(cause), |_| ApiError::Forbidden(cause.reason())));
        }
        let credential = credential.ok_or(ApiError::NotSignedIn)?;
        let token = self.identify(Some(&credential)).await?.ok_or(ApiError::NotSignedIn)?;

        let own_page = self.state.exposure.own_page(&self.head.headers);
        let is_unproven_write = matches!(credential, Credential::Cookie(_)) && !self.head.method.is_safe();
        if self.state.exposure.is_from_foreign_page(&self.head.headers) || (is_unproven_write && own_page.is_none()) {
            return Err(ApiError::Forbidden(FOREIGN_PAGE));
        }
        Admin::new(self.context(Some(credential), Some(token.clone())), token, own_page)
    }

    fn context(self, credential: Option<Credential>, token: Option<Token>) -> RequestContext {
        let host = self.head.headers.get(header::HOST).cloned();
        let client = Client { token, credential, uri: self.head.uri.clone(), host, asked_at: self.asked_at };
        RequestContext::new(self.state.clone(), self.commit, client)
    }

    fn is_monitoring(&self) -> bool {
        MONITORING_PATHS.contains(&self.head.uri.path())
    }

    /// The one place that decides whose a request is. Where it comes from has no say, because a proxy on this machine
    /// makes everyone's come from here.
    async fn identify(&self, credential: Option<&Credential>) -> Result<Option<Token>> {
        // A lone mirror with no witness may lack a theme's privacy or a token's revocation, so it serves nothing.
        let is_access_unknown = self.commit.snapshot.staleness().is_some_and(|stale| stale.witnessed.is_none());
        if is_access_unknown && !self.is_monitoring() {
            return Err(ApiError::Storage);
        }
        let Some(credential) = credential else { return Ok(None) };
        let max_wait = if self.is_monitoring() { MAX_MONITORING_WAIT } else { self.state.config.timeout };
        credential.token(self.state, &self.commit, self.asked_at + max_wait).await.map(Some)
    }
}

/// Moves on to each new commit, and reads its tokens at once. They are then known even if storage freezes.
async fn follow_commits(state: Arc<ServerState>) {
    let mut followed = Weak::new();
    loop {
        let commit = state.newest_commit();
        if !followed.ptr_eq(&Arc::downgrade(&commit)) {
            followed = Arc::downgrade(&commit);
            // A failure is logged, and the first request with a token tries again.
            let _ = commit.tokens(Instant::now() + FOLLOW_INTERVAL).await;
        }
        drop(commit);
        state.cutouts.evict();
        tokio::time::sleep(FOLLOW_INTERVAL).await;
    }
}
