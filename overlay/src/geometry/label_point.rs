//! The one point that stands for a shape, as the place of its label or of a search result.

use super::shape::{Shape, Vertex, extent_of, signed_area};
use crate::definition::GeometryKind;

/// How far down a polygon the places for its label are tried.
const HEIGHTS: [f64; 5] = [0.5, 0.375, 0.625, 0.25, 0.75];
/// A lot with no more corners than this is labelled halfway down.
const MAX_PLAIN_VERTICES: usize = 5;

impl Shape {
    /// It is within a polygon, and on a line.
    pub fn label_point(&self) -> Vertex {
        let point = match self.kind {
            GeometryKind::Point => self.paths[0][0],
            GeometryKind::Line => self.middle_of_line(),
            GeometryKind::Polygon => self.middle_of_polygon(),
        };
        point.map(f64::round)
    }

    fn middle_of_line(&self) -> Vertex {
        let line = self.paths.iter().max_by_key(|line| line.len()).expect("a shape has a path");
        extent_of(&line[(line.len() - 1) / 2..=line.len() / 2]).centre()
    }

    /// The middle of a wide span of the largest part, near its middle height.
    fn middle_of_polygon(&self) -> Vertex {
        let areas = self.paths.iter().map(|ring| (signed_area(ring), ring));
        let (_, largest) = areas.max_by(|a, b| a.0.total_cmp(&b.0)).expect("a shape has a path");
        let extent = extent_of(largest);
        let heights = if self.vertex_count() <= MAX_PLAIN_VERTICES { &HEIGHTS[..1] } else { &HEIGHTS[..] };

        let mut best = largest[0];
        let mut best_score = 0.0;
        for height in heights {
            let y = (extent.min_y + height * extent.height()).round();
            let mut crossings: Vec<_> = self.crossings(y).collect();
            crossings.sort_by(|a, b| a.x.total_cmp(&b.x));
            let mut winding = 0;
            for span in crossings.windows(2) {
                winding += span[0].winding;
                let score = (span[1].x - span[0].x) * (1.0 - (height - 0.5).abs());
                if winding != 0 && score > best_score {
                    best = [span[0].x.midpoint(span[1].x), y];
                    best_score = score;
                }
            }
        }
        best
    }
}
