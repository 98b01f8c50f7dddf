//! Where a selection has imagery, from the outlines of its scenes' data.

use geo::orient::Direction;
use geo::{Area, BooleanOps, Euclidean, Intersects, Length, LineString, MultiPolygon, Orient, Point, Polygon, Rect};
use geo::{Simplify, unary_union};
use terra_grid::{Bounds, Crs};
use terra_tile::TilePixel;
use terra_warehouse::{DataOutline, Scene, Snapshot};

use crate::{Result, Selection, stacking};

/// A polygon is simplified by at most this fraction of its own breadth.
const MAX_TOLERANCE_FRACTION: f64 = 1.0 / 8.0;

/// The union of all the scenes' footprints, in longitude and latitude. For a difference, the ground that both sides have.
pub fn footprint(snapshot: &Snapshot, selection: &Selection) -> Result<MultiPolygon> {
    if let Some([since, until]) = selection.sides() {
        let common = footprint(snapshot, &since)?.intersection(&footprint(snapshot, &until)?);
        return Ok(common.orient(Direction::Default));
    }
    if let Some(alone) = selection.alone() {
        return Ok(union(vec![alone.scene.imagery().clone()]));
    }
    let mut footprints = Vec::new();
    for summary in selection.vintages(snapshot)? {
        footprints.extend(snapshot.footprints(&selection.layer(summary.vintage))?);
    }
    Ok(union(footprints))
}

/// Outer rings run anticlockwise, as GeoJSON asks.
pub fn union(footprints: Vec<MultiPolygon>) -> MultiPolygon {
    // The union tells holes from outlines by the way that they wind.
    let polygons: Vec<_> = footprints.into_iter().flat_map(|footprint| footprint.orient(Direction::Default)).collect();
    trim(&unary_union(&polygons), None, 0.0)
}

/// A footprint cut to `clip` and simplified to `tolerance_m`, which costs far less than making it again.
pub fn trim(whole: &MultiPolygon, clip: Option<Bounds>, tolerance_m: f64) -> MultiPolygon {
    let clipped = clip.map(|clip| {
        let parts = clip.parts().map(|part| Rect::new((part.west(), part.south()), (part.east(), part.north())));
        whole.intersection(&parts.map(Rect::to_polygon).collect::<MultiPolygon>())
    });
    let tolerance_degrees = tolerance_m / Crs::wgs84().metres_per_unit();
    let simplified = clipped.as_ref().unwrap_or(whole).iter().map(|polygon| simplify(polygon, tolerance_degrees));
    simplified.collect::<MultiPolygon>().orient(Direction::Default)
}

/// Closes holes narrower than the tolerance, such as the hairlines between abutting scenes, but never simplifies by so
/// much that a small scene folds into a sliver.
fn simplify(polygon: &Polygon, tolerance_degrees: f64) -> Polygon {
    let holes = polygon.interiors().iter().filter(|hole| breadth(hole) > tolerance_degrees).cloned().collect();
    let tolerance_degrees = tolerance_degrees.min(breadth(polygon.exterior()) * MAX_TOLERANCE_FRACTION);
    Polygon::new(polygon.exterior().clone(), holes).simplify(tolerance_degrees)
}

/// How wide a ring is, from its area and its perimeter: a square's side, or twice a thin strip's width.
fn breadth(ring: &LineString) -> f64 {
    4.0 * Polygon::new(ring.clone(), Vec::new()).unsigned_area() / Euclidean.length(ring)
}

/// The scenes that have data at a point, the one on top first.
pub fn scenes_at(snapshot: &Snapshot, selection: &Selection, lon: f64, lat: f64) -> Result<Vec<Scene>> {
    let near = selection.scenes(snapshot, Some(Bounds::point(lon, lat)?))?;
    let point = [lon, lat];
    let mut scenes = Vec::new();
    let mut not_in_tile = Vec::new();
    for scene in near {
        let scene = scene?;
        if !scene.imagery().intersects(&Point::from(point)) {
            continue;
        }
        if has_data_at(&scene, snapshot, point)? { scenes.push(scene) } else { not_in_tile.push(scene) }
    }
    // A frame that gives way has data that its tile does not hold.
    not_in_tile.retain(|scene| stacking::gives_way(scene, &scenes, point));
    scenes.append(&mut not_in_tile);
    stacking::sort_from_the_top(&mut scenes, point);
    Ok(scenes)
}

