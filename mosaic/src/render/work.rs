//! Estimates what drawing a view will cost, from the catalog's summaries alone. It reads nothing from storage.
//!
//! The count of pixels says little: a small picture of the whole world crosses 120 zones, and costs more than a large
//! one of a town. So each step of the drawing is counted, in units of reading and decoding one stored tile.

use terra_grid::TILE_PIXELS;
use terra_warehouse::Snapshot;

use super::stack::{loaded_zones, stack_in_cells};
use super::zone_plan::{Cell, cells};
use super::zone_raster::ZoneRaster;
use crate::{Result, SceneAlone, Selection, View};

// How many of each step take as long as one stored tile, which is about 0.2 ms.
const PLANNED_CELLS_PER_TILE: f64 = 50.0;
const ZONE_CHECKS_PER_TILE: f64 = 2_000.0;
const CATALOG_LOOKUPS_PER_TILE: f64 = 50.0;
const WARP_CELLS_PER_TILE: f64 = 20.0;
const DRAWN_PIXELS_PER_TILE: f64 = 40_000.0;
const SCANNED_PIXELS_PER_TILE: f64 = 400_000.0;

/// The larger a pixel is on the ground, the more the Earth curves across a few of them, and the smaller the cells that
/// the warp must transform. At this size, each pixel is a cell.
const ONE_WARP_CELL_PIXEL_M: f64 = 2_000_000.0;
/// Vintages at one key are decoded only until they leave no gap, so on average no more than this many are.
const MAX_DECODED_VINTAGES: f64 = 2.0;

/// Opening a scene's file, which may be remote, or have to be decoded from its start.
const OPENING_TILES: f64 = 250.0;
/// A scene much larger than a film frame overlaps others only along its edges, and its stored tiles serve for the rest.
const MAX_CUTTING_TILES: f64 = 2_000.0;

/// The cost of a drawing, as the number of stored tiles that could be read and decoded in the same time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Work {
    pub tiles: u64,
}

impl Work {
    /// The work of drawing `layers` in `view`, if no layer hides another. `None` if that is more than `limit`.
    ///
    /// Counting stops at the limit, so the estimate itself never costs much more than that.
    pub fn within(limit: Self, snapshot: &Snapshot, layers: &[&Selection], view: &View) -> Result<Option<Self>> {
        let max_tiles = limit.tiles as f64;
        let max_cells = (max_tiles * PLANNED_CELLS_PER_TILE) as usize;
        let cells: Vec<Cell> = cells(view)?.take(max_cells.saturating_add(1)).collect();

        let mut tiles = view.rect().area() as f64 / DRAWN_PIXELS_PER_TILE;
        for selection in layers.iter().flat_map(|layer| layer.inputs()) {
            let vintages = selection.vintages(snapshot)?;
            tiles += planning_tiles(cells.len(), loaded_zones(&vintages).len());
            if tiles > max_tiles {
                return Ok(None);
            }
            for raster in stack_in_cells(&selection, &vintages, view, &cells)? {
                tiles += reading_tiles(&raster) + painting_tiles(&raster, view);
                tiles += selection.alone().map_or(0.0, |alone| cutting_tiles(&raster, alone));
            }
        }
        Ok(if tiles > max_tiles { None } else { Some(Self { tiles: tiles.ceil() as u64 }) })
    }
}

/// Finding the ground under each cell of the view, and the zones that are near it.
fn planning_tiles(cells: usize, zones: usize) -> f64 {
    let cells = cells as f64;
    cells / PLANNED_CELLS_PER_TILE + cells * zones as f64 / ZONE_CHECKS_PER_TILE
}

/// Looking up each vintage's tiles in the raster's window, and decoding those that show.
fn reading_tiles(raster: &ZoneRaster) -> f64 {
    let side = f64::from(TILE_PIXELS >> raster.level.halvings);
    let columns = f64::from(raster.window.width) / side + 1.0;
    let rows = f64::from(raster.window.height) / side + 1.0;
    let vintages = raster.layers.len() as f64;
    let per_key = vintages / CATALOG_LOOKUPS_PER_TILE + vintages.min(MAX_DECODED_VINTAGES);
    columns * rows * per_key
}

/// Cutting what lies under the raster's window from a scene's source.
fn cutting_tiles(raster: &ZoneRaster, alone: &SceneAlone) -> f64 {
    if alone.is_whole_vintage {
        return 0.0;
    }
    let scene = &alone.scene;
    let reduction = raster.level.metres_per_pixel() / scene.scale.metres_per_pixel();
    let under_window = raster.window.area() as f64 * reduction.powi(2);
    let in_scene = f64::from(scene.width) * f64::from(scene.height);
    (OPENING_TILES + under_window.min(in_scene) / DRAWN_PIXELS_PER_TILE).min(MAX_CUTTING_TILES)
}

/// Warping the raster onto its part of the view, and then looking over the whole view for gaps.
fn painting_tiles(raster: &ZoneRaster, view: &View) -> f64 {
    let [across, down] = view.pixel();
    let pixel_m = across.max(down) * view.crs.metres_per_unit();
    let pixels = raster.target.area() as f64;
    let warp_cells = pixels * (pixel_m / ONE_WARP_CELL_PIXEL_M).min(1.0);
    let warping = pixels / DRAWN_PIXELS_PER_TILE + warp_cells / WARP_CELLS_PER_TILE;
    warping + view.rect().area() as f64 / SCANNED_PIXELS_PER_TILE
}
