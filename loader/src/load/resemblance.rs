//! Tells a redelivered scene from another flight that has taken its path, where no date does.
//!
//! A few tiles are drawn from the new file, and compared patch by patch with the stored ones. What is compared is the
//! step from each pixel to the next. New colours, compression or a blacked-out corner leave most of those alike, while
//! another day's light and another camera do not.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;
use terra_grid::TileKey;
use terra_raster::{Picture, Pixel, Rect, Rgba};
use terra_warehouse::Snapshot;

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
            if let Some(stored) = terra_tile::decode_native::<Rgba>(&tile)?
                && let Some(drawn) = compositor.draw()?.buffer
            {
                tally.add(&stored.halve(), &drawn.picture.halve());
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
    fn add(&mut self, stored: &Picture, new: &Picture) {
        for (column, row) in stored.rect().cells(PATCH_PIXELS, PATCH_PIXELS) {
            let side = i64::from(PATCH_PIXELS);
            let patch = Rect::new(column * side, row * side, PATCH_PIXELS, PATCH_PIXELS);
            if let Some(correlation) = correlation(&stored.crop(patch), &new.crop(patch)) {
                self.compared += 1;
                self.alike += u32::from(correlation >= MIN_CORRELATION);
            }
        }
    }

    /// If the stored scene shows nothing to tell by, it has nothing to lose either.
    fn is_same_picture(&self) -> bool {
        f64::from(self.alike) >= MIN_ALIKE_FRACTION * f64::from(self.compared)
    }
}

/// Of the steps in two patches. `None` if either has a pixel with no data, or the stored one is flat.
fn correlation(stored: &Picture, new: &Picture) -> Option<f64> {
    let stored = steps(stored)?;
    let new = steps(new)?;
    let dot = |one: &[f64], other: &[f64]| one.iter().zip(other).map(|(a, b)| a * b).sum::<f64>();
    let stored_energy = dot(&stored, &stored);
    if stored_energy < MIN_STEP_LEVELS.powi(2) * stored.len() as f64 {
        return None;
    }
    let energy = (stored_energy * dot(&new, &new)).sqrt();
    Some(if energy > 0.0 { dot(&stored, &new) / energy } else { 0.0 })
}

/// In brightness, from each pixel to the next in its row.
fn steps(patch: &Picture) -> Option<Vec<f64>> {
    if patch.pixels().iter().any(|pixel| pixel.is_empty()) {
        return None;
    }
    // JPEG keeps this mix of the channels at full detail.
    let brightness =
        |Rgba([red, green, blue, _]): Rgba| 0.299 * f64::from(red) + 0.587 * f64::from(green) + 0.114 * f64::from(blue);
    let pairs = (0..patch.height()).flat_map(|row| patch.row(row).array_windows());
    Some(pairs.map(|&[left, right]| brightness(right) - brightness(left)).collect())
}
