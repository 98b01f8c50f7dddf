//! Heights as colours, for web maps that draw terrain.
//!
//! The Terrarium encoding has no mark for a void: browsers read a transparent pixel as a pit 32 km deep, and any fixed
//! height would make a cliff at a model's edge. So ground with no height takes the nearest one.

use terra_grid::Kind;
use terra_raster::{Coverage, Heights, Picture, Rect, Rgba};
use terra_tile::{EncodedPicture, PictureEncoding, PictureFormat, jpeg_quality};
use terra_warehouse::Snapshot;

use super::nearest_height;
use crate::{Renderer, Result, Selection, View};

/// The depth that black stands for.
const OFFSET_M: f64 = 32_768.0;
const STEPS_PER_METRE: f64 = 256.0;
/// White.
const MAX_STEPS: u32 = 0xff_ffff;

impl Renderer {
    /// Heights as an opaque PNG in the Terrarium encoding, or `None` if the view has none.
    pub fn terrarium(&self, snapshot: &Snapshot, selection: &Selection, view: &View) -> Result<Option<EncodedPicture>> {
        let own = self.heights(snapshot, selection, view)?;
        let heights = match own.coverage() {
            Coverage::Empty => return Ok(None),
            Coverage::Full => own,
            Coverage::Partial => {
                let mut surroundings = self.heights(snapshot, selection, &terrarium_surroundings(view))?;
                let middle = Rect::new(view.width.into(), view.height.into(), view.width, view.height);
                surroundings.paste(&own, middle.x, middle.y);
                nearest_height::fill(&surroundings, middle)
            }
        };
        let png = PictureEncoding::from(PictureFormat::Png);
        Ok(Some(png.encode(colours(&heights), jpeg_quality(Kind::Relief))?))
    }
}

/// A tile with the eight round it. The nearest height is sought in them all, so that neighbours agree along their edge.
pub fn terrarium_surroundings(view: &View) -> View {
    view.part(Rect::new(-i64::from(view.width), -i64::from(view.height), 3 * view.width, 3 * view.height))
}

/// Metres = red × 256 + green + blue / 256 − 32768.
fn colours(heights: &Heights) -> Picture {
    heights.map(|height| {
        let metres = f64::from(height.number().expect("every void has been filled"));
        let nearest_step = ((metres + OFFSET_M) * STEPS_PER_METRE + 0.5) as u32;
        let [_, red, green, blue] = nearest_step.min(MAX_STEPS).to_be_bytes();
        Rgba::of(red, green, blue)
    })
}

#[cfg(test)]
mod tests {
    use terra_raster::Height;

    use super::*;

    #[test]
    fn heights_become_the_published_colours() {
        let heights = vec![Height::of(2523.266), Height::of(-0.5), Height::of(0.0), Height::of(-40_000.0)];
        let expected = [Rgba::of(137, 219, 68), Rgba::of(127, 255, 128), Rgba::of(128, 0, 0), Rgba::of(0, 0, 0)];
        assert_eq!(colours(&Heights::new(4, 1, heights)).pixels(), expected);
    }
}
