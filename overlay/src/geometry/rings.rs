//! Makes rings fit for a vector tile, where none may cross or touch itself, and holes must follow their outer ring.
//!
//! Clipping, simplifying and rounding all break those rules, and so do many sources.

use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay::{IntOverlayOptions, Overlay};
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::core::solver::Solver;
use i_overlay::i_float::int::point::IntPoint;

use super::shape::{Path, Vertex, signed_area, turn};
use crate::HashMap;

/// Up to here, trying each pair of edges is quicker than a sweep.
const MAX_PAIRWISE_VERTICES: usize = 48;

/// The same ground, as valid polygons. Vertices are whole tile units, and those on a straight edge are kept.
pub fn valid_rings(mut rings: Vec<Path>) -> Vec<Path> {
    if let [ring] = &mut rings[..]
        && ring.len() <= MAX_PAIRWISE_VERTICES
        && is_simple(ring)
    {
        if signed_area(ring) < 0.0 {
            ring.reverse();
        }
        return rings;
    }
    let contour = |ring: &Path| ring.iter().map(|&[x, y]| IntPoint::new(x as i32, y as i32)).collect();
    let contours: Vec<Vec<IntPoint>> = rings.iter().map(contour).collect();
    let mut sweep =
        Overlay::with_contours_custom(&contours, &[], IntOverlayOptions::keep_all_points(), Solver::default());

    let mut valid = Vec::new();
    for polygon in sweep.overlay(OverlayRule::Subject, FillRule::NonZero) {
        let mut loops: Vec<Path> = polygon.iter().flat_map(|contour| simple_loops(contour)).collect();
        loops.sort_by_cached_key(|ring| signed_area(ring) < 0.0);
        valid.extend(loops);
    }
    valid
}

/// Splits a contour wherever it comes back to a vertex, as it does round a hole that touches the outside.
fn simple_loops(contour: &[IntPoint]) -> Vec<Path> {
    let path = |points: &[IntPoint]| points.iter().map(|point| [point.x.into(), point.y.into()]).collect::<Path>();
    let mut loops = Vec::new();
    let mut open: Vec<IntPoint> = Vec::with_capacity(contour.len());
    let mut places = HashMap::default();
    places.reserve(contour.len());
    for &point in contour {
        let place = *places.entry((point.x, point.y)).or_insert(open.len());
        if place < open.len() {
            loops.push(path(&open[place..]));
            for closed in open.drain(place + 1..) {
                places.remove(&(closed.x, closed.y));
            }
        } else {
            open.push(point);
        }
    }
    loops.push(path(&open));
    loops
}

fn is_simple(ring: &[Vertex]) -> bool {
    let count = ring.len();
    let vertex = |index: usize| ring[if index < count { index } else { index - count }];
    for first in 0..count {
        let [a, b, c] = [vertex(first), vertex(first + 1), vertex(first + 2)];
        let is_spike = turn(a, b, c) == 0.0 && !boxes_meet([a, c], [b, b]);
        if a == b || is_spike {
            return false;
        }
        // The last edge is the first one's neighbour.
        let end = if first == 0 { count - 1 } else { count };
        if (first + 2..end).any(|second| edges_meet([a, b], [vertex(second), vertex(second + 1)])) {
            return false;
        }
    }
    true
}

fn edges_meet([a, b]: [Vertex; 2], [c, d]: [Vertex; 2]) -> bool {
    boxes_meet([a, b], [c, d]) && turn(a, b, c) * turn(a, b, d) <= 0.0 && turn(c, d, a) * turn(c, d, b) <= 0.0
}

fn boxes_meet([a, b]: [Vertex; 2], [c, d]: [Vertex; 2]) -> bool {
    (0..2).all(|axis| a[axis].min(b[axis]) <= c[axis].max(d[axis]) && c[axis].min(d[axis]) <= a[axis].max(b[axis]))
}
