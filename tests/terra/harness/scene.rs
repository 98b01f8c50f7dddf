//! Generated GeoTIFFs.

use std::fs::File;
use std::ops::Range;
use std::path::Path;

use tiff::encoder::colortype::{ColorType, Gray32Float, RGB8};
use tiff::encoder::{TiffEncoder, TiffValue};
use tiff::tags::Tag;

// GeoTIFF's keys and their values.
const MODEL_TYPE_KEY: u16 = 1024;
const MODEL_PROJECTED: u16 = 1;
const MODEL_GEOGRAPHIC: u16 = 2;
const RASTER_TYPE_KEY: u16 = 1025;
const PIXEL_IS_AREA: u16 = 1;
const GEOGRAPHIC_CRS_KEY: u16 = 2048;
const PROJECTED_CRS_KEY: u16 = 3072;
/// The EPSG codes of systems in degrees.
const GEOGRAPHIC_CODES: Range<u16> = 4000..5000;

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
        let x = f64::from(x);
        let y = f64::from(y);
        let seed = f64::from(seed);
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
        self.write::<RGB8>(path, &self.columns_and_rows().flat_map(|(x, y)| pixel(x, y)).collect::<Vec<_>>());
    }

    /// Writes an elevation model.
    pub fn relief(&self, path: &Path, height: impl Fn(u32, u32) -> f32) {
        self.write::<Gray32Float>(path, &self.columns_and_rows().map(|(x, y)| height(x, y)).collect::<Vec<_>>());
    }

    fn columns_and_rows(&self) -> impl Iterator<Item = (u32, u32)> {
        (0..self.height).flat_map(|y| (0..self.width).map(move |x| (x, y)))
    }

    fn write<C: ColorType>(&self, path: &Path, samples: &[C::Inner])
    where
        [C::Inner]: TiffValue,
    {
        let mut file = TiffEncoder::new(File::create(path).unwrap()).unwrap();
        let mut image = file.new_image::<C>(self.width, self.height).unwrap();
        let tags = image.encoder();
        tags.write_tag(Tag::ModelPixelScaleTag, &[self.pixel, self.pixel, 0.0][..]).unwrap();
        tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, self.corner[0], self.corner[1], 0.0][..]).unwrap();
        tags.write_tag(Tag::GeoKeyDirectoryTag, self.geokeys().as_flattened()).unwrap();
        image.write_data(samples).unwrap();
    }

    /// A header, then a row for each key: its id, 0 for "the value follows", a count of 1, and the value.
    fn geokeys(&self) -> [[u16; 4]; 4] {
        let header = [1, 1, 0, 3];
        let pixel_is_area = [RASTER_TYPE_KEY, 0, 1, PIXEL_IS_AREA];
        if GEOGRAPHIC_CODES.contains(&self.epsg) {
            [header, [MODEL_TYPE_KEY, 0, 1, MODEL_GEOGRAPHIC], pixel_is_area, [GEOGRAPHIC_CRS_KEY, 0, 1, self.epsg]]
        } else {
            [header, [MODEL_TYPE_KEY, 0, 1, MODEL_PROJECTED], pixel_is_area, [PROJECTED_CRS_KEY, 0, 1, self.epsg]]
        }
    }
}
