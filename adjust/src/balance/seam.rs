//! Finds the ground that a photo should leave to those beneath it.
//!
//! The photo keeps the ground that is well inside it, and yields what is well inside another. Between the two is a band
//! that each side floods, taking first the pixels where the pictures differ most. So a building that leans two ways, or a
//! car that has moved, goes whole to one side, and the floods meet where the pictures agree. This is Soille's
//! morphological image compositing.

use std::collections::VecDeque;
use std::convert::Infallible;

use terra_raster::{Picture, Pixel, Rect, Rgba, Value, warp};

use super::depth::Depth;
use super::patches::Locate;

/// The answer reaches this far beyond each edge of the overview, so that feathering it leaves those edges alone.
pub const SEAM_MARGIN_PIXELS: u32 = 6;
/// The band is where neither photo is more than this many times as deep as the other.
const MAX_DEPTH_RATIO: f32 = 3.0;
/// An overlap with less than this between its middle and its edges has no room for a seam.
const MIN_DEPTH_PIXELS: f32 = 2.0;
/// A photo is an inset if it is nowhere deeper than those beneath by this share of its own depth.
const MIN_LEAD: f32 = 0.05;
/// An inset was put there to be seen. Its seam runs round it, at about this share of its depth.
const INSET_DEPTH: f32 = 0.08;
/// A seam keeps this far from what differs, and is smoothed over as much.
const CLEARANCE_PIXELS: usize = 2;
/// What it costs, in levels, to be at the edge of the band and not in its middle.
const OFF_MIDDLE_COST: f32 = 10.0;
/// A hole in one photo costs as much as a difference of so many levels.
const HOLE_COST: u8 = 20;
const COST_STEPS_PER_LEVEL: f32 = 2.0;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Kept,
    Yielded,
    Open,
}

/// A photo's overview, with its balanced colours.
pub struct Laid {
    pub overview: Picture,
    pub depth: Depth,
}

/// Its rasters are the photo's overview with the margin.
pub struct SeamFinder {
    own: Picture,
    own_depths: Vec<f32>,
    /// Of the photo beneath that is deepest at each pixel.
    other_depths: Vec<f32>,
    /// From that photo, in levels.
    differences: Vec<u8>,
}

impl SeamFinder {
    pub fn new(Laid { overview, depth }: &Laid) -> Self {
        let margin = SEAM_MARGIN_PIXELS;
        let grown = Rect::new(
            -i64::from(margin),
            -i64::from(margin),
            overview.width() + 2 * margin,
            overview.height() + 2 * margin,
        );
        Self {
            own: overview.crop(grown),
            own_depths: depth.window(grown).pixels().iter().copied().map(depth_of).collect(),
            other_depths: vec![0.0; grown.area()],
            differences: vec![0; grown.area()],
        }
    }

    /// `window` is the part of the photo's overview that the other may lie in, and `locate` leads from there to the other.
    /// `other_pixel` is the side of the other's pixels, in the photo's.
    pub fn add_beneath(&mut self, other: &Laid, other_pixel: f32, window: Rect, locate: Locate) {
        let Laid { overview: other, depth } = other;
        let margin = SEAM_MARGIN_PIXELS;
        let grown = Rect::new(window.x, window.y, window.width + 2 * margin, window.height + 2 * margin);
        let Some(part) = grown.intersection(self.own.rect()) else { return };
        let locate_part = |points: &mut [[f64; 2]]| {
            for [x, y] in points.iter_mut() {
                *x += part.x as f64 - f64::from(margin);
                *y += part.y as f64 - f64::from(margin);
            }
            locate(points);
        };
        let read_colours = |window| Ok::<_, Infallible>(other.crop(window));
        let Ok(colours) = warp(part.width, part.height, other.rect(), locate_part, read_colours);
        let read_depths = |window| Ok::<_, Infallible>(depth.window(window));
        let Ok(depths) = warp(part.width, part.height, other.rect(), locate_part, read_depths);

        for y in 0..part.height {
            let first = (part.y as usize + y as usize) * self.own.width() as usize + part.x as usize;
            for (index, (colour, depth)) in (first..).zip(colours.row(y).iter().zip(depths.row(y))) {
                let depth = other_pixel * depth_of(*depth);
                if depth > self.other_depths[index] {
                    self.other_depths[index] = depth;
                    self.differences[index] = difference(self.own.pixels()[index], *colour);
                }
            }
        }
    }

