//! JPEG 2000 through OpenJPEG, with its position from a GeoJP2 or GMLJP2 box.

use std::sync::Arc;

use jpeg2k::{DecodeArea, DecodeParameters, Image};
use terra_grid::Crs;
use terra_raster::Rect;

use super::{Decoder, Layout, Metadata, Opened, Sample, Sink, Slab, tiff};
use crate::Fault;
use crate::affine::Affine;
use crate::input::SourceFile;

const GEOJP2_UUID: [u8; 16] = 0xb14bf8bd_083d_4b43_a5ae_8cd7d5a6ce03_u128.to_be_bytes();
const DEEPEST_BOX: u32 = 8;
/// OpenJPEG keeps a few kilobytes for each tile from the moment it reads the header.
const MOST_TILES: u64 = 65_535;

struct Jp2File {
    file: Arc<SourceFile>,
    layout: Layout,
    /// Where the picture starts on the codestream's reference grid.
    origin: [u32; 2],
    /// The bands are luma and two chromas.
    is_ycc: bool,
}

/// The boxes that Terra reads.
#[derive(Default)]
struct Boxes<'a> {
    codestream: Option<&'a [u8]>,
    geotiff: Option<&'a [u8]>,
    xml: Vec<&'a [u8]>,
    channels: &'a [u8],
    is_ycc: bool,
    has_palette: bool,
}

impl<'a> Boxes<'a> {
    fn gather(&mut self, mut bytes: &'a [u8], depth: u32) -> Result<(), Fault> {
        while bytes.len() >= 8 && depth < DEEPEST_BOX {
            let (length, header) = match big_endian(&bytes[..4]) {
                0 => (bytes.len() as u64, 8),
                1 => (big_endian(bytes.get(8..16).ok_or(Fault::Truncated)?), 16),
                length => (length, 8),
            };
            let (whole, rest) = bytes.split_at_checked(length as usize).ok_or(Fault::Truncated)?;
            let body = whole.get(header..).ok_or_else(|| Fault::corrupt("a box is shorter than its own header"))?;
            match &bytes[4..8] {
                b"jp2h" | b"asoc" => self.gather(body, depth + 1)?,
                b"jp2c" => _ = self.codestream.get_or_insert(body),
                b"uuid" => self.geotiff = self.geotiff.or(body.strip_prefix(&GEOJP2_UUID)),
                b"xml " => self.xml.push(body),
                b"cdef" => self.channels = body.get(2..).unwrap_or_default(),
                b"colr" => self.is_ycc = matches!(body, [1, _, _, 0, 0, 0, 18]),
                b"pclr" => self.has_palette = true,
                _ => {}
            }
            bytes = rest;
        }
        Ok(())
    }
}

fn big_endian(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |value, byte| value << 8 | u64::from(*byte))
}

pub fn open(file: &Arc<SourceFile>) -> Result<Opened, Fault> {
    let (bytes, mut boxes) = (file.map()?, Boxes::default());
    if bytes.starts_with(&[0xff, 0x4f]) {
        boxes.codestream = Some(&bytes);
    } else {
        boxes.gather(&bytes, 0)?;
    }
    if boxes.has_palette {
        return Err(Fault::unsupported("JPEG 2000 with a palette", &file.path));
    }
    // The SIZ segment, which follows the first marker.
    let siz = boxes.codestream.and_then(|stream| stream.get(8..43)).ok_or(Fault::Truncated)?;
    let [right, bottom, left, top, tile_width, tile_height] =
        std::array::from_fn(|field| big_endian(&siz[4 * field..][..4]));
    let (bands, bits, signed) = (big_endian(&siz[32..34]), u32::from(siz[34] & 127) + 1, siz[34] >= 128);
    let (width, height) = (right.saturating_sub(left), bottom.saturating_sub(top));
    let mut layout = Layout::new(width, height, bands, Sample::integer(bits.min(32), signed), bits.min(32))?;
    if width.div_ceil(tile_width.max(1)) * height.div_ceil(tile_height.max(1)) > MOST_TILES {
        return Err(Fault::corrupt("it has more tiles than JPEG 2000 allows"));
    }
    // Whole tiles where they are of a handy size. A window of a larger tile costs a pass over all its packets.
    let side = |tile: u64| if (1..=2048).contains(&tile) { 1024u32.next_multiple_of(tile as u32) } else { 2048 };
    layout.block = (side(tile_width), side(tile_height));
    (layout.lossy, layout.nanoseconds_per_byte) = (true, 60.0);
    let is_opacity = |channel: &&[u8; 6]| matches!(big_endian(&channel[2..4]), 1 | 2);
    let alpha = boxes.channels.as_chunks().0.iter().find(is_opacity).map(|channel| big_endian(&channel[..2]) as usize);
    layout.alpha = alpha.filter(|band| *band < layout.bands);

    let mut metadata =
        boxes.geotiff.map(|tiff| tiff::embedded_metadata(tiff.to_vec())).transpose()?.unwrap_or_default();
    if metadata.affine.is_none() {
        metadata = boxes.xml.iter().find_map(|xml| gml(&String::from_utf8_lossy(xml))).unwrap_or(metadata);
    }
    let (origin, is_ycc) =
        ([left as u32, top as u32], boxes.is_ycc && layout.bands >= 3 && layout.sample == Sample::U8);
    let decoder = Box::new(Jp2File { file: Arc::clone(file), layout, origin, is_ycc });
    Ok(Opened { format: "JPEG 2000", decoder, mask: None, metadata })
}

