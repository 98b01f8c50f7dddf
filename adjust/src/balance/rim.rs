//! The outermost pixels of a photo's data, at full scale.
//!
//! Photos that only abut share no ground, and are compared across their edge. Two pixels that touch are much more
//! alike than two of an overview would be.

use bytemuck::{Pod, Zeroable};
use terra_raster::{Picture, Pixel, Rect, Rgba};

use super::Levels;
use super::robust::brightness;

/// Longer sides are averaged down to this many points.
const MAX_POINTS_A_SIDE: usize = 1024;
/// Pixels beside transparent ones are often mixed with their fill, so the colour is taken this far in.
const INSET_PIXELS: isize = 2;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct RimPoint {
    /// In the overview's pixels.
    pub(super) at: [f32; 2],
    pub(super) levels: Levels,
    /// How much brighter it is than the ground just inside it.
    pub(super) rise: f32,
}

/// The first or last pixel with data in a row or a column.
#[derive(Clone, Copy)]
struct End {
    along: usize,
    colour: Rgba,
    inner_colour: Rgba,
}

/// Both ends of each row, or of each column.
struct Lines {
    firsts: Vec<Option<End>>,
    lasts: Vec<Option<End>>,
    length: usize,
}

pub(super) struct RimFinder {
    rows: Lines,
    columns: Lines,
}

impl RimFinder {
    pub fn new(width: usize, height: usize) -> Self {
        let lines = |count: usize, length: usize| Lines { firsts: vec![None; count], lasts: vec![None; count], length };
        Self { rows: lines(height, width), columns: lines(width, height) }
    }

    /// Pieces must come from left to right and from the top down, and lie within the photo.
    pub fn add(&mut self, piece: &Picture, window: Rect) {
        let [left, top] = [window.x as usize, window.y as usize];
        let [width, height] = [window.width as usize, window.height as usize];
        let pixels = piece.pixels();
        for y in 0..height {
            self.rows.add(top + y, left, width, |x| pixels[y * width + x]);
        }
        for x in 0..width {
            self.columns.add(left + x, top, height, |y| pixels[y * width + x]);
        }
    }

    /// Side by side, in order along each. `factor` is the side of an overview's pixel.
    pub fn finish(self, factor: f32) -> Vec<RimPoint> {
        let step = self.rows.length.max(self.columns.length).div_ceil(MAX_POINTS_A_SIDE);
        let mut points = Vec::new();
        for ends in [&self.rows.firsts, &self.rows.lasts] {
            points.extend(averaged(ends, step, factor));
        }
        for ends in [&self.columns.firsts, &self.columns.lasts] {
            let transposed = |point: RimPoint| RimPoint { at: [point.at[1], point.at[0]], ..point };
            points.extend(averaged(ends, step, factor).map(transposed));
        }
        points
    }
}

impl Lines {
    /// For `count` pixels of a line, from `start` on.
    fn add(&mut self, line: usize, start: usize, count: usize, pixel: impl Fn(usize) -> Rgba) {
        let has_data = |index: &usize| !pixel(*index).is_empty();
        let Some(last) = (0..count).rev().find(has_data) else { return };
        let end_at = |edge: usize, inward: isize| {
            let step = |from: usize, pixels: isize| {
                from.checked_add_signed(inward * pixels).filter(|to| *to < count && has_data(to)).unwrap_or(from)
            };
            let is_photos_edge = start + edge == 0 || start + edge + 1 == self.length;
            let taken = if is_photos_edge { edge } else { step(edge, INSET_PIXELS) };
            Some(End { along: start + edge, colour: pixel(taken), inner_colour: pixel(step(taken, 1)) })
        };
        self.lasts[line] = end_at(last, -1);
        if self.firsts[line].is_none() {
            self.firsts[line] = end_at((0..last).find(has_data).unwrap_or(last), 1);
        }
    }
}

/// A point for each `step` lines, as if they were rows.
fn averaged(ends: &[Option<End>], step: usize, factor: f32) -> impl Iterator<Item = RimPoint> {
    ends.chunks(step).enumerate().filter_map(move |(number, ends)| {
        let mut sum = RimPoint::zeroed();
        let mut count = 0.0;
        for (line, end) in (number * step..).zip(ends) {
            let Some(End { along, colour, inner_colour }) = end else { continue };
            sum.at = [sum.at[0] + *along as f32 + 0.5, sum.at[1] + line as f32 + 0.5];
            sum.levels = [0, 1, 2].map(|band| sum.levels[band] + f32::from(colour.0[band]));
            sum.rise += brightness([0, 1, 2].map(|band| f32::from(colour.0[band]) - f32::from(inner_colour.0[band])));
            count += 1.0;
        }
        (count > 0.0).then(|| RimPoint {
            at: sum.at.map(|total| total / count / factor),
            levels: sum.levels.map(|total| total / count),
            rise: sum.rise / count,
        })
    })
}
