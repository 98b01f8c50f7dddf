//! Which compression a client can undo.

use axum::http::{HeaderMap, header};

pub fn accepts_gzip(request: &HeaderMap) -> bool {
    let Some(encodings) = request.get(header::ACCEPT_ENCODING) else { return false };
    encodings.to_str().unwrap_or_default().split(',').any(|encoding| {
        let (name, weight) = encoding.split_once(';').unwrap_or((encoding, ""));
        let is_refused = weight.trim().trim_start_matches("q=").parse() == Ok(0.0);
        name.trim() == "gzip" && !is_refused
    })
}
