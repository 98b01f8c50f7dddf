//! A sharded load appears whole or not at all, with the tiles of one load, whatever happens between its shards.

use std::fs;
use std::time::Duration;

use super::site::{Site, actions};
use crate::SceneAction::{Added, Unchanged};
use crate::{LoadOptions, Monitor, Progress, Settings, Summary};

/// This far east of the first photo's corner, one square of one-metre tiles ends and the next begins.
const SQUARE_EDGE_M: f64 = 2400.0;
const SQUARE_M: f64 = 3200.0;

fn options(shard: &str) -> LoadOptions {
    LoadOptions { shard: shard.parse().ok(), ..LoadOptions::default() }
}

fn run_shard(site: &Site, shard: &str) -> Summary {
    site.try_load("all/2021/in", &options(shard), &Monitor::default()).unwrap()
}

/// One photo in each of two squares, and one across their edge.
fn site_with_three_photos() -> Site {
    let site = Site::new();
    site.photo("all/2021/in/west.png", SQUARE_EDGE_M - 120.0, 1);
    site.photo("all/2021/in/across.png", SQUARE_EDGE_M - 50.0, 2);
    site.photo("all/2021/in/east.png", SQUARE_EDGE_M + 20.0, 3);
    site
}

#[test]
fn nothing_shows_until_the_last_shard_and_one_undo_takes_it_all_back() {
    let site = site_with_three_photos();
    assert_eq!(run_shard(&site, "3/3").waiting_for_shards, [1, 2]);
    assert_eq!(run_shard(&site, "1/3").waiting_for_shards, [2]);
    assert_eq!(run_shard(&site, "3/3").waiting_for_shards, [2]);
    assert_eq!(site.warehouse.snapshot().number(), 0);

    assert_eq!(actions(&run_shard(&site, "2/3")), [Added; 3]);
    site.assert_is_fresh_load_of("all", Settings::default());
    let again = run_shard(&site, "1/3");
    assert_eq!(actions(&again), [Unchanged; 3]);
    assert!(again.waiting_for_shards.is_empty());
    assert_eq!(site.warehouse.snapshot().number(), 1);

    site.warehouse.undo(|| ()).unwrap();
    assert!(site.scenes().is_empty());
    assert_eq!(run_shard(&site, "1/3").waiting_for_shards, [2, 3]);
}

#[test]
fn shards_with_other_options_are_of_another_load() {
    let site = site_with_three_photos();
    let mut private = LoadOptions { private: true, ..options("1/2") };
    private.settings.theme = "photo".parse().ok();
    site.try_load("all/2021/in", &private, &Monitor::default()).unwrap();
    assert_eq!(run_shard(&site, "2/2").waiting_for_shards, [1]);
}

#[test]
fn a_scene_that_one_shard_rejects_midway_is_left_out_by_all() {
    for [first, second] in [["1/2", "2/2"], ["2/2", "1/2"]] {
        let site = site_with_three_photos();
        let path = site.path("all/2021/in/across.png");
        let touch_once = std::sync::Once::new();
        let monitor = Monitor::new(|progress| {
            if matches!(progress, Progress::Cutting { .. }) {
                let later = std::time::SystemTime::now() + Duration::from_secs(9);
                touch_once.call_once(|| fs::File::open(&path).unwrap().set_modified(later).unwrap());
            }
        });
        assert_eq!(site.try_load("all/2021/in", &options(first), &monitor).unwrap().rejects.len(), 1);

        let summary = run_shard(&site, second);
        assert_eq!(actions(&summary), [Added; 2]);
        assert_eq!(summary.rejects[0].path, path);
        fs::remove_file(&path).unwrap();
        site.assert_is_fresh_load_of("all", Settings::default());
    }
}

#[test]
fn a_shard_reads_a_neighbour_that_the_load_relinks_from_its_new_path() {
    let site = site_with_three_photos();
    site.load("all/2021/in/across.png");
    site.rename("all/2021/in/across.png", "all/2021/in/archive/across.png");
    run_shard(&site, "1/2");
    run_shard(&site, "2/2");
    site.assert_is_fresh_load_of("all", Settings::default());
}

#[test]
fn a_neighbour_that_was_out_of_one_shards_reach_is_drawn_from_its_file() {
    let site = site_with_three_photos();
    site.load("all/2021/in/across.png");
    fs::rename(site.path("all/2021/in/across.png"), site.path("away")).unwrap();
    run_shard(&site, "1/2");
    fs::rename(site.path("away"), site.path("all/2021/in/across.png")).unwrap();
    run_shard(&site, "2/2");
    site.assert_is_fresh_load_of("all", Settings::default());
}

#[test]
fn a_copy_on_another_shards_ground_is_no_reject() {
    let site = Site::new();
    site.photo("in/west.png", 0.0, 1);
    site.photo("in/east.png", SQUARE_M, 2);
    site.copy("in/east.png", "in/east copy.png");
    for shard in ["1/2", "2/2"] {
        assert!(site.try_load("in", &options(shard), &Monitor::default()).unwrap().rejects.is_empty());
    }
    assert_eq!(site.scenes().len(), 2);
}

