//! The ways to store a GeoTIFF's blocks, each with the tags that describe it.

use std::borrow::Cow;
use std::sync::LazyLock;

use libdeflater::{CompressionLvl, Compressor};
use quick_xml::escape::escape;
use terra_grid::Kind;
use terra_raster::geotiff::tag;
use terra_raster::jpeg::{Quality, encode_colour};
use terra_raster::{Coverage, Height, Heights, Picture, Pixel, Raster, Rect, Rgba, Value, Values};
use terra_warehouse::{Measure, ThemeSummary};
use tiff::tags::{
    CompressionMethod, ExtraSamples, PhotometricInterpretation, PlanarConfiguration, Predictor, SampleFormat, Tag,
};

use super::blocks::BLOCK_PIXELS;
use super::directory::{TagValue, Tags};
use crate::{LengthUnit, Result, Style};

const SIDE: usize = BLOCK_PIXELS as usize;
/// Both of the deflated types have pixels of this size: four channels, or one float.
const PIXEL_BYTES: usize = 4;
const ROW_BYTES: usize = PIXEL_BYTES * SIDE;
/// The quickest.
const DEFLATE_LEVEL: i32 = 1;

/// Below the deepest sea, unlike the more usual −9999.
const NO_HEIGHT: f32 = -32767.0;
/// The same for feet, in which the deepest sea lies at −35,900.
const NO_HEIGHT_IN_FEET: f32 = -99999.0;
/// The reference black and white of Y, Cb and Cr, for JPEG's full range.
const YCBCR_RANGE: [u32; 6] = [0, 255, 128, 255, 128, 255];

pub struct EncodedBlock {
    pub(super) pixels: Vec<u8>,
    pub(super) mask: Option<Vec<u8>>,
}

pub struct BlockCodec<P> {
    block_type: BlockType,
    encode: fn(&Raster<P>) -> Result<EncodedBlock>,
}

enum BlockType {
    Jpeg(Quality),
    Rgba,
    Heights(LengthUnit),
    Values(Option<Measure>),
}

/// Red, green, blue and alpha, deflated.
pub const LOSSLESS: BlockCodec<Rgba> = BlockCodec { block_type: BlockType::Rgba, encode: deflate_picture };

/// Heights in `unit` as 32-bit floats, deflated.
fn heights(unit: LengthUnit) -> BlockCodec<Height> {
    let encode: fn(&Heights) -> Result<EncodedBlock> = match unit {
        LengthUnit::Metre => |metres| deflate_floats(metres, NO_HEIGHT),
        LengthUnit::Foot => |metres| deflate_feet(metres, LengthUnit::Foot),
        LengthUnit::UsSurveyFoot => |metres| deflate_feet(metres, LengthUnit::UsSurveyFoot),
    };
    BlockCodec { block_type: BlockType::Heights(unit), encode }
}

/// For a theme's numbers themselves. `None` if it holds pictures, or the style asks for one.
pub fn numbers(summary: &ThemeSummary, style: &Style) -> Option<BlockCodec<Value>> {
    match summary.theme.kind {
        _ if style.asks_for_colours() => None,
        Kind::Relief => Some(heights(style.unit.unwrap_or_default())),
        Kind::Values => Some(values(summary.measure.as_ref())),
        Kind::Photo | Kind::Topo => None,
    }
}

/// Measured values as 32-bit floats, deflated. Any number may be a value, so those that are missing are NaN.
fn values(measure: Option<&Measure>) -> BlockCodec<Value> {
    BlockCodec { block_type: BlockType::Values(measure.cloned()), encode: |values| deflate_floats(values, f32::NAN) }
}

/// JPEG, with a mask beside it.
pub fn jpeg(quality: Quality) -> BlockCodec<Rgba> {
    let encode: fn(&Picture) -> Result<EncodedBlock> = match quality {
        Quality::Photo => |picture| jpeg_and_mask(picture, Quality::Photo),
        Quality::Lines => |picture| jpeg_and_mask(picture, Quality::Lines),
    };
    BlockCodec { block_type: BlockType::Jpeg(quality), encode }
}

