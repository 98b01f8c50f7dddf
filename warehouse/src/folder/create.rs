//! Making a warehouse in a folder. The manifest is written last, so an interrupted attempt is simply made again.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::manifest::{MANIFEST_FILE, Manifest};
use super::{CONSOLE_FOLDER, LEDGER_FOLDER, REVOCATIONS_FOLDER, WarehouseFolder};
use crate::format::head::Head;
use crate::format::witness::Witness;
use crate::mirrors::MIRROR_COUNT;
use crate::mirrors::calls::{Calls, LONG_TIMEOUT};
use crate::mirrors::damage_log::DAMAGE_FILE;
use crate::storage::directory::create_folders;
use crate::witness::file::{WITNESS_FILE, WITNESS_RESERVE_FILE, WitnessFile};
use crate::{Error, FolderUse, Result};

/// What a warehouse's folder holds apart from mirrors.
const OWN_FILES: [&str; 7] =
    [MANIFEST_FILE, WITNESS_FILE, WITNESS_RESERVE_FILE, DAMAGE_FILE, LEDGER_FOLDER, CONSOLE_FOLDER, REVOCATIONS_FOLDER];

impl WarehouseFolder {
    /// The first mirrors go at `named`, and the rest inside the folder. Mirrors that are in use are attached as they
    /// are.
    pub fn create(&self, named: &[PathBuf]) -> Result<()> {
        if let Some(extra) = named.get(MIRROR_COUNT) {
            return Err(Error::invalid(extra.display(), "needed: a warehouse has three mirrors"));
        }
        let mut manifest = Manifest::with_inner_mirrors();
        for (number, path) in (1..).zip(named) {
            self.place_mirror(&mut manifest, number, path)?;
        }
        self.require_separate_mirrors(&manifest)?;
        // Checked before the folder is made, so that a refusal leaves nothing behind, and again under the lock.
        self.require_unused(&manifest)?;
        create_folders(&*self.disk, &self.root).map_err(Error::io(&self.root))?;
        let _lock = self.lock_within(Duration::MAX)?;
        self.require_unused(&manifest)?;

        if let Some(id) = self.id_in_use(&manifest.mirrors)? {
            manifest.id = id;
            return self.store_manifest(&manifest);
        }
        if self.disk.size(&self.manifest_path()).is_ok() && named.is_empty() {
            return Err(Error::DamagedManifest { path: self.manifest_path() });
        }
        self.write_first_heads(&manifest)?;
        WitnessFile::new(self.clone()).store(&Witness::first(manifest.id)).map_err(Error::io(&self.root))?;
        self.store_manifest(&manifest)
    }

    /// Fails if there is a warehouse here already, or if its folder or a mirror's holds other things.
    fn require_unused(&self, manifest: &Manifest) -> Result<()> {
        if self.stored_manifest()?.is_some() {
            return Err(Error::AlreadyExists { location: self.root.display().to_string() });
        }
        let is_ours = |name: &Path| {
            OWN_FILES.map(Path::new).contains(&name) || manifest.mirrors.iter().any(|path| path.starts_with(name))
        };
        self.require_vacant(&self.root, FolderUse::NewWarehouse, is_ours)?;
        for number in 1..=MIRROR_COUNT {
            self.require_blank_or_mirror(manifest, number, FolderUse::NewMirror)?;
        }
        Ok(())
    }

    fn write_first_heads(&self, manifest: &Manifest) -> Result<()> {
        let mirrors = self.mirrors(manifest);
        let head = Head::first(manifest.id).encode();
        let calls = Calls::on_each(&mirrors, move |store| {
            store.prepare()?;
            store.swap_head(store.read_head()?.as_ref(), head.clone())
        });
        for (mirror, result) in mirrors.iter().zip(calls.gather(LONG_TIMEOUT)) {
            result.map_err(Error::io(&mirror.path))?;
        }
        Ok(())
    }
}
