//! The black or white fill round a photo, as wedges that reach in from the picture's sides.

use geo::{Area, BooleanOps, Euclidean, Length, MultiPolygon, Polygon};
use serde::{Deserialize, Serialize};
use terra_grid::Extent;
use terra_raster::{Height, Pixel, Raster, Rect, Rgba};

use crate::footprint;

/// How far from pure black or white the fill may stray. JPEG speckle stays within this.
pub const SPECKLE: u8 = 16;
/// How far the true edge may be from the straight line through it.
pub const SLACK_PIXELS: f64 = 1.25;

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
    /// How many lines of pixels lead in from this side, and how long each is.
    pub fn lines_and_depth(self, width: u32, height: u32) -> (u32, u32) {
        if matches!(self, Self::Left | Self::Right) { (height, width) } else { (width, height) }
    }

    /// The pixels in some of those lines, between two depths.
    pub fn rect(self, lines: [u32; 2], depths: [u32; 2], width: u32, height: u32) -> Rect {
        let (count, deep) = (lines[1] - lines[0], depths[1] - depths[0]);
        match self {
            Self::Left => Rect::new(depths[0].into(), lines[0].into(), deep, count),
            Self::Right => Rect::new((width - depths[1]).into(), lines[0].into(), deep, count),
            Self::Top => Rect::new(lines[0].into(), depths[0].into(), count, deep),
            Self::Bottom => Rect::new(lines[0].into(), (height - depths[1]).into(), count, deep),
        }
    }
}

/// Fill from one side up to a straight edge.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wedge {
    pub side: Side,
    /// 0 or 255.
    pub fill: u8,
    /// How far the fill strays from that: zero, or `SPECKLE`.
    pub speckle: u8,
    /// The rows or columns that it spans: the first, and one past the last.
    pub lines: [u32; 2],
    /// The count of fill pixels in line `t` is `depth + slope × t`.
    pub depth: f64,
    pub slope: f64,
    /// How many pixels past the edge are blended with the fill.
    pub fringe: u32,
}

/// The largest difference between a pixel's channels and the fill.
pub fn contrast(pixel: Rgba, fill: u8) -> u8 {
    pixel.0[0].abs_diff(fill).max(pixel.0[1].abs_diff(fill)).max(pixel.0[2].abs_diff(fill))
}

/// A height as the search for a collar sees it. Zero is fill only at the foot of a cliff, so that a shore or a
/// ramp stays.
pub fn height_as_colour(height: Height) -> Rgba {
    match height.metres().map(f32::abs) {
        None => Rgba::EMPTY,
        Some(0.0) => Rgba::BLACK,
        Some(..20.0) => Rgba::grey(1),
        Some(_) => Rgba::grey(128),
    }
}

impl Wedge {
    pub fn depth_at(&self, line: f64) -> f64 {
        self.depth + self.slope * line
    }

    /// Up to the first depth everything goes. From there to the second, only pixels in the fill's colour do, so a
    /// clean edge loses no pixel.
    fn reach(&self, line: u32, most: u32) -> [u32; 2] {
        let edge = self.depth_at(line.into());
        let certain = if self.fringe > 0 {
            edge + f64::from(self.fringe)
        } else if self.slope == 0.0 {
            edge
        } else {
            edge - 1.0
        };
        [certain, certain.max(edge + SLACK_PIXELS)].map(|depth| (depth.round() as u32).min(most))
    }
}

impl Collar {
    /// Empties the collar in `window`, which shows `rect` of a picture `width` × `height`.
    /// `colour` gives a pixel as the search for the collar saw it.
    pub fn remove<P: Pixel>(
        &self,
        window: &mut Raster<P>,
        rect: Rect,
        [width, height]: [u32; 2],
        colour: impl Fn(P) -> Rgba,
    ) {
        for wedge in &self.0 {
            let (_, most) = wedge.side.lines_and_depth(width, height);
            let span = if matches!(wedge.side, Side::Left | Side::Right) {
                rect.y..rect.bottom()
            } else {
                rect.x..rect.right()
            };
            for line in span.start.max(wedge.lines[0].into())..span.end.min(wedge.lines[1].into()) {
                let (line, [certain, doubtful]) = (line as u32, wedge.reach(line as u32, most));
                for (depths, is_certain) in [([0, certain], true), ([certain, doubtful], false)] {
                    let Some(run) = wedge.side.rect([line, line + 1], depths, width, height).intersection(rect) else {
                        continue;
                    };
                    for y in run.y..run.bottom() {
                        for pixel in
                            &mut window.row_mut((y - rect.y) as u32)[(run.x - rect.x) as usize..][..run.width as usize]
                        {
                            if is_certain || !pixel.is_empty() && contrast(colour(*pixel), wedge.fill) <= wedge.speckle
                            {
                                *pixel = P::zeroed();
                            }
                        }
                    }
                }
            }
        }
    }

    /// What is left of the picture, in pixels.
    pub fn inside(&self, width: u32, height: u32) -> MultiPolygon {
        let (width, height) = (f64::from(width), f64::from(height));
        let whole = footprint::rectangle(&Extent { min_x: 0.0, min_y: 0.0, max_x: width, max_y: height });
        if self.0.is_empty() {
            return whole.into();
        }
        let left = self.0.iter().fold(MultiPolygon::from(whole), |left, wedge| {
            let [start, end] = wedge.lines.map(f64::from);
            let [near, far] = [start, end].map(|line| wedge.depth_at(line - 0.5).max(0.0));
            let corners =
                [[start, -1.0], [end, -1.0], [end, far], [start, near]].map(|[line, depth]| match wedge.side {
                    Side::Left => [depth, line],
                    Side::Right => [width - depth, line],
                    Side::Top => [line, depth],
                    Side::Bottom => [line, height - depth],
                });
            left.difference(&Polygon::new(corners.to_vec().into(), Vec::new()))
        });
        // Where two wedges nearly meet, they leave a sliver that holds no pixel.
        left.into_iter().filter(|part| part.unsigned_area() > Euclidean.length(part.exterior()) / 2.0).collect()
    }
}
