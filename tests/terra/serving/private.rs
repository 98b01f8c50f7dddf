//! Private themes, overlays and projects, and their tokens.

use std::collections::BTreeSet;
use std::fs::File;

use serde_json::json;
use ureq::http::HeaderMap;

use super::overlays::import_lots;
use super::*;

/// Far from the public scene, and finer, so that its zone, bounds and scale would each give it away.
const SECRET: Scene = Scene { epsg: 32615, corner: [500_000.0, 4_760_900.0], pixel: 0.5, width: 400, height: 400 };
const SECRET_TILE: &str = "/tiles/secret/9/15N/5000/47608";
/// Within the secret scene.
const RING: &str = "-92.9995,42.9995,-92.9985,42.9995,-92.999,43.0003";
/// An empty user name and password, and so no token.
const ANONYMOUS: &str = "Basic Og==";
/// Routes whose replies never depend on what is loaded.
const CONSTANT: [&str; 12] = [
    "/health",
    "/ready",
    "/metrics",
    "/openapi.json",
    "/ogc",
    "/ogc/conformance",
    "/stac/conformance",
    "/api/utm",
    "/api/lonlat",
    "/api/site",
    "/api/site/logo",
    "/api/site/coordinates",
];

/// Requests to a route of the OpenAPI document, aimed straight at the secret scene and the secret overlay.
fn requests(route: &str, scene: &str) -> Vec<String> {
    let [z, x, y] = xyz(18, [-92.999, 43.0]);
    let mut path = route.to_owned();
    // The native tile routes and the XYZ ones both call their parameters `x` and `y`.
    let is_native = route.starts_with("/tiles");
    for (name, value) in [
        ("theme", if route == "/xyz/{theme}" { "secret.json" } else { "secret" }.to_owned()),
        ("overlay", if route == "/overlays/{overlay}" { "secret.json" } else { "secret" }.to_owned()),
        ("feature", "1".to_owned()),
        ("scene", scene.to_owned()),
        ("name", "secret.tif".to_owned()),
        ("scale", "9".to_owned()),
        ("zone", "15N".to_owned()),
        ("time", "current".to_owned()),
        ("set", "WebMercatorQuad".to_owned()),
        ("z", z.to_string()),
        ("matrix", z.to_string()),
        ("x", if is_native { 5000 } else { x }.to_string()),
        ("column", x.to_string()),
        ("y", if is_native { 47608 } else { y }.to_string()),
        ("row", y.to_string()),
    ] {
        path = path.replace(&format!("{{{name}}}"), &value);
    }
    assert!(!path.contains('{'), "this test has no value for a parameter of {route}");
    let map = "LAYERS=secret&QUERY_LAYERS=secret&CRS=EPSG:32615&BBOX=500000,4760700,500200,4760900\
        &WIDTH=9&HEIGHT=9&FORMAT=image/png&I=4&J=4";
    let queries = [
        "a=1".to_owned(),
        "lon=-92.999&lat=43".to_owned(),
        "lon=-92.999&lat=43&theme=secret&scale=9&width=9".to_owned(),
        "bbox=-93.001,42.999,-92.998,43.001".to_owned(),
        "bbox=-93.001,42.999,-92.998,43.001&theme=secret&scale=12".to_owned(),
        "q=43,-92.999".to_owned(),
        "q=secret".to_owned(),
        "q=quarry&project=quarry".to_owned(),
        "q=770010001".to_owned(),
        // A public lot matches this too, but less well, so a hidden hit would take its place.
        "q=9+mill+road&limit=1".to_owned(),
        format!("q={scene}"),
        format!("ids={scene}&collections=secret"),
        format!("REQUEST=GetMap&{map}"),
        format!("REQUEST=GetMap&{map}&STYLES=fitted"),
        "REQUEST=GetLegendGraphic&LAYER=secret&style=colour".to_owned(),
        format!("REQUEST=GetFeatureInfo&{map}"),
        format!("REQUEST=GetTile&LAYER=secret&TILEMATRIXSET=WebMercatorQuad&TILEMATRIX={z}&TILEROW={y}&TILECOL={x}"),
        format!("theme=secret&base=plane&area={RING}&line={RING}"),
        format!("theme=valley&base=secret&area={RING}"),
        format!("theme=valley,secret&line={RING}"),
        "T=3&S=9&X=5000&Y=47608&Z=15".to_owned(),
    ];
    let of_theme: Vec<String> = queries.iter().map(|query| format!("{path}?{query}")).collect();
    // The same of a difference, and of the scene by itself under its own theme's name and under a public one.
    let of_layer = |layer: &str| {
        let naming_it = of_theme.iter().filter(|request| request.contains("secret"));
        naming_it.map(|request| request.replace("secret", layer)).collect::<Vec<_>>()
    };
    let of_scene = |theme: &str| of_layer(&format!("{theme}@{scene}"));
    [of_layer("secret@1999..1999"), of_scene("secret"), of_scene("photo"), of_theme].concat()
}

