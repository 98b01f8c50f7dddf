//! A scene's outline in longitude and latitude, and in the zones that it touches.

use geo::{Area, BooleanOps, BoundingRect, Densify, Euclidean, LineString, MultiPolygon, Polygon, Rect, Translate};
use terra_grid::geodesy::METRES_PER_DEGREE;
use terra_grid::{Bounds, Crs, Extent, Transform, Zone};

use crate::Fault;
use crate::position::Position;

/// A line this long bends by about a tenth of a pixel from one projection to another.
fn straight_m(pixel_m: f64) -> f64 {
    (1500.0 * pixel_m.sqrt()).min(100_000.0)
}

/// `shape`, in the scene's pixels, as polygons that are split at 180°.
pub fn of(shape: &MultiPolygon, position: &Position, pixel_m: f64) -> Result<MultiPolygon, Fault> {
    let locator = position.locator()?;
    let ring = |ring: &LineString| {
        let mut points = points(&Euclidean.densify(ring, straight_m(pixel_m) / pixel_m));
        locator.to_lon_lat(&mut points);
        points.iter().all(|point| point[0].is_finite()).then(|| unwrapped(points))
    };
    let polygons: Option<MultiPolygon> =
        shape.iter().map(|part| Some(Polygon::new(ring(part.exterior())?, Vec::new()))).collect();
    // The corners of a globe's picture are not on it. Take the whole Earth, and let the pixels say where there is data.
    Ok(polygons.map_or_else(|| rectangle(&Bounds::WORLD.unwrapped()).into(), |polygons| split(&polygons)))
}

/// A ring with no jump at 180°. One that goes round a pole is closed over it.
pub fn unwrapped(mut points: Vec<[f64; 2]>) -> LineString {
    for index in 1..points.len() {
        points[index][0] += ((points[index - 1][0] - points[index][0]) / 360.0).round() * 360.0;
    }
    if let (Some(&[start, lat]), Some(&[end, _])) = (points.first(), points.last())
        && (end - start).abs() > 180.0
    {
        points.extend([end, start].map(|lon| [lon, 90f64.copysign(lat)]));
    }
    points.into()
}

/// Brings what runs past ±180° round to the other side.
pub fn split(shape: &MultiPolygon) -> MultiPolygon {
    within(shape, &Bounds::WORLD.unwrapped())
}

/// The parts of `shape`, taken once round the Earth each way too, that lie in a box.
fn within(shape: &MultiPolygon, area: &Extent) -> MultiPolygon {
    let mut parts = Vec::new();
    for (part, around) in shape.iter().filter_map(|part| Some((part, extent(part.bounding_rect()?)))) {
        for turn in [-360.0, 0.0, 360.0] {
            let around = Extent { min_x: around.min_x + turn, max_x: around.max_x + turn, ..around };
            if area.union(&around) == *area {
                parts.push(part.translate(turn, 0.0));
            } else if area.intersects(&around) {
                parts.extend(part.translate(turn, 0.0).intersection(&rectangle(area)));
            }
        }
    }
    MultiPolygon(parts)
}

pub fn bounds(footprint: &MultiPolygon) -> Option<Bounds> {
    let boxes = footprint.iter().filter_map(BoundingRect::bounding_rect).map(|part| Bounds::wrapping(&extent(part)));
    boxes.reduce(|all, part| all.union(&part))
}

/// The zones in which a footprint has some area.
pub fn zones(footprint: &MultiPolygon, bounds: &Bounds) -> Vec<Zone> {
    let least = footprint.unsigned_area() * 1e-9;
    Zone::touching(bounds)
        .filter(|zone| within(footprint, &zone.bounds().unwrapped()).unsigned_area() > least)
        .collect()
}

/// The rings of `shape` in a zone's coordinates, out to well past the zone's edges.
pub fn in_zone(shape: &MultiPolygon, zone: Zone, pixel_m: f64) -> Result<Vec<Vec<[f64; 2]>>, terra_grid::Error> {
    let transform = Transform::between(&Crs::wgs84(), &zone.into())?;
    let near = within(shape, &zone.bounds().unwrapped().grown(6.0));
    let mut rings = rings(&Euclidean.densify(&near, straight_m(pixel_m) / METRES_PER_DEGREE));
    rings.iter_mut().for_each(|ring| transform.apply(ring));
    Ok(rings)
}

pub fn rings(shape: &MultiPolygon) -> Vec<Vec<[f64; 2]>> {
    shape.iter().flat_map(|part| std::iter::once(part.exterior()).chain(part.interiors())).map(points).collect()
}

fn points(ring: &LineString) -> Vec<[f64; 2]> {
    ring.coords().map(|point| [point.x, point.y]).collect()
}

pub fn rectangle(extent: &Extent) -> Polygon {
    Rect::new([extent.min_x, extent.min_y], [extent.max_x, extent.max_y]).to_polygon()
}

pub fn extent(rect: Rect) -> Extent {
    Extent { min_x: rect.min().x, min_y: rect.min().y, max_x: rect.max().x, max_y: rect.max().y }
}
