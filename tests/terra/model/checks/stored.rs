//! Checks that the stored scenes are the model's, and that their tiles are a fresh load's.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail, ensure};
use terra_grid::{TILE_PIXELS, TileKey};
use terra_raster::Picture;
use terra_warehouse::{Location, SceneQuery, Tile, Warehouse};

use super::fresh::{FreshLoads, Tiles};
use super::pixels::{differing_patch, stray_patch};
use crate::harness::Terra;
use crate::model::ground::Area;
use crate::model::record::{Fidelity, REACH_M, Record, Scene};
use crate::model::tally::Tally;

/// Coarser tiles blend the scenes too much to trace a pixel to one.
const MAX_TRACED_PIXEL_M: f64 = 2.0;

#[derive(Default)]
pub struct StoredTiles {
    fresh_loads: FreshLoads,
    /// By layer, as they were last read. `None` once a step has been entitled to change them.
    unchanged: Option<BTreeMap<String, Tiles>>,
}

impl StoredTiles {
    pub fn expect_change(&mut self) {
        self.unchanged = None;
    }

    pub fn check(&mut self, terra: &Terra, record: &Record, tally: &mut Tally) -> Result<()> {
        check_catalog(terra, record)?;
        let mut stored: BTreeMap<String, Tiles> = BTreeMap::new();
        for ((layer, key), tile) in terra.tiles() {
            stored.entry(layer.to_string()).or_default().insert(key, tile);
        }
        if let Some(before) = &self.unchanged {
            ensure!(*before == stored, "tiles have changed, in a step that should have changed none");
            tally.tiles_unchanged += stored.values().map(BTreeMap::len).sum::<usize>();
            return Ok(());
        }

        let layers: BTreeSet<String> = record.layers().iter().map(ToString::to_string).collect();
        if let Some(layer) = stored.keys().find(|layer| !layers.contains(*layer)) {
            bail!("{layer} has tiles, and no scene");
        }
        for layer in record.layers() {
            let scenes = record.in_layer(layer);
            let fresh = self.fresh_loads.of(&scenes);
            let tiles = stored.get(&layer.to_string()).cloned().unwrap_or_default();
            for key in tiles.keys().chain(fresh.keys()).collect::<BTreeSet<_>>() {
                if let Err(fault) = check_tile(*key, tiles.get(key), fresh.get(key), &scenes, tally) {
                    bail!("tile {key} of {layer} {fault}");
                }
            }
        }
        self.unchanged = Some(stored);
        Ok(())
    }
}

fn check_catalog(terra: &Terra, record: &Record) -> Result<()> {
    let folder = terra.path("").canonicalize()?;
    let snapshot = Warehouse::open(&Location::from(terra.path("warehouse").as_path()))?.snapshot();
    let mut stored = Vec::new();
    for scene in snapshot.scenes(&SceneQuery::default())? {
        stored.push(format!("{} {}", scene.layer, scene.path.strip_prefix(&folder)?.display()));
    }
    let mut expected: Vec<_> = record.scenes.iter().map(|scene| format!("{} {}", scene.layer, scene.path)).collect();
    stored.sort();
    expected.sort();
    let extra: Vec<_> = stored.iter().filter(|scene| !expected.contains(scene)).collect();
    let missing: Vec<_> = expected.iter().filter(|scene| !stored.contains(scene)).collect();
    ensure!(stored == expected, "the catalog has {} scenes, with {extra:?} and without {missing:?}", stored.len());
    Ok(())
}

fn check_tile(
    key: TileKey,
    tile: Option<&Tile>,
    fresh: Option<&Tile>,
    scenes: &[&Scene],
    tally: &mut Tally,
) -> Result<()> {
    if tile == fresh {
        tally.tiles_identical += 1;
        return Ok(());
    }
    let area = Area::of_tile(key);
    let pixel_m = key.scale().metres_per_pixel();
    let reach_of = |scene: &Scene| scene.source.area().grown(REACH_M + pixel_m);
    let may_differ = |scene: &&Scene| scene.fidelity != Fidelity::Exact && reach_of(scene).meets(area);
    let picture = decode(tile)?;
    let holed = scenes.iter().filter(|scene| scene.fidelity == Fidelity::Holed);
    let holes: Vec<Area> = holed.map(|scene| reach_of(scene)).collect();

    if let Some(place) = differing_patch(&picture, &decode(fresh)?, area, &holes) {
        bail!("does not show what a fresh load does at {place:?}");
    }
    ensure!(scenes.iter().any(may_differ), "does not have the bytes of a fresh load");
    if let Some(place) = stray_patch(&picture, area, scenes).filter(|_| pixel_m <= MAX_TRACED_PIXEL_M) {
        bail!("shows none of its scenes at {place:?}");
    }
    tally.tiles_alike += 1;
    Ok(())
}

fn decode(tile: Option<&Tile>) -> Result<Picture> {
    let picture = tile.map(terra_tile::decode).transpose()?.flatten();
    Ok(picture.unwrap_or_else(|| Picture::empty(TILE_PIXELS, TILE_PIXELS)))
}
