//! Which stored tiles make a view, and in what order. This reads the catalog but no tile.

use std::cmp::Reverse;
use std::hash::Hash;

use terra_grid::{Bounds, Crs, Extent, Scale, Transform, Zone};
use terra_raster::Rect;
use terra_warehouse::{Snapshot, VintageSummary};
use xxhash_rust::xxh3::Xxh3Default;

use super::level::{Level, REACH_PIXELS};
use super::tile_source::TileSource;
use super::zone_plan::{Cell, Piece, cells, grow, zone_plan};
use super::zone_raster::{LayerPixels, PixelFilter, ZoneRaster};
use crate::{Result, Selection, View};

/// A pixel of the pyramid overhangs its scene by up to its own size, and a little more is kept to spare.
const OVERHANG_PIXELS: f64 = 1.5;
/// The warp asks for this much more than it uses.
const WARP_MARGIN_PIXELS: f64 = 1.0;

/// One vintage at one level, in one piece of the view.
struct Stratum<'a> {
    pixels: LayerPixels,
    level: Level,
    piece: &'a Piece,
}

/// The zone rasters that may show in a view, the top one first. `vintages` has the top one first too.
pub fn stack(selection: &Selection, vintages: &[&VintageSummary], view: &View) -> Result<Vec<ZoneRaster>> {
    let cells: Vec<Cell> = cells(view)?.collect();
    stack_in_cells(selection, vintages, view, &cells)
}

/// The zones in which any of the vintages has imagery, in order.
pub fn loaded_zones(vintages: &[&VintageSummary]) -> Vec<Zone> {
    let mut zones: Vec<Zone> = vintages.iter().flat_map(|vintage| &vintage.zones).map(|summary| summary.zone).collect();
    zones.sort_unstable();
    zones.dedup();
    zones
}

/// As [`stack`], for a caller that already has the view's cells.
pub fn stack_in_cells(
    selection: &Selection,
    vintages: &[&VintageSummary],
    view: &View,
    cells: &[Cell],
) -> Result<Vec<ZoneRaster>> {
    let summaries = vintages.iter().flat_map(|vintage| &vintage.zones);
    let coarsest = summaries.flat_map(|summary| summary.native_scales.iter().copied()).max().unwrap_or(Scale::FINEST);
    let pieces = zone_plan(cells, &loaded_zones(vintages), coarsest);

    let mut strata = Vec::new();
    for piece in &pieces {
        for vintage in vintages {
            add_strata(&mut strata, selection, vintage, piece);
        }
    }
    // Zones come last in the order, so that where two meet, neither one's old or coarse imagery covers the other's.
    // The view's own zone is first among them, because its pixels need no resampling.
    strata.sort_by_key(|stratum| {
        let zone = stratum.piece.zone;
        let is_other_zone = view.crs.zone() != Some(zone);
        (Reverse(stratum.pixels.layer.vintage), stratum.level, is_other_zone, zone)
    });

    // Vintages that follow each other at one level of one piece share a zone raster, and so are warped together.
    let mut rasters = Vec::new();
    for run in strata.chunk_by(|a, b| a.level == b.level && std::ptr::eq(a.piece, b.piece)) {
        let Stratum { level, piece, .. } = run[0];
        rasters.push(ZoneRaster {
            zone: piece.zone,
            level,
            layers: run.iter().map(|stratum| stratum.pixels.clone()).collect(),
            window: window(piece, level)?,
            target: piece.rect,
        });
    }
    Ok(rasters)
}

/// Adds the levels of one vintage that may show in a piece.
///
/// The base level is the piece's own, or the vintage's finest if that is coarser. Its pyramid holds every scene that
/// is at least as fine. Each coarser scene is stored only from its own scale upward, so it is read there and enlarged.
fn add_strata<'a>(strata: &mut Vec<Stratum<'a>>, selection: &Selection, vintage: &VintageSummary, piece: &'a Piece) {
    let Some(summary) = vintage.zones.iter().find(|summary| summary.zone == piece.zone) else { return };
    let native_levels = summary.native_scales.iter().copied().map(Level::from);
    let Some(finest) = native_levels.clone().min() else { return };
    let base = piece.level.max(finest);
    for level in native_levels.filter(|level| *level > base).chain([base]) {
        let near = grow(&piece.degrees, (REACH_PIXELS + OVERHANG_PIXELS) * level.metres_per_pixel());
        if Bounds::wrapping(&near).intersects(&summary.bounds) {
            let filter = if level == base { PixelFilter::All } else { PixelFilter::Native };
            let pixels = LayerPixels { layer: selection.layer(vintage.vintage), filter };
            strata.push(Stratum { pixels, level, piece });
        }
    }
}

/// The pixels of a level that a piece can depend on.
fn window(piece: &Piece, level: Level) -> Result<Rect> {
    let Extent { min_x: west, min_y: south, max_x: east, max_y: north } = piece.degrees;
    // A parallel bows most at the central meridian, and a meridian at the equator.
    let lons = [west, piece.zone.central_meridian().clamp(west, east), east];
    let lats = [south, 0f64.clamp(south, north), north].map(|lat| lat.clamp(-90.0, 90.0));
    let mut points: [[f64; 2]; 9] = std::array::from_fn(|index| [lons[index % 3], lats[index / 3]]);
    Transform::between(&Crs::wgs84(), &piece.zone.into())?.apply(&mut points);

    let pixel_m = level.metres_per_pixel();
    let Some(pixels) = Extent::around(points.map(|[easting, northing]| [easting / pixel_m, -northing / pixel_m]))
    else {
        return Ok(Rect::sized(0, 0));
    };
    let pixels = pixels.grown(REACH_PIXELS + WARP_MARGIN_PIXELS);
    let x = pixels.min_x.floor();
    let y = pixels.min_y.floor();
    Ok(Rect::new(x as i64, y as i64, (pixels.max_x.ceil() - x) as u32, (pixels.max_y.ceil() - y) as u32))
}

/// A key that changes whenever the view's pixels do, and that loads elsewhere leave alone. `None` if the view surely
/// has no imagery. It reads no tile.
pub fn content_key(snapshot: &Snapshot, selection: &Selection, view: &View) -> Result<Option<u128>> {
    let mut hasher = Xxh3Default::new();
    let edges = [view.extent.min_x, view.extent.min_y, view.extent.max_x, view.extent.max_y];
    (&view.crs, edges.map(f64::to_bits), view.width, view.height).hash(&mut hasher);
    for input in selection.inputs() {
        let mut tiles = 0usize;
        for raster in stack(&input, &input.vintages(snapshot)?, view)? {
            for stored in raster.stored_tiles(TileSource::of(&input, snapshot)) {
                (stored?, raster.level).hash(&mut hasher);
                tiles += 1;
            }
        }
        if tiles == 0 {
            return Ok(None);
        }
        // This marks where one side of a difference ends.
        tiles.hash(&mut hasher);
    }
    Ok(Some(hasher.digest128()))
}
