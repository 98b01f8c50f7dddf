//! Samples to pixels, as a look says.

use bytemuck::Pod;
use multiversion::multiversion;
use terra_raster::{Height, Pixel, Rect, Rgba};

use crate::Fault;
use crate::format::{Layout, Sample, Slab, with_sample_type};
use crate::recipe::{Look, Tone};
use crate::stretch::Table;

pub struct Painter {
    layout: Layout,
    look: Look,
    mode: Mode,
}

enum Mode {
    /// The first three of three or four 8-bit bands.
    Rgb,
    /// One band through a palette or a ramp of greys.
    Indexed(Vec<Rgba>),
    /// Any bands of up to eight bits.
    Levels(Vec<u8>),
    /// Unsigned 16-bit bands, through the stretch of each of their values.
    DeepLevels(Vec<u8>),
    Stretched(Table),
    Undecided,
    Heights {
        scale: f64,
        offset: f64,
    },
}

/// Whether a value in an elevation model stands for no data, tagged or not. No land is outside this range of metres.
#[inline(always)]
pub fn is_void(value: f64, metres: f64) -> bool {
    // No short cuts, so that a row of these compiles to SIMD.
    !(-11_500.0..=9_000.0).contains(&metres) | (value == -9999.0) | (value.abs() == 32767.0) | (value == -32768.0)
}

/// What a deep pixel is if it is untagged fill: empty where it cannot be data, else black or white.
pub fn deep_fill([red, green, blue]: [f64; 3], sample: Sample) -> Option<Rgba> {
    let is_unsigned = matches!(sample, Sample::U16 | Sample::U32);
    match red {
        _ if !is_deep_data([red, green, blue]) => Some(Rgba::EMPTY),
        _ if red != green || red != blue => None,
        // Some producers keep zero for their own use, and fill with one.
        0.0 | 1.0 if red == 0.0 || is_unsigned => Some(Rgba::BLACK),
        // The largest value of 10 bits or more, whatever the file says that it holds.
        1023.0.. if is_unsigned && (red as u64 + 1).is_power_of_two() => Some(Rgba::WHITE),
        _ => None,
    }
}

#[inline(always)]
fn is_deep_data([red, green, blue]: [f64; 3]) -> bool {
    (red + green + blue).abs() < 1e37 && !(red == green && red == blue && [-9999.0, -32767.0, -32768.0].contains(&red))
}

impl Painter {
    /// With no look, the picture is a mask: any value but zero is data.
    pub fn new(layout: &Layout, look: Option<&Look>) -> Result<Self, Fault> {
        let mask = Look { bands: vec![0], alpha: None, nodata: Some(0.0), mask: None, tone: Tone::Plain };
        let mut look = look.cloned().unwrap_or(mask);
        if let Some(band) = look.bands.iter().chain(&look.alpha).find(|band| **band >= layout.bands) {
            return Err(Fault::NoSuchBand { wanted: band + 1, count: layout.bands });
        }
        if layout.sample == Sample::F32 {
            // The tag is text, and rarely has all the digits of the value in the pixels.
            look.nodata = look.nodata.map(|value| f64::from(value as f32));
        }
        let level = |value: usize| {
            (layout.brightness(value as f64) as usize * 255 / ((1 << layout.bits.min(8)) - 1)).min(255) as u8
        };
        let mode = match (look.tone, &layout.palette) {
            (Tone::Heights { scale, offset }, _) => Mode::Heights { scale, offset },
            (Tone::Stretched(stretch), _) if layout.sample == Sample::U16 => {
                let table = stretch.table();
                Mode::DeepLevels((0..=u16::MAX).map(|value| table.level(layout.brightness(value.into()))).collect())
            }
            (Tone::Stretched(stretch), _) => Mode::Stretched(stretch.table()),
            (Tone::Undecided, _) => Mode::Undecided,
            (Tone::Plain, Some(palette)) => {
                let colour = |&[r, g, b, alpha]: &[u8; 4]| if alpha < 128 { Rgba::EMPTY } else { Rgba::of(r, g, b) };
                Mode::Indexed(palette.iter().map(colour).collect())
            }
            (Tone::Plain, None) if look.bands.len() == 1 => {
                Mode::Indexed((0..256).map(level).map(Rgba::grey).collect())
            }
            (Tone::Plain, None)
                if look.bands == [0, 1, 2] && layout.bands <= 4 && layout.bits == 8 && !layout.min_is_white =>
            {
                Mode::Rgb
            }
            (Tone::Plain, None) => Mode::Levels((0..256).map(level).collect()),
        };
        Ok(Self { layout: layout.clone(), look, mode })
    }

