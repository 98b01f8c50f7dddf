//! A running server, while its warehouse changes and its mirrors fail.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use terra_warehouse::Location;

use super::commands::{files_under, hang, load, scene_file};
use super::{seaweed, toy};
use crate::harness::{Ran, Server, Terra};

/// For what the server does in its own time.
#[track_caller]
fn eventually(mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Flips a bit in every kilobyte, in place, so that a server that has the file open sees it.
fn flip_bits(path: &Path, first: usize) {
    let mut bytes = fs::read(path).unwrap();
    bytes.iter_mut().skip(first).step_by(1000).for_each(|byte| *byte ^= 0x10);
    std::io::Write::write_all(&mut fs::File::options().write(true).open(path).unwrap(), &bytes).unwrap();
}

fn mirrors(terra: &Terra) -> serde_json::Value {
    serde_json::from_str::<serde_json::Value>(&terra.run(&["status", "--json"]).stdout).unwrap()["mirrors"].take()
}

/// Each full tile's path on a server, and its bytes.
fn full_tiles(terra: &Terra) -> Vec<(String, Vec<u8>)> {
    let full = terra.tiles().into_iter().filter(|(_, tile)| tile.mask.is_none());
    full.map(|((_, key), tile)| (format!("/tiles/photo/{key}.jpg"), tile.jpeg.into())).collect()
}

fn assert_serves(server: &Server, tiles: &[(String, Vec<u8>)]) {
    assert!(!tiles.is_empty());
    for (path, jpeg) in tiles {
        let reply = server.get(path);
        assert!(reply.status == 200 && reply.body == *jpeg, "{path}: {}", reply.status);
    }
}

#[test]
fn wrk_sees_no_error_and_no_wrong_tile_through_a_load_an_undo_rot_a_lost_mirror_and_a_rebuild() {
    let terra = Terra::new();
    (0..3).for_each(|number| _ = load(&terra, number).exits(0));
    let tiles = full_tiles(&terra);
    let mut cases = String::new();
    for (index, (path, jpeg)) in tiles.iter().enumerate() {
        fs::write(terra.path(&format!("right/{index}")), jpeg).unwrap();
        cases += &format!("{path} right/{index}\n");
    }
    fs::write(terra.path("cases"), cases).unwrap();
    let server = terra.serve(&["--cache", "0"]);
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/terra/storage/traffic.lua");
    let mut wrk = Command::new("wrk");
    wrk.current_dir(terra.path("")).args([
        "-t1",
        "-c1",
        "-d120",
        "--timeout",
        "30",
        "-s",
        script,
        &server.url,
        "--",
        "cases",
    ]);
    let mut wrk = wrk.stdout(Stdio::piped()).spawn().expect("wrk is installed");
    let mut output = BufReader::new(wrk.stdout.take().unwrap());
    assert!((&mut output).lines().any(|line| line.unwrap() == "started"));

    let added = "/tiles/photo/10/12N/2106/22548.jpg";
    load(&terra, 3).exits(0);
    eventually(|| server.get(added).status == 200);
    terra.ok(&["undo"]);
    eventually(|| server.get(added).status == 404);
    terra.ok(&["gc", "--keep", "0"]);
    for (mirror, first) in [("warehouse/mirror-1", 70), ("warehouse/mirror-2", 150)] {
        files_under(&terra.path(mirror)).iter().for_each(|path| flip_bits(path, first));
    }
    assert_serves(&server, &tiles);
    terra.ok(&["scrub"]);
    fs::rename(terra.path("warehouse/mirror-1"), terra.path("gone")).unwrap();
    fs::remove_dir_all(terra.path("gone")).unwrap();
    assert_eq!(server.json("/api/status")["mirrors"][0]["state"], "missing");
    load(&terra, 3).exits(3);
    eventually(|| server.get(added).status == 200);
    terra.ok(&["mirror", "rebuild", "1"]);
    assert_serves(&server, &tiles);

    assert!(Command::new("kill").args(["-INT", &wrk.id().to_string()]).status().unwrap().success());
    let mut report = String::new();
    output.read_to_string(&mut report).unwrap();
    assert!(wrk.wait().unwrap().success() && report.contains("result: 0 wrong, 0 failed"), "{report}");
    terra.run(&["scrub"]).exits(0).says("repaired 0");
}

#[test]
fn a_server_reads_past_a_mirror_that_has_hung() {
    let terra = Terra::new();
    load(&terra, 0).exits(0);
    let (tiles, server) = (full_tiles(&terra), terra.serve(&["--cache", "0"]));
    files_under(&terra.path("warehouse/mirror-1")).iter().for_each(|path| hang(path));
    assert_serves(&server, &tiles);
    assert_serves(&terra.serve(&[]), &tiles);
}

#[test]
fn a_server_catches_up_a_mirror_and_scrubs_what_nobody_reads() {
    let terra = Terra::new();
    load(&terra, 0).exits(0);
    fs::rename(terra.path("warehouse/mirror-2"), terra.path("away")).unwrap();
    load(&terra, 1).exits(3);
    fs::rename(terra.path("away"), terra.path("warehouse/mirror-2")).unwrap();
    let segments = files_under(&terra.path("warehouse/mirror-3/segments"));
    let read = || segments.iter().map(|path| fs::read(path).unwrap()).collect::<Vec<_>>();
    let sound = read();
    segments.iter().for_each(|path| flip_bits(path, 0));

    let _server = terra.serve(&[]);
    eventually(|| {
        let mirrors = mirrors(&terra);
        mirrors[1]["state"] == "ok" && mirrors[2]["last_scrub"].is_string()
    });
    assert!(read() == sound);
}

#[test]
fn a_restarted_server_scrubs_on_from_its_place() {
    let terra = Terra::new();
    load(&terra, 0).exits(0);
    let mirror = terra.path("warehouse/mirror-3");
    let segments = files_under(&mirror.join("segments"));
    let sound: Vec<_> = segments.iter().map(|path| fs::read(path).unwrap()).collect();
    segments.iter().for_each(|path| flip_bits(path, 0));
    let note = serde_json::json!({"format": 1, "unrepaired": 0, "cursor": segments[4].strip_prefix(&mirror).unwrap()});
    fs::write(mirror.join("scrub.json"), note.to_string()).unwrap();

    let _server = terra.serve(&[]);
    eventually(|| mirrors(&terra)[2]["last_scrub"].is_string());
    let repaired = segments.iter().zip(sound).map(|(path, sound)| fs::read(path).unwrap() == sound);
    assert!(repaired.eq((0..segments.len()).map(|index| index > 4)));
}

#[test]
fn more_segments_than_open_files_are_served() {
    let terra = Terra::new();
    let change = toy::begin(&Location::from(terra.path("warehouse").as_path()));
    toy::stage(&change, 0);
    let keys: Vec<_> = (0..150).map(|x| toy::square(10, 20 + x).tile(0)).collect();
    keys.iter().for_each(|&key| change.put_segment(&toy::layer(), key.square(), vec![(key, toy::tile(key))]).unwrap());
    change.commit(toy::report("load")).unwrap();

    let mut limited = Command::new("sh");
    limited.current_dir(terra.path("")).args(["-c", "ulimit -n 96 && exec \"$@\"", "sh", env!("CARGO_BIN_EXE_terra")]);
    let server =
        Server::start(limited.args(["--warehouse", "warehouse", "serve", "--listen", "127.0.0.1:0", "--cache", "0"]));
    let tiles: Vec<_> =
        keys.iter().map(|&key| (format!("/tiles/photo/{key}.jpg"), toy::tile(key).jpeg.into())).collect();
    assert_serves(&server, &tiles);
}

#[test]
fn every_command_works_on_a_bucket() {
    let (terra, environment) = (Terra::new(), seaweed::environment());
    let in_bucket = |arguments: &[&str]| {
        let mut command = terra.command(arguments);
        command.envs(environment.clone()).env("TERRA_WAREHOUSE", "s3://terra/commands");
        command
    };
    let run = |arguments: &[&str]| Ran::from(in_bucket(arguments).output().unwrap());
    load(&terra, 0).exits(0);
    run(&["--warehouse", "warehouse", "sync", "s3://terra/commands"]).exits(0);
    let server = Server::start(&mut in_bucket(&["serve", "--listen", "127.0.0.1:0"]));
    assert_serves(&server, &full_tiles(&terra));

    load(&terra, 1).exits(0);
    run(&["load", "1.tif", &scene_file(&terra, 2), "--vintage", "2021"]).exits(0);
    run(&["withdraw", "2.tif"]).exits(0);
    run(&["withdraw", "0.tif"]).exits(0);
    run(&["undo"]).exits(0);
    run(&["gc"]).exits(0);
    run(&["scrub"]).exits(0).says("repaired 0");
    run(&["log"]).exits(0).says("undo of 4");
    run(&["status"]).exits(0).says("s3://terra/commands");
    run(&["export", "photo", "photo.mbtiles"]).exits(0);
    run(&["mirror", "rebuild", "1"]).exits(1).says("is a bucket");
    eventually(|| server.json("/api/status")["loads"][0]["action"] == "undo");
    assert_serves(&server, &full_tiles(&terra));

    let back = Terra::new();
    run(&["sync", back.path("warehouse").to_str().unwrap()]).exits(0);
    assert!(back.tiles() == terra.tiles());
}