    /// Row by row, with the margin: whether the photo yields each pixel. `None` if it keeps them all.
    pub fn finish(mut self) -> Option<Vec<Vec<bool>>> {
        let depths = || self.own_depths.iter().copied().zip(self.other_depths.iter().copied());
        if !depths().any(|(own, other)| own.min(other) >= MIN_DEPTH_PIXELS) {
            return None;
        }
        let deepest = self.own_depths.iter().copied().fold(0.0, f32::max);
        if !depths().any(|(own, other)| own > other + MIN_LEAD * deepest) {
            let inset_depth = (INSET_DEPTH * deepest).max(MIN_DEPTH_PIXELS);
            self.other_depths.iter_mut().for_each(|depth| *depth = depth.min(inset_depth));
        }

        let fate_at = |(own, other): (&f32, &f32)| match (*own, *other) {
            (own, other) if own >= MAX_DEPTH_RATIO * other => Fate::Kept,
            (own, other) if other >= MAX_DEPTH_RATIO * own + 1.0 => Fate::Yielded,
            _ => Fate::Open,
        };
        let mut fates: Vec<Fate> = self.own_depths.iter().zip(&self.other_depths).map(fate_at).collect();
        let width = self.own.width() as usize;
        flood(&mut fates, &self.costs(), width);
        let yields = |row: &[Fate]| row.iter().map(|fate| *fate == Fate::Yielded).collect();
        fates.contains(&Fate::Yielded).then(|| fates.chunks(width).map(yields).collect())
    }

    /// Of running the seam through each pixel.
    fn costs(&self) -> Vec<u8> {
        let width = self.own.width() as usize;
        let differences: Vec<u16> = self.differences.iter().copied().map(u16::from).collect();
        let widened = filtered(&filtered(&differences, 1, u16::max), width, u16::max);
        let sums = filtered(&filtered(&widened, 1, u16::wrapping_add), width, u16::wrapping_add);
        let per_sum = ((2 * CLEARANCE_PIXELS + 1).pow(2) as f32).recip();
        let band_edge = (MAX_DEPTH_RATIO - 1.0) / (MAX_DEPTH_RATIO + 1.0);

        let cost = |(sum, (own, other)): (&u16, (&f32, &f32))| {
            let off_middle = (own - other) / ((own + other).max(1.0) * band_edge);
            (COST_STEPS_PER_LEVEL * (f32::from(*sum) * per_sum + OFF_MIDDLE_COST * off_middle * off_middle)) as u8
        };
        sums.iter().zip(self.own_depths.iter().zip(&self.other_depths)).map(cost).collect()
    }
}

fn depth_of(depth: Value) -> f32 {
    depth.number().unwrap_or(0.0)
}

/// In the band that differs most.
fn difference(own: Rgba, other: Rgba) -> u8 {
    if !own.is_full() || !other.is_full() {
        return HOLE_COST;
    }
    (0..3).map(|band| own.0[band].abs_diff(other.0[band])).fold(0, u8::max)
}

/// Combines each value with those within the clearance on both sides of it, `step` apart. The margin keeps one row's
/// end from the next one's start.
fn filtered(values: &[u16], step: usize, combine: impl Fn(u16, u16) -> u16) -> Vec<u16> {
    let mut combined = values.to_vec();
    for shift in (1..=CLEARANCE_PIXELS).map(|pixels| pixels * step) {
        for (own, after) in combined.iter_mut().zip(&values[shift..]) {
            *own = combine(*own, *after);
        }
        for (own, before) in combined[shift..].iter_mut().zip(values) {
            *own = combine(*own, *before);
        }
    }
    combined
}

/// Gives each open pixel the fate of the neighbour that reaches it first, always going on at the costliest.
fn flood(fates: &mut [Fate], costs: &[u8], width: usize) {
    let count = fates.len();
    let neighbours = |index: usize| {
        let column = index % width;
        let left = (column > 0).then(|| index - 1);
        let right = (column + 1 < width).then_some(index + 1);
        [left, right, index.checked_sub(width), Some(index + width).filter(|below| *below < count)]
            .into_iter()
            .flatten()
    };
    let mut by_cost = vec![VecDeque::new(); 256];
    for index in (0..count).filter(|index| fates[*index] == Fate::Open) {
        for settled in neighbours(index).filter(|neighbour| fates[*neighbour] != Fate::Open) {
            by_cost[usize::from(costs[settled])].push_back(settled as u32);
        }
    }

    let mut cost = by_cost.len() - 1;
    loop {
        let Some(index) = by_cost[cost].pop_front() else {
            let Some(lower) = cost.checked_sub(1) else { return };
            cost = lower;
            continue;
        };
        for neighbour in neighbours(index as usize) {
            if fates[neighbour] == Fate::Open {
                fates[neighbour] = fates[index as usize];
                by_cost[usize::from(costs[neighbour])].push_back(neighbour as u32);
                cost = cost.max(costs[neighbour].into());
            }
        }
    }
}
