//! A picture, exactly: planes of green, red − green, blue − green and cover.

use super::{Error, planes};
use crate::{Picture, Rgba};

pub fn encode(picture: &Picture) -> Result<Vec<u8>, Error> {
    let plane =
        |value: fn([i32; 4]) -> i32| picture.pixels().iter().map(|pixel| value(pixel.0.map(i32::from))).collect();
    let planes = [plane(|p| p[1]), plane(|p| p[0] - p[1]), plane(|p| p[2] - p[1]), plane(|p| p[3])];
    planes::pack(picture.width(), picture.height(), &planes)
}

pub fn decode(bytes: &[u8]) -> Result<Picture, Error> {
    let (width, height, planes) = planes::unpack::<4>(bytes)?;
    let pixel = |at: usize| {
        let [green, red, blue, cover] = planes.each_ref().map(|plane| plane[at] as u8);
        Rgba([red.wrapping_add(green), green, blue.wrapping_add(green), cover])
    };
    Ok(Picture::new(width, height, (0..planes[0].len()).map(pixel).collect()))
}
