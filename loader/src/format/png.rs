//! PNG files. Their position comes from a sidecar.

use std::io::{BufRead, Seek};
use std::sync::Arc;

use png::{ColorType, DecodingError, Transformations};
use terra_raster::Rect;

use super::tiff::unpack_bits;
use super::{Decoder, Layout, Metadata, Opened, SLAB_ROWS, Sample, Sink, Slab, slabs};
use crate::Fault;
use crate::input::{ReadAt, SourceFile};

/// An interlaced file has to be held whole.
const LARGEST_INTERLACED_BYTES: usize = 256 << 20;

struct PngFile {
    file: Arc<SourceFile>,
    layout: Layout,
}

impl From<DecodingError> for Fault {
    fn from(error: DecodingError) -> Self {
        match error {
            DecodingError::IoError(error) => error.into(),
            other => Self::corrupt(other),
        }
    }
}

fn reader(file: &SourceFile) -> Result<png::Reader<impl BufRead + Seek>, Fault> {
    let mut decoder = png::Decoder::new(file.reader(0, file.size()));
    decoder.set_transformations(Transformations::IDENTITY);
    Ok(decoder.read_info()?)
}

pub fn open(file: &Arc<SourceFile>) -> Result<Opened, Fault> {
    let reader = reader(file)?;
    let info = reader.info();
    let (bits, bands) = (info.bit_depth as u32, info.color_type.samples());
    let mut layout =
        Layout::new(info.width.into(), info.height.into(), bands as u64, Sample::integer(bits, false), bits)?;
    if info.interlaced && reader.output_buffer_size().is_none_or(|size| size > LARGEST_INTERLACED_BYTES) {
        return Err(Fault::unsupported("an interlaced PNG of more than 256 MiB", &file.path));
    }
    let (mut metadata, transparent) = (Metadata::default(), info.trns.as_deref().unwrap_or_default());
    match info.color_type {
        ColorType::GrayscaleAlpha | ColorType::Rgba => layout.alpha = Some(bands - 1),
        ColorType::Indexed => {
            let colours = info.palette.as_deref().unwrap_or_default().as_chunks().0.iter();
            let alphas = transparent.iter().copied().chain(std::iter::repeat(255));
            layout.palette = Some(colours.zip(alphas).map(|(&[r, g, b], alpha)| [r, g, b, alpha]).collect());
        }
        // The decoder keeps one byte for each channel of the transparent colour, or two if samples have 16 bits.
        ColorType::Grayscale | ColorType::Rgb => {
            let mut levels = transparent.chunks(layout.sample.bytes());
            let grey = levels.next().filter(|first| levels.all(|level| level == *first));
            metadata.nodata = grey.map(|level| level.iter().fold(0.0, |value, byte| value * 256.0 + f64::from(*byte)));
        }
    }
    Ok(Opened { format: "PNG", decoder: Box::new(PngFile { file: Arc::clone(file), layout }), mask: None, metadata })
}

impl Decoder for PngFile {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn read(&self, block: Rect, sink: &mut Sink) -> Result<(), Fault> {
        let mut reader = reader(&self.file)?;
        let (packed_stride, interlaced) = (reader.info().raw_row_length() - 1, reader.info().interlaced);
        let (stride, mut packed) = (block.width as usize * self.layout.pixel_bytes(), Vec::new());
        for rect in slabs(block, if interlaced { block.height } else { SLAB_ROWS }) {
            packed.resize(packed_stride * rect.height as usize, 0);
            if interlaced {
                reader.next_frame(&mut packed)?;
            } else {
                for row in packed.chunks_mut(packed_stride) {
                    reader.read_row(row)?.ok_or(Fault::Truncated)?;
                }
            }
            let unpacked = (self.layout.bits != 8).then(|| unpack_bits(&packed, packed_stride, stride, &self.layout));
            sink(Slab { rect, bytes: unpacked.as_ref().unwrap_or(&packed), stride, present: None })?;
        }
        Ok(())
    }
}
