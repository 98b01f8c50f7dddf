//! All that is known about how two photos differ.
//!
//! Most pairs differ by one gain and offset in each band, or not at all, and the rest of what their patches say is noise.
//! Such a tie is given the plain difference in place of its measurements. So an even mosaic is left exactly as it is,
//! and the photos of one day move together.

use super::Levels;
use super::field::{Correction, Field};
use super::overview::Look;
use super::patches::Patch;
use super::robust::{self, brightness, size};

const MIN_PATCHES: usize = 4;
/// A patch with less texture than this may be water, whose colour changes with the wind and the sun.
const MAX_WATER_TEXTURE: f32 = 0.05;
/// Water counts this much where two photos agree on it, so that they go on doing so. It counts for nothing where they
/// are well over so many levels apart.
const WATER_TRUST: f32 = 0.05;
const WATER_LEVELS: f32 = 10.0;
/// A patch this near to white has lost its detail, to cloud or glint.
const CLIPPED_LEVEL: f32 = 250.0;
const CLIPPED_TRUST: f32 = 0.02;

const FITTING_ROUNDS: usize = 6;
/// Rounding to whole levels leaves at least this much noise in a patch.
const MIN_NOISE_LEVELS: f32 = 0.5;
/// Patches beside each other err alike, so they are worth this share of as many separate ones.
const INDEPENDENT_SHARE: f32 = 0.7;
/// A difference is real if it is this many times its standard error. Once the photos are known to differ, less will do.
const SIGNIFICANT_ERRORS: f32 = 3.3;
const LIKELY_ERRORS: f32 = 1.5;
/// Smaller differences cannot be seen.
const MIN_STEP_LEVELS: f32 = 0.7;
const MIN_GAIN_STEP: f32 = 0.015;
/// To tell whether a difference varies, a tie is divided into this many parts each way.
const PARTS_A_SIDE: usize = 4;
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
    /// The standard deviation of a patch about the plain difference, in levels.
    pub(super) noise: f32,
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
        if difference == Difference::Plain {
            let correction = fit.significant_part();
            if contact == Contact::Edge {
                patches = thinned(patches);
            }
            patches.iter_mut().for_each(|patch| make_exact(patch, correction));
        }
        Some(Self { photo, other, contact, patches, difference, noise: fit.noise })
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

/// The gain and offset that give the first photo's patches the mean and the contrast of the second's.
struct PlainFit {
    means: [Levels; 2],
    contrasts: [Levels; 2],
    /// Of each patch.
    weights: Vec<f32>,
    noise: f32,
}

impl PlainFit {
    fn of(patches: &[Patch], contact: Contact) -> Self {
        let trusts = || patches.iter().map(|patch| patch.trust);
        let usual_step = |band: usize| {
            let steps = patches.iter().map(|patch| patch.seen[1].mean[band] - patch.seen[0].mean[band]);
            robust::median(steps.zip(trusts()).collect())
        };
        let mut correction = Correction { offset: [0, 1, 2].map(usual_step), ..Correction::NONE };
        let mut fit = Self { means: [[0.0; 3]; 2], contrasts: [[0.0; 3]; 2], weights: Vec::new(), noise: 0.0 };
        for _ in 0..FITTING_ROUNDS {
            let errors: Vec<f32> = patches.iter().map(|patch| size(miss(patch, correction))).collect();
            fit.noise = robust::scale(&errors, trusts()).max(MIN_NOISE_LEVELS);
            fit.weights =
                errors.iter().zip(trusts()).map(|(error, trust)| trust * robust::weight(*error, fit.noise)).collect();
            fit.take_moments(patches, contact);
            correction = fit.with_gain(fit.gain());
        }
        fit
    }

