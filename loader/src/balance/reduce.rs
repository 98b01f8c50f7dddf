//! Reads a member's file once, for its overview and its rim.

use terra_adjust::balance::{Reducer, Reduction};
use terra_raster::{Rect, Rgba};

use super::member::{Member, Part};
use crate::context::Context;
use crate::cut::as_drawn;
use crate::pixels::SceneReader;
use crate::report::Rejection;

/// A file is read in pieces of this size, or of one of its overview's pixels if that is larger.
const PIECE_WIDTH: u32 = 2048;
const PIECE_HEIGHT: u32 = 128;

/// As it is drawn, less its collar, fill and clip. Unless it is free, it has its balanced colours.
pub fn from_file(member: &Member, context: &Context) -> Result<Reduction, Rejection> {
    let recipe = &member.revision.recipe;
    let reader = SceneReader::for_recipe(&context.readers, &member.description().source_to_draw(), recipe);
    let picture = reader.rect();
    let fill = recipe.fill.removed()?;
    let transform = recipe.georeference.transform(context.grids())?;
    let clip = recipe.clip.as_ref().map(|clip| clip.in_pixels(&transform));

    let mut reducer = Reducer::new(picture, member.halvings);
    let [width, height] = [PIECE_WIDTH, PIECE_HEIGHT].map(|side| side.max(1 << member.halvings));
    for (column, row) in picture.cells(width, height) {
        if context.monitor.stop_if_cancelled().is_err() {
            return Err(terra_reader::Error::Cancelled.into());
        }
        let cell = Rect::new(column * i64::from(width), row * i64::from(height), width, height);
        let Some(window) = cell.intersection(picture) else { continue };
        let mut piece = as_drawn(reader.read::<Rgba>(window)?, window, recipe, &fill);
        reader.release(window, &|page| page.right() <= window.right() && page.bottom() <= window.bottom());
        if let Some(clip) = &clip {
            clip.apply(&mut piece, |[x, y]| [x - window.x as f64, y - window.y as f64]);
        }
        if let Part::Moved(field) | Part::Fixed(field) = &member.part {
            field.apply(&mut piece, window, [picture.width, picture.height].map(f64::from));
        }
        reducer.add(piece, window);
    }
    Ok(reducer.finish())
}
