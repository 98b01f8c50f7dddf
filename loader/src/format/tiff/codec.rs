//! TIFF's compression schemes, each handed to the best library for it.

use std::cell::RefCell;
use std::io::{self, Read};
use std::path::Path;

use lerc_core::PixelData;

use super::directory::Directory;
use super::fax::{self, Coding};
use super::stream::{Checked, Lzw, PackBits, lzw_decoder};
use crate::Fault;
use crate::format::turbo::Jpeg;
use crate::input::{ReadAt, SourceFile};

const COMPRESSION: u16 = 259;
const FILL_ORDER: u16 = 266;
const T4_OPTIONS: u16 = 292;
const JPEG_TABLES: u16 = 347;
const LERC_PARAMETERS: u16 = 50674;
/// The most that a chunk may unpack to, where its scheme cannot be streamed.
const LARGEST_CHUNK_BYTES: usize = 256 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scheme {
    Plain,
    PackBits,
    Lzw,
    Deflate,
    Zstd,
    Jpeg,
    WebP,
    /// With the scheme that wraps it: 0 for none, 1 for Deflate, 2 for Zstandard.
    Lerc(u64),
    Fax(Coding),
}

/// What a chunk unpacks to.
#[derive(Clone, Copy)]
pub struct Shape {
    pub width: usize,
    pub rows: usize,
    pub bands: usize,
    pub row_bytes: usize,
}

impl Shape {
    pub fn bytes(self) -> usize {
        self.rows * self.row_bytes
    }
}

pub struct Codec {
    pub scheme: Scheme,
    /// Goes in place of each JPEG chunk's first marker.
    jpeg_header: Vec<u8>,
    is_bit_reversed: bool,
}

thread_local! {
    static DEFLATE: RefCell<libdeflater::Decompressor> = RefCell::default();
    static LZW: RefCell<weezl::decode::Decoder> = RefCell::new(lzw_decoder());
}

impl Codec {
    pub fn of(directory: &Directory, is_ycbcr: bool, path: &Path) -> Result<Self, Fault> {
        let scheme = match directory.integer(COMPRESSION)?.unwrap_or(1) {
            1 => Scheme::Plain,
            2 => Scheme::Fax(Coding::Runs),
            3 if directory.integer(T4_OPTIONS)?.unwrap_or(0) & 1 == 0 => Scheme::Fax(Coding::Group3),
            4 => Scheme::Fax(Coding::Group4),
            5 => Scheme::Lzw,
            7 => Scheme::Jpeg,
            8 | 32946 => Scheme::Deflate,
            32773 => Scheme::PackBits,
            34887 => Scheme::Lerc(directory.integers(LERC_PARAMETERS)?.get(1).copied().unwrap_or(0)),
            50000 => Scheme::Zstd,
            50001 => Scheme::WebP,
            3 => return Err(Fault::unsupported("two-dimensional Group 3 fax coding", path)),
            6 => return Err(Fault::unsupported("old-style JPEG in TIFF", path)),
            other => return Err(Fault::unsupported(format!("TIFF compression {other}"), path)),
        };
        // The TIFF's own tag decides whether the bands are YCbCr. An Adobe marker passes that on to the decoder.
        let mut jpeg_header = [b"\xff\xd8\xff\xee\0\x0eAdobe\0\x64\0\0\0\0", &[u8::from(is_ycbcr)][..]].concat();
        if let [0xff, 0xd8, tables @ .., 0xff, 0xd9] = &directory.bytes(JPEG_TABLES)?[..] {
            jpeg_header.extend(tables);
        }
        let is_bit_reversed = matches!(scheme, Scheme::Fax(_)) && directory.integer(FILL_ORDER)? == Some(2);
        Ok(Self { scheme, jpeg_header, is_bit_reversed })
    }