/// One request, and all of its reply but the date.
#[derive(PartialEq)]
struct Exchange {
    route: String,
    path: String,
    status: u16,
    headers: HeaderMap,
    body: Vec<u8>,
}

/// Sends every one of `requests` to every route.
fn ask_everything(server: &Server, routes: &[String], scene: &str, authorization: &str) -> Vec<Exchange> {
    let mut exchanges = Vec::new();
    for route in routes {
        for path in requests(route, scene) {
            let Reply { status, mut headers, body } = server.get_with(&path, &[("Authorization", authorization)]);
            headers.remove("date");
            exchanges.push(Exchange { route: route.clone(), path, status, headers, body });
        }
    }
    exchanges
}

/// The private theme `secret`, in the project `quarry`.
fn load_secret(terra: &Terra) {
    SECRET.relief(&terra.path("secret.tif"), |x, y| (x + y) as f32);
    let options = ["--project", "quarry", "--vintage", "1999", "--private", "--keep-originals"];
    terra.ok(&[&["load", "secret.tif", "--theme", "secret"][..], &options].concat());
    terra.ok(&["theme", "secret", "--originals", "allow"]);
}

fn token(terra: &Terra, name: &str) -> String {
    terra.ok(&["token", "create", name, "--theme", name]).trim().to_owned()
}

#[test]
fn no_route_answers_a_stranger_differently_once_a_private_project_is_loaded() {
    // A scene's id comes from its content, so a rehearsal tells what it will be.
    let rehearsal = Terra::new();
    load_secret(&rehearsal);
    let query = format!("/stac/search?token={}", token(&rehearsal, "secret"));
    let scene = rehearsal.serve(&[]).json(&query)["features"][0]["id"].clone();

    let terra = one_photo();
    load(&terra, "other.tif", Scene::default(), &["--theme", "other", "--private"]);
    // Public heights, so that the secret ones can be asked for as a base, or beside them in a profile.
    Scene::default().relief(&terra.path("valley.tif"), |x, _| x as f32);
    terra.ok(&["load", "valley.tif", "--theme", "valley", "--vintage", "2021"]);
    import_lots(&terra, "lots", &[["11-001-0001", "9 Mill Rd North"]], &[]);
    import_lots(&terra, "mine", &[["22-001-0001", "5 Own St"]], &["--private"]);
    load(&terra, "rival.tif", Scene::default(), &["--project", "rival", "--private"]);
    // It has a grant of every kind, but none to the secrets.
    let grants = ["other", "--theme", "other", "--overlay", "mine", "--project", "rival"];
    let other = format!("Bearer {}", super::projects::token(&terra, &grants));
    let place = json!({
        "type": "Feature",
        "properties": {"name": "The site", "theme": "secret"},
        "geometry": {"type": "Point", "coordinates": [-92.999, 43]},
    });
    std::fs::write(terra.path("featured.geojson"), place.to_string()).unwrap();
    std::fs::write(terra.path("names.csv"), "name,lon,lat\nThe mill,-92.999,43\n").unwrap();
    terra.ok(&["places", "import", "names.csv"]);
    let server = terra.serve(&["--public-url", "https://maps.example.org", "--featured", "featured.geojson"]);
    let mut routes: Vec<String> = server.json("/openapi.json")["paths"].as_object().unwrap().keys().cloned().collect();
    // The console's routes have a walk of their own.
    routes.retain(|route| !route.starts_with("/api/admin"));
    let ask = |authorization: &str| ask_everything(&server, &routes, scene.as_str().unwrap(), authorization);
    let anonymous_before = ask(ANONYMOUS);
    let other_before = ask(&other);

    load_secret(&terra);
    let secret_lots = [["77-001-0001", "9 Mill Rd"]];
    import_lots(&terra, "secret", &secret_lots, &["--project", "quarry", "--private"]);
    // A token for a theme opens no overlay of the same name.
    import_lots(&terra, "other", &secret_lots, &["--private"]);
    let owner = format!("Bearer {}", super::projects::token(&terra, &["owner", "--project", "quarry"]));
    eventually(|| server.get_with(SECRET_TILE, &[("Authorization", &owner)]).status == 200);
    // The owner goes first, which fills every cache and shows that the requests do reach the secrets.
    let mut reached: BTreeSet<String> = CONSTANT.map(String::from).into();
    let mut opened = Vec::new();
    for (now, before) in ask(&owner).into_iter().zip(&anonymous_before) {
        if now != *before {
            assert!(now.headers["cache-control"].to_str().unwrap().starts_with("private"), "{}", now.path);
            if now.status == 200 {
                opened.push(now.path);
            }
            reached.insert(now.route);
        }
    }
    let missed: Vec<_> = routes.iter().filter(|route| !reached.contains(*route)).collect();
    assert!(missed.is_empty(), "no request reaches anything private through {missed:?}");
    let scene = scene.as_str().unwrap();
    let scene_view = format!("/xyz/secret@{scene}/");
    let original = format!("/api/scenes/{scene}/original");
    for start in [&scene_view, &original, "/overlays/secret/18/", "/api/places?q=770010001", "/api/places?q=9+mill"] {
        assert!(opened.iter().any(|path| path.starts_with(start)), "the owner got nothing private from {start}");
    }

    for (authorization, exchanges_before) in [(ANONYMOUS, &anonymous_before), (&other, &other_before)] {
        for (now, before) in ask(authorization).into_iter().zip(exchanges_before) {
            assert!(now == *before, "{}: {}", now.path, String::from_utf8_lossy(&now.body));
        }
    }

    // The comparison can fail: once the overlay is public, a stranger's answers change on each route that has it.
    terra.ok(&["overlay", "access", "secret", "--public"]);
    eventually(|| server.get("/overlays/secret.json").status == 200);
    let has_overlays = |route: &String| route.contains("/overlays") || route == "/api/places";
    let overlay_routes: Vec<String> = routes.iter().filter(|route| has_overlays(route)).cloned().collect();
    let before = anonymous_before.iter().filter(|exchange| has_overlays(&exchange.route));
    let now = ask_everything(&server, &overlay_routes, scene, ANONYMOUS);
    let changed: BTreeSet<&String> =
        now.iter().zip(before).filter(|(now, before)| now != before).map(|(now, _)| &now.route).collect();
    assert_eq!(changed, overlay_routes.iter().collect());
}

