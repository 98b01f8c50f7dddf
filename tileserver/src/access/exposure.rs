//! Whether the server is local or public, and what follows: who may reach it, which pages may read its replies, and
//! the address that its links carry.

use std::net::{IpAddr, SocketAddr};

use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, header};

use crate::config::PublicUrl;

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

    /// A website can point its own name at 127.0.0.1 and so escape CORS, but the Host header then gives it away.
    pub fn has_foreign_host(&self, headers: &HeaderMap) -> bool {
        let Some(host) = headers.get(header::HOST) else { return false };
        self.is_local() && !host.to_str().is_ok_and(names_this_machine)
    }

    /// Lets the page at `origin` read the reply, if it may.
    pub fn add_cors_headers(&self, origin: Option<HeaderValue>, reply: &mut HeaderMap) {
        if !self.is_local() {
            reply.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, HeaderValue::from_static("*"));
            return;
        }
        reply.append(header::VARY, HeaderValue::from_static("Origin"));
        if let Some(origin) = origin
            && origin.to_str().is_ok_and(is_local_origin)
        {
            reply.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
        }
    }

    /// What links begin with. It may come from the request, so a document that holds it is never cached.
    pub fn base_url(&self, host: Option<&HeaderValue>) -> String {
        if let Some(url) = &self.public_url {
            return url.as_str().to_owned();
        }
        match host.map(|host| Authority::try_from(host.as_bytes())) {
            Some(Ok(host)) if !host.as_str().contains('@') => format!("http://{host}"),
            _ => format!("http://{}", self.address),
        }
    }
}

fn is_local_origin(origin: &str) -> bool {
    let Some((scheme, authority)) = origin.split_once("://") else { return false };
    matches!(scheme, "http" | "https") && names_this_machine(authority)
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
