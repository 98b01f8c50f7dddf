//! The file system calls that a mirror makes. Tests put a disk here that forgets whatever was not synced.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Content, DiskSpace, Guard, Medium};

pub trait Disk: Send + Sync {
    fn create(&self, path: &Path) -> io::Result<Box<dyn NewFile>>;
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
    fn space(&self, path: &Path) -> io::Result<DiskSpace>;
    fn medium(&self) -> Medium;
}

/// A file being written.
pub trait NewFile: Write {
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
    fn create(&self, path: &Path) -> io::Result<Box<dyn NewFile>> {
        Ok(Box::new(File::create_new(path)?))
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::rename(from, to)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        fs::remove_file(path)
    }

    fn create_folder(&self, path: &Path) -> io::Result<()> {
        match fs::create_dir(path) {
            Err(_) if path.is_dir() => Ok(()),
            created => created,
        }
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
        Ok(Arc::new(FileOnDisk { size: file.metadata()?.len(), file, path: path.to_owned() }))
    }

    fn try_lock(&self, path: &Path, lock: Lock) -> io::Result<Option<Guard>> {
        let file = match lock {
            Lock::Shared | Lock::Exclusive => File::open(path)?,
            Lock::Writer => File::options().read(true).write(true).create(true).truncate(false).open(path)?,
        };
        let locked = match lock {
            Lock::Shared => file.try_lock_shared(),
            Lock::Exclusive | Lock::Writer => file.try_lock(),
        };
        match locked {
            Ok(()) => Ok(Some(Box::new(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    fn space(&self, path: &Path) -> io::Result<DiskSpace> {
        let volume = rustix::fs::statvfs(path)?;
        Ok(DiskSpace {
            device: fs::metadata(path)?.dev(),
            free_bytes: volume.f_bavail.saturating_mul(volume.f_frsize),
            writable: rustix::fs::access(path, rustix::fs::Access::WRITE_OK).is_ok(),
        })
    }

    fn medium(&self) -> Medium {
        Medium::Disk
    }
}

impl NewFile for File {
    fn sync(&self) -> io::Result<()> {
        self.sync_data()
    }

    fn uncache(&self) {
        // It is only advice.
        let _ = rustix::fs::fadvise(self, 0, None, rustix::fs::Advice::DontNeed);
    }
}

struct FileOnDisk {
    file: File,
    size: u64,
    path: PathBuf,
}

impl Content for FileOnDisk {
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
        let wanted = buffer.len();
        let flags = rustix::io::ReadWriteFlags::NOWAIT;
        let read = rustix::io::preadv2(&self.file, &mut [io::IoSliceMut::new(buffer)], offset, flags)?;
        if read == wanted { Ok(()) } else { Err(io::ErrorKind::WouldBlock.into()) }
    }

    #[cfg(not(target_os = "linux"))]
    fn read_if_cached(&self, _offset: u64, _buffer: &mut [u8]) -> io::Result<()> {
        Err(io::ErrorKind::WouldBlock.into())
    }
}
