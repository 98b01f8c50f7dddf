//! Taking shapes from their file's system to longitude and latitude.

use std::rc::Rc;

use geo::{BoundingRect, Coord, CoordsIter, Densify, Euclidean, Geometry, LineString, MapCoordsInPlace};
use terra_grid::{Crs, DatumGrids, Transform};

use super::feature::BadShape;
use crate::Result;

/// A shape that would gain more points than this is not on the Earth's scale, and gains none.
const MAX_ADDED_POINTS: f64 = 100_000.0;

/// For use on the thread that made it.
pub struct ToDegrees {
    transform: Rc<Transform>,
    /// In the system's own unit. `None` if that is an angle.
    max_side: Option<f64>,
}

impl ToDegrees {
    /// A side that is straight in a projected system is first cut into pieces of up to `max_side_m`.
    pub fn new(crs: &Crs, grids: &DatumGrids, max_side_m: f64) -> Result<Self> {
        let transform = Transform::between_using(grids, crs, &Crs::wgs84())?;
        let max_side = if crs.is_geographic() { None } else { Some(max_side_m / crs.metres_per_unit()) };
        Ok(Self { transform, max_side })
    }

    pub fn apply(&self, mut shape: Geometry) -> Result<Geometry, BadShape> {
        if let Some(max_side) = self.max_side
            && shape.bounding_rect().is_some_and(|bounds| bounds.width().hypot(bounds.height()) > max_side)
        {
            densify(&mut shape, max_side);
        }
        shape.map_coords_in_place(|corner| self.transform.point(corner.into()).unwrap_or([f64::NAN; 2]).into());
        if shape.coords_iter().all(is_degrees) { Ok(shape) } else { Err(BadShape::OffEarth) }
    }
}

/// A longitude may run on past 180°.
pub(super) fn is_degrees(corner: Coord) -> bool {
    corner.x.abs() <= 360.0 && corner.y.abs() <= 90.0
}

fn densify(geometry: &mut Geometry, step: f64) {
    let corners: LineString = geometry.coords_iter().collect();
    let pieces: f64 = corners.lines().map(|side| side.dx().hypot(side.dy()) / step).sum();
    if pieces.is_nan() || pieces > MAX_ADDED_POINTS {
        return;
    }
    match geometry {
        Geometry::LineString(line) => *line = Euclidean.densify(line, step),
        Geometry::MultiLineString(lines) => *lines = Euclidean.densify(lines, step),
        Geometry::Polygon(polygon) => *polygon = Euclidean.densify(polygon, step),
        Geometry::MultiPolygon(polygons) => *polygons = Euclidean.densify(polygons, step),
        Geometry::GeometryCollection(members) => members.iter_mut().for_each(|member| densify(member, step)),
        _ => {}
    }
}
