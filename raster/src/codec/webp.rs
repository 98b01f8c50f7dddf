//! WebP, with the mask as transparency.

use crate::{Error, Picture};

/// As for a photo's JPEG.
const QUALITY: f32 = 85.0;
/// Tiles are encoded while someone waits.
const QUICKEST_METHOD: i32 = 0;

pub fn encode(picture: &Picture) -> Result<Vec<u8>, Error> {
    let mut config = webp::WebPConfig::new().map_err(|()| Error::new("WebP", "the encoder did not start"))?;
    config.method = QUICKEST_METHOD;
    config.quality = QUALITY;
    let encoder = webp::Encoder::from_rgba(bytemuck::cast_slice(picture.pixels()), picture.width(), picture.height());
    let encoded = encoder.encode_advanced(&config).map_err(|cause| Error::new("WebP", format!("{cause:?}")))?;
    Ok(encoded.to_vec())
}
