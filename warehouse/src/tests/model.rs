//! The commands that crash tests run, and a model of what each should do.

use std::time::Duration;

use super::fixtures::{SceneSet, load, resumable_load, withdraw};
use crate::{Rebuild, Result, Warehouse};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WarehouseOperation {
    Load(u8),
    ResumableLoad(u8),
    Withdraw(u8),
    Undo,
    GcKeepingUndo,
    GcKeepingNothing,
    Scrub,
    Rebuild(usize),
}

/// What a warehouse should hold.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Model {
    pub scenes: SceneSet,
    /// The states that undo can go back to, oldest first.
    pub earlier: Vec<SceneSet>,
}

impl WarehouseOperation {
    pub fn run(self, warehouse: &Warehouse) -> Result<()> {
        match self {
            Self::Load(scene) => load(warehouse, scene).map(drop),
            Self::ResumableLoad(scene) => resumable_load(warehouse, scene).map(drop),
            Self::Withdraw(scene) => withdraw(warehouse, scene).map(drop),
            Self::Undo => warehouse.undo(|| ()).map(drop),
            Self::GcKeepingUndo => warehouse.gc(Duration::from_secs(3600), || ()).map(drop),
            Self::GcKeepingNothing => warehouse.gc(Duration::ZERO, || ()).map(drop),
            Self::Scrub => warehouse.scrub(None, |_| ()).map(drop),
            Self::Rebuild(mirror) => warehouse.rebuild(&Rebuild { mirror, ..Rebuild::default() }, || ()).map(drop),
        }
    }
}

impl Model {
    /// `None` if the operation should be refused.
    pub fn after(&self, operation: WarehouseOperation) -> Option<Self> {
        let mut next = self.clone();
        match operation {
            WarehouseOperation::Load(scene) | WarehouseOperation::ResumableLoad(scene) => {
                if next.scenes.insert(scene) {
                    next.earlier.push(self.scenes.clone());
                }
            }
            WarehouseOperation::Withdraw(scene) => {
                if next.scenes.remove(&scene) {
                    next.earlier.push(self.scenes.clone());
                }
            }
            WarehouseOperation::Undo => next.scenes = next.earlier.pop()?,
            WarehouseOperation::GcKeepingNothing => next.earlier.clear(),
            WarehouseOperation::GcKeepingUndo | WarehouseOperation::Scrub | WarehouseOperation::Rebuild(_) => {}
        }
        Some(next)
    }
}
