//! Cuts a shape to a box, one side at a time.
//!
//! A ring that leaves the box and comes back is joined along the side. That keeps the right ground inside it, though
//! the ring may then touch itself, which `valid_rings` puts right.

use terra_grid::Extent;

use super::shape::{Path, Shape, Vertex, extent_of, ring_edges};
use crate::definition::GeometryKind;

/// The half of the plane that one side of a box keeps.
#[derive(Clone, Copy)]
struct Side {
    /// 0 for x, and 1 for y.
    axis: usize,
    at: f64,
    /// 1 if it keeps what is greater, and -1 if what is less.
    inward: f64,
}

impl Side {
    fn all_of(window: &Extent) -> [Self; 4] {
        [
            Self { axis: 0, at: window.min_x, inward: 1.0 },
            Self { axis: 0, at: window.max_x, inward: -1.0 },
            Self { axis: 1, at: window.min_y, inward: 1.0 },
            Self { axis: 1, at: window.max_y, inward: -1.0 },
        ]
    }

    fn keeps(self, vertex: Vertex) -> bool {
        (vertex[self.axis] - self.at) * self.inward >= 0.0
    }

    fn keeps_all_of(self, extent: &Extent) -> bool {
        self.keeps([extent.min_x, extent.min_y]) && self.keeps([extent.max_x, extent.max_y])
    }

    /// The same whichever way the edge runs, so that neighbours which share an edge still do.
    fn crossing(self, from: Vertex, to: Vertex) -> Vertex {
        let (kept, lost) = if self.keeps(from) { (from, to) } else { (to, from) };
        let along = (self.at - kept[self.axis]) / (lost[self.axis] - kept[self.axis]);
        let mut crossing = [0, 1].map(|axis| kept[axis] + along * (lost[axis] - kept[axis]));
        crossing[self.axis] = self.at;
        crossing
    }

    fn clip_ring(self, ring: &[Vertex]) -> Path {
        let mut clipped = Vec::new();
        for (from, to) in ring_edges(ring) {
            if self.keeps(from) != self.keeps(to) {
                clipped.push(self.crossing(from, to));
            }
            if self.keeps(to) {
                clipped.push(to);
            }
        }
        clipped
    }

    fn clip_line(self, line: &[Vertex]) -> Vec<Path> {
        let mut runs = Vec::new();
        let mut run = if self.keeps(line[0]) { vec![line[0]] } else { Vec::new() };
        for edge in line.windows(2) {
            if self.keeps(edge[0]) != self.keeps(edge[1]) {
                run.push(self.crossing(edge[0], edge[1]));
            }
            if self.keeps(edge[1]) {
                run.push(edge[1]);
            } else if !run.is_empty() {
                runs.push(std::mem::take(&mut run));
            }
        }
        runs.push(run);
        runs.retain(|run| run.iter().any(|vertex| *vertex != run[0]));
        runs
    }
}

impl Shape {
    /// `None` if nothing is left.
    pub fn clipped(&self, window: &Extent) -> Option<Self> {
        let mut paths = Vec::new();
        for path in &self.paths {
            let extent = extent_of(path);
            if !extent.intersects(window) {
                continue;
            }
            let sides = Side::all_of(window).into_iter().filter(|side| !side.keeps_all_of(&extent));
            match self.kind {
                GeometryKind::Point => paths.push(path.clone()),
                GeometryKind::Line => paths.extend(clip_line(path, sides)),
                GeometryKind::Polygon => paths.extend(clip_ring(path, sides)),
            }
        }
        if paths.is_empty() { None } else { Some(Self { kind: self.kind, paths }) }
    }
}

fn clip_line(line: &Path, sides: impl Iterator<Item = Side>) -> Vec<Path> {
    sides.fold(vec![line.clone()], |runs, side| runs.iter().flat_map(|run| side.clip_line(run)).collect())
}

fn clip_ring(ring: &Path, sides: impl Iterator<Item = Side>) -> Option<Path> {
    let clipped = sides.fold(ring.clone(), |ring, side| side.clip_ring(&ring));
    if clipped.len() < 3 {
        return None;
    }
    let extent = extent_of(&clipped);
    (extent.width() > 0.0 && extent.height() > 0.0).then_some(clipped)
}