/// A GML rectified grid: the centre of the first pixel and two steps, in the system's own axis order.
fn gml(xml: &str) -> Option<Metadata> {
    let document = roxmltree::Document::parse(xml.trim_end_matches('\0')).ok()?;
    let grid = document.descendants().find(|node| node.has_tag_name("RectifiedGrid"))?;
    let pairs = |names: &'static [&str]| {
        grid.descendants().filter(|node| names.contains(&node.tag_name().name())).map(|node| {
            let mut numbers = node.text()?.split([' ', ',', '\n', '\t']).filter_map(|word| word.parse::<f64>().ok());
            Some([numbers.next()?, numbers.next()?])
        })
    };
    let mut steps = pairs(&["offsetVector"]);
    let mut terms = [pairs(&["pos", "coordinates"]).next()??, steps.next()??, steps.next()??];
    let name = grid.descendants().chain(document.descendants()).find_map(|node| node.attribute("srsName"));
    let crs = name.map(|name| Ok(Crs::parse(name)?));
    // The short form, EPSG:4326, has always meant longitude first.
    if crs.iter().flatten().any(Crs::is_north_first) && name.is_some_and(|name| !name.starts_with("EPSG:")) {
        terms.iter_mut().for_each(|pair| pair.reverse());
    }
    let [origin, across, down] = terms;
    let affine = Affine([origin[0], across[0], down[0], origin[1], across[1], down[1]]).shifted(-0.5, -0.5);
    Some(Metadata { affine: Some(affine), crs, ..Metadata::default() })
}

impl Decoder for Jp2File {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn read(&self, block: Rect, sink: &mut Sink) -> Result<(), Fault> {
        let (left, top) = (self.origin[0] + block.x as u32, self.origin[1] + block.y as u32);
        let area = DecodeArea::new(left, top, left + block.width, top + block.height);
        let parameters = DecodeParameters::new().strict(true).decode_area(Some(area));
        let image = Image::from_bytes_with(&self.file.map()?, parameters).map_err(Fault::corrupt)?;
        if image.components().len() != self.layout.bands {
            return Err(Fault::corrupt("its bands do not match its header"));
        }
        let (size, pixel_bytes) = (self.layout.sample.bytes(), self.layout.pixel_bytes());
        let stride = block.width as usize * pixel_bytes;
        let mut bytes = vec![0; stride * block.height as usize];
        for (band, component) in image.components().iter().enumerate() {
            // A band may be kept at a lower resolution, as chroma often is.
            let (width, height) = (component.width() as usize, component.height() as usize);
            let column = |x: usize| x * width / block.width as usize;
            let columns: Vec<usize> = (0..block.width as usize).map(column).collect();
            for (y, row) in bytes.chunks_mut(stride).enumerate().filter(|_| width * height > 0) {
                let values = &component.data()[y * height / block.height as usize * width..][..width];
                for (pixel, column) in row.chunks_exact_mut(pixel_bytes).zip(&columns) {
                    pixel[band * size..][..size]
                        .iter_mut()
                        .zip(values[*column].to_le_bytes())
                        .for_each(|(out, byte)| *out = byte);
                }
            }
        }
        if self.is_ycc {
            bytes.chunks_exact_mut(pixel_bytes).for_each(tiff::ycbcr_to_rgb);
        }
        sink(Slab { rect: block, bytes: &bytes, stride, present: None })
    }
}
