//! Loaders that race into a bucket store the tiles of one load.
//!
//! Each loader is held at its commit while the next runs from start to end, so all begin on one commit and all but the
//! last are overtaken. `TERRA_RACES=1000` runs that many random races.

use std::process::Command;

use super::shards::{gather, on_bucket};
use crate::harness::{Ran, Scene, Terra, ground};
use crate::storage::proxy::{Proxy, Treatment};
use crate::storage::seaweed::SHARED;

const QUICK_RACES: u64 = 6;
/// A corner that the tiles of every scale up to 3,200 metres share.
const CORNER: [f64; 2] = [422_400.0, 4_508_800.0];

/// Runs commands so that they commit in the reverse order.
pub fn race(terra: &Terra, prefix: &str, commands: &[Vec<String>]) -> Vec<Ran> {
    let command_of =
        |arguments: &Vec<String>| on_bucket(terra, prefix, &arguments.iter().map(String::as_str).collect::<Vec<_>>());
    run_nested(prefix, commands.iter().map(command_of).collect())
}

fn run_nested(prefix: &str, mut commands: Vec<Command>) -> Vec<Ran> {
    let mut first = commands.remove(0);
    if commands.is_empty() {
        return vec![Ran::of(&mut first)];
    }
    let (send_others, others) = std::sync::mpsc::channel();
    let commit = format!("put /terra/{prefix}/commits/");
    let prefix = prefix.to_owned();
    let mut run_others = Some(move || send_others.send(run_nested(&prefix, commands)).unwrap());
    let proxy = Proxy::start();
    proxy.set(move |request| match run_others.take_if(|_| request.starts_with(&commit)) {
        Some(run_others) => Treatment::Hold(Box::new(run_others)),
        None => Treatment::Pass,
    });
    let first = Ran::of(first.envs(SHARED.environment(proxy.port)));
    let others: Vec<Ran> = others.try_recv().unwrap_or_else(|_| panic!("it never came to commit: {}", first.stderr));
    std::iter::once(first).chain(others).collect()
}

fn command(verb: &str, paths: &[String]) -> Vec<String> {
    // With the vintage named, any picture may lie on any other.
    let start = if verb == "load" { vec![verb, "--vintage=2021"] } else { vec![verb] };
    start.into_iter().map(str::to_owned).chain(paths.iter().cloned()).collect()
}

/// Races the commands, and compares the result with one load of what is then in `2021`.
fn assert_race_gives_one_load(terra: &Terra, prefix: &str, commands: &[Vec<String>]) {
    for ran in race(terra, prefix, commands) {
        ran.exits(0);
    }
    for withdrawn in commands.iter().filter(|command| command[0] == "withdraw").flat_map(|command| &command[1..]) {
        std::fs::remove_file(terra.path(withdrawn)).unwrap();
    }
    let fresh = Terra::new();
    fresh.ok(&["load", terra.path("2021").to_str().unwrap(), "--vintage=2021"]);
    gather(terra, prefix, Vec::new()).assert_same(&fresh.stored());
}

#[test]
fn two_edges_that_are_each_too_faint_for_a_tile_add_up() {
    let terra = Terra::new();
    let [west, north] = CORNER;
    let paths = [0, 1].map(|index| {
        let path = format!("2021/{index}.tif");
        let corner = [west + 60.0 * f64::from(index), north + 0.15];
        Scene { corner, pixel: 0.6, width: 300, height: 100, ..Scene::default() }
            .photo(&terra.path(&path), ground(index));
        [path]
    });
    assert_race_gives_one_load(&terra, "faint", &paths.map(|paths| command("load", &paths)));
    assert!(terra.stored().keys().any(|key| key.extent().min_y == north), "there is a strip beyond the tile's edge");
}