    pub fn format(&self) -> &'static str {
        match self.scheme {
            Scheme::Plain => "TIFF",
            Scheme::PackBits => "TIFF (PackBits)",
            Scheme::Lzw => "TIFF (LZW)",
            Scheme::Deflate => "TIFF (Deflate)",
            Scheme::Zstd => "TIFF (ZSTD)",
            Scheme::Jpeg => "TIFF (JPEG)",
            Scheme::WebP => "TIFF (WebP)",
            Scheme::Lerc(_) => "TIFF (LERC)",
            Scheme::Fax(_) => "TIFF (CCITT)",
        }
    }

    pub fn is_lossy(&self) -> bool {
        matches!(self.scheme, Scheme::Jpeg | Scheme::WebP)
    }

    pub fn takes_predictor(&self) -> bool {
        matches!(self.scheme, Scheme::Lzw | Scheme::Deflate | Scheme::Zstd)
    }

    pub fn nanoseconds_per_byte(&self) -> f64 {
        match self.scheme {
            Scheme::Plain => 0.3,
            Scheme::PackBits | Scheme::Fax(_) => 1.0,
            Scheme::Jpeg | Scheme::Zstd => 2.0,
            Scheme::Lzw | Scheme::Deflate => 4.5,
            Scheme::WebP | Scheme::Lerc(_) => 8.0,
        }
    }

    /// Unpacks a chunk into `out`. Returns a byte for each pixel, zero where it is missing, if the scheme has a mask.
    pub fn decode(&self, mut packed: Vec<u8>, shape: Shape, out: &mut [u8]) -> Result<Option<Vec<u8>>, Fault> {
        match self.scheme {
            Scheme::Plain => packed.as_slice().read_exact(out)?,
            Scheme::PackBits => PackBits::new(&packed[..]).read_exact(out).map_err(too_short)?,
            Scheme::Lzw => LZW.with_borrow_mut(|decoder| {
                decoder.reset();
                Lzw { packed: &packed[..], decoder }.read_exact(out).map_err(too_short)
            })?,
            Scheme::Deflate => match DEFLATE.with_borrow_mut(|decoder| decoder.zlib_decompress(&packed, out)) {
                Ok(count) if count == out.len() => {}
                // A last strip that was padded to full height.
                Err(libdeflater::DecompressionError::InsufficientSpace) => {
                    let mut stream = flate2::bufread::ZlibDecoder::new(&packed[..]);
                    stream.read_exact(out)?;
                    io::copy(&mut stream.take(LARGEST_CHUNK_BYTES as u64), &mut io::sink())?;
                }
                _ => return Err(Fault::corrupt("a strip or tile is not valid Deflate data")),
            },
            Scheme::Zstd => zstd::Decoder::with_buffer(&packed[..])?.read_exact(out).map_err(Fault::corrupt)?,
            Scheme::Jpeg => self.jpeg(&packed, shape)?.decode(shape.rows, out)?,
            Scheme::WebP => webp(&packed, shape, out)?,
            Scheme::Lerc(wrapper) => return lerc(packed, wrapper, shape, out),
            Scheme::Fax(coding) => {
                if self.is_bit_reversed {
                    packed.iter_mut().for_each(|byte| *byte = byte.reverse_bits());
                }
                fax::decode(coding, &packed, shape, out)?;
            }
        }
        Ok(None)
    }

    /// A large chunk's bytes in order, in bounded memory where the scheme allows.
    pub fn stream<'a>(
        &self,
        file: &'a SourceFile,
        offset: u64,
        length: u64,
        shape: Shape,
    ) -> Result<Box<dyn Read + 'a>, Fault> {
        let packed = file.reader(offset, length);
        Ok(match self.scheme {
            Scheme::Plain => Box::new(packed),
            Scheme::PackBits => Box::new(PackBits::new(packed)),
            Scheme::Lzw => Box::new(Lzw { packed, decoder: lzw_decoder() }),
            Scheme::Deflate => {
                Box::new(Checked { stream: flate2::bufread::ZlibDecoder::new(packed), left: shape.bytes() })
            }
            Scheme::Zstd => Box::new(zstd::Decoder::with_buffer(packed)?),
            Scheme::Jpeg => self.jpeg(&file.read_at(offset, length)?, shape)?.into_stream()?,
            _ if shape.bytes() > LARGEST_CHUNK_BYTES => {
                return Err(Fault::unsupported(
                    format!("{} in strips of more than 256 MiB", self.format()),
                    &file.path,
                ));
            }
            _ => {
                let mut whole = vec![0; shape.bytes()];
                self.decode(file.read_at(offset, length)?, shape, &mut whole)?;
                Box::new(io::Cursor::new(whole))
            }
        })
    }

    fn jpeg(&self, packed: &[u8], shape: Shape) -> Result<Jpeg<Vec<u8>>, Fault> {
        let body =
            packed.strip_prefix(b"\xff\xd8").ok_or_else(|| Fault::corrupt("a strip or tile is not JPEG data"))?;
        let jpeg = Jpeg::open([&self.jpeg_header, body].concat())?;
        let fits = (jpeg.width, jpeg.row_bytes()) == (shape.width, shape.row_bytes) && jpeg.height >= shape.rows;
        if fits { Ok(jpeg) } else { Err(misfit()) }
    }
}

