//! A warehouse on a simulated disk, whose mirrors can be made to fail.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;

use super::fixtures::{SceneSet, contents, load};
use super::simulated_disk::{DiskFailure, SimulatedDisk};
use crate::folder::WarehouseFolder;
use crate::storage::disk::Disk;
use crate::{Committed, MirrorState, Result, Scrubbed, Warehouse};

pub const MIRRORS: [usize; 3] = [1, 2, 3];

pub fn mirror_path(number: usize) -> PathBuf {
    format!("/warehouse/mirror-{number}").into()
}

pub fn witness_path() -> PathBuf {
    "/warehouse/witness".into()
}

/// The mirror that follows this one, going round.
pub fn next_mirror(number: usize) -> usize {
    number % MIRRORS.len() + 1
}

/// Each call that opens the warehouse stands for a new process.
pub struct Machine {
    pub disk: SimulatedDisk,
}

impl Machine {
    /// Each scene is loaded by a change of its own.
    pub fn with_scenes(scenes: impl IntoIterator<Item = u8>) -> Self {
        let machine = Self { disk: SimulatedDisk::new() };
        machine.folder("/warehouse").create(&[]).unwrap();
        for scene in scenes {
            machine.load(scene).unwrap();
        }
        machine
    }

    /// An independent copy.
    pub fn fork(&self) -> Self {
        Self { disk: self.disk.fork() }
    }

    pub fn folder(&self, root: &str) -> WarehouseFolder {
        WarehouseFolder { disk: Arc::new(self.disk.clone()), root: root.into() }
    }

    pub fn open(&self) -> Result<Warehouse> {
        Warehouse::open_folder(self.folder("/warehouse"))
    }

    pub fn empty_backup(&self) -> Warehouse {
        self.folder("/backup").create(&[]).unwrap();
        Warehouse::open_folder(self.folder("/backup")).unwrap()
    }

    /// Replaces a file or a folder by what it was in an earlier fork.
    pub fn restore(&self, path: &Path, copy: &Self) {
        self.disk.restore(path, &copy.disk);
    }

    pub fn files_of_mirror(&self, number: usize) -> BTreeMap<PathBuf, Bytes> {
        let read = |path: PathBuf| (path.clone(), self.disk.open(&path).unwrap().read_all().unwrap());
        self.disk.files_under(&mirror_path(number)).into_iter().map(read).collect()
    }

    pub fn load(&self, scene: u8) -> Result<Committed> {
        load(&self.open()?, scene)
    }

    pub fn scrub(&self) -> Scrubbed {
        self.open().unwrap().scrub(None, |_| ()).unwrap()
    }

    pub fn contents(&self) -> Result<SceneSet> {
        contents(&self.open()?.snapshot())
    }

    pub fn mirror_states(&self) -> Vec<MirrorState> {
        self.open().unwrap().status().unwrap().mirrors.iter().map(|mirror| mirror.state).collect()
    }

    /// Makes these mirrors fail, and the others work.
    pub fn fail(&self, mirrors: impl IntoIterator<Item = usize>, failure: DiskFailure) {
        self.disk.set_failures(mirrors.into_iter().map(|number| (mirror_path(number), failure)).collect());
    }

    pub fn end_failures(&self) {
        self.disk.set_failures(Vec::new());
    }

    /// Checks that each mirror alone holds exactly these scenes.
    pub fn assert_each_mirror_holds(&self, scenes: &SceneSet) {
        for alone in MIRRORS {
            self.fail(MIRRORS.into_iter().filter(|&other| other != alone), DiskFailure::Absent);
            assert_eq!(&self.contents().unwrap(), scenes, "mirror {alone}");
        }
        self.end_failures();
    }
}
