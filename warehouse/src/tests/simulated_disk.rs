//! A disk in memory that can stop at any step, and that forgets in a power cut whatever was not synced.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::OsString;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use fastrand::Rng;
use parking_lot::Mutex;

use crate::format::table::read_from;
use crate::storage::disk::{Disk, Draft, Lock};
use crate::storage::{Content, Guard, Medium, Space};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// Unmounted: nothing is there, and writing there is a bug.
    Absent,
    Full,
    ReadOnly,
    /// Every call fails.
    Broken,
}

#[derive(Clone, Copy, PartialEq)]
enum Entry {
    Folder(usize),
    File(usize),
}

#[derive(Clone, Default)]
struct Folder {
    live: BTreeMap<OsString, Entry>,
    synced: BTreeMap<OsString, Entry>,
}

#[derive(Clone, Default)]
struct File {
    bytes: Bytes,
    synced: bool,
}

#[derive(Clone, Default)]
struct State {
    folders: Vec<Folder>,
    files: Vec<File>,
    faults: Vec<(PathBuf, Fault)>,
    /// Changes that may still be made before the machine stops.
    steps_left: Option<usize>,
    stopped: bool,
    /// By path: the number of shared holders, or -1.
    locks: HashMap<OsString, isize>,
    ignores_folder_syncs: bool,
    lookups: std::cell::Cell<usize>,
}

#[derive(Clone)]
pub struct SimulatedDisk(Arc<Mutex<State>>);

impl State {
    fn fault(&self, path: &Path) -> Option<Fault> {
        self.faults.iter().find(|(root, _)| path.starts_with(root)).map(|(_, fault)| *fault)
    }

    fn find(&self, path: &Path) -> io::Result<Entry> {
        self.lookups.update(|count| count + 1);
        match self.fault(path) {
            _ if self.stopped => return Err(io::Error::other("the machine has stopped")),
            Some(Fault::Absent) => return Err(ErrorKind::NotFound.into()),
            Some(Fault::Broken) => return Err(io::Error::other("input/output error")),
            _ => {}
        }
        path.iter().skip(1).try_fold(Entry::Folder(0), |entry, name| match entry {
            Entry::Folder(folder) => self.folders[folder].live.get(name).copied().ok_or(ErrorKind::NotFound.into()),
            Entry::File(_) => Err(ErrorKind::NotADirectory.into()),
        })
    }

    fn folder(&mut self, path: &Path) -> io::Result<&mut Folder> {
        let Entry::Folder(folder) = self.find(path)? else { return Err(ErrorKind::NotADirectory.into()) };
        Ok(&mut self.folders[folder])
    }

    fn file(&mut self, path: &Path) -> io::Result<&mut File> {
        let Entry::File(file) = self.find(path)? else { return Err(ErrorKind::IsADirectory.into()) };
        Ok(&mut self.files[file])
    }

    fn step(&mut self) -> io::Result<()> {
        self.stopped |= self.steps_left == Some(0);
        self.steps_left = self.steps_left.map(|steps| steps.saturating_sub(1));
        if self.stopped { Err(io::Error::other("the machine has stopped")) } else { Ok(()) }
    }

    /// Takes a step that changes the folder that holds `path`.
    fn parent_to_change(&mut self, path: &Path) -> io::Result<&mut BTreeMap<OsString, Entry>> {
        self.step()?;
        if self.fault(path) == Some(Fault::ReadOnly) {
            return Err(ErrorKind::ReadOnlyFilesystem.into());
        }
        Ok(&mut self.folder(path.parent().unwrap())?.live)
    }
}

impl SimulatedDisk {
    pub fn new() -> Self {
        Self(Arc::new(Mutex::new(State { folders: vec![Folder::default()], ..State::default() })))
    }

    /// An independent copy, with no locks held.
    pub fn fork(&self) -> Self {
        Self(Arc::new(Mutex::new(State { locks: HashMap::new(), ..self.0.lock().clone() })))
    }

    /// How many times a path has been used, for anything.
    pub fn calls(&self) -> usize {
        self.0.lock().lookups.get()
    }

    pub fn ignore_folder_syncs(&self) {
        self.0.lock().ignores_folder_syncs = true;
    }

    pub fn set_faults(&self, faults: Vec<(PathBuf, Fault)>) {
        self.0.lock().faults = faults;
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
        let (mut state, chance_kept) = (self.0.lock(), [0.0, 0.5, 0.9][rng.usize(..3)]);
        for folder in state.folders.iter_mut().filter(|folder| folder.live != folder.synced) {
            for name in folder.live.keys().chain(folder.synced.keys()).cloned().collect::<BTreeSet<_>>() {
                // Temporary names are random, so they must not use up the seeded numbers.
                if name.to_string_lossy().starts_with(".tmp") || rng.f32() < chance_kept {
                    match folder.live.get(&name) {
                        Some(entry) => folder.synced.insert(name, *entry),
                        None => folder.synced.remove(&name),
                    };
                }
            }
            folder.live = folder.synced.clone();
        }
        for file in state.files.iter_mut().filter(|file| !file.synced) {
            *file = File { bytes: file.bytes.slice(..rng.usize(..=file.bytes.len())), synced: true };
        }
    }

    /// Every file under `root`, apart from temporary ones.
    pub fn files_under(&self, root: &Path) -> Vec<PathBuf> {
        let entry = self.0.lock().find(root);
        match entry {
            Ok(Entry::File(_)) => vec![root.to_owned()],
            Ok(Entry::Folder(_)) => {
                let names =
                    self.list(root).unwrap().into_iter().filter(|name| !name.to_string_lossy().starts_with(".tmp"));
                names.flat_map(|name| self.files_under(&root.join(name))).collect()
            }
            Err(_) => Vec::new(),
        }
    }

