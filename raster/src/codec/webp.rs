//! WebP, with the mask as transparency.

use super::Error;
use crate::Picture;

/// At quality 85.
pub fn encode(picture: &Picture) -> Result<Vec<u8>, Error> {
    let mut config = webp::WebPConfig::new().map_err(|()| Error::new("WebP", "the encoder did not start"))?;
    // Tiles are encoded while someone waits, so take the quickest method.
    config.method = 0;
    config.quality = 85.0;
    let encoder = webp::Encoder::from_rgba(bytemuck::cast_slice(picture.pixels()), picture.width(), picture.height());
    Ok(encoder.encode_advanced(&config).map_err(|cause| Error::new("WebP", format!("{cause:?}")))?.to_vec())
}
