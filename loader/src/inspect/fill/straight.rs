//! Holds a collar's straight edges against the blank areas that they cut through.
//!
//! A straight edge knows where fill ends beside a shadow of the same colour, and takes a few numbers to store. But it
//! cannot tell fill from a roof, nor follow a ragged edge.

use super::Judged;
use super::area::{self, Area};
use super::search::FillSearch;
use super::trace::Traced;
use super::transition::Transition;
use super::verdict::SURROUNDING_FRACTION;
use crate::inspect::collar::{self, Proof};
use crate::report::Rejection;
use crate::scene::collar::Wedge;
use crate::scene::{Blank, Collar, Region, Verdict};

/// How far an area's edge may be from a wedge's, and still be the same.
const SLACK_PIXELS: u32 = 2;
/// An area with this fraction of its edge along long wedges is straight-edged.
const MIN_STRAIGHT_FRACTION: f64 = 2.0 / 3.0;
/// A wedge has ground past this fraction of its edge. One that only touches a curve has more fill there.
const MIN_TRUE_EDGE_FRACTION: f64 = 0.75;
/// An area with less than this fraction of the wedges' pixels has no say about them.
const MIN_TELLING_FRACTION: f64 = 0.05;
/// What reaches past a straight edge is a shadow or a roof if it has at most this fraction of the picture.
const MAX_SHADOW_FRACTION: f64 = 0.03;
/// Fewer pixels past a straight edge may be ringing, and are too few for a shadow.
const MIN_LEFTOVER_PIXELS: u64 = 16;
/// The ringing and rim of an area's core lie within this distance.
const MAX_RIM_PIXELS: u32 = 8;

/// A collar as pixels.
pub struct Wedges {
    colour: Option<Blank>,
    pixels: Region,
    with_slack: Region,
    /// The long wedges, and as far past them as the edge of an area with a wide rim can be. Short ones also fit curves.
    long_with_rim: Region,
}

/// The parts of an area's core that reach past the wedges.
struct Leftovers {
    fill: Region,
    ground: Region,
}

impl Wedges {
    pub fn of(collar: &Collar, search: &FillSearch, traced: &Traced) -> Self {
        let pixels = collar.pixels(search.picture);
        let is_true_edge = |wedge: &&Wedge| {
            let past_edge = wedge.pixels_past_edge(search.picture, SLACK_PIXELS);
            let is_ground =
                |pixel: &&[i32; 2]| !collar.colour().is_some_and(|colour| traced.blank(colour).contains(**pixel));
            collar::is_long(wedge, search.picture)
                && past_edge.iter().filter(is_ground).count() as f64 >= MIN_TRUE_EDGE_FRACTION * past_edge.len() as f64
        };
        let long = Collar(collar.0.iter().filter(is_true_edge).copied().collect());
        let long_with_rim = long.pixels(search.picture).grown(2 * SLACK_PIXELS);
        Self { colour: collar.colour(), with_slack: pixels.grown(SLACK_PIXELS), long_with_rim, pixels }
    }

    /// Whether the area's edge mostly runs along them.
    pub fn follow(&self, area: &Area) -> bool {
        if self.colour != Some(area.colour) || !area.core.meets(&self.pixels) {
            return false;
        }
        let along = area.edge.intersection(&self.long_with_rim);
        along.area() as f64 >= MIN_STRAIGHT_FRACTION * area.edge.area() as f64
    }

    /// Whether the collar is fill beyond doubt, and the right way to describe it.
    pub fn stand(&self, search: &FillSearch, judged: &[Judged]) -> Result<bool, Rejection> {
        let Some(colour) = self.colour else { return Ok(false) };
        let min_pixels = MIN_TELLING_FRACTION * self.pixels.area() as f64;
        let is_telling = |one: &&Judged| {
            one.area.colour == colour && one.area.core.intersection(&self.pixels).area() as f64 >= min_pixels
        };
        let mut is_borne_out = false;
        for Judged { area, verdict } in judged.iter().filter(is_telling) {
            match verdict {
                Some(Verdict::Fill) if self.follow(area) && self.leftovers(search, area).fill.is_empty() => {
                    is_borne_out = true
                }
                None if area.transition != Transition::Fade => {}
                _ => return Ok(false),
            }
        }
        Ok(is_borne_out || self.stand_alone(search, colour)?)
    }

    /// Fill that is noisy, or a level off its colour, or runs into many shadows, makes no clean area.
    fn stand_alone(&self, search: &FillSearch, colour: Blank) -> Result<bool, Rejection> {
        let border = search.border();
        let contact = border.intersection(&self.with_slack).area() as f64 / border.area() as f64;
        if search.proof == Proof::Slight || contact >= SURROUNDING_FRACTION {
            return Ok(true);
        }
        let is_no_roof = colour == Blank::Black
            || search.corners_in(&self.pixels) >= 2
            || search.is_longer_than_a_building(&self.pixels);
        Ok(is_no_roof && search.is_flat(&self.pixels, colour)?)
    }

    /// What of an area is still to be removed, where the collar stands.
    pub fn rest_of(&self, area: &Area) -> Region {
        let is_part_of_collar = self.colour == Some(area.colour) && area.core.meets(&self.pixels);
        if is_part_of_collar && (self.follow(area) || area.core.without(&self.with_slack).is_empty()) {
            Region::default()
        } else {
            area.pixels.clone()
        }
    }

    /// An area less the shadows and roofs that touch its straight edges, where the collar does not stand.
    pub fn trim(&self, search: &FillSearch, area: &Area) -> Region {
        if !self.follow(area) {
            return area.pixels.clone();
        }
        let Leftovers { ground, .. } = self.leftovers(search, area);
        area.pixels.without(&ground.grown(MAX_RIM_PIXELS).without(&self.pixels))
    }

    fn leftovers(&self, search: &FillSearch, area: &Area) -> Leftovers {
        let covered = if area.may_ring { &self.with_slack } else { &self.pixels.grown(1) };
        let mut parts = area.core.without(covered).parts();
        parts.retain(|part| !area.may_ring || part.area() >= MIN_LEFTOVER_PIXELS);
        let is_ground = |part: &Region| {
            let contact = part.edge(search.picture).intersection(covered).area();
            let is_small = search.fraction_of_picture(part.area()) <= MAX_SHADOW_FRACTION;
            let is_blob = part.area() >= MIN_LEFTOVER_PIXELS && !area::is_sliver(part, contact);
            contact > 0 && is_small && is_blob && !search.touches_border(part)
        };
        let (ground, fill): (Vec<Region>, Vec<Region>) = parts.into_iter().partition(is_ground);
        Leftovers { fill: Region::union_of(&fill), ground: Region::union_of(&ground) }
    }
}
