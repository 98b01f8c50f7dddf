//! Who may reach the server, which pages may read its replies, and the address that its links carry.

use std::net::{IpAddr, SocketAddr};
use std::str::FromStr;

use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, Uri, header};

use crate::error::{ApiError, Result};

/// The address at which clients reach a server that stands behind a proxy, with no trailing slash.
#[derive(Clone, Debug)]
pub struct PublicUrl(String);

impl FromStr for PublicUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_web = |uri: Uri| matches!(uri.scheme_str(), Some("http" | "https")) && !text.contains(['?', '#']);
        match text.parse().is_ok_and(is_web) {
            true => Ok(Self(text.trim_end_matches('/').to_owned())),
            false => Err("expected an address such as https://maps.example.org/terra"),
        }
    }
}

pub struct Exposure {
    address: SocketAddr,
    public_url: Option<PublicUrl>,
}

impl Exposure {
    pub fn new(address: SocketAddr, public_url: Option<PublicUrl>) -> Self {
        Self { address, public_url }
    }

    /// A server on loopback that has a public URL is behind a proxy, and so is not local.
    fn is_local(&self) -> bool {
        self.public_url.is_none() && self.address.ip().to_canonical().is_loopback()
    }

    /// Whether the request comes from this machine's own user, and not through a proxy that was never declared.
    pub fn is_from_this_machine(&self, headers: &HeaderMap) -> bool {
        let is_from_proxy =
            |name: &str| matches!(name, "forwarded" | "x-real-ip" | "via") || name.starts_with("x-forwarded-");
        self.is_local() && !headers.keys().any(|name| is_from_proxy(name.as_str()))
    }

    /// A website can point its own name at 127.0.0.1 and so escape CORS, but the Host header then gives it away.
    pub fn admit(&self, headers: &HeaderMap) -> Result<()> {
        match headers.get(header::HOST) {
            Some(host) if self.is_local() && !host.to_str().is_ok_and(names_this_machine) => Err(ApiError::ForeignHost),
            _ => Ok(()),
        }
    }

    /// Lets the page at `origin` read the reply, if it may.
    pub fn share(&self, origin: Option<HeaderValue>, reply: &mut HeaderMap) {
        if !self.is_local() {
            reply.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, HeaderValue::from_static("*"));
            return;
        }
        reply.append(header::VARY, HeaderValue::from_static("Origin"));
        if let Some(origin) = origin
            && let Ok(Some(("http" | "https", host))) = origin.to_str().map(|origin| origin.split_once("://"))
            && names_this_machine(host)
        {
            reply.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
        }
    }

    /// What links begin with. It may come from the request, so a document that holds it is never cached.
    pub fn base(&self, host: Option<&HeaderValue>) -> String {
        if let Some(PublicUrl(url)) = &self.public_url {
            return url.clone();
        }
        let host = host.and_then(|host| Authority::try_from(host.as_bytes()).ok());
        match host.filter(|host| !host.as_str().contains('@')) {
            Some(host) => format!("http://{host}"),
            None => format!("http://{}", self.address),
        }
    }
}

/// Whether `host[:port]` is a name that no DNS server can point elsewhere.
fn names_this_machine(authority: &str) -> bool {
    let host = match authority.rsplit_once(':') {
        Some((host, port)) if port.bytes().all(|byte| byte.is_ascii_digit()) => host,
        _ => authority,
    };
    match host.trim_start_matches('[').trim_end_matches(']').parse::<IpAddr>() {
        Ok(address) => address.to_canonical().is_loopback(),
        Err(_) => host.rsplit('.').next().is_some_and(|last| last.eq_ignore_ascii_case("localhost")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loopback_names_are_this_machine() {
        for host in ["localhost", "LOCALHOST:80", "app.localhost:3000", "127.0.0.1:8080", "[::1]", "[::1]:8080"] {
            assert!(names_this_machine(host), "{host}");
        }
        for host in ["example.org", "localhost.example.org", "127.0.0.1.example.org:80", "notlocalhost", "10.0.0.1", ""]
        {
            assert!(!names_this_machine(host), "{host}");
        }
    }
}
