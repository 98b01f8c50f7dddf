//! The three ways to store a GeoTIFF's blocks, each with the tags that describe it.

use std::sync::LazyLock;

use libdeflater::{CompressionLvl, Compressor};
use terra_raster::jpeg::{Quality, encode_colour};
use terra_raster::{Coverage, Height, Heights, Picture, Pixel, Raster, Rect, Rgba};

use super::BLOCK_PIXELS;
use super::directory::{Tags, Value, tag};
use crate::Result;

const SIDE: usize = BLOCK_PIXELS as usize;
/// Below the deepest sea, unlike the more usual −9999.
const NO_HEIGHT: f32 = -32767.0;
const JPEG: u16 = 7;
const DEFLATE: u16 = 8;

pub struct Block {
    pub(super) pixels: Vec<u8>,
    pub(super) mask: Option<Vec<u8>>,
}

pub struct Codec<P> {
    layout: Layout,
    encode: fn(&Raster<P>) -> Result<Block>,
}

enum Layout {
    Jpeg(Quality),
    Rgba,
    Metres,
}

/// Red, green, blue and alpha, deflated.
pub const LOSSLESS: Codec<Rgba> = Codec { layout: Layout::Rgba, encode: deflate_picture };
/// Metres as 32-bit floats, deflated.
pub const HEIGHTS: Codec<Height> = Codec { layout: Layout::Metres, encode: deflate_heights };

/// JPEG, with a mask beside it.
pub fn jpeg(quality: Quality) -> Codec<Rgba> {
    let encode: fn(&Picture) -> Result<Block> = match quality {
        Quality::Photo => |picture| jpeg_and_mask(picture, Quality::Photo),
        Quality::Lines => |picture| jpeg_and_mask(picture, Quality::Lines),
    };
    Codec { layout: Layout::Jpeg(quality), encode }
}

impl<P: Pixel> Codec<P> {
    /// A block at the right or bottom edge may be given short.
    pub fn encode(&self, raster: &Raster<P>) -> Result<Block> {
        let whole = Rect::sized(BLOCK_PIXELS, BLOCK_PIXELS);
        if raster.rect() == whole { (self.encode)(raster) } else { (self.encode)(&raster.crop(whole)) }
    }
}

impl<P> Codec<P> {
    pub(super) fn tags(&self) -> Tags {
        const GREY: u16 = 1;
        const RGB: u16 = 2;
        const YCBCR: u16 = 6;
        match self.layout {
            Layout::Jpeg(quality) => {
                let subsampling = if quality == Quality::Photo { 2 } else { 1 };
                let mut tags = sample_tags(3, 8, YCBCR, JPEG);
                tags.push((tag::YCBCR_SUBSAMPLING, Value::Shorts(vec![subsampling; 2])));
                tags.push((tag::REFERENCE_BLACK_WHITE, Value::Rationals(vec![0, 255, 128, 255, 128, 255])));
                tags
            }
            Layout::Rgba => {
                let (horizontal, plain_alpha) = (Value::Shorts(vec![2]), Value::Shorts(vec![2]));
                let mut tags = sample_tags(4, 8, RGB, DEFLATE);
                tags.extend([(tag::PREDICTOR, horizontal), (tag::EXTRA_SAMPLES, plain_alpha)]);
                tags
            }
            Layout::Metres => {
                let float = Value::Shorts(vec![3]);
                let unit =
                    r#"<GDALMetadata><Item name="UNITTYPE" sample="0" role="unittype">metre</Item></GDALMetadata>"#;
                let mut tags = sample_tags(1, 32, GREY, DEFLATE);
                tags.extend([(tag::PREDICTOR, float.clone()), (tag::SAMPLE_FORMAT, float)]);
                tags.push((tag::GDAL_METADATA, Value::Text(unit.to_owned())));
                tags.push((tag::GDAL_NODATA, Value::Text(NO_HEIGHT.to_string())));
                tags
            }
        }
    }

    pub(super) fn mask_tags(&self) -> Option<Tags> {
        const MASK: u16 = 4;
        matches!(self.layout, Layout::Jpeg(_)).then(|| sample_tags(1, 1, MASK, DEFLATE))
    }
}

fn sample_tags(samples: u16, bits: u16, photometric: u16, compression: u16) -> Tags {
    vec![
        (tag::SAMPLES_PER_PIXEL, Value::Shorts(vec![samples])),
        (tag::BITS_PER_SAMPLE, Value::Shorts(vec![bits; samples.into()])),
        (tag::PHOTOMETRIC, Value::Shorts(vec![photometric])),
        (tag::COMPRESSION, Value::Shorts(vec![compression])),
        (tag::PLANAR_CONFIGURATION, Value::Shorts(vec![1])),
    ]
}

fn jpeg_and_mask(picture: &Picture, quality: Quality) -> Result<Block> {
    static FULL: LazyLock<Vec<u8>> = LazyLock::new(|| deflate(&[255; SIDE * SIDE / 8]));
    let byte = |run: &[Rgba]| run.iter().fold(0, |byte, pixel| byte << 1 | u8::from(!pixel.is_empty()));
    let mask = match picture.coverage() {
        Coverage::Full => FULL.clone(),
        _ => deflate(&picture.pixels().chunks(8).map(byte).collect::<Vec<u8>>()),
    };
    Ok(Block { pixels: encode_colour(picture, quality)?, mask: Some(mask) })
}

fn deflate_picture(picture: &Picture) -> Result<Block> {
    Ok(deflate_differences(bytemuck::cast_slice(picture.pixels()), 4))
}

/// TIFF's floating-point predictor sorts each row's bytes by significance before it takes differences.
fn deflate_heights(heights: &Heights) -> Result<Block> {
    let mut bytes = Vec::with_capacity(4 * SIDE * SIDE);
    for row in heights.pixels().chunks(SIDE) {
        let bits: Vec<u32> = row.iter().map(|height| height.metres().unwrap_or(NO_HEIGHT).to_bits()).collect();
        for shift in [24, 16, 8, 0] {
            bytes.extend(bits.iter().map(|bits| (bits >> shift) as u8));
        }
    }
    Ok(deflate_differences(&bytes, 1))
}

/// Takes from each byte the one `stride` before it in its row. Pixels are four bytes.
fn deflate_differences(bytes: &[u8], stride: usize) -> Block {
    let mut differences = bytes.to_vec();
    for (out, row) in differences.chunks_mut(4 * SIDE).zip(bytes.chunks(4 * SIDE)) {
        out[stride..].iter_mut().zip(row).for_each(|(byte, before)| *byte = byte.wrapping_sub(*before));
    }
    Block { pixels: deflate(&differences), mask: None }
}

fn deflate(bytes: &[u8]) -> Vec<u8> {
    let mut compressor = Compressor::new(CompressionLvl::new(1).expect("1 is a level"));
    let mut packed = vec![0; compressor.zlib_compress_bound(bytes.len())];
    let length = compressor.zlib_compress(bytes, &mut packed).expect("there is room for the worst case");
    packed.truncate(length);
    packed
}
