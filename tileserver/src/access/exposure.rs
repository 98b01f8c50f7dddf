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

/// Where in a browser one of the server's own pages is, which decides its cookie's attributes.
#[derive(Clone)]
pub struct OwnPage {
    pub is_https: bool,
    /// Of the server's root, with a slash at each end.
    pub path: String,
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

    /// `None` unless the `Origin` header is this very server's. Another port of the same host is another origin.
    pub fn own_page(&self, headers: &HeaderMap) -> Option<OwnPage> {
        let origin = Origin::parse(headers.get(header::ORIGIN)?.to_str().ok()?)?;
        if let Some((public, _)) = self.public_url.as_ref().map(PublicUrl::origin_and_path)
            && let Some(public) = Origin::parse(public)
            && public.authority == origin.authority
        {
            return (public.is_https == origin.is_https).then(|| self.public_page());
        }
        let host = headers.get(header::HOST)?.to_str().ok()?;
        let page = OwnPage { is_https: origin.is_https, path: "/".to_owned() };
        host.eq_ignore_ascii_case(&origin.authority).then_some(page)
    }

    /// A page at the public URL, or at the server's own root if it has none.
    pub fn public_page(&self) -> OwnPage {
        let (origin, path) = self.public_url.as_ref().map(PublicUrl::origin_and_path).unwrap_or_default();
        OwnPage { is_https: Origin::parse(origin).is_some_and(|origin| origin.is_https), path: format!("{path}/") }
    }

    /// Whether a browser says that a page of another origin made the request.
    pub fn is_from_foreign_page(&self, headers: &HeaderMap) -> bool {
        let is_foreign_site = headers.get("sec-fetch-site").is_some_and(|site| site != "same-origin" && site != "none");
        is_foreign_site || (headers.contains_key(header::ORIGIN) && self.own_page(headers).is_none())
    }

    /// What a link begins with that is to be opened on this machine. Browsers refuse the address `0.0.0.0`.
    pub fn starters_url(&self) -> String {
        if self.public_url.is_none() && self.address.ip().is_unspecified() {
            return format!("http://localhost:{}", self.address.port());
        }
        self.base_url(None)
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

struct Origin {
    is_https: bool,
    /// In lower case, and without the scheme's usual port, as browsers write it.
    authority: String,
}

impl Origin {
    fn parse(text: &str) -> Option<Self> {
        let text = text.to_ascii_lowercase();
        let (scheme, authority) = text.split_once("://")?;
        let usual_port = match scheme {
            "http" => ":80",
            "https" => ":443",
            _ => return None,
        };
        Some(Self { is_https: scheme == "https", authority: authority.trim_end_matches(usual_port).to_owned() })
    }
}

fn is_local_origin(origin: &str) -> bool {
    Origin::parse(origin).is_some_and(|origin| names_this_machine(&origin.authority))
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
