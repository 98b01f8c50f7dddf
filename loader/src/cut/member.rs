//! A scene as the cutter sees it: what the change does with it, and where it lies in one zone.

use std::sync::{Arc, OnceLock};

use geo::{MultiPolygon, Polygon};
use terra_grid::{Extent, Kind, Scale, Zone};
use terra_warehouse::{Scene, SceneId};

use super::node::{Node, SEGMENT_LEVELS};
use super::release::Finished;
use crate::recipe::Record;
use crate::shard::{Area, Share};
use crate::source::{Pages, Source};
use crate::{Error, footprint};

/// Room round a footprint for the bilinear kernel on a long pixel, a collar's slack and hillshade's neighbours.
const MARGIN_PIXELS: f64 = 8.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Added,
    Kept,
    Withdrawn,
    ReplacedBy(SceneId),
    /// It was to be added, and some of it may have been staged.
    Failed,
}

impl Role {
    pub fn is_active(self) -> bool {
        matches!(self, Self::Added | Self::Kept)
    }
}

#[derive(Clone)]
pub struct Entry {
    pub scene: Arc<Scene>,
    pub kind: Kind,
    pub record: Arc<Record>,
    pub role: Role,
    /// The tiles that it touches are to be redrawn.
    pub stirs: bool,
    /// What the survey has decoded already.
    pub source: Option<Arc<Source>>,
    /// Limits what it stirs to one shard's area.
    pub share: Option<Arc<Share>>,
    /// Shards may have stored some of it, and of the version that it replaces, so even its empty tiles are news.
    pub is_thorough: bool,
    /// Its file is known to be in wide strips.
    pub is_in_strips: bool,
}

impl Entry {
    pub fn new(scene: Scene, kind: Kind, role: Role) -> Result<Self, Error> {
        let record = Arc::new(Record::of(&scene)?);
        Ok(Self {
            scene: Arc::new(scene),
            kind,
            record,
            role,
            stirs: role != Role::Kept,
            source: None,
            share: None,
            is_thorough: false,
            is_in_strips: false,
        })
    }
}

/// An entry during one pass. Its pixels and its open file are let go when the last tile that needs it is done.
pub struct Member {
    pub entry: Entry,
    pages: Arc<Pages>,
    source: OnceLock<Option<Arc<Source>>>,
}

impl Member {
    pub fn new(mut entry: Entry, pages: &Arc<Pages>) -> Self {
        let source = entry.source.take().map_or_else(OnceLock::new, |source| Some(source).into());
        Self { entry, pages: Arc::clone(pages), source }
    }

    /// `None` if the file of an earlier scene has gone or changed.
    pub fn source(&self) -> Option<&Arc<Source>> {
        let Entry { scene, record, role, .. } = &self.entry;
        let open = || Arc::new(Source::new(&self.pages, &scene.path, &record.recipe.look, scene.width, scene.height));
        self.source.get_or_init(|| (*role == Role::Added || record.is_available(scene)).then(open)).as_ref()
    }

    pub fn opened(&self) -> Option<&Source> {
        self.source.get()?.as_deref()
    }
}

/// The box around every pixel that a scene can affect in a zone.
pub fn extent_in(scene: &Scene, zone: Zone) -> Result<Option<Extent>, Error> {
    let outline = footprint::in_zone(&scene.footprint, zone, scene.resolution_m)?;
    Ok(Extent::around(outline.into_iter().flatten()).map(|extent| extent.grown(MARGIN_PIXELS * scene.resolution_m)))
}

pub struct Placed {
    pub member: Arc<Member>,
    pub finished: Finished,
    pub extent: Extent,
    /// The recipe's clip, in the zone's coordinates.
    pub clip: Option<Vec<Vec<[f64; 2]>>>,
    area: Option<Arc<Area>>,
}

impl Placed {
    pub fn new(member: &Arc<Member>, zone: Zone) -> Result<Option<Self>, Error> {
        let Entry { scene, record, share, .. } = &member.entry;
        let Some(extent) = extent_in(scene, zone)? else { return Ok(None) };
        let area = share.as_ref().map(|share| share.area(scene, zone));
        let clip = record.recipe.clip.as_ref().map(|rings| {
            let rings: MultiPolygon = rings.iter().map(|ring| Polygon::new(ring.clone().into(), Vec::new())).collect();
            footprint::in_zone(&rings, zone, scene.resolution_m)
        });
        Ok(Some(Self {
            member: Arc::clone(member),
            finished: Finished::default(),
            extent,
            clip: clip.transpose()?,
            area,
        }))
    }

    pub fn entry(&self) -> &Entry {
        &self.member.entry
    }

    /// Whether a node that the scene touches is to be redrawn on its account.
    pub fn stirs(&self, mut node: Node) -> bool {
        self.entry().stirs
            && self.area.as_ref().is_none_or(|area| {
                while node.level < self.level() + SEGMENT_LEVELS {
                    node = node.parent();
                }
                area.contains(node)
            })
    }

    /// Sorts scenes by when the cutter first comes to them, which is at their north-west corners.
    pub fn turn(&self) -> u64 {
        let [x, y] = [self.extent.min_x, self.extent.max_y].map(|metres| (metres / Scale::FINEST.tile_metres()) as u32);
        Node { tree: 0, level: 0, x, y: !y }.interleaved()
    }

    pub fn margin_m(&self) -> f64 {
        MARGIN_PIXELS * self.entry().scene.resolution_m
    }

    pub fn level(&self) -> u8 {
        self.entry().scene.scale.get()
    }

    /// About how many of its native tiles are to be redrawn within `area`.
    pub fn work_in(&self, area: &Extent) -> f64 {
        let both = self.extent.intersection(area).filter(|_| self.entry().stirs);
        both.map_or(0.0, |both| both.width() * both.height() / self.entry().scene.scale.tile_metres().powi(2))
    }
}
