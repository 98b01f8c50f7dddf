//! Gives each member its turn and its seam.

use geo::{MapCoords, MultiPolygon, Polygon, Scale, Simplify};
use terra_adjust::balance::{Field, SEAM_MARGIN_PIXELS, SeamFinder};
use terra_warehouse::Seam;

use super::block::Block;
use super::member::Member;
use crate::report::Error;
use crate::scene::{footprint, tracing};

/// How far simplifying may move a seam, in the overview's pixels. It keeps further than that from what differs.
const TOLERANCE_PIXELS: f64 = 1.0;
/// A seam is stored to about a millimetre.
const STEPS_PER_DEGREE: f64 = 1e8;

/// Those that get a seam are laid in their stacking order, after all that have one. `None` for one that is not balanced.
pub fn turns(members: &[Member]) -> Vec<Option<u32>> {
    let kept_turn =
        |member: &Member| member.revision.recipe.seam().filter(|_| !member.gets_seam()).map(|seam| seam.turn);
    let mut turns: Vec<Option<u32>> = members.iter().map(kept_turn).collect();
    let first = turns.iter().flatten().max().map_or(0, |last| last + 1);
    let mut laid: Vec<usize> = (0..members.len()).filter(|place| members[*place].gets_seam()).collect();
    laid.sort_by_key(|place| &members[*place].order);
    for (turn, place) in (first..).zip(laid) {
        turns[place] = Some(turn);
    }
    turns
}

impl Block<'_> {
    /// `fields` are what each member's overview still lacks of its balanced colours.
    pub(super) fn seam_of(&self, own: usize, turns: &[Option<u32>], fields: &[Field]) -> Result<Seam, Error> {
        let member = &self.members[own];
        let mut seam = Seam { turn: turns[own].unwrap_or_default(), ..Seam::default() };
        let lies_beneath = |other: usize| {
            let [ours, theirs] = [member, &self.members[other]].map(Member::description);
            turns[other].is_some_and(|turn| turn < seam.turn)
                && ours.layer == theirs.layer
                && ours.standing().tier() == theirs.standing().tier()
        };
        let beneath = self.neighbours[own].iter().filter(|near| near.overlap.is_some() && lies_beneath(near.member));
        let mut beneath = beneath.peekable();
        if beneath.peek().is_none() {
            return Ok(seam);
        }
        let Some(laid) = self.laid(own, &fields[own])? else { return Ok(seam) };
        let placement = member.placement(self.context.grids())?;
        let mut finder = SeamFinder::new(&laid);
        for near in beneath {
            let other = &self.members[near.member];
            let Some(other_laid) = self.laid(near.member, &fields[near.member])? else { continue };
            let other_placement = other.placement(self.context.grids())?;
            let locate = |points: &mut [[f64; 2]]| placement.to_other(&other_placement, points);
            finder.add_beneath(&other_laid, (other.pixel_m() / member.pixel_m()) as f32, near.reach, &locate);
        }

        let Some(yielded) = finder.finish() else { return Ok(seam) };
        let rings = tracing::rings_round(&yielded, SEAM_MARGIN_PIXELS as usize);
        let simplified = rings.into_iter().map(|ring| Polygon::new(ring.into(), Vec::new()).simplify(TOLERANCE_PIXELS));
        let in_pixels =
            MultiPolygon::from_iter(simplified).scale_around_point(member.factor(), member.factor(), [0.0, 0.0]);
        let on_the_ground = footprint::outline(&in_pixels, &placement.transform, member.description().resolution_m);
        let rounded = |degrees: f64| (degrees * STEPS_PER_DEGREE).round() / STEPS_PER_DEGREE;
        seam.yielded = on_the_ground.map_coords(|point| [rounded(point.x), rounded(point.y)].into());
        Ok(seam)
    }
}
