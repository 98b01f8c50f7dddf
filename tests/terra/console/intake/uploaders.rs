//! What an uploader may load and correct, and what they are told.

use super::super::{each, with_projects};
use super::*;

#[test]
fn an_uploader_changes_and_learns_of_only_their_own_project() {
    let terra = with_projects(&["rival"]);
    let pilot_token = token(&terra, "pilot", "--uploader --project acme");
    let rival_token = token(&terra, "rival", "--uploader --project rival");
    let server = terra.serve(&[]);
    let pilot = Client { server: &server, token: &pilot_token };
    let rival = Client { server: &server, token: &rival_token };
    let rivals_tiles = terra.stored();

    let same_file = std::fs::read(terra.path("rival-flight.tif")).unwrap();
    let delivery = pilot.deliver(&[("2021/flight.tif", &same_file)]);
    let loaded = pilot.run(json!({"kind": "load", "delivery": delivery}));
    let scene = &loaded["report"]["scenes"][0];
    assert_eq!([&scene["action"], &scene["theme"]], ["added", "acme-ortho"]);
    assert!(!loaded.to_string().contains("rival") && loaded["report"].get("commit").is_none(), "{loaded}");
    pilot.run(json!({"kind": "edit", "scenes": [scene["id"]], "settings": {"date": "2022"}}));
    assert_eq!(server.json("/api/themes")["themes"], json!([]));

    let waiting = pilot.deliver(&[("2023/next.tif", &same_file)]);
    for (request, status) in [
        (json!({"kind": "load", "delivery": waiting, "project": "THEIRS"}), 403),
        (json!({"kind": "load", "delivery": waiting, "private": false}), 403),
        (json!({"kind": "load", "delivery": waiting, "settings": {"theme": "THEIRS-ortho"}}), 404),
        (
            json!({"kind": "load", "delivery": waiting, "answers": [{"file": "2023", "settings": {"theme": "THEIRS-ortho"}}]}),
            404,
        ),
        (json!({"kind": "load", "delivery": waiting, "align": "THEIRS-ortho"}), 404),
        (json!({"kind": "edit", "scenes": ["acme-ortho"], "settings": {"theme": "THEIRS-ortho"}}), 404),
        (json!({"kind": "edit", "scenes": ["acme-ortho"], "publish": true}), 403),
        (json!({"kind": "withdraw", "scenes": ["acme-ortho", "THEIRS-ortho"]}), 404),
        (json!({"kind": "align", "scenes": ["acme-ortho"], "to": "THEIRS-ortho"}), 404),
        (json!({"kind": "balance", "layer": "acme-ortho", "match": "THEIRS-ortho@2021"}), 404),
        (json!({"kind": "theme", "theme": "acme-ortho", "private": false}), 403),
        (json!({"kind": "undo", "change": 1}), 403),
    ] {
        let answer = |project| {
            pilot.call("POST", "jobs", request.to_string().replace("THEIRS", project).parse().unwrap()).json(status)
        };
        assert_eq!(answer("rival"), answer("nobody"), "{request}");
    }

    let upload = id_of(&pilot.get(&format!("deliveries/{waiting}")).json(200)["files"][0]);
    assert_eq!(rival.get("jobs").json(200)["jobs"], json!([]));
    assert_eq!(rival.get("uploads").json(200)["deliveries"], json!([]));
    assert_eq!(rival.get(&format!("jobs/{}", id_of(&loaded))).status, 404);
    assert_eq!(rival.tus("DELETE", &format!("uploads/{upload}"), &[], &[]).status, 404);
    assert_eq!(rival.announce(1, &[("filename", "a.tif"), ("delivery", &waiting)]).status, 404);
    assert_eq!(rival.call("POST", "jobs", json!({"kind": "load", "delivery": waiting})).status, 404);
    assert_eq!(each(&pilot.get("jobs").json(200)["jobs"], "kind"), ["edit", "load"]);
    terra.stored().year(2021).assert_same(&rivals_tiles);
}
