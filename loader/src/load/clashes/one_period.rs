//! Tells two flights of one year, month or day from the neighbours of one survey.

use super::overlap::{self, area, smaller_first};
use crate::context::Context;
use crate::scene::Revision;

/// Frames overlap by 60% as a rule, and those of one strip by up to this.
const MAX_FRAME_OVERLAP: f64 = 0.9;
/// For any other two scenes. It allows for frames that are kept in different folders.
const MAX_OVERLAP: f64 = 0.7;
/// The frames of one survey cover areas within this ratio of each other.
const MAX_FRAME_AREA_RATIO: f64 = 1.25;
/// Within this ratio of resolutions, neither scene is the finer.
const MAX_EQUAL_RESOLUTION_RATIO: f64 = 1.1;
/// A picture with twice the pixel or more is an overview, and is meant to lie beneath.
const MAX_RESOLUTION_RATIO: f64 = 1.9;

/// Whether two scenes of one vintage are different pictures, of which one would hide the other.
pub fn are_two_flights(new: &Revision, other: &Revision, context: &Context) -> bool {
    let resolution_m = |scene: &Revision| scene.description.resolution_m;
    let [finer, coarser] = if resolution_m(new) <= resolution_m(other) { [new, other] } else { [other, new] };
    let resolution_ratio = resolution_m(coarser) / resolution_m(finer);
    if resolution_ratio > MAX_RESOLUTION_RATIO {
        return false;
    }
    let [smaller, larger] = smaller_first(new, other);
    // A finer inset lies on top, and hides little of the scene round it.
    let [hidden, cover] =
        if resolution_ratio > MAX_EQUAL_RESOLUTION_RATIO { [coarser, finer] } else { [smaller, larger] };

    let would_hide = if new.description.layer.vintage.is_day() {
        // The frames of a day's flight overlap in every way, and two flights of one plan have the same ground.
        overlap::covers(smaller, larger, MAX_FRAME_OVERLAP, context)
    } else {
        let may_be_frames =
            area(larger) <= area(smaller) * MAX_FRAME_AREA_RATIO && new.path().parent() == other.path().parent();
        overlap::covers(cover, hidden, if may_be_frames { MAX_FRAME_OVERLAP } else { MAX_OVERLAP }, context)
    };
    would_hide && overlap::are_different_pictures(hidden, cover, context)
}
