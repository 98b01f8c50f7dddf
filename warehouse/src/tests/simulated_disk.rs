//! A disk in memory that can stop at any step, and that forgets in a power cut whatever was not synced.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use fastrand::Rng;
use parking_lot::Mutex;

use crate::format::table::read_from;
use crate::storage::directory::TEMPORARY_PREFIX;
use crate::storage::disk::{Disk, Lock, NewFile};
use crate::storage::{Content, DiskSpace, Guard, Medium};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DiskFailure {
    /// Unmounted: nothing is there, and writing there is a bug.
    Absent,
    Full,
    ReadOnly,
    /// Every call fails.
    Broken,
}

/// An index into the list of folders, or of files.
#[derive(Clone, Copy, PartialEq)]
enum Inode {
    Folder(usize),
    File(usize),
}

#[derive(Clone, Default)]
struct SimulatedFolder {
    live: BTreeMap<OsString, Inode>,
    /// The names as they were at the last sync, which a power cut cannot take.
    synced: BTreeMap<OsString, Inode>,
}

#[derive(Clone, Default)]
struct SimulatedFile {
    bytes: Bytes,
    synced: bool,
}

#[derive(Clone, Copy)]
enum LockHolders {
    Shared(usize),
    Exclusive,
}

#[derive(Clone, Default)]
struct DiskState {
    /// The first is the root. A fork of the disk shares each folder until one of the two changes it.
    folders: Vec<Arc<SimulatedFolder>>,
    files: Vec<SimulatedFile>,
    failures: Vec<(PathBuf, DiskFailure)>,
    /// A folder, and how many bytes its files may take in all.
    quota: Option<(PathBuf, usize)>,
    /// Changes that may still be made before the machine stops.
    steps_left: Option<usize>,
    stopped: bool,
    /// By path.
    locks: HashMap<OsString, LockHolders>,
    ignores_folder_syncs: bool,
    lookups: Cell<usize>,
}

#[derive(Clone)]
pub struct SimulatedDisk(Arc<Mutex<DiskState>>);

fn stopped_error() -> io::Error {
    io::Error::other("the machine has stopped")
}

fn is_temporary(name: &OsStr) -> bool {
    name.as_bytes().starts_with(TEMPORARY_PREFIX.as_bytes())
}

/// The names along a path. The crash tests use millions of paths, and this is much faster than [`Path::iter`].
fn names_in(path: &Path) -> impl Iterator<Item = &OsStr> {
    path.as_os_str().as_bytes().split(|&byte| byte == b'/').filter(|name| !name.is_empty()).map(OsStr::from_bytes)
}

fn is_within(path: &Path, root: &Path) -> bool {
    let rest = path.as_os_str().as_bytes().strip_prefix(root.as_os_str().as_bytes());
    matches!(rest, Some([] | [b'/', ..]))
}

impl SimulatedFolder {
    fn is_synced(&self) -> bool {
        self.live == self.synced
    }

    /// Each change since the last sync is kept, or lost, by itself.
    fn cut_power(&mut self, rng: &mut Rng, chance_kept: f32) {
        let names: BTreeSet<_> = self.live.keys().chain(self.synced.keys()).cloned().collect();
        for name in names {
            // Temporary names are random, so they must not use up the seeded numbers.
            if is_temporary(&name) || rng.f32() < chance_kept {
                match self.live.get(&name) {
                    Some(inode) => self.synced.insert(name, *inode),
                    None => self.synced.remove(&name),
                };
            }
        }
        self.live = self.synced.clone();
    }
}

impl DiskState {
    fn failure(&self, path: &Path) -> Option<DiskFailure> {
        self.failures.iter().find(|(root, _)| is_within(path, root)).map(|(_, failure)| *failure)
    }

    fn find(&self, path: &Path) -> io::Result<Inode> {
        self.lookups.update(|count| count + 1);
        if self.stopped {
            return Err(stopped_error());
        }
        match self.failure(path) {
            Some(DiskFailure::Absent) => return Err(ErrorKind::NotFound.into()),
            Some(DiskFailure::Broken) => return Err(io::Error::other("input/output error")),
            _ => {}
        }
        let mut inode = Inode::Folder(0);
        for name in names_in(path) {
            let Inode::Folder(folder) = inode else { return Err(ErrorKind::NotADirectory.into()) };
            inode = *self.folders[folder].live.get(name).ok_or(ErrorKind::NotFound)?;
        }
        Ok(inode)
    }

