//! A running server, while its warehouse changes and its mirrors fail.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use terra_grid::TileKey;
use terra_warehouse::{Action, Report, Tile};

use super::commands::{begin, load, mirrors, scene_file};
use super::files::{files_under, flip_bits, hang};
use super::{seaweed, toy};
use crate::harness::{Ran, Server, Terra};

/// For what the server does in its own time.
#[track_caller]
pub fn eventually(mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// What a server should answer for one tile.
struct ExpectedTile {
    path: String,
    jpeg: Vec<u8>,
}

impl ExpectedTile {
    fn new(key: TileKey, tile: &Tile) -> Self {
        Self { path: format!("/tiles/photo/{key}.jpg"), jpeg: terra_tile::jpeg(tile).into() }
    }
}

/// The tiles that are served just as they are stored.
fn full_tiles(terra: &Terra) -> Vec<ExpectedTile> {
    let full = terra.tiles().into_iter().filter(|(_, tile)| terra_tile::is_full(tile));
    full.map(|((_, key), tile)| ExpectedTile::new(key, &tile)).collect()
}

fn assert_serves(server: &Server, tiles: &[ExpectedTile]) {
    assert!(!tiles.is_empty());
    for tile in tiles {
        let reply = server.get(&tile.path);
        assert_eq!(reply.status, 200, "{}", tile.path);
        assert!(reply.body == tile.jpeg, "{}", tile.path);
    }
}

fn read_each(paths: &[PathBuf]) -> Vec<Vec<u8>> {
    paths.iter().map(|path| fs::read(path).unwrap()).collect()
}

/// wrk, asking for some tiles over and over and checking each reply.
struct Traffic {
    wrk: Child,
    output: BufReader<ChildStdout>,
}

impl Traffic {
    /// Returns once the first reply has come.
    fn start(terra: &Terra, server: &Server, tiles: &[ExpectedTile]) -> Self {
        let mut cases = String::new();
        for (index, tile) in tiles.iter().enumerate() {
            fs::write(terra.path(&format!("right/{index}")), &tile.jpeg).unwrap();
            cases += &format!("{} right/{index}\n", tile.path);
        }
        fs::write(terra.path("cases"), cases).unwrap();
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/terra/storage/traffic.lua");
        let mut command = Command::new("wrk");
        command.current_dir(terra.path("")).args(["-t1", "-c1", "-d120", "--timeout", "30"]);
        command.args(["-s", script, &server.url, "--", "cases"]);
        let mut wrk = command.stdout(Stdio::piped()).spawn().expect("wrk is installed");
        let mut output = BufReader::new(wrk.stdout.take().unwrap());
        assert!((&mut output).lines().any(|line| line.unwrap() == "started"));
        Self { wrk, output }
    }

    fn stop_and_assert_all_right(mut self) {
        assert!(Command::new("kill").args(["-INT", &self.wrk.id().to_string()]).status().unwrap().success());
        let mut report = String::new();
        self.output.read_to_string(&mut report).unwrap();
        assert!(self.wrk.wait().unwrap().success(), "{report}");
        assert!(report.contains("result: 0 wrong, 0 failed"), "{report}");
    }
}

#[test]
fn wrk_sees_no_error_and_no_wrong_tile_through_a_load_an_undo_damage_a_lost_mirror_and_a_rebuild() {
    let terra = Terra::new();
    for number in 0..3 {
        load(&terra, number).exits(0);
    }
    let tiles = full_tiles(&terra);
    let server = terra.serve(&["--cache", "0"]);
    let traffic = Traffic::start(&terra, &server, &tiles);

    let added = "/tiles/photo/10/12N/2106/22548.jpg";
    load(&terra, 3).exits(0);
    eventually(|| server.get(added).status == 200);
    terra.ok(&["undo"]);
    eventually(|| server.get(added).status == 404);
    terra.ok(&["gc", "--keep", "0"]);
    for (mirror, first) in [("warehouse/mirror-1", 70), ("warehouse/mirror-2", 150)] {
        for path in files_under(&terra.path(mirror)) {
            flip_bits(&path, first);
        }
    }
    assert_serves(&server, &tiles);
    terra.ok(&["scrub"]);
    fs::rename(terra.path("warehouse/mirror-1"), terra.path("gone")).unwrap();
    fs::remove_dir_all(terra.path("gone")).unwrap();
    assert_eq!(server.status()["mirrors"][0]["state"], "missing");
    load(&terra, 3).exits(3);
    eventually(|| server.get(added).status == 200);
    terra.ok(&["mirror", "rebuild", "1"]);
    assert_serves(&server, &tiles);

    traffic.stop_and_assert_all_right();
    terra.run(&["scrub"]).exits(0).says("repaired 0");
}

#[test]
fn a_server_reads_past_a_mirror_that_has_hung() {
    let terra = Terra::new();
    load(&terra, 0).exits(0);
    let tiles = full_tiles(&terra);
    let server = terra.serve(&["--cache", "0"]);
    for path in files_under(&terra.path("warehouse/mirror-1")) {
        hang(&path);
    }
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
    let intact = read_each(&segments);
    for path in &segments {
        flip_bits(path, 0);
    }

    let _server = terra.serve(&[]);
    eventually(|| {
        let mirrors = mirrors(&terra);
        mirrors[1]["state"] == "ok" && mirrors[2]["last_scrub"].is_string()
    });
    assert!(read_each(&segments) == intact);
}

#[test]
fn a_restarted_server_scrubs_on_from_its_place() {
    let terra = Terra::new();
    load(&terra, 0).exits(0);
    let mirror = terra.path("warehouse/mirror-3");
    let segments = files_under(&mirror.join("segments"));
    let intact = read_each(&segments);
    for path in &segments {
        flip_bits(path, 0);
    }
    let last_checked = 4;
    let cursor = segments[last_checked].strip_prefix(&mirror).unwrap().display();
    fs::write(mirror.join("scrub.json"), format!(r#"{{"format": 1, "unrepaired": 0, "cursor": "{cursor}"}}"#)).unwrap();

    let _server = terra.serve(&[]);
    eventually(|| mirrors(&terra)[2]["last_scrub"].is_string());
    for (index, bytes) in read_each(&segments).iter().enumerate() {
        let is_repaired = *bytes == intact[index];
        assert_eq!(is_repaired, index > last_checked, "segment {index}");
    }
}

#[test]
fn more_segments_than_open_files_are_served() {
    let terra = Terra::new();
    let change = begin(&terra);
    toy::stage(&change, 0);
    let mut tiles = Vec::new();
    for x in 20..170 {
        let key = toy::square(x).key(0).unwrap();
        tiles.push(ExpectedTile::new(key, &toy::tile(key)));
        change.put_segment(&toy::layer(), key.square(), vec![(key, toy::tile(key))]).unwrap();
    }
    change.commit(Report::new(Action::Load)).unwrap();

    let mut limited = Command::new("sh");
    limited.current_dir(terra.path("")).args(["-c", "ulimit -n 96 && exec \"$@\"", "sh", env!("CARGO_BIN_EXE_terra")]);
    let server =
        Server::start(limited.args(["--warehouse", "warehouse", "serve", "--listen", "127.0.0.1:0", "--cache", "0"]));
    assert_serves(&server, &tiles);
}

#[test]
fn every_command_works_on_a_bucket() {
    let terra = Terra::new();
    let environment = seaweed::environment();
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
    eventually(|| server.status()["loads"][0]["action"] == "undo");
    assert_serves(&server, &full_tiles(&terra));

    let back = Terra::new();
    run(&["sync", back.path("warehouse").to_str().unwrap()]).exits(0);
    assert!(back.tiles() == terra.tiles());
}
