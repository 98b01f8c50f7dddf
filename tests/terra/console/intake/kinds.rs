//! Each kind of job runs its command, and takes no path from the request.

use super::super::{load_project, with_projects};
use super::*;

#[test]
fn every_kind_of_job_makes_its_change_and_shows_its_command() {
    let terra = with_projects(&["acme"]);
    load_project(&terra, "other");
    let token = token(&terra, "boss", "--operator");
    let server = terra.serve(&[]);
    let boss = Client { server: &server, token: &token };
    let wells = boss.deliver(&[("wells.csv", b"name,longitude,latitude\nNorth Well,-111.9,40.7\n")]);
    let places = boss.deliver(&[("my places.csv", b"name,longitude,latitude\nQuarry,-111.9,40.7\n")]);
    let logo = boss.deliver(&[("logo.svg", br#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1"/>"#)]);
    let link = format!("https://maps.example.org/?token={token}#at=40.7,-111.9,10");

    for (request, command) in [
        (
            json!({"kind": "edit", "scenes": ["acme-ortho"], "settings": {"credit": "--force; $(it's)", "date": ""}}),
            r"terra edit acme-ortho --credit='--force; $(it'\''s)'",
        ),
        (
            json!({"kind": "align", "scenes": ["acme-ortho"], "to": "other-ortho", "dry_run": true}),
            "terra align acme-ortho --to=other-ortho --dry-run",
        ),
        (json!({"kind": "balance", "layer": "acme-ortho", "off": true}), "terra balance acme-ortho --off"),
        (
            json!({"kind": "theme", "theme": "acme-ortho", "rename": "quarry", "private": false, "originals": true}),
            "terra theme acme-ortho --rename=quarry --public --originals=allow",
        ),
        (
            json!({"kind": "overlay_import", "delivery": wells, "name": "wells", "search": ["name"]}),
            "terra overlay import wells.csv --name=wells --search=name",
        ),
        (json!({"kind": "overlay_access", "name": "wells", "private": true}), "terra overlay access wells --private"),
        (json!({"kind": "overlay_remove", "name": "wells"}), "terra overlay remove wells"),
        (json!({"kind": "places_import", "delivery": places}), "terra places import ."),
        (
            json!({"kind": "site", "title": "County", "logo": logo, "view": link}),
            "terra site --title=County --logo=logo.svg --view='#at=40.7,-111.9,10'",
        ),
        (json!({"kind": "withdraw", "scenes": ["other-ortho@2021"]}), "terra withdraw other-ortho@2021"),
    ] {
        assert_eq!(boss.call("POST", "commands", request.clone()).json(200)["command"], command);
        let job = boss.run(request);
        assert!(job["report"].is_object() && !job.to_string().contains(&token), "{job}");
    }
    assert_eq!(server.json("/api/site")["title"], "County");
    assert_eq!(server.json("/api/places?q=quarry")["features"][0]["properties"]["name"], "Quarry");
    assert_eq!(server.json("/api/themes")["themes"][0]["name"], "quarry");
    assert!(terra.ok(&["scenes", "--csv"]).contains("--force;"));
    assert_eq!(staged_files(&terra), Vec::<PathBuf>::new());

    let withdrawal = terra.json(&["log"])[0]["number"].as_u64().unwrap();
    let stale = boss.ends(&boss.submit(json!({"kind": "undo", "change": withdrawal - 1})), "failed");
    assert!(stale["error"].to_string().contains("is not the next"), "{stale}");
    boss.run(json!({"kind": "undo", "change": withdrawal}));
    boss.run(json!({"kind": "redo", "change": withdrawal}));
    assert_eq!(actions_by(&terra, "boss")[..3], ["redo", "undo", "withdraw"]);

    std::fs::write(terra.path("system.prj"), "EPSG:32612").unwrap();
    let edit = |settings: Value| json!({"kind": "edit", "scenes": ["quarry"], "settings": settings});
    for (request, status, parameter) in [
        (edit(json!({"crs": "system.prj"})), 400, json!("crs")),
        (edit(json!({"z_units": "furlongs"})), 400, json!("z_units")),
        (edit(json!({"colour": "red"})), 400, json!("body")),
        (json!({"kind": "withdraw", "scenes": ["acme-flight.tif"]}), 404, Value::Null),
        (json!({"kind": "load", "delivery": boss.deliver(&[("a.tif", b"a")])}), 400, json!("private")),
    ] {
        assert_eq!(boss.call("POST", "jobs", request).json(status)["parameter"], parameter);
    }
}
