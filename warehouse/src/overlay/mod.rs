//! How vector overlays are kept. The warehouse never looks inside one.
//!
//! An overlay's file is an attachment, and what its importer remembers is an entry of the catalog, so both follow undo.
//! Who may see it is kept beside the private themes: undo leaves that alone, and the witness enforces it.

pub mod access;
pub mod name;

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;

use self::access::OverlayAccess;
use self::name::OverlayName;
use crate::format::commit::Commit;
use crate::{Attachment, Digest, Error, Result, Snapshot};

/// Of the attachment's name, and of the catalog's key.
const PREFIX: &str = "overlay/";

/// The hash of each overlay's file.
pub type OverlayFiles = BTreeMap<OverlayName, Digest>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredOverlay {
    pub name: OverlayName,
    /// The hash of its file.
    pub id: Digest,
    pub access: OverlayAccess,
}

/// The name of an overlay's attachment, and the key of its record.
pub(crate) fn key(name: &OverlayName) -> String {
    format!("{PREFIX}{name}")
}

impl Commit {
    pub(crate) fn overlay_files(&self) -> OverlayFiles {
        let named = |(key, &digest): (&String, &Digest)| Some((key.strip_prefix(PREFIX)?.parse().ok()?, digest));
        self.contents.attachments.iter().filter_map(named).collect()
    }
}

impl Snapshot {
    /// In order of name, the private ones too. It reads nothing.
    pub fn overlays(&self) -> Vec<StoredOverlay> {
        self.commit.overlay_files().keys().filter_map(|name| self.overlay(name)).collect()
    }

    /// It reads nothing.
    pub fn overlay(&self, name: &OverlayName) -> Option<StoredOverlay> {
        let id = self.attachment_id(&key(name))?;
        Some(StoredOverlay { name: name.clone(), id, access: self.overlay_access(name) })
    }

    /// Also for an overlay that has been removed, or never imported.
    pub fn overlay_access(&self, name: &OverlayName) -> OverlayAccess {
        let own = self.commit.overlay_access.of(name);
        match self.doubt() {
            Some(doubt) => doubt.overlay_access(name, own),
            None => own,
        }
    }

    /// Whether later changes, which are out of reach, have or may have replaced or removed it.
    pub fn is_overlay_withheld(&self, name: &OverlayName) -> bool {
        let Some(id) = self.attachment_id(&key(name)) else { return false };
        self.doubt().is_some_and(|doubt| doubt.withholds_overlay(name, id))
    }

    /// The first call for each overlay reads the whole file, to check it.
    pub fn overlay_file(&self, name: &OverlayName) -> Result<Option<Attachment>> {
        if self.is_overlay_withheld(name) {
            return Err(Error::Withheld { what: format!("the overlay {name}") });
        }
        self.attachment(&key(name))
    }

    /// What was given to [`crate::Change::put_overlay`] with its file. The overlay must exist.
    pub fn overlay_record<T: DeserializeOwned>(&self, name: &OverlayName) -> Result<T> {
        let key = key(name);
        self.catalog().get(&key)?.ok_or_else(|| Error::malformed(&key, "the catalog lacks it"))
    }
}
