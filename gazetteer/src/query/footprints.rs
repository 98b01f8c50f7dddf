//! Whether a theme has a scene over a point, quickly enough to ask of every candidate in a search.
//!
//! The world is cut into cells of a quarter of a degree. The footprints in a cell are fetched from the catalog when a
//! point first falls in it, and kept. A cell with too many scenes is only marked as crowded, and the point is looked
//! for in a smaller cell. So neither the size of a theme nor its density slows a search.
//!
//! A scene that was stored with no outline of its data may be transparent at the point, so its tile is asked too.

use std::{collections::HashMap, sync::Arc};

use geo::{Intersects, MultiPolygon, Point};
use parking_lot::RwLock;
use terra_grid::{Bounds, Extent, Layer, Scale, ThemeName};
use terra_tile::TilePixel;
use terra_warehouse::{Scene, SceneQuery, Snapshot, ThemeSummary};

use crate::error::Error;

/// The smallest cells, about 50 m across, take any number of scenes.
const MAX_CELLS_PER_DEGREE: u16 = 2048;
/// The sizes of cell, largest first.
const CELLS_PER_DEGREE: [u16; 4] = [4, 32, 256, MAX_CELLS_PER_DEGREE];
/// A cell with this many scenes is crowded: testing them all for each point would be slow.
const CROWDED_CELL_SCENES: usize = 64;
/// At this many cells the cache is emptied, which bounds its memory.
const MAX_CACHED_CELLS: usize = 20_000;
/// A point on 180° or at the North Pole is put in the cell before it, since there is none after.
const MAX_CELL_LON: f64 = 179.9999;
const MAX_CELL_LAT: f64 = 89.9999;

/// The scene footprints of one theme in one commit.
pub struct Footprints {
    theme: ThemeName,
    bounds: Bounds,
    /// One box for each zone with imagery: far tighter than `bounds` when the theme's sites are far apart.
    zone_bounds: Vec<Bounds>,
    cells: RwLock<HashMap<GridCell, CellContents>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct GridCell {
    per_degree: u16,
    /// From the prime meridian and the equator.
    column: i32,
    row: i32,
}

#[derive(Clone)]
enum CellContents {
    Scenes(Arc<[SceneFootprint]>),
    Crowded,
}

struct SceneFootprint {
    bounds: Bounds,
    outline: MultiPolygon,
    /// Where its own pixels are stored, if the outline is only its footprint.
    tiles_to_ask: Option<(Layer, Scale)>,
}

/// How sure an answer has to be.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Evidence {
    /// No tile is read.
    OutlinesAlone,
    TilesIfNeeded,
}

impl Footprints {
    pub fn new(summary: &ThemeSummary) -> Self {
        let mut bounds_by_zone = HashMap::new();
        for zone in summary.vintages.iter().flat_map(|vintage| &vintage.zones) {
            bounds_by_zone
                .entry(zone.zone)
                .and_modify(|bounds: &mut Bounds| *bounds = bounds.union(&zone.bounds))
                .or_insert(zone.bounds);
        }
        Self {
            theme: summary.theme.name.clone(),
            bounds: summary.bounds,
            zone_bounds: bounds_by_zone.into_values().collect(),
            cells: RwLock::default(),
        }
    }

    pub(super) fn theme(&self) -> &ThemeName {
        &self.theme
    }

    pub(super) fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// False only if the theme has no imagery in the box.
    pub(super) fn may_touch(&self, bounds: &Bounds) -> bool {
        self.zone_bounds.iter().any(|zone| zone.intersects(bounds))
    }

    pub(super) fn covers(&self, snapshot: &Snapshot, point: [f64; 2], evidence: Evidence) -> Result<bool, Error> {
        let [lon, lat] = point;
        if !self.bounds.contains(lon, lat) || !self.zone_bounds.iter().any(|zone| zone.contains(lon, lat)) {
            return Ok(false);
        }
        for per_degree in CELLS_PER_DEGREE {
            if let CellContents::Scenes(scenes) = self.contents(snapshot, GridCell::at(point, per_degree))? {
                for scene in scenes.iter().filter(|scene| scene.contains(point)) {
                    if evidence == Evidence::OutlinesAlone || scene.has_data_at(point, snapshot)? {
                        return Ok(true);
                    }
                }
                return Ok(false);
            }
        }
        unreachable!("the smallest cells are never crowded")
    }

    fn contents(&self, snapshot: &Snapshot, cell: GridCell) -> Result<CellContents, terra_warehouse::Error> {
        if let Some(contents) = self.cells.read().get(&cell) {
            return Ok(contents.clone());
        }
        let contents = self.fetch(snapshot, cell)?;
        let mut cells = self.cells.write();
        if cells.len() >= MAX_CACHED_CELLS {
            cells.clear();
        }
        cells.insert(cell, contents.clone());
        Ok(contents)
    }

    fn fetch(&self, snapshot: &Snapshot, cell: GridCell) -> Result<CellContents, terra_warehouse::Error> {
        let limit = if cell.per_degree == MAX_CELLS_PER_DEGREE { None } else { Some(CROWDED_CELL_SCENES) };
        let themes = vec![self.theme.clone()];
        let scenes =
            snapshot.scenes(&SceneQuery { themes, bounds: Some(cell.bounds()), limit, ..SceneQuery::default() })?;
        if limit == Some(scenes.len()) {
            return Ok(CellContents::Crowded);
        }
        Ok(CellContents::Scenes(scenes.iter().map(SceneFootprint::of).collect()))
    }
}

impl GridCell {
    fn at([lon, lat]: [f64; 2], per_degree: u16) -> Self {
        let index = |degrees: f64| (degrees * f64::from(per_degree)).floor() as i32;
        Self { per_degree, column: index(lon.min(MAX_CELL_LON)), row: index(lat.min(MAX_CELL_LAT)) }
    }

    fn bounds(self) -> Bounds {
        let degrees = |index: i32| f64::from(index) / f64::from(self.per_degree);
        Bounds::wrapping(&Extent {
            min_x: degrees(self.column),
            min_y: degrees(self.row),
            max_x: degrees(self.column + 1),
            max_y: degrees(self.row + 1),
        })
    }
}

impl SceneFootprint {
    fn of(scene: &Scene) -> Self {
        let tiles_to_ask = scene.data_outline.is_unknown().then(|| (scene.layer.clone(), scene.scale));
        Self { bounds: scene.bounds, outline: scene.imagery().clone(), tiles_to_ask }
    }

    /// For a point that it contains.
    fn has_data_at(&self, point: [f64; 2], snapshot: &Snapshot) -> Result<bool, Error> {
        let Some((layer, scale)) = &self.tiles_to_ask else { return Ok(true) };
        let Some(pixel) = TilePixel::at(point, *scale)? else { return Ok(false) };
        let Some(tile) = snapshot.tile(layer, pixel.key)? else { return Ok(false) };
        Ok(pixel.has_native_data(&tile)?)
    }

    fn contains(&self, [lon, lat]: [f64; 2]) -> bool {
        self.bounds.contains(lon, lat) && self.outline.intersects(&Point::new(lon, lat))
    }
}
