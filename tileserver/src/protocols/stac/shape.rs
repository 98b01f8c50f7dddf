//! The geometry of a search's `intersects`, indexed so that each scene is tested against only the edges near it.

use std::cell::Cell;
use std::collections::BTreeSet;

use geo::{
    BoundingRect, Coord, CoordsIter, Geometry, Intersects, Line, LineString, MultiPolygon, Point, Polygon, Rect,
};
use rstar::primitives::GeomWithData;
use rstar::{AABB, RTree, SelectionFunction};
use terra_grid::Bounds;

use crate::reply::{ApiError, Result};
use crate::request::params;

const PARAMETER: &str = "intersects";
/// More than a request's 2 MB can hold with the usual six decimals of a degree.
const MAX_VERTICES: usize = 100_000;
/// No index helps with a scribble of long edges that pass near every scene. So a search may compare this many pairs of
/// edges, which takes under a second, and a few more for each scene.
const MAX_COMPARISONS: usize = 30_000_000;
/// These cost about as much as reading the scene did. A ray crosses a real outline far fewer times.
const COMPARISONS_PER_SCENE: usize = 500;

/// What an edge is part of.
#[derive(Clone, Copy)]
enum Part {
    /// The polygon with this number.
    Polygon(usize),
    /// A line, or a point, whose one edge has no length.
    LineOrPoint,
}

type Edge = GeomWithData<Line, Part>;

pub struct SearchShape {
    edges: RTree<Edge>,
    bounds: Bounds,
    comparisons_left: usize,
}

impl SearchShape {
    /// Reads a GeoJSON geometry. Blocks.
    pub fn parse(text: &str) -> Result<Self> {
        let geometry: geojson::Geometry = params::parse(PARAMETER, text)?;
        Self::new(geometry.try_into().map_err(|cause| ApiError::invalid(PARAMETER, cause))?)
    }

    fn new(geometry: Geometry) -> Result<Self> {
        let vertices = geometry.coords_count();
        if vertices > MAX_VERTICES {
            let cause = format_args!("{vertices} vertices is past the limit of {MAX_VERTICES}; simplify the shape");
            return Err(ApiError::invalid(PARAMETER, cause));
        }
        let not_degrees = || ApiError::invalid(PARAMETER, "expected a shape in degrees of longitude and latitude");
        let rect = geometry.bounding_rect().ok_or_else(not_degrees)?;
        let bounds = Bounds::new(rect.min().x, rect.min().y, rect.max().x, rect.max().y).map_err(|_| not_degrees())?;
        let mut edges = Vec::with_capacity(vertices);
        add_edges(&mut edges, geometry);
        Ok(Self { edges: RTree::bulk_load(edges), bounds, comparisons_left: MAX_COMPARISONS })
    }

    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// Whether the shape and a footprint share a point.
    pub fn meets(&mut self, footprint: &MultiPolygon) -> Result<bool> {
        self.comparisons_left += COMPARISONS_PER_SCENE;
        for polygon in footprint {
            let Some(&vertex) = polygon.exterior().0.first() else { continue };
            // A polygon that no edge reaches lies wholly inside the shape or wholly outside, so one vertex tells which.
            if self.encloses(vertex)? || self.has_edge_in(polygon)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether a ray from the point to the east crosses the rings of some polygon an odd number of times.
    fn encloses(&mut self, point: Coord) -> Result<bool> {
        let ray = AABB::from_corners(Point(point), Point::new(self.bounds.east().max(point.x), point.y));
        let mut enclosing = BTreeSet::new();
        for edge in self.edges.locate_in_envelope_intersecting(&ray) {
            spend(&mut self.comparisons_left, 1)?;
            if let Part::Polygon(number) = edge.data
                && crosses_east_of(edge.geom(), point)
                && !enclosing.remove(&number)
            {
                enclosing.insert(number);
            }
        }
        Ok(!enclosing.is_empty())
    }

    fn has_edge_in(&mut self, polygon: &Polygon) -> Result<bool> {
        let Some(rect) = polygon.bounding_rect() else { return Ok(false) };
        let tests = Cell::new(0);
        let search =
            EdgesIn { polygon, envelope: AABB::from_corners(Point(rect.min()), Point(rect.max())), tests: &tests };
        let has_edge = self.edges.locate_with_selection_function(search).next().is_some();
        spend(&mut self.comparisons_left, tests.get() * polygon.coords_count())?;
        Ok(has_edge)
    }
}

/// Finds the edges that meet a polygon. It passes over whole boxes of edges that lie beside it, as in the empty corner
/// of a tilted scene.
struct EdgesIn<'a> {
    polygon: &'a Polygon,
    envelope: AABB<Point>,
    /// How many boxes and edges were tested against the polygon.
    tests: &'a Cell<usize>,
}

impl EdgesIn<'_> {
    fn count_test(&self) {
        self.tests.set(self.tests.get() + 1);
    }
}

