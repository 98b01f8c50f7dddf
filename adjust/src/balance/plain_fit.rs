//! Fits one gain and offset for each band to a tie's patches, and tells how much of that is real.

use super::Levels;
use super::field::Correction;
use super::patches::{Patch, Seen};
use super::robust::{self, size};
use super::tie::{Contact, MIN_PATCHES};

const FITTING_ROUNDS: usize = 6;
/// Rounding to whole levels leaves at least this much noise in a patch.
const MIN_NOISE_LEVELS: f32 = 0.5;
/// A difference is real if it is this many times its standard error. Once the photos are known to differ, less will do.
const SIGNIFICANT_ERRORS: f32 = 3.3;
const LIKELY_ERRORS: f32 = 1.5;
/// A smaller difference of gain cannot be seen.
const MIN_GAIN_STEP: f32 = 0.015;
/// Steps that are each too small to be sure of are real together if their squares are this many times their errors'.
const MIN_EXCESS: f32 = 1.5;
/// To tell whether a difference varies, a tie is divided into up to this many parts each way.
const MAX_PARTS_A_SIDE: usize = 4;

/// How far a contact's patches can be believed. The two sides of an edge are different ground, and a street along it
/// misleads many patches at once.
struct Limits {
    /// The patches are worth this share of as many separate ones.
    separate_share: f32,
    /// In levels.
    min_step: f32,
    /// A difference varies if this share of the tie is so many standard errors from the fit.
    pattern_share: f32,
    pattern_errors: f32,
}

impl Limits {
    fn of(contact: Contact) -> Self {
        match contact {
            Contact::Edge => Self { separate_share: 0.35, min_step: 2.0, pattern_share: 0.5, pattern_errors: 1.5 },
            Contact::Overlap | Contact::Repeat | Contact::Reference => {
                Self { separate_share: 0.7, min_step: 0.7, pattern_share: 0.2, pattern_errors: 3.0 }
            }
        }
    }
}

/// It gives the first photo's patches the mean and the contrast of the second's.
pub(super) struct PlainFit {
    contact: Contact,
    means: [Levels; 2],
    contrasts: [Levels; 2],
    /// The standard deviation of a patch about it, and the standard error of its step, in levels.
    pub noise: f32,
    step_error: f32,
}

impl PlainFit {
    pub fn of(patches: &[Patch], contact: Contact) -> Self {
        let trusts = || patches.iter().map(|patch| patch.trust);
        let usual_step = |band: usize| {
            let steps = patches.iter().map(|patch| patch.seen[1].mean[band] - patch.seen[0].mean[band]);
            robust::median(steps.zip(trusts()).collect())
        };
        let mut correction = Correction { offset: [0, 1, 2].map(usual_step), ..Correction::NONE };
        let mut fit = Self { contact, means: [[0.0; 3]; 2], contrasts: [[0.0; 3]; 2], noise: 0.0, step_error: 0.0 };
        for _ in 0..FITTING_ROUNDS {
            let errors: Vec<f32> = patches.iter().map(|patch| size(miss(patch, correction))).collect();
            fit.noise = robust::scale(&errors, trusts()).max(MIN_NOISE_LEVELS);
            let weight_of = |(error, trust): (&f32, f32)| trust * robust::weight(*error, fit.noise);
            let weights: Vec<f32> = errors.iter().zip(trusts()).map(weight_of).collect();
            fit.take_moments(patches, &weights);
            fit.step_error = fit.noise / fit.separate_count(&weights).sqrt();
            correction = fit.with_gain(fit.gain());
        }
        fit
    }

    fn take_moments(&mut self, patches: &[Patch], weights: &[f32]) {
        let total: f32 = weights.iter().sum();
        // Within a patch of an edge, the two sides are not the same ground.
        let share_within = if self.contact == Contact::Edge { 0.0 } else { 1.0 };
        for (side, band) in (0..2).flat_map(|side| (0..3).map(move |band| (side, band))) {
            let weighted = || patches.iter().map(|patch| &patch.seen[side]).zip(weights);
            let mean = weighted().map(|(seen, weight)| weight * seen.mean[band]).sum::<f32>() / total;
            let spread = |seen: &Seen| (seen.mean[band] - mean).powi(2) + share_within * seen.contrast[band].powi(2);
            let variance = weighted().map(|(seen, weight)| weight * spread(seen)).sum::<f32>() / total;
            self.means[side][band] = mean;
            self.contrasts[side][band] = variance.sqrt().max(MIN_NOISE_LEVELS);
        }
    }

    /// How many separate patches of equal weight would tell as much as those with these weights.
    fn separate_count(&self, weights: &[f32]) -> f32 {
        let count = weights.iter().sum::<f32>().powi(2) / weights.iter().map(|weight| weight * weight).sum::<f32>();
        Limits::of(self.contact).separate_share * count
    }

    fn step(&self) -> Levels {
        [0, 1, 2].map(|band| self.means[1][band] - self.means[0][band])
    }

    fn gain(&self) -> Levels {
        [0, 1, 2].map(|band| self.contrasts[1][band] / self.contrasts[0][band])
    }

