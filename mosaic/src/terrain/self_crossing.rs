//! Refuses polygons whose inside is open to argument.

use geo::line_intersection::{LineIntersection, line_intersection};
use geo::{Area, BooleanOps, Line, MapCoords, MultiPolygon};
use rstar::RTree;
use rstar::primitives::GeomWithData;
use terra_grid::geodesy::wrap_longitude;

use super::TerrainError;
use super::region::rings_of;

/// A real outline has a few sides near each side. This bounds the work for one whose sides are all near each other.
const MAX_PAIRS_PER_SIDE: usize = 50;
const MIN_PAIRS_ALLOWED: usize = 2_000_000;
/// Overlaps smaller than this share of the area are rounding, as where two parts abut.
const MAX_OVERLAP_SHARE: f64 = 1e-5;

pub fn check(polygons: &MultiPolygon, name: &str) -> Result<(), TerrainError> {
    let name = name.to_owned();
    let rings = polygons.iter().flat_map(rings_of);
    let sides = rings.enumerate().flat_map(|(number, ring)| ring.lines().map(move |side| (side, number)));
    let sides: RTree<GeomWithData<Line, usize>> =
        RTree::bulk_load(sides.map(|(side, ring)| GeomWithData::new(side, ring)).collect());

    let max_pairs = MIN_PAIRS_ALLOWED.max(MAX_PAIRS_PER_SIDE * sides.size());
    for (count, (one, other)) in sides.intersection_candidates_with_other_tree(&sides).enumerate() {
        if count > max_pairs {
            return Err(TerrainError::TooIntricate { name });
        }
        let is_same_ring = one.data == other.data;
        if is_same_ring
            && let Some(LineIntersection::SinglePoint { intersection, is_proper: true }) =
                line_intersection(*one.geom(), *other.geom())
        {
            return Err(TerrainError::SelfCrossing { name, lon: wrap_longitude(intersection.x), lat: intersection.y });
        }
    }
    if covers_ground_once(polygons) { Ok(()) } else { Err(TerrainError::SelfOverlapping { name }) }
}

/// Finds what no two sides of one ring show: a crossing at a corner, parts that overlap, and a hole that is outside.
fn covers_ground_once(polygons: &MultiPolygon) -> bool {
    let Some(&origin) = polygons.iter().find_map(|polygon| polygon.exterior().0.first()) else { return true };
    let polygons = polygons.map_coords(|corner| corner - origin);
    let by_winding = polygons.signed_area();
    let by_even_odd_rule = polygons.union(&MultiPolygon::empty()).unsigned_area();
    (by_winding - by_even_odd_rule).abs() <= MAX_OVERLAP_SHARE * by_even_odd_rule || by_even_odd_rule == 0.0
}
