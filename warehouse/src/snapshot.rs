//! The warehouse as of one commit. Absent is `Ok(None)`; what exists but cannot be read intact is an error.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use parking_lot::Mutex;
use terra_grid::{Layer, Scale, Square, ThemeName, TileKey, Zone};

use crate::catalog::squares::{self, Entry};
use crate::catalog::tree::{self, Tree};
use crate::catalog::{scenes, summary};
use crate::format::commit::Commit;
use crate::format::file::Role;
use crate::format::{from_json, segment};
use crate::mirrors::Mirrors;
use crate::mirrors::calls::Calls;
use crate::storage::Guard;
use crate::{
    CommitId, Digest, Error, Result, Scene, SceneId, SceneQuery, SceneSummary, ThemeSummary, Tile, TileId, TileSet,
    ZoneSummary,
};

/// Its calls block. While it lives, gc spares what it needs.
pub struct Snapshot {
    id: CommitId,
    pub(crate) commit: Commit,
    themes: Vec<ThemeSummary>,
    mirrors: Arc<Mirrors>,
    checked_attachments: Mutex<HashMap<Digest, PathBuf>>,
    _pins: Vec<Guard>,
}

/// A local file that was checked against its hash and will never change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attachment {
    pub id: Digest,
    pub path: PathBuf,
}

impl Snapshot {
    pub(crate) fn open(mirrors: &Arc<Mirrors>, id: CommitId, patience: Duration) -> Result<Arc<Self>> {
        let pins = id.file().map(|file| Calls::on_each(&mirrors.responsive(), move |store| store.pin(&file.name())));
        let pins = pins.into_iter().flat_map(|pins| pins.gather(patience)).flatten().flatten().collect();
        let commit = mirrors.commit(id)?;
        let themes =
            summary::themes(Tree { nodes: &**mirrors, root: commit.contents.catalog }, &commit.private_themes)?;
        Ok(Arc::new(Self {
            id,
            commit,
            themes,
            mirrors: mirrors.clone(),
            checked_attachments: Mutex::default(),
            _pins: pins,
        }))
    }

