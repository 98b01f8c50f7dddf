//! PNG, with the mask as transparency.

use png::ColorType;

use crate::{Error, Picture, Rgba};

pub fn encode(picture: &Picture) -> Result<Vec<u8>, Error> {
    write(picture, ColorType::Rgba, bytemuck::cast_slice(picture.pixels()))
}

/// With no alpha channel, which is smaller and quicker.
pub fn encode_opaque(picture: &Picture) -> Result<Vec<u8>, Error> {
    let pixels: Vec<_> = picture.pixels().iter().map(|&Rgba([red, green, blue, _])| [red, green, blue]).collect();
    write(picture, ColorType::Rgb, pixels.as_flattened())
}

fn write(picture: &Picture, colour: ColorType, samples: &[u8]) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::with_capacity(samples.len() / 2);
    let mut encoder = png::Encoder::new(&mut bytes, picture.width(), picture.height());
    encoder.set_color(colour);
    encoder.set_compression(png::Compression::Fast);
    encoder.set_filter(png::Filter::Paeth);
    let failed = |cause| Error::new("PNG", cause);
    let mut writer = encoder.write_header().map_err(failed)?;
    writer.write_image_data(samples).map_err(failed)?;
    writer.finish().map_err(failed)?;
    Ok(bytes)
}
