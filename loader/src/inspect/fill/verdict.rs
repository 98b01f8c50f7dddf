//! Says which of a picture's blank areas of one colour are fill, as far as that picture can tell.
//!
//! Fill lies round a picture, or cuts across it. A roof, a shadow or a snowfield only reaches in from its border.

use super::area::{Area, Outside};
use super::right_angles;
use super::search::{Content, FillSearch};
use super::straight::Wedges;
use super::transition::Transition;
use crate::inspect::collar::Proof;
use crate::scene::{Blank, Region, Verdict};

/// Fractions of the picture's perimeter. A colour with the first surrounds the picture.
pub const SURROUNDING_FRACTION: f64 = 0.8;
/// With this much, all areas together frame it, and those at its corners are probably fill.
const FRAMING_FRACTION: f64 = 0.6;
/// One area with this much probably is, and so is a sliver with this much.
const LONG_CONTACT_FRACTION: f64 = 0.4;
const LONG_SLIVER_FRACTION: f64 = 1.0 / 16.0;
/// A surrounded picture with less ground than this fraction may be a skylight in a roof.
const MIN_SURROUNDED_GROUND_FRACTION: f64 = 0.2;
/// Fractions of the picture, from which an area that is shaped like no building is probably fill. Ground is more often
/// pure white than pure black, and fill inside other fill is rare.
const LARGE_BLACK_FRACTION: f64 = 0.02;
const LARGE_WHITE_OR_INNER_FRACTION: f64 = 0.05;
/// Snow, cloud and glare break up along their edge. That takes so many patches of the colour within this distance of
/// an area, one for so many pixels of its edge, and at times this fraction of the ground there.
const MIN_SCATTERED_PATCHES: u64 = 6;
const MIN_SCATTERED_FRACTION: f64 = 0.07;
const SCATTER_PIXELS: u32 = 16;
const MAX_EDGE_PIXELS_PER_PATCH: u64 = 40;
/// The edge of fill is seldom more than so many times as long as its contact.
const MAX_PLAIN_EDGE_PER_CONTACT: u64 = 3;
const MAX_SLIVER_EDGE_PER_CONTACT: u64 = 2;
/// With less contact, an area is no evidence of fill by itself. With the second, it can be a piece of other fill, and
/// with less still if it is within the third of that.
const MIN_CONTACT_PIXELS: u64 = 64;
const MIN_OFFCUT_CONTACT_PIXELS: u64 = 24;
const NEAR_FILL_PIXELS: u32 = 8;
/// A smaller area is not worth asking neighbours about, unless it is at a corner.
const MIN_DOUBTFUL_FRACTION: f64 = 0.002;
/// A hole of tagged nodata inside a lossy picture has a rim too, if it is more than a speck.
pub const MIN_TAGGED_PIXELS: u64 = 256;

/// The areas of one colour, and their setting.
pub struct Evidence<'a> {
    pub search: &'a FillSearch<'a>,
    pub outside: &'a Outside,
    pub wedges: &'a Wedges,
    pub areas: &'a [Area],
    /// The pixels of the same colour that do not reach the outside.
    pub patches: &'a Region,
}

