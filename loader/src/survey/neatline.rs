//! Finds the quadrangle that a whole map sheet shows, so that its printed margin can be left out.
//!
//! Sheets of a series are bounded by round meridians and parallels of their own datum, so the edge comes from
//! geometry. The pixels only confirm that what lies outside it is margin, and not more map.

use geo::{MultiPolygon, Polygon};
use terra_grid::{Crs, Extent, Transform};
use terra_raster::{Pixel, Rect, Rgba};

use super::Reasons;
use crate::position::Position;
use crate::source::Source;
use crate::{Fault, footprint};

/// Widths and heights of sheets, in minutes of arc, the largest first.
const SERIES: [[f64; 2]; 19] = [
    [360.0, 240.0],
    [180.0, 60.0],
    [120.0, 60.0],
    [90.0, 60.0],
    [60.0, 60.0],
    [60.0, 30.0],
    [30.0, 30.0],
    [30.0, 20.0],
    [36.0, 15.0],
    [30.0, 15.0],
    [22.5, 15.0],
    [20.0, 15.0],
    [15.0, 15.0],
    [15.0, 10.0],
    [15.0, 7.5],
    [10.0, 7.5],
    [10.0, 6.0],
    [7.5, 7.5],
    [7.5, 5.0],
];
const POINTS_A_SIDE: u32 = 32;
/// The map fills at least this share of its sheet.
const LEAST_SHARE: f64 = 0.4;

pub fn find(
    source: &Source,
    position: &Position,
    crs: &Crs,
    is_eager: bool,
    reasons: &mut Reasons,
) -> Result<Option<MultiPolygon>, Fault> {
    let geographic = crs.geographic()?;
    let (to_degrees, locator) = (Transform::between(crs, &geographic)?, position.locator()?);
    let minutes_per_unit = 60.0 * 360.0 / geographic.period().unwrap_or(360.0);
    let sheet = Extent { min_x: 0.0, min_y: 0.0, max_x: position.width.into(), max_y: position.height.into() };
    let centre = to_degrees.point(position.affine.apply(position.centre()));
    for (size, centre) in SERIES.into_iter().filter_map(|size| Some((size, centre?))) {
        let step = size.map(|minutes| minutes / minutes_per_unit);
        // The two- and three-degree series start on any whole degree.
        let [min_x, min_y] = [0, 1].map(|axis| {
            let grid = step[axis].min(if size[axis] % 60.0 == 0.0 { 60.0 / minutes_per_unit } else { f64::INFINITY });
            ((centre[axis] - step[axis] / 2.0) / grid).round() * grid
        });
        let mut ring = Extent { min_x, min_y, max_x: min_x + step[0], max_y: min_y + step[1] }.outline(POINTS_A_SIDE);
        to_degrees.apply_inverse(&mut ring);
        ring.iter_mut().for_each(|point| *point = position.affine.invert(*point));
        let share =
            geo::Area::unsigned_area(&Polygon::new(ring.clone().into(), Vec::new())) / (sheet.width() * sheet.height());
        let fits = ring.iter().all(|point| sheet.grown(0.005 * sheet.width()).contains(*point))
            && (LEAST_SHARE..0.999).contains(&share);
        if fits && (is_eager || has_margin(source, &ring, &sheet)?) {
            reasons.add(
                "margin",
                format!("clipped to its {}′ × {}′ quadrangle in {}", size[0], size[1], geographic.name()),
            );
            locator.to_lon_lat(&mut ring);
            ring.push(ring[0]);
            return Ok(Some(footprint::split(&Polygon::new(footprint::unwrapped(ring), Vec::new()).into())));
        }
    }
    reasons.add("margin", "none, because it does not show one quadrangle inside a blank margin");
    Ok(None)
}

/// Whether most patches between the quadrangle and the sheet's edge are blank paper, and clearly fewer inside it are.
fn has_margin(source: &Source, ring: &[[f64; 2]], sheet: &Extent) -> Result<bool, Fault> {
    let centre = Extent::around(ring.iter().copied()).map_or(sheet.centre(), |quadrangle| quadrangle.centre());
    let mut patches = Vec::new();
    for point in ring {
        let ray = [point[0] - centre[0], point[1] - centre[1]];
        let room = [sheet.width(), sheet.height()];
        let to_edge = [0, 1].map(|axis| (if ray[axis] > 0.0 { room[axis] } else { 0.0 } - centre[axis]) / ray[axis]);
        let to_edge = to_edge[0].abs().min(to_edge[1].abs());
        let side = ((to_edge - 1.0) * ray[0].abs().max(ray[1].abs()) / 4.0).min(sheet.width() / 150.0) as u32;
        for share in [0.25, 0.5, 0.75].into_iter().filter(|_| side >= 2) {
            for (is_outside, reach) in [(true, 1.0 + (to_edge - 1.0) * share), (false, 1.0 - share / 4.0)] {
                let [x, y] = [0, 1].map(|axis| (centre[axis] + ray[axis] * reach) as i64 - i64::from(side / 2));
                patches.push((is_outside, Rect::new(x, y, side, side)));
            }
        }
    }
    // From the top down, so that a striped file is read once.
    patches.sort_by_key(|(_, patch)| patch.y);
    let mut blank = [0.0; 2];
    for (is_outside, patch) in &patches {
        let pixels = source.read::<Rgba>(*patch)?.into_pixels();
        let is_paper = |pixel: &&Rgba| {
            pixel.is_empty() || pixel.0[..3].iter().all(|level| *level >= 190) && pixel.0[1].abs_diff(pixel.0[0]) < 20
        };
        let is_blank = pixels.iter().filter(is_paper).count() * 50 >= pixels.len() * 49
            || pixels.iter().all(|pixel| *pixel == Rgba::BLACK);
        blank[usize::from(*is_outside)] += f64::from(u8::from(is_blank)) * 2.0 / patches.len() as f64;
    }
    Ok(blank[1] >= 0.5 && blank[0] <= blank[1] - 0.15)
}