#[test]
fn gc_keeps_a_waiting_part_for_its_period_through_other_commits() {
    let site = site_with_three_photos();
    site.photo("all/2021/other.png", 0.0, 4);
    run_shard(&site, "1/2");
    site.load("all/2021/other.png");
    site.warehouse.gc(Duration::from_secs(3600), || ()).unwrap();
    assert_eq!(actions(&run_shard(&site, "2/2")), [Added; 3]);
    site.assert_is_fresh_load_of("all", Settings::default());

    site.warehouse.undo(|| ()).unwrap();
    run_shard(&site, "1/2");
    site.warehouse.gc(Duration::ZERO, || ()).unwrap();
    assert_eq!(run_shard(&site, "2/2").waiting_for_shards, [1]);
}

#[test]
fn the_last_shard_cuts_little_more_than_its_share() {
    let site = Site::new();
    for index in 0..32 {
        site.photo(&format!("all/2021/in/{index}.png"), SQUARE_EDGE_M + 50.0 + f64::from(index) * 200.0, 1);
    }
    let whole = Site::new().load(site.path("all").to_str().unwrap()).cost.tiles;
    assert!(run_shard(&site, "1/2").cost.tiles < whole * 2 / 3);
    // The last one reports the tiles of all, and would count twice any that it cut again.
    assert_eq!(run_shard(&site, "2/2").cost.tiles, whole);
}

#[test]
fn a_part_that_a_mirror_missed_is_copied_to_it() {
    let site = site_with_three_photos();
    fs::rename(site.path("warehouse/mirror-1"), site.path("away")).unwrap();
    run_shard(&site, "1/2");
    fs::rename(site.path("away"), site.path("warehouse/mirror-1")).unwrap();
    run_shard(&site, "2/2");
    for mirror in ["warehouse/mirror-2/segments", "warehouse/mirror-3/segments"] {
        fs::remove_dir_all(site.path(mirror)).unwrap();
    }
    site.assert_is_fresh_load_of("all", Settings::default());
}

/// Writes a photo of a random scale within a few pixels of a corner that squares or tiles share.
fn scatter(site: &Site, name: &str, random: &mut fastrand::Rng) {
    site.photo(name, 0.0, random.u64(..));
    let pixel_m = [0.6, 1.0, 1.0, 2.5, 9.0][random.usize(..5)];
    let mut near = |edge_m: f64| {
        let side_before_edge = [0.0, 0.5, 1.0][random.usize(..3)];
        edge_m + SQUARE_M * f64::from(random.u8(..2)) + pixel_m * (random.f64() * 2.0 - 1.0 - 100.0 * side_before_edge)
    };
    let west = near(422_400.0);
    let south = near(4_508_800.0);
    let world_file = format!("{pixel_m} 0 0 -{pixel_m} {} {}", west + pixel_m / 2.0, south + 99.5 * pixel_m);
    fs::write(site.path(name).with_extension("pgw"), world_file).unwrap();
}

/// What may happen to the stored scenes, and to the load's files, while a load waits for its shards.
fn meddle(site: &Site, random: &mut fastrand::Rng) {
    let stored = format!("all/2021/stored-{}.png", random.u8(..3));
    let own = format!("all/2021/in/{}.png", random.u8(..6));
    let is_loaded = |name: &str| site.scenes().iter().any(|scene| scene.path == site.path(name));
    let toggled = match random.u8(..6) {
        0 | 1 => stored,
        2 => own,
        3 if !is_loaded(&own) => return scatter(site, &own, random),
        4 if !is_loaded(&own) => return drop(fs::remove_file(site.path(&own))),
        _ => return drop(site.warehouse.gc(Duration::from_secs(3600), || ()).unwrap()),
    };
    if is_loaded(&toggled) {
        site.withdraw(&toggled).unwrap();
        fs::remove_file(site.path(&toggled)).unwrap();
    } else {
        scatter(site, &toggled, random);
        site.load(&toggled);
    }
}

#[test]
fn random_shards_with_other_changes_between_them_give_the_tiles_of_one_load() {
    let rounds = std::env::var("TERRA_RACES").map_or(12, |rounds| rounds.parse().unwrap());
    for seed in 0..rounds {
        println!("seed {seed}");
        let mut random = fastrand::Rng::with_seed(seed);
        let site = Site::stacking();
        for name in ["stored-0", "stored-1", "in/corrected"] {
            scatter(&site, &format!("all/2021/{name}.png"), &mut random);
        }
        site.load("all");
        site.place("all/2021/in/corrected.png", SQUARE_EDGE_M - 30.0);
        for index in 0..5 {
            scatter(&site, &format!("all/2021/in/{index}.png"), &mut random);
        }

        let count = random.usize(2..5);
        let mut numbers: Vec<_> = (1..=count).collect();
        random.shuffle(&mut numbers);
        let last = numbers.pop().unwrap();
        for number in numbers {
            assert!(run_shard(&site, &format!("{number}/{count}")).waiting_for_shards.contains(&last));
            for _ in 0..random.u8(..3) {
                meddle(&site, &mut random);
            }
        }
        let summary = run_shard(&site, &format!("{last}/{count}"));
        assert!(summary.commit.is_some() && summary.rejects.is_empty(), "{summary:?}");
        site.assert_is_fresh_load_of("all", Settings::default());
    }
}
