//! Staging overlays.

use std::path::Path;

use super::Change;
use crate::{Opaque, OverlayAccess, OverlayName, Result, overlay};

impl Change {
    /// Stores a copy of an overlay's file, in place of any before it. Who may see it stays as it was.
    pub fn put_overlay(&self, name: &OverlayName, path: &Path, record: Opaque) -> Result<()> {
        self.attach(&overlay::key(name), path)?;
        self.staged.lock().overlay_records.insert(name.clone(), Some(record));
        Ok(())
    }

    /// A private overlay's name stays private, for an undo or a later import.
    pub fn remove_overlay(&self, name: &OverlayName) {
        self.staged.lock().overlay_records.insert(name.clone(), None);
    }

    pub fn set_overlay_access(&self, name: &OverlayName, access: OverlayAccess) {
        self.staged.lock().overlay_access.insert(name.clone(), access);
    }
}