/// For a point within its outline. That has a margin, and an old scene has none at all. The stored tile is exact, except that it cannot tell one
/// scene's pixels from those of another at the same scale.
fn has_data_at(scene: &Scene, snapshot: &Snapshot, point: [f64; 2]) -> Result<bool> {
    if scene.data_outline == DataOutline::Footprint {
        return Ok(true);
    }
    let Some(pixel) = TilePixel::at(point, scene.scale)? else { return Ok(false) };
    let Some(tile) = snapshot.tile(&scene.layer, pixel.key)? else { return Ok(false) };
    Ok(pixel.has_native_data(&tile)?)
}

#[cfg(test)]
mod tests {
    use geo::CoordsIter;
    use terra_grid::{Kind, Layer, Scale};
    use terra_warehouse::{Action, Report, SceneId, Theme, Warehouse};

    use super::*;

    /// Every such scene covers the same ground.
    fn scene(name: &str, vintage: &str, resolution_m: f64) -> Scene {
        Scene {
            id: SceneId::of(name.as_bytes()),
            layer: Layer { theme: Kind::Photo.into(), vintage: vintage.parse().unwrap() },
            path: name.into(),
            size: 1,
            modified_ns: 1,
            hash: name.into(),
            name: name.into(),
            footprint: Rect::new((-111.1, 40.0), (-111.0, 40.1)).to_polygon().into(),
            data_outline: DataOutline::Footprint,
            bounds: "-111.1,40,-111,40.1".parse().unwrap(),
            zones: vec!["12N".parse().unwrap()],
            scale: Scale::native(resolution_m).unwrap(),
            resolution_m,
            width: 1,
            height: 1,
            captured: None,
            crs: "EPSG:32612".into(),
            datum_shift: None,
            attribution: None,
            tags: Default::default(),
            fields: Default::default(),
            condition: Default::default(),
            original: None,
            rank: 0,
            placed: Default::default(),
            frame_centre: None,
            measure: None,
            seam: None,
            record: Default::default(),
        }
    }

    #[test]
    fn the_scenes_at_a_point_are_named_from_the_top_down() {
        // The scenes of 1 m and 1.5 m share a scale, and the coarser has the later name.
        let top_down = [
            scene("newest", "2022", 8.0),
            scene("finest", "2021", 0.5),
            scene("b-metre", "2021", 1.0),
            scene("a-metre", "2021", 1.0),
            scene("c-coarser", "2021", 1.5),
        ];
        assert!(top_down[1..].is_sorted_by(|upper, lower| upper.stacking_order() > lower.stacking_order()));

        let folder = tempfile::tempdir().unwrap();
        let warehouse = Warehouse::open_or_create(&folder.path().to_str().unwrap().parse().unwrap()).unwrap();
        let change = warehouse.begin(|| ()).unwrap();
        change.set_theme(Theme { name: Kind::Photo.into(), kind: Kind::Photo, private: false });
        for scene in &top_down {
            change.put_scene(scene.clone());
        }
        change.commit(Report::new(Action::Load)).unwrap();

        let at = |lon| scenes_at(&warehouse.snapshot(), &"photo".parse().unwrap(), lon, 40.05).unwrap();
        assert_eq!(at(-111.05), top_down);
        assert_eq!(at(-110.95), []);
    }

    #[test]
    fn simplifying_closes_hairlines_but_keeps_gaps_and_small_scenes() {
        let ring =
            |x: f64, width: f64, height: f64| Rect::new((x, x), (x + width, x + height)).to_polygon().into_inner().0;
        let county = Polygon::new(ring(0.0, 10.0, 10.0), vec![ring(1.0, 5.0, 0.001), ring(2.0, 1.0, 1.0)]);
        assert_eq!(simplify(&county, 0.1).interiors(), [ring(2.0, 1.0, 1.0)]);
        assert_eq!(simplify(&Polygon::new(ring(0.0, 0.01, 0.01), Vec::new()), 0.1).coords_count(), 5);
    }
}
