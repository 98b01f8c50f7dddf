//! A toy loader. Scene `n` has one tile in a square of its own, and one in a square that all scenes share.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use terra_grid::{Bounds, Kind, Layer, Scale, Square, TileKey};

use super::simulated_disk::{Fault, SimulatedDisk};
use crate::layout::Folder;
use crate::{Change, Committed, Report, Result, Scene, SceneId, SceneQuery, Snapshot, Theme, Tile, Warehouse};

pub type Scenes = BTreeSet<u8>;

pub fn layer() -> Layer {
    Layer { theme: "photo".parse().unwrap(), vintage: "2021".parse().unwrap() }
}

pub fn theme(private: bool) -> Theme {
    Theme { name: layer().theme, kind: Kind::Photo, private }
}

pub fn square(scale: u8, x: u32) -> Square {
    Square { scale: Scale::new(scale).unwrap(), zone: "10N".parse().unwrap(), x, y: 1310 >> (scale - 10) }
}

pub fn shared_square() -> Square {
    square(11, 88)
}

pub fn keys(scene: u8) -> [TileKey; 2] {
    [square(10, 170 + u32::from(scene)).tile(7), shared_square().tile(scene)]
}

pub fn tile(key: TileKey) -> Tile {
    let jpeg = format!("<{key}>").repeat(100 + key.x as usize % 4 * 80);
    Tile {
        jpeg: jpeg.into(),
        mask: key.x.is_multiple_of(2).then(|| "mask".into()),
        native: Some("".into()),
        ..Tile::default()
    }
}

pub fn scene_at(number: u32, bounds: Bounds) -> Scene {
    let rectangle = geo::Rect::new((bounds.west, bounds.south), (bounds.east, bounds.north));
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
        recipe: Default::default(),
    }
}

pub fn scene(number: u8) -> Scene {
    let west = -122.51 + f64::from(number) * 0.0364;
    scene_at(number.into(), Bounds { west, south: 37.8, east: west + 0.03, north: 37.95 })
}

pub fn report(action: &str) -> Report {
    Report { action: action.into(), ..Report::default() }
}

/// Stages the tiles of a scene, or their removal.
pub fn cut(change: &Change, number: u8, present: bool) -> Result<()> {
    for key in keys(number) {
        let mut tiles = change.segment_tiles(&layer(), key.square())?;
        tiles.retain(|(other, _)| *other != key);
        tiles.extend(present.then(|| (key, tile(key))));
        change.put_segment(&layer(), key.square(), tiles)?;
    }
    Ok(())
}

pub fn stage(change: &Change, number: u8) -> Result<()> {
    change.set_theme(theme(false));
    change.put_scene(scene(number));
    cut(change, number, true)
}

pub fn load(warehouse: &Warehouse, number: u8) -> Result<Committed> {
    let change = warehouse.begin(|| ())?;
    stage(&change, number)?;
    change.commit(report("load"))
}

/// A load that checkpoints its cutting, and skips it if it can resume.
pub fn resumable_load(warehouse: &Warehouse, number: u8) -> Result<Committed> {
    let (change, job) = (warehouse.begin(|| ())?, format!("load {number}"));
    if change.resume(&job)?.is_none() {
        cut(&change, number, true)?;
        change.checkpoint(&job, vec![number])?;
    }
    change.set_theme(theme(false));
    change.put_scene(scene(number));
    change.commit(report("load"))
}

pub fn withdraw(warehouse: &Warehouse, number: u8) -> Result<Committed> {
    let change = warehouse.begin(|| ())?;
    change.remove_scene(scene(number).id);
    cut(&change, number, false)?;
    change.commit(report("withdraw"))
}

/// The scenes of a snapshot, having checked that its tiles and totals are exactly theirs.
pub fn contents(snapshot: &Snapshot) -> Result<Scenes> {
    let scenes: Scenes = snapshot.scenes(&SceneQuery::default())?.iter().map(|scene| scene.width as u8).collect();
    for number in 0..8 {
        for key in keys(number) {
            assert_eq!(snapshot.tile(&layer(), key)?, scenes.contains(&number).then(|| tile(key)), "tile {key}");
        }
    }
    assert_eq!(snapshot.themes().iter().map(|theme| theme.tiles).sum::<u64>(), 2 * scenes.len() as u64);
    Ok(scenes)
}

/// A warehouse on a simulated disk. Each `open` is a new process.
pub struct Machine {
    pub disk: SimulatedDisk,
}

impl Machine {
    pub fn with_scenes(scenes: impl IntoIterator<Item = u8>) -> Self {
        let machine = Self { disk: SimulatedDisk::new() };
        machine.folder("/warehouse").create(&[]).unwrap();
        for scene in scenes {
            load(&machine.open().unwrap(), scene).unwrap();
        }
        machine
    }

    pub fn fork(&self) -> Self {
        Self { disk: self.disk.fork() }
    }

    pub fn folder(&self, root: &str) -> Folder {
        Folder { disk: Arc::new(self.disk.clone()), root: root.into() }
    }

    pub fn open(&self) -> Result<Warehouse> {
        Warehouse::open_folder(self.folder("/warehouse"))
    }

    pub fn contents(&self) -> Result<Scenes> {
        contents(&self.open()?.snapshot())
    }

    /// Gives these mirrors a fault, and cures the others.
    pub fn fail(&self, mirrors: impl IntoIterator<Item = usize>, fault: Fault) {
        self.disk.set_faults(mirrors.into_iter().map(|number| (mirror(number), fault)).collect());
    }

    pub fn cure(&self) {
        self.disk.set_faults(Vec::new());
    }

    /// Checks that each mirror alone holds exactly these scenes.
    pub fn assert_each_mirror_holds(&self, scenes: &Scenes) {
        for alone in 1..=3 {
            self.fail((1..=3).filter(|&other| other != alone), Fault::Absent);
            assert_eq!(&self.contents().unwrap(), scenes, "mirror {alone}");
        }
        self.cure();
    }
}

pub fn mirror(number: usize) -> PathBuf {
    format!("/warehouse/mirror-{number}").into()
}
