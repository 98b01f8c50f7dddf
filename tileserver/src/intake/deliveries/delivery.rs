//! One delivery, in memory and on disk.
//!
//! | In its folder | Is |
//! |---|---|
//! | `delivery.json` | Whose it is |
//! | `uploads/ID.json` | One file's path and size, and how much of it is safely stored |
//! | `uploads/ID.part` | That file, until it is whole |
//! | `files.upload/` | The whole files, under their own paths. The extension tells the loader that no folder from here up dates them. |
//! | `thumbnails/` | What its dry runs have drawn |

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::{self, File};
use std::io;
use std::ops::Bound;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::file_path::{FilePath, folders_of};
use super::turns::Turns;
use crate::intake::{Caller, Id, records};

pub const RECORD_FILE: &str = "delivery.json";
pub const FILES_FOLDER: &str = "files.upload";
const UPLOADS_FOLDER: &str = "uploads";
const THUMBNAILS_FOLDER: &str = "thumbnails";

#[derive(Serialize, Deserialize)]
pub struct DeliveryRecord {
    pub owner: Caller,
    pub created: Timestamp,
    /// When it was last used.
    pub touched: Timestamp,
    pub latest_job: Option<Id>,
    /// The uploads that the last load rejected.
    pub rejected: BTreeSet<Id>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Upload {
    pub path: FilePath,
    pub bytes: u64,
    /// So many have been synced. A part may be longer, but after a power cut the rest may not be what was sent.
    pub received_bytes: u64,
    /// As the client gave it, to be given back.
    pub metadata: String,
    touched: Timestamp,
    #[serde(skip)]
    pub turns: Turns,
}

impl Upload {
    pub fn new(path: FilePath, bytes: u64, metadata: String) -> Self {
        Self { path, bytes, received_bytes: 0, metadata, touched: Timestamp::now(), turns: Turns::default() }
    }

    pub fn is_whole(&self) -> bool {
        self.received_bytes == self.bytes
    }
}

pub struct Delivery {
    pub id: Id,
    pub folder: PathBuf,
    pub record: DeliveryRecord,
    /// The change that is queued or running. Its files are left as they are meanwhile.
    pub used_by: Option<Id>,
    uploads: HashMap<Id, Upload>,
    by_path: BTreeMap<FilePath, Id>,
    /// The sums over its uploads.
    bytes: u64,
    received_bytes: u64,
}

impl Delivery {
    pub fn create(id: Id, folder: PathBuf, owner: Caller) -> io::Result<Self> {
        let now = Timestamp::now();
        let record = DeliveryRecord { owner, created: now, touched: now, latest_job: None, rejected: BTreeSet::new() };
        let mut delivery = Self::empty(id, folder, record);
        records::create_folder(&delivery.folder.join(UPLOADS_FOLDER))?;
        records::create_folder(&delivery.files_folder())?;
        delivery.save()?;
        Ok(delivery)
    }

    /// Finishes whatever a crash left half done.
    pub fn open(id: Id, folder: PathBuf, record: DeliveryRecord) -> io::Result<Self> {
        let mut delivery = Self::empty(id, folder, record);
        for entry in fs::read_dir(delivery.folder.join(UPLOADS_FOLDER))? {
            let path = entry?.path();
            let Some(id) = records::id_of(&path).filter(|id| path == delivery.record_path(*id)) else { continue };
            let Some(upload) = records::read::<Upload>(&path)? else { continue };
            if delivery.part_path(id).exists() {
                delivery.place_if_whole(id, &upload)?;
            } else if !upload.is_whole() || !delivery.whole_path(&upload).exists() {
                records::remove_file(&path)?;
                continue;
            }
            delivery.count_in(id, upload);
        }
        Ok(delivery)
    }

    fn empty(id: Id, folder: PathBuf, record: DeliveryRecord) -> Self {
        let (uploads, by_path) = Default::default();
        Self { id, folder, record, used_by: None, uploads, by_path, bytes: 0, received_bytes: 0 }
    }

    /// Stores its record, as used just now.
    pub fn save(&mut self) -> io::Result<()> {
        self.record.touched = Timestamp::now();
        records::write(&self.folder.join(RECORD_FILE), &self.record)
    }

    pub fn files_folder(&self) -> PathBuf {
        self.folder.join(FILES_FOLDER)
    }

