//! Generated GeoTIFFs.

use std::fs::File;
use std::path::Path;

use tiff::encoder::colortype::{ColorType, Gray32Float, RGB8};
use tiff::encoder::{TiffEncoder, TiffValue};
use tiff::tags::Tag;

/// Where a north-up scene lies.
#[derive(Clone, Copy, Debug)]
pub struct Scene {
    pub epsg: u16,
    /// The north-west corner.
    pub corner: [f64; 2],
    pub pixel: f64,
    pub width: u32,
    pub height: u32,
}

impl Default for Scene {
    /// Exactly tiles x 2100 and 2101, y 22548 and 22549, of scale 10 in zone 12N.
    fn default() -> Self {
        Self { epsg: 32612, corner: [420_000.0, 4_510_000.0], pixel: 1.0, width: 400, height: 400 }
    }
}

/// A smooth, colourful pattern that never repeats nearby and is never near black or white.
pub fn ground(seed: u32) -> impl Fn(u32, u32) -> [u8; 3] + Copy {
    move |x, y| {
        let (x, y, seed) = (f64::from(x), f64::from(y), f64::from(seed));
        [0.0, 1.0, 2.0].map(|band| {
            let wave = (x / 7.3 + band + seed).sin() * (y / 5.9 + 2.0 * seed).cos()
                + ((x + 1.7 * y) / (31.0 + 9.0 * band) + seed).sin();
            (128.0 + 42.0 * wave) as u8
        })
    }
}

impl Scene {
    /// Writes an uncompressed RGB photo from each pixel's column and row.
    pub fn photo(&self, path: &Path, pixel: impl Fn(u32, u32) -> [u8; 3]) {
        self.write::<RGB8>(path, &self.places().flat_map(|(x, y)| pixel(x, y)).collect::<Vec<_>>());
    }

    /// Writes an elevation model.
    pub fn relief(&self, path: &Path, height: impl Fn(u32, u32) -> f32) {
        self.write::<Gray32Float>(path, &self.places().map(|(x, y)| height(x, y)).collect::<Vec<_>>());
    }

    fn places(&self) -> impl Iterator<Item = (u32, u32)> {
        (0..self.height).flat_map(|y| (0..self.width).map(move |x| (x, y)))
    }

    fn write<C: ColorType>(&self, path: &Path, samples: &[C::Inner])
    where
        [C::Inner]: TiffValue,
    {
        let (model, key) = if (4000..5000).contains(&self.epsg) { (2, 2048) } else { (1, 3072) };
        let mut file = TiffEncoder::new(File::create(path).unwrap()).unwrap();
        let mut image = file.new_image::<C>(self.width, self.height).unwrap();
        let tags = image.encoder();
        tags.write_tag(Tag::ModelPixelScaleTag, &[self.pixel, self.pixel, 0.0][..]).unwrap();
        tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, self.corner[0], self.corner[1], 0.0][..]).unwrap();
        tags.write_tag(
            Tag::GeoKeyDirectoryTag,
            &[1, 1, 0, 3, 1024, 0, 1, model, 1025, 0, 1, 1, key, 0, 1, self.epsg][..],
        )
        .unwrap();
        image.write_data(samples).unwrap();
    }
}