    fn folder(&mut self, path: &Path) -> io::Result<&mut Arc<SimulatedFolder>> {
        let Inode::Folder(folder) = self.find(path)? else { return Err(ErrorKind::NotADirectory.into()) };
        Ok(&mut self.folders[folder])
    }

    fn folder_to_change(&mut self, path: &Path) -> io::Result<&mut SimulatedFolder> {
        Ok(Arc::make_mut(self.folder(path)?))
    }

    fn file(&mut self, path: &Path) -> io::Result<&mut SimulatedFile> {
        let Inode::File(file) = self.find(path)? else { return Err(ErrorKind::IsADirectory.into()) };
        Ok(&mut self.files[file])
    }

    /// Counts one change to the disk, and fails if the machine is to stop before it.
    fn step(&mut self) -> io::Result<()> {
        match &mut self.steps_left {
            Some(0) => self.stopped = true,
            Some(steps) => *steps -= 1,
            None => {}
        }
        if self.stopped { Err(stopped_error()) } else { Ok(()) }
    }

    fn bytes_in(&self, inode: Inode) -> usize {
        match inode {
            Inode::File(file) => self.files[file].bytes.len(),
            Inode::Folder(folder) => self.folders[folder].live.values().map(|&inode| self.bytes_in(inode)).sum(),
        }
    }

    /// How many bytes a new file at `path` may take.
    fn room_at(&self, path: &Path) -> usize {
        match &self.quota {
            _ if self.failure(path) == Some(DiskFailure::Full) => 0,
            Some((root, bytes)) if is_within(path, root) => {
                bytes.saturating_sub(self.find(root).map_or(0, |root| self.bytes_in(root)))
            }
            _ => usize::MAX,
        }
    }

    /// Adds a durable copy of another disk's file or folder.
    fn adopt(&mut self, inode: Inode, other: &Self) -> Inode {
        match inode {
            Inode::File(file) => {
                self.files.push(SimulatedFile { synced: true, ..other.files[file].clone() });
                Inode::File(self.files.len() - 1)
            }
            Inode::Folder(folder) => {
                let names = other.folders[folder].live.iter();
                let live: BTreeMap<_, _> =
                    names.map(|(name, &inode)| (name.clone(), self.adopt(inode, other))).collect();
                self.folders.push(Arc::new(SimulatedFolder { synced: live.clone(), live }));
                Inode::Folder(self.folders.len() - 1)
            }
        }
    }

    /// Takes a step that changes the folder that holds `path`.
    fn parent_to_change(&mut self, path: &Path) -> io::Result<&mut BTreeMap<OsString, Inode>> {
        self.step()?;
        if self.failure(path) == Some(DiskFailure::ReadOnly) {
            return Err(ErrorKind::ReadOnlyFilesystem.into());
        }
        Ok(&mut self.folder_to_change(path.parent().unwrap())?.live)
    }
}

impl SimulatedDisk {
    pub fn new() -> Self {
        Self(Arc::new(Mutex::new(DiskState { folders: vec![Arc::default()], ..DiskState::default() })))
    }

    /// An independent copy, with no locks held.
    pub fn fork(&self) -> Self {
        Self(Arc::new(Mutex::new(DiskState { locks: HashMap::new(), ..self.0.lock().clone() })))
    }

    /// How many times a path has been used, for anything.
    pub fn calls(&self) -> usize {
        self.0.lock().lookups.get()
    }

    pub fn ignore_folder_syncs(&self) {
        self.0.lock().ignores_folder_syncs = true;
    }

    pub fn set_failures(&self, failures: Vec<(PathBuf, DiskFailure)>) {
        self.0.lock().failures = failures;
    }

    /// From now on, a folder takes new files only in place of deleted ones, and has no reserve to give up.
    pub fn leave_no_room_in(&self, root: &Path) {
        self.wipe(&root.join("reserve"));
        let mut state = self.0.lock();
        state.quota = Some((root.to_owned(), state.bytes_in(state.find(root).unwrap())));
    }