    pub(crate) fn catalog(&self) -> Tree<'_> {
        Tree { nodes: &*self.mirrors, root: self.commit.contents.catalog }
    }

    pub fn id(&self) -> CommitId {
        self.id
    }

    pub fn number(&self) -> u64 {
        self.id.number
    }

    /// In order of name.
    pub fn themes(&self) -> &[ThemeSummary] {
        &self.themes
    }

    pub fn theme(&self, name: &ThemeName) -> Option<&ThemeSummary> {
        self.themes.binary_search_by(|summary| summary.theme.name.cmp(name)).ok().map(|index| &self.themes[index])
    }

    /// The zones in which a layer has scenes. None, if there is no such layer.
    pub fn zones(&self, layer: &Layer) -> &[ZoneSummary] {
        let vintages = self.theme(&layer.theme).map_or(&[][..], |theme| &theme.vintages);
        vintages.iter().find(|summary| summary.vintage == layer.vintage).map_or(&[], |summary| &summary.zones)
    }

    /// The tile, checked against its hash, from the first mirror that has it intact.
    pub fn tile(&self, layer: &Layer, key: TileKey) -> Result<Option<Tile>> {
        let square_key = squares::key(layer, key.square());
        let id = self.catalog().get(&square_key)?.and_then(|entry| tile_in(&entry, key));
        id.map(|id| self.mirrors.tile(&square_key, id)).transpose()
    }

    /// As [`Self::tile`], but `None` instead of ever waiting for a disk.
    pub fn tile_if_ready(&self, layer: &Layer, key: TileKey) -> Option<Result<Option<Tile>>> {
        let square_key = squares::key(layer, key.square());
        let load = |digest| self.mirrors.cached_node(digest).ok_or(());
        let entry = tree::find(self.commit.contents.catalog, &square_key, load, |json| from_json(&square_key, json));
        match entry.ok()?.transpose().map(|entry| entry.and_then(|entry| tile_in(&entry, key))) {
            Ok(Some(id)) => self.mirrors.tile_if_ready(&square_key, id).map(|tile| Ok(Some(tile))),
            absent_or_broken => Some(absent_or_broken.map(|_| None)),
        }
    }

    /// Reads the catalog but no segment.
    pub fn tile_id(&self, layer: &Layer, key: TileKey) -> Result<Option<TileId>> {
        Ok(self.catalog().get(&squares::key(layer, key.square()))?.and_then(|entry| tile_in(&entry, key)))
    }

    /// Every tile of a square.
    pub fn segment_tiles(&self, layer: &Layer, square: Square) -> Result<Vec<(TileKey, Tile)>> {
        let Some(entry) = self.catalog().get::<Entry>(&squares::key(layer, square))? else { return Ok(Vec::new()) };
        tiles_of(square, &self.mirrors.read(Role::Segment.file(entry.segment))?)
    }

    /// Which tiles exist at one level of a pyramid.
    pub fn squares(&self, layer: &Layer, scale: Scale, zone: Zone) -> Result<Vec<(Square, TileSet)>> {
        squares::list(self.catalog(), layer, scale, zone)
    }

    pub fn scene(&self, id: SceneId) -> Result<Option<Scene>> {
        self.catalog().get(&scenes::record_key(id))
    }

    pub fn scenes(&self, query: &SceneQuery) -> Result<Vec<Scene>> {
        query.run(self.catalog(), &self.themes)
    }

    /// As [`Self::scenes`], but read a page at a time for as long as the caller goes on.
    pub fn scan(&self, mut query: SceneQuery) -> impl Iterator<Item = Result<Scene>> {
        let (mut page, mut next_length) = (Vec::new().into_iter(), Some(16));
        std::iter::from_fn(move || {
            if page.len() == 0 {
                query.limit = Some(next_length.take()?);
                page = match self.scenes(&query) {
                    Ok(scenes) => scenes.into_iter(),
                    Err(error) => return Some(Err(error)),
                };
                query.after = page.as_slice().last().map(|scene| scene.id);
                next_length = query.limit.filter(|length| page.len() == *length).map(|length| (length * 8).min(8192));
            }
            page.next().map(Ok)
        })
    }

    /// The main facts about all of a layer's scenes, for a tenth of the cost of their records.
    pub fn scene_summaries(&self, layer: &Layer) -> Result<Vec<(SceneId, SceneSummary)>> {
        scenes::shares(self.catalog(), layer)
    }

    pub fn shares(&self, layer: &Layer) -> Result<Vec<(SceneId, SceneSummary)>> {
        self.scene_summaries(layer)
    }

    /// Those of all of a layer's scenes, without reading their records.
    pub fn footprints(&self, layer: &Layer) -> Result<Vec<geo::MultiPolygon>> {
        scenes::footprints(self.catalog(), layer)
    }

    pub fn scenes_at_path(&self, path: &Path) -> Result<Vec<Scene>> {
        scenes::indexed(self.catalog(), &scenes::path_prefix(path))
    }

    pub fn scenes_with_hash(&self, hash: &str) -> Result<Vec<Scene>> {
        scenes::indexed(self.catalog(), &scenes::content_prefix(hash))
    }

    /// Tells whether an attachment has changed, with no I/O.
    pub fn attachment_id(&self, name: &str) -> Option<Digest> {
        self.commit.contents.attachments.get(name).copied()
    }

    /// The first call for each attachment reads the whole file, to check it.
    pub fn attachment(&self, name: &str) -> Result<Option<Attachment>> {
        let Some(id) = self.attachment_id(name) else { return Ok(None) };
        let mut checked = self.checked_attachments.lock();
        let path = match checked.get(&id).filter(|path| path.exists()) {
            Some(path) => path.clone(),
            None => self.mirrors.checked_path(Role::Attachment.file(id))?,
        };
        checked.insert(id, path.clone());
        Ok(Some(Attachment { id, path }))
    }

    /// What [`crate::Change::attach_setting`] stored.
    pub fn setting(&self, name: &str) -> Result<Option<Bytes>> {
        self.commit.settings.get(name).map(|&digest| self.mirrors.read(Role::Attachment.file(digest))).transpose()
    }
}

fn tile_in(entry: &Entry, key: TileKey) -> Option<TileId> {
    let slot = key.square().slot(key);
    entry.tiles.contains(slot).then_some(TileId { segment: entry.segment, slot })
}

pub(crate) fn tiles_of(square: Square, file: &[u8]) -> Result<Vec<(TileKey, Tile)>> {
    let tiles =
        segment::read_tiles(file).map_err(|cause| Error::malformed(format!("segment {}", Digest::of(file)), cause))?;
    Ok(tiles.into_iter().map(|(slot, tile)| (square.tile(slot), tile)).collect())
}
