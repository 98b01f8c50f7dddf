//! Compares the tiles of two pictures, patch by patch.
//!
//! What is compared is the step from each pixel to the next. New colours, compression or a blacked-out corner leave most
//! of those alike, while another day's light and another camera do not. Two surveys of the same terrain have much the
//! same slopes, so the steps of heights must agree to their rounding.

use terra_raster::{Height, Pixel, Raster, Rect, Rgba};
use terra_tile::TileBuffer;

use crate::cut::Composite;
use crate::scene::HeightScale;
use crate::scene::collar::{self, MAX_SPECKLE};

/// The side of a patch, in a tile that is halved to quieten JPEG's noise.
const PATCH_PIXELS: u32 = 20;
/// A stored patch whose steps are smaller than this, as a root mean square of levels, is too flat to tell by.
const MIN_STEP_LEVELS: f64 = 1.0;
/// Two patches are alike if their steps correlate this well.
const MIN_CORRELATION: f64 = 0.9;
/// Two patches of heights are alike if no step differs by more than this. Heights are stored to a centimetre.
const MAX_STEP_DIFFERENCE_M: f64 = 0.03;
/// Alike patches are the same if their mean levels differ by no more than this. An infrared twin's differ by far more.
const MAX_MEAN_DIFFERENCE_LEVELS: f64 = 4.0;
/// Two files complement each other if each has this fraction of its data where the other has none.
const MIN_OWN_GROUND_FRACTION: f64 = 0.1;
/// Where other scenes leave fewer of a halved tile's pixels than this sure to be a gone scene's, those are only its edges.
const MIN_KNOWN_PIXELS: usize = 400;

/// What the new file shows, beside the old.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// Much of it is unchanged.
    Same,
    /// The same detail, in other colours or at other heights.
    Similar,
    Other,
    /// The old one has no detail to tell by.
    Featureless,
}

/// Counts of sampled pixels.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ground {
    old_data: u32,
    new_data: u32,
    only_old_data: u32,
    only_new_data: u32,
    /// Neither empty nor in a colour of fill.
    old_picture: u32,
    lost_picture: u32,
}

impl Ground {
    /// As with a file that was only half written.
    pub fn loses_most(&self) -> bool {
        2 * self.lost_picture > self.old_picture
    }

    /// As with one tile of a grid, delivered by the counties on both sides of a border.
    pub fn is_complementary(&self) -> bool {
        let has_own = |own: u32, all: u32| f64::from(own) > MIN_OWN_GROUND_FRACTION * f64::from(all);
        has_own(self.only_old_data, self.old_data) && has_own(self.only_new_data, self.new_data)
    }

    pub fn barely_overlaps(&self) -> bool {
        let shared = self.old_data - self.only_old_data;
        f64::from(shared) < MIN_OWN_GROUND_FRACTION * f64::from(self.old_data)
    }
}

#[derive(Default)]
pub struct Tally {
    /// Counts of patches.
    compared: u32,
    alike: u32,
    same: u32,
    min_alike_fraction: f64,
    pub ground: Ground,
}

impl Tally {
    pub fn add_tiles(&mut self, old: Composite, new: Composite, scale: HeightScale) {
        let [old_buffer, new_buffer] = [old.buffer, new.buffer].map(|buffer| buffer.map(|buffer| buffer.halve()));
        let Some(either) = old_buffer.as_ref().or(new_buffer.as_ref()) else { return };
        let half_side = either.picture.width();
        // Where the old scene's pixels are not known, nothing can be said of the new one's.
        let is_old_known = old.holes.is_empty();
        if either.numbers.is_some() {
            let numbers = |buffer: Option<TileBuffer>| Some(buffer?.numbers?.values.map(|value| scale.apply(value)));
            let [old, new] = [old_buffer, new_buffer].map(numbers).map(|pixels| or_empty(pixels, half_side));
            self.add(&old, &new, is_old_known);
        } else {
            let picture = |buffer: Option<TileBuffer>| buffer.map(|buffer| buffer.picture);
            let [old, new] = [old_buffer, new_buffer].map(picture).map(|pixels| or_empty(pixels, half_side));
            self.add(&old, &new, is_old_known);
        }
    }

