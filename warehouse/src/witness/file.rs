//! The witness's file in the warehouse's own folder. Only a process that holds the mirrors' locks writes it.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use bytes::Bytes;
use parking_lot::Mutex;

use crate::Result;
use crate::folder::WarehouseFolder;
use crate::format::sealed;
use crate::format::witness::Witness;
use crate::storage::directory::{make_reserve, write_whole_using_reserve};

pub const WITNESS_FILE: &str = "witness";
/// A file that is given up when the disk is too full for a new witness, so that the other mirrors can take changes.
pub const WITNESS_RESERVE_FILE: &str = "witness.reserve";
/// Room for the longest list of commits and a few hundred tokens.
const RESERVE_BYTES: usize = 256 << 10;

pub struct WitnessFile {
    folder: WarehouseFolder,
    last_read: Mutex<LastRead>,
}

#[derive(Default)]
struct LastRead {
    /// Empty if the file could not be read.
    bytes: Bytes,
    is_intact: bool,
    /// The last intact one, so that a running server outlasts the loss of the file.
    witness: Option<Arc<Witness>>,
}

impl WitnessFile {
    pub fn new(folder: WarehouseFolder) -> Self {
        Self { folder, last_read: Mutex::default() }
    }

    pub fn path(&self) -> PathBuf {
        self.folder.root.join(WITNESS_FILE)
    }

    /// It gives the same `Arc` for as long as the file stays the same.
    pub fn read(&self) -> Result<Option<Arc<Witness>>> {
        let path = self.path();
        let mut last_read = self.last_read.lock();
        let bytes = self.folder.disk.open(&path).and_then(|file| file.read_all()).unwrap_or_default();
        if bytes != last_read.bytes {
            let witness: Option<Witness> = sealed::decode(&path.display().to_string(), &bytes)?;
            last_read.bytes = bytes;
            last_read.is_intact = witness.is_some();
            if let Some(witness) = witness {
                last_read.witness = Some(Arc::new(witness));
            }
        }
        Ok(last_read.witness.clone())
    }

    /// Whether the file was there, and whole, when it was last read.
    pub fn was_intact(&self) -> bool {
        self.last_read.lock().is_intact
    }

    pub fn is_writable(&self) -> bool {
        self.folder.disk.space(&self.folder.root).is_ok_and(|space| space.writable)
    }

    pub fn store(&self, witness: &Witness) -> io::Result<()> {
        let disk = &*self.folder.disk;
        let reserve = self.folder.root.join(WITNESS_RESERVE_FILE);
        make_reserve(disk, &reserve, RESERVE_BYTES);
        write_whole_using_reserve(disk, &self.path(), &sealed::encode(witness), &reserve)?;
        // Guards against a power cut that brings the old witness back after the change was acknowledged.
        disk.sync_folder(&self.folder.root)
    }
}
