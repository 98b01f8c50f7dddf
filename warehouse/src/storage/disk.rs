//! The file system calls that a mirror makes. Tests put a disk here that forgets whatever was not synced.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Content, Guard, Medium, Space};

pub trait Disk: Send + Sync {
    fn create(&self, path: &Path) -> io::Result<Box<dyn Draft>>;
    fn rename(&self, from: &Path, to: &Path) -> io::Result<()>;
    fn remove(&self, path: &Path) -> io::Result<()>;
    /// Succeeds if the folder is already there.
    fn create_folder(&self, path: &Path) -> io::Result<()>;
    fn sync_folder(&self, path: &Path) -> io::Result<()>;
    fn list(&self, path: &Path) -> io::Result<Vec<OsString>>;
    fn size(&self, path: &Path) -> io::Result<u64>;
    fn open(&self, path: &Path) -> io::Result<Arc<dyn Content>>;
    /// `None` if somebody else holds a lock that rules this one out.
    fn try_lock(&self, path: &Path, lock: Lock) -> io::Result<Option<Guard>>;
    fn space(&self, path: &Path) -> io::Result<Space>;
    fn medium(&self) -> Medium;
}

/// A file being written.
pub trait Draft: Write {
    fn sync(&self) -> io::Result<()>;
    /// Says that what has been synced need not stay in memory.
    fn uncache(&self) {}
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lock {
    Shared,
    Exclusive,
    /// Exclusive, on a file that is opened for writing and made if need be.
    Writer,
}

pub struct RealDisk;

impl Disk for RealDisk {
    fn create(&self, path: &Path) -> io::Result<Box<dyn Draft>> {
        Ok(Box::new(File::create_new(path)?))
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::rename(from, to)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        fs::remove_file(path)
    }

    fn create_folder(&self, path: &Path) -> io::Result<()> {
        fs::create_dir(path).or_else(|error| if path.is_dir() { Ok(()) } else { Err(error) })
    }

    fn sync_folder(&self, path: &Path) -> io::Result<()> {
        File::open(path)?.sync_all()
    }

    fn list(&self, path: &Path) -> io::Result<Vec<OsString>> {
        fs::read_dir(path)?.map(|entry| Ok(entry?.file_name())).collect()
    }

    fn size(&self, path: &Path) -> io::Result<u64> {
        Ok(fs::metadata(path)?.len())
    }

    fn open(&self, path: &Path) -> io::Result<Arc<dyn Content>> {
        let file = File::open(path)?;
        Ok(Arc::new(OpenFile { size: file.metadata()?.len(), file, path: path.to_owned() }))
    }

    fn try_lock(&self, path: &Path, lock: Lock) -> io::Result<Option<Guard>> {
        let writer = lock == Lock::Writer;
        let file = File::options().read(true).write(writer).create(writer).truncate(false).open(path)?;
        match if lock == Lock::Shared { file.try_lock_shared() } else { file.try_lock() } {
            Ok(()) => Ok(Some(Box::new(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    fn space(&self, path: &Path) -> io::Result<Space> {
        let volume = rustix::fs::statvfs(path)?;
        Ok(Space {
            device: fs::metadata(path)?.dev(),
            free_bytes: volume.f_bavail.saturating_mul(volume.f_frsize),
            writable: rustix::fs::access(path, rustix::fs::Access::WRITE_OK).is_ok(),
        })
    }

    fn medium(&self) -> Medium {
        Medium::Disk
    }
}

impl Draft for File {
    fn sync(&self) -> io::Result<()> {
        self.sync_data()
    }

    fn uncache(&self) {
        // It is only advice.
        let _ = rustix::fs::fadvise(self, 0, None, rustix::fs::Advice::DontNeed);
    }
}

struct OpenFile {
    file: File,
    size: u64,
    path: PathBuf,
}

impl Content for OpenFile {
    fn size(&self) -> u64 {
        self.size
    }

    fn path(&self) -> Option<&Path> {
        Some(&self.path)
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.file.read_exact_at(buffer, offset)
    }

    #[cfg(target_os = "linux")]
    fn read_if_cached(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let (wanted, flags) = (buffer.len(), rustix::io::ReadWriteFlags::NOWAIT);
        let read = rustix::io::preadv2(&self.file, &mut [io::IoSliceMut::new(buffer)], offset, flags)?;
        if read == wanted { Ok(()) } else { Err(io::ErrorKind::WouldBlock.into()) }
    }

    #[cfg(not(target_os = "linux"))]
    fn read_if_cached(&self, _offset: u64, _buffer: &mut [u8]) -> io::Result<()> {
        Err(io::ErrorKind::WouldBlock.into())
    }
}
