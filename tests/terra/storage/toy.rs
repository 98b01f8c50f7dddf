//! Changes made through the library. Scene `n` has a tile in a square of its own, and one in a square that all share.

use terra_grid::{Bounds, Kind, Layer, Scale, Square, TileKey};
use terra_warehouse::{
    Change, Committed, Location, Report, Scene, SceneId, SceneQuery, Snapshot, Theme, Tile, Warehouse,
};

pub fn layer() -> Layer {
    Layer { theme: "photo".parse().unwrap(), vintage: "2021".parse().unwrap() }
}

pub fn theme(private: bool) -> Theme {
    Theme { name: layer().theme, kind: Kind::Photo, private }
}

pub fn square(scale: u8, x: u32) -> Square {
    Square { scale: Scale::new(scale).unwrap(), zone: "10N".parse().unwrap(), x, y: 1310 >> (scale - 10) }
}

pub fn keys(scene: u8) -> [TileKey; 2] {
    [square(10, 170 + u32::from(scene)).tile(7), square(11, 88).tile(scene)]
}

pub fn tile(key: TileKey) -> Tile {
    Tile { jpeg: format!("<{key}>").repeat(700).into(), native: Some("".into()), ..Tile::default() }
}

pub fn scene(number: u8) -> Scene {
    Scene {
        id: SceneId::of(&[number]),
        layer: layer(),
        path: format!("/imagery/{number}.tif").into(),
        size: 1,
        modified_ns: 2,
        hash: number.to_string(),
        name: format!("{number}.tif"),
        footprint: geo::MultiPolygon::new(Vec::new()),
        bounds: Bounds { west: -122.6, south: 37.8, east: -122.0, north: 38.0 },
        zones: vec!["10N".parse().unwrap()],
        scale: Scale::new(10).unwrap(),
        resolution_m: 1.0,
        width: number.into(),
        height: 200,
        captured: None,
        crs: "EPSG:32610".into(),
        datum_shift: None,
        attribution: None,
        tags: Default::default(),
        fields: Default::default(),
        recipe: Default::default(),
    }
}

pub fn report(action: &str) -> Report {
    Report { action: action.into(), ..Report::default() }
}

pub fn begin(location: &Location) -> Change {
    Warehouse::open_or_create(location).unwrap().begin(|| ()).unwrap()
}

pub fn stage(change: &Change, number: u8) {
    change.set_theme(theme(false));
    change.put_scene(scene(number));
    for key in keys(number) {
        let mut tiles = change.segment_tiles(&layer(), key.square()).unwrap();
        tiles.push((key, tile(key)));
        change.put_segment(&layer(), key.square(), tiles).unwrap();
    }
}

pub fn load(location: &Location, number: u8) -> Committed {
    let change = begin(location);
    stage(&change, number);
    change.commit(report("load")).unwrap()
}

/// The scenes of a snapshot, having checked that its tiles are exactly theirs.
pub fn scenes_of(snapshot: &Snapshot) -> Vec<u8> {
    let mut scenes: Vec<_> =
        snapshot.scenes(&SceneQuery::default()).unwrap().iter().map(|one| one.width as u8).collect();
    scenes.sort_unstable();
    for (number, key) in (0..16).flat_map(|number| keys(number).map(|key| (number, key))) {
        assert_eq!(snapshot.tile(&layer(), key).unwrap(), scenes.contains(&number).then(|| tile(key)), "{key}");
    }
    scenes
}

pub fn scenes_at(location: &Location) -> Vec<u8> {
    scenes_of(&Warehouse::open(location).unwrap().snapshot())
}
