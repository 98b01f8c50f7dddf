//! Fits each photo's broad trend: the logarithm of its gain, and its offset, as polynomials of the place in it.
//!
//! It is Gauss–Newton with robust weights. A patch asks that two photos have the same mean there, and the same contrast.
//! Both are asked as differences from the two photos' average, so that flattening them all earns nothing.

use nalgebra::SVector;
use rayon::prelude::*;

use super::Levels;
use super::field::{Correction, Field};
use super::normal::{Block, Normal, TERMS, Trend, add_product};
use super::overview::Look;
use super::patches::Patch;
use super::pull::{MIDDLE_LEVEL, Pull};
use super::robust::{self, brightness};
use super::tie::{Contact, Difference, Tie};

const MAX_ROUNDS: usize = 12;
/// The fit is done once a round moves no photo by this many levels.
const SETTLED_LEVELS: f64 = 0.1;
/// One round changes a gain's logarithm by at most this much, since the problem is linear only for small changes.
const MAX_GAIN_STEP: f64 = 0.5;
const MAX_GAIN: f32 = 6.0;

/// No tie is closer than this, in levels and in the logarithm of contrast.
const MIN_LEVEL_SCALE: f32 = 1.5;
const MIN_CONTRAST_SCALE: f32 = 0.03;
/// A reference has other light and other crops, so it is never closer than this.
const MIN_REFERENCE_SCALE: f32 = 10.0;
/// A tie's patches err together, so all of them are worth at most this many separate ones.
const MAX_SEPARATE_PATCHES: f32 = 100.0;
/// A trend never fits a varied difference well, so its misses are not noise.
const MAX_SEPARATE_VARIED_PATCHES: f32 = 8.0;
/// An overlap with more noise than this, in levels, may hide a varied difference in it.
const MAX_CLOSE_NOISE: f32 = 4.0;
const MAX_SEPARATE_REFERENCE_PATCHES: f32 = 25.0;

/// A constant, slopes to the east and north, two saddles and two terms of the distance from the middle. All but the constant have a mean
/// of about zero, and a size of about one.
fn terms(place: [f32; 2], photo: &Look) -> SVector<f64, TERMS> {
    let [width, height] = photo.size;
    let [x, y] = place.map(|fraction| 2.0 * f64::from(fraction) - 1.0);
    // It is 1 in the corners.
    let radius_squared = ((x * width).powi(2) + (y * height).powi(2)) / (width * width + height * height);
    let fall_off = radius_squared - 1.0 / 3.0;
    let [east, north] = photo.east_and_north(place);
    [1.0, east, north, x * y, x * x - y * y, fall_off, 3.0 * (fall_off * fall_off - 0.05)].into()
}

/// Light changes brightness far more than hue. So one trend is fitted to brightness, and each band's keeps close to that.
pub fn fit(photos: &[Look], ties: &[Tie]) -> Vec<Field> {
    let pull = Pull::for_brightness(photos, ties);
    let mut brightness = [vec![Trend::zeros(); photos.len()]];
    Problem { photos, ties, pull: &pull, channels: &[Channel::Brightness] }.settle(&mut brightness);

    let [brightness] = brightness;
    let mut bands = [(); 3].map(|()| brightness.clone());
    let pull = pull.for_bands_near(brightness);
    Problem { photos, ties, pull: &pull, channels: &[0, 1, 2].map(Channel::Band) }.settle(&mut bands)
}

/// What one set of trends is fitted to.
#[derive(Clone, Copy)]
enum Channel {
    Brightness,
    Band(usize),
}

impl Channel {
    fn of(self, levels: Levels) -> f64 {
        match self {
            Self::Brightness => brightness(levels).into(),
            Self::Band(band) => levels[band].into(),
        }
    }
}

/// Of one patch's two equations.
struct Weights {
    level: f32,
    contrast: f32,
}

