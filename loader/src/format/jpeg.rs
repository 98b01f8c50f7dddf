//! JPEG files. Their position comes from a sidecar.

use std::io::Read;
use std::sync::Arc;

use terra_raster::Rect;

use super::turbo::Jpeg;
use super::{Decoder, Layout, Metadata, Opened, SLAB_ROWS, Sample, Sink, Slab, slabs, tiff};
use crate::Fault;
use crate::input::SourceFile;

struct JpegFile {
    file: Arc<SourceFile>,
    layout: Layout,
}

pub fn open(file: &Arc<SourceFile>) -> Result<Opened, Fault> {
    let bytes = file.map()?;
    let jpeg = Jpeg::open(&bytes[..])?;
    if jpeg.bands == 4 {
        return Err(Fault::unsupported("CMYK JPEG", &file.path));
    }
    let sample = Sample::integer(jpeg.bits, false);
    let layout = Layout::new(jpeg.width as u64, jpeg.height as u64, jpeg.bands as u64, sample, jpeg.bits)?;
    let layout = Layout { lossy: true, nanoseconds_per_byte: 2.5, ..layout };
    let metadata = exif(&bytes).and_then(|exif| tiff::embedded_metadata(exif.to_vec()).ok()).unwrap_or_default();
    let decoder = Box::new(JpegFile { file: Arc::clone(file), layout });
    Ok(Opened {
        format: "JPEG",
        decoder,
        mask: None,
        metadata: Metadata { tags: metadata.tags, ..Metadata::default() },
    })
}

/// The TIFF structure in the Exif segment.
fn exif(jpeg: &[u8]) -> Option<&[u8]> {
    let mut rest = jpeg.get(2..)?;
    while let [0xff, 0xe0..=0xef, high, low, ..] = *rest {
        let (segment, next) = rest[2..].split_at_checked(u16::from_be_bytes([high, low]).into())?;
        if let Some(exif) = segment.get(2..)?.strip_prefix(b"Exif\0\0") {
            return Some(exif);
        }
        rest = next;
    }
    None
}

impl Decoder for JpegFile {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn read(&self, block: Rect, sink: &mut Sink) -> Result<(), Fault> {
        let mut samples = Jpeg::open(self.file.map()?)?.into_stream()?;
        let (stride, mut bytes) = (block.width as usize * self.layout.pixel_bytes(), Vec::new());
        for rect in slabs(block, SLAB_ROWS) {
            bytes.resize(stride * rect.height as usize, 0);
            samples.read_exact(&mut bytes)?;
            sink(Slab { rect, bytes: &bytes, stride, present: None })?;
        }
        Ok(())
    }
}
