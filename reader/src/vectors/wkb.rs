//! A GeoPackage's geometry, which `geozero` parses. Heights and measures are dropped, and arcs become straight sides.
//!
//! That crate's own builder of shapes knows no arcs, trusts every count and nests without limit.

use std::mem::take;

use geo::{Coord, Geometry, GeometryCollection, LineString, Point, Polygon};
use geozero::GeomProcessor;
use geozero::error::{GeozeroError, Result};

use super::arcs;
use super::feature::BadShape;

const MAX_NESTING: usize = 16;
/// That arcs may add to one shape.
const MAX_ARC_CORNERS: usize = 1_000_000;

/// Every kind of multiple geometry becomes a collection.
pub fn read(mut blob: &[u8]) -> std::result::Result<Geometry, BadShape> {
    let mut builder = Builder::default();
    geozero::wkb::process_gpkg_geom(&mut blob, &mut builder).map_err(|cause| match cause {
        GeozeroError::Geometry(limit) => BadShape::Malformed(limit),
        _ => BadShape::malformed("its record is damaged"),
    })?;
    match builder.members.len() {
        0 => Err(BadShape::Missing),
        1 => Ok(builder.members.remove(0)),
        _ => Ok(Geometry::GeometryCollection(GeometryCollection(builder.members))),
    }
}

#[derive(Default)]
struct Builder {
    members: Vec<Geometry>,
    /// Within a polygon, its finished rings.
    rings: Option<Vec<LineString>>,
    /// Within a curve of several pieces, the corners of the finished ones.
    compound: Option<Vec<Coord>>,
    corners: Vec<Coord>,
    nesting: usize,
    arc_corners: usize,
}

impl Builder {
    fn end_points(&mut self) -> Result<()> {
        self.members.extend(self.corners.drain(..).map(|corner| Geometry::from(Point(corner))));
        Ok(())
    }

    fn end_line(&mut self, corners: Vec<Coord>) -> Result<()> {
        match (&mut self.compound, &mut self.rings) {
            (Some(compound), _) => compound.extend(corners),
            (None, Some(rings)) => rings.push(LineString(corners)),
            (None, None) => self.members.push(LineString(corners).into()),
        }
        Ok(())
    }

    fn begin_polygon(&mut self) -> Result<()> {
        self.rings = Some(Vec::new());
        Ok(())
    }

    fn end_polygon(&mut self) -> Result<()> {
        let mut rings = self.rings.take().unwrap_or_default().into_iter();
        if let Some(outer) = rings.next() {
            self.members.push(Polygon::new(outer, rings.collect()).into());
        }
        Ok(())
    }
}

impl GeomProcessor for Builder {
    fn xy(&mut self, x: f64, y: f64, _index: usize) -> Result<()> {
        self.corners.push(Coord { x, y });
        Ok(())
    }

    fn empty_point(&mut self, _index: usize) -> Result<()> {
        Ok(())
    }

    fn point_end(&mut self, _index: usize) -> Result<()> {
        self.end_points()
    }

    fn multipoint_end(&mut self, _index: usize) -> Result<()> {
        self.end_points()
    }

    fn linestring_end(&mut self, _tagged: bool, _index: usize) -> Result<()> {
        let corners = take(&mut self.corners);
        self.end_line(corners)
    }

    fn circularstring_end(&mut self, _index: usize) -> Result<()> {
        let controls = take(&mut self.corners);
        let mut corners = Vec::from_iter(controls.first().copied());
        for arc in controls.windows(3).step_by(2) {
            let added = arcs::corners(arc[0], arc[1], arc[2]);
            self.arc_corners += added.len();
            if self.arc_corners > MAX_ARC_CORNERS {
                return Err(GeozeroError::Geometry("its arcs would take over 1,000,000 corners".to_owned()));
            }
            corners.extend(added);
        }
        self.end_line(corners)
    }

    fn compoundcurve_begin(&mut self, _size: usize, _index: usize) -> Result<()> {
        self.compound = Some(Vec::new());
        Ok(())
    }

    fn compoundcurve_end(&mut self, _index: usize) -> Result<()> {
        let mut corners = self.compound.take().unwrap_or_default();
        corners.dedup();
        self.end_line(corners)
    }

    fn polygon_begin(&mut self, _tagged: bool, _size: usize, _index: usize) -> Result<()> {
        self.begin_polygon()
    }

    fn polygon_end(&mut self, _tagged: bool, _index: usize) -> Result<()> {
        self.end_polygon()
    }

    fn curvepolygon_begin(&mut self, _size: usize, _index: usize) -> Result<()> {
        self.begin_polygon()
    }

    fn curvepolygon_end(&mut self, _index: usize) -> Result<()> {
        self.end_polygon()
    }

    fn triangle_begin(&mut self, _tagged: bool, _size: usize, _index: usize) -> Result<()> {
        self.begin_polygon()
    }

    fn triangle_end(&mut self, _tagged: bool, _index: usize) -> Result<()> {
        self.end_polygon()
    }

    fn geometrycollection_begin(&mut self, _size: usize, _index: usize) -> Result<()> {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            return Err(GeozeroError::Geometry(format!("it is nested over {MAX_NESTING} deep")));
        }
        Ok(())
    }

    fn geometrycollection_end(&mut self, _index: usize) -> Result<()> {
        self.nesting -= 1;
        Ok(())
    }
}