impl Evidence<'_> {
    /// For each area. `None` is plainly ground.
    pub fn verdicts(&self) -> Vec<Option<Verdict>> {
        let candidates = || self.areas.iter().filter(|area| may_be_fill(area));
        let contact = self.fraction_of_perimeter(candidates().map(|area| area.contact).sum());
        let blank_pixels: u64 = candidates().map(|area| area.core.area()).sum();
        let ground = 1.0 - self.search.fraction_of_picture(blank_pixels + self.outside.pixels.area());
        let is_surrounded = contact >= SURROUNDING_FRACTION
            && (ground >= MIN_SURROUNDED_GROUND_FRACTION
                || candidates().any(|area| self.is_long(area) && has_edge(area)));

        let mut verdicts: Vec<_> = self.areas.iter().map(|area| self.by_itself(area, contact)).collect();
        let is_fill = |verdict: &Option<Verdict>| matches!(verdict, Some(Verdict::Fill | Verdict::ProbablyFill));
        let fill_areas = self.areas.iter().zip(&verdicts).filter(|(_, verdict)| is_fill(verdict));
        let fill = Region::union_of(fill_areas.map(|(area, _)| &area.pixels));
        for (area, verdict) in self.areas.iter().zip(&mut verdicts) {
            if !fill.is_empty() && !is_fill(verdict) && self.is_offcut(area, &fill) {
                *verdict = Some(Verdict::ProbablyFill);
            }
            // Neighbours say nothing about an area that does not reach the picture's border.
            let is_inner = !self.search.touches_border(&area.core);
            *verdict = match *verdict {
                Some(Verdict::ProbablyFill) if is_surrounded || is_inner => Some(Verdict::Fill),
                Some(Verdict::ProbablyGround) if is_inner || self.is_negligible(area) => None,
                other => other,
            };
        }
        verdicts
    }

    /// `all_contact` is the fraction of the perimeter that all the areas have together.
    fn by_itself(&self, area: &Area, all_contact: f64) -> Option<Verdict> {
        let is_sharp = matches!(area.transition, Transition::Step | Transition::Blur);
        if self.search.tagged() == Some(area.colour)
            && is_sharp
            && area.is_flat
            && area.core.area() >= MIN_TAGGED_PIXELS
        {
            return Some(Verdict::Fill);
        }
        if self.search.proof == Proof::Slight {
            return (area.transition != Transition::Fade && has_edge(area)).then_some(Verdict::Fill);
        }
        if !may_be_fill(area) {
            return None;
        }
        let is_straight = self.wedges.follow(area);
        if is_straight && self.is_long(area) && !self.outside.is_marked {
            return Some(Verdict::Fill);
        }
        let is_main_part = self.search.corners_in(&area.core) > 0 || self.own_contact(area) >= LONG_SLIVER_FRACTION;
        let is_probable = is_sharp && is_main_part && all_contact >= SURROUNDING_FRACTION
            || self.has_edge_of_fill(area, is_straight)
                && (self.cuts_across(area, all_contact)
                    || !self.outside.is_marked && self.is_no_object(area, is_straight));
        Some(if is_probable { Verdict::ProbablyFill } else { Verdict::ProbablyGround })
    }

    fn has_edge_of_fill(&self, area: &Area, is_straight: bool) -> bool {
        // Shadows are seldom clipped to black, so a soft edge counts for less against black fill.
        let may_be_blurred = area.colour == Blank::Black && (is_straight || self.search.corners_in(&area.core) >= 2);
        let is_sharp = area.transition == Transition::Step || area.transition == Transition::Blur && may_be_blurred;
        is_sharp
            && area.contact >= MIN_CONTACT_PIXELS
            && area.edge.area() <= MAX_PLAIN_EDGE_PER_CONTACT * area.contact
            && (is_straight || self.search.content != Content::NoisyColours && !self.is_scattered(area))
    }

    /// Whether it has so much of the perimeter that the picture seems to end at it.
    fn cuts_across(&self, area: &Area, all_contact: f64) -> bool {
        let corners = self.search.corners_in(&area.core);
        corners >= 2
            || self.own_contact(area) >= LONG_CONTACT_FRACTION
            || all_contact >= FRAMING_FRACTION && (corners == 1 || self.is_large(area))
    }

    /// Whether its size and shape are no building's or shadow's.
    fn is_no_object(&self, area: &Area, is_straight: bool) -> bool {
        let is_long_sliver = self.own_contact(area) >= LONG_SLIVER_FRACTION
            && area.is_sliver()
            && area.edge.area() <= MAX_SLIVER_EDGE_PER_CONTACT * area.contact;
        is_straight && area.colour == Blank::Black
            || is_long_sliver && self.search.touches_border(&area.core)
            || self.is_large(area) && (self.is_long(area) || !self.may_be_a_building(area))
    }

    fn own_contact(&self, area: &Area) -> f64 {
        self.fraction_of_perimeter(area.contact)
    }

    /// Whether it is such a piece as the picture cuts off from its fill, where it touches the border.
    fn is_offcut(&self, area: &Area, fill: &Region) -> bool {
        if area.is_sliver() && area.core.grown(NEAR_FILL_PIXELS).meets(fill) {
            return !area.is_intricate();
        }
        let is_long_sliver = area.is_sliver() && area.contact >= MIN_OFFCUT_CONTACT_PIXELS;
        let is_at_corner = self.search.corners_in(&area.core) > 0;
        let is_odd_corner = is_at_corner && (area.is_sliver() || !self.may_be_a_building(area));
        may_be_fill(area) && area.transition == Transition::Step && (is_long_sliver || is_odd_corner)
    }

    fn is_large(&self, area: &Area) -> bool {
        let is_outer_black = area.colour == Blank::Black && self.search.touches_border(&area.core);
        let min_fraction = if is_outer_black { LARGE_BLACK_FRACTION } else { LARGE_WHITE_OR_INNER_FRACTION };
        self.search.fraction_of_picture(area.core.area()) >= min_fraction
    }

    fn is_negligible(&self, area: &Area) -> bool {
        let is_small = self.search.fraction_of_picture(area.core.area()) < MIN_DOUBTFUL_FRACTION;
        is_small && (self.search.corners_in(&area.core) == 0 || area.transition != Transition::Step)
    }

    fn is_long(&self, area: &Area) -> bool {
        self.search.is_longer_than_a_building(&area.core)
    }

    fn is_scattered(&self, area: &Area) -> bool {
        let nearby = area.pixels.grown(SCATTER_PIXELS).within(self.search.picture).without(&area.pixels);
        let patches = nearby.intersection(self.patches);
        let count = patches.parts().len() as u64;
        // A lossy codec clips specks of any bright town to white, so there it takes more than their number.
        let may_be_clipped = self.search.is_lossy() && area.colour == Blank::White;
        count >= MIN_SCATTERED_PATCHES
            && count * MAX_EDGE_PIXELS_PER_PATCH >= area.edge.area()
            && (!may_be_clipped || patches.area() as f64 >= MIN_SCATTERED_FRACTION * nearby.area() as f64)
    }

    fn may_be_a_building(&self, area: &Area) -> bool {
        right_angles::may_be_a_building(&area.pixels, &area.edge, self.search.picture)
    }

    fn fraction_of_perimeter(&self, contact: u64) -> f64 {
        contact as f64 / self.outside.perimeter.max(1) as f64
    }
}

fn may_be_fill(area: &Area) -> bool {
    area.is_flat && !area.is_intricate() && !matches!(area.transition, Transition::Fade | Transition::Dim)
}

/// A wholly blank picture has none.
fn has_edge(area: &Area) -> bool {
    area.transition != Transition::Absent
}
