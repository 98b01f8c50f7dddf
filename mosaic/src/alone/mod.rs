//! One scene by itself, with the parts that other scenes hide.
//!
//! It has a pyramid of its own, which is made as it is asked for and never stored. A stored tile that no other scene is
//! near serves as it is. Any other is cut from the scene's source, or reduced from its four children.

mod cutter;

use std::sync::{Arc, OnceLock};

use terra_grid::{Bounds, Crs, Extent, Kind, TileKey, Transform, Zone};
use terra_raster::Rgba;
use terra_tile::{NativeCoverage, TileBuffer};
use terra_warehouse::{Scene, SceneQuery, Snapshot, ThemeSummary, Tile, VintageSummary, ZoneSummary};
use xxhash_rust::xxh3::xxh3_128;

pub use self::cutter::{SceneCutter, SceneTiles, SourceError};
use crate::{Cancellation, Error, Result};

/// A scene can affect pixels this far beyond its footprint.
const MARGIN_PIXELS: f64 = 4.0;
/// A larger tile may reach so far out of its zone that its box in degrees means nothing.
const MAX_BOXED_TILE_M: f64 = 250_000.0;

pub struct SceneAlone {
    pub scene: Scene,
    /// As if its vintage held nothing else.
    pub(crate) summary: VintageSummary,
    kind: Kind,
    /// Its vintage does hold nothing else, so the stored tiles are its own.
    pub(crate) is_whole_vintage: bool,
    tiles: Arc<SceneTiles>,
    /// Looked for once, so that one picture is not drawn in two ways.
    source: OnceLock<SourceState>,
}

#[derive(Clone, Copy)]
struct SourceState {
    is_there: bool,
    /// Changes whenever what is cut for the scene would.
    digest: u128,
}

impl SceneAlone {
    pub(crate) fn new(scene: Scene, theme: &ThemeSummary, tiles: &Arc<SceneTiles>) -> Self {
        let vintage = scene.layer.vintage;
        let in_zone = |&zone: &Zone| {
            let bounds = scene.bounds.intersection(&zone.bounds()).unwrap_or(scene.bounds);
            ZoneSummary { zone, bounds, native_scales: vec![scene.scale] }
        };
        let summary = VintageSummary {
            vintage,
            tiles: 0,
            scenes: 1,
            bounds: scene.bounds,
            attributions: scene.attribution.iter().cloned().collect(),
            measure: scene.measure.clone(),
            zones: scene.zones.iter().map(in_zone).collect(),
        };
        let is_whole_vintage = theme.vintages.iter().any(|stored| stored.vintage == vintage && stored.scenes == 1);
        let kind = theme.theme.kind;
        Self { scene, summary, kind, is_whole_vintage, tiles: Arc::clone(tiles), source: OnceLock::new() }
    }

    /// False if other scenes may hide some of it and its source has gone. Only its stored part is drawn then.
    pub(crate) fn is_whole(&self, snapshot: &Snapshot) -> Result<bool> {
        Ok(!self.has_neighbour_in(self.scene.bounds, snapshot)? || self.source(snapshot)?.is_there)
    }

    /// With the stored tile at a key, this decides its own tile there. `None` if they are always the same.
    pub(crate) fn digest(&self, snapshot: &Snapshot) -> Result<Option<u128>> {
        Ok(if self.is_whole_vintage { None } else { Some(self.source(snapshot)?.digest) })
    }

    fn source(&self, snapshot: &Snapshot) -> Result<SourceState> {
        if let Some(source) = self.source.get() {
            return Ok(*source);
        }
        let is_there = self.tiles.cutter.has_source(snapshot, &self.scene).map_err(Error::Source)?;
        let Scene { id, hash, record, .. } = &self.scene;
        let identity = serde_json::to_vec(&(id, hash, record, is_there)).map_err(std::io::Error::from)?;
        Ok(*self.source.get_or_init(|| SourceState { is_there, digest: xxh3_128(&identity) }))
    }

