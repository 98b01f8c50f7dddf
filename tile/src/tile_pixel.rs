//! The stored pixel that lies at a point, and whether a scene was drawn on it.

use terra_grid::{Crs, Scale, TILE_PIXELS, TileKey, Transform, Zone};
use terra_raster::Error;
use terra_warehouse::Tile;

use crate::parts::{NativeCoverage, decode_mask};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TilePixel {
    pub key: TileKey,
    /// Counted row by row from the tile's north-west corner.
    index: usize,
}

impl TilePixel {
    /// `None` beyond UTM.
    pub fn at([lon, lat]: [f64; 2], scale: Scale) -> Result<Option<Self>, terra_grid::Error> {
        let Some(zone) = Zone::at(lon, lat) else { return Ok(None) };
        let mut points = [[lon, lat]];
        Transform::between(&Crs::wgs84(), &zone.into())?.apply(&mut points);
        let [[easting, northing]] = points;
        let Some(key) = TileKey::at(scale, zone, easting, northing) else { return Ok(None) };

        let side = TILE_PIXELS as usize;
        let whole_pixels = |metres: f64| ((metres / scale.metres_per_pixel()) as usize).min(side - 1);
        let column = whole_pixels(easting - key.extent().min_x);
        let row = whole_pixels(key.extent().max_y - northing);
        Ok(Some(Self { key, index: row * side + column }))
    }

    /// Whether any scene that is native to the tile's scale has data there. `tile` is the one at `self.key`.
    pub fn has_native_data(self, tile: &Tile) -> Result<bool, Error> {
        let mask = match NativeCoverage::of(tile)? {
            NativeCoverage::Nowhere => return Ok(false),
            NativeCoverage::Masked(mask) => Some(mask),
            NativeCoverage::Everywhere => decode_mask(tile)?,
        };
        Ok(mask.is_none_or(|mask| mask.has(self.index)))
    }
}
