//! A region in one zone's metres: clipping it to a tile, and the exact share of each pixel that it covers.

use terra_grid::{Crs, Extent, Transform, Zone};

use crate::{Result, View};

/// A side this long, about 100 m, bends by under a millimetre when it is projected.
const STRAIGHT_DEGREES: f64 = 0.001;
/// A line of continental length gets longer sides in place of more.
const MAX_ADDED_POINTS: f64 = 20_000.0;
/// A share of a pixel that is only rounding.
const NEGLIGIBLE_SHARE: f64 = 1e-7;

/// Its last corner joins its first.
type Ring = Vec<[f64; 2]>;

/// Outer rings run anticlockwise and holes clockwise. Clipping may leave sides that double back, which enclose nothing.
#[derive(Clone, Debug)]
pub struct Outline {
    rings: Vec<Ring>,
}

impl Outline {
    /// The part of some rings of degrees that lies in a zone. Their longitudes may run on past 180°.
    pub fn in_zone(degrees: impl Iterator<Item = Ring>, zone: Zone) -> Result<Self> {
        let to_zone = Transform::between(&Crs::wgs84(), &zone.into())?;
        let strip = zone.bounds().unwrapped();
        let whole = Self { rings: degrees.collect() };
        let mut rings = Vec::new();
        for turn in [-360.0, 0.0, 360.0] {
            let turned = Extent { min_x: strip.min_x + turn, max_x: strip.max_x + turn, ..strip };
            for mut ring in whole.clipped(&turned).rings {
                ring.push(ring[0]);
                let mut ring: Ring = densified(&ring).into_iter().map(|[lon, lat]| [lon - turn, lat]).collect();
                to_zone.apply(&mut ring);
                rings.push(ring);
            }
        }
        Ok(Self { rings })
    }

    pub fn clipped(&self, extent: &Extent) -> Self {
        let mut rings = Vec::new();
        for ring in &self.rings {
            if !Extent::around(ring.iter().copied()).is_some_and(|around| around.intersects(extent)) {
                continue;
            }
            let ring = clip(ring, 0, extent.min_x, |x| x >= extent.min_x);
            let ring = clip(&ring, 0, extent.max_x, |x| x <= extent.max_x);
            let ring = clip(&ring, 1, extent.min_y, |y| y >= extent.min_y);
            let ring = clip(&ring, 1, extent.max_y, |y| y <= extent.max_y);
            if ring.len() >= 3 {
                rings.push(ring);
            }
        }
        Self { rings }
    }

    pub fn extent(&self) -> Option<Extent> {
        Extent::around(self.rings.iter().flatten().copied())
    }

    pub fn area(&self) -> f64 {
        // Counted from one of its own corners, since northings are large enough to swamp a small area.
        let Some(&[origin_x, origin_y]) = self.rings.iter().flatten().next() else { return 0.0 };
        let twice = |([x0, y0], [x1, y1]): ([f64; 2], [f64; 2])| {
            (x0 - origin_x) * (y1 - origin_y) - (x1 - origin_x) * (y0 - origin_y)
        };
        self.rings.iter().flat_map(|ring| sides(ring)).map(twice).sum::<f64>() / 2.0
    }

    /// The share of each of a view's pixels that is inside, row by row. The outline must lie within the view.
    ///
    /// Each side notes, in the pixels that it passes through, how much it changes the share of all that is to its east.
    /// A running sum along each row then gives the shares.
    pub fn coverage(&self, view: &View) -> Vec<f32> {
        let width = view.width as usize;
        let size = [f64::from(view.width), f64::from(view.height)];
        let in_pixels = |point| {
            let position = view.pixel_position(point);
            [0, 1].map(|axis| position[axis].clamp(0.0, size[axis]))
        };
        // A side along the view's eastern edge writes to two more columns.
        let stride = width + 2;
        let mut changes = vec![0.0; stride * view.height as usize];
        for (from, to) in self.rings.iter().flat_map(|ring| sides(ring)) {
            add_side(&mut changes, stride, in_pixels(from), in_pixels(to));
        }
        let mut shares = Vec::with_capacity(width * view.height as usize);
        for row in changes.chunks(stride) {
            let mut share = 0.0;
            shares.extend(row[..width].iter().map(|change| {
                share += change;
                if share < NEGLIGIBLE_SHARE { 0.0 } else { share as f32 }
            }));
        }
        shares
    }
}

