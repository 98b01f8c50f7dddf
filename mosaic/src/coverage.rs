//! Where a selection has imagery, from its scenes' footprints.

use std::cmp::Reverse;

use geo::orient::Direction;
use geo::{BooleanOps, Intersects, MultiPolygon, Orient, Point, Polygon, Rect, Simplify, unary_union};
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
    let mut polygons = Vec::new();
    // The union tells holes from outlines by the way that they wind.
    selection.each_scene(snapshot, clip, |scene| polygons.extend(scene.footprint.orient(Direction::Default)))?;
    let mut whole = unary_union(&polygons);
    if let Some(clip) = clip {
        let parts = clip.parts().map(|part| Rect::new((part.west, part.south), (part.east, part.north)).to_polygon());
        whole = whole.intersection(&parts.collect::<MultiPolygon>());
    }
    let tolerance_degrees = tolerance_m / Crs::wgs84().metres_per_unit();
    let simplified = whole.iter().map(|polygon| simplify(polygon, tolerance_degrees));
    Ok(simplified.collect::<MultiPolygon>().orient(Direction::Default))
}

/// Never by so much that a small scene folds into a sliver.
fn simplify(polygon: &Polygon, tolerance_degrees: f64) -> Polygon {
    let breadth = geo::BoundingRect::bounding_rect(polygon).map_or(0.0, |rect| rect.width().min(rect.height()));
    polygon.simplify(tolerance_degrees.min(breadth / 8.0))
}

/// The scenes whose footprints hold a point, the one on top first.
pub fn scenes_at(snapshot: &Snapshot, selection: &Selection, lon: f64, lat: f64) -> Result<Vec<Scene>> {
    let mut scenes = Vec::new();
    selection.each_scene(snapshot, Some(Bounds::new(lon, lat, lon, lat)?), |scene| {
        if scene.footprint.intersects(&Point::new(lon, lat)) {
            scenes.push(scene);
        }
    })?;
    scenes.sort_by_cached_key(|scene| {
        (Reverse(scene.layer.vintage), scene.scale, Reverse((scene.captured, scene.name.clone())))
    });
    Ok(scenes)
}
