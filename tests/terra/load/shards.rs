//! Several loaders, on one load or on different ones, store the same tiles as one would.

use std::process::{Child, Command, Stdio};

use crate::harness::{Scene, Server, Stored, Terra, Window, drawn, ground};
use crate::storage::seaweed;

/// Enough looks at a process's open files for it to open a scene, unless it ends first.
const MAX_LOOKS: u32 = 200_000;

/// Writes a delivery, loads it with no shards, and gives its folder.
fn load_whole_delivery(terra: &Terra) -> String {
    terra.python("load.shards.deep_scenes_over_several_segments", &[]);
    terra.ok(&["load", "2021"]);
    terra.path("2021").display().to_string()
}

#[test]
fn shards_in_any_order_add_up_to_one_load() {
    let source = Terra::new();
    let terra = Terra::new();
    let folder = load_whole_delivery(&source);
    let expected = source.stored();
    terra.ok(&["load", &folder, "--shard", "3/3"]);
    assert!((1..expected.0.len() * 3 / 4).contains(&terra.tiles().len()));
    for shard in ["1/3", "3/3", "2/3"] {
        terra.ok(&["load", &folder, "--shard", shard]);
    }
    terra.stored().assert_same(&expected);
    terra.ok(&["load", &folder]);
    terra.stored().assert_same(&expected);
    terra.run(&["load", &folder, "--shard", "0/3"]).exits(2);
}

fn on_bucket(terra: &Terra, prefix: &str, arguments: &[&str]) -> Command {
    seaweed::SHARED.warehouse(prefix);
    let mut command = terra.command(arguments);
    command.envs(seaweed::environment()).env("TERRA_WAREHOUSE", format!("s3://terra/{prefix}")).stdout(Stdio::null());
    command
}

/// Waits for the loaders, and copies the bucket to the local warehouse.
fn gather(terra: &Terra, prefix: &str, loaders: Vec<Child>) -> Stored {
    for mut loader in loaders {
        assert!(loader.wait().unwrap().success());
    }
    assert!(on_bucket(terra, prefix, &["sync", "warehouse"]).status().unwrap().success());
    terra.stored()
}

#[test]
fn three_racing_shards_one_killed_and_two_servers_give_the_tiles_of_one_load() {
    let source = Terra::new();
    let terra = Terra::new();
    let folder = load_whole_delivery(&source);
    let expected = source.stored();
    let start = |shard| on_bucket(&terra, "shards", &["load", &folder, "--shard", shard]).spawn().unwrap();
    let [first, mut killed, third] = ["1/3", "2/3", "3/3"].map(start);
    // Kill it once it has opened a scene.
    let open_files = || std::fs::read_dir(format!("/proc/{}/fd", killed.id())).into_iter().flatten().flatten();
    let is_reading = || open_files().any(|file| file.path().read_link().is_ok_and(|path| path.starts_with(&folder)));
    for _ in 0..MAX_LOOKS {
        if is_reading() {
            break;
        }
    }
    killed.kill().unwrap();
    killed.wait().unwrap();
    gather(&terra, "shards", vec![first, third, start("2/3")]).assert_same(&expected);

    let servers =
        [(); 2].map(|()| Server::start(&mut on_bucket(&terra, "shards", &["serve", "--listen", "127.0.0.1:0"])));
    for (key, tile) in expected.theme("photo").into_iter().filter(|(_, tile)| terra_tile::is_full(tile)) {
        assert!(
            servers.iter().all(|server| server.get(&format!("/tiles/photo/{key}.jpg")).body == terra_tile::jpeg(tile)),
            "{key}"
        );
    }
}

#[test]
fn loaders_of_overlapping_scenes_commit_at_the_same_time() {
    let source = Terra::new();
    let terra = Terra::new();
    let paths = [0, 1, 2].map(|index| {
        let path = source.path(&format!("2021/{index}.tif"));
        Scene {
            corner: [420_000.0 + 330.3 * f64::from(index), 4_510_000.0],
            width: 900,
            height: 900,
            ..Scene::default()
        }
        .photo(&path, ground(index));
        path.display().to_string()
    });
    source.ok(&["load", "2021"]);
    let loaders = paths.iter().map(|path| on_bucket(&terra, "overlap", &["load", path]).spawn().unwrap()).collect();
    let stored = gather(&terra, "overlap", loaders);
    stored.assert_same(&source.stored());
    assert_eq!(drawn(&stored.picture(Window::of("photo"))), 400 * 400);
}
