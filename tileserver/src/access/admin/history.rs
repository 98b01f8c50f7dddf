//! The past changes that an admin may know of. All of this blocks.

use std::collections::HashMap;

use terra_warehouse::{LogEntry, LoggedScene, Reversible};

use super::Admin;
use crate::reply::Result;

pub struct OwnChange {
    /// For an uploader it has only their own scenes, and no notes, rejects or sizes.
    pub entry: LogEntry,
    pub is_undone: bool,
}

impl Admin {
    /// Newest first. An uploader has only those that touched their projects.
    pub fn changes(&self) -> impl Iterator<Item = Result<OwnChange>> {
        // Whether each change is undone, which the newest undo or redo of it decides.
        let mut undone = HashMap::new();
        let read = move |step: terra_warehouse::Result<(_, LogEntry)>| {
            self.context().check_cancelled()?;
            let (_, entry) = step?;
            if let Some(number) = entry.undoes.or(entry.redoes) {
                undone.entry(number).or_insert(entry.undoes.is_some());
            }
            let is_undone = undone.get(&entry.number) == Some(&true);
            Ok(self.own_part(entry).map(|entry| OwnChange { entry, is_undone }))
        };
        self.context().commit().snapshot.history().map(read).filter_map(Result::transpose)
    }

    fn own_part(&self, mut entry: LogEntry) -> Option<LogEntry> {
        if self.is_operator() {
            return Some(entry);
        }
        let projects = std::mem::take(&mut entry.projects);
        let is_own = |scene: &LoggedScene| self.may_use(projects.get(&scene.layer.theme));
        entry.added.retain(is_own);
        entry.updated.retain(is_own);
        entry.removed.retain(is_own);
        entry.report = terra_warehouse::Report::new(entry.report.action);
        entry.tiles = 0;
        entry.bytes = 0;
        let has_scenes = entry.scenes().next().is_some();
        has_scenes.then_some(entry)
    }

    /// Undo and redo act on the whole warehouse, so an uploader has neither.
    pub fn reversible(&self) -> Result<Reversible> {
        if !self.is_operator() {
            return Ok(Reversible { undo: None, redo: None });
        }
        Ok(self.context().state().warehouse.reversible()?)
    }
}