    fn add<P: ComparedPixel>(&mut self, old: &Raster<P>, new: &Raster<P>, is_old_known: bool) {
        self.min_alike_fraction = P::MIN_ALIKE_FRACTION;
        let old_pixels = old.pixels().iter().filter(|pixel| !pixel.is_empty()).count();
        if !is_old_known && old_pixels < MIN_KNOWN_PIXELS {
            return;
        }
        for (&old, &new) in old.pixels().iter().zip(new.pixels()) {
            let ground = &mut self.ground;
            ground.old_data += u32::from(!old.is_empty());
            ground.new_data += u32::from(!new.is_empty());
            ground.only_old_data += u32::from(!old.is_empty() && new.is_empty());
            ground.only_new_data += u32::from(old.is_empty() && !new.is_empty() && is_old_known);
            ground.old_picture += u32::from(!old.is_blank());
            ground.lost_picture += u32::from(!old.is_blank() && new.is_blank());
        }
        for (column, row) in old.rect().cells(PATCH_PIXELS, PATCH_PIXELS) {
            let side = i64::from(PATCH_PIXELS);
            let patch = Rect::new(column * side, row * side, PATCH_PIXELS, PATCH_PIXELS);
            let old = old.crop(patch);
            let new = new.crop(patch);
            if let Some(old_steps) = steps(&old)
                && let Some(new_steps) = steps(&new)
                && let Some(is_alike) = P::are_alike(&old_steps, &new_steps)
            {
                self.compared += 1;
                self.alike += u32::from(is_alike);
                self.same += u32::from(is_alike && P::have_same_mean(old.pixels(), new.pixels()));
            }
        }
    }

    pub fn subject(&self) -> Subject {
        let are_enough = |patches: u32| f64::from(patches) >= self.min_alike_fraction * f64::from(self.compared);
        if self.compared == 0 {
            Subject::Featureless
        } else if are_enough(self.same) {
            Subject::Same
        } else if are_enough(self.alike) {
            Subject::Similar
        } else {
            Subject::Other
        }
    }
}

pub fn is_mostly_blank<P: ComparedPixel>(pixels: &Raster<P>) -> bool {
    2 * pixels.pixels().iter().filter(|pixel| pixel.is_blank()).count() > pixels.pixels().len()
}

fn or_empty<P: Pixel>(pixels: Option<Raster<P>>, side: u32) -> Raster<P> {
    pixels.unwrap_or_else(|| Raster::empty(side, side))
}

fn mean_difference<P: Copy>(old: &[P], new: &[P], value: impl Fn(P) -> f64) -> f64 {
    let total: f64 = old.iter().zip(new).map(|(old, new)| value(*old) - value(*new)).sum();
    total.abs() / old.len() as f64
}

/// From each pixel to the next in its row. `None` if any pixel has no data.
fn steps<P: ComparedPixel>(patch: &Raster<P>) -> Option<Vec<f64>> {
    let pairs = (0..patch.height()).flat_map(|row| patch.row(row).array_windows());
    pairs.map(|&[left, right]| Some(right.value()? - left.value()?)).collect()
}

pub trait ComparedPixel: Pixel {
    /// It is the same picture if this fraction of the patches are alike.
    const MIN_ALIKE_FRACTION: f64;

    /// Whether it is empty, or what an unwritten part of a file reads as.
    fn is_blank(self) -> bool;

    fn have_same_mean(old: &[Self], new: &[Self]) -> bool;

    /// `None` if it has no data.
    fn value(self) -> Option<f64>;

    /// Compares the steps of two patches. `None` if the stored one shows nothing to tell by.
    fn are_alike(stored: &[f64], new: &[f64]) -> Option<bool>;
}

