//! A scene's picture in its own columns and rows, at any halving of its size, in the colours that the map gives it.

use terra_mosaic::Colouring;
use terra_raster::{Height, Picture, Rect, hillshade};

use crate::align::Drawable;
use crate::context::Context;
use crate::report::{Error, Rejection};

/// One reduced pixel is read in one piece, so this bounds the size of a piece.
const MAX_HALVINGS: u32 = 12;

/// How often a picture has to be halved for its longer side to be at most so many pixels.
pub fn halvings_to_fit(picture: Rect, side_pixels: u32) -> u32 {
    let factor = picture.width.max(picture.height).div_ceil(side_pixels);
    factor.next_power_of_two().ilog2().min(MAX_HALVINGS)
}

/// The pixels of a picture that has been halved so many times.
pub fn halved(picture: Rect, halvings: u32) -> Rect {
    Rect::sized(picture.width.div_ceil(1 << halvings), picture.height.div_ceil(1 << halvings))
}

pub fn whole(scene: &Drawable, halvings: u32, context: &Context) -> Result<Picture, Error> {
    part(scene, halved(scene.recipe.georeference.rect(), halvings), halvings, context)
}

/// `window` is in the pixels of the halved picture.
pub fn part(scene: &Drawable, window: Rect, halvings: u32, context: &Context) -> Result<Picture, Error> {
    read(scene, window, halvings, context).map_err(|cause| Error::file(scene.description.path(), cause))
}

fn read(scene: &Drawable, window: Rect, halvings: u32, context: &Context) -> Result<Picture, Rejection> {
    if let Some(measure) = &scene.description.measure {
        let values = scene.read_reduced::<Height>(window, halvings, context)?;
        return Ok(Colouring::of_measure(measure).paint(&values));
    }
    if scene.is_relief() {
        let heights = scene.read_reduced::<Height>(window, halvings, context)?;
        let with_border = heights.crop(Rect::new(-1, -1, window.width + 2, window.height + 2));
        let pixel_m = scene.description.resolution_m * f64::from(1_u32 << halvings);
        return Ok(hillshade(&with_border, pixel_m as f32));
    }
    scene.read_reduced(window, halvings, context)
}