impl SelectionFunction<Edge> for EdgesIn<'_> {
    fn should_unpack_parent(&self, envelope: &AABB<Point>) -> bool {
        if !rstar::Envelope::intersects(&self.envelope, envelope) {
            return false;
        }
        self.count_test();
        self.polygon.intersects(&Rect::new(envelope.lower(), envelope.upper()))
    }

    fn should_unpack_leaf(&self, edge: &Edge) -> bool {
        self.count_test();
        self.polygon.intersects(edge.geom())
    }
}

fn spend(comparisons_left: &mut usize, comparisons: usize) -> Result<()> {
    let too_intricate = || ApiError::invalid(PARAMETER, "too many edges pass near each scene; simplify the shape");
    *comparisons_left = comparisons_left.checked_sub(comparisons).ok_or_else(too_intricate)?;
    Ok(())
}

/// An end at the point's own latitude counts as south of it, so that the two edges at a vertex are not both crossed.
fn crosses_east_of(edge: &Line, point: Coord) -> bool {
    let starts_north = edge.start.y > point.y;
    let ends_north = edge.end.y > point.y;
    if starts_north == ends_north {
        return false;
    }
    let crossing_x = edge.start.x + (point.y - edge.start.y) / edge.dy() * edge.dx();
    crossing_x > point.x
}

fn add_edges(edges: &mut Vec<Edge>, geometry: Geometry) {
    match geometry {
        Geometry::Point(point) => add_point(edges, point),
        Geometry::MultiPoint(points) => points.into_iter().for_each(|point| add_point(edges, point)),
        Geometry::Line(line) => add_line(edges, &line.into(), Part::LineOrPoint),
        Geometry::LineString(line) => add_line(edges, &line, Part::LineOrPoint),
        Geometry::MultiLineString(lines) => lines.iter().for_each(|line| add_line(edges, line, Part::LineOrPoint)),
        Geometry::Polygon(polygon) => add_polygon(edges, &polygon),
        Geometry::MultiPolygon(polygons) => polygons.iter().for_each(|polygon| add_polygon(edges, polygon)),
        Geometry::Rect(rect) => add_polygon(edges, &rect.to_polygon()),
        Geometry::Triangle(triangle) => add_polygon(edges, &triangle.to_polygon()),
        Geometry::GeometryCollection(members) => members.into_iter().for_each(|member| add_edges(edges, member)),
    }
}

fn add_point(edges: &mut Vec<Edge>, point: Point) {
    edges.push(Edge::new(Line::new(point, point), Part::LineOrPoint));
}

fn add_line(edges: &mut Vec<Edge>, line: &LineString, part: Part) {
    edges.extend(line.lines().map(|edge| Edge::new(edge, part)));
}