    fn with_gain(&self, gain: Levels) -> Correction {
        Correction { gain, offset: [0, 1, 2].map(|band| self.means[1][band] - gain[band] * self.means[0][band]) }
    }

    fn has_step(&self) -> bool {
        let min_step = (SIGNIFICANT_ERRORS * self.step_error).max(Limits::of(self.contact).min_step);
        self.step().iter().any(|step| step.abs() > min_step)
    }

    fn has_gain(&self) -> bool {
        let errors = if self.has_step() { LIKELY_ERRORS } else { SIGNIFICANT_ERRORS };
        (0..3).any(|band| {
            let gain_error = self.step_error / self.contrasts[0][band].min(self.contrasts[1][band]);
            self.gain()[band].ln().abs() > (errors * gain_error).max(MIN_GAIN_STEP)
        })
    }

    /// `usual_small_step` is as that function gives it. A step that may be noise is believed as far as it is likely.
    pub fn without_noise(&self, usual_small_step: f32) -> Correction {
        if self.has_gain() {
            return self.with_gain(self.gain());
        }
        let likely = usual_small_step.powi(2);
        let belief = if self.has_step() { 1.0 } else { likely / (likely + self.step_error.powi(2)) };
        Correction { offset: self.step().map(|step| belief * step), ..Correction::NONE }
    }

    /// Whether enough parts of the tie differ from the fit by more than noise would make them.
    pub fn leaves_a_pattern(&self, patches: &[Patch]) -> bool {
        let correction = self.with_gain(self.gain());
        let limits = Limits::of(self.contact);
        // In an overlap the pattern may be most of what the fit calls noise, but hardly changes from one patch to the next.
        let noise = if self.contact == Contact::Edge { self.noise } else { scatter(patches, correction) };
        let mut departing = 0.0;
        let mut all = 0.0;
        for part in parts(patches, self.contact).iter().filter(|part| part.len() >= MIN_PATCHES) {
            let usual_miss = |band: usize| {
                robust::median(part.iter().map(|patch| (miss(patch, correction)[band], patch.trust)).collect())
            };
            let trusts: Vec<f32> = part.iter().map(|patch| patch.trust).collect();
            let error = noise / self.separate_count(&trusts).sqrt();
            let trust: f32 = trusts.iter().sum();
            if size([0, 1, 2].map(usual_miss)) > (limits.pattern_errors * error).max(limits.min_step) {
                departing += trust;
            }
            all += trust;
        }
        departing > limits.pattern_share * all
    }
}

/// The standard deviation of the misses, as told from how far each is from the mean of the two beside it.
fn scatter(patches: &[Patch], correction: Correction) -> f32 {
    let kink = |three: &[Patch; 3]| {
        let [before, middle, after] = three.each_ref().map(|patch| miss(patch, correction));
        size([0, 1, 2].map(|band| before[band] - 2.0 * middle[band] + after[band])) / 6.0_f32.sqrt()
    };
    let kinks: Vec<f32> = patches.array_windows().map(kink).collect();
    robust::scale(
        &kinks,
        patches.array_windows().map(|[before, middle, after]| before.trust.min(middle.trust).min(after.trust)),
    )
}

/// The size, in levels, of the real steps among those that are each too small to be sure of. Zero in an even mosaic.
pub(super) fn usual_small_step<'a>(fits: impl Iterator<Item = &'a PlainFit>) -> f32 {
    let mut squares = 0.0;
    let mut squared_errors = 0.0;
    let mut count = 0.0;
    for fit in fits.filter(|fit| !fit.has_step() && !fit.has_gain()) {
        squares += size(fit.step()).powi(2);
        squared_errors += fit.step_error.max(MIN_NOISE_LEVELS).powi(2);
        count += 1.0;
    }
    if squares > MIN_EXCESS * squared_errors { ((squares - squared_errors) / count).sqrt() } else { 0.0 }
}

fn miss(patch: &Patch, correction: Correction) -> Levels {
    let expected = correction.of(patch.seen[0].mean);
    [0, 1, 2].map(|band| patch.seen[1].mean[band] - expected[band])
}

/// The patches, divided by where they are in the first photo. An edge is divided only along its length.
fn parts(patches: &[Patch], contact: Contact) -> Vec<Vec<&Patch>> {
    let along = |axis: usize| patches.iter().map(move |patch| patch.seen[0].place[axis]);
    let starts = [0, 1].map(|axis| along(axis).fold(f32::INFINITY, f32::min));
    let mut lengths = [0, 1].map(|axis| (along(axis).fold(0.0, f32::max) - starts[axis]).max(f32::EPSILON));
    let mut count = MAX_PARTS_A_SIDE;
    if contact == Contact::Edge {
        lengths = [lengths[0].max(lengths[1]); 2];
    } else {
        count = (patches.len() / (2 * MIN_PATCHES)).isqrt().clamp(2, count);
    }
    let mut parts = vec![Vec::new(); count * count];
    for patch in patches {
        let fractions = [0, 1].map(|axis| (patch.seen[0].place[axis] - starts[axis]) / lengths[axis]);
        let [column, row] = fractions.map(|fraction| ((fraction * count as f32) as usize).min(count - 1));
        parts[row * count + column].push(patch);
    }
    parts
}
