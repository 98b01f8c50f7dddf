//! What a change costs as the warehouse grows, and a synthetic warehouse for the benchmarks.

use std::path::Path;
use std::time::Instant;

use terra_grid::{Bounds, Square};

use super::fixtures::*;
use crate::catalog::squares::Entry;
use crate::{Digest, SceneQuery, Tile, Warehouse};

/// Adds `side`² segments to the catalog and a scene for every tenth. Only those in the first `real` columns and rows
/// are written, with one tile each.
fn fill(warehouse: &Warehouse, side: u32, real: u32) {
    let change = warehouse.begin(|| ()).unwrap();
    change.set_theme(theme(false));
    for (x, y) in (0..side).flat_map(|x| (0..side).map(move |y| (x, y))) {
        let (square, number) = (Square { x: 1000 + x, y: 10_000 + y, ..square(10, 0) }, x * side + y);
        let square = Square { scale: terra_grid::Scale::new(7).unwrap(), ..square };
        if x < real && y < real {
            let tile = Tile { jpeg: vec![number as u8; 12_000].into(), ..Tile::default() };
            change.put_segment(&layer(), square, vec![(square.tile(0), tile)]).unwrap();
        } else {
            let entry =
                Entry { segment: Digest::of(&number.to_le_bytes()), bytes: 3 << 20, tiles: (0..=255).collect() };
            change.put_entry(&layer(), square, entry);
        }
        if number % 10 == 0 {
            let (west, south) = (-124.1 + f64::from(x) * 0.0045, 36.1 + f64::from(y) * 0.0036);
            change.put_scene(scene_at(1000 + number, Bounds { west, south, east: west + 0.005, north: south + 0.04 }));
        }
    }
    change.commit(report("load")).unwrap();
}

#[test]
fn a_load_into_a_warehouse_ten_times_as_large_takes_under_twice_the_steps() {
    let [small, large] = [60, 190].map(|side| {
        let machine = Machine::with_scenes([]);
        fill(&machine.open().unwrap(), side, 0);
        let before = machine.disk.calls();
        load(&machine.open().unwrap(), 1).unwrap();
        machine.disk.calls() - before
    });
    assert!(large < 2 * small, "{small} calls, then {large}");
}

/// `TERRA_SYNTHETIC=DIR cargo test --release -p terra-warehouse -- --ignored --nocapture`
#[test]
#[ignore = "a benchmark: it leaves a million segments and 100,000 scenes in the catalog at $TERRA_SYNTHETIC"]
fn a_million_segments() {
    let location = Path::new(&std::env::var_os("TERRA_SYNTHETIC").expect("TERRA_SYNTHETIC names a folder")).into();
    if Warehouse::open(&location).is_err() {
        fill(&Warehouse::create(&location, &[]).unwrap(), 1000, 40);
    }
    let time = |what: &str, work: &dyn Fn() -> usize| {
        let started = Instant::now();
        let count = work();
        println!("{what}: {count} in {:.1?}", started.elapsed());
        assert!(count > 0);
    };
    time("open, themes", &|| Warehouse::open(&location).unwrap().snapshot().themes().len());
    let warehouse = Warehouse::open(&location).unwrap();
    let search = |bounds: Option<&str>, limit| {
        let query = SceneQuery { bounds: bounds.map(|text| text.parse().unwrap()), limit, ..SceneQuery::default() };
        warehouse.snapshot().scenes(&query).unwrap().len()
    };
    time("scenes near a point", &|| search(Some("-122,37,-121.999,37.001"), None));
    time("a page of scenes in a county", &|| search(Some("-122.5,37,-122,37.5"), Some(100)));
    time("a page of scenes in the world", &|| search(Some("-180,-90,180,90"), Some(100)));
    time("all scenes", &|| search(None, None));
    time("one more scene, commits", &|| load(&warehouse, 1).unwrap().id.number as usize);
    time("undo, commits", &|| warehouse.undo(|| ()).unwrap().commit.number as usize);
}
