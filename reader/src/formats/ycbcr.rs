//! Luma and chroma as red, green and blue, with the full-range BT.601 weights that JPEG uses.

const NEUTRAL_CHROMA: f32 = 128.0;

/// Converts the first three bytes of each pixel.
pub fn to_rgb(pixels: &mut [u8], pixel_bytes: usize) {
    for pixel in pixels.chunks_exact_mut(pixel_bytes) {
        // The half makes the casts below round to the nearest level.
        let luma = f32::from(pixel[0]) + 0.5;
        let blueness = f32::from(pixel[1]) - NEUTRAL_CHROMA;
        let redness = f32::from(pixel[2]) - NEUTRAL_CHROMA;
        pixel[0] = (luma + 1.402 * redness) as u8;
        pixel[1] = (luma - 0.344_136 * blueness - 0.714_136 * redness) as u8;
        pixel[2] = (luma + 1.772 * blueness) as u8;
    }
}
