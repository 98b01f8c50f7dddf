//! Tile matrix sets: Web Mercator, one for each UTM zone, and any that the operator adds. WMTS and OGC API share them.

use std::collections::BTreeSet;
use std::f64::consts::PI;
use std::ops::RangeInclusive;

use terra_grid::{Bounds, Crs, Extent, Scale, TILE_PIXELS, TileKey, Transform, Zone};
use terra_mosaic::View;

use crate::error::{ApiError, Result};
use crate::imagery::Subject;
use crate::visit::{Chosen, Visit};

pub const WEB_MERCATOR: &str = "WebMercatorQuad";
pub const MERCATOR_LATITUDE: f64 = 85.051_128_779_806_6;
const MERCATOR_EDGE_M: f64 = PI * 6_378_137.0;
/// Eight tiles of the coarsest scale reach past the pole, and from there the rows of every scale line up.
const UTM_ROWS: u64 = 8;
/// The pixel by which OGC standards turn a cell size into a scale.
const STANDARD_PIXEL_M: f64 = 0.000_28;
/// A level this much coarser than the stored tiles still shows all that their source held.
const SLACK: f64 = 1.25;
const MAX_LEVEL: u8 = 28;

#[derive(Debug, thiserror::Error)]
#[error("{0} cannot be a matrix set: it must be a projected system with an EPSG code and an area of use")]
pub struct MatrixSetError(String);

/// A pyramid of tile grids. Level 0 is the coarsest, and each level halves the cell.
#[derive(Clone, Debug)]
pub struct MatrixSet {
    pub(crate) id: String,
    pub(crate) crs: Crs,
    /// The top left corner.
    pub(crate) origin: [f64; 2],
    pub(crate) tile_pixels: u32,
    coarsest_cell: f64,
    shape: Shape,
}

#[derive(Clone, Copy, Debug)]
enum Shape {
    WebMercator,
    /// Terra's own grid. Its matrices are named by their scales.
    Utm(Zone),
    /// Holds this area of use.
    Regional(Bounds),
}

/// One level of a set.
pub struct Matrix {
    pub name: u8,
    /// In the system's units.
    pub cell: f64,
    pub columns: u64,
    pub rows: u64,
}

impl Matrix {
    pub fn scale_denominator(&self, metres_per_unit: f64) -> f64 {
        self.cell * metres_per_unit / STANDARD_PIXEL_M
    }
}

/// A set as far as it is listed: down to the finest imagery in it, because GDAL opens the last matrix that it finds.
pub struct Offer {
    pub set: MatrixSet,
    pub finest_level: u8,
}

impl Offer {
    /// Every set in which the request can see imagery, Web Mercator first.
    pub fn all(visit: &Visit) -> Vec<Self> {
        let zones: BTreeSet<Zone> =
            visit.themes().flat_map(|theme| theme.stretches().map(|(zone, ..)| zone).collect::<Vec<_>>()).collect();
        let sets = std::iter::once(MatrixSet::web_mercator())
            .chain(zones.into_iter().map(MatrixSet::utm))
            .chain(visit.app().config.matrix_sets.iter().cloned());
        let offer = |set: MatrixSet| {
            Some(Self { finest_level: visit.themes().filter_map(|theme| set.finest_level(&theme)).max()?, set })
        };
        sets.filter_map(offer).collect()
    }

    pub fn matrices(&self) -> impl Iterator<Item = Matrix> {
        (0..=self.finest_level).map(|level| self.set.matrix(level))
    }
}