    pub(crate) fn tile(&self, snapshot: &Snapshot, key: TileKey, cancellation: &Cancellation) -> Result<Option<Tile>> {
        let layer = &self.scene.layer;
        if self.is_whole_vintage {
            return Ok(snapshot.tile(layer, key)?);
        }
        cancellation.check()?;
        let Some(stored) = snapshot.tile_id(layer, key)? else { return Ok(None) };
        match box_round(key)? {
            Some(bounds) if !bounds.intersects(&self.scene.bounds) => return Ok(None),
            Some(bounds) if !self.has_neighbour_in(bounds, snapshot)? => return Ok(snapshot.tile(layer, key)?),
            _ => {}
        }
        let source = self.source(snapshot)?;
        self.tiles.cached((source.digest, stored), || {
            let Some(buffer) = self.draw(snapshot, key, source, cancellation)? else { return Ok(None) };
            Ok(Some(terra_tile::encode(&buffer, self.kind, &NativeCoverage::Everywhere, None)?))
        })
    }

    fn draw(
        &self,
        snapshot: &Snapshot,
        key: TileKey,
        source: SourceState,
        cancellation: &Cancellation,
    ) -> Result<Option<TileBuffer>> {
        let cutter = &self.tiles.cutter;
        // A bilinear sample of every second pixel takes in them all, for a quarter of the work. Relief is shaded at its
        // native scale, as its stored tiles are.
        let can_skip_a_scale = source.is_there && self.kind != Kind::Relief;
        match key.scale().get().checked_sub(self.scene.scale.get()) {
            None => Ok(None),
            Some(0) if !source.is_there => cutter.stored_part(snapshot, &self.scene, key).map_err(Error::Source),
            Some(0) => cutter.cut(snapshot, &self.scene, key).map_err(Error::Source),
            Some(1) if can_skip_a_scale => cutter.cut(snapshot, &self.scene, key).map_err(Error::Source),
            Some(_) => self.reduce_children(snapshot, key, cancellation),
        }
    }

    fn reduce_children(
        &self,
        snapshot: &Snapshot,
        key: TileKey,
        cancellation: &Cancellation,
    ) -> Result<Option<TileBuffer>> {
        let mut halves: [Option<TileBuffer>; 4] = Default::default();
        for (half, child) in halves.iter_mut().zip(key.children().into_iter().flatten()) {
            if let Some(tile) = self.tile(snapshot, child, cancellation)?
                && let Some(picture) = terra_tile::decode::<Rgba>(&tile)?
            {
                *half = Some(TileBuffer { picture, numbers: terra_tile::decode_numbers(&tile)? }.halve());
            }
        }
        Ok(TileBuffer::join(halves.each_ref().map(Option::as_ref)))
    }

    /// Whether the box of another scene of its vintage meets these bounds.
    fn has_neighbour_in(&self, bounds: Bounds, snapshot: &Snapshot) -> Result<bool> {
        let query = SceneQuery { limit: Some(2), ..SceneQuery::in_layer(&self.scene.layer, Some(bounds)) };
        Ok(snapshot.candidates(&query)?.iter().any(|id| *id != self.scene.id))
    }
}

/// Holds every scene that may show in a tile.
fn box_round(key: TileKey) -> Result<Option<Bounds>> {
    if key.scale().tile_metres() > MAX_BOXED_TILE_M {
        return Ok(None);
    }
    let zone = key.zone();
    let mut outline = key.extent().grown(MARGIN_PIXELS * key.scale().metres_per_pixel()).outline(4);
    Transform::between(&zone.into(), &Crs::wgs84())?.apply(&mut outline);
    let meridian = zone.central_meridian();
    let unwrap = |[lon, lat]: [f64; 2]| [meridian + terra_grid::geodesy::wrap_longitude(lon - meridian), lat];
    Ok(Extent::around(outline.into_iter().map(unwrap)).map(|degrees| Bounds::wrapping(&degrees)))
}
