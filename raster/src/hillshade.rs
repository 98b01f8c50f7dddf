//! Heights as a grey picture, lit from the north-west at 45°.

use std::f32::consts::FRAC_1_SQRT_2;

use multiversion::multiversion;

use crate::{Heights, Picture, Rgba};

/// As in gdaldem, levels run from 1 to 255. The half makes a cast round to the nearest.
const DARKEST_LEVEL: f32 = 1.5;
const LEVEL_RANGE: f32 = 254.0;
/// Horn's sums weigh four heights on each side, and the sides are two pixels apart.
const HORN_DIVISOR: f32 = 8.0;

/// Shades all but the outermost pixels of thresholded heights, by Horn's method. The border supplies the neighbours, so
/// that tiles meet with no seam. Where a neighbour is empty, the slope from the other side carries on.
pub fn hillshade(heights: &Heights, metres_per_pixel: f32) -> Picture {
    let width = heights.width() as usize;
    // An empty pixel is NaN, which spreads to the level of every pixel beside it.
    let metres: Vec<f32> = heights.pixels().iter().map(|height| height.number().unwrap_or(f32::NAN)).collect();
    let mut picture = Picture::empty(heights.width() - 2, heights.height() - 2);
    let mut levels = vec![0.0; width - 2];
    for y in 0..picture.height() {
        let rows = [0, 1, 2].map(|row| &metres[(y as usize + row) * width..][..width]);
        shade_row(rows, metres_per_pixel, &mut levels);
        for (x, (pixel, &level)) in picture.row_mut(y).iter_mut().zip(&levels).enumerate() {
            let is_void = rows[1][x + 1].is_nan();
            if is_void {
                continue;
            }
            let level = if level.is_nan() {
                level_beside_void(rows.map(|row| &row[x..x + 3]), metres_per_pixel)
            } else {
                level
            };
            *pixel = Rgba::grey(level as u8);
        }
    }
    picture
}

#[multiversion(targets("x86_64+avx2"))]
fn shade_row(rows: [&[f32]; 3], metres_per_pixel: f32, levels: &mut [f32]) {
    let [north, here, south] = rows.map(|row| &row[..levels.len() + 2]);
    let run_m = HORN_DIVISOR * metres_per_pixel;
    for x in 0..levels.len() {
        let west_sum = north[x] + 2.0 * here[x] + south[x];
        let east_sum = north[x + 2] + 2.0 * here[x + 2] + south[x + 2];
        let north_sum = north[x] + 2.0 * north[x + 1] + north[x + 2];
        let south_sum = south[x] + 2.0 * south[x + 1] + south[x + 2];
        levels[x] = level((east_sum - west_sum) / run_m, (north_sum - south_sum) / run_m);
    }
}

/// For the middle of 3×3 heights. Each slope comes from both neighbours, or from the one that has a height.
fn level_beside_void([north, here, south]: [&[f32]; 3], metres_per_pixel: f32) -> f32 {
    let slope = |before: f32, after: f32| {
        let rises = [(after - before) / 2.0, after - here[1], here[1] - before];
        rises.into_iter().find(|rise| !rise.is_nan()).unwrap_or(0.0) / metres_per_pixel
    };
    level(slope(here[0], here[2]), slope(south[1], north[1]))
}

/// The grey level of ground with these slopes up towards the east and the north: the cosine of the angle between its
/// normal and the light. Casting it to a byte clamps it.
#[inline(always)]
fn level(east: f32, north: f32) -> f32 {
    let towards_light = FRAC_1_SQRT_2 + 0.5 * (east - north);
    let normal_length = (1.0 + east * east + north * north).sqrt();
    DARKEST_LEVEL + LEVEL_RANGE * towards_light / normal_length
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Height;

    #[test]
    fn a_plane_has_one_shade_right_up_to_a_void() {
        // Level ground is 181 in gdaldem too; ground that rises to the south-east faces the light.
        for (rise, expected) in [(0.0, 181), (5.0, 251), (-5.0, 44)] {
            let height = |x: u32, y: u32| if x > 5 { Height::EMPTY } else { Height::of((x + y) as f32 * rise) };
            let shade = hillshade(&Heights::from_fn(10, 6, height), 10.0);
            assert_eq!(shade, Picture::from_fn(8, 4, |x, _| if x > 4 { Rgba::EMPTY } else { Rgba::grey(expected) }));
        }
    }
}
