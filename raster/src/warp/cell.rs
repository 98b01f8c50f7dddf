//! Decides how one rectangular cell of the warp's target is drawn.
//!
//! Nine probes are located in the source: the cell's corners, the middles of its sides and its centre. If a blend of
//! the corners predicts the other five, it is trusted for every pixel of the cell. If not, the cell is split.

use crate::Rect;

/// How far a blend may be from the truth, in target pixels.
const TOLERANCE_PIXELS: f64 = 1.0 / 16.0;
/// The tolerance grows no further once a target pixel spans this many source pixels.
const MAX_TOLERANCE_SCALE: f64 = 2.0;
/// Keeps a cell's source window in the processor's cache.
const MAX_CELL_PIXELS: u32 = 256;
/// A cell this small, none of whose probes has a position, is taken to have none at all.
const MAX_VOID_PIXELS: u32 = 8;
/// A source this close to the target's own grid is copied, not resampled.
const ON_GRID_PIXELS: f64 = 1.0 / 512.0;
/// A position further out than this counts as none, which keeps windows within what a `Rect` holds.
const MAX_POSITION_PIXELS: f64 = 1e15;
/// A window may have this many pixels for each of its cell's, and the allowance besides. A larger one would be mostly
/// read for nothing.
const MAX_WINDOW_RATIO: f64 = 16.0;
const WINDOW_ALLOWANCE_PIXELS: f64 = 4096.0;
/// Keeps positions in a window within fixed-point range.
const MAX_WINDOW_SIDE_PIXELS: f64 = 8192.0;

/// Each probe's place, as fractions across and down the cell.
const PROBES: [Point; 9] =
    [[0.0, 0.0], [0.5, 0.0], [1.0, 0.0], [0.0, 0.5], [0.5, 0.5], [1.0, 0.5], [0.0, 1.0], [0.5, 1.0], [1.0, 1.0]];

type Point = [f64; 2];
/// Where each of [`PROBES`] is in the source.
type Located = [Point; PROBES.len()];

pub enum CellPlan {
    /// No pixel of the source shows in the cell.
    Outside,
    Split,
    /// The cell is this window of the source, pixel for pixel.
    Copy {
        window: Rect,
    },
    Resample {
        window: Rect,
        corners: Corners,
    },
}

/// Where a cell's corners are in the source.
#[derive(Clone, Copy)]
pub struct Corners {
    top_left: Point,
    top_right: Point,
    bottom_left: Point,
    bottom_right: Point,
}

impl Corners {
    /// The position of the point that is these fractions across and down the cell.
    #[inline]
    pub fn blend(&self, [across, down]: Point) -> Point {
        [0, 1].map(|axis| {
            let left = self.top_left[axis] + (self.bottom_left[axis] - self.top_left[axis]) * down;
            let right = self.top_right[axis] + (self.bottom_right[axis] - self.top_right[axis]) * down;
            left + (right - left) * across
        })
    }

    /// The same corners, counted from a window's corner.
    pub fn within(self, window: Rect) -> Self {
        let moved = |[x, y]: Point| [x - window.x as f64, y - window.y as f64];
        Self {
            top_left: moved(self.top_left),
            top_right: moved(self.top_right),
            bottom_left: moved(self.bottom_left),
            bottom_right: moved(self.bottom_right),
        }
    }
}

