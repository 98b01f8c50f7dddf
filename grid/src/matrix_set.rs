//! Tile matrix sets, as OGC defines them: Web Mercator's, one for each UTM zone, and those made to fit an area.

use crate::web_mercator::{self, HALF_WORLD_M};
use crate::{Bounds, Crs, DatumGrids, Error, Extent, Scale, TILE_PIXELS, TileKey, TileMatrix, Transform, Zone};

/// The finest level that clients are offered, or may ask for by name.
const MAX_NAMED_LEVEL: u8 = 28;
/// A level whose pixels are this many times the stored ones still shows all that their source held.
const MAX_COARSENING: f64 = 1.25;
/// Imagery this near to a regional system's area of use counts as in it.
const REGION_MARGIN_DEGREES: f64 = 0.5;

/// A pyramid of tile grids over one extent. Level 0 is the coarsest, and each level halves the cell.
#[derive(Clone, Debug)]
pub struct TileMatrixSet {
    id: String,
    crs: Crs,
    coarsest: TileMatrix,
    family: Family,
}

#[derive(Clone, Copy, Debug)]
enum Family {
    WebMercator,
    /// Terra's own grid. Its matrices are named by their scales.
    Utm(Zone),
    Regional {
        area_of_use: Bounds,
    },
    Custom,
}

impl TileMatrixSet {
    pub const WEB_MERCATOR_ID: &str = "WebMercatorQuad";

    /// The grid of XYZ tiles. Its levels are their zooms.
    pub fn web_mercator() -> Self {
        Self {
            id: Self::WEB_MERCATOR_ID.to_owned(),
            crs: Crs::web_mercator(),
            coarsest: single_tile([-HALF_WORLD_M, HALF_WORLD_M], 2.0 * HALF_WORLD_M),
            family: Family::WebMercator,
        }
    }

    /// The grid of the stored tiles.
    pub fn utm(zone: Zone) -> Self {
        let scale = Scale::COARSEST;
        let coarsest = TileMatrix {
            name: scale.get(),
            cell: scale.metres_per_pixel(),
            columns: scale.columns().into(),
            rows: scale.rows().into(),
            origin: [0.0, f64::from(scale.rows()) * scale.tile_metres()],
            tile_pixels: TILE_PIXELS,
        };
        Self { id: format!("UTM{zone}"), crs: zone.into(), coarsest, family: Family::Utm(zone) }
    }

    /// The Web Mercator or UTM set with this id.
    pub fn built_in(id: &str) -> Option<Self> {
        if id == Self::WEB_MERCATOR_ID {
            return Some(Self::web_mercator());
        }
        let zone = id.strip_prefix("UTM")?.parse().ok()?;
        Some(Self::utm(zone))
    }

    /// 256-pixel tiles over a projected system's area of use, with cells of whole powers of two in its unit.
    pub fn regional(crs: Crs) -> Result<Self, Error> {
        let unsuitable = || Error::NoMatrixSet { crs: crs.to_string() };
        if crs.is_geographic() {
            return Err(unsuitable());
        }
        let code = crs.code().ok_or_else(unsuitable)?;
        let area_of_use = crs.area_of_use().ok_or_else(unsuitable)?;
        let from_degrees = Transform::between(&Crs::wgs84(), &crs).map_err(|_| unsuitable())?;
        let extent = from_degrees.extent(&area_of_use.unwrapped()).ok_or_else(unsuitable)?;

        // Twice the area, because imagery often runs past it.
        let side = (2.0 * extent.width().max(extent.height())).log2().ceil().exp2();
        // The centre moves to a multiple of a quarter of the side, so that tiles have round coordinates.
        let [x, y] = extent.centre().map(|middle| (middle / side * 4.0).round() * side / 4.0);
        let coarsest = single_tile([x - side / 2.0, y + side / 2.0], side);
        Ok(Self { id: format!("EPSG{code}"), crs, coarsest, family: Family::Regional { area_of_use } })
    }

    /// The same tiles, drawn through these datum grids.
    pub fn using(self, grids: &DatumGrids) -> Self {
        Self { crs: self.crs.using(grids), ..self }
    }

