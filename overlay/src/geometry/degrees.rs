//! Turns any geometry in degrees into shapes, and shapes back into degrees.

use geo::{Coord, Geometry, GeometryCollection, LineString, MultiLineString, MultiPoint, MultiPolygon, Point, Polygon};
use terra_grid::web_mercator::MAX_LATITUDE;

use super::antimeridian;
use super::mercator::{self, WORLD};
use super::shape::{Path, Shape, extent_of, signed_area, turn};
use crate::definition::GeometryKind;
use crate::error::BadGeometry;

/// One shape for each kind that the geometry holds, polygons first. Parts with no length or area are left out.
pub fn shapes_of(geometry: &Geometry) -> Result<Vec<Shape>, BadGeometry> {
    let mut parts = Parts::default();
    parts.add(geometry)?;
    let by_kind =
        [(GeometryKind::Polygon, parts.rings), (GeometryKind::Line, parts.lines), (GeometryKind::Point, parts.points)];
    let mut shapes = Vec::new();
    for (kind, mut paths) in by_kind {
        if !paths.is_empty() {
            paths.shrink_to_fit();
            shapes.push(Shape { kind, paths });
        }
    }
    if shapes.is_empty() {
        return Err(parts.last_left_out.unwrap_or(BadGeometry::Empty));
    }
    Ok(shapes)
}

#[derive(Default)]
struct Parts {
    points: Vec<Path>,
    lines: Vec<Path>,
    rings: Vec<Path>,
    /// The middle of the first part. The others are put on its side of 180°.
    home_x: Option<f64>,
    last_left_out: Option<BadGeometry>,
}

impl Parts {
    fn add(&mut self, geometry: &Geometry) -> Result<(), BadGeometry> {
        match geometry {
            Geometry::Point(point) => self.add_point(point),
            Geometry::MultiPoint(points) => points.iter().try_for_each(|point| self.add_point(point)),
            Geometry::Line(line) => self.add_line(&[line.start, line.end]),
            Geometry::LineString(line) => self.add_line(&line.0),
            Geometry::MultiLineString(lines) => lines.iter().try_for_each(|line| self.add_line(&line.0)),
            Geometry::Polygon(polygon) => self.add_polygon(polygon),
            Geometry::MultiPolygon(polygons) => polygons.iter().try_for_each(|polygon| self.add_polygon(polygon)),
            Geometry::Rect(rect) => self.add_polygon(&rect.to_polygon()),
            Geometry::Triangle(triangle) => self.add_polygon(&triangle.to_polygon()),
            Geometry::GeometryCollection(members) => members.iter().try_for_each(|member| self.add(member)),
        }
    }

    fn add_point(&mut self, point: &Point) -> Result<(), BadGeometry> {
        let Some(positions) = self.drawable(&[point.0])? else { return Ok(()) };
        let mut path = project(positions);
        self.bring_home(&mut path);
        self.points.push(path);
        Ok(())
    }

    fn add_line(&mut self, line: &[Coord]) -> Result<(), BadGeometry> {
        let Some(mut positions) = self.drawable(line)? else { return Ok(()) };
        antimeridian::unwrap_line(&mut positions);
        let mut path = project(positions);
        if path.len() < 2 {
            self.last_left_out = Some(BadGeometry::NoLength);
            return Ok(());
        }
        self.bring_home(&mut path);
        self.lines.push(path);
        Ok(())
    }

    fn add_polygon(&mut self, polygon: &Polygon) -> Result<(), BadGeometry> {
        let Some(mut outer) = self.ring(polygon.exterior())? else { return Ok(()) };
        if signed_area(&outer) < 0.0 {
            outer.reverse();
        }
        let outer_x = self.bring_home(&mut outer);
        self.rings.push(outer);
        for interior in polygon.interiors() {
            let Some(mut hole) = self.ring(interior)? else { continue };
            if signed_area(&hole) > 0.0 {
                hole.reverse();
            }
            bring_near(&mut hole, outer_x);
            self.rings.push(hole);
        }
        Ok(())
    }

