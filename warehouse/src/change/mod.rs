//! A change is staged piece by piece, from any number of threads, and published in one step or not at all.

pub mod checkpoint;
mod rebase;
mod staged;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::Serialize;
use terra_grid::{Layer, Square, ThemeName, TileKey};

use self::checkpoint::Checkpoints;
pub use self::rebase::Overlap;
use self::staged::Staged;
use crate::catalog::squares::{self, Entry};
use crate::format::commit::Commit;
use crate::format::file::Role;
use crate::format::{segment, to_json};
use crate::mirrors::session::Session;
use crate::snapshot::tiles_of;
use crate::{CommitId, Error, MirrorProblem, Report, Result, Scene, SceneId, Snapshot, Theme, Tile, Warehouse};

/// Holds the mirrors' locks. Dropping it publishes nothing.
pub struct Change {
    warehouse: Warehouse,
    base: Arc<Snapshot>,
    session: Session,
    staged: Mutex<Staged>,
    checkpoints: Mutex<Checkpoints>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Committed {
    /// The base's id if there was nothing to record.
    pub id: CommitId,
    /// Added to each mirror.
    pub bytes: u64,
    /// A line for each mirror that is down.
    pub degraded: Vec<String>,
    #[serde(skip)]
    pub mirror_problems: Vec<MirrorProblem>,
}

pub enum Attempt {
    Done(Committed),
    /// The change now has the later commit as its base, and all that it had staged.
    Overtaken(Overlap),
}

impl Change {
    pub(crate) fn new(warehouse: Warehouse, base: Arc<Snapshot>, session: Session) -> Self {
        Self { warehouse, base, session, staged: Mutex::default(), checkpoints: Mutex::default() }
    }

    pub fn base(&self) -> &Arc<Snapshot> {
        &self.base
    }

    /// The mirrors that are down so far, or that have turned out to hold damaged files.
    pub fn mirror_problems(&self) -> Vec<MirrorProblem> {
        self.degraded().into_iter().map(MirrorProblem).collect()
    }

    /// A line for each mirror that is down so far, or that has turned out to hold damaged files.
    pub fn degraded(&self) -> Vec<String> {
        let repaired = self.session.sound().into_iter().filter(|mirror| mirror.repairs() > 0);
        let advice = "had damaged files, which were repaired; run `terra scrub` to check the rest";
        self.session.faults().into_iter().chain(repaired.map(|mirror| mirror.fault(advice))).collect()
    }

    /// A square's tiles as staged in this change, else as in its base.
    pub fn segment_tiles(&self, layer: &Layer, square: Square) -> Result<Vec<(TileKey, Tile)>> {
        let staged = self.staged.lock().squares.get(&(layer.clone(), square)).copied();
        match staged {
            Some(Some(entry)) => tiles_of(square, &self.session.read(Role::Segment.file(entry.segment))?),
            Some(None) => Ok(Vec::new()),
            None => self.base.segment_tiles(layer, square),
        }
    }

    /// Stages a square's whole new content, in any order; none removes the square. The last call for a square wins.
    /// The segment is built on the caller's thread and written in the background.
    pub fn put_segment(&self, layer: &Layer, square: Square, tiles: Vec<(TileKey, Tile)>) -> Result<()> {
        if let Some((stray, _)) = tiles.iter().find(|(key, _)| key.square() != square) {
            return Err(Error::Invalid { text: stray.to_string(), expected: "a tile of the square being stored" });
        }
        let tiles: BTreeMap<_, _> = tiles.into_iter().map(|(key, tile)| (square.slot(key), tile)).collect();
        let mut entry = None;
        if !tiles.is_empty() {
            let file = segment::write(&squares::key(layer, square), &tiles);
            let (bytes, tiles) = (file.len() as u64, tiles.into_keys().collect());
            entry = Some(Entry { segment: self.session.put(Role::Segment, file)?.digest, bytes, tiles });
        }
        let mut staged = self.staged.lock();
        staged.squares.insert((layer.clone(), square), entry);
        staged.overtaken.remove(&(layer.clone(), square));
        staged.unsaved.insert((layer.clone(), square), entry);
        Ok(())
    }

    /// Lists a segment without writing it, for a catalog larger than a test could fill.
    #[cfg(test)]
    pub(crate) fn put_entry(&self, layer: &Layer, square: Square, entry: Entry) {
        self.staged.lock().squares.insert((layer.clone(), square), Some(entry));
    }

    /// This can make a theme private but never public: see [`Self::make_public`].
    pub fn set_theme(&self, theme: Theme) {
        let mut staged = self.staged.lock();
        if theme.private {
            staged.privacy.insert(theme.name.clone(), true);
        }
        staged.kinds.insert(theme.name, theme.kind);
    }

