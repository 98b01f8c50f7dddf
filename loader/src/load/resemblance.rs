//! Tells a redelivered scene from another flight that has taken its path, where no date does.
//!
//! A few tiles are drawn from the new file, and compared patch by patch with the stored ones. What is compared is the
//! step from each pixel to the next. New colours, compression or a blacked-out corner leave most of those alike, while
//! another day's light and another camera do not. Two surveys of the same terrain have much the same slopes, so the
//! steps of heights must agree to their rounding.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;
use terra_grid::TileKey;
use terra_raster::{Height, Pixel, Raster, Rect, Rgba};
use terra_tile::StoredPixel;
use terra_warehouse::{Snapshot, Tile};

use super::addition::{Addition, Dating};
use crate::context::Context;
use crate::cut::{Compositor, CutScene, DirtyArea, ZoneScene};
use crate::report::{Error, Rejected, Rejection};
use crate::sampling::spread_point;

const SAMPLED_TILES: usize = 12;
/// The side of a patch, in a tile that is halved to quieten JPEG's noise.
const PATCH_PIXELS: u32 = 20;
/// A stored patch whose steps are smaller than this, as a root mean square of levels, is too flat to tell by.
const MIN_STEP_LEVELS: f64 = 1.0;
/// Two patches are alike if their steps correlate this well.
const MIN_CORRELATION: f64 = 0.9;
/// Two patches of heights are alike if no step differs by more than this. Heights are stored to a centimetre.
const MAX_STEP_DIFFERENCE_M: f64 = 0.03;
/// It is the same picture if this fraction of the patches are alike. Other scenes may lie over the rest.
const MIN_ALIKE_FRACTION: f64 = 1.0 / 3.0;

/// Gives the additions, less those that would replace a scene under its date although they show another picture.
pub fn reject_other_flights(
    additions: Vec<Addition>,
    base: &Snapshot,
    context: &Context,
    rejects: &mut Vec<Rejected>,
) -> Result<Vec<Addition>, Error> {
    let may_replace = |addition: &Addition| match addition.dating {
        Dating::Known => Ok(true),
        Dating::AssumedFromOldVersion => resembles_stored_tiles(addition, base, context),
    };
    let verdicts: Vec<bool> =
        context.in_pool(|| additions.par_iter().map(may_replace).collect::<Result<_, Error>>())?;

    let mut kept = Vec::with_capacity(additions.len());
    for (addition, may_replace) in additions.into_iter().zip(verdicts) {
        if may_replace {
            kept.push(addition);
        } else {
            let layer = addition.revision.description.layer.clone();
            rejects.push(Rejected::new(addition.revision.path(), Rejection::AnotherPicture { layer }));
        }
    }
    Ok(kept)
}

fn resembles_stored_tiles(addition: &Addition, base: &Snapshot, context: &Context) -> Result<bool, Error> {
    let description = &addition.revision.description;
    if addition.replaces.as_ref().is_some_and(|old| old.description.scale != description.scale) {
        return Ok(false);
    }
    let scene = Arc::new(CutScene::added(&addition.revision, addition.decoded.clone(), context));
    let mut tally = Tally::default();
    for &zone in &description.footprint.zones {
        let Some(part) = ZoneScene::new(&scene, zone, DirtyArea::Everything)? else { continue };
        let keys = sampled_tiles(&part);
        let scenes = [Arc::new(part)];
        for key in keys {
            let Some(tile) = base.tile(&description.layer, key)? else { continue };
            let compositor = Compositor { context, base: None, kind: description.kind, key, scenes: &scenes };
            let Some(drawn) = compositor.draw()?.buffer else { continue };
            match &drawn.heights {
                Some(heights) => tally.add(&tile, heights)?,
                None => tally.add(&tile, &drawn.picture)?,
            }
        }
    }
    Ok(tally.is_same_picture())
}

