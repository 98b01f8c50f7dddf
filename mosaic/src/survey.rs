//! Which zones a view looks at, where in the picture each lies, and how coarse the picture is there.
//!
//! Points only ever go from the view to the Earth. That direction has no tear at 180°, and never asks a local
//! projection about a place on the far side of the world.

use terra_grid::geodesy::{METRES_PER_DEGREE, wrap_longitude};
use terra_grid::{Bounds, Crs, Extent, Scale, Transform, Zone};
use terra_raster::Rect;

use crate::{Result, View};

/// Stored pixels are enlarged by up to this much before the next finer scale, with four times as many, is read.
const MOST_ENLARGEMENT: f64 = 1.15;
/// How many times a tile of the coarsest scale can be halved: 200 pixels down to 25.
const MOST_HALVINGS: u8 = 3;
/// A cell is split until it is about as narrow as a zone.
const WIDEST_CELL_DEGREES: f64 = 4.0;
const MOST_CELLS_ACROSS: u32 = 64;
const NARROWEST_CELL: u32 = 8;
/// A bilinear sample depends on pixels up to one away, and their edges lie half a pixel further.
pub const REACH_PIXELS: f64 = 1.5;

/// A stored scale, or the coarsest one halved further for a view of the whole world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Level {
    pub scale: Scale,
    pub halvings: u8,
}

impl Level {
    fn for_pixel(metres: f64) -> Self {
        let number = (10.0 + (metres * MOST_ENLARGEMENT).log2().floor()) as u8;
        match Scale::new(number) {
            Some(scale) => scale.into(),
            None => Self { scale: Scale::COARSEST, halvings: (number - Scale::COARSEST.get()).min(MOST_HALVINGS) },
        }
    }

    pub fn metres_per_pixel(self) -> f64 {
        self.scale.metres_per_pixel() * f64::from(1u8 << self.halvings)
    }
}

impl From<Scale> for Level {
    fn from(scale: Scale) -> Self {
        Self { scale, halvings: 0 }
    }
}

/// Part of a view that shows one zone at one level of detail.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Piece {
    pub zone: Zone,
    pub level: Level,
    /// Where it is in the picture.
    pub rect: Rect,
    /// What it shows, in longitudes that run on past 180° rather than wrap.
    pub degrees: Extent,
}

/// A box of degrees with at least `metres` more on every side.
pub fn grow(degrees: &Extent, metres: f64) -> Extent {
    let tall = degrees.grown(1.01 * metres / METRES_PER_DEGREE);
    let narrowing = tall.min_y.abs().max(tall.max_y.abs()).min(85.0).to_radians().cos();
    let wide = degrees.grown(metres / METRES_PER_DEGREE / narrowing);
    Extent { min_x: wide.min_x, max_x: wide.max_x, ..tall }
}

/// The pieces of `view` in `zones`. Imagery as coarse as `coarsest` reaches into the view from further away.
pub fn survey(view: &View, zones: &[Zone], coarsest: Scale) -> Result<Vec<Piece>> {
    let to_earth = Transform::between(&view.crs, &Crs::wgs84())?;
    let narrowest = NARROWEST_CELL.max(view.width.max(view.height).div_ceil(MOST_CELLS_ACROSS));
    let mut pieces = Vec::new();
    let mut cells = vec![view.rect()];
    while let Some(cell) = cells.pop() {
        let ground = Ground::under(cell, view, &to_earth);
        if cell.width.max(cell.height) > narrowest && !ground.as_ref().is_some_and(|ground| ground.is_compact) {
            cells.extend(halves(cell));
        } else if let Some(Ground { degrees, level, .. }) = ground {
            let reach_m = REACH_PIXELS * level.max(coarsest.into()).metres_per_pixel();
            for &zone in zones {
                if let Some(degrees) = part_near(zone, &degrees, reach_m) {
                    add(&mut pieces, Piece { zone, level, rect: cell, degrees });
                }
            }
        }
    }
    Ok(pieces)
}

/// The part of a box that lies within `reach_m` of a zone.
fn part_near(zone: Zone, degrees: &Extent, reach_m: f64) -> Option<Extent> {
    let (own, middle) = (zone.bounds().unwrapped(), degrees.centre()[0]);
    let shift = zone.central_meridian() + wrap_longitude(middle - zone.central_meridian()) - middle;
    let shifted = Extent { min_x: degrees.min_x + shift, max_x: degrees.max_x + shift, ..*degrees };
    let across = grow(&shifted, reach_m).intersection(&own)?;
    // A zone is widened by as much as these latitudes call for, not by what its polar end would.
    let margin = grow(&across, reach_m).max_x - across.max_x;
    shifted.intersection(&own.grown(margin))
}

/// Joins a piece to one like it that it touches. Those apart stay apart, as where a view shows the world twice.
fn add(pieces: &mut Vec<Piece>, new: Piece) {
    let (a, around) = (new.rect, Rect::new(new.rect.x - 1, new.rect.y - 1, new.rect.width + 2, new.rect.height + 2));
    let alike = |old: &&mut Piece| (old.zone, old.level) == (new.zone, new.level);
    match pieces.iter_mut().rev().filter(alike).find(|old| old.rect.intersection(around).is_some()) {
        Some(Piece { rect: b, degrees, .. }) => {
            let (x, y) = (a.x.min(b.x), a.y.min(b.y));
            *b = Rect::new(x, y, (a.right().max(b.right()) - x) as u32, (a.bottom().max(b.bottom()) - y) as u32);
            *degrees = degrees.union(&new.degrees);
        }
        None => pieces.push(new),
    }
}

