//! Heights as colours, for web maps that draw terrain.

use terra_raster::{Heights, Picture, Rgba};

/// Terrarium: metres = red × 256 + green + blue / 256 − 32768.
///
/// Where there is no height the picture is opaque and at sea level. The encoding has no mark for a void, and browsers
/// read a transparent pixel as a pit 32 km deep.
pub fn terrarium(heights: &Heights) -> Picture {
    heights.map(|height| {
        let steps = (f64::from(height.metres().unwrap_or(0.0)) + 32_768.0) * 256.0 + 0.5;
        let [_, red, green, blue] = (steps as u32).min(0xff_ffff).to_be_bytes();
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
        assert_eq!(terrarium(&Heights::new(4, 1, heights)).pixels(), expected);
    }
}