fn sampled_tiles(scene: &ZoneScene) -> BTreeSet<TileKey> {
    let extent = scene.extent;
    let tile_at = |[across, up]: [f64; 2]| {
        let easting = extent.min_x + extent.width() * across;
        let northing = extent.min_y + extent.height() * up;
        TileKey::at(scene.scene.description.scale, scene.zone, easting, northing)
    };
    (0..SAMPLED_TILES).map(spread_point).filter_map(tile_at).collect()
}

#[derive(Default)]
struct Tally {
    compared: u32,
    alike: u32,
}

impl Tally {
    fn add<P: ComparedPixel>(&mut self, tile: &Tile, new: &Raster<P>) -> Result<(), Error> {
        let Some(stored) = terra_tile::decode_native::<P>(tile)? else { return Ok(()) };
        let stored = stored.halve();
        let new = new.halve();
        for (column, row) in stored.rect().cells(PATCH_PIXELS, PATCH_PIXELS) {
            let side = i64::from(PATCH_PIXELS);
            let patch = Rect::new(column * side, row * side, PATCH_PIXELS, PATCH_PIXELS);
            if let Some(stored_steps) = steps(&stored.crop(patch))
                && let Some(new_steps) = steps(&new.crop(patch))
                && let Some(is_alike) = P::are_alike(&stored_steps, &new_steps)
            {
                self.compared += 1;
                self.alike += u32::from(is_alike);
            }
        }
        Ok(())
    }

    /// If the stored scene shows nothing to tell by, it has nothing to lose either.
    fn is_same_picture(&self) -> bool {
        f64::from(self.alike) >= MIN_ALIKE_FRACTION * f64::from(self.compared)
    }
}

/// From each pixel to the next in its row. `None` if any pixel has no data.
fn steps<P: ComparedPixel>(patch: &Raster<P>) -> Option<Vec<f64>> {
    let pairs = (0..patch.height()).flat_map(|row| patch.row(row).array_windows());
    pairs.map(|&[left, right]| Some(right.value()? - left.value()?)).collect()
}

trait ComparedPixel: StoredPixel {
    /// `None` if it has no data.
    fn value(self) -> Option<f64>;

    /// Compares the steps of two patches. `None` if the stored one shows nothing to tell by.
    fn are_alike(stored: &[f64], new: &[f64]) -> Option<bool>;
}

impl ComparedPixel for Rgba {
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
    fn value(self) -> Option<f64> {
        self.metres().map(f64::from)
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
    use terra_grid::{Kind, TILE_PIXELS};
    use terra_raster::{Heights, Picture};
    use terra_tile::{NativeCoverage, TileBuffer};

    use super::*;

    /// One hillside, raised by so much, with a survey's own error of up to 20 cm.
    fn hillside(raised_m: f32, survey: u64) -> Heights {
        let mut random = fastrand::Rng::with_seed(survey);
        let height = |x: u32, y: u32| 900.0 + 30.0 * (x as f32 / 20.0).sin() + y as f32 / 4.0;
        Heights::from_fn(TILE_PIXELS, TILE_PIXELS, |x, y| Height::of(height(x, y) + raised_m + 0.2 * random.f32()))
    }

    #[test]
    fn heights_on_another_datum_are_the_same_picture_and_another_survey_is_not() {
        let picture = Picture::from_fn(TILE_PIXELS, TILE_PIXELS, |_, _| Rgba::grey(128));
        let buffer = TileBuffer { picture, heights: Some(hillside(0.0, 1)) };
        let stored = terra_tile::encode(&buffer, Kind::Relief, &NativeCoverage::Everywhere, None).unwrap();
        for (new, is_same) in [(hillside(17.3, 1), true), (hillside(0.0, 2), false)] {
            let mut tally = Tally::default();
            tally.add(&stored, &new).unwrap();
            assert_eq!(tally.is_same_picture(), is_same, "{} of {} are alike", tally.alike, tally.compared);
        }
    }
}
