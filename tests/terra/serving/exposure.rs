//! What a local server and a public one each let other sites and strangers see.

use super::*;

const ALLOWED: &str = "access-control-allow-origin";

#[test]
fn a_local_server_is_for_local_pages_only() {
    let terra = one_photo();
    let server = terra.serve(&[]);
    // The tile comes second from the cache, which must be as strict as the router.
    for path in ["/api/themes", TILE, TILE] {
        for (origin, is_allowed) in [
            ("http://localhost:5173", true),
            ("http://127.0.0.1", true),
            ("https://example.org", false),
            ("http://localhost.example.org", false),
            ("null", false),
        ] {
            let reply = server.get_with(path, &[("Origin", origin)]);
            assert_eq!(header(&reply, ALLOWED), if is_allowed { origin } else { "" });
            assert_eq!(header(&reply, "vary"), "Origin");
        }
        assert_eq!(server.get_with(path, &[("Host", "rebound.example.org:8080")]).status, 403, "{path}");
    }
}

#[test]
fn links_follow_the_host_header_for_that_request_alone() {
    let terra = one_photo();
    let server = terra.serve(&[]);
    for path in ["/wmts", "/wms", "/xyz/photo.json", "/ogc", "/stac/search", "/openapi.json"] {
        let other = server.get_with(path, &[("Host", "other.localhost")]);
        assert!(
            text(&other).contains("http://other.localhost") && header(&other, "cache-control").contains("private"),
            "{path}"
        );
        let own = text(&server.get(path));
        assert!(own.contains(&server.url) && !own.contains("other.localhost"), "{path}");
    }
}

#[test]
fn a_public_server_serves_any_site_and_keeps_its_details_for_the_operator() {
    let terra = one_photo();
    let token = terra.ok(&["token", "create", "me", "--operator"]);
    let server = terra.serve(&["--public-url", "https://maps.example.org/terra/", "--max-age", "60"]);
    let tile = server.get_with(TILE, &[("Origin", "https://example.org"), ("Host", "maps.example.org")]);
    assert_eq!(tile.status, 200);
    assert_eq!(header(&tile, ALLOWED), "*");
    assert_eq!(header(&tile, "cache-control"), "public, max-age=60");
    for path in ["/wmts", "/wms", "/xyz/photo.json", "/ogc", "/stac/search", "/openapi.json"] {
        let document =
            text(&server.get_with(path, &[("Host", "forged.example"), ("X-Forwarded-Host", "forged.example")]));
        assert!(
            document.contains("https://maps.example.org/terra")
                && !document.contains("forged")
                && !document.contains("terra//"),
            "{path}"
        );
    }

    let status = server.json("/api/status");
    assert!(status["details"] == false && status.get("mirrors").is_none() && status.get("loads").is_none());
    assert_eq!(server.get("/metrics").status, 401);
    assert_eq!(server.json(&format!("/api/status?token={}", token.trim()))["mirrors"][2]["state"], "ok");
    let metrics = text(&server.get_with("/metrics", &[("Authorization", &format!("Bearer {}", token.trim()))]));
    assert!(metrics.contains("terra_requests_total{service=\"tiles\",status=\"200\"} 1\n"), "{metrics}");
    assert!(metrics.contains("terra_request_seconds_bucket{le=\"+Inf\",service=\"tiles\"} 1\n"), "{metrics}");
}
