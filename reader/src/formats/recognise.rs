//! Chooses a file's format by its first bytes.

use std::sync::Arc;

use super::image::Image;
use super::{ascii_grid, gif_bmp_webp, jpeg, jpeg2000, panic_guard, png, tiff};
use crate::{Error, Layout, RangeReader, Result};

/// Up to the end of the length of a BMP's second header.
const MAX_SIGNATURE_BYTES: u64 = 18;
/// A slab of such rows takes 128 MiB.
const MAX_ROW_BYTES: usize = 2 << 20;
/// Even a blank picture takes time to cut. A sparse TIFF with no data at all, in tiles of 1,024 pixels a side, has half
/// this many pixels for each byte.
const MAX_PIXELS_PER_BYTE: u64 = 1 << 18;
/// A blank picture of this size is cut in seconds, so it may be in a file of any size.
const MAX_UNCHECKED_PIXELS: u64 = 1 << 30;

/// Recognises a file by its content and reads its header.
pub fn open_image(reader: Arc<dyn RangeReader>) -> Result<Image> {
    let image = panic_guard::catching(|| open_unguarded(&reader))?;
    Ok(panic_guard::guard(image))
}

/// Every picture in a TIFF, as the subgrids of a datum grid are stored.
pub fn tiff_images(reader: &Arc<dyn RangeReader>) -> Result<Vec<Image>> {
    let images = panic_guard::catching(|| tiff::open_all(reader))?;
    for image in &images {
        check_row_size(image)?;
    }
    Ok(images.into_iter().map(panic_guard::guard).collect())
}

pub(super) fn open_unguarded(reader: &Arc<dyn RangeReader>) -> Result<Image> {
    let signature = reader.read_at(0, reader.size().min(MAX_SIGNATURE_BYTES))?;
    let image = match signature[..] {
        [] => return Err(Error::Empty),
        [b'I', b'I', b'*' | b'+', 0, ..] | [b'M', b'M', 0, b'*' | b'+', ..] => tiff::open(reader)?,
        [0xff, 0xd8, 0xff, ..] => jpeg::open(reader)?,
        [0x89, b'P', b'N', b'G', ..] => png::open(reader)?,
        [0, 0, 0, 12, b'j', b'P', ..] => jpeg2000::open_jp2(reader)?,
        [0xff, 0x4f, 0xff, 0x51, ..] => jpeg2000::open_codestream(reader)?,
        [b'G', b'I', b'F', b'8', ..] => gif_bmp_webp::open_gif(reader)?,
        // Text may begin with these two letters, so the high bytes of the next header's small length are checked too.
        [b'B', b'M', .., 0, 0] => gif_bmp_webp::open_bmp(reader)?,
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => gif_bmp_webp::open_webp(reader)?,
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] if TextKind::of(&**reader)? != TextKind::Other => {
            return Err(Error::Utf16Grid);
        }
        _ if TextKind::of(&**reader)? == TextKind::Grid => ascii_grid::open(reader)?,
        _ => return Err(Error::NotAPicture),
    };
    check_row_size(&image)?;
    check_pixels_per_byte(image.decoder.layout(), reader.size())?;
    Ok(image)
}

/// What a text file is, going by its first lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextKind {
    Grid,
    /// It has the words of a grid's header, or nothing at all.
    DamagedGrid,
    Other,
}

impl TextKind {
    pub fn of(reader: &dyn RangeReader) -> Result<Self> {
        let start = reader.read_at(0, reader.size().min(ascii_grid::MAX_HEADER_BYTES))?;
        Ok(if ascii_grid::is_ascii_grid(&start) {
            Self::Grid
        } else if ascii_grid::resembles_ascii_grid(&start) {
            Self::DamagedGrid
        } else {
            Self::Other
        })
    }
}

pub fn check_pixels_per_byte(layout: &Layout, file_bytes: u64) -> Result<()> {
    let pixels = layout.rect().area() as u64;
    if pixels > MAX_UNCHECKED_PIXELS && pixels / MAX_PIXELS_PER_BYTE > file_bytes {
        let Layout { width, height, .. } = layout;
        return Err(Error::PastLimit(format!(
            "its header claims {width} × {height} pixels, which is too many for {file_bytes} bytes"
        )));
    }
    Ok(())
}

fn check_row_size(image: &Image) -> Result<()> {
    for decoder in std::iter::once(&image.decoder).chain(&image.mask) {
        let layout = decoder.layout();
        let (block_width, _) = layout.block;
        if block_width as usize * layout.pixel_bytes() > MAX_ROW_BYTES {
            let limit_mib = MAX_ROW_BYTES >> 20;
            return Err(Error::unsupported(format!("rows of more than {limit_mib} MiB unless they are tiled")));
        }
    }
    Ok(())
}
