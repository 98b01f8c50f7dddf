//! What a mirror remembers of its scrubbing. Losing it only brings the next scrub forward.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::mirror::Mirror;
use super::repair::FILE_PATIENCE;
use crate::format::{FORMAT, to_json};
use crate::storage::Store;

const NOTE: &str = "scrub.json";

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Note {
    format: u64,
    pub finished: Option<Timestamp>,
    /// Bad copies that the last pass had to leave on this mirror.
    pub unrepaired: usize,
    /// The last file that an unfinished pass checked.
    pub cursor: Option<String>,
}

impl Note {
    pub fn read(store: &dyn Store) -> Self {
        let json = store.open(NOTE).and_then(|file| file.read_all());
        json.ok().and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default()
    }

    pub fn update(mirror: &Arc<Mirror>, edit: impl FnOnce(&mut Self) + Send + 'static) {
        // A mirror that cannot keep its note is only scrubbed again sooner.
        let _ = mirror.call(FILE_PATIENCE, |store| {
            let mut note = Self::read(store);
            edit(&mut note);
            store.put(NOTE, &to_json(&Self { format: FORMAT, ..note }).into())
        });
    }
}
