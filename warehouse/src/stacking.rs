//! Which of a layer's scenes lies over which.
//!
//! Orthophotos are in one order everywhere. **Frames**, which are single exposures, are truest in their middles. So of
//! two that are otherwise equal, the one whose centre is nearer to a spot lies over the other there. Balanced scenes,
//! frames too, are in the order of their seams.

use std::cmp::{Ordering, Reverse};

use terra_grid::{Scale, Vintage};

use crate::{Placed, SceneId, Seam};

/// Neighbours from one flight differ a little in ground resolution, so it counts only in steps of 9%.
const RESOLUTION_STEPS_PER_DOUBLING: f64 = 8.0;
/// Frames on two scales share ground if their resolutions are within so many steps, which is about 40%.
const MAX_SHARING_STEPS: i32 = 4;
/// Centres are compared to about a millimetre.
const CENTRE_STEPS_PER_DEGREE: f64 = 1e8;

/// Sorts a vintage's scenes from the bottom up: by their standing, then the later capture and the later name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct StackingOrder {
    // The fields are compared in this order.
    standing: Standing,
    captured: Option<Vintage>,
    name: String,
    id: SceneId,
}

/// All that sets a scene's place in the stack, apart from its date and name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Standing {
    tier: Tier,
    /// Only a balanced scene has one.
    turn: Option<u32>,
    /// Only a frame has one. It settles the spots that are equally near to two.
    centre: Option<[i64; 2]>,
    resolution_step: Reverse<i32>,
}

/// The finer scale is on top, as it is in a pyramid. Within a scale it is the greater rank, then a scene that is not
/// placed roughly, then one that is not a frame, then one that is not balanced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tier {
    scale: Reverse<Scale>,
    rank: u32,
    is_rough: Reverse<bool>,
    is_frame: Reverse<bool>,
    is_balanced: Reverse<bool>,
}

/// How one scene lies to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precedence {
    Above,
    Below,
    /// It is above wherever its centre is the nearer.
    NearerCentre,
}

impl StackingOrder {
    pub fn new(standing: Standing, captured: Option<Vintage>, name: &str, id: SceneId) -> Self {
        Self { standing, captured, name: name.to_owned(), id }
    }

    pub fn precedence(&self, other: &Self) -> Precedence {
        let in_order = if self > other { Precedence::Above } else { Precedence::Below };
        self.standing.between_frames(other.standing).unwrap_or(in_order)
    }

    /// Whether it is above the other anywhere.
    pub fn may_lie_over(&self, other: &Self) -> bool {
        self.precedence(other) != Precedence::Below
    }
}

impl Standing {
    /// `frame_centre` is a longitude and latitude.
    pub fn new(scale: Scale, rank: u32, placed: Placed, resolution_m: f64, frame_centre: Option<[f64; 2]>) -> Self {
        let is_rough = Reverse(placed == Placed::Rough);
        let is_frame = Reverse(frame_centre.is_some());
        Self {
            tier: Tier { scale: Reverse(scale), rank, is_rough, is_frame, is_balanced: Reverse(false) },
            turn: None,
            centre: frame_centre.map(|centre| centre.map(|degrees| (degrees * CENTRE_STEPS_PER_DEGREE) as i64)),
            resolution_step: Reverse((resolution_m.log2() * RESOLUTION_STEPS_PER_DOUBLING).round() as i32),
        }
    }

    /// Of the same scene with this seam, or with none.
    pub fn with(self, seam: Option<&Seam>) -> Self {
        let tier = Tier { is_balanced: Reverse(seam.is_some()), ..self.tier };
        Self { tier, turn: seam.map(|seam| seam.turn), ..self }
    }

    pub fn tier(self) -> Tier {
        self.tier
    }

    /// Whether ranks count between the two. They do within a scale, and between frames on neighbouring scales, which
    /// is where the frames of one roll may fall.
    pub fn is_ranked_with(self, other: Self) -> bool {
        let are_frames = self.centre.is_some() && other.centre.is_some();
        self.tier.scale.0.get().abs_diff(other.tier.scale.0.get()) <= u8::from(are_frames)
    }

    /// `None` if they are not both frames, or simply lie in their stacking order.
    pub fn between_frames(self, other: Self) -> Option<Precedence> {
        let (own_centre, other_centre) = self.centre.zip(other.centre).filter(|_| self.is_ranked_with(other))?;
        if self.tier.scale == other.tier.scale && self.turn.or(other.turn).is_some() {
            return None;
        }
        let are_alike = self.tier.scale == other.tier.scale
            || (self.resolution_step.0 - other.resolution_step.0).abs() <= MAX_SHARING_STEPS;
        match (self.tier.rank, self.tier.is_rough).cmp(&(other.tier.rank, other.tier.is_rough)) {
            Ordering::Greater => Some(Precedence::Above),
            Ordering::Less => Some(Precedence::Below),
            Ordering::Equal => (are_alike && own_centre != other_centre).then_some(Precedence::NearerCentre),
        }
    }
}
