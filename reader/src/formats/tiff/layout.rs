//! What a directory says of its picture's size, samples and colours.

use tiff::tags::{ExtraSamples, PhotometricInterpretation as Photometric, SampleFormat, Tag};

use super::directory::Directory;
use crate::{Error, Layout, Result, Sample};

/// Which inks a picture that is "separated" has.
const INK_SET: Tag = Tag::Unknown(332);
const CMYK_INKS: u16 = 1;

/// As one block. The caller knows how the picture is divided.
pub fn read(directory: &Directory) -> Result<Layout> {
    let bits = bits_per_sample(directory)?;
    let format = SampleFormat::from_u16_exhaustive(directory.code(Tag::SampleFormat, SampleFormat::Uint.to_u16())?);
    let sample = match (format, bits) {
        (SampleFormat::Uint | SampleFormat::Void, 1..=64) => Sample::unsigned(bits as u32),
        (SampleFormat::Int, 1..=64) => Sample::signed(bits as u32),
        (SampleFormat::IEEEFP, 16 | 32) => Sample::F32,
        (SampleFormat::IEEEFP, 64) => Sample::F64,
        _ => return Err(Error::unsupported(format!("{bits}-bit samples of format {}", format.to_u16()))),
    };
    let width = directory.integer(Tag::ImageWidth)?.unwrap_or(0);
    let height = directory.integer(Tag::ImageLength)?.unwrap_or(0);
    let bands = directory.integer(Tag::SamplesPerPixel)?.unwrap_or(1);
    let mut layout = Layout::new(width, height, bands, sample, bits as u32)?;

    match photometric(directory)? {
        Photometric::BlackIsZero | Photometric::RGB | Photometric::TransparencyMask | Photometric::YCbCr => {}
        Photometric::CMYK if directory.code(INK_SET, CMYK_INKS)? == CMYK_INKS => {}
        Photometric::WhiteIsZero => layout.min_is_white = true,
        Photometric::RGBPalette if matches!(sample, Sample::U8 | Sample::U16) && format == SampleFormat::Uint => {
            layout.palette = Some(palette(directory)?);
        }
        _ => return Err(Error::UnsupportedColourSpace),
    }
    read_alpha(directory, &mut layout)?;
    Ok(layout)
}

pub fn photometric(directory: &Directory) -> Result<Photometric> {
    let code = directory.code(Tag::PhotometricInterpretation, Photometric::BlackIsZero.to_u16())?;
    Photometric::from_u16(code).ok_or(Error::UnsupportedColourSpace)
}

fn bits_per_sample(directory: &Directory) -> Result<u64> {
    let of_each_band = directory.integers(Tag::BitsPerSample)?;
    let bits = of_each_band.first().copied().unwrap_or(1);
    if of_each_band.iter().any(|other| *other != bits) {
        return Err(Error::unsupported("bands of different depths"));
    }
    Ok(bits)
}

/// The tag lists every red level, then every green, then every blue.
fn palette(directory: &Directory) -> Result<Vec<[u8; 4]>> {
    let levels = directory.integers(Tag::ColorMap)?;
    let count = levels.len() / 3;
    if count == 0 {
        return Err(Error::corrupt("its palette is missing"));
    }
    // Levels should have 16 bits, but some writers give 8.
    let shift = if levels.iter().all(|level| *level <= u8::MAX.into()) { 0 } else { 8 };
    let level = |channel: usize, index: usize| (levels[channel * count + index] >> shift) as u8;
    Ok((0..count).map(|index| [level(0, index), level(1, index), level(2, index), u8::MAX]).collect())
}

/// The ExtraSamples tag gives the meanings of the last bands.
fn read_alpha(directory: &Directory, layout: &mut Layout) -> Result<()> {
    let meanings = directory.integers(Tag::ExtraSamples)?;
    for (index, meaning) in meanings.iter().enumerate() {
        let meaning = u16::try_from(*meaning).ok().and_then(ExtraSamples::from_u16);
        if let Some(ExtraSamples::AssociatedAlpha | ExtraSamples::UnassociatedAlpha) = meaning {
            layout.alpha = (layout.bands + index).checked_sub(meanings.len()).filter(|band| *band > 0);
            layout.premultiplied = meaning == Some(ExtraSamples::AssociatedAlpha);
            break;
        }
    }
    Ok(())
}