impl<P: Pixel> BlockCodec<P> {
    /// A block at the right or bottom edge may be given short.
    pub fn encode(&self, raster: &Raster<P>) -> Result<EncodedBlock> {
        (self.encode)(raster)
    }

    /// A block with no imagery.
    pub(super) fn blank(&self) -> Result<EncodedBlock> {
        self.encode(&Raster::empty(BLOCK_PIXELS, BLOCK_PIXELS))
    }
}

impl<P> BlockCodec<P> {
    pub(super) fn tags(&self) -> Tags {
        match &self.block_type {
            BlockType::Jpeg(quality) => jpeg_tags(*quality),
            BlockType::Rgba => rgba_tags(),
            BlockType::Heights(unit) => {
                let nodata = if *unit == LengthUnit::Metre { NO_HEIGHT } else { NO_HEIGHT_IN_FEET };
                float_tags(gdal_metadata(None, Some(unit.name())), nodata.to_string())
            }
            BlockType::Values(measure) => {
                let quantity = measure.as_ref().and_then(|measure| measure.quantity.as_deref());
                let unit = measure.as_ref().and_then(|measure| measure.unit.as_deref());
                float_tags(gdal_metadata(quantity, unit), "nan".to_owned())
            }
        }
    }

    /// `None` if the blocks have no masks.
    pub(super) fn mask_tags(&self) -> Option<Tags> {
        match self.block_type {
            BlockType::Jpeg(_) => {
                Some(sample_tags(&[1], PhotometricInterpretation::TransparencyMask, CompressionMethod::Deflate))
            }
            BlockType::Rgba | BlockType::Heights(_) | BlockType::Values(_) => None,
        }
    }
}

fn jpeg_tags(quality: Quality) -> Tags {
    let subsampling = match quality {
        Quality::Photo => 2,
        Quality::Lines => 1,
    };
    let mut tags = sample_tags(&[8; 3], PhotometricInterpretation::YCbCr, CompressionMethod::ModernJPEG);
    tags.push((Tag::ChromaSubsampling, TagValue::Shorts(vec![subsampling, subsampling])));
    tags.push((tag::REFERENCE_BLACK_WHITE, TagValue::Rationals(YCBCR_RANGE.to_vec())));
    tags
}

fn rgba_tags() -> Tags {
    let mut tags = sample_tags(&[8; 4], PhotometricInterpretation::RGB, CompressionMethod::Deflate);
    tags.push((Tag::Predictor, TagValue::Short(Predictor::Horizontal.to_u16())));
    tags.push((Tag::ExtraSamples, TagValue::Short(ExtraSamples::UnassociatedAlpha.to_u16())));
    tags
}

