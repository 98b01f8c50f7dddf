//! Which zones a view looks at, where in the picture each lies, and how coarse the picture is there.
//!
//! The picture is halved into cells until each shows only a few degrees of ground. A cell gives a piece for each zone
//! that its ground is near, and touching pieces of one zone and level are joined again.
//!
//! Points only ever go from the view to the Earth. That direction has no tear at 180°, and never asks a local
//! projection about a place on the far side of the world.

use terra_grid::geodesy::{METRES_PER_DEGREE, wrap_longitude};
use terra_grid::{Crs, Extent, Scale, Transform, Zone};
use terra_raster::Rect;

use super::ground::Ground;
use super::level::{Level, REACH_PIXELS};
use crate::{Result, View};

/// These two limits bound the work for a view whose cells never become compact, as at a pole or a horizon.
const MAX_CELLS_ACROSS: u32 = 64;
const MIN_CELL_PIXELS: u32 = 8;
/// A degree of latitude is up to 1% shorter than `METRES_PER_DEGREE`.
const LATITUDE_ALLOWANCE: f64 = 1.01;
/// Nearer to a pole there is no imagery, and a metre would be ever more degrees of longitude.
const MAX_LATITUDE: f64 = 85.0;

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

/// Part of a view that is not halved any further.
pub struct Cell {
    rect: Rect,
    /// `None` if it is off the Earth.
    ground: Option<Ground>,
}

/// The cells of a view, each worked out only when it is asked for.
pub fn cells(view: &View) -> Result<impl Iterator<Item = Cell>> {
    let to_degrees = Transform::between(&view.crs, &Crs::wgs84())?;
    let min_cell_pixels = MIN_CELL_PIXELS.max(view.width.max(view.height).div_ceil(MAX_CELLS_ACROSS));
    let mut pending = vec![view.rect()];
    Ok(std::iter::from_fn(move || {
        loop {
            let rect = pending.pop()?;
            let ground = Ground::under(rect, view, &to_degrees);
            let is_compact = ground.as_ref().is_some_and(|ground| ground.is_compact);
            if is_compact || rect.width.max(rect.height) <= min_cell_pixels {
                return Some(Cell { rect, ground });
            }
            pending.extend(halves(rect));
        }
    }))
}

/// The pieces of a view's cells in `zones`. Imagery as coarse as `coarsest` reaches into the view from further away.
pub fn zone_plan(cells: &[Cell], zones: &[Zone], coarsest: Scale) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for cell in cells {
        let Some(Ground { degrees, level, .. }) = cell.ground else { continue };
        let reach_m = REACH_PIXELS * level.max(coarsest.into()).metres_per_pixel();
        for &zone in zones {
            if let Some(degrees) = part_near(zone, &degrees, reach_m) {
                add(&mut pieces, Piece { zone, level, rect: cell.rect, degrees });
            }
        }
    }
    pieces
}

/// A box of degrees with at least `metres` more on every side.
pub fn grow(degrees: &Extent, metres: f64) -> Extent {
    let taller = degrees.grown(LATITUDE_ALLOWANCE * metres / METRES_PER_DEGREE);
    let highest_latitude = taller.min_y.abs().max(taller.max_y.abs()).min(MAX_LATITUDE);
    let wider = degrees.grown(metres / METRES_PER_DEGREE / highest_latitude.to_radians().cos());
    Extent { min_x: wider.min_x, max_x: wider.max_x, ..taller }
}

/// The part of a box that lies within `reach_m` of a zone, moved by whole turns to the zone's own longitudes.
fn part_near(zone: Zone, degrees: &Extent, reach_m: f64) -> Option<Extent> {
    let zone_degrees = zone.bounds().unwrapped();
    let [middle_lon, _] = degrees.centre();
    let shift = zone.central_meridian() + wrap_longitude(middle_lon - zone.central_meridian()) - middle_lon;
    let shifted = Extent { min_x: degrees.min_x + shift, max_x: degrees.max_x + shift, ..*degrees };
    let reached = grow(&shifted, reach_m).intersection(&zone_degrees)?;
    // A zone is widened by as much as these latitudes call for, not by what its polar end would.
    let margin = grow(&reached, reach_m).max_x - reached.max_x;
    shifted.intersection(&zone_degrees.grown(margin))
}

/// Joins a piece to one like it that it touches. Those apart stay apart, as where a view shows the world twice.
fn add(pieces: &mut Vec<Piece>, new: Piece) {
    let with_border = Rect::new(new.rect.x - 1, new.rect.y - 1, new.rect.width + 2, new.rect.height + 2);
    for old in pieces.iter_mut().rev() {
        if old.zone == new.zone && old.level == new.level && old.rect.intersection(with_border).is_some() {
            old.rect = enclosing(old.rect, new.rect);
            old.degrees = old.degrees.union(&new.degrees);
            return;
        }
    }
    pieces.push(new);
}

fn enclosing(a: Rect, b: Rect) -> Rect {
    let x = a.x.min(b.x);
    let y = a.y.min(b.y);
    let right = a.right().max(b.right());
    let bottom = a.bottom().max(b.bottom());
    Rect::new(x, y, (right - x) as u32, (bottom - y) as u32)
}

/// A cell cut across its longer side. The left or upper half comes last, so that a stack gives it back first.
fn halves(cell: Rect) -> [Rect; 2] {
    if cell.width > cell.height {
        let width = cell.width / 2;
        [Rect { x: cell.x + i64::from(width), width: cell.width - width, ..cell }, Rect { width, ..cell }]
    } else {
        let height = cell.height / 2;
        [Rect { y: cell.y + i64::from(height), height: cell.height - height, ..cell }, Rect { height, ..cell }]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Around a point, and from ten metres across to most of what the system can show.
    fn random_view(random: &mut fastrand::Rng, crs: &Crs, [x, y]: [f64; 2]) -> View {
        let max_exponent = if crs.full_turn().is_some() { 7.8 } else { 6.5 };
        let size = 10f64.powf(1.0 + random.f64() * (max_exponent - 1.0)) / crs.metres_per_unit();
        let mut reach = || size * (0.1 + random.f64());
        let extent = Extent { min_x: x - reach(), min_y: y - reach(), max_x: x + reach(), max_y: y + reach() };
        View::new(crs.clone(), extent, random.u32(40..300), random.u32(40..300)).unwrap()
    }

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
            let centre = Transform::between(&Crs::wgs84(), &crs).unwrap().point(place).unwrap();
            for _ in 0..12 {
                let view = random_view(&mut random, &crs, centre);
                let cells: Vec<Cell> = cells(&view).unwrap().collect();
                let pieces = zone_plan(&cells, &zones, Scale::FINEST);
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
                    assert!(pieces.iter().any(shows), "{pixel:?} at {lon}, {lat} of {:?} in {crs}", view.extent);
                }
            }
        }
    }
}
