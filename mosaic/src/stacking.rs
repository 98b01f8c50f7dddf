//! The order in which scenes lie at one point.

use std::cmp::Reverse;

use terra_grid::geodesy::distance_and_bearing;
use terra_warehouse::{Precedence, Scene};

/// Whether a frame leaves the point to one on the next coarser scale, among some that have data there.
pub fn gives_way(frame: &Scene, others: &[Scene], point: [f64; 2]) -> bool {
    let lies_over = |other: &Scene| match other.standing().between_frames(frame.standing()) {
        Some(Precedence::Above) => true,
        Some(Precedence::NearerCentre) => millimetres_to_centre(other, point) < millimetres_to_centre(frame, point),
        Some(Precedence::Below) | None => false,
    };
    others.iter().filter(|other| other.layer == frame.layer && other.scale > frame.scale).any(lies_over)
}

/// Puts first the scene that is drawn at the point.
pub fn sort_from_the_top(scenes: &mut [Scene], point: [f64; 2]) {
    let frames: Vec<Scene> = scenes.iter().filter(|scene| scene.frame_centre.is_some()).cloned().collect();
    scenes.sort_by_cached_key(|scene| {
        let holds_its_ground = !gives_way(scene, &frames, point);
        let by_seam = scene.seam.as_ref().map(|seam| (!seam.yields_at(point), seam.turn));
        let nearness = Reverse(millimetres_to_centre(scene, point));
        let tier = scene.standing().tier();
        Reverse((scene.layer.vintage, holds_its_ground, tier, by_seam, nearness, scene.stacking_order()))
    });
}

/// `None` unless it is a frame.
fn millimetres_to_centre(scene: &Scene, point: [f64; 2]) -> Option<u64> {
    let (metres, _) = distance_and_bearing(scene.frame_centre?, point);
    Some((metres * 1000.0) as u64)
}
