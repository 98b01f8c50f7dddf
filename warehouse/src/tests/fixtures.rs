//! A toy loader. Scene `n` has one tile in a square of its own, and one in a square that all scenes share.
//! Each even one keeps an original: a file of its own, and a sidecar that they all share.

use std::collections::BTreeSet;

use terra_grid::{Bounds, Kind, Layer, Scale, Square, TileKey};

use crate::{
    Action, Change, Committed, Digest, Original, OriginalFile, OriginalRole, Pieces, Report, Result, Scene, SceneId,
    SceneQuery, Snapshot, Theme, Tile, Warehouse,
};

/// Scenes by number. [`contents`] knows of those below this.
pub type SceneSet = BTreeSet<u8>;
const SCENE_COUNT: u8 = 8;

pub fn layer() -> Layer {
    Layer { theme: "photo".parse().unwrap(), vintage: "2021".parse().unwrap() }
}

pub fn theme() -> Theme {
    Theme { name: layer().theme, kind: Kind::Photo, private: false }
}

pub fn square(scale: u8, x: u32, y: u32) -> Square {
    Square::new(Scale::new(scale).unwrap(), "10N".parse().unwrap(), x, y).unwrap()
}

/// The scene's tile in the square that it has to itself.
pub fn own_key(scene: u8) -> TileKey {
    square(10, 170 + u32::from(scene), 1310).key(7).unwrap()
}

/// The scene's tile in the square that all share.
pub fn shared_key(scene: u8) -> TileKey {
    square(11, 88, 655).key(scene).unwrap()
}

/// Its first part repeats its key. Some tiles fit on a segment's leaf page, and some overflow it.
pub fn tile(key: TileKey) -> Tile {
    let first = format!("<{key}>").repeat(100 + key.x() as usize % 4 * 80);
    let second = if key.x().is_multiple_of(2) { Some("second".into()) } else { None };
    Tile::from_parts([Some(first.into()), second, Some("".into())])
}

