//! One open source file, and how to tell whether it has changed.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use xxhash_rust::xxh3::{Xxh3, xxh3_64, xxh3_128};

use super::archive;
use crate::Fault;

const HASHED_PIECE_BYTES: u64 = 256 << 10;
const LARGEST_SIDECAR_BYTES: u64 = 16 << 20;

/// Bytes that can be read at any offset from any thread.
pub trait ReadAt {
    fn size(&self) -> u64;

    fn read_into(&self, offset: u64, out: &mut [u8]) -> Result<(), Fault>;

    /// Checks the range before it allocates, so a lying header costs nothing.
    fn read_at(&self, offset: u64, length: u64) -> Result<Vec<u8>, Fault> {
        if offset.checked_add(length).is_none_or(|end| end > self.size()) {
            return Err(Fault::Truncated);
        }
        let mut bytes = vec![0; length as usize];
        self.read_into(offset, &mut bytes)?;
        Ok(bytes)
    }
}

impl ReadAt for Vec<u8> {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn read_into(&self, offset: u64, out: &mut [u8]) -> Result<(), Fault> {
        Ok(self.get(offset as usize..).unwrap_or_default().read_exact(out)?)
    }
}

pub struct SourceFile {
    pub path: PathBuf,
    file: File,
    size: u64,
}

impl SourceFile {
    pub fn open(path: &Path) -> Result<Self, Fault> {
        let file = match archive::holder(path) {
            Some(zip) => archive::extract(zip, path)?,
            // Opening a pipe would wait for ever.
            None if !path.metadata()?.is_file() => return Err(Fault::Unreadable("it is not a plain file".to_owned())),
            None => File::open(path)?,
        };
        Ok(Self { path: path.to_owned(), size: file.metadata()?.len(), file })
    }

    pub fn text(path: &Path) -> Result<String, Fault> {
        let file = Self::open(path)?;
        if file.size > LARGEST_SIDECAR_BYTES {
            return Err(Fault::PastLimit("a sidecar may hold 16 MiB".to_owned()));
        }
        Ok(encoding_rs::UTF_8.decode(&file.read_at(0, file.size)?).0.into_owned())
    }

    /// XXH3-128 over the XXH3-128 of each 256 KiB, so that every core can take part.
    pub fn hash(&self) -> Result<String, Fault> {
        let pieces = (0..self.size.div_ceil(HASHED_PIECE_BYTES) as usize).into_par_iter().with_min_len(16);
        let hashes = pieces.map_init(Vec::new, |buffer, piece| {
            let offset = piece as u64 * HASHED_PIECE_BYTES;
            buffer.resize(HASHED_PIECE_BYTES.min(self.size - offset) as usize, 0);
            self.read_into(offset, buffer).map(|()| xxh3_128(buffer))
        });
        let mut whole = Xxh3::new();
        hashes.collect::<Result<Vec<_>, _>>()?.iter().for_each(|hash| whole.update(&hash.to_le_bytes()));
        Ok(format!("{:032x}", whole.digest128()))
    }

    /// The whole file, for codecs that want one slice. Only the pages that they touch are read.
    pub fn map(&self) -> Result<memmap2::Mmap, Fault> {
        // SAFETY: the codecs treat the bytes as untrusted. If another program shortens the file meanwhile, this
        // process is killed, and nothing has been published.
        Ok(unsafe { memmap2::Mmap::map(&self.file) }?)
    }

    /// A stream of `length` bytes from `offset`.
    pub fn reader(&self, offset: u64, length: u64) -> io::BufReader<Part<'_>> {
        io::BufReader::with_capacity(1 << 16, Part { file: &self.file, offset, end: offset.saturating_add(length) })
    }
}

impl ReadAt for SourceFile {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_into(&self, offset: u64, out: &mut [u8]) -> Result<(), Fault> {
        Ok(self.file.read_exact_at(out, offset)?)
    }
}

/// Part of a file, with a position of its own.
pub struct Part<'a> {
    file: &'a File,
    offset: u64,
    end: u64,
}

impl Read for Part<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let wanted = out.len().min(self.end.saturating_sub(self.offset) as usize);
        let count = self.file.read_at(&mut out[..wanted], self.offset)?;
        self.offset += count as u64;
        Ok(count)
    }
}

impl io::Seek for Part<'_> {
    fn seek(&mut self, to: io::SeekFrom) -> io::Result<u64> {
        self.offset = match to {
            io::SeekFrom::Start(offset) => offset,
            io::SeekFrom::End(step) => self.end.saturating_add_signed(step),
            io::SeekFrom::Current(step) => self.offset.saturating_add_signed(step),
        };
        Ok(self.offset)
    }
}

/// A value that changes whenever the file may have, and the time it was last modified, in nanoseconds.
/// The change time is part of it because a copy can keep the old size and modification time.
pub fn stamp(path: &Path) -> Result<(u64, i64), Fault> {
    let about = archive::holder(path).unwrap_or(path).metadata()?;
    let facts = [about.len() as i64, about.mtime(), about.mtime_nsec(), about.ctime(), about.ctime_nsec()];
    let modified_ns = about.mtime().saturating_mul(1_000_000_000).saturating_add(about.mtime_nsec());
    Ok((xxh3_64(bytemuck::cast_slice(&facts)), modified_ns))
}

/// A temporary file with no name, in `$TMPDIR` or `/var/tmp`: `/tmp` is often held in memory.
pub fn scratch_file() -> Result<File, Fault> {
    let folder = std::env::var_os("TMPDIR").unwrap_or_else(|| "/var/tmp".into());
    tempfile::tempfile_in(folder).map_err(Fault::scratch)
}
