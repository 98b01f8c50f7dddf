//! Black or white fill with straight edges round a photo, as wedges that reach in from the picture's sides.
//!
//! Seen from one side, a **line** is a row or column that leads in from it, and **depth** is counted along that line.
//! `inspect/collar/` finds the wedges. Those of a film's border, which may have any colour, come from `inspect/film/`.

use std::ops::Range;

use geo::{Area, BooleanOps, Euclidean, Length, MultiPolygon, Polygon};
use serde::{Deserialize, Serialize};
use terra_raster::{Height, Pixel, Raster, Rect, Rgba};

use super::fill::Blank;
use super::footprint;
use super::region::{Region, Run};

/// How far from pure black or white the fill may stray, in levels. JPEG speckle stays within this.
pub const MAX_SPECKLE: u8 = 16;
/// How far the true edge may be from the straight line through it.
pub const SLACK_PIXELS: f64 = 1.25;
/// Zero in an elevation model is fill only at the foot of a cliff this high, so that a shore or a ramp stays.
const MIN_CLIFF_M: f32 = 20.0;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Collar(pub Vec<Wedge>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Side {
    Left,
    Right,
    Top,
    Bottom,
}

impl Side {
    fn lines_are_rows(self) -> bool {
        matches!(self, Self::Left | Self::Right)
    }

    /// How many lines lead in from this side.
    pub fn line_count(self, picture: Rect) -> u32 {
        if self.lines_are_rows() { picture.height } else { picture.width }
    }

    /// The length of each line.
    pub fn full_depth(self, picture: Rect) -> u32 {
        if self.lines_are_rows() { picture.width } else { picture.height }
    }

    /// The pixels in some lines, between two depths.
    pub fn rect(self, picture: Rect, lines: Range<u32>, depths: Range<u32>) -> Rect {
        let start = match self {
            Self::Left | Self::Top => depths.start,
            Self::Right | Self::Bottom => self.full_depth(picture) - depths.end,
        };
        let line_count = lines.end - lines.start;
        let length = depths.end - depths.start;
        if self.lines_are_rows() {
            Rect::new(start.into(), lines.start.into(), length, line_count)
        } else {
            Rect::new(lines.start.into(), start.into(), line_count, length)
        }
    }
}

/// Fill from one side up to a straight edge.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wedge {
    pub side: Side,
    /// The fill's level: 0 or 255.
    pub fill: u8,
    /// How far the fill strays from that: zero, or `MAX_SPECKLE`.
    pub speckle: u8,
    /// The lines that it spans: the first, and one past the last.
    pub lines: [u32; 2],
    /// The count of fill pixels in line `t` is `depth + slope × t`.
    pub depth: f64,
    pub slope: f64,
    /// How many pixels past the edge are blended with the fill.
    pub fringe: u32,
}

/// The largest difference between a pixel's channels and the fill.
pub fn contrast(pixel: Rgba, fill: u8) -> u8 {
    let [red, green, blue, _] = pixel.0;
    red.abs_diff(fill).max(green.abs_diff(fill)).max(blue.abs_diff(fill))
}

/// A pixel that can be told from fill.
pub trait CollarPixel: Pixel {
    /// The colour by which the collar is both found and removed.
    fn collar_colour(self) -> Rgba;
}

impl CollarPixel for Rgba {
    #[inline]
    fn collar_colour(self) -> Rgba {
        self
    }
}

impl CollarPixel for Height {
    /// Zero is black fill. Low ground is so dark that it makes no edge against that.
    fn collar_colour(self) -> Rgba {
        match self.number().map(f32::abs) {
            None => Rgba::EMPTY,
            Some(0.0) => Rgba::BLACK,
            Some(..MIN_CLIFF_M) => Rgba::grey(1),
            Some(_) => Rgba::grey(128),
        }
    }
}

impl Wedge {
    fn depth_at(&self, line: f64) -> f64 {
        self.depth + self.slope * line
    }

    /// The depth up to which every pixel of a line goes.
    fn certain_depth(&self, line: u32) -> f64 {
        let edge = self.depth_at(line.into());
        if self.fringe > 0 {
            edge + f64::from(self.fringe)
        } else if self.slope == 0.0 {
            edge
        } else {
            edge - 1.0
        }
    }

    /// Past the certain depth, and within the edge's slack, only pixels in the fill's colour go. So a clean edge loses
    /// no pixel of the photo.
    fn remove<P: CollarPixel>(&self, pixels: &mut Raster<P>, window: Rect, picture: Rect) {
        let in_window = if self.side.lines_are_rows() { window.y..window.bottom() } else { window.x..window.right() };
        let first_line = in_window.start.max(self.lines[0].into());
        let end_line = in_window.end.min(self.lines[1].into());
        let whole_pixels = |depth: f64| (depth.round() as u32).min(self.side.full_depth(picture));
        let is_fill = |pixel: P| !pixel.is_empty() && contrast(pixel.collar_colour(), self.fill) <= self.speckle;

        for line in (first_line..end_line).map(|line| line as u32) {
            let certain = self.certain_depth(line);
            let doubtful = whole_pixels(certain.max(self.depth_at(line.into()) + SLACK_PIXELS));
            let certain = whole_pixels(certain);
            clear(pixels, window, self.side.rect(picture, line..line + 1, 0..certain), |_| true);
            clear(pixels, window, self.side.rect(picture, line..line + 1, certain..doubtful), is_fill);
        }
    }