    /// A set whose level 0 has `columns` × `rows` tiles, with its top left corner at `origin` and pixels of `cell`.
    pub fn custom(crs: Crs, origin: [f64; 2], cell: f64, tile_pixels: u32, columns: u64, rows: u64) -> Self {
        let coarsest = TileMatrix { name: 0, cell, columns, rows, origin, tile_pixels };
        Self { id: "Custom".to_owned(), crs, coarsest, family: Family::Custom }
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    /// It has an EPSG code, unless the set is a custom one.
    pub fn crs(&self) -> &Crs {
        &self.crs
    }

    /// The top left corner.
    pub fn origin(&self) -> [f64; 2] {
        self.coarsest.origin
    }

    /// The side of a tile.
    pub fn tile_pixels(&self) -> u32 {
        self.coarsest.tile_pixels
    }

    /// The same at every level.
    pub fn extent(&self) -> Extent {
        self.coarsest.extent()
    }

    /// The zone, if this is the grid of the stored tiles.
    pub fn zone(&self) -> Option<Zone> {
        match self.family {
            Family::Utm(zone) => Some(zone),
            _ => None,
        }
    }

    /// A UTM set has no level past the finest scale's, which is 23.
    pub fn matrix(&self, level: u8) -> TileMatrix {
        let name = match self.family {
            Family::Utm(_) => Scale::COARSEST.get() - level,
            _ => level,
        };
        TileMatrix {
            name,
            cell: self.coarsest.cell / f64::from(level).exp2(),
            columns: self.coarsest.columns << level,
            rows: self.coarsest.rows << level,
            ..self.coarsest
        }
    }

    pub fn matrix_named(&self, name: &str) -> Option<TileMatrix> {
        let name: u8 = name.parse().ok()?;
        let level = match self.family {
            Family::Utm(_) => Scale::COARSEST.get().checked_sub(name)?,
            _ => name,
        };
        if level > MAX_NAMED_LEVEL {
            return None;
        }
        Some(self.matrix(level))
    }

    /// The stored tile that a tile of a UTM set is. `None` in any other set, and outside the matrix.
    pub fn tile_key(&self, matrix: &TileMatrix, column: u32, row: u32) -> Option<TileKey> {
        let scale = Scale::new(matrix.name)?;
        let row_from_south = (scale.rows() - 1).checked_sub(row)?;
        TileKey::new(scale, self.zone()?, column, row_from_south)
    }

    /// Whether imagery that is stored in `zone`, within `bounds`, belongs in this set.
    pub fn holds(&self, zone: Zone, bounds: &Bounds) -> bool {
        match self.family {
            Family::WebMercator | Family::Custom => true,
            Family::Utm(own) => zone == own,
            Family::Regional { area_of_use } => {
                Bounds::wrapping(&area_of_use.unwrapped().grown(REGION_MARGIN_DEGREES)).intersects(bounds)
            }
        }
    }

    /// The first level that shows all the detail of imagery of `scale`, anywhere in `bounds`.
    pub fn level_showing(&self, bounds: &Bounds, scale: Scale) -> u8 {
        let ground_metres_per_unit = match self.family {
            // A cell covers the most ground at the latitude nearest to the equator.
            Family::WebMercator => 0_f64.clamp(bounds.south(), bounds.north()).to_radians().cos(),
            _ => self.crs.metres_per_unit(),
        };
        let coarsest_cell_m = self.coarsest.cell * ground_metres_per_unit;
        let halvings = (coarsest_cell_m / (MAX_COARSENING * scale.metres_per_pixel())).log2().ceil();
        halvings.clamp(0.0, MAX_NAMED_LEVEL.into()) as u8
    }
}

/// A level 0 that is one tile of the web's usual size, `side` units across.
fn single_tile(origin: [f64; 2], side: f64) -> TileMatrix {
    let tile_pixels = web_mercator::TILE_PIXELS;
    TileMatrix { name: 0, cell: side / f64::from(tile_pixels), columns: 1, rows: 1, origin, tile_pixels }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn web_mercator_has_the_numbers_in_the_standard() {
        let set = TileMatrixSet::built_in("WebMercatorQuad").unwrap();
        assert!((set.matrix(0).scale_denominator(1.0) - 559_082_264.028_717).abs() < 1e-5);
        assert!((set.matrix(18).cell - 0.597_164_283_477_939).abs() < 1e-12);

        let to_degrees = Transform::between(set.crs(), &Crs::wgs84()).unwrap();
        let [lon, lat] = to_degrees.point(set.origin()).unwrap();
        assert!((lon + 180.0).abs() < 1e-9);
        assert!((lat - web_mercator::MAX_LATITUDE).abs() < 1e-9);
    }

    #[test]
    fn the_tiles_of_a_utm_set_are_the_stored_tiles() {
        let mut random = fastrand::Rng::with_seed(6);
        let set = TileMatrixSet::built_in("UTM12N").unwrap();
        for scale in Scale::all() {
            let matrix = set.matrix_named(&scale.to_string()).unwrap();
            let column = random.u32(..scale.columns());
            let row = random.u32(..scale.rows());
            let key = set.tile_key(&matrix, column, row).unwrap();
            assert_eq!(key.scale(), scale);
            assert_eq!(key.extent(), matrix.tile_extent(column, row));
            assert_eq!(set.level_showing(&Bounds::WORLD, scale), Scale::COARSEST.get() - scale.get());
            assert_eq!(set.tile_key(&matrix, column, scale.rows()), None);

            let limits = matrix.limits(&key.extent().grown(-0.01));
            assert_eq!(limits.columns, column.into()..=column.into());
            assert_eq!(limits.rows, row.into()..=row.into());
        }
        assert_eq!(set.matrix_named("24"), None);
    }

    #[test]
    fn a_regional_set_holds_its_area_of_use() {
        let utah = Crs::epsg(3566).unwrap();
        let area = utah.area_of_use().unwrap();
        let projected = Transform::between(&Crs::wgs84(), &utah).unwrap().extent(&area.unwrapped()).unwrap();
        let set = TileMatrixSet::regional(utah).unwrap();
        assert_eq!(set.extent().union(&projected), set.extent());
        assert_eq!(set.matrix(5).cell.log2().fract(), 0.0);

        let zone = "12N".parse().unwrap();
        assert!(set.holds(zone, &area));
        assert!(!set.holds(zone, &"-112,33,-111,34".parse().unwrap()));
        assert!(matches!(TileMatrixSet::regional(Crs::wgs84()), Err(Error::NoMatrixSet { .. })));
    }
}