    pub fn stop_after(&self, steps: usize) {
        self.0.lock().steps_left = Some(steps);
    }

    /// Starts again as after `kill -9`, and returns whether the machine had stopped.
    pub fn restart(&self) -> bool {
        let mut state = self.0.lock();
        state.steps_left = None;
        std::mem::take(&mut state.stopped)
    }

    /// Each unsynced name is kept, or lost, by itself. An unsynced file keeps some first part of its bytes.
    pub fn cut_power(&self, rng: &mut Rng) {
        let mut state = self.0.lock();
        let chance_kept = rng.choice([0.0, 0.5, 0.9]).unwrap();
        for folder in state.folders.iter_mut().filter(|folder| !folder.is_synced()) {
            Arc::make_mut(folder).cut_power(rng, chance_kept);
        }
        for file in state.files.iter_mut().filter(|file| !file.synced) {
            *file = SimulatedFile { bytes: file.bytes.slice(..rng.usize(..=file.bytes.len())), synced: true };
        }
    }

    /// Every file under `root`, apart from temporary ones.
    pub fn files_under(&self, root: &Path) -> Vec<PathBuf> {
        let inode = self.0.lock().find(root);
        match inode {
            Ok(Inode::File(_)) => vec![root.to_owned()],
            Ok(Inode::Folder(_)) => {
                let names = self.list(root).unwrap().into_iter().filter(|name| !is_temporary(name));
                names.flat_map(|name| self.files_under(&root.join(name))).collect()
            }
            Err(_) => Vec::new(),
        }
    }

    pub fn corrupt(&self, path: &Path, damage: impl FnOnce(&mut Vec<u8>)) {
        let mut state = self.0.lock();
        let file = state.file(path).unwrap();
        let mut bytes = file.bytes.to_vec();
        damage(&mut bytes);
        file.bytes = bytes.into();
    }

    /// Replaces a file or a whole folder, for good, by what another disk has at that path.
    pub fn restore(&self, path: &Path, copy: &Self) {
        self.wipe(path);
        let copy = DiskState { failures: Vec::new(), ..copy.0.lock().clone() };
        let Ok(inode) = copy.find(path) else { return };
        let mut state = self.0.lock();
        let inode = state.adopt(inode, &copy);
        let folder = state.folder_to_change(path.parent().unwrap()).unwrap();
        folder.live.insert(path.file_name().unwrap().into(), inode);
        folder.synced.insert(path.file_name().unwrap().into(), inode);
    }

    /// Removes a file or a whole folder, for good.
    pub fn wipe(&self, path: &Path) {
        let mut state = self.0.lock();
        let folder = state.folder_to_change(path.parent().unwrap()).unwrap();
        folder.live.remove(path.file_name().unwrap());
        folder.synced.remove(path.file_name().unwrap());
    }
}

impl Disk for SimulatedDisk {
    fn create(&self, path: &Path) -> io::Result<Box<dyn NewFile>> {
        let mut state = self.0.lock();
        let file = state.files.len();
        let room = state.room_at(path);
        let folder = state.parent_to_change(path)?;
        if folder.contains_key(path.file_name().unwrap()) {
            return Err(ErrorKind::AlreadyExists.into());
        }
        folder.insert(path.file_name().unwrap().into(), Inode::File(file));
        state.files.push(SimulatedFile::default());
        Ok(Box::new(SimulatedNewFile { disk: self.clone(), file, room }))
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        let mut state = self.0.lock();
        let folder = state.parent_to_change(from)?;
        let inode = folder.remove(from.file_name().unwrap()).ok_or(ErrorKind::NotFound)?;
        folder.insert(to.file_name().unwrap().into(), inode);
        Ok(())
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        let mut state = self.0.lock();
        state.parent_to_change(path)?.remove(path.file_name().unwrap()).ok_or(ErrorKind::NotFound)?;
        Ok(())
    }