    fn take_moments(&mut self, patches: &[Patch], contact: Contact) {
        let total: f32 = self.weights.iter().sum();
        let mean_of = |value: &dyn Fn(&Patch) -> f32| {
            patches.iter().zip(&self.weights).map(|(patch, weight)| weight * value(patch)).sum::<f32>() / total
        };
        // Within a patch of an edge, the two sides are not the same ground.
        let share_within = if contact == Contact::Edge { 0.0 } else { 1.0 };
        for (side, band) in (0..2).flat_map(|side| (0..3).map(move |band| (side, band))) {
            let mean = mean_of(&|patch| patch.seen[side].mean[band]);
            let between = mean_of(&|patch| (patch.seen[side].mean[band] - mean).powi(2));
            let within = mean_of(&|patch| patch.seen[side].contrast[band].powi(2));
            self.means[side][band] = mean;
            self.contrasts[side][band] = (between + share_within * within).sqrt().max(MIN_NOISE_LEVELS);
        }
    }

    fn gain(&self) -> Levels {
        [0, 1, 2].map(|band| self.contrasts[1][band] / self.contrasts[0][band])
    }

    fn with_gain(&self, gain: Levels) -> Correction {
        Correction { gain, offset: [0, 1, 2].map(|band| self.means[1][band] - gain[band] * self.means[0][band]) }
    }

    /// The fit, less what may be noise.
    fn significant_part(&self) -> Correction {
        let step_error = self.noise / effective_count(self.weights.iter().copied()).sqrt();
        let has_step = (0..3).any(|band| {
            (self.means[1][band] - self.means[0][band]).abs() > (SIGNIFICANT_ERRORS * step_error).max(MIN_STEP_LEVELS)
        });
        let errors = if has_step { LIKELY_ERRORS } else { SIGNIFICANT_ERRORS };
        let gain = self.gain();
        let has_gain = (0..3).any(|band| {
            let gain_error = step_error / self.contrasts[0][band].min(self.contrasts[1][band]);
            gain[band].ln().abs() > (errors * gain_error).max(MIN_GAIN_STEP)
        });
        match (has_gain, has_step) {
            (true, _) => self.with_gain(gain),
            (false, true) => self.with_gain([1.0; 3]),
            (false, false) => Correction::NONE,
        }
    }

    /// Whether most parts of the tie differ from the fit by more than noise would make them.
    fn leaves_a_pattern(&self, patches: &[Patch]) -> bool {
        let correction = self.with_gain(self.gain());
        let mut excesses = Vec::new();
        for part in parts(patches).iter().filter(|part| part.len() >= MIN_PATCHES) {
            let usual_miss = |band: usize| {
                robust::median(part.iter().map(|patch| (miss(patch, correction)[band], patch.trust)).collect())
            };
            let trusts = || part.iter().map(|patch| patch.trust);
            let error = self.noise / effective_count(trusts()).sqrt();
            let excess = size([0, 1, 2].map(usual_miss)) / (LIKELY_ERRORS * error).max(MIN_STEP_LEVELS);
            excesses.push((excess, trusts().sum()));
        }
        robust::median(excesses) > 1.0
    }
}

fn miss(patch: &Patch, correction: Correction) -> Levels {
    let expected = correction.of(patch.seen[0].mean);
    [0, 1, 2].map(|band| patch.seen[1].mean[band] - expected[band])
}

/// How many separate patches of equal weight would tell as much.
fn effective_count(weights: impl Iterator<Item = f32> + Clone) -> f32 {
    INDEPENDENT_SHARE * weights.clone().sum::<f32>().powi(2) / weights.map(|weight| weight * weight).sum::<f32>()
}

/// The patches, divided by where they are in the first photo.
fn parts(patches: &[Patch]) -> Vec<Vec<&Patch>> {
    let along = |axis: usize| patches.iter().map(move |patch| patch.seen[0].place[axis]);
    let starts = [0, 1].map(|axis| along(axis).fold(f32::INFINITY, f32::min));
    let length = (0..2).map(|axis| along(axis).fold(0.0, f32::max) - starts[axis]).fold(f32::EPSILON, f32::max);
    let mut parts = vec![Vec::new(); PARTS_A_SIDE * PARTS_A_SIDE];
    for patch in patches {
        let fractions = [0, 1].map(|axis| (patch.seen[0].place[axis] - starts[axis]) / length);
        let [column, row] = fractions.map(|fraction| ((fraction * PARTS_A_SIDE as f32) as usize).min(PARTS_A_SIDE - 1));
        parts[row * PARTS_A_SIDE + column].push(patch);
    }
    parts
}
