//! How a request shows that it has a token, and which token that is.

use axum::http::request::Parts;
use axum::http::{HeaderValue, header};
use cookie::Cookie;
use jiff::Timestamp;
use tokio::time::Instant;

use super::state::{ServerState, SnapshotCache};
use crate::reply::{ApiError, Result};
use crate::request::Params;
use crate::tokens::{STARTER_ID, Token, secret};

/// A map in another page's frame sends this parameter, so that it shows only what any visitor would see.
const FRAMED: &str = "framed";
/// Of a hash in hex.
const COOKIE_NAME_DIGITS: usize = 12;

pub(super) enum Credential {
    /// A token's secret, as `?token=`.
    Query(String),
    /// A token's secret, in `Authorization`.
    Header(String),
    Cookie(SignedIn),
}

/// A cookie that belongs to a sign-in.
pub(super) struct SignedIn {
    pub secret: String,
    pub token_id: String,
}

impl Credential {
    /// A token comes before the cookie, so that a link shows its maker just what it shows a client.
    pub fn for_viewing(head: &Parts, state: &ServerState) -> Option<Self> {
        let params = Params::of(&head.uri);
        // A proxy or a client may send credentials of its own under the same name.
        if let Some(secret) = params.get("token").filter(|secret| secret::has_prefix(secret)) {
            return Some(Self::Query(secret.to_owned()));
        }
        Self::in_header(head).or_else(|| {
            let cookie = Self::in_cookie(head, state)?;
            let is_foreign = params.get(FRAMED).is_some() || state.exposure.is_from_foreign_page(&head.headers);
            if is_foreign { None } else { Some(cookie) }
        })
    }

    /// The query does not count, because proxies log it.
    pub fn for_console(head: &Parts, state: &ServerState) -> Option<Self> {
        Self::in_header(head).or_else(|| Self::in_cookie(head, state))
    }

    fn in_header(head: &Parts) -> Option<Self> {
        let authorization = head.headers.get(header::AUTHORIZATION)?.to_str().ok()?;
        let (scheme, secret) = authorization.split_once(' ')?;
        let secret = secret.trim();
        (scheme.eq_ignore_ascii_case("bearer") && secret::has_prefix(secret)).then(|| Self::Header(secret.to_owned()))
    }

    fn in_cookie(head: &Parts, state: &ServerState) -> Option<Self> {
        let sign_ins = state.sign_ins.as_ref().filter(|_| head.headers.contains_key(header::COOKIE))?;
        let name = cookie_name(state, head.headers.get(header::HOST));
        // Another program on this host may have set one that is not ASCII.
        let lines = head.headers.get_all(header::COOKIE).iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
        let cookies = lines.flat_map(Cookie::split_parse).flatten();
        cookies.filter(|cookie| cookie.name() == name).find_map(|cookie| {
            let token_id = sign_ins.token_id(&name, cookie.value())?;
            Some(Self::Cookie(SignedIn { secret: cookie.value().to_owned(), token_id }))
        })
    }

    /// Fails unless the token works now.
    pub async fn token(&self, state: &ServerState, commit: &SnapshotCache, deadline: Instant) -> Result<Token> {
        let token = match self {
            Self::Query(secret) | Self::Header(secret) => match state.own_links.with_secret(secret) {
                Some(token) => Some(token),
                None => commit.tokens(deadline).await?.with_secret(secret),
            },
            Self::Cookie(SignedIn { token_id, .. }) if token_id == STARTER_ID => Some(&state.own_links.starter.token),
            Self::Cookie(SignedIn { token_id, .. }) => commit.tokens(deadline).await?.with_id(token_id),
        };
        let token = token.filter(|token| !state.revoked.contains(token)).ok_or(ApiError::UnknownToken)?;
        if token.has_expired(Timestamp::now()) {
            return Err(ApiError::ExpiredToken);
        }
        Ok(token.clone())
    }
}

/// Browsers do not keep cookies apart by port, so the name does that for two servers on one host.
pub(super) fn cookie_name(state: &ServerState, host: Option<&HeaderValue>) -> String {
    let address_hash = secret::hash(&state.exposure.base_url(host));
    format!("terra-{}", &address_hash[..COOKIE_NAME_DIGITS])
}