    /// For each line in which it has any depth, the pixel so far past its edge.
    pub fn pixels_past_edge(&self, picture: Rect, pixels: u32) -> Vec<[i32; 2]> {
        let pixel_in = |line: u32| {
            let edge = self.depth_at(line.into()).round();
            let depth = (edge as u32).saturating_add(pixels);
            let is_within = edge > 0.0 && depth < self.side.full_depth(picture);
            let pixel = is_within.then(|| self.side.rect(picture, line..line + 1, depth..depth + 1))?;
            Some([pixel.x as i32, pixel.y as i32])
        };
        (self.lines[0]..self.lines[1]).filter_map(pixel_in).collect()
    }

    /// The pixels that go whatever their colour, and those up to the edge itself.
    fn runs(&self, picture: Rect) -> Vec<Run> {
        let full_depth = self.side.full_depth(picture) as i32;
        let depth_of = |line: i32| (self.depth_at(line.into()) + f64::from(self.fringe)).round() as i32;
        let mut lines = self.lines[0] as i32..self.lines[1] as i32;
        match self.side {
            Side::Left => lines.map(|y| Run { y, start: 0, end: depth_of(y) }).collect(),
            Side::Right => lines.map(|y| Run { y, start: full_depth - depth_of(y), end: full_depth }).collect(),
            Side::Top | Side::Bottom => {
                let mut runs = Vec::new();
                for depth in 0..full_depth {
                    // The edge is straight, so the lines that are this deep are next to each other.
                    while !lines.is_empty() && depth_of(lines.start) <= depth {
                        lines.start += 1;
                    }
                    while !lines.is_empty() && depth_of(lines.end - 1) <= depth {
                        lines.end -= 1;
                    }
                    let y = if self.side == Side::Top { depth } else { full_depth - 1 - depth };
                    runs.push(Run { y, start: lines.start, end: lines.end });
                }
                runs
            }
        }
    }

    /// In pixels. It starts just outside the picture, so that taking it away leaves no sliver along the side.
    fn polygon(&self, picture: Rect) -> Polygon {
        let [start, end] = self.lines.map(f64::from);
        let [start_depth, end_depth] = [start, end].map(|line| self.depth_at(line - 0.5).max(0.0));
        let full_depth = f64::from(self.side.full_depth(picture));
        let to_pixels = |[line, depth]: [f64; 2]| match self.side {
            Side::Left => [depth, line],
            Side::Right => [full_depth - depth, line],
            Side::Top => [line, depth],
            Side::Bottom => [line, full_depth - depth],
        };
        let corners = [[start, -1.0], [end, -1.0], [end, end_depth], [start, start_depth]].map(to_pixels);
        Polygon::new(corners.to_vec().into(), Vec::new())
    }
}

/// Empties the pixels of `run` that pass a test. `pixels` shows `window` of the picture.
fn clear<P: Pixel>(pixels: &mut Raster<P>, window: Rect, run: Rect, goes: impl Fn(P) -> bool) {
    let Some(run) = run.intersection(window) else { return };
    let first_column = (run.x - window.x) as usize;
    for y in run.y..run.bottom() {
        let row = pixels.row_mut((y - window.y) as u32);
        for pixel in &mut row[first_column..][..run.width as usize] {
            if goes(*pixel) {
                *pixel = P::zeroed();
            }
        }
    }
}

impl Collar {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `None` if it is empty.
    pub fn colour(&self) -> Option<Blank> {
        Blank::of_level(self.0.first()?.fill.into())
    }

    /// What it removes, to within a pixel.
    pub fn pixels(&self, picture: Rect) -> Region {
        self.0.iter().flat_map(|wedge| wedge.runs(picture)).collect::<Region>().within(picture)
    }

    /// Empties the collar in `pixels`, which shows `window` of `picture`.
    pub fn remove<P: CollarPixel>(&self, pixels: &mut Raster<P>, window: Rect, picture: Rect) {
        for wedge in &self.0 {
            wedge.remove(pixels, window, picture);
        }
    }

    /// What is left of the picture, in pixels.
    pub fn inside(&self, picture: Rect) -> MultiPolygon {
        let whole = footprint::pixel_extent(picture);
        let mut remaining = MultiPolygon::from(footprint::rectangle(&whole));
        if self.is_empty() {
            return remaining;
        }
        for wedge in &self.0 {
            remaining = remaining.difference(&wedge.polygon(picture));
        }
        // Where two wedges nearly meet, they leave a sliver that holds no pixel.
        let is_over_a_pixel_wide = |part: &Polygon| part.unsigned_area() > Euclidean.length(part.exterior()) / 2.0;
        remaining.into_iter().filter(is_over_a_pixel_wide).collect()
    }
}