pub fn plan(cell: Rect, source: Rect, locate: &mut impl FnMut(&mut [Point])) -> CellPlan {
    let probes = locate_probes(cell, locate);
    let longer_side = cell.width.max(cell.height);
    let has_position = |probe: &Point| probe.iter().all(|pixels| pixels.abs() < MAX_POSITION_PIXELS);
    if !probes.iter().all(has_position) {
        let is_void = longer_side <= MAX_VOID_PIXELS && !probes.iter().any(has_position);
        return if is_void { CellPlan::Outside } else { CellPlan::Split };
    }

    let [top_left, _, top_right, _, _, _, bottom_left, _, bottom_right] = probes;
    let corners = Corners { top_left, top_right, bottom_left, bottom_right };
    let errors = PROBES.iter().zip(probes).map(|(place, probe)| distance(corners.blend(*place), probe));
    let error = errors.fold(0.0, f64::max);
    let low = [0, 1].map(|axis| probes.iter().map(|probe| probe[axis]).fold(f64::INFINITY, f64::min));
    let high = [0, 1].map(|axis| probes.iter().map(|probe| probe[axis]).fold(f64::NEG_INFINITY, f64::max));

    // Between probes the cell may bulge by twice the error, and a sample draws on pixels half a pixel away.
    let reach = 2.0 * error + 0.5;
    let source_low = [source.x as f64, source.y as f64];
    let source_high = [source.right() as f64, source.bottom() as f64];
    if (0..2).any(|axis| high[axis] + reach <= source_low[axis] || low[axis] - reach >= source_high[axis]) {
        return CellPlan::Outside;
    }
    if let Some(window) = window_on_grid(cell, &probes) {
        return if window.intersection(source).is_some() { CellPlan::Copy { window } } else { CellPlan::Outside };
    }

    let width = f64::from(cell.width);
    let height = f64::from(cell.height);
    let source_pixels_per_pixel = (distance(top_left, top_right) / width).min(distance(top_left, bottom_left) / height);
    let is_too_curved = error > TOLERANCE_PIXELS * source_pixels_per_pixel.min(MAX_TOLERANCE_SCALE);
    // One pixel of margin each way, for the 2×2 block and for rounding.
    let window_corner = low.map(|position| position.floor() - 1.0);
    let [window_width, window_height] = [0, 1].map(|axis| high[axis].ceil() + 1.0 - window_corner[axis]);
    let is_window_too_large = window_width * window_height
        > MAX_WINDOW_RATIO * width * height + WINDOW_ALLOWANCE_PIXELS
        || window_width.max(window_height) > MAX_WINDOW_SIDE_PIXELS;
    if cell.area() > 1 && (longer_side > MAX_CELL_PIXELS || is_too_curved || is_window_too_large) {
        return CellPlan::Split;
    }
    let window = Rect::new(window_corner[0] as i64, window_corner[1] as i64, window_width as u32, window_height as u32);
    if window.intersection(source).is_some() { CellPlan::Resample { window, corners } } else { CellPlan::Outside }
}

/// A single pixel cannot be split, so only its centre matters. That stands for all of its probes.
fn locate_probes(cell: Rect, locate: &mut impl FnMut(&mut [Point])) -> Located {
    let in_target = |[across, down]: Point| {
        [cell.x as f64 + across * f64::from(cell.width), cell.y as f64 + down * f64::from(cell.height)]
    };
    if cell.area() == 1 {
        let mut centre = [in_target([0.5, 0.5])];
        locate(&mut centre);
        return [centre[0]; PROBES.len()];
    }
    let mut probes = PROBES.map(in_target);
    locate(&mut probes);
    probes
}

/// The window of the source whose pixels coincide with the cell's, if there is one.
fn window_on_grid(cell: Rect, probes: &Located) -> Option<Rect> {
    let [x, y] = probes[0].map(f64::round);
    for ([across, down], probe) in PROBES.into_iter().zip(probes) {
        let on_grid = [x + across * f64::from(cell.width), y + down * f64::from(cell.height)];
        if distance(on_grid, *probe) >= ON_GRID_PIXELS {
            return None;
        }
    }
    Some(Rect { x: x as i64, y: y as i64, ..cell })
}

/// A cell's quarters, the top left one last. A long thin cell is only cut in two across its length, or it would end as
/// slivers with few pixels to each probe.
pub fn split(cell: Rect) -> impl Iterator<Item = Rect> {
    let first_half = |side: u32, other_side: u32| if side <= other_side / 2 { 0 } else { side / 2 };
    let left_width = first_half(cell.width, cell.height);
    let top_height = first_half(cell.height, cell.width);
    let right_width = cell.width - left_width;
    let bottom_height = cell.height - top_height;
    let middle_x = cell.x + i64::from(left_width);
    let middle_y = cell.y + i64::from(top_height);
    let quarters = [
        Rect::new(middle_x, middle_y, right_width, bottom_height),
        Rect::new(cell.x, middle_y, left_width, bottom_height),
        Rect::new(middle_x, cell.y, right_width, top_height),
        Rect::new(cell.x, cell.y, left_width, top_height),
    ];
    quarters.into_iter().filter(|quarter| quarter.area() > 0)
}

#[inline]
fn distance(a: Point, b: Point) -> f64 {
    let x = a[0] - b[0];
    let y = a[1] - b[1];
    (x * x + y * y).sqrt()
}
