//! The console's lists of scenes and past changes.

use super::*;
use crate::harness::Ran;

#[test]
fn scenes_are_paged_and_filtered_and_history_says_who_did_what() {
    let terra = with_projects(&["birch"]);
    for (number, east) in [(1, 421_000.0), (2, 422_000.0), (3, 423_000.0)] {
        let scene = Scene { corner: [east, 4_510_000.0], ..SMALL };
        scene.photo(&terra.path(&format!("flight/frame-{number}.tif")), ground(number));
    }
    let run_as = |actor: &str, arguments: &[&str]| Ran::of(terra.command(arguments).env("TERRA_ACTOR", actor)).exits(0);
    run_as("Ann", &["load", "flight", "--project", "acme", "--private", "--vintage", "2022"]);
    // Another project's former name passes to this one.
    terra.ok(&["theme", "birch-ortho", "--rename", "birch-old"]);
    terra.ok(&["theme", "acme-ortho", "--rename", "birch-ortho"]);
    run_as("Ben", &["withdraw", "flight/frame-1.tif"]);
    run_as("Cy", &["undo"]);
    let boss = Caller::bearing(&token(&terra, "boss", "--operator"));
    let pilot = Caller::bearing(&token(&terra, "pilot", "--uploader --project acme"));
    let server = terra.serve(&[]);

    let scenes = |caller: &Caller, query: &str| caller.get(&server, &format!("/api/admin/scenes?{query}")).json(200);
    assert_eq!(scenes(&boss, "")["total"], 4);
    let page = scenes(&pilot, "offset=1&limit=1");
    assert_eq!((&page["total"], each(&page["scenes"], "name")), (&json!(3), vec!["frame-2.tif"]));
    let scene = &page["scenes"][0];
    assert_eq!(scene["settings"]["vintage"], "2022");
    assert!(scene["decisions"]["system"].is_string() && scene["source"].is_null(), "{scene}");
    let [lon, lat] = [0, 1].map(|axis| scene["corners"][0][axis].as_f64().unwrap());
    let around_corner = format!("bbox={},{},{},{}", lon - 0.001, lat - 0.001, lon + 0.001, lat + 0.001);
    for query in ["q=Frame+02", &around_corner, &format!("q={}", scene["id"].as_str().unwrap())] {
        assert_eq!(each(&scenes(&pilot, query)["scenes"], "name"), ["frame-2.tif"], "{query}");
    }
    assert_eq!(scenes(&pilot, "placed=rough")["total"], 0);

    let history = boss.get(&server, "/api/admin/history?offset=2&limit=2").json(200);
    assert_eq!((each(&history["changes"], "by"), &history["more"]), (vec!["Cy", "Ben"], &json!(true)));
    assert_eq!(history["changes"][1]["undone"], true);
    assert_eq!((&history["undo"]["action"], &history["redo"]["by"]), (&json!("change theme"), &json!("Ben")));
    let own = pilot.get(&server, "/api/admin/history").json(200);
    assert_eq!(each(&own["changes"], "by"), ["Cy", "Ben", "Ann"]);
    assert!(own["undo"].is_null() && own["changes"][0]["number"].is_null(), "{own}");

    terra.run(&["log"]).exits(0).says("load by Ann");
    assert!(!server.status().to_string().contains("Ann"));
}
