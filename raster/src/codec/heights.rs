//! Heights to the centimetre: one plane, with `i32::MIN` where there is no data.

use super::{Error, planes};
use crate::{Height, Heights, Pixel};

pub fn encode(heights: &Heights) -> Result<Vec<u8>, Error> {
    let plane = heights.pixels().iter().map(|height| if height.is_empty() { i32::MIN } else { height.centimetres() });
    planes::pack(heights.width(), heights.height(), &[plane.collect()])
}

pub fn decode(bytes: &[u8]) -> Result<Heights, Error> {
    let (width, height, [plane]) = planes::unpack(bytes)?;
    let pixel = |centimetres| if centimetres == i32::MIN { Height::EMPTY } else { Height::of_centimetres(centimetres) };
    Ok(Heights::new(width, height, plane.into_iter().map(pixel).collect()))
}
