//! Draws balanced scenes, which meet along feathered seams.
//!
//! Each scene first shows on the ground that it keeps. What it yields comes after all of them, and fills whatever is
//! still missing. So a seam only chooses between scenes, and never takes away ground.

use std::ops::Range;

use terra_grid::TILE_PIXELS;
use terra_raster::{Coverage, Picture, Pixel, Raster, Rgba};

use super::composite::{Canvas, Composite, Compositor, CutPixel};
use super::frames::DrawnFrame;
use super::scene::ZoneScene;
use super::stand_in::StandIn;
use crate::report::Error;

/// Two scenes are blended for this many pixels on each side of their seam. Any more would show two of whatever differs.
const FEATHER_PIXELS: u32 = 3;
const FEATHER_WIDTH: u32 = 2 * FEATHER_PIXELS + 1;

/// How much of a tile a scene keeps.
pub(super) enum Kept {
    All,
    /// Each pixel's alpha is its share.
    Shares(Picture),
    Nothing,
}

impl Compositor<'_> {
    /// For the scenes at some places in the stack, which are all of one tier.
    pub(super) fn draw_along_seams<P: CutPixel>(
        &self,
        places: Range<usize>,
        canvas: &mut Canvas<P>,
        composite: &mut Composite,
    ) -> Result<(), Error> {
        // Each with its pixels, if it has been read.
        let mut yielded: Vec<(usize, Option<Raster<P>>)> = Vec::new();
        for place in places {
            if !self.takes_part(place, composite) {
                continue;
            }
            let kept = self.kept_by(&self.scenes[place]);
            if let Kept::Nothing = kept {
                yielded.push((place, None));
                continue;
            }
            let mut drawn = self.draw_frame::<P>(place, composite)?;
            // Stored pixels that stand in have the seam in them already.
            if let (Kept::Shares(shares), None) = (&kept, &drawn.holes) {
                yielded.push((place, Some(split_off_yielded(&mut drawn.pixels, shares))));
            }
            lay(&self.scenes[place], drawn, canvas, composite);
            if canvas.is_full() {
                return Ok(());
            }
        }

        for (place, pixels) in yielded {
            match pixels {
                Some(pixels) => canvas.lay(&self.scenes[place], pixels, composite),
                None => lay(&self.scenes[place], self.draw_frame::<P>(place, composite)?, canvas, composite),
            }
            if canvas.is_full() {
                break;
            }
        }
        Ok(())
    }

    pub(super) fn kept_by(&self, scene: &ZoneScene) -> Kept {
        let Some(rings) = &scene.yielded else { return Kept::All };
        let pixel_m = self.key.scale().metres_per_pixel();
        let area = self.key.extent().grown(f64::from(FEATHER_PIXELS) * pixel_m);
        let side = TILE_PIXELS + 2 * FEATHER_PIXELS;
        let mut yielded = Picture::new(side, side, vec![Rgba::WHITE; (side * side) as usize]);
        rings.apply(&mut yielded, |[x, y]| [(x - area.min_x) / pixel_m, (area.max_y - y) / pixel_m]);
        match yielded.coverage() {
            Coverage::Empty => Kept::All,
            Coverage::Partial => Kept::Shares(feathered(&yielded)),
            Coverage::Full => Kept::Nothing,
        }
    }
}

fn lay<P: CutPixel>(scene: &ZoneScene, drawn: DrawnFrame<P>, canvas: &mut Canvas<P>, composite: &mut Composite) {
    match drawn.holes {
        Some(holes) => canvas.lay_stand_in(scene, StandIn { pixels: drawn.pixels, holes }, composite),
        None => canvas.lay(scene, drawn.pixels, composite),
    }
}

/// For each pixel of the tile, the share of the square round it that is not yielded.
fn feathered(yielded: &Picture) -> Picture {
    let mut shares = Picture::empty(TILE_PIXELS, TILE_PIXELS);
    // Of each column, within the feather's rows.
    let mut kept_counts = vec![0_u32; yielded.width() as usize];
    for y in 0..yielded.height() {
        for (count, pixel) in kept_counts.iter_mut().zip(yielded.row(y)) {
            *count += u32::from(pixel.is_empty());
        }
        let Some(top) = (y + 1).checked_sub(FEATHER_WIDTH) else { continue };
        for (share, counts) in
            shares.row_mut(top).iter_mut().zip(kept_counts.array_windows::<{ FEATHER_WIDTH as usize }>())
        {
            *share = Rgba([(counts.iter().sum::<u32>() * 255 / FEATHER_WIDTH.pow(2)) as u8; 4]);
        }
        for (count, pixel) in kept_counts.iter_mut().zip(yielded.row(top)) {
            *count -= u32::from(pixel.is_empty());
        }
    }
    shares
}

/// Leaves each pixel its share, and gives the rest. The two add up to exactly what there was.
fn split_off_yielded<P: CutPixel>(pixels: &mut Raster<P>, shares: &Picture) -> Raster<P> {
    let mut yielded = pixels.clone();
    if let Some((kept, rest)) = P::as_colours(pixels).zip(P::as_colours(&mut yielded)) {
        for ((kept, rest), share) in kept.pixels_mut().iter_mut().zip(rest.pixels_mut()).zip(shares.pixels()) {
            for channel in 0..4 {
                kept.0[channel] = ((u16::from(kept.0[channel]) * u16::from(share.0[channel]) + 127) / 255) as u8;
                rest.0[channel] -= kept.0[channel];
            }
        }
    }
    yielded
}
