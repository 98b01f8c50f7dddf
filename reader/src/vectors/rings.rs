//! Sorting a shapefile's rings, which come in any order, into polygons.

use geo::coordinate_position::{CoordPos, coord_pos_relative_to_ring};
use geo::{Area, BoundingRect, LineString, MultiPolygon, Polygon, Rect};
use rstar::RTree;
use rstar::primitives::{GeomWithData, Rectangle};

use super::feature::BadShape;

/// A ring with more corners than this is taken to hold whatever its box does, if no other ring's box holds that too.
/// Otherwise a lake of a million corners would be walked round for each of its islands.
const MAX_CORNERS_TO_TEST: usize = 10_000;
/// Far beyond any system's coordinates, and small enough for an area to be finite.
const MAX_COORDINATE: f64 = 1e15;

/// An outer ring's box, and its place among them.
type IndexedBox = GeomWithData<Rectangle<[f64; 2]>, usize>;

struct Ring {
    /// Closed.
    line: LineString,
    bounds: Rect,
    area: f64,
    holes: Vec<LineString>,
}

/// Outer rings run clockwise. One that runs the other way is a hole in the smallest that holds it, or else an outer
/// ring that was written backwards.
pub fn polygons(mut rings: Vec<LineString>) -> Result<MultiPolygon, BadShape> {
    if !rings.iter().flatten().all(|corner| corner.x.abs() < MAX_COORDINATE && corner.y.abs() < MAX_COORDINATE) {
        return Err(BadShape::OffEarth);
    }
    if rings.len() == 1 {
        return Ok(Polygon::new(rings.remove(0), Vec::new()).into());
    }

    let mut outers = Vec::new();
    let mut others = Vec::new();
    for ring in rings {
        let Some(bounds) = ring.bounding_rect() else { continue };
        let polygon = Polygon::new(ring, Vec::new());
        let signed_area = polygon.signed_area();
        let sorted = if signed_area < 0.0 { &mut outers } else { &mut others };
        sorted.push(Ring { line: polygon.into_inner().0, bounds, area: signed_area.abs(), holes: Vec::new() });
    }
    let mut boxes = RTree::bulk_load(outers.iter().enumerate().map(indexed_box).collect());
    others.sort_by(|a, b| b.area.total_cmp(&a.area));
    for ring in others {
        if let Some(holder) = holder_of(&ring, &outers, &boxes) {
            outers[holder].holes.push(ring.line);
        } else {
            boxes.insert(indexed_box((outers.len(), &ring)));
            outers.push(ring);
        }
    }
    Ok(outers.into_iter().map(|outer| Polygon::new(outer.line, outer.holes)).collect())
}

fn indexed_box((place, ring): (usize, &Ring)) -> IndexedBox {
    IndexedBox::new(Rectangle::from_corners(ring.bounds.min().into(), ring.bounds.max().into()), place)
}

fn holder_of(ring: &Ring, outers: &[Ring], boxes: &RTree<IndexedBox>) -> Option<usize> {
    let centre = ring.bounds.center().into();
    let around = boxes.locate_all_at_point(&centre).map(|found| found.data);
    let mut candidates: Vec<usize> = around.filter(|&place| outers[place].area > ring.area).collect();
    if let [only] = candidates[..]
        && outers[only].line.0.len() > MAX_CORNERS_TO_TEST
    {
        return Some(only);
    }
    candidates.sort_by(|&a, &b| outers[a].area.total_cmp(&outers[b].area));
    candidates.into_iter().find(|&place| holds(&outers[place].line, &ring.line))
}

/// It goes by the first corner that is not on the outer ring itself.
fn holds(outer: &LineString, ring: &LineString) -> bool {
    let mut positions = ring.coords().map(|&corner| coord_pos_relative_to_ring(corner, outer));
    positions.find(|position| *position != CoordPos::OnBoundary) != Some(CoordPos::Outside)
}
