//! Finds patches of a tile that are wrong by more than JPEG and resampling can explain.

use terra_grid::TILE_PIXELS;
use terra_raster::{Picture, Pixel, Rgba};

use crate::model::ground::{Area, Place};
use crate::model::record::Scene;

/// Two encodings move no flat patch further than this, and no two tints are as close.
const MAX_ERROR_LEVELS: i32 = 27;
/// JPEG blurs colours along an edge, so a wrong patch has at least this side.
const MIN_COLOUR_PATCH_PIXELS: u32 = 5;
/// A pixel on an edge may be rounded in or out.
const MIN_MASK_PATCH_PIXELS: u32 = 2;
/// As for colours, where two-metre pixels have been enlarged.
const MIN_STRAY_PATCH_PIXELS: u32 = 9;

/// The middle of a patch that none of the scenes has: ground that was cut away, or a replaced or withdrawn picture.
pub fn stray_patch(picture: &Picture, area: Area, scenes: &[&Scene]) -> Option<Place> {
    first_patch(area, MIN_STRAY_PATCH_PIXELS, |column, row, place| {
        let pixel = picture.get(column, row);
        !pixel.is_empty() && !scenes.iter().filter_map(|scene| scene.tint_at(place)).any(|tint| has_tint(pixel, tint))
    })
}

/// The middle of a patch, outside the `excused` areas, that has another mask or other colours than in `fresh`.
pub fn differing_patch(picture: &Picture, fresh: &Picture, area: Area, excused: &[Area]) -> Option<Place> {
    let where_they = |side: u32, differ: fn(Rgba, Rgba) -> bool| {
        first_patch(area, side, |column, row, place| {
            differ(picture.get(column, row), fresh.get(column, row)) && !excused.iter().any(|area| area.contains(place))
        })
    };
    where_they(MIN_MASK_PATCH_PIXELS, |one, other| one.is_empty() != other.is_empty())
        .or_else(|| where_they(MIN_COLOUR_PATCH_PIXELS, are_unlike))
}

fn are_unlike(Rgba(one): Rgba, Rgba(other): Rgba) -> bool {
    one.into_iter().zip(other).any(|(one, other)| i32::from(one.abs_diff(other)) > MAX_ERROR_LEVELS)
}

/// Detail changes the three bands alike, so it is left out by comparing each with green.
fn has_tint(Rgba(pixel): Rgba, tint: [u8; 3]) -> bool {
    let lighter = |band: usize| i32::from(pixel[band]) - i32::from(tint[band]);
    [0, 2].into_iter().all(|band| (lighter(band) - lighter(1)).abs() <= MAX_ERROR_LEVELS)
}

/// The middle of the first square of this side in which every pixel is wrong.
fn first_patch(area: Area, side: u32, is_wrong: impl Fn(u32, u32, Place) -> bool) -> Option<Place> {
    let is_wrong = |column: u32, row: u32| is_wrong(column, row, area.cell_centre(column, row, TILE_PIXELS));
    // Every such square holds one pixel of this lattice.
    let lattice = || (side - 1..TILE_PIXELS).step_by(side as usize);
    let squares_from = |pixel: u32| pixel + 1 - side..=pixel.min(TILE_PIXELS - side);
    for (column, row) in pairs(lattice(), lattice()).filter(|&(column, row)| is_wrong(column, row)) {
        for (left, top) in pairs(squares_from(column), squares_from(row)) {
            if pairs(left..left + side, top..top + side).all(|(column, row)| is_wrong(column, row)) {
                return Some(area.cell_centre(left + side / 2, top + side / 2, TILE_PIXELS));
            }
        }
    }
    None
}

fn pairs(
    columns: impl Iterator<Item = u32> + Clone,
    rows: impl Iterator<Item = u32>,
) -> impl Iterator<Item = (u32, u32)> {
    rows.flat_map(move |row| columns.clone().map(move |column| (column, row)))
}
