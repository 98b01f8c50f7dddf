//! The one warp: any raster onto any other grid.
//!
//! Only a sparse grid of points goes through the coordinate transform. The target is split into cells until a bilinear
//! blend of each cell's corners is within 1/16 pixel of the truth, so the cells close in on a tear such as 180°.

use crate::bilinear::Walk;
use crate::{Pixel, Raster, Rect};

const TOLERANCE_PIXELS: f64 = 1.0 / 16.0;
/// Keeps a cell's source window in the processor's cache.
const WIDEST_CELL: u32 = 256;
/// A cell this small, none of whose nine points has a position, is taken to have none at all.
const WIDEST_VOID: u32 = 8;
/// A source this close to the target's own grid is copied, not resampled.
const ON_GRID_PIXELS: f64 = 1.0 / 512.0;

/// Resamples a source bilinearly into a new raster.
///
/// `locate` turns target positions into source positions, or NaN. Both are in pixels, with a pixel's centre at +0.5.
/// `read` gives any window that meets `source`, empty where it has no data. Edges are left with fractions of cover:
/// composite first, and [`Raster::threshold`] last.
pub fn warp<P: Pixel, E>(
    width: u32,
    height: u32,
    source: Rect,
    mut locate: impl FnMut(&mut [[f64; 2]]),
    mut read: impl FnMut(Rect) -> Result<Raster<P>, E>,
) -> Result<Raster<P>, E> {
    let whole = Rect::sized(width, height);
    let mut target = None;
    let mut cells = vec![whole];
    while let Some(cell) = cells.pop() {
        match fit(cell, source, &mut locate) {
            Fit::Outside => {}
            Fit::Split => cells.extend(quarters(cell)),
            Fit::OnGrid(window) if cell == whole => return read(window),
            Fit::OnGrid(window) => {
                target.get_or_insert_with(|| Raster::empty(width, height)).paste(&read(window)?, cell.x, cell.y);
            }
            Fit::Blend(corners, window) => {
                let corners = corners.map(|[x, y]| [x - window.x as f64, y - window.y as f64]);
                resample(&read(window)?, corners, target.get_or_insert_with(|| Raster::empty(width, height)), cell);
            }
        }
    }
    Ok(target.unwrap_or_else(|| Raster::empty(width, height)))
}

/// Source positions of a cell's top left, top right, bottom left and bottom right corners.
type Corners = [[f64; 2]; 4];

enum Fit {
    Outside,
    Split,
    OnGrid(Rect),
    Blend(Corners, Rect),
}

fn fit(cell: Rect, source: Rect, locate: &mut impl FnMut(&mut [[f64; 2]])) -> Fit {
    let (width, height) = (f64::from(cell.width), f64::from(cell.height));
    let shares: [[f64; 2]; 9] = std::array::from_fn(|point| [(point % 3) as f64 / 2.0, (point / 3) as f64 / 2.0]);
    let mut points = shares.map(|[across, down]| [cell.x as f64 + across * width, cell.y as f64 + down * height]);
    if cell.area() == 1 {
        locate(&mut points[4..5]);
        points = [points[4]; 9];
    } else {
        locate(&mut points);
    }
    let side = cell.width.max(cell.height);
    // The bound also keeps positions within what a `Rect` holds.
    match points.iter().filter(|point| point.iter().all(|value| value.abs() < 1e15)).count() {
        9 => {}
        0 if side <= WIDEST_VOID => return Fit::Outside,
        _ => return Fit::Split,
    }

    let corners = [points[0], points[2], points[6], points[8]];
    let error =
        shares.iter().zip(points).map(|(share, point)| distance(blend(corners, *share), point)).fold(0.0, f64::max);
    let low = [0, 1].map(|axis| points.iter().map(|point| point[axis]).fold(f64::INFINITY, f64::min));
    let high = [0, 1].map(|axis| points.iter().map(|point| point[axis]).fold(f64::NEG_INFINITY, f64::max));
    let reach = 2.0 * error + 0.5;
    let (start, end) = ([source.x, source.y], [source.right(), source.bottom()]);
    if (0..2).any(|axis| high[axis] + reach <= start[axis] as f64 || low[axis] - reach >= end[axis] as f64) {
        return Fit::Outside;
    }

    let [x, y] = corners[0].map(f64::round);
    let on_grid = |(share, point): (&[f64; 2], [f64; 2])| {
        distance([x + share[0] * width, y + share[1] * height], point) < ON_GRID_PIXELS
    };
    if shares.iter().zip(points).all(on_grid) {
        let window = Rect { x: x as i64, y: y as i64, ..cell };
        return if window.intersection(source).is_some() { Fit::OnGrid(window) } else { Fit::Outside };
    }

    let step = (distance(corners[0], corners[1]) / width).min(distance(corners[0], corners[2]) / height);
    // One pixel of margin each way, for the 2×2 block and for rounding.
    let first = low.map(|position| position.floor() - 1.0);
    let size = [0, 1].map(|axis| high[axis].ceil() + 1.0 - first[axis]);
    let sparse = size[0] * size[1] > 16.0 * width * height + 4096.0 || size[0].max(size[1]) > 8192.0;
    if cell.area() > 1 && (side > WIDEST_CELL || error > TOLERANCE_PIXELS * step.min(2.0) || sparse) {
        return Fit::Split;
    }
    let window = Rect::new(first[0] as i64, first[1] as i64, size[0] as u32, size[1] as u32);
    if window.intersection(source).is_some() { Fit::Blend(corners, window) } else { Fit::Outside }
}

