//! Measures two photos in small patches: of the ground that both show, or of the strips on each side of their edge.

use rstar::RTree;
use rstar::primitives::GeomWithData;
use terra_raster::{Picture, Pixel, Rect};

use super::Levels;
use super::overview::Look;
use super::rim::RimPoint;
use super::robust::brightness;
use crate::plane::distance;

/// A patch of an overlap is divided into this many blocks each way. Contrast is that between the blocks, so neither
/// grain nor sharpness has a say in it.
const BLOCKS_A_SIDE: usize = 4;
const BLOCKS: usize = BLOCKS_A_SIDE * BLOCKS_A_SIDE;
const MAX_SAMPLES_A_BLOCK_SIDE: usize = 6;
/// A patch is at least this many of the coarser overview's pixels wide.
const MIN_PATCH_PIXELS: f64 = 8.0;
/// Both photos must have data in this share of a patch.
const MIN_SHARED: f32 = 0.25;
/// How much a patch counts whose two pictures have nothing in common, as under cloud or after real change.
const MIN_TRUST: f32 = 0.05;

/// A patch of an edge has this many of the coarser rim's points.
const POINTS_A_PATCH: f64 = 4.0;
/// Rims touch if they are within this many of the coarser overview's pixels, and the step between their points.
const MAX_GAP_PIXELS: f64 = 3.0;
/// The texture of an edge is that of so many patches on each side too.
const TEXTURE_REACH_PATCHES: usize = 4;
/// Where the ground changes by this many levels in and beside a patch of an edge, it may do so across the edge too, and
/// the patch counts half.
const ROUGH_LEVELS: f32 = 6.0;

/// Turns positions in one overview into positions in another, or NaN.
pub type Locate<'a> = &'a dyn Fn(&mut [[f64; 2]]);

/// One photo, with what is compared of it.
pub struct Side<'a, T: ?Sized> {
    pub look: &'a Look,
    pub pixels: &'a T,
}

/// One piece of ground in two photos.
#[derive(Clone, Copy, Debug)]
pub struct Patch {
    pub(super) seen: [Seen; 2],
    /// From 0 to 1.
    pub(super) trust: f32,
    /// The lesser contrast round it, as a share of its whole photo's. Open water has next to none.
    pub(super) texture: f32,
}

/// A patch in one photo.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Seen {
    /// As fractions of the photo's width and height.
    pub place: [f32; 2],
    pub mean: Levels,
    /// The standard deviation.
    pub contrast: Levels,
}

impl Seen {
    fn of(samples: &[Levels], place: [f32; 2]) -> Self {
        let count = samples.len() as f32;
        let mean = [0, 1, 2].map(|band| samples.iter().map(|levels| levels[band]).sum::<f32>() / count);
        let squares = |band: usize| samples.iter().map(|levels| (levels[band] - mean[band]).powi(2)).sum::<f32>();
        Self { place, mean, contrast: [0, 1, 2].map(|band| (squares(band) / count).sqrt()) }
    }
}

/// `window` is the part of the first overview that the second may lie in.
pub fn in_overlap(sides: [Side<Picture>; 2], window: Rect, locate: Locate) -> Vec<Patch> {
    let Some(ratio) = pixel_ratio(window, locate) else { return Vec::new() };
    let cell_pixels = sides[0].look.cell_pixels().min(sides[1].look.cell_pixels() / ratio);
    let patch_pixels = (cell_pixels / 2.0).max(MIN_PATCH_PIXELS / ratio.min(1.0));
    let [columns, rows] = [window.width, window.height].map(|side| (f64::from(side) / patch_pixels).round().max(1.0));
    let [width, height] = [f64::from(window.width) / columns, f64::from(window.height) / rows];
    let samples_in = |pixels: f64| {
        let in_finer_pixels = pixels * ratio.max(1.0) / BLOCKS_A_SIDE as f64;
        (in_finer_pixels.round() as usize).clamp(1, MAX_SAMPLES_A_BLOCK_SIDE)
    };
    let samples = [samples_in(width), samples_in(height)];

    let [columns, rows] = [columns as usize, rows as usize];
    let corner =
        |column: usize, row: usize| [window.x as f64 + column as f64 * width, window.y as f64 + row as f64 * height];
    let own: Vec<[f64; 2]> = (0..=rows).flat_map(|row| (0..=columns).map(move |column| corner(column, row))).collect();
    let mut other = own.clone();
    locate(&mut other);

    let mut patches = Vec::new();
    for first in (0..rows).flat_map(|row| (0..columns).map(move |column| row * (columns + 1) + column)) {
        let cells =
            [&own, &other].map(|corners| Cell::of([first, first + 1, first + columns + 1].map(|at| corners[at])));
        patches.extend(overlap_patch(&sides, cells, samples));
    }
    patches
}

