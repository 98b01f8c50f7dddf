//! The address at which clients reach a server that stands behind a proxy.

use std::str::FromStr;

use axum::http::Uri;

/// An `http` or `https` URL with no query, fragment or trailing slash.
#[derive(Clone, Debug)]
pub struct PublicUrl(String);

impl PublicUrl {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The scheme and authority, and then the path, which may be empty.
    pub(crate) fn origin_and_path(&self) -> (&str, &str) {
        let path_start = self.0.match_indices('/').nth(2).map_or(self.0.len(), |(index, _)| index);
        self.0.split_at(path_start)
    }
}

impl FromStr for PublicUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_web = text.parse().is_ok_and(|uri: Uri| matches!(uri.scheme_str(), Some("http" | "https")));
        if !is_web || text.contains(['?', '#']) {
            return Err("expected an address such as https://maps.example.org/terra");
        }
        Ok(Self(text.trim_end_matches('/').to_owned()))
    }
}