#[test]
fn a_token_works_until_it_is_revoked_and_is_never_kept_or_logged() {
    let terra = Terra::new();
    load_secret(&terra);
    let secret = token(&terra, "secret");
    let mut command = terra.command(&["serve", "--listen", "127.0.0.1:0", "--access-log"]);
    let server = Server::start(command.stderr(File::create(terra.path("log")).unwrap()));
    let status = || server.get(&format!("{SECRET_TILE}?TOKEN={secret}")).status;
    assert_eq!([status(), server.get(SECRET_TILE).status], [200, 404]);
    assert_eq!(server.json(&format!("/api/status?token={secret}"))["details"], false);
    assert_eq!(server.get(&format!("/wms&token={secret}")).status, 404);

    // One pasted URL is enough, because its token goes into every link.
    for (path, link) in
        [("/wms", "/wms?token=T&amp;"), ("/wmts", "{TileCol}?token=T"), ("/xyz/secret.json", "{y}?token=T")]
    {
        assert!(
            text(&server.get(&format!("{path}?token={secret}"))).contains(&link.replace("=T", &format!("={secret}"))),
            "{path}"
        );
    }

    assert_eq!(terra.json(&["token", "list"])["tokens"][0]["themes"], json!(["secret"]));
    load(&terra, "public.tif", Scene::default(), &[]);
    terra.ok(&["token", "revoke", "secret"]);
    eventually(|| status() == 401);
    terra.ok(&["undo"]);
    eventually(|| server.json("/api/themes")["themes"] == json!([]));
    assert_eq!(status(), 401);

    assert!(std::fs::read_to_string(terra.path("log")).unwrap().contains(SECRET_TILE));
    for entry in walkdir::WalkDir::new(terra.path("")).into_iter().map(Result::unwrap) {
        let bytes = std::fs::read(entry.path()).unwrap_or_default();
        assert!(
            !String::from_utf8_lossy(&bytes).contains(secret.strip_prefix("terra_").unwrap()),
            "{:?}",
            entry.path()
        );
    }
}

#[test]
fn a_token_is_made_only_for_a_private_theme_and_a_new_name() {
    let terra = one_photo();
    terra.run(&["token", "create", "a", "--theme", "photo"]).exits(1).says("--private");
    terra.run(&["token", "create", "a", "--theme", "absent"]).exits(1).says("no theme absent");
    terra.run(&["token", "create", "a"]).exits(2);
    terra.ok(&["token", "create", "a", "--operator"]);
    terra.run(&["token", "create", "a", "--operator"]).exits(1).says("already");
    terra.run(&["token", "revoke", "b"]).exits(1).says("token list");
}

#[test]
fn a_load_that_only_makes_a_theme_private_says_so() {
    let terra = one_photo();
    terra.run(&["load", "photo.tif", "--vintage", "2021", "--private"]).exits(0).says("photo is now private");
    terra.run(&["log"]).exits(0).says("photo is now private");
}
