//! The scene indexes and the summaries, against a plain search of a list.

use std::os::unix::ffi::OsStrExt;

use fastrand::Rng;
use terra_grid::{Bounds, Extent, Scale, Vintage, Zone};

use super::fixtures::*;
use crate::{Scene, SceneQuery, Snapshot, Theme};

fn random_bounds(rng: &mut Rng) -> Bounds {
    // Around a county, and around 180°; from a drone's frame to a continent.
    let (size, centre) = (10f64.powf(rng.f64() * 5.0 - 3.5), if rng.bool() { -122.0 } else { 179.5 });
    let (min_x, min_y) = (centre + rng.f64() * 2.0 - 1.0, 37.0 + rng.f64() * 2.0);
    Bounds::wrapping(&Extent { min_x, min_y, max_x: min_x + size, max_y: min_y + size * rng.f64() })
}

fn random_date(rng: &mut Rng) -> Vintage {
    ["2020", "2021", "2021-06", "2021-06-14", "2021-07-01", "2022"][rng.usize(..6)].parse().unwrap()
}

fn random_scene(rng: &mut Rng, number: u32) -> Scene {
    let mut scene = scene_at(number, random_bounds(rng));
    scene.layer.theme = ["photo", "photo-2"][rng.usize(..2)].parse().unwrap();
    scene.layer.vintage = ["undated", "2021", "2021-06"][rng.usize(..3)].parse().unwrap();
    scene.zones = Zone::touching(&scene.bounds).collect();
    scene.scale = Scale::new(rng.u8(8..12)).unwrap();
    scene.captured = rng.bool().then(|| random_date(rng));
    scene.tags.insert("client".into(), rng.u8(..4).to_string());
    scene.attribution = rng.bool().then(|| format!("Agency {}", rng.u8(..200)));
    scene
}

fn matches(query: &SceneQuery, scene: &Scene) -> bool {
    let date = scene.captured.unwrap_or(scene.layer.vintage);
    let days = date.first_day().zip(date.last_day());
    (query.themes.is_empty() || query.themes.contains(&scene.layer.theme))
        && query.vintage.is_none_or(|vintage| vintage == scene.layer.vintage)
        && query.bounds.is_none_or(|bounds| bounds.intersects(&scene.bounds))
        && query.from.is_none_or(|from| days.is_some_and(|(_, last)| last >= from.first_day().unwrap()))
        && query.to.is_none_or(|to| days.is_some_and(|(first, _)| first <= to.last_day().unwrap()))
        && query.tag.as_ref().is_none_or(|(name, value)| scene.tags[name] == *value)
}

fn paged(snapshot: &Snapshot, mut query: SceneQuery) -> Vec<Scene> {
    let mut scenes = Vec::new();
    loop {
        let page = snapshot.scenes(&query).unwrap();
        assert!(page.len() <= query.limit.unwrap_or(usize::MAX));
        let Some(last) = page.last() else { return scenes };
        query.after = Some(last.id);
        scenes.extend(page);
    }
}

#[test]
fn queries_and_summaries_agree_with_a_list_through_additions_changes_and_removals() {
    let (mut rng, warehouse) = (Rng::with_seed(4), Machine::with_scenes([]).open().unwrap());
    let mut list = std::collections::BTreeMap::new();
    for round in 0..4 {
        let change = warehouse.begin(|| ()).unwrap();
        for _ in 0..300 {
            let number = if round == 1 { rng.u32(600..900_000) } else { rng.u32(..600) };
            let scene = random_scene(&mut rng, number);
            if round > 1 && rng.bool() {
                change.remove_scene(scene.id);
                list.remove(&scene.id);
            } else {
                change.set_theme(Theme { name: scene.layer.theme.clone(), ..theme(false) });
                list.insert(scene.id, scene.clone());
                change.put_scene(scene);
            }
        }
        change.commit(report("load")).unwrap();

        let snapshot = warehouse.snapshot();
        for _ in 0..60 {
            let query = SceneQuery {
                themes: Vec::from_iter(rng.bool().then(|| layer().theme)),
                vintage: (rng.u8(..4) == 0).then(|| layer().vintage),
                bounds: (rng.u8(..4) > 0).then(|| random_bounds(&mut rng)),
                from: (rng.u8(..4) == 0).then(|| random_date(&mut rng)),
                to: (rng.u8(..4) == 0).then(|| random_date(&mut rng)),
                tag: (rng.u8(..4) == 0).then(|| ("client".into(), "1".into())),
                limit: rng.bool().then(|| rng.usize(20..100)),
                ..SceneQuery::default()
            };
            let expected = list.values().filter(|scene| matches(&query, scene));
            assert!(paged(&snapshot, query.clone()).iter().eq(expected.clone()), "{query:?}");
            assert!(snapshot.scan(query.clone()).map(Result::unwrap).eq(expected.cloned()), "{query:?}");
        }
        for theme in snapshot.themes() {
            let scenes: Vec<_> = list.values().filter(|scene| scene.layer.theme == theme.theme.name).collect();
            let credits: std::collections::BTreeSet<_> = scenes.iter().flat_map(|one| &one.attribution).collect();
            assert!(theme.attributions.iter().eq(credits));
            assert!(theme.vintages.is_sorted_by_key(|summary| summary.vintage));
            for summary in &theme.vintages {
                let scenes: Vec<_> = scenes.iter().filter(|scene| scene.layer.vintage == summary.vintage).collect();
                assert_eq!(summary.scenes, scenes.len() as u64);
                let layer = &scenes[0].layer;
                assert!(snapshot.footprints(layer).unwrap().iter().eq(scenes.iter().map(|scene| &scene.footprint)));
                let shares = snapshot.shares(layer).unwrap().into_iter().map(|(id, share)| (id, share.bounds));
                assert!(shares.eq(scenes.iter().map(|scene| (scene.id, scene.bounds))));
                for scene in scenes {
                    assert_eq!(summary.bounds.union(&scene.bounds), summary.bounds);
                    let zone = summary.zones.iter().find(|summary| summary.zone == scene.zones[0]).unwrap();
                    assert!(zone.native_scales.contains(&scene.scale) && zone.bounds.intersects(&scene.bounds));
                }
            }
        }
    }
}

#[test]
fn a_moved_scene_is_found_at_its_new_path_only_whatever_its_bytes() {
    let warehouse = Machine::with_scenes([0, 1]).open().unwrap();
    let moved = Scene { path: std::ffi::OsStr::from_bytes(b"/caf\xe9/0.tif").into(), ..scene(0) };
    let change = warehouse.begin(|| ()).unwrap();
    change.put_scene(moved.clone());
    change.commit(report("load")).unwrap();

    let snapshot = warehouse.snapshot();
    assert_eq!(snapshot.scenes_at_path(&scene(0).path).unwrap(), []);
    assert_eq!(snapshot.scenes_at_path(&moved.path).unwrap(), snapshot.scenes_with_hash("hash-0").unwrap());
    assert_eq!(snapshot.scenes_at_path(&moved.path).unwrap(), [moved]);
    assert_eq!(snapshot.themes()[0].vintages[0].scenes, 2);
}
