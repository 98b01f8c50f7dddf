//! What STAC asks that `stac-api-validator`, in `tests/clients`, does not check; and the limits of a search.

use std::f64::consts::TAU;

use serde_json::{Value, json};

use super::*;

/// The status and the reply.
fn post(server: &Server, search: &Value) -> (u16, Value) {
    let agent: ureq::Agent = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into();
    let mut reply = agent.post(format!("{}/stac/search", server.url)).send(search.to_string()).unwrap();
    (reply.status().as_u16(), serde_json::from_reader(reply.body_mut().as_reader()).unwrap())
}

fn link<'a>(page: &'a Value, relation: &str) -> &'a Value {
    let found = page["links"].as_array().unwrap().iter().find(|link| link["rel"] == relation);
    found.unwrap_or_else(|| panic!("no {relation} link in {}", page["links"]))
}

#[test]
fn each_page_links_to_itself_and_to_its_collection() {
    let terra = one_photo();
    load(&terra, "older.tif", Scene::default(), &["--vintage", "2009"]);
    let server = terra.serve(&[]);
    let follow = |page: &Value, relation| {
        server.json(link(page, relation)["href"].as_str().unwrap().strip_prefix(&server.url).unwrap())
    };
    let first = server.json("/stac/collections/photo/items?limit=1");
    let second = follow(&first, "next");
    assert_ne!(first["features"], second["features"]);
    for page in [first, second] {
        assert_eq!(follow(&page, "self"), page);
        assert_eq!(follow(&page, "collection")["id"], "photo");
    }

    let (_, first) = post(&server, &json!({"limit": 1}));
    let (_, second) = post(&server, &link(&first, "next")["body"]);
    assert_eq!(post(&server, &link(&second, "self")["body"]).1, second);
}

#[test]
fn an_extension_is_refused_only_if_it_asks_for_something() {
    let terra = one_photo();
    let server = terra.serve(&[]);
    let (status, page) = post(&server, &json!({"query": {}, "filter": {}, "sortby": [], "bbox": null}));
    assert_eq!((status, &page["numberReturned"]), (200, &json!(1)));
    assert_eq!(server.json("/stac/search?query=%7B%7D&filter=")["numberReturned"], 1);

    let (status, problem) = post(&server, &json!({"query": {"gsd": {"lt": 1}}}));
    assert_eq!((status, &problem["parameter"]), (400, &json!("query")));
}

#[test]
fn a_shape_may_have_a_hundred_thousand_vertices_and_no_more() {
    let terra = one_photo();
    let server = terra.serve(&[]);
    let circle_round_the_scene = |vertices: u32| {
        let angles = (0..vertices - 1).chain([0]).map(|step| TAU * f64::from(step) / f64::from(vertices - 1));
        let round = |degrees: f64| (degrees * 1e3).round() / 1e3;
        let ring: Vec<_> = angles.map(|angle| [round(angle.cos() - 112.0), round(angle.sin() + 41.0)]).collect();
        json!({"intersects": {"type": "Polygon", "coordinates": [ring]}})
    };
    assert_eq!(post(&server, &circle_round_the_scene(100_000)).1["numberReturned"], 1);
    let (status, problem) = post(&server, &circle_round_the_scene(100_001));
    assert_eq!((status, &problem["parameter"]), (400, &json!("intersects")));
}