impl MatrixSet {
    /// A set of 256-pixel tiles over a projected system's area of use, with cells of whole powers of two in its units.
    pub fn regional(crs: Crs) -> Result<Self, MatrixSetError> {
        let layout = || {
            let (code, area) = (crs.code().filter(|_| !crs.is_geographic())?, crs.area_of_use()?);
            let extent = Transform::between(&Crs::wgs84(), &crs).ok()?.extent(&area.unwrapped())?;
            // Twice the area, because imagery often runs past it.
            let side = (2.0 * extent.width().max(extent.height())).log2().ceil().exp2();
            let [x, y] = extent.centre().map(|middle| (middle / side * 4.0).round() * side / 4.0);
            Some((code, area, side, [x - side / 2.0, y + side / 2.0]))
        };
        let (code, area, side, origin) = layout().ok_or_else(|| MatrixSetError(crs.to_string()))?;
        let shape = Shape::Regional(area);
        Ok(Self { id: format!("EPSG{code}"), crs, origin, tile_pixels: 256, coarsest_cell: side / 256.0, shape })
    }

    pub(crate) fn web_mercator() -> Self {
        Self {
            id: WEB_MERCATOR.to_owned(),
            crs: Crs::web_mercator(),
            origin: [-MERCATOR_EDGE_M, MERCATOR_EDGE_M],
            tile_pixels: 256,
            coarsest_cell: 2.0 * MERCATOR_EDGE_M / 256.0,
            shape: Shape::WebMercator,
        }
    }

    fn utm(zone: Zone) -> Self {
        Self {
            id: format!("UTM{zone}"),
            crs: zone.into(),
            origin: [0.0, UTM_ROWS as f64 * Scale::COARSEST.tile_metres()],
            tile_pixels: TILE_PIXELS,
            coarsest_cell: Scale::COARSEST.metres_per_pixel(),
            shape: Shape::Utm(zone),
        }
    }

    /// Any set that could be offered, whatever is loaded.
    pub(crate) fn named(visit: &Visit, id: &str) -> Result<Self> {
        let zone = id.strip_prefix("UTM").and_then(|zone| zone.parse().ok());
        let regional = || visit.app().config.matrix_sets.iter().find(|set| set.id == id).cloned();
        let set = (id == WEB_MERCATOR).then(Self::web_mercator).or(zone.map(Self::utm)).or_else(regional);
        set.ok_or_else(|| ApiError::invalid("TileMatrixSet", "no such set; the capabilities list them"))
    }

    pub(crate) fn epsg(&self) -> u32 {
        self.crs.code().expect("every set is built from a system with a code")
    }

    /// A point in the order in which the system's own convention writes it.
    pub(crate) fn ordered(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        if self.crs.is_north_first() { [y, x] } else { [x, y] }
    }

    fn matrix(&self, level: u8) -> Matrix {
        let (columns, cell) = (1 << level, self.coarsest_cell / f64::from(level).exp2());
        match self.shape {
            Shape::Utm(_) => Matrix { name: Scale::COARSEST.get() - level, cell, columns, rows: UTM_ROWS * columns },
            _ => Matrix { name: level, cell, columns, rows: columns },
        }
    }

    /// What one tile shows.
    pub(crate) fn subject(&self, chosen: Chosen, matrix: &str, row: i64, column: i64) -> Result<Subject> {
        let level = matrix.parse().ok().and_then(|name: u8| match self.shape {
            Shape::Utm(_) => Scale::COARSEST.get().checked_sub(name),
            _ => (name <= MAX_LEVEL).then_some(name),
        });
        let matrix = self.matrix(level.ok_or_else(|| ApiError::invalid("TileMatrix", "no such matrix in this set"))?);
        let within = |parameter, index: i64, count| {
            u32::try_from(index)
                .ok()
                .filter(|index| u64::from(*index) < count)
                .ok_or(ApiError::OutsideMatrix { parameter })
        };
        let (row, column) = (within("TileRow", row, matrix.rows)?, within("TileCol", column, matrix.columns)?);
        if let (Shape::Utm(zone), Some(scale)) = (self.shape, Scale::new(matrix.name)) {
            return Ok(Subject::Tile(chosen, TileKey { scale, zone, x: column, y: matrix.rows as u32 - 1 - row }));
        }
        let span = matrix.cell * f64::from(self.tile_pixels);
        let (min_x, max_y) = (self.origin[0] + f64::from(column) * span, self.origin[1] - f64::from(row) * span);
        let extent = Extent { min_x, min_y: max_y - span, max_x: min_x + span, max_y };
        Ok(Subject::Stack(vec![chosen], View::new(self.crs.clone(), extent, self.tile_pixels, self.tile_pixels)?))
    }