    fn create_folder(&self, path: &Path) -> io::Result<()> {
        let mut state = self.0.lock();
        assert_ne!(state.failure(path), Some(DiskFailure::Absent), "wrote to an unmounted disk at {path:?}");
        if state.find(path).is_err() {
            let folder = Inode::Folder(state.folders.len());
            state.parent_to_change(path)?.insert(path.file_name().unwrap().into(), folder);
            state.folders.push(Arc::default());
        }
        Ok(())
    }

    fn sync_folder(&self, path: &Path) -> io::Result<()> {
        let mut state = self.0.lock();
        if !state.folder(path)?.is_synced() && !state.ignores_folder_syncs {
            state.step()?;
            let folder = state.folder_to_change(path)?;
            folder.synced = folder.live.clone();
        }
        Ok(())
    }

    fn list(&self, path: &Path) -> io::Result<Vec<OsString>> {
        Ok(self.0.lock().folder(path)?.live.keys().cloned().collect())
    }

    fn size(&self, path: &Path) -> io::Result<u64> {
        let state = self.0.lock();
        match state.find(path)? {
            Inode::File(file) => Ok(state.files[file].bytes.len() as u64),
            Inode::Folder(_) => Ok(0),
        }
    }

    fn open(&self, path: &Path) -> io::Result<Arc<dyn Content>> {
        let bytes = self.0.lock().file(path)?.bytes.clone();
        Ok(Arc::new(SimulatedContent { bytes, path: path.to_owned() }))
    }

    fn try_lock(&self, path: &Path, lock: Lock) -> io::Result<Option<Guard>> {
        let mut state = self.0.lock();
        state.find(if lock == Lock::Writer { path.parent().unwrap() } else { path })?;
        if lock == Lock::Writer && state.failure(path) == Some(DiskFailure::ReadOnly) {
            return Err(ErrorKind::ReadOnlyFilesystem.into());
        }
        let holders = match (lock, state.locks.get(path.as_os_str())) {
            (Lock::Shared, None) => LockHolders::Shared(1),
            (Lock::Shared, Some(LockHolders::Shared(count))) => LockHolders::Shared(count + 1),
            (Lock::Exclusive | Lock::Writer, None) => LockHolders::Exclusive,
            _ => return Ok(None),
        };
        state.locks.insert(path.into(), holders);
        Ok(Some(Box::new(HeldLock { disk: self.clone(), path: path.into() })))
    }

    fn space(&self, path: &Path) -> io::Result<DiskSpace> {
        let failure = self.0.lock().failure(path);
        let free_bytes = if failure == Some(DiskFailure::Full) { 0 } else { 1 << 40 };
        Ok(DiskSpace { device: 1, free_bytes, writable: failure != Some(DiskFailure::ReadOnly) })
    }

    fn medium(&self) -> Medium {
        Medium::Simulation
    }
}

struct HeldLock {
    disk: SimulatedDisk,
    path: OsString,
}

impl Drop for HeldLock {
    fn drop(&mut self) {
        let mut state = self.disk.0.lock();
        if let Some(LockHolders::Shared(count @ 2..)) = state.locks.remove(&self.path) {
            state.locks.insert(self.path.clone(), LockHolders::Shared(count - 1));
        }
    }
}

struct SimulatedNewFile {
    disk: SimulatedDisk,
    file: usize,
    room: usize,
}

impl Write for SimulatedNewFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if bytes.len() > self.room {
            return Err(ErrorKind::StorageFull.into());
        }
        let file = &mut self.disk.0.lock().files[self.file];
        *file = SimulatedFile { bytes: [&file.bytes[..], bytes].concat().into(), synced: false };
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl NewFile for SimulatedNewFile {
    fn sync(&self) -> io::Result<()> {
        let mut state = self.disk.0.lock();
        state.step()?;
        state.files[self.file].synced = true;
        Ok(())
    }
}

struct SimulatedContent {
    bytes: Bytes,
    path: PathBuf,
}

impl Content for SimulatedContent {
    fn size(&self) -> u64 {
        self.bytes.len() as u64
    }

    fn path(&self) -> Option<&Path> {
        Some(&self.path)
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        read_from(&self.bytes)(offset, buffer)
    }

    fn read_if_cached(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.read_at(offset, buffer)
    }
}
