//! Making links and invitations.

use std::process::Command;

use super::*;
use crate::harness::Ran;

#[test]
fn an_uploader_makes_links_only_for_viewers_of_their_own_project() {
    let terra = with_projects(&["acme", "birch"]);
    token(&terra, "Client", "--project birch");
    token(&terra, "both", "--project acme,birch");
    let pilot = Caller::bearing(&token(&terra, "pilot", "--uploader --project acme --expires 7d"));
    let server = terra.serve(&[]);
    let make = |role: &str, projects: &[&str]| {
        pilot.send(&server, "POST", LINKS, &json!({"name": " Client ", "role": role, "projects": projects}))
    };
    for (role, projects) in [("uploader", &["acme"][..]), ("operator", &[]), ("monitor", &[]), ("viewer", &["birch"])] {
        assert_eq!(make(role, projects).status, 403, "{role}");
    }
    assert_eq!(make("viewer", &["birch"]).body, make("viewer", &["absent"]).body);

    let made = make("viewer", &["acme"]).json(201);
    let secret = made["token"].as_str().unwrap();
    assert_eq!(made["link"], format!("{}/?token={secret}", server.url));
    assert_eq!(made["expires"], pilot.get(&server, SESSION).json(200)["expires"], "it outlasts its maker");
    assert_eq!(Caller::bearing(secret).get(&server, PRIVATE_TILE).status, 200);
    assert_eq!(make("viewer", &["acme"]).status, 409);

    let listed = pilot.get(&server, LINKS).json(200);
    assert_eq!(each(&listed["links"], "name"), ["acme/Client"]);
    assert_eq!(each(&listed["links"], "made_by"), ["pilot"]);
    for file in terra.warehouse_files() {
        assert!(!String::from_utf8_lossy(&std::fs::read(&file).unwrap()).contains(secret), "{file:?}");
    }
}

#[test]
fn the_commands_that_are_shown_do_the_same() {
    let terra = with_projects(&["acme"]);
    let boss = Caller::bearing(&token(&terra, "boss", "--operator"));
    let server = terra.serve(&[]);
    let wanted = json!({
        "name": "-O'Neil $(touch x) <b>",
        "role": "uploader",
        "projects": ["acme", "new-one"],
        "expires": "2999-06-30T17:00:00-07:00",
    });
    let made = boss.send(&server, "POST", LINKS, &wanted).json(201);
    assert!(made["link"].as_str().unwrap().contains("/admin#token="));
    let stored = || {
        let token = &terra.json(&["token", "list"])["tokens"][1];
        ["name", "role", "projects", "expires"].map(|member| token[member].clone())
    };
    let as_made = stored();
    assert_eq!(as_made[0], wanted["name"]);

    let in_shell = |command: &Value| {
        let script = format!("terra() {{ '{}' \"$@\"; }}; {}", env!("CARGO_BIN_EXE_terra"), command.as_str().unwrap());
        Ran::of(Command::new("sh").args(["-c", &script]).env("TERRA_WAREHOUSE", terra.path("warehouse"))).exits(0);
    };
    in_shell(&boss.get(&server, LINKS).json(200)["links"][0]["command"]);
    assert!(stored()[0].is_null());
    in_shell(&made["command"]);
    assert_eq!(stored(), as_made);
}