/// A polygon is numbered by the place of its first edge.
fn add_polygon(edges: &mut Vec<Edge>, polygon: &Polygon) {
    let part = Part::Polygon(edges.len());
    add_line(edges, polygon.exterior(), part);
    for hole in polygon.interiors() {
        add_line(edges, hole, part);
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use fastrand::Rng;
    use geo::{GeometryCollection, MultiPoint};

    use super::*;

    fn square(west: f64, south: f64, side: f64) -> Polygon {
        Rect::new((west, south), (west + side, south + side)).to_polygon()
    }

    /// Round the origin.
    fn circle(radius: f64, vertices: usize) -> Polygon {
        let angles = (0..vertices).map(|step| TAU * step as f64 / vertices as f64);
        Polygon::new(angles.map(|angle| (radius * angle.cos(), radius * angle.sin())).collect(), Vec::new())
    }

    /// On whole degrees, so that edges and vertices often touch exactly.
    fn random_point(rng: &mut Rng) -> Point {
        Point::new(rng.u8(..16).into(), rng.u8(..16).into())
    }

    fn random_polygon(rng: &mut Rng) -> Polygon {
        let (x, y) = random_point(rng).x_y();
        match rng.u8(..3) {
            0 => square(x, y, rng.u8(1..6).into()),
            1 => Polygon::new(square(x, y, 8.0).into_inner().0, vec![square(x + 1.0, y + 1.0, 6.0).into_inner().0]),
            _ => Polygon::new(vec![(x, y - 4.0), (x + 5.0, y), (x, y + 4.0), (x + 2.0, y)].into(), Vec::new()),
        }
    }

    fn random_geometry(rng: &mut Rng) -> Geometry {
        match rng.u8(..6) {
            0 => random_point(rng).into(),
            1 => MultiPoint::from_iter((0..12).map(|_| random_point(rng))).into(),
            2 => LineString::from_iter((0..3).map(|_| random_point(rng))).into(),
            3 => random_polygon(rng).into(),
            4 => MultiPolygon::from_iter((0..3).map(|_| random_polygon(rng))).into(),
            _ => Geometry::GeometryCollection(GeometryCollection(vec![random_geometry(rng), random_geometry(rng)])),
        }
    }

    #[test]
    fn the_index_agrees_with_comparing_every_edge() {
        let mut rng = Rng::with_seed(1);
        let mut meetings = 0;
        for _ in 0..5000 {
            let geometry = random_geometry(&mut rng);
            let footprint = MultiPolygon::from_iter((0..rng.u8(1..3)).map(|_| random_polygon(&mut rng)));
            let expected = geometry.intersects(&footprint);
            let found = SearchShape::new(geometry.clone()).unwrap().meets(&footprint).unwrap();
            assert_eq!(found, expected, "{geometry:?} and {footprint:?}");
            meetings += usize::from(found);
        }
        assert!((1000..4000).contains(&meetings), "{meetings}");
    }

    #[test]
    fn a_scene_costs_a_few_comparisons_however_many_vertices_the_shape_has() {
        let mut shape = SearchShape::new(circle(1.0, MAX_VERTICES - 1).into()).unwrap();
        let mut rng = Rng::with_seed(2);
        for _ in 0..20_000 {
            let footprint = square(2.0 * rng.f64() - 1.0, 2.0 * rng.f64() - 1.0, 0.02);
            shape.meets(&footprint.into()).unwrap();
        }
        assert!(shape.comparisons_left >= MAX_COMPARISONS, "the scenes cost more than their own allowance");
    }

    #[test]
    fn a_shape_in_the_empty_corner_of_many_tilted_scenes_is_cheap() {
        let mut shape = SearchShape::new(circle(1.0, MAX_VERTICES - 1).into()).unwrap();
        let corners = vec![(-2.0, 8.0), (8.0, -2.0), (18.0, 8.0), (8.0, 18.0)];
        let tilted = MultiPolygon::from(Polygon::new(corners.into(), Vec::new()));
        for _ in 0..1000 {
            assert!(!shape.meets(&tilted).unwrap());
        }
        assert!(shape.comparisons_left >= MAX_COMPARISONS, "the scenes cost more than their own allowance");
    }

    #[test]
    fn too_many_vertices_are_refused() {
        let refusal = SearchShape::new(circle(1.0, MAX_VERTICES).into()).err().unwrap();
        assert!(refusal.to_string().contains("100001 vertices is past the limit of 100000"), "{refusal}");
    }

    #[test]
    fn a_scribble_that_defeats_the_index_is_refused() {
        let corners = [(0.0, 0.0), (10.0, 10.0)];
        let mut shape = SearchShape::new(LineString::from(corners.repeat(MAX_VERTICES / 2)).into()).unwrap();
        let beside_it = MultiPolygon::from(square(7.0, 1.0, 1.0));
        let refusal = (0..100).find_map(|_| shape.meets(&beside_it).err()).unwrap();
        assert!(refusal.to_string().contains("simplify the shape"), "{refusal}");
    }

    #[test]
    fn a_malformed_geometry_is_an_error() {
        for text in [
            r#"{"type": "Point", "coordinates": [1]}"#,
            r#"{"type": "Point", "coordinates": [500000, 4500000]}"#,
            r#"{"type": "Polygon", "coordinates": []}"#,
            r#"{"type": "Polygon", "coordinates": [[]]}"#,
            r#"{"type": "GeometryCollection", "geometries": []}"#,
        ] {
            assert_eq!(SearchShape::parse(text).err().and_then(|error| error.parameter()), Some(PARAMETER), "{text}");
        }
    }
}
