//! Compares a scene with the file that would replace it: whether they show the same thing, and the same ground.
//! A few tiles of each are drawn, and `tally` compares them.

mod tally;

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

use terra_grid::TileKey;
use terra_raster::{Height, Rect, Rgba};
use terra_warehouse::{SceneQuery, Snapshot};

pub use self::tally::{Ground, Subject};
use self::tally::{Tally, is_mostly_blank};
use crate::context::Context;
use crate::cut::{Compositor, CutScene, DirtyArea, Role, ZoneScene};
use crate::inspect::{Inspection, RescaleChoice};
use crate::report::Error;
use crate::sampling::spread_point;
use crate::scene::{HeightScale, LoadedScene, Recipe, Rescale, Revision, Stretch};

const SAMPLED_TILES: usize = 12;
/// The side of each window in which a file is looked at for blank parts.
const GLANCE_PIXELS: u32 = 16;
/// Files whose native scales are further apart than this are not drawn: a tile of one would take too much of the other.
const MAX_SCALE_DIFFERENCE: u8 = 3;

pub struct Resemblance {
    pub subject: Subject,
    pub ground: Ground,
}

pub fn to_stored(
    old: &LoadedScene,
    new: &Inspection,
    base: &Snapshot,
    context: &Context,
) -> Result<Resemblance, Error> {
    let is_overwritten = old.path() == new.description.path() && !old.description.original.is_kept();
    // A link that has expired must not keep its scene from being replaced.
    let is_out_of_reach = || context.can_draw(&old.description, &old.recipe, &old.content_hash).is_err();
    let has_gone = is_overwritten || old.description.source.is_remote() && is_out_of_reach();
    let scene = Arc::new(if has_gone { CutScene::gone(old) } else { CutScene::stored(old, Role::Kept) });

    // If stored pixels stand in for it, those that may be other scenes' are left out.
    let mut stack = vec![(old.stacking_order(), Arc::clone(&scene))];
    let query = SceneQuery::in_layer(&old.description.layer, Some(old.description.footprint.bounds));
    for other in LoadedScene::matching(base, &query)? {
        if other.id != old.id && other.description.scale <= old.description.scale {
            stack.push((other.stacking_order(), Arc::new(CutScene::stored(&other, Role::Removed))));
        }
    }
    stack.sort_by(|(a, _), (b, _)| Reverse(a).cmp(&Reverse(b)));
    let stack: Vec<_> = stack.into_iter().map(|(_, scene)| scene).collect();
    compare(&scene, &stack, &drawable(new, Some(&old.recipe), context), Some(base), context)
}

/// A quick look, without which a file cannot have lost most of any picture. One that cannot be read has none: the cut
/// will reject it.
pub fn has_blank_parts(inspection: &Inspection, context: &Context) -> Result<bool, Error> {
    let scene = drawable(inspection, None, context);
    let Some(reader) = scene.reader(context)? else { return Ok(false) };
    let picture = scene.recipe.georeference.rect();
    let is_blank_at = |[across, down]: [f64; 2]| {
        let column = (f64::from(picture.width) * across) as i64;
        let row = (f64::from(picture.height) * down) as i64;
        let Some(window) = Rect::new(column, row, GLANCE_PIXELS, GLANCE_PIXELS).intersection(picture) else {
            return false;
        };
        if scene.description.kind.holds_numbers() {
            reader.read::<Height>(window).is_ok_and(|heights| is_mostly_blank(&heights))
        } else {
            reader.read::<Rgba>(window).is_ok_and(|colours| is_mostly_blank(&colours))
        }
    };
    Ok((0..SAMPLED_TILES).map(spread_point).any(is_blank_at))
}

/// For two files of one load.
pub fn between(old: &Inspection, new: &Inspection, context: &Context) -> Result<Resemblance, Error> {
    let old = drawable(old, None, context);
    let new = drawable(new, Some(&old.recipe), context);
    compare(&old, std::slice::from_ref(&old), &new, None, context)
}

/// An inspected file has no stretch from its layer yet, and no balance. It takes those of the recipe that it is to be
/// compared with, or else a stretch of its own.
fn drawable(inspection: &Inspection, other: Option<&Recipe>, context: &Context) -> Arc<CutScene> {
    let stretch = other.and_then(|other| other.rescale.stretch());
    let balance = other.and_then(|other| other.balance.clone());
    let rescale = match &inspection.recipe.rescale {
        RescaleChoice::Decided(rescale) => *rescale,
        RescaleChoice::NeedsStretch { quantiles, .. } => {
            Rescale::Stretched(stretch.unwrap_or_else(|| Stretch::fit(quantiles.clone())))
        }
    };
    let revision = Revision {
        content_hash: None,
        description: Arc::new(inspection.description.clone()),
        recipe: Arc::new(Recipe { balance, ..inspection.recipe.clone_with_rescale(rescale) }),
    };
    Arc::new(CutScene::added(&revision, inspection.decoded.clone(), context))
}

/// `old_stack` draws `old` alone.
fn compare(
    old: &Arc<CutScene>,
    old_stack: &[Arc<CutScene>],
    new: &Arc<CutScene>,
    base: Option<&Snapshot>,
    context: &Context,
) -> Result<Resemblance, Error> {
    let kind = old.description.kind;
    let scale_difference = old.description.scale.get().abs_diff(new.description.scale.get());
    if kind != new.description.kind || scale_difference > MAX_SCALE_DIFFERENCE {
        return Ok(Resemblance { subject: Subject::Other, ground: Ground::default() });
    }

    let mut tally = Tally::default();
    for &zone in &old.description.footprint.zones {
        let Some(old_part) = ZoneScene::new(old, zone, DirtyArea::Nothing)? else { continue };
        let Some(new_part) = ZoneScene::new(new, zone, DirtyArea::Nothing)? else { continue };
        let new_part = [Arc::new(new_part)];
        let mut old_parts = Vec::new();
        for scene in old_stack {
            old_parts.extend(ZoneScene::new(scene, zone, DirtyArea::Nothing)?.map(Arc::new));
        }

        for key in sampled_tiles(&old_part) {
            let on_tile = old_parts.iter().filter(|part| part.extent.intersects(&key.extent()));
            let on_tile: Vec<_> = on_tile.cloned().collect();
            let before = Compositor { context, base, kind, key, scenes: &on_tile }.draw()?;
            let after = Compositor { context, base: None, kind, key, scenes: &new_part }.draw()?;
            // The cut will reject a file that cannot be read, and give the cause.
            if after.failures.is_empty() {
                tally.add_tiles(before, after, HeightScale::by_range(old.description.measure.as_ref()));
            }
        }
    }
    Ok(Resemblance { subject: tally.subject(), ground: tally.ground })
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