    pub fn thumbnails_folder(&self) -> PathBuf {
        self.folder.join(THUMBNAILS_FOLDER)
    }

    pub fn part_path(&self, id: Id) -> PathBuf {
        self.folder.join(UPLOADS_FOLDER).join(format!("{id}.part"))
    }

    fn record_path(&self, id: Id) -> PathBuf {
        self.part_path(id).with_extension("json")
    }

    fn whole_path(&self, upload: &Upload) -> PathBuf {
        self.files_folder().join(upload.path.as_str())
    }

    pub fn file_count(&self) -> usize {
        self.uploads.len()
    }

    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    pub fn received_bytes(&self) -> u64 {
        self.received_bytes
    }

    pub fn rejected_count(&self) -> usize {
        self.record.rejected.iter().filter(|id| self.uploads.contains_key(id)).count()
    }

    pub fn upload(&self, id: Id) -> Option<&Upload> {
        self.uploads.get(&id)
    }

    pub fn upload_at(&self, path: &str) -> Option<(Id, &Upload)> {
        self.by_path.get(path).map(|id| (*id, &self.uploads[id]))
    }

    /// In order of path.
    pub fn uploads(&self) -> impl Iterator<Item = (Id, &Upload)> {
        self.by_path.values().map(|id| (*id, &self.uploads[id]))
    }

    /// Whether a file at this path would need a name that is both a file's and a folder's.
    pub fn has_clash_with(&self, path: &FilePath) -> bool {
        let as_folder = format!("{path}/");
        let mut later = self.by_path.range::<str, _>((Bound::Included(as_folder.as_str()), Bound::Unbounded));
        let holds_files = later.next().is_some_and(|(other, _)| other.as_str().starts_with(&as_folder));
        holds_files || folders_of(path.as_str()).any(|folder| self.by_path.contains_key(folder))
    }

    pub fn add(&mut self, id: Id, upload: Upload) -> io::Result<()> {
        File::create(self.part_path(id))?;
        self.store(id, upload)
    }

    /// The part's first `received_bytes` have been synced.
    pub fn advance(&mut self, id: Id, received_bytes: u64) -> io::Result<()> {
        match self.uploads.get(&id) {
            Some(upload) if upload.received_bytes < received_bytes => {
                self.store(id, Upload { received_bytes, touched: Timestamp::now(), ..upload.clone() })
            }
            _ => Ok(()),
        }
    }

    fn store(&mut self, id: Id, upload: Upload) -> io::Result<()> {
        records::write(&self.record_path(id), &upload)?;
        self.place_if_whole(id, &upload)?;
        self.count_out(id);
        self.count_in(id, upload);
        Ok(())
    }

    fn place_if_whole(&self, id: Id, upload: &Upload) -> io::Result<()> {
        if !upload.is_whole() {
            return Ok(());
        }
        let path = self.whole_path(upload);
        path.parent().map_or(Ok(()), records::create_folder)?;
        fs::rename(self.part_path(id), &path)?;
        records::sync_name(&path)
    }

    /// The file goes before its record, so that a crash leaves none that would be loaded without being listed.
    pub fn remove(&mut self, id: Id) -> io::Result<()> {
        let Some(upload) = self.uploads.get(&id) else { return Ok(()) };
        upload.turns.interrupt();
        if upload.is_whole() {
            let path = self.whole_path(upload);
            records::remove_file(&path)?;
            self.remove_empty_folders_above(&path);
        }
        records::remove_file(&self.part_path(id))?;
        records::remove_file(&self.record_path(id))?;
        self.count_out(id);
        Ok(())
    }

    fn remove_empty_folders_above(&self, file: &Path) {
        let top = self.files_folder();
        for folder in file.ancestors().skip(1).take_while(|folder| *folder != top) {
            if fs::remove_dir(folder).is_err() {
                return;
            }
        }
    }

    fn count_in(&mut self, id: Id, upload: Upload) {
        self.bytes += upload.bytes;
        self.received_bytes += upload.received_bytes;
        self.record.touched = self.record.touched.max(upload.touched);
        self.by_path.insert(upload.path.clone(), id);
        self.uploads.insert(id, upload);
    }

    fn count_out(&mut self, id: Id) {
        let Some(upload) = self.uploads.remove(&id) else { return };
        self.bytes -= upload.bytes;
        self.received_bytes -= upload.received_bytes;
        self.by_path.remove(&upload.path);
    }
}
