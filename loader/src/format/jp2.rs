//! JPEG 2000 through OpenJPEG, with its position from a GeoJP2 or GMLJP2 box.

use std::sync::Arc;

use parking_lot::Mutex;
use terra_grid::Crs;
use terra_raster::Rect;

use super::openjpeg::{Band, Codestream};
use super::{Decoder, Layout, Metadata, Opened, Sample, Sink, Slab, tiff};
use crate::Fault;
use crate::affine::Affine;
use crate::input::SourceFile;

const GEOJP2_UUID: [u8; 16] = 0xb14bf8bd_083d_4b43_a5ae_8cd7d5a6ce03_u128.to_be_bytes();
const DEEPEST_BOX: u32 = 8;
/// OpenJPEG keeps a few kilobytes for each tile from the moment it reads the header.
const MOST_TILES: u64 = 65_535;

/// Decoders of single-tile pictures, between one window and the next, the latest last. Each holds a whole codestream, so
/// all files together keep one for each thread.
static RESTING: Mutex<Vec<(Arc<SourceFile>, Codestream)>> = Mutex::new(Vec::new());

struct Jp2File {
    file: Arc<SourceFile>,
    layout: Layout,
    codestream: std::ops::Range<usize>,
    /// Where the picture starts on the codestream's reference grid.
    origin: [i32; 2],
    /// The bands are luma and two chromas.
    is_ycc: bool,
    is_one_tile: bool,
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
    let codestream = boxes.codestream.unwrap_or_default();
    let siz = codestream.get(8..43).ok_or(Fault::Truncated)?;
    let start = codestream.as_ptr().addr() - bytes.as_ptr().addr();
    let [right, bottom, left, top, tile_width, tile_height] =
        std::array::from_fn(|field| big_endian(&siz[4 * field..][..4]));
    let (bands, bits, signed) = (big_endian(&siz[32..34]), u32::from(siz[34] & 127) + 1, siz[34] >= 128);
    let (width, height) = (right.saturating_sub(left), bottom.saturating_sub(top));
    let mut layout = Layout::new(width, height, bands, Sample::integer(bits.min(32), signed), bits.min(32))?;
    if width.div_ceil(tile_width.max(1)) * height.div_ceil(tile_height.max(1)) > MOST_TILES
        || right.max(bottom) > i32::MAX as u64
    {
        return Err(Fault::corrupt("its grid is larger than JPEG 2000 allows"));
    }
    // Whole tiles where they are of a handy size. A window of a larger tile takes 50 bytes a pixel to decode.
    let side = |tile: u64| if (1..=2048).contains(&tile) { 1024u32.next_multiple_of(tile as u32) } else { 1024 };
    layout.block = (side(tile_width), side(tile_height));
    let is_one_tile = tile_width >= right && tile_height >= bottom;
    (layout.lossy, layout.nanoseconds_per_byte) = (true, 60.0);
    let is_opacity = |channel: &&[u8; 6]| matches!(big_endian(&channel[2..4]), 1 | 2);
    let alpha = boxes.channels.as_chunks().0.iter().find(is_opacity).map(|channel| big_endian(&channel[..2]) as usize);
    layout.alpha = alpha.filter(|band| *band < layout.bands);

    let mut metadata =
        boxes.geotiff.map(|tiff| tiff::embedded_metadata(tiff.to_vec())).transpose()?.unwrap_or_default();
    if metadata.affine.is_none() {
        metadata = boxes.xml.iter().find_map(|xml| gml(&String::from_utf8_lossy(xml))).unwrap_or(metadata);
    }
    for channel in boxes.channels.as_chunks::<6>().0 {
        if let (0, colour @ 1..=3) = (big_endian(&channel[2..4]), big_endian(&channel[4..])) {
            metadata.colours[colour as usize - 1] = Some(big_endian(&channel[..2]) as usize);
        }
    }
    let (origin, is_ycc) =
        ([left as i32, top as i32], boxes.is_ycc && layout.bands >= 3 && layout.sample == Sample::U8);
    let decoder = Box::new(Jp2File {
        file: Arc::clone(file),
        layout,
        codestream: start..start + codestream.len(),
        origin,
        is_ycc,
        is_one_tile,
    });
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

impl Drop for Jp2File {
    fn drop(&mut self) {
        RESTING.lock().retain(|(file, _)| !Arc::ptr_eq(file, &self.file));
    }
}

impl Decoder for Jp2File {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn read(&self, block: Rect, sink: &mut Sink) -> Result<(), Fault> {
        let (left, top) = (self.origin[0] + block.x as i32, self.origin[1] + block.y as i32);
        let resting = RESTING.lock().extract_if(.., |(file, _)| Arc::ptr_eq(file, &self.file)).next();
        let mut codestream = match resting {
            Some((_, codestream)) => codestream,
            None => Codestream::open(self.file.map()?, self.codestream.clone())?,
        };
        let bands = codestream.decode([left, top, left + block.width as i32, top + block.height as i32])?;
        let mut bytes = match self.layout.sample.bytes() {
            _ if bands.len() != self.layout.bands => return Err(Fault::corrupt("its bands do not match its header")),
            1 => interleave::<1>(&bands, block),
            2 => interleave::<2>(&bands, block),
            _ => interleave::<4>(&bands, block),
        };
        if self.is_one_tile {
            let mut resting = RESTING.lock();
            resting.push((Arc::clone(&self.file), codestream));
            let surplus = resting.len().saturating_sub(rayon::current_num_threads());
            resting.drain(..surplus);
        }
        if self.is_ycc {
            bytes.chunks_exact_mut(self.layout.pixel_bytes()).for_each(tiff::ycbcr_to_rgb);
        }
        sink(Slab {
            rect: block,
            bytes: &bytes,
            stride: block.width as usize * self.layout.pixel_bytes(),
            present: None,
        })
    }
}

/// Samples of `SIZE` bytes, pixel by pixel, with any band at a lower resolution enlarged.
fn interleave<const SIZE: usize>(bands: &[Band], block: Rect) -> Vec<u8> {
    let (width, height) = (block.width as usize, block.height as usize);
    let mut samples = vec![[0; SIZE]; block.area() * bands.len()];
    for (index, band) in bands.iter().enumerate().filter(|(_, band)| !band.values.is_empty()) {
        let columns: Vec<usize> = (0..width).map(|x| x * band.width / width).collect();
        for (y, row) in samples.chunks_exact_mut(width * bands.len()).enumerate() {
            let values = &band.values[y * band.height / height * band.width..][..band.width];
            for (pixel, column) in row.chunks_exact_mut(bands.len()).zip(&columns) {
                pixel[index].copy_from_slice(&values[*column].to_le_bytes()[..SIZE]);
            }
        }
    }
    samples.into_flattened()
}