    pub fn make_public(&self, theme: ThemeName) {
        self.staged.lock().privacy.insert(theme, false);
    }

    /// Adds a scene, or replaces the one with its id.
    pub fn put_scene(&self, scene: Scene) {
        self.staged.lock().scenes.insert(scene.id, Some(scene));
    }

    /// A theme with no scenes disappears.
    pub fn remove_scene(&self, id: SceneId) {
        self.staged.lock().scenes.insert(id, None);
    }

    /// Stores a copy of a file under `name`, in place of any before it.
    pub fn attach(&self, name: &str, path: &Path) -> Result<()> {
        let bytes = std::fs::read(path).map_err(Error::io(path))?;
        let size = bytes.len() as u64;
        let digest = self.session.put(Role::Attachment, bytes.into())?.digest;
        let mut staged = self.staged.lock();
        staged.attachments.insert(name.to_owned(), digest);
        staged.attached_bytes += size;
        Ok(())
    }

    /// Stores something small that undo must never take back, such as the list of tokens.
    pub fn attach_setting(&self, name: &str, bytes: Vec<u8>) -> Result<()> {
        let digest = self.session.put(Role::Attachment, bytes.into())?.digest;
        self.staged.lock().settings.insert(name.to_owned(), digest);
        Ok(())
    }

    /// Waits until the segments put so far are durable, and records them with `state` for [`Self::resume`].
    pub fn checkpoint(&self, job: &str, state: Vec<u8>) -> Result<()> {
        let mut checkpoints = self.checkpoints.lock();
        let unsaved = std::mem::take(&mut self.staged.lock().unsaved);
        checkpoints.save(&self.session, &self.base, job, unsaved, state)
    }

    /// Stages the segments of the last checkpoint of `job` on the same catalog, and returns its state.
    pub fn resume(&self, job: &str) -> Result<Option<Vec<u8>>> {
        let Some((squares, state)) = self.checkpoints.lock().restore(&self.session, &self.base, job)? else {
            return Ok(None);
        };
        self.staged.lock().squares.extend(squares);
        Ok(Some(state))
    }

    /// Publishes the change. One that alters nothing is logged only if it has rejects, and undo passes over it.
    pub fn commit(mut self, report: Report) -> Result<Committed> {
        match self.try_commit(&report)? {
            Attempt::Done(committed) => Ok(committed),
            Attempt::Overtaken(_) => Err(Error::Conflict),
        }
    }

    /// As [`Self::commit`], but a change that another writer has overtaken can be mended and tried again.
    pub fn try_commit(&mut self, report: &Report) -> Result<Attempt> {
        if !self.staged.get_mut().overtaken.is_empty() {
            return Err(Error::Conflict);
        }
        let (id, bytes) = loop {
            let Some(commit) = self.prepare(report.clone())? else { break (self.base.id(), 0) };
            if let Some(id) = self.session.publish(&commit)? {
                break (id, commit.log.bytes);
            }
            let overlap = self.rebase()?;
            if !overlap.squares.is_empty() || !overlap.scenes.is_empty() {
                return Ok(Attempt::Overtaken(overlap));
            }
        };
        self.checkpoints.get_mut().discard(&self.session);
        // The change is made whether or not it can be read back now.
        let _ = self.warehouse.show_head_of(&self.session);
        Ok(Attempt::Done(Committed { id, bytes, degraded: self.degraded(), mirror_problems: self.mirror_problems() }))
    }

    /// Writes the catalog's new files, and returns the commit that names them.
    fn prepare(&self, report: Report) -> Result<Option<Commit>> {
        let (staged, parent) = (self.staged.lock(), &self.base.commit);
        let mut commit = parent.child(self.base.id(), report);
        let edits = staged.edits(&self.base, &mut commit.log)?;
        if !edits.is_empty() {
            let mut put = |file| Ok(self.session.put(Role::Catalog, file)?.digest);
            commit.contents.catalog = self.base.catalog().apply(&edits, &mut put)?;
            commit.edits = Some(self.session.put(Role::Edits, to_json(&edits).into())?.digest);
        }
        commit.log.bytes += staged.attached_bytes;
        commit.contents.attachments.extend(staged.attachments.clone());
        commit.settings.extend(staged.settings.clone());
        commit.private_themes.extend(staged.privacy.keys().cloned());
        commit.private_themes.retain(|theme| staged.privacy.get(theme) != Some(&false));

        if commit.contents != parent.contents {
            commit.undo_to = Some(self.base.id());
        } else if (&commit.settings, &commit.private_themes) == (&parent.settings, &parent.private_themes)
            && commit.log.report.rejects.is_empty()
        {
            return Ok(None);
        }
        Ok(Some(commit))
    }
}
