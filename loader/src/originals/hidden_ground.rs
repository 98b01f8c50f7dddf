//! Whether a scene's files hold ground that its tiles do not show. If they do, they are never offered for download.
//!
//! A collar, a map's margin and nodata hide no ground. Nor does a mask over pixels that are all alike, as round most
//! drone orthophotos.

use geo::BooleanOps;
use parking_lot::Mutex;
use rayon::prelude::*;
use terra_grid::Kind;
use terra_raster::{Height, Rect, Rgba};
use terra_reader::gdal::Vrt;
use terra_warehouse::HiddenGround;

use crate::context::Context;
use crate::pixels::{PagePixel, SceneReader};
use crate::report::Rejection;
use crate::scene::{BandMapping, Collar, LoadedScene, Recipe, footprint};

/// The side of each window that is read.
const WINDOW_PIXELS: u32 = 512;

/// `old` is the scene as it is stored. Its answer spares reading the same pixels again.
pub fn find(
    old: Option<&LoadedScene>,
    new: &LoadedScene,
    context: &Context,
) -> Result<Option<HiddenGround>, Rejection> {
    if Vrt::is_named_so(new.path()) {
        return Ok(Some(HiddenGround::Vrt));
    }
    if is_cut_by_cutline(new, context)? {
        return Ok(Some(HiddenGround::Cutline));
    }
    let mapping = &new.recipe.band_mapping;
    if mapping.alpha.is_none() && mapping.mask.is_none() {
        return Ok(None);
    }
    if let Some(old) = old.filter(|old| is_masked_alike(old, new))
        && let Some(original) = old.description.original.stored()
        && original.hidden_ground != Some(HiddenGround::Cutline)
    {
        return Ok(original.hidden_ground);
    }
    let hides_ground = match new.description.kind {
        Kind::Relief | Kind::Values => MaskSearch::<Height>::new(new, context).finds_ground()?,
        _ => MaskSearch::<Rgba>::new(new, context).finds_ground()?,
    };
    Ok(hides_ground.then_some(HiddenGround::Mask))
}

fn is_cut_by_cutline(scene: &LoadedScene, context: &Context) -> Result<bool, Rejection> {
    let Recipe { georeference, clip, .. } = &*scene.recipe;
    let Some(clip) = clip.as_ref().filter(|_| scene.description.settings.cutline.is_some()) else { return Ok(false) };
    let whole_picture = Collar::default().inside(georeference.rect());
    let transform = georeference.transform(context.grids())?;
    let outline = footprint::outline(&whole_picture, &transform, scene.description.resolution_m);
    Ok(!outline.difference(&clip.polygons()).0.is_empty())
}

fn is_masked_alike(old: &LoadedScene, new: &LoadedScene) -> bool {
    old.content_hash == new.content_hash
        && old.has_mask_like(&new.description.version)
        && old.recipe.band_mapping == new.recipe.band_mapping
}

/// Looks under a picture's mask and alpha band for two pixels that differ.
struct MaskSearch<'a, P> {
    masked: SceneReader,
    unmasked: SceneReader,
    /// The first that was found to be hidden.
    blank: Mutex<Option<P>>,
    context: &'a Context<'a>,
}

impl<'a, P: PagePixel> MaskSearch<'a, P> {
    fn new(scene: &LoadedScene, context: &'a Context<'a>) -> Self {
        let source = scene.description.source_to_draw();
        let band_mapping = BandMapping { alpha: None, mask: None, ..scene.recipe.band_mapping.clone() };
        let without_mask = Recipe { band_mapping, ..(*scene.recipe).clone() };
        Self {
            masked: SceneReader::for_recipe(&context.readers, &source, &scene.recipe),
            unmasked: SceneReader::for_recipe(&context.readers, &source, &without_mask),
            blank: Mutex::default(),
            context,
        }
    }

    /// It goes down the picture a row of windows at a time, and stops at the first ground.
    fn finds_ground(&self) -> Result<bool, Rejection> {
        let picture = self.masked.rect();
        for top in (0..picture.height).step_by(WINDOW_PIXELS as usize) {
            self.context.monitor.stop_if_cancelled().map_err(|_| terra_reader::Error::Cancelled)?;
            let row = Rect::new(0, top.into(), picture.width, WINDOW_PIXELS);
            let window_at = |left: u32| Rect::new(left.into(), top.into(), WINDOW_PIXELS, WINDOW_PIXELS);
            let lefts = (0..picture.width).step_by(WINDOW_PIXELS as usize);
            let windows: Vec<Rect> = lefts.filter_map(|left| window_at(left).intersection(picture)).collect();
            let found: Vec<bool> =
                windows.par_iter().map(|&window| self.has_ground(window)).collect::<Result<_, _>>()?;
            if found.contains(&true) {
                return Ok(true);
            }
            for reader in [&self.masked, &self.unmasked] {
                reader.release(row, &|page| page.bottom() <= row.bottom());
            }
        }
        Ok(false)
    }

    fn has_ground(&self, window: Rect) -> Result<bool, Rejection> {
        let shown = self.masked.read::<P>(window)?;
        if !shown.pixels().iter().any(|pixel| pixel.is_empty()) {
            return Ok(false);
        }
        let in_file = self.unmasked.read::<P>(window)?;
        let pairs = shown.pixels().iter().zip(in_file.pixels());
        let mut hidden = pairs.filter(|(shown, _)| shown.is_empty()).map(|(_, in_file)| *in_file).peekable();
        let Some(&first) = hidden.peek() else { return Ok(false) };
        let blank = *self.blank.lock().get_or_insert(first);
        Ok(hidden.any(|pixel| pixel != blank))
    }
}