    fn ring(&mut self, ring: &LineString) -> Result<Option<Path>, BadGeometry> {
        let Some(mut positions) = self.drawable(&ring.0)? else { return Ok(None) };
        antimeridian::unwrap_ring(&mut positions);
        let mut path = project(positions);
        if path.first() == path.last() {
            path.pop();
        }
        // The signed area would not do: that of a ring that crosses itself may be zero.
        if path.windows(2).all(|edge| turn(path[0], edge[0], edge[1]) == 0.0) {
            self.last_left_out = Some(BadGeometry::NoArea);
            return Ok(None);
        }
        Ok(Some(path))
    }

    /// The longitudes and latitudes, unless there are none that a web map shows.
    fn drawable(&mut self, coords: &[Coord]) -> Result<Option<Vec<[f64; 2]>>, BadGeometry> {
        let is_on_earth = |coord: &Coord| coord.x.abs() <= 360.0 && coord.y.abs() <= 90.0;
        if let Some(coord) = coords.iter().find(|coord| !is_on_earth(coord)) {
            return Err(BadGeometry::NotOnEarth { lon: coord.x, lat: coord.y });
        }
        if coords.is_empty() {
            return Ok(None);
        }
        if coords.iter().all(|coord| coord.y > MAX_LATITUDE) || coords.iter().all(|coord| coord.y < -MAX_LATITUDE) {
            self.last_left_out = Some(BadGeometry::Polar);
            return Ok(None);
        }
        Ok(Some(coords.iter().map(|coord| [coord.x, coord.y]).collect()))
    }

    /// Returns where the path's middle then is.
    fn bring_home(&mut self, path: &mut Path) -> f64 {
        let x = bring_near(path, self.home_x.unwrap_or(WORLD / 2.0));
        self.home_x.get_or_insert(x);
        x
    }
}

fn project(mut positions: Vec<[f64; 2]>) -> Path {
    for position in &mut positions {
        *position = mercator::from_degrees(*position);
    }
    positions.dedup();
    positions
}

/// Moves a path by whole turns of the earth to be nearest `x`, and returns where its middle then is.
fn bring_near(path: &mut Path, x: f64) -> f64 {
    let middle = extent_of(path).centre()[0];
    let shift = ((x - middle) / WORLD).round_ties_even() * WORLD;
    for vertex in path {
        vertex[0] += shift;
    }
    middle + shift
}

/// Rings wind as GeoJSON has them. Longitudes run on past ±180° where the geometry crosses that.
pub fn geometry_in_degrees(shapes: &[Shape]) -> Geometry {
    match shapes {
        [shape] => shape_in_degrees(shape),
        _ => Geometry::GeometryCollection(GeometryCollection(shapes.iter().map(shape_in_degrees).collect())),
    }
}

fn shape_in_degrees(shape: &Shape) -> Geometry {
    let line = |path: &Path| path.iter().map(|&vertex| mercator::to_degrees(vertex)).collect::<LineString>();
    match shape.kind {
        GeometryKind::Point => {
            let points = shape.paths.iter().flat_map(|path| line(path).into_points()).collect();
            one_or_many(points, MultiPoint)
        }
        GeometryKind::Line => one_or_many(shape.paths.iter().map(line).collect(), MultiLineString),
        GeometryKind::Polygon => {
            let ring = |path: &Path| line(path).into_iter().rev().collect::<LineString>();
            let polygons = shape.paths.chunk_by(|_, next| signed_area(next) < 0.0);
            let polygons = polygons.map(|rings| Polygon::new(ring(&rings[0]), rings[1..].iter().map(ring).collect()));
            one_or_many(polygons.collect(), MultiPolygon)
        }
    }
}

fn one_or_many<One: Into<Geometry>, Many: Into<Geometry>>(mut parts: Vec<One>, many: fn(Vec<One>) -> Many) -> Geometry {
    if parts.len() == 1 { parts.remove(0).into() } else { many(parts).into() }
}