    /// The pixels of `rect`, which lies within the slab.
    pub fn paint(&self, slab: &Slab, rect: Rect) -> Vec<u32> {
        let (width, pixel_bytes) = (rect.width as usize, self.layout.pixel_bytes());
        let words = if matches!(self.mode, Mode::Heights { .. }) { 2 } else { 1 };
        let mut page = vec![0u32; rect.area() * words];
        for (row, out) in (rect.y - slab.rect.y..).zip(page.chunks_exact_mut(width * words)) {
            let start = row as usize * slab.stride + (rect.x - slab.rect.x) as usize * pixel_bytes;
            let bytes = &slab.bytes[start..][..width * pixel_bytes];
            with_sample_type!(self.layout.sample, T => self.paint_row(bytes, |sample: T| sample as f64, out));
            if let Some(present) = slab.present {
                let pixels = out.chunks_exact_mut(words).zip(&present[start / pixel_bytes..]);
                pixels.filter(|(_, present)| **present == 0).for_each(|(pixel, _)| pixel.fill(0));
            }
        }
        page
    }

    fn paint_row<T: Pod>(&self, bytes: &[u8], number: impl Fn(T) -> f64, out: &mut [u32]) {
        let (layout, look) = (&self.layout, &self.look);
        let pixels = bytes.chunks_exact(layout.pixel_bytes());
        let value = |pixel: &[u8], band: usize| {
            number(bytemuck::pod_read_unaligned(&pixel[band * size_of::<T>()..][..size_of::<T>()]))
        };
        let bands = [0, 1, 2].map(|channel| look.bands[channel % look.bands.len()]);
        let mut colours = |colour: &dyn Fn([f64; 3]) -> Rgba| {
            for (pixel, out) in pixels.clone().zip(bytemuck::cast_slice_mut::<_, Rgba>(out)) {
                *out = colour([value(pixel, bands[0]), value(pixel, bands[1]), value(pixel, bands[2])]);
            }
        };
        let is_rgba = matches!(self.mode, Mode::Rgb) && look.alpha == Some(3) && !layout.premultiplied;
        match &self.mode {
            Mode::Rgb if layout.bands == 3 => from_rgb(bytes.as_chunks().0, out),
            Mode::Rgb if is_rgba => from_rgba(bytes.as_chunks().0, out),
            Mode::Rgb => from_rgbx(bytes.as_chunks().0, out),
            Mode::Indexed(table) if layout.pixel_bytes() == 1 => {
                let pixels = bytes.iter().zip(bytemuck::cast_slice_mut::<_, Rgba>(out));
                pixels.for_each(|(index, out)| *out = table.get(usize::from(*index)).copied().unwrap_or_default());
            }
            Mode::Indexed(table) => colours(&|[index, ..]| table.get(index as usize).copied().unwrap_or_default()),
            Mode::DeepLevels(table) => {
                let level =
                    |pixel: &[u8], band: usize| table[usize::from(u16::from_le_bytes(pixel.as_chunks().0[band]))];
                for (pixel, out) in pixels.clone().zip(bytemuck::cast_slice_mut::<_, Rgba>(out)) {
                    *out = Rgba::of(level(pixel, bands[0]), level(pixel, bands[1]), level(pixel, bands[2]));
                }
            }
            Mode::Levels(table) => colours(&|values| {
                let [red, green, blue] = values.map(|value| table[usize::from(value as u8)]);
                Rgba::of(red, green, blue)
            }),
            Mode::Stretched(table) => {
                let level = |value| table.level(layout.brightness(value));
                for (pixel, out) in pixels.clone().zip(bytemuck::cast_slice_mut::<_, Rgba>(out)) {
                    let (red, green, blue) = (value(pixel, bands[0]), value(pixel, bands[1]), value(pixel, bands[2]));
                    let colour = Rgba::of(level(red), level(green), level(blue));
                    *out = if is_deep_data([red, green, blue]) { colour } else { Rgba::EMPTY };
                }
            }
            Mode::Undecided => colours(&|values| deep_fill(values, layout.sample).unwrap_or(Rgba::grey(128))),
            Mode::Heights { scale, offset } => {
                let values: Vec<f64> = match layout.bands {
                    // A stride that is known here lets the conversion use SIMD.
                    1 => bytes.chunks_exact(size_of::<T>()).map(|pixel| value(pixel, 0)).collect(),
                    _ => pixels.clone().map(|pixel| value(pixel, bands[0])).collect(),
                };
                to_heights(&values, [*scale, *offset], look.nodata.unwrap_or(f64::NAN), bytemuck::cast_slice_mut(out));
            }
        }

        let is_heights = matches!(self.mode, Mode::Heights { .. });
        if let Some(nodata) = look.nodata.filter(|_| !is_heights) {
            // Black shadows stay, as long as any band, infrared too, has something else to say.
            let is_nodata =
                |pixel: &[u8]| (0..layout.bands).all(|band| Some(band) == look.alpha || value(pixel, band) == nodata);
            for (pixel, out) in pixels.clone().zip(out.iter_mut()) {
                if value(pixel, bands[0]) == nodata && is_nodata(pixel) {
                    *out = 0;
                }
            }
        }
        if let Some(alpha) = look.alpha.filter(|_| !is_rgba) {
            for (pixel, out) in pixels.zip(out.chunks_exact_mut(if is_heights { 2 } else { 1 })) {
                // Deep files give opaque as 255, as their largest value, or as 1.0.
                let alpha = value(pixel, alpha);
                if alpha < 128.0 && (layout.bits == 8 || alpha < 0.5) {
                    out.fill(0);
                } else if let ([colour], true) = (out, layout.premultiplied && layout.bits == 8) {
                    let [red, green, blue, cover] = colour.to_le_bytes();
                    *colour = bytemuck::cast(Rgba([red, green, blue, cover.min(alpha as u8)]).thresholded());
                }
            }
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn to_heights(values: &[f64], [scale, offset]: [f64; 2], nodata: f64, out: &mut [Height]) {
    for (value, out) in values.iter().zip(out) {
        let metres = value * scale + offset;
        *out = if is_void(*value, metres) | (*value == nodata) { Height::EMPTY } else { Height::of(metres as f32) };
    }
}

const OPAQUE: u32 = 0xff00_0000;

#[multiversion(targets("x86_64+avx2"))]
fn from_rgb(pixels: &[[u8; 3]], out: &mut [u32]) {
    pixels.iter().zip(out).for_each(|(&[red, green, blue], out)| *out = u32::from_le_bytes([red, green, blue, 255]));
}

#[multiversion(targets("x86_64+avx2"))]
fn from_rgbx(pixels: &[[u8; 4]], out: &mut [u32]) {
    pixels.iter().zip(out).for_each(|(pixel, out)| *out = u32::from_le_bytes(*pixel) | OPAQUE);
}

#[multiversion(targets("x86_64+avx2"))]
fn from_rgba(pixels: &[[u8; 4]], out: &mut [u32]) {
    for (pixel, out) in pixels.iter().zip(out) {
        let pixel = u32::from_le_bytes(*pixel);
        *out = if pixel >> 31 == 1 { pixel | OPAQUE } else { 0 };
    }
}
