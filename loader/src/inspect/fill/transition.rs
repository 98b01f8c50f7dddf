//! How a blank area gives way to the picture. Fill ends in a step; snow, cloud, glare and water fade.

use rayon::prelude::*;
use terra_raster::Rect;

use super::cell::{self, Cell};
use super::ringing::FAINT_CONTRAST;
use super::rings::Surroundings;
use super::search::{Content, FillSearch};
use crate::report::Rejection;
use crate::scene::{Blank, Region};

/// So many rings of pixels round the area are measured. The last few show the ground itself.
const RINGS: usize = 12;
const GROUND_RINGS: usize = 4;
/// A long edge is measured in so many of its cells.
const MAX_CELLS: usize = 32;
/// The transition is over at the first ring with this fraction of the ground's contrast.
const ARRIVED_FRACTION: f64 = 0.8;
/// How many rings may come before that one.
const MAX_STEP_RINGS: usize = 2;
const MAX_BLUR_RINGS: usize = 5;
/// In a step, the second ring has this fraction of the fourth one's contrast. Saturated snow and roofs have 0.65 to
/// 0.8, and fill that has been resampled or compressed has 0.85 or more.
const MIN_STEP_FRACTION: f64 = 0.83;
/// A ring is blended with the fill if its contrast is under this fraction of the next one's.
const BLENDED_FRACTION: f64 = 0.88;
/// The ring, counted from zero, in which the ground must stand out from the fill.
const CLEAR_RING: usize = 2;
/// In levels: less than this from the fill, ground does not stand out. Ground near white is far the commoner.
const MIN_CONTRAST_WITH_EXACT_BLACK: f32 = 3.0;
const MIN_CONTRAST_WITH_LOSSY_BLACK: f32 = 10.0;
const MIN_CONTRAST_WITH_WHITE: f32 = 20.0;
/// A first ring this far from exact black is no fade, even if the ground happens to brighten beyond it.
const MIN_JUMP_FROM_BLACK: f64 = 32.0;
/// Zero height is fill only at the foot of a cliff, which is steeper than this and within these heights. So a shore, a
/// quay or a ramp stays.
const MIN_CLIFF_SLOPE: f64 = 1.5;
const MIN_CLIFF_M: f64 = 5.0;
const SURE_CLIFF_M: f64 = 100.0;
/// The most of an edge that may fail to stand out.
const MAX_DIM_FRACTION: f64 = 0.5;
const MAX_LOW_SHORE_FRACTION: f64 = 0.25;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transition {
    Step,
    /// A step that has been spread over a few pixels, as enlarging a picture does.
    Blur,
    Fade,
    /// What lies beyond is so like the area that there is no edge to speak of.
    Dim,
    /// The area has no picture beside it, or only a few pixels.
    Absent,
}

/// Sums over the rings round an area.
#[derive(Default)]
pub struct RingTotals {
    contrasts: [f64; RINGS],
    counts: [u32; RINGS],
    faint_in_first: u32,
    dim_in_clear: u32,
}

impl RingTotals {
    /// Pixels in `left_out` are not part of the picture.
    pub fn measure(search: &FillSearch, area: &Region, colour: Blank, left_out: &Region) -> Result<Self, Rejection> {
        let edge = area.edge(search.picture).without(left_out);
        let Some(bounds) = edge.bounds() else { return Ok(Self::default()) };
        let cells = Cell::all_holding(&edge);
        let chosen = cells.iter().step_by(cells.len().div_ceil(MAX_CELLS));
        let parts: Vec<Rect> = chosen.filter_map(|cell| cell.within(bounds)).collect();

        let measure_part = |part: Rect| {
            let window = cell::grown(part, RINGS as u32).intersection(search.picture).unwrap_or(part);
            let mut around = Surroundings::read(search, window, area, colour)?;
            around.leave_out(left_out);
            Ok(Self::of(&around, min_contrast(search, colour)))
        };
        let totals: Vec<Self> = parts.into_par_iter().map(measure_part).collect::<Result<_, Rejection>>()?;
        Ok(totals.into_iter().fold(Self::default(), Self::plus))
    }

