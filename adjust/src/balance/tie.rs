//! All that is known about how two photos differ.
//!
//! Most pairs differ by one gain and offset in each band, or not at all, and the rest of what their patches say is noise.
//! Such a tie is given the plain difference in place of its measurements. So an even mosaic is left exactly as it is,
//! and the photos of one day move together.

use super::Levels;
use super::field::{Correction, Field};
use super::overview::Look;
use super::patches::Patch;
use super::plain_fit::{self, PlainFit};
use super::robust::{brightness, size};

pub(super) const MIN_PATCHES: usize = 4;
/// A patch with less texture than this may be water, whose colour changes with the wind and the sun.
const MAX_WATER_TEXTURE: f32 = 0.05;
/// Water counts this much where two photos agree on it, so that they go on doing so. It counts for nothing where they
/// are well over so many levels apart.
const WATER_TRUST: f32 = 0.05;
const WATER_LEVELS: f32 = 10.0;
/// A patch this near to white has lost its detail, to cloud or glint.
const CLIPPED_LEVEL: f32 = 250.0;
const CLIPPED_TRUST: f32 = 0.02;

/// An edge with a plain difference is thinned to so many patches.
const MAX_PLAIN_EDGE_PATCHES: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contact {
    /// They share ground.
    Overlap,
    /// They only abut.
    Edge,
    /// One was taken on another day, and covers most of the other. Only their broad trends are to agree.
    Repeat,
    /// The second is imagery whose colours the first is to take, as far as its own neighbours allow.
    Reference,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Difference {
    /// One gain and offset for each band.
    Plain,
    /// It changes from place to place.
    Varied,
}

pub struct Tie {
    pub(super) photo: usize,
    /// `None` for one that stays as it is.
    pub(super) other: Option<usize>,
    pub(super) contact: Contact,
    pub(super) patches: Vec<Patch>,
    pub(super) difference: Difference,
    pub(super) fit: PlainFit,
}

impl Tie {
    /// `None` if there are too few patches to tell anything.
    pub fn new(
        photo: usize,
        other: Option<usize>,
        looks: [&Look; 2],
        contact: Contact,
        mut patches: Vec<Patch>,
    ) -> Option<Self> {
        for patch in &mut patches {
            if looks.iter().any(|look| look.is_grey) {
                make_grey(patch);
            }
            patch.trust = trust_in(patch, contact);
        }
        patches.retain(|patch| patch.trust > 1e-4);
        if patches.len() < MIN_PATCHES {
            return None;
        }

        let fit = PlainFit::of(&patches, contact);
        let difference = if fit.leaves_a_pattern(&patches) { Difference::Varied } else { Difference::Plain };
        if difference == Difference::Plain && contact == Contact::Edge {
            patches = thinned(patches);
        }
        Some(Self { photo, other, contact, patches, difference, fit })
    }

    /// The photos that it may change.
    pub fn photos(&self) -> impl Iterator<Item = usize> {
        self.free_sides().map(|(_, photo)| photo)
    }

    /// The same, each with its side of the patches.
    pub(super) fn free_sides(&self) -> impl Iterator<Item = (usize, usize)> {
        [(0, self.photo)].into_iter().chain(self.other.map(|other| (1, other)))
    }

    pub(super) fn corrections(&self, patch: &Patch, fields: &[Field]) -> [Correction; 2] {
        let of_other = self.other.map_or(Correction::NONE, |other| fields[other].at(patch.seen[1].place));
        [fields[self.photo].at(patch.seen[0].place), of_other]
    }

    /// The second photo's levels less the first's, once both are corrected.
    pub(super) fn residual(&self, patch: &Patch, fields: &[Field]) -> Levels {
        let [own, other] = self.corrections(patch, fields);
        let [own, other] = [own.of(patch.seen[0].mean), other.of(patch.seen[1].mean)];
        [0, 1, 2].map(|band| other[band] - own[band])
    }
}

/// Gives each tie with a plain difference that difference, less what may be noise, in place of its measurements.
pub(super) fn remove_noise(ties: &mut [Tie]) {
    let is_plain = |tie: &Tie| tie.difference == Difference::Plain;
    let small_steps = plain_fit::usual_small_step(ties.iter().filter(|tie| is_plain(tie)).map(|tie| &tie.fit));
    for tie in ties.iter_mut().filter(|tie| is_plain(tie)) {
        let correction = tie.fit.without_noise(small_steps);
        tie.patches.iter_mut().for_each(|patch| make_exact(patch, correction));
    }
}

fn make_grey(patch: &mut Patch) {
    for seen in &mut patch.seen {
        seen.mean = [brightness(seen.mean); 3];
        seen.contrast = [brightness(seen.contrast); 3];
    }
}

fn trust_in(patch: &Patch, contact: Contact) -> f32 {
    let [own, other] = patch.seen.map(|seen| seen.mean);
    if own.iter().chain(&other).any(|level| *level >= CLIPPED_LEVEL) {
        return patch.trust * CLIPPED_TRUST;
    }
    if patch.texture >= MAX_WATER_TEXTURE {
        return patch.trust;
    }
    let apart = size([0, 1, 2].map(|band| other[band] - own[band])) / WATER_LEVELS;
    if contact == Contact::Reference { 0.0 } else { WATER_TRUST * (-apart * apart).exp() }
}

/// Each patch that is left counts for those that it stands for.
fn thinned(patches: Vec<Patch>) -> Vec<Patch> {
    let step = patches.len().div_ceil(MAX_PLAIN_EDGE_PATCHES);
    let stand_in = |run: &[Patch]| Patch { trust: run.iter().map(|patch| patch.trust).sum(), ..run[run.len() / 2] };
    patches.chunks(step).map(stand_in).collect()
}

/// Gives a patch in the second photo what `correction` makes of it in the first.
fn make_exact(patch: &mut Patch, correction: Correction) {
    let [own, other] = &mut patch.seen;
    other.mean = correction.of(own.mean);
    other.contrast = [0, 1, 2].map(|band| correction.gain[band] * own.contrast[band]);
}
