//! The damage that any process has met or repaired, kept where every other process reads it.
//!
//! It is a file in the warehouse's own folder, or an object in its bucket. A process that cannot write there keeps its
//! findings in memory. Losing them costs nothing that a scrub does not find again.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use jiff::Timestamp;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::folder::WarehouseFolder;
use crate::format::file::FileId;
use crate::format::to_json;
use crate::storage::directory::write_whole;
use crate::storage::{Guard, Store};

pub const DAMAGE_FILE: &str = "damage.json";
/// The whole record is written at each finding. A scrub counts any more in the mirror's own record.
const MAX_LISTED_FILES: usize = 1000;
/// Another process holds the lock for one small write. One that was paused just then must not stop all repairs.
const MAX_LOCK_WAIT: Duration = Duration::from_secs(1);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DamageRecord {
    /// By path within a mirror.
    bad_files: BTreeMap<String, BadFile>,
    /// By mirror number.
    repairs: BTreeMap<usize, Repairs>,
    /// When damage was last met that was not known before.
    pub last_found: Option<Timestamp>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct BadFile {
    /// The numbers of the mirrors whose copy is damaged or missing.
    mirrors: BTreeSet<usize>,
    /// Whether no good copy could be found or made.
    is_lost: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Repairs {
    pub files: u64,
    pub last: Option<Timestamp>,
}

/// What a check found of one mirror's copy of a file.
#[derive(Clone, Copy, PartialEq)]
pub enum CopyState {
    Good,
    Repaired,
    /// Bad, and it could not be rewritten.
    Unrepaired,
    /// Bad, and there is nothing to rewrite it from.
    Lost,
}

impl DamageRecord {
    pub fn note(&mut self, file: FileId, mirror: usize, state: CopyState) {
        match state {
            CopyState::Good => self.note_good(file, mirror),
            CopyState::Repaired => {
                self.note_good(file, mirror);
                self.count_repair(mirror);
            }
            CopyState::Unrepaired | CopyState::Lost => self.note_bad(file, mirror, state == CopyState::Lost),
        }
    }

    fn note_good(&mut self, file: FileId, mirror: usize) {
        let name = file.name();
        let Some(bad) = self.bad_files.get_mut(&name) else { return };
        bad.is_lost = false;
        bad.mirrors.remove(&mirror);
        if bad.mirrors.is_empty() {
            self.bad_files.remove(&name);
        }
    }

    fn note_bad(&mut self, file: FileId, mirror: usize, is_lost: bool) {
        if self.is_full() && !self.bad_files.contains_key(&file.name()) {
            return;
        }
        let bad = self.bad_files.entry(file.name()).or_default();
        bad.is_lost = is_lost;
        if bad.mirrors.insert(mirror) {
            self.last_found = Some(Timestamp::now());
        }
    }

    pub fn count_repair(&mut self, mirror: usize) {
        self.last_found = Some(Timestamp::now());
        let repairs = self.repairs.entry(mirror).or_default();
        repairs.files += 1;
        repairs.last = self.last_found;
    }

    /// Forgets the damage to every file but these.
    pub fn keep_only(&mut self, needed: &BTreeSet<FileId>) {
        self.bad_files.retain(|name, _| FileId::from_name(name).is_some_and(|file| needed.contains(&file)));
    }

    pub fn is_full(&self) -> bool {
        self.bad_files.len() >= MAX_LISTED_FILES
    }

    /// The files that are bad on any mirror.
    pub fn bad_files(&self) -> BTreeSet<FileId> {
        self.files_where(|_| true)
    }

    pub fn bad_files_on(&self, mirror: usize) -> BTreeSet<FileId> {
        self.files_where(|bad| bad.mirrors.contains(&mirror))
    }

    pub fn lost_files(&self) -> BTreeSet<FileId> {
        self.files_where(|bad| bad.is_lost)
    }

    fn files_where(&self, test: impl Fn(&BadFile) -> bool) -> BTreeSet<FileId> {
        self.bad_files.iter().filter(|(_, bad)| test(bad)).filter_map(|(name, _)| FileId::from_name(name)).collect()
    }

    pub fn repairs_on(&self, mirror: usize) -> Repairs {
        self.repairs.get(&mirror).copied().unwrap_or_default()
    }
}

pub enum DamagePlace {
    Folder(WarehouseFolder),
    Bucket(Arc<dyn Store>),
}

impl DamagePlace {
    /// Empty if there is none.
    fn read(&self) -> Bytes {
        let file = match self {
            Self::Folder(folder) => folder.disk.open(&folder.root.join(DAMAGE_FILE)),
            Self::Bucket(store) => store.open(DAMAGE_FILE),
        };
        file.and_then(|file| file.read_all()).unwrap_or_default()
    }

    fn write(&self, json: Bytes) -> io::Result<()> {
        match self {
            Self::Folder(folder) => write_whole(&*folder.disk, &folder.root.join(DAMAGE_FILE), &json).map(drop),
            Self::Bucket(store) => store.put(DAMAGE_FILE, &json),
        }
    }

    fn lock(&self) -> Option<Guard> {
        let Self::Folder(folder) = self else { return None };
        folder.lock_within(MAX_LOCK_WAIT).ok()?
    }
}

pub struct DamageLog {
    place: DamagePlace,
    /// Held for the whole of an update.
    updating: Mutex<()>,
    unsaved: Mutex<Option<Unsaved>>,
}

/// A record that could not be written. It stands until another process writes one.
struct Unsaved {
    record: DamageRecord,
    stored: Bytes,
}

impl DamageLog {
    pub fn new(place: DamagePlace) -> Self {
        Self { place, updating: Mutex::default(), unsaved: Mutex::default() }
    }

    pub fn read(&self) -> DamageRecord {
        self.decode(&self.place.read())
    }

    /// The record as other processes see it.
    pub fn read_stored(&self) -> DamageRecord {
        serde_json::from_slice(&self.place.read()).unwrap_or_default()
    }

    fn decode(&self, stored: &Bytes) -> DamageRecord {
        match &*self.unsaved.lock() {
            Some(unsaved) if unsaved.stored == *stored => unsaved.record.clone(),
            _ => serde_json::from_slice(stored).unwrap_or_default(),
        }
    }

    pub fn update(&self, edit: impl FnOnce(&mut DamageRecord)) {
        let _updating = self.updating.lock();
        let _lock = self.place.lock();
        let stored = self.place.read();
        let before = self.decode(&stored);
        let mut record = before.clone();
        edit(&mut record);
        if record != before {
            let written = self.place.write(to_json(&record).into());
            *self.unsaved.lock() = written.is_err().then_some(Unsaved { record, stored });
        }
    }
}
