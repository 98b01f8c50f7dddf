//! One scan's own pixels, as a pyramid of square tiles that is made on demand.

use std::sync::Arc;

use parking_lot::Mutex;
use terra_raster::{Picture, Rect};

use super::overview;
use crate::align::Drawable;
use crate::context::Context;
use crate::report::{Error, Rejection};
use crate::scene::{Collar, Fill, LoadedScene, Recipe};

pub const SCAN_TILE_PIXELS: u32 = 512;
/// The sizes up to this are held whole, since each of their tiles takes much of the file to draw.
const MAX_HELD_SIDE_PIXELS: u32 = 2048;

pub struct OpenScan {
    stored: LoadedScene,
    /// Nothing is trimmed from it: a map's margin has the ticks by which it is placed.
    untrimmed: Drawable,
    /// The largest size that is held, once it has been read.
    held: Mutex<Option<Arc<Picture>>>,
}

impl OpenScan {
    pub fn new(stored: LoadedScene, context: &Context) -> Result<Self, Error> {
        let scene = Drawable::of_stored(&stored, context)?;
        let scene = scene.ok_or_else(|| Error::file(stored.path(), Rejection::SourceGone))?;
        let recipe = Recipe { collar: Collar::default(), fill: Fill::default(), ..(*scene.recipe).clone() };
        let untrimmed = Drawable { recipe: Arc::new(recipe), ..scene }.opened(context);
        Ok(Self { stored, untrimmed, held: Mutex::new(None) })
    }

    /// Whether it has that scene's pixels, wherever that now lies.
    pub fn shows(&self, scene: &LoadedScene) -> bool {
        self.stored.has_colours_of(&scene.revision()) && self.stored.recipe.band_mapping == scene.recipe.band_mapping
    }

    /// A tile at the right or bottom edge is empty beyond the picture.
    pub fn tile(&self, halvings: u32, [column, row]: [u32; 2], context: &Context) -> Result<Option<Picture>, Error> {
        let picture = self.stored.recipe.georeference.rect();
        if halvings > overview::halvings_to_fit(picture, SCAN_TILE_PIXELS) {
            return Ok(None);
        }
        let [left, top] = [column, row].map(|index| i64::from(index) * i64::from(SCAN_TILE_PIXELS));
        let square = Rect::new(left, top, SCAN_TILE_PIXELS, SCAN_TILE_PIXELS);
        let Some(window) = square.intersection(overview::halved(picture, halvings)) else { return Ok(None) };

        let held_halvings = overview::halvings_to_fit(picture, MAX_HELD_SIDE_PIXELS);
        let Some(further_halvings) = halvings.checked_sub(held_halvings) else {
            let part = overview::part(&self.untrimmed, window, halvings, context)?;
            return Ok(Some(part.crop(Rect::sized(SCAN_TILE_PIXELS, SCAN_TILE_PIXELS))));
        };
        let side = SCAN_TILE_PIXELS << further_halvings;
        let held = self.held(held_halvings, context)?;
        let mut tile = held.crop(Rect::new(left << further_halvings, top << further_halvings, side, side));
        for _ in 0..further_halvings {
            tile = tile.halve();
        }
        Ok(Some(tile))
    }

    fn held(&self, halvings: u32, context: &Context) -> Result<Arc<Picture>, Error> {
        let mut held = self.held.lock();
        if let Some(picture) = &*held {
            return Ok(Arc::clone(picture));
        }
        let picture = Arc::new(overview::whole(&self.untrimmed, halvings, context)?);
        *held = Some(Arc::clone(&picture));
        Ok(picture)
    }
}
