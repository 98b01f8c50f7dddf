//! How far scrubbing has got: what each mirror remembers of it, and what a running pass reports.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::calls::FILE_TIMEOUT;
use super::mirror::Mirror;
use crate::format::{FORMAT, to_json};
use crate::storage::Store;
use crate::storage::directory::SCRUB_FILE;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct ScrubProgress {
    /// Files, counted once however many mirrors hold them.
    pub checked: u64,
    pub total: u64,
    /// Read from all mirrors together.
    pub bytes: u64,
    /// Copies that its process has rewritten since the pass before, whether the pass or a read found them bad.
    pub repaired: u64,
}

/// A small file in each mirror. Losing it only brings the next scrub forward.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ScrubRecord {
    format: u64,
    /// When the last whole pass ended.
    pub finished: Option<Timestamp>,
    /// What that pass did.
    #[serde(default)]
    pub progress: ScrubProgress,
    /// Bad copies that the last pass had to leave on this mirror, and that the damage log does not list.
    pub unrepaired: usize,
    /// The last file that an unfinished pass checked.
    pub cursor: Option<String>,
}

impl ScrubRecord {
    /// A missing or damaged file reads as that of a mirror that was never scrubbed.
    pub fn read(store: &dyn Store) -> Self {
        let Ok(json) = store.open(SCRUB_FILE).and_then(|file| file.read_all()) else { return Self::default() };
        serde_json::from_slice(&json).unwrap_or_default()
    }

    pub fn update(mirror: &Arc<Mirror>, edit: impl FnOnce(&mut Self) + Send + 'static) {
        // A mirror that cannot keep its record is only scrubbed again sooner.
        let _ = mirror.call(FILE_TIMEOUT, |store| {
            let mut record = Self::read(store);
            edit(&mut record);
            record.format = FORMAT;
            store.put(SCRUB_FILE, &to_json(&record).into())
        });
    }
}