/// A line of degrees with points added, so that it keeps its course when it is projected.
pub fn densified(corners: &[[f64; 2]]) -> Vec<[f64; 2]> {
    let span = |leg: &[[f64; 2]]| (leg[1][0] - leg[0][0]).hypot(leg[1][1] - leg[0][1]);
    let step = STRAIGHT_DEGREES.max(corners.windows(2).map(span).sum::<f64>() / MAX_ADDED_POINTS);
    let mut points = Vec::new();
    for leg in corners.windows(2) {
        let pieces = (span(leg) / step).ceil().max(1.0);
        for piece in 0..pieces as usize {
            points.push([0, 1].map(|axis| leg[0][axis] + (leg[1][axis] - leg[0][axis]) * piece as f64 / pieces));
        }
    }
    points.extend(corners.last());
    points
}

fn sides(ring: &[[f64; 2]]) -> impl Iterator<Item = ([f64; 2], [f64; 2])> {
    ring.iter().copied().zip(ring.iter().copied().cycle().skip(1))
}

/// One step of Sutherland and Hodgman's clipping: the part of a ring on one side of `limit`, along one axis.
fn clip(ring: &[[f64; 2]], axis: usize, limit: f64, is_kept: impl Fn(f64) -> bool) -> Ring {
    let mut kept = Vec::new();
    for (from, to) in sides(ring) {
        if is_kept(from[axis]) {
            kept.push(from);
        }
        if is_kept(from[axis]) != is_kept(to[axis]) {
            let fraction = (limit - from[axis]) / (to[axis] - from[axis]);
            let mut crossing = [0, 1].map(|axis| from[axis] + fraction * (to[axis] - from[axis]));
            crossing[axis] = limit;
            kept.push(crossing);
        }
    }
    kept
}

/// A side that runs down the picture has the inside to its east.
fn add_side(changes: &mut [f64], stride: usize, from: [f64; 2], to: [f64; 2]) {
    if from[1] == to[1] {
        return;
    }
    let (sign, top, bottom) = if from[1] < to[1] { (1.0, from, to) } else { (-1.0, to, from) };
    let x_at = |y: f64| top[0] + (bottom[0] - top[0]) * ((y - top[1]) / (bottom[1] - top[1]));
    for row in top[1] as usize..bottom[1].ceil() as usize {
        let upper = top[1].max(row as f64);
        let lower = bottom[1].min(row as f64 + 1.0);
        let west = x_at(upper).min(x_at(lower));
        let east = x_at(upper).max(x_at(lower));
        let row_changes = &mut changes[row * stride..][..stride];
        for column in west as usize..=east as usize {
            let start = west.max(column as f64);
            let end = east.min(column as f64 + 1.0);
            let part_in_pixel = if east > west { (end - start) / (east - west) } else { 1.0 };
            let height = sign * (lower - upper) * part_in_pixel;
            let share_to_the_west = (start + end) / 2.0 - column as f64;
            row_changes[column] += height * (1.0 - share_to_the_west);
            row_changes[column + 1] += height * share_to_the_west;
        }
    }
}

#[cfg(test)]
mod tests {
    use geo::{Area, BooleanOps, Polygon, Rect};

    use super::*;

    /// Corners at random distances round a centre, some of them exactly on the pixels' edges.
    fn star(random: &mut fastrand::Rng, radii: std::ops::Range<f64>) -> Ring {
        let corners = random.usize(6..14);
        let corner = |number: usize| {
            let (sin, cos) = (std::f64::consts::TAU * number as f64 / corners as f64).sin_cos();
            let radius = radii.start + random.f64() * (radii.end - radii.start);
            let point = [4.0 + radius * cos, 4.0 + radius * sin];
            if radius > 5.0 && random.bool() { point.map(f64::round) } else { point }
        };
        (0..corners).map(corner).collect()
    }

    #[test]
    fn a_pixels_share_is_its_overlap_with_the_polygon() {
        let mut random = fastrand::Rng::with_seed(18);
        let extent = Extent { min_x: 0.0, min_y: 0.0, max_x: 8.0, max_y: 8.0 };
        let view = View::new(Crs::web_mercator(), extent, 8, 8).unwrap();
        for _ in 0..40 {
            let outer = star(&mut random, 2.5..7.0);
            let hole: Ring = star(&mut random, 0.3..1.8).into_iter().rev().collect();
            let polygon = Polygon::new(outer.clone().into(), vec![hole.clone().into()]);
            let outline = Outline { rings: vec![outer, hole] }.clipped(&extent);
            let shares = outline.coverage(&view);
            for ((column, row), share) in view.rect().cells(1, 1).zip(&shares) {
                let [x, y] = [column as f64, 7.0 - row as f64];
                let overlap = polygon.intersection(&Rect::new((x, y), (x + 1.0, y + 1.0)).to_polygon()).unsigned_area();
                assert!((f64::from(*share) - overlap).abs() < 1e-5, "{share}, not {overlap}, at {column}, {row}");
            }
            assert!((f64::from(shares.iter().sum::<f32>()) - outline.area()).abs() < 1e-3);
        }
    }
}
