//! The outline of a scene's data: what it follows, and what it must not depend on.

use std::fs;
use std::num::NonZeroUsize;

use geo::{Contains, Point};
use terra_grid::{Crs, Transform};
use terra_raster::{Picture, Rgba, png};
use terra_warehouse::{DataOutline, Scene};

use super::planner::load_until;
use super::site::{Site, actions, dated};
use crate::{CollarMode, Config, LoadOptions, Monitor, Progress, SceneAction, Settings};

const SIDE: u32 = 600;
/// The north-west corner of what [`Site::place`] places, in zone 12N.
const CORNER_M: [f64; 2] = [420_000.0, 4_510_000.0];

/// All but a corner and a hole, each of which one line of pixels crosses.
fn has_data(x: u32, y: u32) -> bool {
    let is_in_corner = x + y < 300;
    let is_in_hole = (300..500).contains(&x) && (300..500).contains(&y);
    !is_in_corner && !is_in_hole || x == 20 || x == 480
}

fn write_photo(site: &Site, name: &str, has_data: impl Fn(u32, u32) -> bool) {
    let pixel = |x, y| if has_data(x, y) { Rgba::of(90, 120, (60 + x / 9) as u8) } else { Rgba::EMPTY };
    fs::write(site.path(name), png::encode(&Picture::from_fn(SIDE, SIDE, pixel)).unwrap()).unwrap();
    fs::write(site.path(name).with_extension("prj"), "EPSG:32612").unwrap();
    site.place(name, 0.0);
}

fn holds(scene: &Scene, column: u32, row: u32) -> bool {
    let [west, north] = CORNER_M;
    let mut points = [[west + f64::from(column) + 0.5, north - f64::from(row) - 0.5]];
    Transform::between(&Crs::parse("EPSG:32612").unwrap(), &Crs::wgs84()).unwrap().apply(&mut points);
    scene.imagery().contains(&Point::from(points[0]))
}

fn outline_when_loaded_alone() -> DataOutline {
    let site = Site::new();
    write_photo(&site, "a.png", has_data);
    site.load_with("a.png", dated("2021"));
    site.scenes().remove(0).data_outline
}

#[test]
fn an_outline_follows_transparency_and_a_mask_alike_and_keeps_every_line() {
    let site = Site::new();
    write_photo(&site, "masked.png", |_, _| true);
    let mask = Picture::from_fn(SIDE, SIDE, |x, y| if has_data(x, y) { Rgba::WHITE } else { Rgba::BLACK });
    fs::write(site.path("masked.png.msk"), png::encode_opaque(&mask).unwrap()).unwrap();
    site.load_with("masked.png", dated("2021"));
    let scene = site.scenes().remove(0);

    assert_eq!(scene.data_outline, outline_when_loaded_alone());
    assert!(!holds(&scene, 100, 100) && !holds(&scene, 400, 400));
    for (x, y) in (0..SIDE).step_by(10).flat_map(|x| (0..SIDE).step_by(13).map(move |y| (x, y))) {
        assert!(!has_data(x, y) || holds(&scene, x, y), "column {x}, row {y}");
    }
}

#[test]
fn an_outline_is_the_same_beneath_other_scenes_in_any_order_on_any_threads() {
    let expected = outline_when_loaded_alone();
    for (loads, threads) in [(&["in"][..], 1), (&["in"], 4), (&["in/z.png", "in/a.png"], 2), (&["in/a.png", "in"], 2)] {
        let site = Site::with_config(&Config { threads: NonZeroUsize::new(threads).unwrap(), ..Config::default() });
        write_photo(&site, "in/a.png", has_data);
        write_photo(&site, "in/z.png", |_, _| true);
        for path in loads {
            // With no search for a collar, nothing is decoded to inspect it.
            site.load_with(path, Settings { collar: Some(CollarMode::Keep), ..dated("2021") });
        }
        let outlines: Vec<_> = site.scenes().into_iter().map(|scene| scene.data_outline).collect();
        assert_eq!(outlines, [expected.clone(), DataOutline::Footprint], "{loads:?} on {threads} threads");
    }
}

#[test]
fn an_outline_survives_a_move_and_follows_a_new_version() {
    let site = Site::new();
    write_photo(&site, "old/a.png", has_data);
    site.load_with("old", dated("2021"));
    site.rename("old/a.png", "new/a.png");
    assert_eq!(actions(&site.load("new")), [SceneAction::Relinked]);
    assert_eq!(site.scenes()[0].data_outline, outline_when_loaded_alone());

    write_photo(&site, "new/a.png", |_, _| true);
    site.load_with("new", dated("2021"));
    assert_eq!(site.scenes()[0].data_outline, DataOutline::Footprint);
}

#[test]
fn an_outline_stays_within_a_cutline() {
    let site = Site::new();
    write_photo(&site, "a.png", has_data);
    site.load_with("a.png", site.western_half());
    let scene = site.scenes().remove(0);
    assert!(holds(&scene, 20, 100));
    assert!(!holds(&scene, 45, 100) && !holds(&scene, 20, 250));
}

#[test]
fn an_outline_is_the_same_from_shards_and_after_an_interruption() {
    let [plain, sharded, resumed] = [(); 3].map(|()| {
        let site = Site::new();
        write_photo(&site, "a.png", has_data);
        // Across the edge of a segment's square, so that two shards each have a part.
        site.place("a.png", 2100.0);
        site
    });
    plain.load("a.png");
    for shard in ["2/2", "1/2"] {
        let options = LoadOptions { shard: shard.parse().ok(), ..LoadOptions::default() };
        sharded.try_load("a.png", &options, &Monitor::default()).unwrap();
    }
    load_until(&resumed, "a.png", |progress| matches!(progress, Progress::Cutting { .. })).unwrap_err();
    resumed.load("a.png");

    let [plain, sharded, resumed] = [plain, sharded, resumed].map(|site| site.scenes().remove(0).data_outline);
    assert!(matches!(plain, DataOutline::Within(_)));
    assert_eq!([&sharded, &resumed], [&plain; 2]);
}
