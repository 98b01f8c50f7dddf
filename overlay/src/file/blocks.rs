//! Writes and reads the blocks of an overlay's file. Each is compressed, and is checked whenever it is read.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use libdeflater::{CompressionLvl, Compressor, Decompressor};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::error::Error;

const MAGIC: &[u8; 8] = b"TERRAOVL";
const FORMAT_VERSION: u32 = 1;
/// The magic and the version.
const HEADER_BYTES: usize = 12;
/// The directory's offset, length and checksum.
const TRAILER_BYTES: usize = 24;
/// Steps between vertices hardly compress, so a slower level would gain little.
const ZSTD_LEVEL: i32 = -1;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Block {
    offset: u64,
    length: u64,
    checksum: u64,
}

/// A block's bytes.
pub struct Compressed(pub Vec<u8>);

impl Compressed {
    /// As gzip, so that it can be sent to a client as it is stored.
    pub fn tile(bytes: &[u8]) -> Self {
        let mut compressor = Compressor::new(CompressionLvl::new(1).expect("1 is a level"));
        let mut gzipped = vec![0; compressor.gzip_compress_bound(bytes.len())];
        let length = compressor.gzip_compress(bytes, &mut gzipped).expect("there is room for the worst case");
        Self(gzipped[..length].to_vec())
    }

    /// As postcard in Zstandard, which is several times quicker than gzip both ways.
    pub fn value(value: &impl Serialize) -> Self {
        let bytes = postcard::to_stdvec(value).expect("stored types can always be written to memory");
        let compressed = zstd::bulk::compress(&bytes, ZSTD_LEVEL).expect("there is room for the worst case");
        Self(compressed.as_slice().into())
    }
}

fn gunzip(gzipped: &[u8]) -> Option<Vec<u8>> {
    // Gzip ends with the length of what it holds.
    let mut bytes = vec![0; u32::from_le_bytes(*gzipped.last_chunk()?) as usize];
    Decompressor::new().gzip_decompress(gzipped, &mut bytes).ok()?;
    Some(bytes)
}

fn unzstd(compressed: &[u8]) -> Option<Vec<u8>> {
    let length = zstd::zstd_safe::get_frame_content_size(compressed).ok()??;
    zstd::bulk::decompress(compressed, length as usize).ok()
}

pub struct BlockWriter {
    path: PathBuf,
    file: BufWriter<File>,
    offset: u64,
}

impl BlockWriter {
    pub fn create(path: &Path) -> Result<Self, Error> {
        let file = File::create(path).map_err(|source| io_error(path, source))?;
        let mut writer = Self { path: path.to_owned(), file: BufWriter::with_capacity(1 << 20, file), offset: 0 };
        writer.write(MAGIC)?;
        writer.write(&FORMAT_VERSION.to_le_bytes())?;
        Ok(writer)
    }

    pub fn append(&mut self, Compressed(bytes): Compressed) -> Result<Block, Error> {
        let block = Block { offset: self.offset, length: bytes.len() as u64, checksum: xxh3_64(&bytes) };
        self.write(&bytes)?;
        Ok(block)
    }

    /// The file is not synced: it is the warehouse's copies of it that must last.
    pub fn finish(mut self, directory: Compressed) -> Result<(), Error> {
        let Block { offset, length, checksum } = self.append(directory)?;
        self.write([offset, length, checksum].map(u64::to_le_bytes).as_flattened())?;
        self.file.flush().map_err(|source| io_error(&self.path, source))
    }

    fn write(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.offset += bytes.len() as u64;
        self.file.write_all(bytes).map_err(|source| io_error(&self.path, source))
    }
}

pub struct BlockReader {
    path: PathBuf,
    file: File,
    length: u64,
}

impl BlockReader {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let file = File::open(path).map_err(|source| io_error(path, source))?;
        let length = file.metadata().map_err(|source| io_error(path, source))?.len();
        let reader = Self { path: path.to_owned(), file, length };
        let header = reader.read_at(0, HEADER_BYTES as u64)?;
        let version = header.strip_prefix(MAGIC).and_then(<[u8]>::first_chunk).ok_or_else(|| reader.damaged())?;
        match u32::from_le_bytes(*version) {
            FORMAT_VERSION => Ok(reader),
            version => Err(Error::Version { path: reader.path, version }),
        }
    }

    pub fn directory<T: DeserializeOwned>(&self) -> Result<T, Error> {
        let trailer = self.read_at(self.length.saturating_sub(TRAILER_BYTES as u64), TRAILER_BYTES as u64)?;
        let (numbers, _) = trailer.as_chunks();
        let [offset, length, checksum] = [0, 1, 2].map(|index| u64::from_le_bytes(numbers[index]));
        self.value(Block { offset, length, checksum })
    }

    pub fn stored_bytes(&self, block: Block) -> Result<Vec<u8>, Error> {
        let bytes = self.read_at(block.offset, block.length)?;
        if xxh3_64(&bytes) == block.checksum { Ok(bytes) } else { Err(self.damaged()) }
    }

    pub fn plain_tile(&self, block: Block) -> Result<Vec<u8>, Error> {
        gunzip(&self.stored_bytes(block)?).ok_or_else(|| self.damaged())
    }

    pub fn value<T: DeserializeOwned>(&self, block: Block) -> Result<T, Error> {
        let bytes = unzstd(&self.stored_bytes(block)?).ok_or_else(|| self.damaged())?;
        postcard::from_bytes(&bytes).map_err(|_| self.damaged())
    }

    fn read_at(&self, offset: u64, length: u64) -> Result<Vec<u8>, Error> {
        if offset.saturating_add(length) > self.length {
            return Err(self.damaged());
        }
        let mut bytes = vec![0; length as usize];
        self.file.read_exact_at(&mut bytes, offset).map_err(|source| io_error(&self.path, source))?;
        Ok(bytes)
    }

    pub fn damaged(&self) -> Error {
        Error::Damaged { path: self.path.clone() }
    }
}

fn io_error(path: &Path, source: io::Error) -> Error {
    Error::Io { path: path.to_owned(), source }
}
