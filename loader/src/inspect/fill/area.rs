//! One connected blank area, with all that the picture shows about it.

use super::ringing;
use super::search::{Content, FillSearch};
use super::transition::{RingTotals, Transition};
use crate::report::Rejection;
use crate::scene::{Blank, Region};

/// Resampling leaves up to so many pixels of grey where one fill meets another, or meets transparency.
const SEAM_PIXELS: u32 = 3;
/// An edge that is so many times as long as the area's contact winds among shadows, trees or lettering.
const MAX_EDGE_PER_CONTACT: u64 = 8;
/// A picture of a few dozen pixels a side keeps its rim, where one ring of that is more than this fraction of it.
const MAX_RING_FRACTION: f64 = 0.02;
/// A sliver is on average less deep than its contact divided by this.
const SLIVER_LENGTH_PER_DEPTH: u64 = 6;

/// What is known to be no part of the picture: its border, and the transparency and fill that are joined to that.
pub struct Outside {
    pub pixels: Region,
    pub with_seam: Region,
    border: Region,
    /// Some of it is transparent, so the file's author has said where the data ends.
    pub is_marked: bool,
    /// The length of the line round the rest, in pixels.
    pub perimeter: u64,
}

impl Outside {
    pub fn new(search: &FillSearch, transparent: &Region, fill: &Region) -> Self {
        let pixels = transparent.union(fill);
        let border = search.border().without(&pixels);
        let perimeter = border.area() + pixels.edge(search.picture).area();
        Self {
            with_seam: pixels.grown(SEAM_PIXELS).within(search.picture),
            pixels,
            border,
            is_marked: !transparent.is_empty(),
            perimeter,
        }
    }

    pub fn is_touched_by(&self, pixels: &Region) -> bool {
        pixels.meets(&self.border) || pixels.meets(&self.with_seam)
    }
}

pub struct Area {
    pub colour: Blank,
    /// The pixels that have its colour.
    pub core: Region,
    /// Those, with the ringing, rim and seam that go if it is fill.
    pub pixels: Region,
    /// The first pixels of the picture beyond it.
    pub edge: Region,
    /// How long a line it shares with the outside, in pixels.
    pub contact: u64,
    pub transition: Transition,
    /// A lossy codec has been at its edge, or may have.
    pub may_ring: bool,
    pub is_flat: bool,
}

impl Area {
    pub fn examine(search: &FillSearch, core: Region, colour: Blank, outside: &Outside) -> Result<Self, Rejection> {
        let measure = |pixels: &Region| RingTotals::measure(search, pixels, colour, &outside.with_seam);
        let mut may_ring = search.is_lossy();
        let mut pixels = if may_ring { ringing::with_islands(&core, search.picture) } else { core.clone() };
        let mut totals = measure(&pixels)?;
        if search.content == Content::ExactColours && totals.begins_faintly() {
            may_ring = true;
            pixels = ringing::grow_across_faint(search, &core, colour)?;
            totals = measure(&pixels)?;
        }

        // These come before the strong ringing is taken in, which would make a step of any edge.
        let transition = totals.transition(search.content, colour);
        let border_contact = pixels.intersection(&outside.border).area();
        let mut rim_pixels = totals.rim_pixels();
        if may_ring && rim_pixels > 0 && transition != Transition::Fade {
            pixels = ringing::grow_across(search, &pixels, colour, totals.width_pixels() as u32 + 1)?;
            // A lossy codec smears the steps of an edge both ways, which no average shows.
            rim_pixels = measure(&pixels)?.rim_pixels().max(1);
        }

        let first_ring = pixels.edge(search.picture);
        if search.fraction_of_picture(first_ring.without(&outside.with_seam).area()) > MAX_RING_FRACTION {
            rim_pixels = 0;
        }

        let inner_contact = first_ring.intersection(&outside.with_seam);
        let contact = border_contact + inner_contact.area();
        let seam = inner_contact.grown(SEAM_PIXELS).intersection(&outside.with_seam);
        let with_rim = pixels.grown(rim_pixels).within(search.picture);
        Ok(Self {
            colour,
            is_flat: !search.is_lossy() || search.is_flat(&core, colour)?,
            core,
            edge: with_rim.edge(search.picture).without(&outside.with_seam),
            pixels: with_rim.union(&seam),
            contact,
            transition,
            may_ring,
        })
    }

    pub fn is_intricate(&self) -> bool {
        self.edge.area() > MAX_EDGE_PER_CONTACT * self.contact
    }

    pub fn is_sliver(&self) -> bool {
        is_sliver(&self.core, self.contact)
    }
}

/// Whether some pixels lie thinly along a line of this length.
pub fn is_sliver(pixels: &Region, contact: u64) -> bool {
    pixels.area() * SLIVER_LENGTH_PER_DEPTH <= contact * contact
}
