//! Heights as colours, for web maps that draw terrain.

use terra_raster::{Heights, Picture, Rgba};

/// The depth that black stands for.
const OFFSET_M: f64 = 32_768.0;
const STEPS_PER_METRE: f64 = 256.0;
/// White.
const MAX_STEPS: u32 = 0xff_ffff;

/// Terrarium: metres = red × 256 + green + blue / 256 − 32768.
///
/// Where there is no height the picture is opaque and at sea level. The encoding has no mark for a void, and browsers
/// read a transparent pixel as a pit 32 km deep.
pub fn colours(heights: &Heights) -> Picture {
    heights.map(|height| {
        let metres = f64::from(height.metres().unwrap_or(0.0));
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
        let heights = vec![Height::of(2523.266), Height::of(-0.5), Height::EMPTY, Height::of(-40_000.0)];
        let expected = [Rgba::of(137, 219, 68), Rgba::of(127, 255, 128), Rgba::of(128, 0, 0), Rgba::of(0, 0, 0)];
        assert_eq!(colours(&Heights::new(4, 1, heights)).pixels(), expected);
    }
}
