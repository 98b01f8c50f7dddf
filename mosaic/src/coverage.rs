//! Where a selection has imagery, from its scenes' footprints.

use std::cmp::Reverse;

use geo::orient::Direction;
use geo::{Area, BooleanOps, Euclidean, Intersects, Length, LineString, MultiPolygon, Orient, Point, Polygon, Rect};
use geo::{Simplify, unary_union};
use terra_grid::{Bounds, Crs};
use terra_warehouse::{Scene, Snapshot};

use crate::{Result, Selection};

/// The union of the scenes' footprints in longitude and latitude, cut to `clip` and simplified to `tolerance_m`.
/// Outer rings run anticlockwise, as GeoJSON asks.
pub fn footprint(
    snapshot: &Snapshot,
    selection: &Selection,
    clip: Option<Bounds>,
    tolerance_m: f64,
) -> Result<MultiPolygon> {
    let mut footprints = Vec::new();
    if clip.is_some() {
        selection.scenes(snapshot, clip)?.try_for_each(|scene| scene.map(|scene| footprints.push(scene.footprint)))?;
    } else {
        for summary in selection.vintages(snapshot)? {
            footprints.extend(snapshot.footprints(&selection.layer(summary.vintage))?);
        }
    }
    // The union tells holes from outlines by the way that they wind.
    let polygons: Vec<_> = footprints.into_iter().flat_map(|footprint| footprint.orient(Direction::Default)).collect();
    Ok(trim(&unary_union(&polygons), clip, tolerance_m))
}

/// A footprint cut to `clip` and simplified to `tolerance_m`, which costs far less than making it again.
pub fn trim(whole: &MultiPolygon, clip: Option<Bounds>, tolerance_m: f64) -> MultiPolygon {
    let clipped = clip.map(|clip| {
        let parts = clip.parts().map(|part| Rect::new((part.west, part.south), (part.east, part.north)).to_polygon());
        whole.intersection(&parts.collect::<MultiPolygon>())
    });
    let tolerance_degrees = tolerance_m / Crs::wgs84().metres_per_unit();
    let simplified = clipped.as_ref().unwrap_or(whole).iter().map(|polygon| simplify(polygon, tolerance_degrees));
    simplified.collect::<MultiPolygon>().orient(Direction::Default)
}

/// Closes holes narrower than the tolerance, such as the hairlines between abutting scenes, but never simplifies by so
/// much that a small scene folds into a sliver.
fn simplify(polygon: &Polygon, tolerance_degrees: f64) -> Polygon {
    // A square's side, or twice a thin strip's width.
    let breadth =
        |ring: &LineString| 4.0 * Polygon::new(ring.clone(), Vec::new()).unsigned_area() / Euclidean.length(ring);
    let holes = polygon.interiors().iter().filter(|hole| breadth(hole) > tolerance_degrees).cloned().collect();
    let tolerance_degrees = tolerance_degrees.min(breadth(polygon.exterior()) / 8.0);
    Polygon::new(polygon.exterior().clone(), holes).simplify(tolerance_degrees)
}

/// The scenes whose footprints hold a point, the one on top first.
pub fn scenes_at(snapshot: &Snapshot, selection: &Selection, lon: f64, lat: f64) -> Result<Vec<Scene>> {
    let near = selection.scenes(snapshot, Some(Bounds::new(lon, lat, lon, lat)?))?;
    let mut scenes = near.collect::<Result<Vec<_>, _>>()?;
    scenes.retain(|scene| scene.footprint.intersects(&Point::new(lon, lat)));
    scenes.sort_by_cached_key(|scene| {
        (Reverse(scene.layer.vintage), scene.scale, Reverse((scene.captured, scene.name.clone())))
    });
    Ok(scenes)
}

#[cfg(test)]
mod tests {
    use geo::CoordsIter;

    use super::*;

    #[test]
    fn simplifying_closes_hairlines_but_keeps_gaps_and_small_scenes() {
        let ring =
            |x: f64, width: f64, height: f64| Rect::new((x, x), (x + width, x + height)).to_polygon().into_inner().0;
        let county = Polygon::new(ring(0.0, 10.0, 10.0), vec![ring(1.0, 5.0, 0.001), ring(2.0, 1.0, 1.0)]);
        assert_eq!(simplify(&county, 0.1).interiors(), [ring(2.0, 1.0, 1.0)]);
        assert_eq!(simplify(&Polygon::new(ring(0.0, 0.01, 0.01), Vec::new()), 0.1).coords_count(), 5);
    }
}
