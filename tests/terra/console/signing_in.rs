//! The cookie: what it opens, for whose pages, and until when.

use std::time::{Duration, Instant};

use super::*;

#[test]
fn behind_a_proxy_the_cookie_is_secure_and_only_its_own_pages_write() {
    let terra = with_projects(&["acme"]);
    let secret = token(&terra, "boss", "--operator");
    let server = terra.serve(&["--public-url", "https://Maps.example.org:443/imagery/"]);
    let page = Caller::bearing(&secret).with("Origin", "https://maps.example.org");
    let reply = page.send(&server, "POST", SESSION, &Value::Null);
    let cookie = reply.header("set-cookie");
    assert!(cookie.contains("; HttpOnly; SameSite=Strict; Secure; Path=/imagery/;"), "{cookie}");
    assert!(!cookie.contains(&secret));
    // A proxy would log it.
    assert_eq!(server.get(&format!("{SESSION}?token={secret}")).status, 401);

    let browser = Caller::signed_in(&server, &secret);
    let sign_out = |caller: &Caller| caller.send(&server, "DELETE", SESSION, &Value::Null).status;
    assert_eq!(sign_out(&browser), 403);
    for origin in ["http://maps.example.org", "https://maps.example.org:8443", "https://www.example.org", "null"] {
        assert_eq!(sign_out(&browser.with("Origin", origin)), 403, "{origin}");
    }
    let own_page = browser.with("Origin", "https://maps.example.org");
    assert_eq!(own_page.send(&server, "POST", SESSION, &Value::Null).status, 403, "a cookie got another");
    assert_eq!(sign_out(&own_page), 204);
    assert_eq!(browser.get(&server, SESSION).status, 401);
    drop(server);
    let restarted = terra.serve(&["--public-url", "https://Maps.example.org:443/imagery/"]);
    assert_eq!(browser.get(&restarted, SESSION).status, 401);
}

#[test]
fn the_cookie_opens_private_imagery_to_the_servers_own_pages_alone() {
    let terra = with_projects(&["acme", "birch"]);
    SMALL.photo(&terra.path("public.tif"), ground(1));
    terra.ok(&["load", "public.tif"]);
    let secret = token(&terra, "pilot", "--uploader --project acme");
    let client = token(&terra, "client", "--project birch");
    let server = terra.serve(&["--max-age", "300"]);
    let browser = Caller::signed_in(&server, &secret);
    let name_at = |server: &Server| Caller::signed_in(server, &secret).0[0].1.split('=').next().unwrap().to_owned();
    assert_ne!(name_at(&server), name_at(&terra.serve(&[])));

    let tile = browser.with("Origin", &server.url).get(&server, PRIVATE_TILE);
    assert_eq!(tile.status, 200);
    assert!(tile.header("cache-control").starts_with("private"));
    let guards = ["cross-origin-resource-policy", "vary", "access-control-allow-origin"].map(|name| tile.header(name));
    assert_eq!(guards, ["same-origin", "Cookie", ""]);
    // A shared cache may hand this one to any site's map.
    let public = browser.get(&server, &PRIVATE_TILE.replace("acme-ortho", "photo"));
    assert_eq!((public.status, public.header("cross-origin-resource-policy")), (200, ""));

    let themes = |caller: &Caller, query: &str| {
        each(&caller.get(&server, &format!("/api/themes{query}")).json(200)["themes"], "name").join(" ")
    };
    assert_eq!(themes(&browser, ""), "acme-ortho photo");
    assert_eq!(themes(&browser, &format!("?token={client}")), "birch-ortho photo");
    assert_eq!(themes(&browser, "?framed=1"), "photo");
    assert_eq!(themes(&browser.with("Origin", "http://127.0.0.1:1"), ""), "photo");
    assert_eq!(themes(&browser.with("Sec-Fetch-Site", "same-site"), ""), "photo");
    for page in ["/admin", "/admin/", "/admin.html"] {
        assert_eq!(server.get(page).header("x-frame-options"), "DENY");
    }
}

#[test]
fn revoking_ends_a_sign_in_within_a_second_even_during_a_load() {
    let terra = with_projects(&["acme"]);
    let [first, second] = ["first", "second"].map(|name| token(&terra, name, "--uploader --project acme"));
    let boss = Caller::bearing(&token(&terra, "boss", "--operator"));
    let server = terra.serve(&[]);
    let [first_browser, second_browser] = [&first, &second].map(|token| Caller::signed_in(&server, token));
    let warehouse = terra_warehouse::Warehouse::open(&terra.path("warehouse").as_path().into()).unwrap();
    let load = warehouse.begin(|| ()).unwrap();

    let mut command = terra.command(&["token", "revoke", "first"]).spawn().unwrap();
    eventually(|| terra.path("warehouse/revoked").read_dir().is_ok_and(|mut files| files.next().is_some()));
    let revoked_at = Instant::now();
    eventually(|| first_browser.get(&server, SESSION).status == 401);
    assert!(revoked_at.elapsed() < Duration::from_secs(1));
    // It is then a visitor's browser like any other.
    assert_eq!(first_browser.get(&server, PRIVATE_TILE).status, 404);

    let links = boss.get(&server, LINKS).json(200);
    assert_eq!(each(&links["links"], "name"), ["boss", "second"]);
    let path = format!("{LINKS}/{}", each(&links["links"], "id")[1]);
    assert_eq!(boss.send(&server, "DELETE", &path, &Value::Null).status, 204);
    assert_eq!(second_browser.get(&server, SESSION).status, 401);

    // Neither revocation is committed yet, and both who made them are killed.
    command.kill().unwrap();
    command.wait().unwrap();
    drop(server);
    let restarted = terra.serve(&[]);
    for token in [&first, &second] {
        assert_eq!(Caller::bearing(token).get(&restarted, PRIVATE_TILE).status, 401);
    }
    drop(load);
    eventually(|| terra.path("warehouse/revoked").read_dir().unwrap().next().is_none());
    assert_eq!(each(&terra.json(&["token", "list"])["tokens"], "name"), ["boss"]);
    terra.run(&["log"]).exits(0).says("revoke token by boss");
}
