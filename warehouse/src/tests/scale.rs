//! What a change costs as the warehouse grows, and a synthetic warehouse for the benchmarks.

use std::path::Path;
use std::time::Instant;

use terra_grid::Bounds;

use super::fixtures::{layer, load, scene_at, square, theme};
use super::machine::Machine;
use crate::catalog::squares::SegmentEntry;
use crate::{Action, Digest, Report, SceneQuery, Tile, Warehouse};

/// Adds `side`² segments to the catalog, and a scene for every tenth. Only those in the first `written_side` columns
/// and rows have a file, with one tile in it.
fn fill(warehouse: &Warehouse, side: u32, written_side: u32) {
    let change = warehouse.begin(|| ()).unwrap();
    change.set_theme(theme());
    for number in 0..side * side {
        let x = number / side;
        let y = number % side;
        let square = square(7, 1000 + x, 10_000 + y);
        if x < written_side && y < written_side {
            let tile = Tile::from_parts([Some(vec![number as u8; 12_000].into())]);
            change.put_segment(&layer(), square, vec![(square.key(0).unwrap(), tile)]).unwrap();
        } else {
            let segment = Digest::of(&number.to_le_bytes());
            let entry = SegmentEntry { segment, bytes: 3 << 20, tiles: (0..=u8::MAX).collect() };
            change.stage_square(&layer(), square, Some(entry));
        }
        if number % 10 == 0 {
            let west = -124.1 + f64::from(x) * 0.0045;
            let south = 36.1 + f64::from(y) * 0.0036;
            change.put_scene(scene_at(1000 + number, Bounds::new(west, south, west + 0.005, south + 0.04).unwrap()));
        }
    }
    change.commit(Report::new(Action::Load)).unwrap();
}

fn disk_calls_of_a_load(side: u32) -> usize {
    let machine = Machine::with_scenes([]);
    fill(&machine.open().unwrap(), side, 0);
    let before = machine.disk.calls();
    machine.load(1).unwrap();
    machine.disk.calls() - before
}

#[test]
fn a_load_into_a_warehouse_ten_times_as_large_takes_under_twice_the_steps() {
    let small = disk_calls_of_a_load(60);
    let large = disk_calls_of_a_load(190);
    assert!(large < 2 * small, "{small} calls, then {large}");
}

/// Prints how long `work` takes, and the count that it returns.
fn time(what: &str, work: impl FnOnce() -> usize) {
    let started = Instant::now();
    let count = work();
    println!("{what}: {count} in {:.1?}", started.elapsed());
    assert!(count > 0);
}

/// `TERRA_SYNTHETIC=DIR cargo test --release --workspace --lib a_million_segments -- --ignored --nocapture`
#[test]
#[ignore = "a benchmark: it leaves a million segments and 100,000 scenes in the catalog at $TERRA_SYNTHETIC"]
fn a_million_segments() {
    let location = Path::new(&std::env::var_os("TERRA_SYNTHETIC").expect("TERRA_SYNTHETIC names a folder")).into();
    if Warehouse::open(&location).is_err() {
        fill(&Warehouse::create(&location, &[]).unwrap(), 1000, 40);
    }
    time("open, themes", || Warehouse::open(&location).unwrap().snapshot().themes().len());
    let warehouse = Warehouse::open(&location).unwrap();
    let search = |bounds: Option<&str>, limit| {
        let query = SceneQuery { bounds: bounds.map(|text| text.parse().unwrap()), limit, ..SceneQuery::default() };
        warehouse.snapshot().scenes(&query).unwrap().len()
    };
    time("scenes near a point", || search(Some("-122,37,-121.999,37.001"), None));
    time("a page of scenes in a county", || search(Some("-122.5,37,-122,37.5"), Some(100)));
    time("a page of scenes in the world", || search(Some("-180,-90,180,90"), Some(100)));
    time("all scenes", || search(None, None));
    time("one more scene, commits", || load(&warehouse, 1).unwrap().id.number as usize);
    time("undo, commits", || warehouse.undo(|| ()).unwrap().commit.number as usize);
}