/// How many of the second overview's pixels fit across one of the first's.
fn pixel_ratio(window: Rect, locate: Locate) -> Option<f64> {
    let [x, y] = [window.x + window.right(), window.y + window.bottom()].map(|twice| twice as f64 / 2.0);
    let mut points = [[x, y], [x + 1.0, y], [x, y + 1.0]];
    locate(&mut points);
    let ratio = (distance(points[0], points[1]) * distance(points[0], points[2])).sqrt();
    ratio.is_normal().then_some(ratio)
}

/// A patch's parallelogram in one overview.
#[derive(Clone, Copy)]
struct Cell {
    corner: [f64; 2],
    across: [f64; 2],
    down: [f64; 2],
}

impl Cell {
    fn of([corner, right, below]: [[f64; 2]; 3]) -> Self {
        let from_corner = |point| crate::plane::difference(point, corner);
        Self { corner, across: from_corner(right), down: from_corner(below) }
    }

    fn position(self, [x, y]: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| self.corner[axis] + x * self.across[axis] + y * self.down[axis])
    }
}

/// The nearest pixel, since any blend would lower the contrast of one photo and not of the other.
fn levels_at(picture: &Picture, [x, y]: [f64; 2]) -> Option<Levels> {
    let is_inside = x >= 0.0 && y >= 0.0 && x < f64::from(picture.width()) && y < f64::from(picture.height());
    let pixel = is_inside.then(|| picture.get(x as u32, y as u32)).filter(|pixel| !pixel.is_empty())?;
    Some([0, 1, 2].map(|band| f32::from(pixel.0[band])))
}

/// Each block has `samples` across and down.
fn overlap_patch(sides: &[Side<Picture>; 2], cells: [Cell; 2], samples: [usize; 2]) -> Option<Patch> {
    let steps = samples.map(|samples| ((samples * BLOCKS_A_SIDE) as f64).recip());
    let mut block_means = [[[0.0; 3]; BLOCKS]; 2];
    let mut blocks = 0;
    let mut centres = [0.0; 2];
    for block in (0..BLOCKS).map(|block| [block % BLOCKS_A_SIDE, block / BLOCKS_A_SIDE]) {
        let mut sums = [[0.0; 3]; 2];
        let mut count = 0;
        for row in block[1] * samples[1]..(block[1] + 1) * samples[1] {
            for column in block[0] * samples[0]..(block[0] + 1) * samples[0] {
                let within = [(column as f64 + 0.5) * steps[0], (row as f64 + 0.5) * steps[1]];
                let Some(other) = levels_at(sides[1].pixels, cells[1].position(within)) else { continue };
                let Some(own) = levels_at(sides[0].pixels, cells[0].position(within)) else { continue };
                for band in 0..3 {
                    sums[0][band] += own[band];
                    sums[1][band] += other[band];
                }
                count += 1;
            }
        }
        if 2 * count > samples[0] * samples[1] {
            for side in 0..2 {
                block_means[side][blocks] = sums[side].map(|sum| sum / count as f32);
                centres[side] += (block[side] as f64 + 0.5) / BLOCKS_A_SIDE as f64;
            }
            blocks += 1;
        }
    }
    let shared = blocks as f32 / BLOCKS as f32;
    if shared < MIN_SHARED {
        return None;
    }

    let centre = centres.map(|sum| sum / blocks as f64);
    let means = block_means.each_ref().map(|means| &means[..blocks]);
    let seen = [0, 1].map(|side| Seen::of(means[side], sides[side].look.place(cells[side].position(centre))));
    let trust = shared * (MIN_TRUST + (1.0 - MIN_TRUST) * correlation(means, &seen).max(0.0).powi(2));
    Some(Patch { seen, trust, texture: texture(&seen, sides.each_ref().map(|side| side.look)) })
}

/// Of brightness. Zero if either is blank.
fn correlation([own, other]: [&[Levels]; 2], seen: &[Seen; 2]) -> f32 {
    let [own_mean, other_mean] = seen.map(|seen| brightness(seen.mean));
    let mut products = 0.0;
    let mut own_squares = 0.0;
    let mut other_squares = 0.0;
    for (own, other) in own.iter().zip(other) {
        let own = brightness(*own) - own_mean;
        let other = brightness(*other) - other_mean;
        products += own * other;
        own_squares += own * own;
        other_squares += other * other;
    }
    products / (own_squares * other_squares).sqrt().max(f32::EPSILON)
}