/// A long thin cell is only cut across, or it would end as slivers with few pixels to each transformed point.
fn quarters(cell: Rect) -> impl Iterator<Item = Rect> {
    let halves = |start: i64, length: u32, other: u32| {
        let first = if length <= other / 2 { 0 } else { length / 2 };
        [(start + i64::from(first), length - first), (start, first)]
    };
    let (columns, rows) = (halves(cell.x, cell.width, cell.height), halves(cell.y, cell.height, cell.width));
    let row = move |(y, height)| columns.map(|(x, width)| Rect::new(x, y, width, height));
    rows.into_iter().flat_map(row).filter(|quarter| quarter.area() > 0)
}

fn resample<P: Pixel>(window: &Raster<P>, corners: Corners, target: &mut Raster<P>, cell: Rect) {
    let fixed = |pixels: f64| (pixels * 65536.0 + 0.5f64.copysign(pixels)) as i32;
    for row in 0..cell.height {
        let down = (f64::from(row) + 0.5) / f64::from(cell.height);
        let (left, right) = (blend(corners, [0.0, down]), blend(corners, [1.0, down]));
        let step = [0, 1].map(|axis| (right[axis] - left[axis]) / f64::from(cell.width));
        let walk = Walk { start: [0, 1].map(|axis| fixed(left[axis] + step[axis] / 2.0 - 0.5)), step: step.map(fixed) };
        let out = &mut target.row_mut(cell.y as u32 + row)[cell.x as usize..][..cell.width as usize];
        P::sample(window.pixels(), window.width() as usize, walk, out);
    }
}

fn blend([a, b, c, d]: Corners, [across, down]: [f64; 2]) -> [f64; 2] {
    [0, 1].map(|axis| {
        let (left, right) = (a[axis] + (c[axis] - a[axis]) * down, b[axis] + (d[axis] - b[axis]) * down);
        left + (right - left) * across
    })
}

fn distance(a: [f64; 2], b: [f64; 2]) -> f64 {
    let (x, y) = (a[0] - b[0], a[1] - b[1]);
    (x * x + y * y).sqrt()
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;

    use super::*;
    use crate::{Coverage, Height, Heights, Picture, Rgba};

    fn warped<P: Pixel>(source: &Raster<P>, locate: impl Fn([f64; 2]) -> [f64; 2]) -> Raster<P> {
        let locate = |points: &mut [[f64; 2]]| points.iter_mut().for_each(|point| *point = locate(*point));
        warp(100, 100, source.rect(), locate, |window| Ok::<_, Infallible>(source.crop(window))).unwrap()
    }

    fn noise(seed: u64) -> Picture {
        let mut random = fastrand::Rng::with_seed(seed);
        Picture::from_fn(200, 200, |_, _| Rgba::of(random.u8(..), random.u8(..), random.u8(..)))
    }

    #[test]
    fn a_source_on_the_grid_is_copied() {
        let source = noise(5);
        assert_eq!(warped(&source, |[x, y]| [x + 150.0001, y - 3.0]), source.crop(Rect::new(150, -3, 100, 100)));
    }

    #[test]
    fn a_curved_mapping_is_followed_to_an_eighth_of_a_pixel() {
        let ramp = Heights::from_fn(300, 300, |x, _| Height::of(x as f32 + 0.5));
        let locate = |[x, y]: [f64; 2]| [20.0 + x + (y / 30.0).sin() * 9.0 + x * x / 200.0, 20.0 + y];
        let target = warped(&ramp, locate);
        for (x, y) in target.rect().cells(1, 1) {
            let error = f64::from(target.get(x as u32, y as u32).metres().unwrap())
                - locate([x as f64 + 0.5, y as f64 + 0.5])[0];
            assert!(error.abs() < 0.125, "{error} at {x}, {y}");
        }
    }

    #[test]
    fn abutting_pieces_add_up_to_the_whole() {
        let mut random = fastrand::Rng::with_seed(6);
        for seed in 0..20 {
            let (whole, (sin, cos)) = (noise(seed), (random.f64() * 6.3).sin_cos());
            let locate = |[x, y]: [f64; 2]| {
                [100.3 + (x - 50.0) * cos - (y - 50.0) * sin, 99.6 + (x - 50.0) * sin + (y - 50.0) * cos]
            };
            let mut joined = Picture::empty(100, 100);
            for (column, row) in whole.rect().cells(100, 100) {
                let piece = Rect::new(column * 100, row * 100, 100, 100);
                let within = |point| [locate(point)[0] - piece.x as f64, locate(point)[1] - piece.y as f64];
                joined.fill_from(&warped(&whole.crop(piece), within));
            }
            joined.threshold();
            assert_eq!(joined.coverage(), Coverage::Full);
            for (ours, theirs) in joined.pixels().iter().zip(warped(&whole, locate).pixels()) {
                assert!((0..3).all(|channel| ours.0[channel].abs_diff(theirs.0[channel]) <= 3), "{ours:?} {theirs:?}");
            }
        }
    }

    #[test]
    fn a_tear_and_a_void_are_followed_to_the_pixel() {
        let source = noise(7);
        let target = warped(&source, |[x, y]| if y > 70.0 { [f64::NAN; 2] } else { [(x + 163.0) % 200.0, y] });
        let expected = |x, y| if y < 70 { source.get((x + 163) % 200, y) } else { Rgba::EMPTY };
        assert_eq!(target, Picture::from_fn(100, 100, expected));
    }
}