fn weigh(tie: &Tie, fields: &[Field], channels: &[Channel]) -> Vec<Weights> {
    let size = |errors: Levels| {
        (channels.iter().map(|channel| channel.of(errors).powi(2)).sum::<f64>() / channels.len() as f64).sqrt() as f32
    };
    let trusts = || tie.patches.iter().map(|patch| patch.trust);
    let level_errors: Vec<f32> = tie.patches.iter().map(|patch| size(tie.residual(patch, fields))).collect();
    let contrast_error = |patch: &Patch| size(contrast_residual(patch, tie.corrections(patch, fields)));
    let contrast_errors: Vec<f32> = tie.patches.iter().map(contrast_error).collect();

    let is_rough_overlap = tie.contact != Contact::Edge && tie.fit.noise > MAX_CLOSE_NOISE;
    let (min_scale, max_separate) = match tie.contact {
        Contact::Reference => (MIN_REFERENCE_SCALE, MAX_SEPARATE_REFERENCE_PATCHES),
        _ if tie.difference == Difference::Varied || is_rough_overlap => (MIN_LEVEL_SCALE, MAX_SEPARATE_VARIED_PATCHES),
        Contact::Overlap | Contact::Edge | Contact::Repeat => (MIN_LEVEL_SCALE, MAX_SEPARATE_PATCHES),
    };
    let min_scale = if tie.difference == Difference::Plain { min_scale.max(tie.fit.noise) } else { min_scale };
    let level_scale = robust::scale(&level_errors, trusts()).max(min_scale);
    let contrast_scale =
        robust::scale(&contrast_errors, trusts()).max(MIN_CONTRAST_SCALE * min_scale / MIN_LEVEL_SCALE);
    let separate_share = (max_separate / trusts().sum::<f32>()).min(1.0);

    let weights_of = |(index, trust): (usize, f32)| {
        let weight = separate_share * trust * robust::weight(level_errors[index], level_scale);
        let contrast = weight * robust::weight(contrast_errors[index], contrast_scale) / contrast_scale.powi(2);
        Weights {
            level: weight / level_scale.powi(2),
            contrast: if tie.contact == Contact::Edge { 0.0 } else { contrast },
        }
    };
    trusts().enumerate().map(weights_of).collect()
}

/// The logarithm of the second photo's contrast over the first's, once both are corrected.
pub(super) fn contrast_residual(patch: &Patch, corrections: [Correction; 2]) -> [f32; 3] {
    [0, 1, 2].map(|band| {
        // One level is added, so that two blank patches are alike.
        let [own, other] =
            [0, 1].map(|side| (corrections[side].gain[band] * patch.seen[side].contrast[band]).powi(2) + 1.0);
        0.5 * (other / own).ln()
    })
}

struct Problem<'a> {
    photos: &'a [Look],
    ties: &'a [Tie],
    pull: &'a Pull,
    channels: &'a [Channel],
}

