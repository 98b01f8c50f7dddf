//! Sorting a shapefile's rings, which come in any order, into polygons.

use geo::coordinate_position::{CoordPos, coord_pos_relative_to_ring};
use geo::{Area, BoundingRect, Intersects, LineString, MultiPolygon, Polygon, Rect};

/// A ring with more corners than this is taken to hold whatever its box does, if no other ring's box holds that too.
/// Otherwise a lake of a million corners would be walked round for each of its islands.
const MAX_CORNERS_TO_TEST: usize = 10_000;

struct Outer {
    polygon: Polygon,
    bounds: Rect,
    area: f64,
    holes: Vec<LineString>,
}

/// Outer rings run clockwise. One that runs the other way is a hole in the smallest that holds it, or else an outer
/// ring that was written backwards.
pub fn polygons(rings: Vec<LineString>) -> MultiPolygon {
    let mut outers = Vec::new();
    let mut others = Vec::new();
    for ring in rings {
        let Some(bounds) = ring.bounding_rect() else { continue };
        let polygon = Polygon::new(ring, Vec::new());
        let signed_area = polygon.signed_area();
        let sorted = if signed_area < 0.0 { &mut outers } else { &mut others };
        sorted.push(Outer { polygon, bounds, area: signed_area.abs(), holes: Vec::new() });
    }
    others.sort_by(|a, b| b.area.total_cmp(&a.area));
    for ring in others {
        match holder_of(&ring, &outers) {
            Some(holder) => outers[holder].holes.push(ring.polygon.into_inner().0),
            None => outers.push(ring),
        }
    }
    outers.into_iter().map(|outer| Polygon::new(outer.polygon.into_inner().0, outer.holes)).collect()
}

fn holder_of(ring: &Outer, outers: &[Outer]) -> Option<usize> {
    let may_hold = |outer: &Outer| outer.area > ring.area && outer.bounds.intersects(&ring.bounds.center());
    let mut candidates: Vec<usize> = (0..outers.len()).filter(|&place| may_hold(&outers[place])).collect();
    if let [only] = candidates[..]
        && outers[only].polygon.exterior().0.len() > MAX_CORNERS_TO_TEST
    {
        return Some(only);
    }
    candidates.sort_by(|&a, &b| outers[a].area.total_cmp(&outers[b].area));
    candidates.into_iter().find(|&place| holds(outers[place].polygon.exterior(), ring.polygon.exterior()))
}

/// It goes by the first corner that is not on the outer ring itself.
fn holds(outer: &LineString, ring: &LineString) -> bool {
    let mut positions = ring.coords().map(|&corner| coord_pos_relative_to_ring(corner, outer));
    outer.is_closed() && positions.find(|position| *position != CoordPos::OnBoundary) != Some(CoordPos::Outside)
}