fn halves(cell: Rect) -> [Rect; 2] {
    let (width, height) = (cell.width / 2, cell.height / 2);
    if cell.width > cell.height {
        [Rect { x: cell.x + i64::from(width), width: cell.width - width, ..cell }, Rect { width, ..cell }]
    } else {
        [Rect { y: cell.y + i64::from(height), height: cell.height - height, ..cell }, Rect { height, ..cell }]
    }
}

/// What one cell of the picture shows.
struct Ground {
    degrees: Extent,
    level: Level,
    /// Wholly on the Earth, and small enough that nine points describe it.
    is_compact: bool,
}

impl Ground {
    fn under(cell: Rect, view: &View, to_earth: &Transform) -> Option<Self> {
        let (width, height) = (f64::from(cell.width), f64::from(cell.height));
        // The centre comes first, so that it is the anchor wherever it is on the Earth.
        let spots: [[f64; 2]; 9] = std::array::from_fn(|index| {
            let [across, down] = [index % 3, index / 3].map(|step| [0.5, 0.0, 1.0][step]);
            [cell.x as f64 + across * width, cell.y as f64 + down * height]
        });
        let on_earth = |[lon, lat]: &[f64; 2]| Bounds::WORLD.contains(wrap_longitude(*lon), *lat);
        let mut places = spots.map(|spot| view.position(spot));
        to_earth.apply(&mut places);
        let anchor = places.iter().position(on_earth)?;
        let ([column, row], [lon, lat]) = (spots[anchor], places[anchor]);

        // A tenth of a pixel towards the middle of the view stays on the Earth, however large the pixel.
        let inward = |at: f64, size: u32| at + if 2.0 * at < f64::from(size) { 0.1 } else { -0.1 };
        let mut steps =
            [[inward(column, view.width), row], [column, inward(row, view.height)]].map(|at| view.position(at));
        to_earth.apply(&mut steps);
        let [across, down] = steps.map(|[to_lon, to_lat]| {
            10.0 * METRES_PER_DEGREE * (wrap_longitude(to_lon - lon) * lat.to_radians().cos()).hypot(to_lat - lat)
        });
        // A long thin pixel reads no more stored pixels than one twice as long as wide.
        let pixel_m = (across * down).sqrt().max(across.max(down) / 2.0);
        let level = Level::for_pixel(if pixel_m.is_nan() { f64::INFINITY } else { pixel_m });

        let unwrapped = places.into_iter().filter(on_earth).map(|[x, y]| [lon + wrap_longitude(x - lon), y]);
        let sampled = Extent::around(unwrapped)?;
        let is_whole = places.iter().all(on_earth);
        let stretch = (across * width).max(down * height) / METRES_PER_DEGREE;
        let span = sampled.width().max(sampled.height()).max(stretch);
        // Edges bulge between the points, by a share of the cell that grows with its size.
        let bulge = if is_whole { (span / 200.0).min(0.1) } else { 0.5 };
        let mut degrees = sampled.grown(span * bulge + f64::EPSILON * 360.0);
        if span > 180.0 {
            degrees = Extent { min_x: lon - 360.0, max_x: lon + 360.0, ..degrees };
        }
        Some(Self { degrees, level, is_compact: is_whole && span <= WIDEST_CELL_DEGREES })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pixel_is_in_a_piece_of_its_own_zone() {
        let mut random = fastrand::Rng::with_seed(5);
        let zones: Vec<Zone> = Zone::all().collect();
        let places = [
            (3857, [180.0, 0.0]),
            (4326, [-180.0, 60.0]),
            (32617, [-78.0, 36.7]),
            (3413, [0.0, 83.0]),
            (3566, [-114.0, 40.0]),
        ];
        for (code, place) in places {
            let crs = Crs::epsg(code).unwrap();
            let [x, y] = Transform::between(&Crs::wgs84(), &crs).unwrap().point(place).unwrap();
            let widest = if crs.period().is_some() { 7.8 } else { 6.5 };
            for _ in 0..12 {
                let reach = 10f64.powf(1.0 + random.f64() * (widest - 1.0)) / crs.metres_per_unit();
                let [min_x, min_y, max_x, max_y] =
                    [(x, -1.0), (y, -1.0), (x, 1.0), (y, 1.0)].map(|(at, way)| at + way * reach * (0.1 + random.f64()));
                let extent = Extent { min_x, min_y, max_x, max_y };
                let view = View::new(crs.clone(), extent, random.u32(40..300), random.u32(40..300)).unwrap();
                let pieces = survey(&view, &zones, Scale::FINEST).unwrap();
                for _ in 0..200 {
                    let pixel = Rect::new(random.u32(..view.width).into(), random.u32(..view.height).into(), 1, 1);
                    let Some([lon, lat]) = view.lon_lat(pixel.x as f64 + 0.5, pixel.y as f64 + 0.5).unwrap() else {
                        continue;
                    };
                    let Some(zone) = Zone::at(lon, lat) else { continue };
                    let shows = |piece: &Piece| {
                        piece.zone == zone
                            && piece.rect.intersection(pixel).is_some()
                            && piece.degrees.contains([lon, lat])
                    };
                    assert!(pieces.iter().any(shows), "{pixel:?} at {lon}, {lat} of {extent:?} in {crs}");
                }
            }
        }
    }

    #[test]
    fn a_view_reads_the_coarsest_scale_that_keeps_its_detail() {
        for (pixel_m, scale, halvings) in
            [(0.0001, 0, 0), (0.86, 9, 0), (0.88, 10, 0), (1.0, 10, 0), (1.7, 10, 0), (20_000.0, 23, 1), (1e7, 23, 3)]
        {
            assert_eq!(Level::for_pixel(pixel_m), Level { scale: Scale::new(scale).unwrap(), halvings }, "{pixel_m} m");
        }
    }
}
