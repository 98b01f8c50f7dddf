//! Jobs that wait, are cancelled, die, or outlast their server.

use std::path::Path;

use super::super::with_projects;
use super::*;
use crate::harness::signal;

fn shift() -> Value {
    json!({"kind": "edit", "scenes": ["acme-ortho"], "shift": "5,0"})
}

/// A zombie has.
fn has_ended(process: &str) -> bool {
    std::fs::read_to_string(Path::new("/proc").join(process).join("status")).map_or(true, |it| it.contains("\tZ "))
}

#[test]
fn a_job_that_is_cancelled_killed_or_revoked_changes_nothing_and_holds_up_no_other() {
    let terra = with_projects(&["acme"]);
    let boss_token = token(&terra, "boss", "--operator");
    let pilot_token = token(&terra, "pilot", "--uploader --project acme");
    let server = terra.serve(&[]);
    let boss = Client { server: &server, token: &boss_token };
    let pilot = Client { server: &server, token: &pilot_token };
    let lock = terra.lock_warehouse();

    let delivery = boss.deliver(&[("2026/a.tif", &photo(&terra, 1, 1))]);
    let running = boss.held_up(load(&delivery));
    let queued = boss.submit(shift());
    boss.run(json!({"kind": "withdraw", "scenes": ["acme-ortho"], "dry_run": true}));
    assert_eq!(boss.call("DELETE", &format!("deliveries/{delivery}"), Value::Null).status, 409);
    assert_eq!(boss.call("POST", &format!("jobs/{queued}/cancel"), Value::Null).json(200)["state"], "cancelled");
    boss.call("POST", &format!("jobs/{running}/cancel"), Value::Null).json(200);
    boss.ends(&running, "cancelled");

    let killed = boss.held_up(load(&delivery));
    signal("KILL", &server.only_child());
    assert!(boss.ends(&killed, "failed")["error"].to_string().contains("the job was killed"));

    let revoked = [pilot.held_up(shift()), pilot.submit(shift())];
    let last = boss.submit(load(&delivery));
    let mut revoking = terra.command(&["token", "revoke", "pilot"]).spawn().unwrap();
    for job in &revoked {
        assert!(boss.ends(job, "failed")["error"].to_string().contains("revoked"));
    }
    drop(lock);
    assert!(revoking.wait().unwrap().success());
    boss.ends(&last, "done");
    assert_eq!(actions_by(&terra, "boss"), ["load"]);
    assert!(actions_by(&terra, "pilot").is_empty());

    drop(server);
    let server = terra.serve(&["--job-memory", "10kB"]);
    let boss = Client { server: &server, token: &boss_token };
    assert_eq!(boss.get("jobs").json(200)["jobs"].as_array().unwrap().len(), 6);
    let _lock = terra.lock_warehouse();
    assert!(boss.ends(&boss.submit(shift()), "failed")["error"].to_string().contains("more than 10.0 kB of memory"));
}

#[test]
fn jobs_resume_after_the_server_is_stopped_or_killed() {
    let terra = with_projects(&["acme"]);
    let token = token(&terra, "boss", "--operator");
    for signal_name in ["TERM", "KILL"] {
        let mut server = terra.serve(&[]);
        let boss = Client { server: &server, token: &token };
        let lock = terra.lock_warehouse();
        let jobs = [boss.held_up(shift()), boss.submit(shift())];
        let child = server.only_child();
        signal(signal_name, &server.child.id().to_string());
        server.child.wait().unwrap();
        eventually(|| has_ended(&child));
        drop(lock);

        let server = terra.serve(&[]);
        let edits = if signal_name == "TERM" { 2 } else { 4 };
        eventually(|| actions_by(&terra, "boss").len() == edits);
        for job in &jobs {
            Client { server: &server, token: &token }.ends(job, "done");
        }
    }
    assert!(terra.ok(&["scenes", "-v"]).contains("shifted 20 m east"));
}

#[test]
fn a_change_that_was_made_as_its_server_died_is_not_made_again() {
    let terra = with_projects(&["acme"]);
    let token = token(&terra, "boss", "--operator");
    let shift_number = terra.json(&["log"])[0]["number"].as_u64().unwrap() + 1;
    for request in [shift(), json!({"kind": "undo", "change": shift_number})] {
        let server = terra.serve(&[]);
        let lock = terra.lock_warehouse();
        let job = Client { server: &server, token: &token }.held_up(request);
        let child = server.only_child();
        signal("STOP", &server.child.id().to_string());
        drop(lock);
        eventually(|| has_ended(&child));
        drop(server);

        let server = terra.serve(&[]);
        assert!(Client { server: &server, token: &token }.ends(&job, "done")["report"].is_object());
    }
    assert_eq!(actions_by(&terra, "boss"), ["undo", "edit"]);
}
