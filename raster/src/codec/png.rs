//! PNG, with the mask as transparency.

use super::Error;
use crate::Picture;

pub fn encode(picture: &Picture) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, picture.width(), picture.height());
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    let written = encoder.write_header().and_then(|mut writer| {
        writer.write_image_data(bytemuck::cast_slice(picture.pixels()))?;
        writer.finish()
    });
    written.map_err(|cause| Error::new("PNG", cause))?;
    Ok(bytes)
}