    /// The boxes of a theme's imagery that fall in this set, each with its finest scale.
    fn stretches(&self, chosen: &Chosen) -> impl Iterator<Item = (Bounds, Scale)> {
        let belongs = move |zone, bounds: &Bounds| match self.shape {
            Shape::WebMercator => true,
            Shape::Utm(own) => zone == own,
            Shape::Regional(area) => Bounds::wrapping(&area.unwrapped().grown(0.5)).intersects(bounds),
        };
        chosen
            .stretches()
            .filter(move |(zone, bounds, _)| belongs(*zone, bounds))
            .map(|(_, bounds, scale)| (bounds, scale))
    }

    /// Whether all of a theme's imagery falls in this set.
    pub(crate) fn holds_all(&self, chosen: &Chosen) -> bool {
        self.stretches(chosen).count() == chosen.stretches().count()
    }

    /// The first level that shows all of a theme's detail, or `None` if it has no imagery in this set.
    pub(crate) fn finest_level(&self, chosen: &Chosen) -> Option<u8> {
        let level = |(bounds, scale): (Bounds, Scale)| {
            let ground = match self.shape {
                Shape::WebMercator => 0_f64.clamp(bounds.south, bounds.north).to_radians().cos(),
                _ => self.crs.metres_per_unit(),
            };
            let halvings = (self.coarsest_cell * ground / (SLACK * scale.metres_per_pixel())).log2().ceil();
            halvings.clamp(0.0, MAX_LEVEL.into()) as u8
        };
        self.stretches(chosen).map(level).max()
    }

    /// The box around a theme's imagery in this set, or `None` if it has none there. Blocks.
    pub(crate) fn extent(&self, chosen: &Chosen) -> Option<Extent> {
        let transform = Transform::between(&Crs::wgs84(), &self.crs).ok()?;
        let own: Vec<Bounds> = self.stretches(chosen).map(|(bounds, _)| bounds).collect();
        // Imagery that runs on past a zone's edge is not cut off there.
        let adjoins =
            |other: &Bounds| matches!(self.shape, Shape::Utm(_)) && own.iter().any(|own| own.intersects(other));
        let beyond = chosen.stretches().map(|(_, bounds, _)| bounds).filter(adjoins);
        let parts = own.iter().copied().chain(beyond).flat_map(|bounds| bounds.parts());
        let extent = parts.filter_map(|part| transform.extent(&part.unwrapped())).reduce(|a, b| a.union(&b))?;
        let (top, [min_x, max_y]) = (self.matrix(0), self.origin);
        let span = top.cell * f64::from(self.tile_pixels);
        extent.intersection(&Extent { min_x, min_y: max_y - top.rows as f64 * span, max_x: min_x + span, max_y })
    }

    /// The rows and columns of a matrix that meet an extent.
    pub(crate) fn limits(&self, matrix: &Matrix, extent: &Extent) -> [RangeInclusive<u64>; 2] {
        let span = matrix.cell * f64::from(self.tile_pixels);
        let index = |distance: f64, count: u64| ((distance / span) as u64).min(count - 1);
        let [left, top] = self.origin;
        [
            index(top - extent.max_y, matrix.rows)..=index(top - extent.min_y, matrix.rows),
            index(extent.min_x - left, matrix.columns)..=index(extent.max_x - left, matrix.columns),
        ]
    }
}

/// For formats whose boxes cannot cross 180°: such a box goes all the way round.
pub fn uncrossed(bounds: Bounds) -> Bounds {
    if bounds.west > bounds.east { Bounds { west: -180.0, east: 180.0, ..bounds } } else { bounds }
}