/// Its `width` is its number.
pub fn scene_at(number: u32, bounds: Bounds) -> Scene {
    let rectangle = geo::Rect::new((bounds.west(), bounds.south()), (bounds.east(), bounds.north()));
    Scene {
        id: SceneId::of(&number.to_le_bytes()),
        layer: layer(),
        path: format!("/imagery/{number}.tif").into(),
        size: 1,
        modified_ns: 2,
        hash: format!("hash-{number}"),
        name: format!("{number}.tif"),
        footprint: rectangle.to_polygon().into(),
        bounds,
        zones: vec!["10N".parse().unwrap()],
        scale: Scale::new(10).unwrap(),
        resolution_m: 1.0,
        width: number,
        height: 200,
        captured: None,
        crs: "EPSG:32610".into(),
        datum_shift: None,
        attribution: None,
        tags: Default::default(),
        fields: Default::default(),
        data_outline: Default::default(),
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

/// The scenes lie in a row from west to east.
pub fn scene(number: u8) -> Scene {
    let west = -122.51 + f64::from(number) * 0.0364;
    scene_at(number.into(), Bounds::new(west, 37.8, west + 0.03, 37.95).unwrap())
}

/// Stages one tile, or its removal, and keeps the rest of its square.
pub fn set_tile(change: &Change, key: TileKey, tile: Option<Tile>) -> Result<()> {
    let mut tiles = change.segment_tiles(&layer(), key.square())?;
    tiles.retain(|(other, _)| *other != key);
    tiles.extend(tile.map(|tile| (key, tile)));
    change.put_segment(&layer(), key.square(), tiles)
}

/// The text of each file that the scene keeps.
fn kept_texts(number: u8) -> Vec<String> {
    if number.is_multiple_of(2) { vec![format!("picture {number}"), "sidecar".to_owned()] } else { Vec::new() }
}

/// Stores the files that the scene keeps, unless they are there, and stages the scene. A file's text serves as its hash.
fn put_scene_with_original(change: &Change, number: u8) -> Result<()> {
    let mut files = Vec::new();
    for text in kept_texts(number) {
        let size = text.len() as u64;
        if change.hold_original(&text)?.is_none() {
            let pieces = vec![change.put_piece(text.clone().into_bytes())?];
            change.finish_original(Digest::of(text.as_bytes()), text.clone(), Pieces { bytes: size, pieces });
        }
        files.push(OriginalFile {
            role: OriginalRole::Part,
            path: (&text).into(),
            size,
            hash: text,
            stamp: 0,
            modified_ns: 0,
        });
    }
    let original = (!files.is_empty()).then_some(Original { files, hidden_ground: None });
    change.put_scene(Scene { original, ..scene(number) });
    Ok(())
}

fn cut(change: &Change, number: u8) -> Result<()> {
    for key in [own_key(number), shared_key(number)] {
        set_tile(change, key, Some(tile(key)))?;
    }
    Ok(())
}

pub fn stage(change: &Change, number: u8) -> Result<()> {
    change.set_theme(theme());
    put_scene_with_original(change, number)?;
    cut(change, number)
}

pub fn load(warehouse: &Warehouse, number: u8) -> Result<Committed> {
    let change = warehouse.begin(|| ())?;
    stage(&change, number)?;
    change.commit(Report::new(Action::Load))
}

/// A load that checkpoints its cutting, and skips it if it can resume.
pub fn resumable_load(warehouse: &Warehouse, number: u8) -> Result<Committed> {
    let change = warehouse.begin(|| ())?;
    let originals_job = format!("originals {number}");
    change.resume_originals(&originals_job)?;
    put_scene_with_original(&change, number)?;
    change.checkpoint_originals(&originals_job)?;
    let job = format!("load {number}");
    if change.resume(&job)?.is_none() {
        cut(&change, number)?;
        change.checkpoint(&job, vec![number])?;
    }
    change.set_theme(theme());
    change.commit(Report::new(Action::Load))
}

pub fn withdraw(warehouse: &Warehouse, number: u8) -> Result<Committed> {
    let change = warehouse.begin(|| ())?;
    change.remove_scene(scene(number).id);
    set_tile(&change, own_key(number), None)?;
    set_tile(&change, shared_key(number), None)?;
    change.commit(Report::new(Action::Withdraw))
}

/// Makes `number` the only token.
pub fn set_token(warehouse: &Warehouse, number: u8) -> Result<Committed> {
    let change = warehouse.begin(|| ())?;
    change.attach_setting("tokens", number.to_string().into())?;
    change.commit(Report::new(Action::CreateToken))
}

pub fn token(snapshot: &Snapshot) -> Result<Option<u8>> {
    Ok(snapshot.setting("tokens")?.map(|text| str::from_utf8(&text).unwrap().parse().unwrap()))
}

/// The scenes of a snapshot, having checked that its tiles, originals and totals are exactly theirs.
pub fn contents(snapshot: &Snapshot) -> Result<SceneSet> {
    let scenes: SceneSet = snapshot.scenes(&SceneQuery::default())?.iter().map(|scene| scene.width as u8).collect();
    let layer = layer();
    for number in 0..SCENE_COUNT {
        for key in [own_key(number), shared_key(number)] {
            let expected = if scenes.contains(&number) { Some(tile(key)) } else { None };
            assert_eq!(snapshot.tile(&layer, key)?, expected, "tile {key}");
        }
    }
    assert_eq!(snapshot.themes().iter().map(|theme| theme.tiles).sum::<u64>(), 2 * scenes.len() as u64);
    check_originals(snapshot, &scenes)?;
    Ok(scenes)
}

fn check_originals(snapshot: &Snapshot, scenes: &SceneSet) -> Result<()> {
    let mut kept = BTreeSet::new();
    for scene in snapshot.scenes(&SceneQuery::default())? {
        for file in scene.original.iter().flat_map(|original| &original.files) {
            assert_eq!(snapshot.original_store().reader(file).read_start_of(0..file.size)?, file.hash);
            kept.insert(file.hash.clone());
        }
    }
    assert_eq!(kept, scenes.iter().flat_map(|&number| kept_texts(number)).collect());
    assert_eq!(snapshot.original_totals().files, kept.len() as u64);
    Ok(())
}

impl Warehouse {
    pub fn set_privacy(
        &self,
        theme: &terra_grid::ThemeName,
        privacy: crate::Privacy,
        on_wait: fn(),
    ) -> crate::Result<crate::ThemeUpdated> {
        self.update_theme(theme, &crate::ThemeUpdate { privacy: Some(privacy), ..Default::default() }, on_wait)
    }
}