/// The band's description and unit.
fn gdal_metadata(description: Option<&str>, unit: Option<&str>) -> String {
    let item = |name: &str, text: Option<&str>| {
        // GDAL escapes the text of an item twice.
        let text = escape(escape(text?)).into_owned();
        Some(format!(r#"<Item name="{name}" sample="0" role="{}">{text}</Item>"#, name.to_lowercase()))
    };
    let description = item("DESCRIPTION", description).unwrap_or_default();
    let unit = item("UNITTYPE", unit).unwrap_or_default();
    format!("<GDALMetadata>{description}{unit}</GDALMetadata>")
}

fn float_tags(gdal_metadata: String, nodata: String) -> Tags {
    let mut tags = sample_tags(&[32], PhotometricInterpretation::BlackIsZero, CompressionMethod::Deflate);
    tags.push((Tag::Predictor, TagValue::Short(Predictor::FloatingPoint.to_u16())));
    tags.push((Tag::SampleFormat, TagValue::Short(SampleFormat::IEEEFP.to_u16())));
    tags.push((tag::GDAL_METADATA, TagValue::Text(gdal_metadata)));
    tags.push((Tag::GdalNodata, TagValue::Text(nodata)));
    tags
}

fn sample_tags(
    bits_per_sample: &[u16],
    photometric: PhotometricInterpretation,
    compression: CompressionMethod,
) -> Tags {
    vec![
        (Tag::SamplesPerPixel, TagValue::Short(bits_per_sample.len() as u16)),
        (Tag::BitsPerSample, TagValue::Shorts(bits_per_sample.to_vec())),
        (Tag::PhotometricInterpretation, TagValue::Short(photometric.to_u16())),
        (Tag::Compression, TagValue::Short(compression.to_u16())),
        (Tag::PlanarConfiguration, TagValue::Short(PlanarConfiguration::Chunky.to_u16())),
    ]
}

fn jpeg_and_mask(picture: &Picture, quality: Quality) -> Result<EncodedBlock> {
    static FULL_MASK: LazyLock<Vec<u8>> = LazyLock::new(|| deflate(&[u8::MAX; SIDE * SIDE / 8]));
    // Eight pixels to a byte, the first in the highest bit.
    let byte = |run: &[Rgba]| run.iter().fold(0, |byte, pixel| (byte << 1) | u8::from(!pixel.is_empty()));
    let block = padded(picture);
    if block.coverage() == Coverage::Full {
        return Ok(EncodedBlock { pixels: encode_colour(&block, quality)?, mask: Some(FULL_MASK.clone()) });
    }
    let mask = deflate(&block.pixels().chunks(8).map(byte).collect::<Vec<u8>>());
    // Many readers ignore the mask, so masked ground is made black. The padding is never shown, and is left for the
    // encoder to fill with what least disturbs the last rows and columns.
    let on_black = picture.map(|pixel| pixel.over(Rgba::BLACK));
    Ok(EncodedBlock { pixels: encode_colour(&padded(&on_black), quality)?, mask: Some(mask) })
}

/// With empty pixels to the right and below, up to the size of a block.
fn padded<P: Pixel>(raster: &Raster<P>) -> Cow<'_, Raster<P>> {
    let whole = Rect::sized(BLOCK_PIXELS, BLOCK_PIXELS);
    if raster.rect() == whole { Cow::Borrowed(raster) } else { Cow::Owned(raster.crop(whole)) }
}

fn deflate_picture(picture: &Picture) -> Result<EncodedBlock> {
    Ok(deflate_differences(bytemuck::cast_slice(padded(picture).pixels()), PIXEL_BYTES))
}

fn deflate_feet(heights: &Heights, foot: LengthUnit) -> Result<EncodedBlock> {
    let in_feet = |metres: f32| Height::of((f64::from(metres) / foot.metres()) as f32);
    deflate_floats(&heights.map(|height| height.number().map_or(Height::EMPTY, in_feet)), NO_HEIGHT_IN_FEET)
}

/// TIFF's floating-point predictor sorts each row's bytes by significance before it takes differences.
fn deflate_floats(values: &Values, nodata: f32) -> Result<EncodedBlock> {
    let mut bytes = Vec::with_capacity(ROW_BYTES * SIDE);
    for row in padded(values).pixels().chunks(SIDE) {
        let bits: Vec<u32> = row.iter().map(|value| value.number().unwrap_or(nodata).to_bits()).collect();
        for shift in [24, 16, 8, 0] {
            bytes.extend(bits.iter().map(|bits| (bits >> shift) as u8));
        }
    }
    Ok(deflate_differences(&bytes, 1))
}

/// Takes from each byte the one `stride` before it in its row.
fn deflate_differences(bytes: &[u8], stride: usize) -> EncodedBlock {
    let mut differences = bytes.to_vec();
    for (out, row) in differences.chunks_mut(ROW_BYTES).zip(bytes.chunks(ROW_BYTES)) {
        for (byte, before) in out[stride..].iter_mut().zip(row) {
            *byte = byte.wrapping_sub(*before);
        }
    }
    EncodedBlock { pixels: deflate(&differences), mask: None }
}

fn deflate(bytes: &[u8]) -> Vec<u8> {
    let mut compressor = Compressor::new(CompressionLvl::new(DEFLATE_LEVEL).expect("it is one of the levels"));
    let mut packed = vec![0; compressor.zlib_compress_bound(bytes.len())];
    let length = compressor.zlib_compress(bytes, &mut packed).expect("there is room for the worst case");
    packed.truncate(length);
    packed
}
