//! The two traits that carry everything: write-once files, and the head. Any call may block for ever.

pub mod bucket;
mod cache;
pub mod directory;
pub mod disk;
mod lease;
mod s3;

use std::any::Any;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use xxhash_rust::xxh3::Xxh3Default;

use crate::Digest;

/// Files by their path within one mirror. Absence is an error of kind `NotFound`.
pub trait Files {
    /// Nobody ever sees part of the file. It survives a power cut once its folder has been synced.
    fn put(&self, name: &str, bytes: &Bytes) -> io::Result<()>;
    fn sync(&self, folder: &str) -> io::Result<()>;
    fn open(&self, name: &str) -> io::Result<Arc<dyn Content>>;
    fn size(&self, name: &str) -> io::Result<u64>;
    /// The paths of the files directly in a folder.
    fn list(&self, folder: &str) -> io::Result<Vec<String>>;
    fn delete(&self, name: &str) -> io::Result<()>;
}

pub trait HeadSlot {
    /// `None` if the mirror is there but has lost its head. `NotFound` if the mirror is blank.
    fn read_head(&self) -> io::Result<Option<Record>>;
    /// Durably replaces the head if it is still `expected`, and returns the new record; else `None`.
    fn swap_head(&self, expected: Option<&Record>, bytes: Vec<u8>) -> io::Result<Option<Record>>;
    /// What a writer must hold in order to swap, or `None` while it has to wait for another.
    fn try_lock(&self, turn: Turn) -> io::Result<Option<Guard>>;
}

/// One mirror's storage, and the housekeeping that depends on what it is.
pub trait Store: Files + HeadSlot + Send + Sync {
    fn medium(&self) -> Medium;

    /// As `open`, but from a nearer copy if the store keeps any.
    fn open_near(&self, name: &str) -> io::Result<Arc<dyn Content>> {
        self.open(name)
    }

    /// Drops the nearer copy, and returns whether there was one.
    fn forget_near(&self, _name: &str) -> bool {
        false
    }

    /// Makes a blank place ready for files.
    fn prepare(&self) -> io::Result<()>;
    /// Tells gc, for as long as the guard lives, that a reader is using this file.
    fn pin(&self, name: &str) -> io::Result<Option<Guard>>;
    fn is_pinned(&self, name: &str) -> io::Result<bool>;
    fn space(&self) -> io::Result<Option<Space>>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Medium {
    Disk,
    /// Its calls have time limits of their own.
    Bucket,
    /// It never hangs, so its calls are made on the caller's thread, in an order that a test can repeat.
    #[cfg(test)]
    Simulation,
}

impl Medium {
    pub fn is_real(self) -> bool {
        matches!(self, Self::Disk | Self::Bucket)
    }
}

/// In directories, every writer works alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turn {
    /// Adds files and swaps the head, which several writers can do at once in a bucket.
    Shared,
    /// Deletes files.
    Alone,
}

pub type Guard = Box<dyn Any + Send + Sync>;

/// A head as it was read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    pub bytes: Vec<u8>,
    /// A bucket's name for this version of it.
    pub tag: String,
}

#[derive(Clone, Copy, Debug)]
pub struct Space {
    pub device: u64,
    pub free_bytes: u64,
    pub writable: bool,
}

/// An open file.
pub trait Content: Send + Sync {
    fn size(&self) -> u64;
    /// `None` if it is only in memory.
    fn path(&self) -> Option<&Path>;
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()>;
    /// As `read_at`, but fails instead of waiting for a disk.
    fn read_if_cached(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()>;

    fn read_all(&self) -> io::Result<Bytes> {
        let mut bytes = vec![0; self.size() as usize];
        self.read_at(0, &mut bytes)?;
        Ok(bytes.into())
    }

    /// Hashes the file through a buffer that stays in the processor's cache.
    /// Rests for `pause` after each 128 KiB.
    fn digest(&self, pause: Duration) -> io::Result<Digest> {
        const BUFFER_BYTES: u64 = 128 << 10;
        let (mut buffer, mut hasher) = (vec![0; self.size().min(BUFFER_BYTES) as usize], Xxh3Default::new());
        for offset in (0..self.size()).step_by(BUFFER_BYTES as usize) {
            let part = &mut buffer[..(self.size() - offset).min(BUFFER_BYTES) as usize];
            self.read_at(offset, part)?;
            hasher.update(part);
            std::thread::sleep(pause);
        }
        Ok(Digest(hasher.digest128()))
    }
}

impl Content for Bytes {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn path(&self) -> Option<&Path> {
        None
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        crate::format::table::read_from(self)(offset, buffer)
    }

    fn read_if_cached(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.read_at(offset, buffer)
    }

    fn read_all(&self) -> io::Result<Bytes> {
        Ok(self.clone())
    }
}

/// Turns absence into `None`.
pub fn if_found<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}