    pub fn rot(&self, path: &Path, damage: impl FnOnce(&mut Vec<u8>)) {
        let mut state = self.0.lock();
        let file = state.file(path).unwrap();
        let mut bytes = file.bytes.to_vec();
        damage(&mut bytes);
        file.bytes = bytes.into();
    }

    /// Removes a file or a whole folder, for good.
    pub fn wipe(&self, path: &Path) {
        let mut state = self.0.lock();
        let folder = state.folder(path.parent().unwrap()).unwrap();
        folder.live.remove(path.file_name().unwrap());
        folder.synced.remove(path.file_name().unwrap());
    }
}

impl Disk for SimulatedDisk {
    fn create(&self, path: &Path) -> io::Result<Box<dyn Draft>> {
        let mut state = self.0.lock();
        let (file, fault) = (state.files.len(), state.fault(path));
        assert!(fault != Some(Fault::Absent) || state.stopped || state.find(path.parent().unwrap()).is_err());
        let folder = state.parent_to_change(path)?;
        if folder.contains_key(path.file_name().unwrap()) {
            return Err(ErrorKind::AlreadyExists.into());
        }
        folder.insert(path.file_name().unwrap().into(), Entry::File(file));
        state.files.push(File::default());
        Ok(Box::new(SimulatedDraft { disk: self.clone(), file, full: fault == Some(Fault::Full) }))
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        let mut state = self.0.lock();
        let folder = state.parent_to_change(from)?;
        let entry = folder.remove(from.file_name().unwrap()).ok_or(ErrorKind::NotFound)?;
        folder.insert(to.file_name().unwrap().into(), entry);
        Ok(())
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        self.0
            .lock()
            .parent_to_change(path)?
            .remove(path.file_name().unwrap())
            .map(drop)
            .ok_or(ErrorKind::NotFound.into())
    }

    fn create_folder(&self, path: &Path) -> io::Result<()> {
        let mut state = self.0.lock();
        assert_ne!(state.fault(path), Some(Fault::Absent), "wrote to an unmounted disk at {path:?}");
        if state.find(path).is_err() {
            let folder = Entry::Folder(state.folders.len());
            state.parent_to_change(path)?.insert(path.file_name().unwrap().into(), folder);
            state.folders.push(Folder::default());
        }
        Ok(())
    }

    fn sync_folder(&self, path: &Path) -> io::Result<()> {
        let mut state = self.0.lock();
        let folder = state.folder(path)?;
        if folder.live != folder.synced && !state.ignores_folder_syncs {
            state.step()?;
            let folder = state.folder(path)?;
            folder.synced = folder.live.clone();
        }
        Ok(())
    }

    fn list(&self, path: &Path) -> io::Result<Vec<OsString>> {
        Ok(self.0.lock().folder(path)?.live.keys().cloned().collect())
    }

    fn size(&self, path: &Path) -> io::Result<u64> {
        let state = self.0.lock();
        Ok(if let Entry::File(file) = state.find(path)? { state.files[file].bytes.len() as u64 } else { 0 })
    }

    fn open(&self, path: &Path) -> io::Result<Arc<dyn Content>> {
        Ok(Arc::new(SimulatedContent(self.0.lock().file(path)?.bytes.clone(), path.to_owned())))
    }

    fn try_lock(&self, path: &Path, lock: Lock) -> io::Result<Option<Guard>> {
        let mut state = self.0.lock();
        state.find(if lock == Lock::Writer { path.parent().unwrap() } else { path })?;
        if lock == Lock::Writer && state.fault(path) == Some(Fault::ReadOnly) {
            return Err(ErrorKind::ReadOnlyFilesystem.into());
        }
        let holders = state.locks.entry(path.into()).or_default();
        *holders = match (lock, *holders) {
            (Lock::Shared, 0..) => *holders + 1,
            (_, 0) => -1,
            _ => return Ok(None),
        };
        Ok(Some(Box::new(Held(self.clone(), path.into()))))
    }

    fn space(&self, path: &Path) -> io::Result<Space> {
        let fault = self.0.lock().fault(path);
        let free_bytes = if fault == Some(Fault::Full) { 0 } else { 1 << 40 };
        Ok(Space { device: 1, free_bytes, writable: fault != Some(Fault::ReadOnly) })
    }

    fn medium(&self) -> Medium {
        Medium::Simulation
    }
}

struct Held(SimulatedDisk, OsString);

impl Drop for Held {
    fn drop(&mut self) {
        self.0.0.lock().locks.entry(self.1.clone()).and_modify(|holders| *holders = (*holders - 1).max(0));
    }
}

struct SimulatedDraft {
    disk: SimulatedDisk,
    file: usize,
    full: bool,
}

impl Write for SimulatedDraft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.full {
            return Err(ErrorKind::StorageFull.into());
        }
        let file = &mut self.disk.0.lock().files[self.file];
        *file = File { bytes: [&file.bytes[..], bytes].concat().into(), synced: false };
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Draft for SimulatedDraft {
    fn sync(&self) -> io::Result<()> {
        let mut state = self.disk.0.lock();
        state.step()?;
        state.files[self.file].synced = true;
        Ok(())
    }
}

struct SimulatedContent(Bytes, PathBuf);

impl Content for SimulatedContent {
    fn size(&self) -> u64 {
        self.0.len() as u64
    }

    fn path(&self) -> Option<&Path> {
        Some(&self.1)
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        read_from(&self.0)(offset, buffer)
    }

    fn read_if_cached(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.read_at(offset, buffer)
    }
}
