//! PNG, with the mask as transparency.

use super::Error;
use crate::{Coverage, Picture, Rgba};

/// A full picture has no alpha channel, which makes it smaller and quicker to write.
pub fn encode(picture: &Picture) -> Result<Vec<u8>, Error> {
    let opaque: Option<Vec<[u8; 3]>> = (picture.coverage() == Coverage::Full)
        .then(|| picture.pixels().iter().map(|&Rgba([red, green, blue, _])| [red, green, blue]).collect());
    let (colour, samples) = match &opaque {
        Some(pixels) => (png::ColorType::Rgb, pixels.as_flattened()),
        None => (png::ColorType::Rgba, bytemuck::cast_slice(picture.pixels())),
    };
    let mut bytes = Vec::with_capacity(samples.len() / 2);
    let mut encoder = png::Encoder::new(&mut bytes, picture.width(), picture.height());
    encoder.set_color(colour);
    encoder.set_compression(png::Compression::Fast);
    encoder.set_filter(png::Filter::Paeth);
    let written = encoder.write_header().and_then(|mut writer| {
        writer.write_image_data(samples)?;
        writer.finish()
    });
    written.map_err(|cause| Error::new("PNG", cause))?;
    Ok(bytes)
}