impl ComparedPixel for Rgba {
    /// The rest may have been painted over.
    const MIN_ALIKE_FRACTION: f64 = 1.0 / 3.0;

    fn is_blank(self) -> bool {
        self.is_empty() || [0, u8::MAX].into_iter().any(|fill| collar::contrast(self, fill) <= MAX_SPECKLE)
    }

    fn have_same_mean(old: &[Self], new: &[Self]) -> bool {
        let difference_in = |channel: usize| mean_difference(old, new, |pixel| pixel.0[channel].into());
        (0..3).all(|channel| difference_in(channel) <= MAX_MEAN_DIFFERENCE_LEVELS)
    }

    /// Its brightness, as the mix of channels that JPEG keeps at full detail.
    fn value(self) -> Option<f64> {
        let [red, green, blue, _] = self.0.map(f64::from);
        if self.is_empty() { None } else { Some(0.299 * red + 0.587 * green + 0.114 * blue) }
    }

    fn are_alike(stored: &[f64], new: &[f64]) -> Option<bool> {
        let dot = |one: &[f64], other: &[f64]| one.iter().zip(other).map(|(a, b)| a * b).sum::<f64>();
        let stored_energy = dot(stored, stored);
        if stored_energy < MIN_STEP_LEVELS.powi(2) * stored.len() as f64 {
            return None;
        }
        Some(dot(stored, new) > MIN_CORRELATION * (stored_energy * dot(new, new)).sqrt())
    }
}

impl ComparedPixel for Height {
    /// A new survey of a pit or a crater is often set into the old model of the ground round it.
    const MIN_ALIKE_FRACTION: f64 = 0.98;

    fn is_blank(self) -> bool {
        self.number().is_none_or(|metres| metres == 0.0)
    }

    fn have_same_mean(old: &[Self], new: &[Self]) -> bool {
        mean_difference(old, new, |height| height.value().unwrap_or_default()) <= MAX_STEP_DIFFERENCE_M
    }

    fn value(self) -> Option<f64> {
        self.number().map(f64::from)
    }

    fn are_alike(stored: &[f64], new: &[f64]) -> Option<bool> {
        // Water and fill are level in every survey.
        if stored.iter().all(|step| step.abs() <= MAX_STEP_DIFFERENCE_M) {
            return None;
        }
        Some(stored.iter().zip(new).all(|(stored, new)| (stored - new).abs() <= MAX_STEP_DIFFERENCE_M))
    }
}

#[cfg(test)]
mod tests {
    use terra_grid::TILE_PIXELS;
    use terra_raster::Heights;

    use super::*;

    /// One hillside, raised by so much, with a survey's own error of up to 20 cm.
    fn hillside(raised_m: f32, survey: u64) -> Heights {
        let mut random = fastrand::Rng::with_seed(survey);
        let height = |x: u32, y: u32| 900.0 + 30.0 * (x as f32 / 20.0).sin() + y as f32 / 4.0;
        Heights::from_fn(TILE_PIXELS, TILE_PIXELS, |x, y| Height::of(height(x, y) + raised_m + 0.2 * random.f32()))
    }

    #[test]
    fn heights_on_another_datum_are_the_same_picture_and_another_survey_is_not() {
        let mut with_new_pit = hillside(0.0, 1);
        with_new_pit.paste(&hillside(-9.0, 2).crop(Rect::sized(50, 50)), 0, 0);
        for (new, subject) in [
            (hillside(0.0, 1), Subject::Same),
            (hillside(17.3, 1), Subject::Similar),
            (hillside(0.0, 2), Subject::Other),
            (with_new_pit, Subject::Other),
        ] {
            let mut tally = Tally::default();
            tally.add(&hillside(0.0, 1).halve(), &new.halve(), true);
            assert_eq!(tally.subject(), subject, "{} of {} are alike", tally.alike, tally.compared);
        }
    }
}
