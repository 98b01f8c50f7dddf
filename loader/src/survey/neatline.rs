//! Finds the quadrangle that a whole map sheet shows, so that its printed margin can be left out.
//!
//! Sheets of a series are bounded by round meridians and parallels of their own datum, so the edge comes from
//! geometry. The pixels only confirm that what lies outside it is margin, and not more map.

use geo::{Area, MultiPolygon, Polygon};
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
const NAD27: u32 = 4267;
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
    let (own, nad27) = (crs.geographic()?, Crs::epsg(NAD27)?);
    let sheet = Extent { min_x: 0.0, min_y: 0.0, max_x: position.width.into(), max_y: position.height.into() };
    for size in SERIES {
        let Some(mut ring) = quadrangle(position, crs, &own, size, &sheet)? else { continue };
        if !is_eager && !has_margin(source, &ring, &sheet)? {
            continue;
        }
        // American sheets were drawn on NAD27, and are often passed on in a newer datum, up to 200 m from it.
        let (mut datum, locator, mut centre) = (&own, position.locator()?, [position.centre()]);
        locator.to_lon_lat(&mut centre);
        if nad27.area_of_use().is_some_and(|area| area.contains(centre[0][0], centre[0][1]))
            && let Some(older) = quadrangle(position, crs, &nad27, size, &sheet)?
            && evidence(source, &older)? > evidence(source, &ring)? + 0.1
        {
            (datum, ring) = (&nad27, older);
        }
        reasons.add("margin", format!("clipped to its {}′ × {}′ quadrangle in {}", size[0], size[1], datum.name()));
        locator.to_lon_lat(&mut ring);
        ring.push(ring[0]);
        return Ok(Some(footprint::split(&Polygon::new(footprint::unwrapped(ring), Vec::new()).into())));
    }
    reasons.add("margin", "none, because it does not show one quadrangle inside a blank margin");
    Ok(None)
}

/// The outline in pixels of the quadrangle of this size at the sheet's centre, if it fits the sheet.
fn quadrangle(
    position: &Position,
    crs: &Crs,
    geographic: &Crs,
    size: [f64; 2],
    sheet: &Extent,
) -> Result<Option<Vec<[f64; 2]>>, Fault> {
    let to_degrees = Transform::between(crs, geographic)?;
    let Some(centre) = to_degrees.point(position.affine.apply(position.centre())) else { return Ok(None) };
    let minutes_per_unit = 60.0 * 360.0 / geographic.period().unwrap_or(360.0);
    let step = size.map(|minutes| minutes / minutes_per_unit);
    // The two- and three-degree series start on any whole degree.
    let [min_x, min_y] = [0, 1].map(|axis| {
        let grid = if size[axis] % 60.0 == 0.0 { 60.0 / minutes_per_unit } else { step[axis] };
        ((centre[axis] - step[axis] / 2.0) / grid).round() * grid
    });
    let mut ring = Extent { min_x, min_y, max_x: min_x + step[0], max_y: min_y + step[1] }.outline(POINTS_A_SIDE);
    to_degrees.apply_inverse(&mut ring);
    ring.iter_mut().for_each(|point| *point = position.affine.invert(*point));
    let share = Polygon::new(ring.clone().into(), Vec::new()).unsigned_area() / (sheet.width() * sheet.height());
    let fits = ring.iter().all(|point| sheet.grown(0.005 * sheet.width()).contains(*point));
    Ok((fits && (LEAST_SHARE..0.999).contains(&share)).then_some(ring))
}

/// How much an outline looks like the map's edge: ink on it and just inside it, and none just outside. At most 2.
fn evidence(source: &Source, ring: &[[f64; 2]]) -> Result<f64, Fault> {
    let mut total = 0.0;
    for (from, to) in ring.iter().zip(&ring[1..]) {
        let (along, middle) = ([to[0] - from[0], to[1] - from[1]], [from[0].midpoint(to[0]), from[1].midpoint(to[1])]);
        // The ring is anticlockwise on the ground, and so the map is on its left as the sheet is usually held.
        let inward = [along[1], -along[0]].map(|part| part / along[0].hypot(along[1]));
        for (pixels, weight) in [(0.0, 1.0), (3.0, 1.0), (-3.0, -1.0)] {
            let [x, y] = [0, 1].map(|axis| (middle[axis] + inward[axis] * pixels) as i64 - 1);
            total +=
                if source.read::<Rgba>(Rect::new(x, y, 3, 3))?.pixels().iter().all(is_paper) { 0.0 } else { weight };
        }
    }
    Ok(total / ring.len() as f64)
}

fn is_paper(pixel: &Rgba) -> bool {
    pixel.is_empty() || pixel.0[..3].iter().all(|level| *level >= 190) && pixel.0[1].abs_diff(pixel.0[0]) < 20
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
        let is_blank = pixels.iter().filter(|pixel| is_paper(pixel)).count() * 50 >= pixels.len() * 49
            || pixels.iter().all(|pixel| *pixel == Rgba::BLACK);
        blank[usize::from(*is_outside)] += f64::from(u8::from(is_blank)) * 2.0 / patches.len() as f64;
    }
    Ok(blank[1] >= 0.5 && blank[0] <= blank[1] - 0.15)
}
