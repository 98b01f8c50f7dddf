//! Saying what a file that is beyond repair held, and going on without it.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use terra_grid::{Bounds, Crs, Extent, Layer, Square, TileKey, Transform};

use crate::catalog::squares::{self, Entry};
use crate::catalog::summary;
use crate::catalog::tree::Tree;
use crate::format::file::{FileId, Role};
use crate::format::head::Head;
use crate::format::{from_json, segment};
use crate::mirrors::Mirrors;
use crate::{Committed, LoggedScene, Report, Result, SceneQuery, Warehouse};

#[derive(Debug, Serialize)]
pub struct Loss {
    pub file: String,
    /// What it held, for people.
    pub what: String,
    pub layer: Option<Layer>,
    /// The tiles that no mirror can serve. The rest of their segment is still served.
    pub tiles: Vec<TileKey>,
    pub bounds: Option<Bounds>,
    pub scenes: Vec<LoggedScene>,
    #[serde(skip)]
    square: Option<Square>,
}

pub fn describe(mirrors: &Mirrors, head: &Head, lost: &BTreeSet<FileId>) -> Vec<Loss> {
    let plain = |file: &FileId| {
        let what = match file.role {
            Role::Segment => "tiles that are no longer served, and are kept for undo until gc removes them",
            Role::Attachment => "the gazetteer or a setting",
            Role::Catalog => "a part of the catalog",
            Role::Edits | Role::Commit | Role::Progress | Role::Checkpoint => "a part of the log",
        };
        (
            *file,
            Loss {
                file: file.name(),
                what: what.into(),
                layer: None,
                tiles: Vec::new(),
                bounds: None,
                scenes: Vec::new(),
                square: None,
            },
        )
    };
    let mut losses = lost.iter().map(plain).collect();
    if lost.iter().any(|file| file.role == Role::Segment)
        && let Err(error) = place_segments(mirrors, head, &mut losses)
    {
        tracing::warn!("cannot tell where every lost segment was: {error}");
    }
    losses.into_values().collect()
}

fn place_segments(mirrors: &Mirrors, head: &Head, losses: &mut BTreeMap<FileId, Loss>) -> Result<()> {
    let tree = Tree { nodes: mirrors, root: mirrors.commit(head.commit)?.contents.catalog };
    let themes = summary::themes(tree, &BTreeSet::new())?;
    tree.each(squares::PREFIX, |key, json| {
        let entry: Entry = from_json(key, json)?;
        let file = Role::Segment.file(entry.segment);
        let Some(loss) = losses.get_mut(&file) else { return Ok(()) };
        let ((layer, square), surviving) =
            (squares::parse_key(key)?, segment::surviving_tiles(key, &mirrors.copies(file)));
        loss.tiles =
            entry.tiles.slots().filter(|slot| !surviving.contains_key(slot)).map(|slot| square.tile(slot)).collect();
        loss.what =
            format!("{} tile(s) of {layer} at scale {} in zone {}", loss.tiles.len(), square.scale, square.zone);

        let extent = loss.tiles.iter().map(|tile| tile.extent()).reduce(|a, b| a.union(&b));
        let to_degrees = |extent: Extent| Transform::between(&square.zone.into(), &Crs::wgs84()).ok()?.extent(&extent);
        loss.bounds =
            extent.map(|extent| to_degrees(extent).map_or(square.zone.bounds(), |degrees| Bounds::wrapping(&degrees)));
        if loss.bounds.is_some() {
            let query = SceneQuery {
                themes: vec![layer.theme.clone()],
                vintage: Some(layer.vintage),
                bounds: loss.bounds,
                ..SceneQuery::default()
            };
            loss.scenes =
                query.run(tree, &themes)?.iter().filter(|scene| scene.scale <= square.scale).map(Into::into).collect();
        }
        (loss.layer, loss.square) = (Some(layer), Some(square));
        Ok(())
    })
}

impl Warehouse {
    /// Replaces each damaged segment by its intact tiles. A load or a withdrawal needs every square that it touches
    /// to be readable, so this is what lets the lost tiles be cut again from their scenes.
    pub fn drop_lost_tiles(&self, losses: &[Loss], on_wait: impl FnOnce()) -> Result<Committed> {
        let (change, mut notes) = (self.begin(on_wait)?, Vec::new());
        for loss in losses {
            let (Some(layer), Some(square)) = (&loss.layer, loss.square) else { continue };
            let key = squares::key(layer, square);
            let file = change.base().catalog().get::<Entry>(&key)?.map(|entry| Role::Segment.file(entry.segment));
            // Another change may have replaced the segment since the scrub.
            if let Some(file) = file.filter(|file| file.name() == loss.file) {
                let intact = segment::surviving_tiles(&key, &self.0.mirrors.copies(file));
                change.put_segment(
                    layer,
                    square,
                    intact.into_iter().map(|(slot, tile)| (square.tile(slot), tile)).collect(),
                )?;
                notes.push(format!("dropped {}", loss.what));
            }
        }
        change.commit(Report { action: "drop lost tiles".into(), notes, ..Report::default() })
    }
}
