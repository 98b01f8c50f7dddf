//! The web map, built by Vite and embedded.
//!
//! Its pages use relative URLs only, so they work under any path prefix, and ask no other host for anything.

#![forbid(unsafe_code)]

/// Send this with every asset. The map needs no inline script or style.
pub const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self' blob:; font-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'";

const CONSOLE_PAGE: &str = "admin.html";

static FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/files.rs"));

/// One file of the map.
#[derive(Clone, Copy, Debug)]
pub struct Asset {
    pub content_type: &'static str,
    pub bytes: &'static [u8],
    /// The same bytes for `Content-Encoding: gzip`, unless the format is compressed already.
    pub gzip: Option<&'static [u8]>,
    /// Its name holds a hash of its content, so it may be cached for ever.
    pub immutable: bool,
    /// It is the console's page, which no other page may frame.
    pub is_console: bool,
}

/// The file at a URL path, given without its leading slash: `""` is the map, and `"admin"`, `"status"` and `"scene"`
/// are pages.
///
/// ```
/// let map = terra_web::asset("").unwrap();
/// assert!(map.bytes.starts_with(b"<!doctype html>"));
/// assert!(terra_web::asset("../Cargo.toml").is_none());
/// ```
pub fn asset(path: &str) -> Option<Asset> {
    let path = match path {
        "" => "index.html",
        "status" => "status.html",
        "admin" => CONSOLE_PAGE,
        "scene" => "scene.html",
        path => path,
    };
    let content_type = match path.rsplit_once('.')?.1 {
        "html" => "text/html; charset=utf-8",
        "js" => "text/javascript; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "txt" => "text/plain; charset=utf-8",
        "json" => "application/json",
        "svg" => "image/svg+xml",
        "woff2" => "font/woff2",
        _ => return None,
    };
    Some(Asset {
        content_type,
        bytes: file(path, "")?,
        gzip: file(path, ".gz"),
        immutable: path.starts_with("assets/"),
        is_console: path == CONSOLE_PAGE,
    })
}

/// The embedded file whose name is `path` and then `suffix`.
fn file(path: &str, suffix: &str) -> Option<&'static [u8]> {
    let (_, bytes) = FILES.iter().find(|(name, _)| name.strip_prefix(path) == Some(suffix))?;
    Some(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_file_is_served() {
        for (path, _) in FILES.iter().filter(|(path, _)| !path.ends_with(".gz")) {
            let asset = asset(path).unwrap_or_else(|| panic!("{path} has no content type"));
            assert_eq!(asset.gzip.is_none(), path.ends_with(".woff2"), "{path}");
        }
    }

    #[test]
    fn pages_are_never_cached_for_ever() {
        for path in ["", "status", "admin"] {
            let page = asset(path).unwrap();
            assert!(page.content_type.starts_with("text/html") && !page.immutable, "{path:?}");
        }
    }

    #[test]
    fn other_paths_are_absent() {
        for path in ["missing.js", "assets/", "../index.html", "index.html.gz"] {
            assert!(asset(path).is_none(), "{path}");
        }
    }
}
