//! A zone's tiles at one level, read as one endless raster.
//!
//! A sheet's columns count from easting zero and its rows downward from northing zero, so rows in use are negative.

use terra_grid::{Layer, TILE_PIXELS, TileKey, Zone};
use terra_raster::{Pixel, Raster, Rect};
use terra_warehouse::{Snapshot, TileId};

use crate::survey::{Level, REACH_PIXELS};
use crate::{Result, zone_edge};

/// One vintage's part in a sheet.
#[derive(Clone, Debug)]
pub struct Source {
    pub layer: Layer,
    /// Leaves out the pixels that are only a finer scene's pyramid, which would be a blocky fringe if enlarged.
    pub native_only: bool,
}

#[derive(Debug)]
pub struct Sheet {
    pub zone: Zone,
    pub level: Level,
    /// The top one first. They are composited tile by tile, so that the warp runs once for all of them.
    pub sources: Vec<Source>,
    /// The sheet's pixels that the view can depend on.
    pub window: Rect,
    /// The view's pixels that the sheet can show in.
    pub target: Rect,
}

/// All that decides what a stored tile decodes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Decoding {
    tile: TileId,
    pub native_only: bool,
    pub halvings: u8,
}

impl Sheet {
    /// Whether the `next` sheet is more of the same imagery, rather than something older or coarser below it.
    pub fn is_beside(&self, next: &Self) -> bool {
        let layers = self.sources.last().zip(next.sources.first());
        self.level == next.level && layers.is_some_and(|(ours, theirs)| ours.layer == theirs.layer)
    }

    fn tile_pixels(&self) -> u32 {
        TILE_PIXELS >> self.level.halvings
    }

    /// The tiles that meet `window`, each with where it lies.
    pub fn tiles(&self, window: Rect) -> impl Iterator<Item = (TileKey, Rect)> {
        let side = self.tile_pixels();
        window.cells(side, side).filter_map(move |(column, row)| {
            let (x, y) = (column.try_into().ok()?, (-1 - row).try_into().ok()?);
            let place = Rect::new(column * i64::from(side), row * i64::from(side), side, side);
            Some((TileKey { scale: self.level.scale, zone: self.zone, x, y }, place))
        })
    }

    pub fn decoding(&self, snapshot: &Snapshot, source: &Source, key: TileKey) -> Result<Option<Decoding>> {
        let (native_only, halvings) = (source.native_only, self.level.halvings);
        Ok(snapshot.tile_id(&source.layer, key)?.map(|tile| Decoding { tile, native_only, halvings }))
    }

    /// The stored tiles in the sheet's window.
    pub fn stored<'a>(&'a self, snapshot: &'a Snapshot) -> impl Iterator<Item = Result<(TileKey, Decoding)>> + 'a {
        self.sources.iter().flat_map(move |source| {
            self.tiles(self.window).filter_map(move |(key, _)| {
                self.decoding(snapshot, source, key).map(|found| Some((key, found?))).transpose()
            })
        })
    }

    /// Empties what lies in other zones, because a tile that straddles the edge lacks the scenes wholly beyond it.
    /// A margin stays, so that samples on this side of the edge have all their neighbours.
    pub fn cut_to_zone<P: Pixel>(&self, raster: &mut Raster<P>, window: Rect) {
        let pixel_m = self.level.metres_per_pixel();
        let kept = |row: u32| {
            let northing_m = -((window.y + i64::from(row)) as f64 + 0.5) * pixel_m;
            let eastings = zone_edge::eastings(self.zone, northing_m, REACH_PIXELS * pixel_m);
            let column =
                |easting_m: f64| ((easting_m / pixel_m).round() as i64 - window.x).clamp(0, window.width.into());
            column(eastings.start) as usize..column(eastings.end) as usize
        };
        // A zone is convex, so a window whose first and last rows are inside it is wholly inside.
        if [0, window.height - 1].into_iter().any(|row| kept(row).len() < window.width as usize) {
            for row in 0..window.height {
                let (kept, pixels) = (kept(row), raster.row_mut(row));
                pixels[..kept.start].fill(P::zeroed());
                pixels[kept.end..].fill(P::zeroed());
            }
        }
    }
}
