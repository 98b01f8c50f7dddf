//! GIF, BMP and WebP files, through the `image` crate, which decodes a picture whole. Their position comes from a
//! sidecar. Of an animation, only the first frame is read.

use std::sync::Arc;

use image::codecs::bmp::BmpDecoder;
use image::codecs::gif::GifDecoder;
use image::codecs::webp::WebPDecoder;
use image::{ImageDecoder, ImageError, Limits};
use terra_raster::Rect;

use super::image::Image;
use super::palette::Palette;
use super::trailer;
use crate::Format;
use crate::sources::RangeStream;
use crate::{Decoder, Error, Layout, Metadata, RangeReader, Result, Sample, Sink, Slab};

/// 134 million pixels with alpha, or 179 million without. A map sheet scanned at 400 dpi has about 100 million.
const MAX_DECODED_BYTES: u64 = 512 << 20;
/// The empty block that ends the last frame, then the mark that ends the file.
const GIF_TRAILER: &[u8] = b"\0;";

/// Reads a header, for the library to decode the rest.
type ReadHeader = for<'a> fn(&'a dyn RangeReader) -> Result<Box<dyn ImageDecoder + 'a>>;

struct WholeDecoder {
    reader: Arc<dyn RangeReader>,
    format: Format,
    read_header: ReadHeader,
    /// The library gives RGB or RGBA, whatever the file holds.
    decoded_bands: usize,
    /// Turns those colours back into one band.
    palette: Option<Palette>,
    layout: Layout,
}

impl From<ImageError> for Error {
    fn from(error: ImageError) -> Self {
        match error {
            ImageError::IoError(cause) => Self::from_codec(cause),
            ImageError::Unsupported(cause) => Self::unsupported(format!("this variant of its format ({cause})")),
            ImageError::Limits(cause) => Self::PastLimit(cause.to_string()),
            other => Self::corrupt(other),
        }
    }
}

pub fn open_gif(reader: &Arc<dyn RangeReader>) -> Result<Image> {
    let read_header: ReadHeader = |reader| Ok(Box::new(GifDecoder::new(RangeStream::whole(reader))?));
    let diagnose = |error| trailer::truncated_if_missing(error, &**reader, reader.size(), GIF_TRAILER);
    let mut decoder = WholeDecoder::new(reader, Format::Gif, read_header).map_err(diagnose)?;
    decoder.recover_palette(&gif_palette(&**reader)?).map_err(diagnose)?;
    Ok(Image::new(Format::Gif, decoder, Metadata::default()))
}

/// The one that all its frames share, which follows the header. It may have none.
fn gif_palette(reader: &dyn RangeReader) -> Result<Vec<[u8; 3]>> {
    const HEADER_BYTES: u64 = 13;
    const FLAGS_AT: usize = 10;
    const HAS_PALETTE: u8 = 0x80;
    const PALETTE_BITS_LESS_ONE: u8 = 0x07;
    let flags = reader.read_at(0, HEADER_BYTES)?[FLAGS_AT];
    let count = if flags & HAS_PALETTE == 0 { 0 } else { 2 << (flags & PALETTE_BITS_LESS_ONE) };
    Ok(reader.read_at(HEADER_BYTES, 3 * count)?.as_chunks().0.to_vec())
}

pub fn open_bmp(reader: &Arc<dyn RangeReader>) -> Result<Image> {
    let read_header: ReadHeader = |reader| Ok(Box::new(BmpDecoder::new(RangeStream::whole(reader))?));
    let mut decoder = WholeDecoder::new(reader, Format::Bmp, read_header)?;
    if let Some(in_file) = BmpDecoder::new(RangeStream::whole(&**reader))?.get_palette() {
        decoder.recover_palette(in_file)?;
    }
    Ok(Image::new(Format::Bmp, decoder, Metadata::default()))
}

pub fn open_webp(reader: &Arc<dyn RangeReader>) -> Result<Image> {
    // The file opens with "RIFF" and the length of the rest.
    let mut riff_header = [[0; 4]; 2];
    reader.read_into(0, riff_header.as_flattened_mut())?;
    let [_, rest_bytes] = riff_header.map(u32::from_le_bytes);
    if size_of_val(&riff_header) as u64 + u64::from(rest_bytes) > reader.size() {
        return Err(Error::Truncated);
    }
    let read_header: ReadHeader = |reader| Ok(Box::new(WebPDecoder::new(RangeStream::whole(reader))?));
    let mut decoder = WholeDecoder::new(reader, Format::WebP, read_header)?;
    decoder.layout.lossy = true;
    Ok(Image::new(Format::WebP, decoder, Metadata::default()))
}

impl WholeDecoder {
    fn new(reader: &Arc<dyn RangeReader>, format: Format, read_header: ReadHeader) -> Result<Self> {
        let header = read_header(&**reader)?;
        let (width, height) = header.dimensions();
        let bands = header.color_type().channel_count();
        let mut layout = Layout::new(width.into(), height.into(), bands.into(), Sample::U8, u8::BITS)?;
        if header.total_bytes() > MAX_DECODED_BYTES {
            return Err(Error::unsupported(format!(
                "a {format} of more than {} MiB unpacked",
                MAX_DECODED_BYTES >> 20
            )));
        }
        if header.color_type().has_alpha() {
            layout.alpha = Some(layout.bands - 1);
        }
        Ok(Self { reader: Arc::clone(reader), format, read_header, decoded_bands: layout.bands, palette: None, layout })
    }

    /// A palette marks a scene as a map. The library does not give a GIF's, so the picture is decoded to find it.
    fn recover_palette(&mut self, in_file: &[[u8; 3]]) -> Result<()> {
        self.palette = Palette::of(&self.decode()?, self.decoded_bands, in_file);
        if let Some(palette) = &self.palette {
            self.layout.bands = 1;
            self.layout.alpha = None;
            self.layout.palette = palette.colours();
        }
        Ok(())
    }

    fn decode(&self) -> Result<Vec<u8>> {
        let mut decoder = (self.read_header)(&*self.reader)?;
        let mut pixels = vec![0; self.layout.rect().area() * self.decoded_bands];
        if decoder.total_bytes() != pixels.len() as u64 {
            return Err(self.changed());
        }
        let mut limits = Limits::default();
        limits.max_alloc = Some(MAX_DECODED_BYTES);
        decoder.set_limits(limits)?;
        decoder.read_image_boxed(&mut pixels)?;
        Ok(pixels)
    }

    fn changed(&self) -> Error {
        Error::corrupt(format!("the {} changed while it was being read", self.format))
    }
}

impl Decoder for WholeDecoder {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn read(&self, block: Rect, sink: &mut Sink) -> Result<()> {
        let mut bytes = self.decode()?;
        if let Some(palette) = &self.palette {
            bytes = palette.values_of(&bytes, self.decoded_bands).ok_or_else(|| self.changed())?;
        }
        let stride = block.width as usize * self.layout.pixel_bytes();
        sink(Slab { rect: block, bytes: &bytes, stride, present: None })
    }
}
