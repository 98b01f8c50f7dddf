//! Heights to the centimetre, as one plane.

use super::planes::Planes;
use crate::{Error, Height, Heights, Pixel};

const NO_DATA: i32 = i32::MIN;

pub fn encode(heights: &Heights) -> Result<Vec<u8>, Error> {
    let centimetres = |height: &Height| if height.is_empty() { NO_DATA } else { height.centimetres() };
    let plane = heights.pixels().iter().map(centimetres).collect();
    Planes { width: heights.width(), height: heights.height(), planes: [plane] }.pack()
}

pub fn decode(bytes: &[u8]) -> Result<Heights, Error> {
    let Planes { width, height, planes: [plane] } = Planes::unpack(bytes)?;
    let pixel = |centimetres| if centimetres == NO_DATA { Height::EMPTY } else { Height::of_centimetres(centimetres) };
    Ok(Heights::new(width, height, plane.into_iter().map(pixel).collect()))
}