fn misfit() -> Fault {
    Fault::corrupt("a strip or tile is not the size that the header gives")
}

fn too_short(error: io::Error) -> Fault {
    if error.kind() == io::ErrorKind::UnexpectedEof { misfit() } else { error.into() }
}

fn webp(packed: &[u8], shape: Shape, out: &mut [u8]) -> Result<(), Fault> {
    let size = webp::BitstreamFeatures::new(packed).map(|header| (header.width() as usize, header.height() as usize));
    if size != Some((shape.width, shape.rows)) || shape.row_bytes != shape.width * shape.bands || shape.bands > 4 {
        return Err(misfit());
    }
    let picture =
        webp::Decoder::new(packed).decode().ok_or_else(|| Fault::corrupt("a strip or tile is not WebP data"))?;
    // The encoder leaves out an alpha band that is opaque throughout.
    for (out, pixel) in
        out.chunks_exact_mut(shape.bands).zip(picture.chunks_exact(picture.layout().bytes_per_pixel().into()))
    {
        out.iter_mut().zip(pixel.iter().chain(&[255])).for_each(|(out, value)| *out = *value);
    }
    Ok(())
}

fn lerc(packed: Vec<u8>, wrapper: u64, shape: Shape, out: &mut [u8]) -> Result<Option<Vec<u8>>, Fault> {
    let (mut blob, most) = (Vec::new(), 2 * shape.bytes() as u64 + 4096);
    match wrapper {
        1 => _ = flate2::bufread::ZlibDecoder::new(&packed[..]).take(most).read_to_end(&mut blob)?,
        2 => _ = zstd::Decoder::with_buffer(&packed[..])?.take(most).read_to_end(&mut blob).map_err(Fault::corrupt)?,
        _ => blob = packed,
    }
    let about = lerc_reader::inspect_first(&blob).map_err(Fault::corrupt)?;
    let depth = about.depth as usize;
    if (about.width as usize, about.height as usize) != (shape.width, shape.rows) || !(1..=shape.bands).contains(&depth)
    {
        return Err(misfit());
    }
    let decoded = lerc_reader::decode_first(&blob).map_err(Fault::corrupt)?;
    let values: &[u8] = match &decoded.pixels {
        PixelData::I8(values) => bytemuck::cast_slice(values),
        PixelData::U8(values) => values,
        PixelData::I16(values) => bytemuck::cast_slice(values),
        PixelData::U16(values) => bytemuck::cast_slice(values),
        PixelData::I32(values) => bytemuck::cast_slice(values),
        PixelData::U32(values) => bytemuck::cast_slice(values),
        PixelData::F32(values) => bytemuck::cast_slice(values),
        PixelData::F64(values) => bytemuck::cast_slice(values),
    };
    if values.len() == out.len() {
        out.copy_from_slice(values);
    } else if values.len() == shape.width * shape.rows * depth && out.len() == shape.width * shape.rows * (depth + 1) {
        // An alpha band of only 0 and 255 is stored as the mask.
        out.fill(255);
        out.chunks_exact_mut(depth + 1)
            .zip(values.chunks_exact(depth))
            .for_each(|(out, pixel)| out[..depth].copy_from_slice(pixel));
    } else {
        return Err(misfit());
    }
    Ok(decoded.mask)
}
