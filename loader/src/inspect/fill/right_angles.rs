//! Tells the outline of a building, or of its shadow, from that of a survey.

use terra_raster::Rect;

use crate::scene::Region;

const MAX_SAMPLES: u64 = 128;
/// With fewer, the edge is too short to have a shape.
const MIN_SAMPLES: usize = 8;
/// The way that an edge faces is taken from the pixels within this distance.
const RADIUS_PIXELS: i32 = 6;
/// How well directions must agree, from 0 to 1: apart from quarter turns for right angles, and wholly for a straight
/// line.
const MIN_RIGHT_ANGLED_AGREEMENT: f64 = 0.7;
const MIN_STRAIGHT_AGREEMENT: f64 = 0.95;

/// Whether an area's edge turns, and only by right angles, however the whole is rotated.
pub fn may_be_a_building(area: &Region, edge: &Region, picture: Rect) -> bool {
    let columns = RADIUS_PIXELS..picture.width as i32 - RADIUS_PIXELS;
    let rows = RADIUS_PIXELS..picture.height as i32 - RADIUS_PIXELS;
    let samples = edge.samples(MAX_SAMPLES).into_iter().filter(|[x, y]| columns.contains(x) && rows.contains(y));
    let directions: Vec<f64> = samples.map(|pixel| direction_to(area, pixel)).collect();
    directions.len() < MIN_SAMPLES
        || agreement(&directions, 4.0) >= MIN_RIGHT_ANGLED_AGREEMENT
            && agreement(&directions, 1.0) < MIN_STRAIGHT_AGREEMENT
}

/// In radians, from a pixel beside the area towards the middle of the area's pixels nearby.
fn direction_to(area: &Region, [x, y]: [i32; 2]) -> f64 {
    let mut total_across = 0;
    let mut total_down = 0;
    for down in -RADIUS_PIXELS..=RADIUS_PIXELS {
        for across in -RADIUS_PIXELS..=RADIUS_PIXELS {
            if across.pow(2) + down.pow(2) <= RADIUS_PIXELS.pow(2) && area.contains([x + across, y + down]) {
                total_across += across;
                total_down += down;
            }
        }
    }
    f64::from(total_down).atan2(total_across.into())
}

/// The length of the mean of unit vectors, with each direction multiplied so that so many ways round count as one.
fn agreement(directions: &[f64], ways: f64) -> f64 {
    let cosines: f64 = directions.iter().map(|direction| (ways * direction).cos()).sum();
    let sines: f64 = directions.iter().map(|direction| (ways * direction).sin()).sum();
    cosines.hypot(sines) / directions.len() as f64
}
