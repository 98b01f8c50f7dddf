//! Points, lines or polygons as lists of vertices.

use terra_grid::Extent;

use crate::definition::GeometryKind;

/// Eastward, then southward.
pub type Vertex = [f64; 2];

/// One point, one line, or one ring without its closing vertex. It is never empty.
pub type Path = Vec<Vertex>;

/// Rings wind as vector tiles have them: an outer ring's signed area is positive, and its holes follow it.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    pub kind: GeometryKind,
    pub paths: Vec<Path>,
}

impl Shape {
    pub fn extent(&self) -> Extent {
        let extents = self.paths.iter().map(|path| extent_of(path));
        extents.reduce(|all, extent| all.union(&extent)).expect("a shape has a path")
    }

    pub fn area(&self) -> f64 {
        match self.kind {
            GeometryKind::Polygon => self.paths.iter().map(|ring| signed_area(ring)).sum::<f64>().max(0.0),
            GeometryKind::Point | GeometryKind::Line => 0.0,
        }
    }

    pub fn vertex_count(&self) -> usize {
        self.paths.iter().map(Vec::len).sum()
    }

    pub fn shift_east(&mut self, distance: f64) {
        for vertex in self.paths.iter_mut().flatten() {
            vertex[0] += distance;
        }
    }

    /// How far a point is from the nearest of the points or lines. For polygons it is zero within, and infinite without.
    pub fn distance_to(&self, point: Vertex) -> f64 {
        let nearest = |squares: &mut dyn Iterator<Item = f64>| squares.fold(f64::INFINITY, f64::min).sqrt();
        match self.kind {
            GeometryKind::Point => {
                let vertices = self.paths.iter().flatten();
                nearest(&mut vertices.map(|&vertex| distance_squared_to_edge(point, vertex, vertex)))
            }
            GeometryKind::Line => {
                let edges = self.paths.iter().flat_map(|line| line.windows(2));
                nearest(&mut edges.map(|edge| distance_squared_to_edge(point, edge[0], edge[1])))
            }
            GeometryKind::Polygon => {
                let to_the_west = self.crossings(point[1]).filter(|crossing| crossing.x <= point[0]);
                let winding: i32 = to_the_west.map(|crossing| crossing.winding).sum();
                if winding == 0 { f64::INFINITY } else { 0.0 }
            }
        }
    }

    /// Where the rings cross a line from west to east, in no order.
    pub(super) fn crossings(&self, y: f64) -> impl Iterator<Item = Crossing> {
        let edges = self.paths.iter().flat_map(|ring| ring_edges(ring));
        edges.filter(move |(from, to)| (from[1] <= y) != (to[1] <= y)).map(move |(from, to)| Crossing {
            x: from[0] + (y - from[1]) / (to[1] - from[1]) * (to[0] - from[0]),
            winding: if to[1] < from[1] { 1 } else { -1 },
        })
    }
}

pub(super) struct Crossing {
    pub x: f64,
    /// 1 on the way into a polygon, and -1 on the way out.
    pub winding: i32,
}

pub fn extent_of(path: &[Vertex]) -> Extent {
    path.iter().fold(Extent::point(path[0]), |extent, &[x, y]| Extent {
        min_x: extent.min_x.min(x),
        min_y: extent.min_y.min(y),
        max_x: extent.max_x.max(x),
        max_y: extent.max_y.max(y),
    })
}

/// Positive if the ring runs clockwise on a map.
pub fn signed_area(ring: &[Vertex]) -> f64 {
    ring.windows(2).map(|edge| turn(ring[0], edge[0], edge[1])).sum::<f64>() / 2.0
}

/// Twice the signed area of a triangle, and so zero if its corners are in line.
pub(super) fn turn(a: Vertex, b: Vertex, c: Vertex) -> f64 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

/// The closing edge comes first.
pub(super) fn ring_edges(ring: &[Vertex]) -> impl Iterator<Item = (Vertex, Vertex)> {
    ring.last().into_iter().chain(ring).copied().zip(ring.iter().copied())
}

pub fn distance_squared_to_edge(point: Vertex, from: Vertex, to: Vertex) -> f64 {
    let edge = [to[0] - from[0], to[1] - from[1]];
    let offset = [point[0] - from[0], point[1] - from[1]];
    let length_squared = edge[0] * edge[0] + edge[1] * edge[1];
    let mut along = 0.0;
    if length_squared > 0.0 {
        along = ((offset[0] * edge[0] + offset[1] * edge[1]) / length_squared).clamp(0.0, 1.0);
    }
    (offset[0] - along * edge[0]).powi(2) + (offset[1] - along * edge[1]).powi(2)
}

/// The nearest whole number. Without SSE4, `f64::round` is a call that costs more than all else done to a vertex.
pub fn rounded(number: f64) -> f64 {
    (number + 0.5f64.copysign(number)) as i64 as f64
}
