//! The commands that crash tests run, and a model of what each should do.

use std::time::Duration;

use fastrand::Rng;

use super::fixtures::{SceneSet, contents, layer, load, resumable_load, set_token, token, withdraw};
use super::machine::MIRRORS;
use crate::{Error, Privacy, Rebuild, Result, Snapshot, Warehouse};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WarehouseOperation {
    Load(u8),
    ResumableLoad(u8),
    Withdraw(u8),
    Undo,
    Redo,
    SetPrivacy(Privacy),
    SetToken(u8),
    GcKeepingUndo,
    GcKeepingNothing,
    Scrub,
    Rebuild(usize),
}

/// What a warehouse should hold.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Model {
    pub scenes: SceneSet,
    is_private: bool,
    token: Option<u8>,
    has_had_scenes: bool,
    /// The states that undo can go back to, the next one last.
    earlier: Vec<PastState>,
    /// The same for redo.
    undone: Vec<PastState>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct PastState {
    scenes: SceneSet,
    was_private: bool,
}

/// What a reader is given.
#[derive(Debug, PartialEq)]
pub struct View {
    /// None while the theme is withheld.
    pub scenes: SceneSet,
    is_private: bool,
    token: Option<u8>,
}

impl WarehouseOperation {
    pub fn random(rng: &mut Rng) -> Self {
        let scene = rng.u8(..6);
        match rng.u8(..20) {
            0..=3 => Self::Load(scene),
            4..=5 => Self::ResumableLoad(scene % 2),
            6..=7 => Self::Withdraw(scene),
            8..=10 => Self::Undo,
            11..=12 => Self::Redo,
            13 => Self::SetPrivacy(Privacy::Private),
            14 => Self::SetPrivacy(Privacy::Public),
            15 => Self::SetToken(scene),
            16 => Self::GcKeepingUndo,
            17 => Self::GcKeepingNothing,
            18 => Self::Scrub,
            _ => Self::Rebuild(rng.choice(MIRRORS).unwrap()),
        }
    }

    pub fn run(self, warehouse: &Warehouse) -> Result<()> {
        match self {
            Self::Load(scene) => load(warehouse, scene).map(drop),
            Self::ResumableLoad(scene) => resumable_load(warehouse, scene).map(drop),
            Self::Withdraw(scene) => withdraw(warehouse, scene).map(drop),
            Self::Undo => warehouse.undo(|| ()).map(drop),
            Self::Redo => warehouse.redo(|| ()).map(drop),
            Self::SetPrivacy(privacy) => warehouse.set_privacy(&layer().theme, privacy, || ()).map(drop),
            Self::SetToken(number) => set_token(warehouse, number).map(drop),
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
        let present = PastState { scenes: self.scenes.clone(), was_private: self.is_private };
        match operation {
            WarehouseOperation::Load(scene) | WarehouseOperation::ResumableLoad(scene) => {
                next.has_had_scenes = true;
                if next.scenes.insert(scene) {
                    next.earlier.push(present);
                    next.undone.clear();
                }
            }
            WarehouseOperation::Withdraw(scene) => {
                if next.scenes.remove(&scene) {
                    next.earlier.push(present);
                    next.undone.clear();
                }
            }
            WarehouseOperation::Undo => {
                next.scenes = self.scenes_if_safe(next.earlier.pop()?)?;
                next.undone.push(present);
            }
            WarehouseOperation::Redo => {
                next.scenes = self.scenes_if_safe(next.undone.pop()?)?;
                next.earlier.push(present);
            }
            WarehouseOperation::SetPrivacy(_) if !self.has_had_scenes => return None,
            WarehouseOperation::SetPrivacy(privacy) => next.is_private = privacy == Privacy::Private,
            WarehouseOperation::SetToken(number) => next.token = Some(number),
            WarehouseOperation::GcKeepingNothing => {
                next.earlier.clear();
                next.undone.clear();
            }
            WarehouseOperation::GcKeepingUndo | WarehouseOperation::Scrub | WarehouseOperation::Rebuild(_) => {}
        }
        Some(next)
    }

    /// `None` if going to `target` would publish a scene that was private.
    fn scenes_if_safe(&self, target: PastState) -> Option<SceneSet> {
        let would_publish = target.was_private && !self.is_private && !target.scenes.is_subset(&self.scenes);
        (!would_publish).then_some(target.scenes)
    }

    pub fn view(&self) -> View {
        View { scenes: self.scenes.clone(), is_private: self.is_private, token: self.token }
    }
}

impl View {
    pub fn of(snapshot: &Snapshot) -> Result<Self> {
        let scenes = match contents(snapshot) {
            Err(Error::Withheld { .. }) => SceneSet::new(),
            scenes => scenes?,
        };
        Ok(Self { scenes, is_private: snapshot.is_private(&layer().theme), token: token(snapshot)? })
    }

    /// Whether it has no withdrawn scene, no revoked token, and nothing public that is private.
    pub fn shows_no_more_than(&self, model: &Model) -> bool {
        self.scenes.is_subset(&model.scenes) && self.token == model.token && (self.is_private || !model.is_private)
    }
}
