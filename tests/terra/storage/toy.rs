//! Changes made through the library. Scene `n` has a tile in a square of its own, and one in a square that all share.

use terra_grid::{Bounds, Kind, Layer, Scale, Square, TileKey};
use terra_warehouse::{
    Action, Change, Committed, Location, Report, Scene, SceneId, SceneQuery, Snapshot, Theme, Tile, Warehouse,
};

/// [`scenes_of`] checks the tiles of the scenes below this number.
pub const SCENE_COUNT: u8 = 16;

pub fn layer() -> Layer {
    Layer { theme: "photo".parse().unwrap(), vintage: "2021".parse().unwrap() }
}

pub fn theme(private: bool) -> Theme {
    Theme { name: layer().theme, kind: Kind::Photo, private }
}

/// A square in one row at scale 10.
pub fn square(x: u32) -> Square {
    Square::new(Scale::new(10).unwrap(), "10N".parse().unwrap(), x, 1310).unwrap()
}

/// The scene's tile in the square that it has to itself.
pub fn own_key(scene: u8) -> TileKey {
    square(170 + u32::from(scene)).key(7).unwrap()
}

/// The scene's tile in the square that all share.
pub fn shared_key(scene: u8) -> TileKey {
    Square::new(Scale::new(11).unwrap(), "10N".parse().unwrap(), 88, 655).unwrap().key(scene).unwrap()
}

/// A server takes it for a full tile, whose JPEG repeats its key.
pub fn tile(key: TileKey) -> Tile {
    Tile::from_parts([Some(format!("<{key}>").repeat(700).into()), None, Some("".into())])
}

/// Its `width` is its number.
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
        bounds: Bounds::new(-122.6, 37.8, -122.0, 38.0).unwrap(),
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
        data_outline: terra_warehouse::DataOutline::Footprint,
        condition: Default::default(),
        original: None,
        rank: 0,
        placed: Default::default(),
        frame_centre: None,
        measure: None,
        seam: None,
        record: Default::default(),
    }
}

pub fn begin(location: &Location) -> Change {
    Warehouse::open_or_create(location).unwrap().begin(|| ()).unwrap()
}

pub fn stage(change: &Change, number: u8) {
    change.set_theme(theme(false));
    change.put_scene(scene(number));
    for key in [own_key(number), shared_key(number)] {
        let mut tiles = change.segment_tiles(&layer(), key.square()).unwrap();
        tiles.push((key, tile(key)));
        change.put_segment(&layer(), key.square(), tiles).unwrap();
    }
}

pub fn load(location: &Location, number: u8) -> Committed {
    load_together(location, [number])
}

/// Loads several scenes in one change.
pub fn load_together(location: &Location, numbers: impl IntoIterator<Item = u8>) -> Committed {
    let change = begin(location);
    for number in numbers {
        stage(&change, number);
    }
    change.commit(Report::new(Action::Load)).unwrap()
}

/// The scenes of a snapshot, having checked that its tiles are exactly theirs.
pub fn scenes_of(snapshot: &Snapshot) -> Vec<u8> {
    let records = snapshot.scenes(&SceneQuery::default()).unwrap();
    let mut scenes: Vec<_> = records.iter().map(|scene| scene.width as u8).collect();
    scenes.sort_unstable();
    for number in 0..SCENE_COUNT {
        for key in [own_key(number), shared_key(number)] {
            let expected = if scenes.contains(&number) { Some(tile(key)) } else { None };
            assert_eq!(snapshot.tile(&layer(), key).unwrap(), expected, "{key}");
        }
    }
    scenes
}

pub fn scenes_at(location: &Location) -> Vec<u8> {
    scenes_of(&Warehouse::open(location).unwrap().snapshot())
}