impl Problem<'_> {
    /// Improves the trends of each channel until they no longer move.
    fn settle(&self, trends: &mut [Vec<Trend>]) -> Vec<Field> {
        let mut fields = self.fields(trends);
        for _ in 0..MAX_ROUNDS {
            let weights: Vec<_> = self.ties.par_iter().map(|tie| weigh(tie, &fields, self.channels)).collect();
            let improve =
                |(trends, channel): (&mut Vec<Trend>, &Channel)| self.improve(trends, *channel, &fields, &weights);
            let largest_move = trends.par_iter_mut().zip(self.channels).map(improve).reduce(|| 0.0, f64::max);
            fields = self.fields(trends);
            if largest_move < SETTLED_LEVELS {
                break;
            }
        }
        fields
    }

    /// A single channel serves for all three bands.
    fn fields(&self, trends: &[Vec<Trend>]) -> Vec<Field> {
        let field_of = |(photo, look): (usize, &Look)| {
            let correction_at = |place| {
                let terms = terms(place, look);
                let sum = |band: usize, first: usize| {
                    trends[band % trends.len()][photo].fixed_rows::<TERMS>(first).dot(&terms) as f32
                };
                Correction {
                    gain: [0, 1, 2].map(|band| sum(band, 0).exp().clamp(MAX_GAIN.recip(), MAX_GAIN)),
                    offset: [0, 1, 2].map(|band| sum(band, TERMS)),
                }
            };
            Field { lattice: look.lattice, nodes: look.lattice.places().map(correction_at).collect() }
        };
        self.photos.par_iter().enumerate().map(field_of).collect()
    }

    /// One round for one channel. Gives about the most that it moves any photo, in levels.
    fn improve(&self, trends: &mut [Trend], channel: Channel, fields: &[Field], weights: &[Vec<Weights>]) -> f64 {
        let mut normal = Normal::new(trends, &self.pull.shared);
        for (photo, trend) in trends.iter().enumerate() {
            self.pull.add(&mut normal, photo, channel.of(self.photos[photo].mean), trend);
        }
        for (tie, weights) in self.ties.iter().zip(weights) {
            self.add_tie(&mut normal, tie, channel, fields, weights);
        }
        let steps = normal.solve();

        let largest_gain_step = steps.iter().map(|step| step.fixed_rows::<TERMS>(0).abs().sum()).fold(0.0, f64::max);
        let share = (MAX_GAIN_STEP / largest_gain_step).min(1.0);
        let mut largest_move = 0.0_f64;
        for (trend, step) in trends.iter_mut().zip(steps) {
            *trend += share * step;
            let moved = MIDDLE_LEVEL * step.fixed_rows::<TERMS>(0) + step.fixed_rows::<TERMS>(TERMS);
            largest_move = largest_move.max(moved.amax()).max(step.fixed_rows::<TERMS>(TERMS).amax() / 4.0);
        }
        largest_move
    }

    fn add_tie(&self, normal: &mut Normal, tie: &Tie, channel: Channel, fields: &[Field], weights: &[Weights]) {
        let mut coupling = Block::zeros();
        for (patch, weights) in tie.patches.iter().zip(weights).filter(|(_, weights)| weights.level > 0.0) {
            let corrections = tie.corrections(patch, fields);
            let [own, other] = [0, 1].map(|side| channel.of(corrections[side].of(patch.seen[side].mean)));
            let level_weight = f64::from(weights.level);
            let contrast_weight = f64::from(weights.contrast);
            let contrast_residual = channel.of(contrast_residual(patch, corrections));

            // How each side's unknowns close the gap between the two means, and between the two contrasts.
            let mut level_slopes = [Trend::zeros(); 2];
            let mut contrast_slopes = [SVector::<f64, TERMS>::zeros(); 2];
            for (side, photo) in tie.free_sides() {
                let sign = if side == 0 { 1.0 } else { -1.0 };
                let terms = sign * terms(patch.seen[side].place, &self.photos[photo]);
                let gained = own.midpoint(other) - channel.of(corrections[side].offset);
                level_slopes[side].fixed_rows_mut::<TERMS>(0).copy_from(&(gained * terms));
                level_slopes[side].fixed_rows_mut::<TERMS>(TERMS).copy_from(&terms);
                contrast_slopes[side] = terms;

                add_product(&mut normal.blocks[photo], level_weight, &level_slopes[side], &level_slopes[side]);
                add_product(&mut normal.blocks[photo], contrast_weight, &terms, &terms);
                normal.right[photo] += level_slopes[side] * (level_weight * (other - own));
                normal.right[photo].fixed_rows_mut::<TERMS>(0).axpy(contrast_weight * contrast_residual, &terms, 1.0);
            }
            add_product(&mut coupling, level_weight, &level_slopes[0], &level_slopes[1]);
            add_product(&mut coupling, contrast_weight, &contrast_slopes[0], &contrast_slopes[1]);
        }
        normal.couplings.extend(tie.other.map(|other| (tie.photo, other, coupling)));
    }
}
