//! TIFF's compression schemes. Each has a module, which hands its chunks to the best library for it.

mod chunk_shape;
mod deflate;
mod fax;
mod jpeg;
mod lerc;
mod lzw;
mod packbits;
mod webp;

use std::io::{self, Read};
use std::ops::Range;

use terra_raster::geotiff::compression::LERC;
use tiff::tags::{CompressionMethod, PhotometricInterpretation as Photometric, Tag};

pub use chunk_shape::ChunkShape;
use chunk_shape::{MAX_WHOLE_CHUNK_BYTES, fill_from};

use super::directory::Directory;
use crate::format::{Format, TiffCompression};
use crate::sources::RangeStream;
use crate::{Error, RangeReader, Result};

pub enum Codec {
    None,
    PackBits,
    Lzw,
    Deflate,
    Zstd,
    Jpeg(jpeg::SharedHeader),
    WebP,
    Lerc(lerc::Wrapper),
    Fax(fax::Fax),
}

impl Codec {
    pub fn read(directory: &Directory, photometric: Photometric) -> Result<Self> {
        let code = directory.code(Tag::Compression, CompressionMethod::None.to_u16())?;
        Ok(match CompressionMethod::from_u16_exhaustive(code) {
            CompressionMethod::None => Self::None,
            CompressionMethod::PackBits => Self::PackBits,
            CompressionMethod::LZW => Self::Lzw,
            CompressionMethod::Deflate | CompressionMethod::OldDeflate => Self::Deflate,
            CompressionMethod::ZSTD => Self::Zstd,
            CompressionMethod::ModernJPEG => Self::Jpeg(jpeg::SharedHeader::read(directory, photometric)?),
            CompressionMethod::WebP => Self::WebP,
            LERC => Self::Lerc(lerc::Wrapper::read(directory)?),
            CompressionMethod::Huffman => Self::Fax(fax::Fax::read(directory, fax::Coding::RunLengths)?),
            CompressionMethod::Fax3 => Self::Fax(fax::Fax::read(directory, fax::Coding::Group3)?),
            CompressionMethod::Fax4 => Self::Fax(fax::Fax::read(directory, fax::Coding::Group4)?),
            CompressionMethod::JPEG => return Err(Error::unsupported("old-style JPEG in TIFF")),
            _ => return Err(Error::unsupported(format!("TIFF compression {code}"))),
        })
    }

    pub fn format(&self) -> Format {
        Format::Tiff(match self {
            Self::None => TiffCompression::None,
            Self::PackBits => TiffCompression::PackBits,
            Self::Lzw => TiffCompression::Lzw,
            Self::Deflate => TiffCompression::Deflate,
            Self::Zstd => TiffCompression::Zstd,
            Self::Jpeg(_) => TiffCompression::Jpeg,
            Self::WebP => TiffCompression::WebP,
            Self::Lerc(_) => TiffCompression::Lerc,
            Self::Fax(_) => TiffCompression::Ccitt,
        })
    }

    pub fn is_lossy(&self) -> bool {
        matches!(self, Self::Jpeg(_) | Self::WebP)
    }

    /// The most that one byte of a chunk can unpack to. `None` for the schemes that limit a chunk's size themselves.
    pub fn max_expansion(&self) -> Option<u64> {
        match self {
            Self::None => Some(1),
            Self::PackBits => Some(64),
            Self::Deflate => Some(1032),
            // A code of 12 bits stands for fewer than 4,096 bytes.
            Self::Lzw => Some(4096),
            // A block of four bytes repeats one byte for up to 128 KiB.
            Self::Zstd => Some(32_768),
            Self::Jpeg(_) | Self::WebP | Self::Lerc(_) | Self::Fax(_) => None,
        }
    }

    /// Whether a chunk may carry a mask of its own, which [`Codec::stream`] cannot pass on.
    pub fn may_have_mask(&self) -> bool {
        matches!(self, Self::Lerc(_))
    }

    pub fn takes_predictor(&self) -> bool {
        matches!(self, Self::Lzw | Self::Deflate | Self::Zstd)
    }

    /// Whether it decodes to numbers, which have no bit packing of the file's to undo.
    pub fn gives_plain_samples(&self) -> bool {
        matches!(self, Self::Jpeg(_) | Self::Lerc(_))
    }

    pub fn nanoseconds_per_byte(&self) -> f64 {
        match self {
            Self::None => 0.3,
            Self::PackBits | Self::Fax(_) => 1.0,
            Self::Jpeg(_) | Self::Zstd => 2.0,
            Self::Lzw | Self::Deflate => 4.5,
            Self::WebP | Self::Lerc(_) => 8.0,
        }
    }

    /// Decompresses the chunk at `place` into `out`. If the chunk has a mask of its own, returns a byte for each
    /// pixel, zero where it is missing.
    pub fn decode(
        &self,
        reader: &dyn RangeReader,
        place: Range<u64>,
        shape: ChunkShape,
        out: &mut [u8],
    ) -> Result<Option<Vec<u8>>> {
        let packed = reader.read_at(place.start, place.end - place.start)?;
        match self {
            Self::None => out.copy_from_slice(packed.get(..out.len()).ok_or(Error::Truncated)?),
            Self::PackBits => fill_from(packbits::stream(&packed[..]), out)?,
            Self::Lzw => lzw::decode(&packed, out)?,
            Self::Deflate => deflate::decode(&packed, out)?,
            Self::Zstd => fill_from(zstd::Decoder::with_buffer(&packed[..])?, out)?,
            Self::Jpeg(header) => fill_from(header.stream(&packed[..], packed.len() as u64, shape)?, out)?,
            Self::WebP => webp::decode(&packed, shape, out)?,
            Self::Lerc(wrapper) => return lerc::decode(packed, *wrapper, shape, out),
            Self::Fax(fax) => fax.decode(packed, shape, out)?,
        }
        Ok(None)
    }

    /// Refuses a chunk that is too large to decode whole.
    pub fn check_can_hold(&self, shape: ChunkShape) -> Result<()> {
        if shape.bytes() > MAX_WHOLE_CHUNK_BYTES {
            let limit_mib = MAX_WHOLE_CHUNK_BYTES >> 20;
            return Err(Error::unsupported(format!("{} in strips of more than {limit_mib} MiB", self.format())));
        }
        Ok(())
    }

    /// A large chunk's bytes in order, in bounded memory where the scheme allows. Read whole rows from it.
    pub fn stream<'a>(
        &'a self,
        reader: &'a dyn RangeReader,
        place: Range<u64>,
        shape: ChunkShape,
    ) -> Result<Box<dyn Read + 'a>> {
        let packed = RangeStream::buffered(reader, place.clone());
        Ok(match self {
            Self::None => Box::new(packed),
            Self::PackBits => Box::new(packbits::stream(packed)),
            Self::Lzw => Box::new(lzw::stream(packed)),
            Self::Deflate => Box::new(deflate::stream(packed, shape.bytes())),
            Self::Zstd => Box::new(zstd::Decoder::with_buffer(packed)?),
            Self::Jpeg(header) => Box::new(header.stream(packed, place.end - place.start, shape)?),
            Self::WebP | Self::Lerc(_) | Self::Fax(_) => {
                self.check_can_hold(shape)?;
                let mut whole = vec![0; shape.bytes()];
                self.decode(reader, place, shape, &mut whole)?;
                Box::new(io::Cursor::new(whole))
            }
        })
    }
}
