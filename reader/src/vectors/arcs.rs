//! Circular arcs as straight sides. Parcels that come from a survey have them along every curved street.

use std::f64::consts::TAU;

use geo::{Coord, Vector2DOps};

/// A side then strays from an arc of 250 m radius by a centimetre.
const MAX_STEP_DEGREES: f64 = 1.0;
/// An arc that bends by less than this, in radians, is a straight line.
const MIN_BEND: f64 = 1e-9;

/// The corners after `start` of the arc that runs from there through `middle` to `end`.
pub fn corners(start: Coord, middle: Coord, end: Coord) -> Vec<Coord> {
    let to_middle = middle - start;
    let to_end = end - start;
    let turn = to_middle.wedge_product(to_end);
    let is_circle = start == end;
    let centre = if is_circle {
        start + to_middle / 2.0
    } else if turn.abs() > MIN_BEND * to_end.magnitude_squared() {
        let weighted = to_end * to_middle.magnitude_squared() - to_middle * to_end.magnitude_squared();
        start + weighted.right() / (2.0 * turn)
    } else {
        return vec![middle, end];
    };

    let angle_to = |corner: Coord| (corner.y - centre.y).atan2(corner.x - centre.x);
    let first_angle = angle_to(start);
    let anticlockwise_sweep = (angle_to(end) - first_angle).rem_euclid(TAU);
    let sweep = if turn > 0.0 { anticlockwise_sweep } else { anticlockwise_sweep - TAU };
    let radius = (start - centre).magnitude();
    let steps = (sweep.abs().to_degrees() / MAX_STEP_DEGREES).ceil() as u32;
    let corner_at = |step: u32| {
        let angle = first_angle + sweep * f64::from(step) / f64::from(steps);
        centre + Coord { x: angle.cos(), y: angle.sin() } * radius
    };
    (1..steps).map(corner_at).chain([end]).collect()
}
