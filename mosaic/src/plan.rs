//! Which stored tiles make a view, and in what order. Planning reads the catalog but no tile.

use std::cmp::Reverse;
use std::hash::Hash;

use terra_grid::{Bounds, Crs, Extent, Scale, Transform, Zone};
use terra_raster::Rect;
use terra_warehouse::{Snapshot, VintageSummary};
use xxhash_rust::xxh3::Xxh3Default;

use crate::sheet::{Sheet, Source};
use crate::survey::{Level, Piece, REACH_PIXELS, grow, survey};
use crate::{Result, Selection, View};

/// The sheets that may show in a view, the top one first. `vintages` has the top one first too.
pub fn plan(selection: &Selection, vintages: &[&VintageSummary], view: &View) -> Result<Vec<Sheet>> {
    let loaded = || vintages.iter().flat_map(|vintage| &vintage.zones);
    let mut zones: Vec<Zone> = loaded().map(|summary| summary.zone).collect();
    zones.sort_unstable();
    zones.dedup();
    let coarsest = loaded().flat_map(|summary| summary.native_scales.iter().copied()).max().unwrap_or(Scale::FINEST);
    let pieces = survey(view, &zones, coarsest)?;

    let mut strata = Vec::new();
    for (index, piece) in pieces.iter().enumerate() {
        for vintage in vintages {
            let Some(summary) = vintage.zones.iter().find(|summary| summary.zone == piece.zone) else { continue };
            let natives = summary.native_scales.iter().copied().map(Level::from);
            let Some(finest) = natives.clone().min() else { continue };
            // One level holds every scene that is at least as fine. Each coarser scene is at its own scale only.
            let base = piece.level.max(finest);
            for level in natives.filter(|level| *level > base).chain([base]) {
                // A pixel of the pyramid overhangs its scene by up to its own size.
                let near = grow(&piece.degrees, (REACH_PIXELS + 1.5) * level.metres_per_pixel());
                if Bounds::wrapping(&near).intersects(&summary.bounds) {
                    let source = Source { layer: selection.layer(vintage.vintage), native_only: level > base };
                    strata.push((source, level, index));
                }
            }
        }
    }
    // Zones come last in the order, so that where two meet, neither one's old or coarse imagery covers the other's.
    let own_zone = view.crs.zone();
    strata.sort_by_key(|(source, level, index)| {
        let zone = pieces[*index].zone;
        (Reverse(source.layer.vintage), *level, Some(zone) != own_zone, zone)
    });

    let sheet = |run: &[(Source, Level, usize)]| {
        let (level, piece) = (run[0].1, &pieces[run[0].2]);
        let sources = run.iter().map(|(source, ..)| source.clone()).collect();
        Ok(Sheet { zone: piece.zone, level, sources, window: window(piece, level)?, target: piece.rect })
    };
    strata.chunk_by(|a, b| (a.1, a.2) == (b.1, b.2)).map(sheet).collect()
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
    let pixels = Extent::around(points.map(|[easting, northing]| [easting / pixel_m, -northing / pixel_m]));
    Ok(pixels.map_or(Rect::sized(0, 0), |pixels| {
        // The warp asks for a little more than it uses.
        let pixels = pixels.grown(REACH_PIXELS + 1.0);
        let (x, y) = (pixels.min_x.floor(), pixels.min_y.floor());
        Rect::new(x as i64, y as i64, (pixels.max_x.ceil() - x) as u32, (pixels.max_y.ceil() - y) as u32)
    }))
}

/// A key that changes whenever the view's pixels do, and that loads elsewhere leave alone. `None` if the view surely
/// has no imagery. It reads no tile.
pub fn content_key(snapshot: &Snapshot, selection: &Selection, view: &View) -> Result<Option<u128>> {
    let mut hasher = Xxh3Default::new();
    let edges = [view.extent.min_x, view.extent.min_y, view.extent.max_x, view.extent.max_y];
    (&view.crs, edges.map(f64::to_bits), view.width, view.height).hash(&mut hasher);
    let mut is_blank = true;
    for sheet in plan(selection, &selection.vintages(snapshot)?, view)? {
        for stored in sheet.stored(snapshot) {
            (stored?, sheet.level).hash(&mut hasher);
            is_blank = false;
        }
    }
    Ok((!is_blank).then(|| hasher.digest128()))
}