    fn of(around: &Surroundings, min_contrast: f32) -> Self {
        let rings = around.rings(RINGS, |pixel| !around.contrasts[pixel].is_nan());
        let contrasts_of = |ring: usize| rings[ring].iter().map(|pixel| around.contrasts[*pixel]);
        Self {
            contrasts: std::array::from_fn(|ring| contrasts_of(ring).map(f64::from).sum()),
            counts: std::array::from_fn(|ring| rings[ring].len() as u32),
            faint_in_first: contrasts_of(0).filter(|contrast| *contrast <= FAINT_CONTRAST).count() as u32,
            dim_in_clear: contrasts_of(CLEAR_RING).filter(|contrast| *contrast < min_contrast).count() as u32,
        }
    }

    fn plus(self, other: Self) -> Self {
        Self {
            contrasts: std::array::from_fn(|ring| self.contrasts[ring] + other.contrasts[ring]),
            counts: std::array::from_fn(|ring| self.counts[ring] + other.counts[ring]),
            faint_in_first: self.faint_in_first + other.faint_in_first,
            dim_in_clear: self.dim_in_clear + other.dim_in_clear,
        }
    }

    /// The mean contrast of each ring that has any pixels.
    fn means(&self) -> Vec<f64> {
        let rings = self.contrasts.iter().zip(self.counts).take_while(|(_, count)| *count > 0);
        rings.map(|(total, count)| total / f64::from(count)).collect()
    }

    /// Whether the area's edge is mostly a level or two off its colour, as where JPEG has been at it.
    pub fn begins_faintly(&self) -> bool {
        2 * self.faint_in_first > self.counts[0]
    }

    /// How many rings come before the ground.
    pub fn width_pixels(&self) -> usize {
        let means = self.means();
        let furthest = &means[means.len().saturating_sub(GROUND_RINGS)..];
        let ground = furthest.iter().sum::<f64>() / furthest.len() as f64;
        means.iter().take_while(|mean| **mean < ARRIVED_FRACTION * ground).count()
    }

    /// How many pixels past the edge are blended with the area's colour.
    pub fn rim_pixels(&self) -> u32 {
        let is_blended = |[nearer, further]: &&[f64; 2]| *nearer < BLENDED_FRACTION * further;
        self.means().array_windows().take(MAX_BLUR_RINGS).take_while(is_blended).count() as u32
    }

    /// Lenses and sensors soften every edge on the ground, and fill has been through neither.
    fn rises_slowly(&self) -> bool {
        matches!(self.means()[..], [_, second, _, fourth, ..] if second < MIN_STEP_FRACTION * fourth)
    }

    pub fn transition(&self, content: Content, colour: Blank) -> Transition {
        if self.counts[CLEAR_RING] == 0 {
            return Transition::Absent;
        }
        let rings_on_the_way = self.width_pixels();
        let max_dim = if content == Content::Heights { MAX_LOW_SHORE_FRACTION } else { MAX_DIM_FRACTION };
        let is_exact_black = content == Content::ExactColours && colour == Blank::Black;
        let begins_with_jump = is_exact_black && self.means()[0] >= MIN_JUMP_FROM_BLACK;

        if rings_on_the_way > MAX_BLUR_RINGS && !begins_with_jump {
            Transition::Fade
        } else if f64::from(self.dim_in_clear) >= max_dim * f64::from(self.counts[CLEAR_RING]) {
            Transition::Dim
        } else if rings_on_the_way > MAX_STEP_RINGS || self.rises_slowly() {
            Transition::Blur
        } else {
            Transition::Step
        }
    }
}

fn min_contrast(search: &FillSearch, colour: Blank) -> f32 {
    match (search.content, colour) {
        (Content::Heights, _) => (MIN_CLIFF_SLOPE * search.resolution_m).clamp(MIN_CLIFF_M, SURE_CLIFF_M) as f32,
        (_, Blank::White) => MIN_CONTRAST_WITH_WHITE,
        (Content::ExactColours, Blank::Black) => MIN_CONTRAST_WITH_EXACT_BLACK,
        (Content::NoisyColours | Content::LossyColours { .. }, Blank::Black) => MIN_CONTRAST_WITH_LOSSY_BLACK,
    }
}