/// In a photo that is blank all over, nothing is blanker than the rest.
fn texture(seen: &[Seen; 2], looks: [&Look; 2]) -> f32 {
    let [own, other] = [0, 1].map(|side| {
        let whole = looks[side].contrast;
        if whole > 1.0 { brightness(seen[side].contrast) / whole } else { 1.0 }
    });
    own.min(other)
}

/// `window` is the part of the first overview that the second may touch.
pub fn along_edge(sides: [Side<[RimPoint]>; 2], window: Rect, locate: Locate) -> Vec<Patch> {
    let Some(ratio) = pixel_ratio(window, locate) else { return Vec::new() };
    let looks = sides.each_ref().map(|side| side.look);
    let own_step = step_between(sides[0].pixels);
    let other_step = step_between(sides[1].pixels);
    let reach = MAX_GAP_PIXELS * ratio.max(1.0) + other_step.max(own_step * ratio) / 2.0;
    let pairs = facing_points(&sides, window, locate, reach);

    let points_a_patch = (POINTS_A_PATCH * (other_step / ratio / own_step).max(1.0)).round() as usize;
    let seen_in = |pairs: &[[RimPoint; 2]]| {
        [0, 1].map(|side| {
            let levels: Vec<Levels> = pairs.iter().map(|pair| pair[side].levels).collect();
            Seen::of(&levels, looks[side].place(pairs[pairs.len() / 2][side].at.map(f64::from)))
        })
    };
    let patch = |(number, run): (usize, &[[RimPoint; 2]])| {
        let mut seen = seen_in(run);
        // Each side is carried on by half a pixel, to the edge itself.
        let rises = [0, 1].map(|side| run.iter().map(|pair| pair[side].rise).sum::<f32>() / run.len() as f32);
        for (seen, rise) in seen.iter_mut().zip(rises) {
            seen.mean = seen.mean.map(|level| level + rise / 2.0);
        }
        let from = number.saturating_sub(TEXTURE_REACH_PATCHES) * points_a_patch;
        let to = ((number + 1 + TEXTURE_REACH_PATCHES) * points_a_patch).min(pairs.len());
        let along = seen.map(|seen| brightness(seen.contrast));
        let roughness = (along[0].max(along[1]) + rises[0].abs() + rises[1].abs()) / ROUGH_LEVELS;
        Patch {
            seen,
            trust: (1.0 + roughness * roughness).recip(),
            texture: texture(&seen_in(&pairs[from..to]), looks),
        }
    };
    pairs.chunks_exact(points_a_patch).enumerate().map(patch).collect()
}

/// The usual distance from one point of a rim to the next.
fn step_between(rim: &[RimPoint]) -> f64 {
    let steps =
        rim.array_windows().step_by(16).map(|[one, next]| distance(one.at.map(f64::from), next.at.map(f64::from)));
    crate::plane::middle(steps.collect()).max(1e-3)
}

/// Each point of the first rim that has one of the second within `reach`, with the nearest.
fn facing_points(sides: &[Side<[RimPoint]>; 2], window: Rect, locate: Locate, reach: f64) -> Vec<[RimPoint; 2]> {
    let is_in_window = |point: &&RimPoint| {
        (window.x..window.right()).contains(&(point.at[0] as i64))
            && (window.y..window.bottom()).contains(&(point.at[1] as i64))
    };
    let own: Vec<&RimPoint> = sides[0].pixels.iter().filter(is_in_window).collect();
    let mut in_other: Vec<[f64; 2]> = own.iter().map(|point| point.at.map(f64::from)).collect();
    locate(&mut in_other);

    let span = |axis: usize| {
        let along = || in_other.iter().map(|position| position[axis]);
        along().fold(f64::INFINITY, f64::min) - reach..=along().fold(f64::NEG_INFINITY, f64::max) + reach
    };
    let [columns, rows] = [span(0), span(1)];
    let indexed = sides[1].pixels.iter().map(|point| GeomWithData::new(point.at.map(f64::from), point));
    let near = indexed.filter(|point| columns.contains(&point.geom()[0]) && rows.contains(&point.geom()[1]));
    let others = RTree::bulk_load(near.collect());

    let facing = |(own, position): (&RimPoint, &[f64; 2])| {
        let nearest = others.nearest_neighbor(Some(position).filter(|[x, y]| x.is_finite() && y.is_finite())?)?;
        (distance(*nearest.geom(), *position) <= reach).then_some([*own, *nearest.data])
    };
    own.into_iter().zip(&in_other).filter_map(facing).collect()
}