#[test]
fn a_renamed_scene_takes_its_new_place_among_those_that_overtake_it() {
    let terra = Terra::new();
    Scene::default().photo(&terra.path("2021/a.tif"), ground(1));
    Ran::of(&mut on_bucket(&terra, "rename", &["load", "2021", "--vintage=2021"])).exits(0);
    std::fs::rename(terra.path("2021/a.tif"), terra.path("2021/z.tif")).unwrap();
    let over_all = Scene { corner: [419_800.0, 4_510_200.0], width: 800, height: 800, ..Scene::default() };
    over_all.photo(&terra.path("2021/m.tif"), ground(2));
    let commands = ["2021/z.tif", "2021/m.tif"].map(|path| command("load", &[path.to_owned()]));
    assert_race_gives_one_load(&terra, "rename", &commands);
}

#[test]
fn of_two_different_corrections_to_one_scene_the_later_is_refused() {
    let terra = Terra::new();
    Scene::default().photo(&terra.path("2021/a.tif"), ground(1));
    Ran::of(&mut on_bucket(&terra, "credit", &["load", "2021"])).exits(0);
    let commands =
        ["County", "State"].map(|credit| ["load", "2021", "--attribution", credit].map(str::to_owned).to_vec());
    let statuses: Vec<_> = race(&terra, "credit", &commands).iter().map(|ran| ran.status).collect();
    assert_eq!(statuses, [1, 0]);
}

/// Writes a scene with each edge either a fraction of a pixel from a tile's, or anywhere.
fn write_random_scene(terra: &Terra, path: &str, is_relief: bool, random: &mut fastrand::Rng) {
    let pixel = [0.6, 0.6, 0.6, 1.0, 1.5, 4.3][random.usize(..6)];
    let width = random.u32(40..260);
    let height = random.u32(40..260);
    let mut start_near = |edge: f64, pixels: u32| {
        let length_before_edge = [0.0, 1.0, random.f64()][random.usize(..3)];
        edge + pixel * (random.f64() * 0.8 - 0.4 - f64::from(pixels) * length_before_edge)
    };
    let corner = [start_near(CORNER[0], width), start_near(CORNER[1], height) + pixel * f64::from(height)];
    let scene = Scene { corner, pixel, width, height, ..Scene::default() };
    let pattern = ground(random.u32(..100));
    if is_relief {
        scene.relief(&terra.path(path), |x, y| 1200.0 + f32::from(pattern(x, y)[0]) / 9.0);
    } else {
        scene.photo(&terra.path(path), pattern);
    }
}

#[test]
fn random_overlapping_scenes_at_any_fraction_of_a_pixel() {
    let races = std::env::var("TERRA_RACES").map_or(QUICK_RACES, |races| races.parse().unwrap());
    for seed in 0..races {
        println!("seed {seed}");
        let mut random = fastrand::Rng::with_seed(seed);
        let terra = Terra::new();
        let prefix = format!("race-{seed}");
        let is_relief = seed % 2 == 1;
        let mut write_scenes = |owner: &str, count: usize| -> Vec<String> {
            let paths: Vec<_> = (0..count).map(|index| format!("2021/{index}-{owner}.tif")).collect();
            for path in &paths {
                write_random_scene(&terra, path, is_relief, &mut random);
            }
            paths
        };

        let mut commands = Vec::from(["a", "b", "c"].map(|owner| command("load", &write_scenes(owner, 3))));
        // Every third race is over stored scenes, one of which is withdrawn in it.
        if seed % 3 == 2 {
            let stored = write_scenes("stored", 3);
            Ran::of(&mut on_bucket(&terra, &prefix, &["load", "--vintage=2021", &stored[0], &stored[1], &stored[2]]))
                .exits(0);
            commands[0] = [commands[0].clone(), commands.pop().unwrap().split_off(2)].concat();
            commands.push(command("withdraw", &stored[1..2]));
        }
        random.shuffle(&mut commands);
        assert_race_gives_one_load(&terra, &prefix, &commands);
    }
}
