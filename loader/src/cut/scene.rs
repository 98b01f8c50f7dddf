//! A scene as the cutter sees it: what the change does with it, and where it lies in each zone.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use terra_adjust::balance::Field;
use terra_grid::{Crs, Extent, Layer, Node, Transform, Zone};
use terra_warehouse::Standing;

use crate::context::Context;
use crate::gone::Unreadable;
use crate::pixels::{Decoded, ReadOrder, SceneReader};
use crate::report::{Error, Rejection};
use crate::scene::footprint::MARGIN_PIXELS;
use crate::scene::{Clip, Description, LoadedScene, Recipe, Region, Revision, ZoneClip};

/// What a change does with a scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It is new, or a new version.
    Added,
    /// It stays as it is, and shares tiles with scenes that do not.
    Kept,
    /// It comes from another layer with the same picture, so its stored pixels are in that layer's tiles.
    Carried,
    /// It is withdrawn, or a new version takes its place.
    Removed,
    /// It was to be added, and is not after all. Some of it may have been staged.
    Abandoned,
}

impl Role {
    /// Whether it is in the warehouse after the change.
    pub fn is_drawn(self) -> bool {
        matches!(self, Self::Added | Self::Kept | Self::Carried)
    }

    /// Whether it is drawn, and the layer's stored tiles lack it.
    pub fn is_new_here(self) -> bool {
        matches!(self, Self::Added | Self::Carried)
    }
}

/// Its decoded pixels and its open file are let go when it is dropped, which is when its last tile is done.
pub struct CutScene {
    pub description: Arc<Description>,
    pub recipe: Arc<Recipe>,
    pub role: Role,
    /// Its dirty tiles are written even where it has no data, because what is stored there may not be what the stored
    /// scenes would draw.
    pub force_rewrite: bool,
    /// Its stored tiles are sure to show nothing from beneath it.
    pub is_stored_opaque: bool,
    /// Only a carried scene has one.
    former_place: Option<FormerPlace>,
    /// For the schedule alone.
    pub read_order: ReadOrder,
    pixels: Pixels,
    fill: OnceLock<Result<Region, Rejection>>,
    field: OnceLock<Result<Field, Rejection>>,
}

struct FormerPlace {
    layer: Layer,
    mingled: Vec<Arc<CutScene>>,
}

enum Pixels {
    Open(Arc<SceneReader>),
    /// Most stored neighbours are hidden or never reached, so each is checked only when it is first needed.
    Stored {
        content_hash: Arc<str>,
        reader: OnceLock<Result<Option<Arc<SceneReader>>, Unreadable>>,
    },
}

impl CutScene {
    pub fn added(revision: &Revision, decoded: Decoded, context: &Context) -> Self {
        let source = &revision.description.source_to_draw();
        let open =
            || Arc::new(SceneReader::for_recipe(&context.readers, source, &revision.recipe).scanning(&decoded.scan));
        Self {
            description: Arc::clone(&revision.description),
            recipe: Arc::clone(&revision.recipe),
            role: Role::Added,
            force_rewrite: false,
            is_stored_opaque: false,
            former_place: None,
            read_order: decoded.read_order,
            pixels: Pixels::Open(decoded.reader.unwrap_or_else(open)),
            fill: OnceLock::new(),
            field: OnceLock::new(),
        }
    }

    pub fn stored(scene: &LoadedScene, role: Role) -> Self {
        Self {
            description: Arc::clone(&scene.description),
            recipe: Arc::clone(&scene.recipe),
            role,
            force_rewrite: false,
            is_stored_opaque: scene.is_opaque(),
            former_place: None,
            read_order: ReadOrder::Any,
            pixels: Pixels::Stored { content_hash: Arc::clone(&scene.content_hash), reader: OnceLock::new() },
            fill: OnceLock::new(),
            field: OnceLock::new(),
        }
    }

    /// `mingled` are as [`Self::mingled`] gives them.
    pub fn carried(old: &LoadedScene, new: &Revision, mingled: &[LoadedScene]) -> Self {
        let mingled = mingled.iter().map(|other| Arc::new(Self::stored(other, Role::Removed))).collect();
        Self {
            description: Arc::clone(&new.description),
            former_place: Some(FormerPlace { layer: old.description.layer.clone(), mingled }),
            ..Self::stored(old, Role::Carried)
        }
    }

    /// Whether its source is sure to have data wherever its recipe leaves it any.
    pub fn is_opaque(&self) -> bool {
        self.recipe.is_opaque(&self.description.name)
    }

    /// The layer whose stored tiles hold its pixels.
    pub fn stored_layer(&self) -> &Layer {
        self.former_place.as_ref().map_or(&self.description.layer, |place| &place.layer)
    }

    /// For a carried scene: those that may show on its ground in its stored tiles, and will not show there any more.
    pub fn mingled(&self) -> &[Arc<Self>] {
        self.former_place.as_ref().map_or(&[], |place| &place.mingled)
    }

    /// Its source is not looked for, so only its stored pixels are drawn.
    pub fn gone(scene: &LoadedScene) -> Self {
        let pixels = Pixels::Stored { content_hash: Arc::clone(&scene.content_hash), reader: Ok(None).into() };
        Self { pixels, ..Self::stored(scene, Role::Kept) }
    }

    /// `None` if its source has gone.
    pub fn reader(&self, context: &Context) -> Result<Option<&Arc<SceneReader>>, Error> {
        let (content_hash, reader) = match &self.pixels {
            Pixels::Open(reader) => return Ok(Some(reader)),
            Pixels::Stored { content_hash, reader } => (content_hash, reader),
        };
        let open_if_intact = || {
            if !context.can_draw(&self.description, &self.recipe, content_hash)? {
                return Ok(None);
            }
            Ok(Some(Arc::new(SceneReader::for_recipe(
                &context.readers,
                &self.description.source_to_draw(),
                &self.recipe,
            ))))
        };
        match reader.get_or_init(open_if_intact) {
            Ok(reader) => Ok(reader.as_ref()),
            Err(unreadable) => Err(unreadable.clone().into()),
        }
    }

    /// The pixels that its recipe removes as fill. They are unpacked when they are first needed.
    pub fn fill(&self) -> Result<&Region, Rejection> {
        self.fill.get_or_init(|| self.recipe.fill.removed()).as_ref().map_err(Rejection::clone)
    }

    /// `None` unless it is balanced. It too is unpacked when it is first needed.
    pub fn field(&self) -> Result<Option<&Field>, Rejection> {
        let Some(balance) = &self.recipe.balance else { return Ok(None) };
        self.field.get_or_init(|| balance.field()).as_ref().map(Some).map_err(Rejection::clone)
    }

    /// `None` if nothing of it has been needed yet.
    pub fn reader_if_open(&self) -> Option<&Arc<SceneReader>> {
        match &self.pixels {
            Pixels::Open(reader) => Some(reader),
            Pixels::Stored { reader, .. } => reader.get()?.as_ref().ok()?.as_ref(),
        }
    }
}

/// Which of the nodes that a scene touches are to be redrawn on its account.
pub enum DirtyArea {
    Nothing,
    Everything,
    /// The test must pass every ancestor of a node that it passes.
    Where(Box<dyn Fn(Node) -> bool + Send + Sync>),
}

/// A scene in one zone.
pub struct ZoneScene {
    pub scene: Arc<CutScene>,
    pub zone: Zone,
    /// Round every pixel that it can affect.
    pub extent: Extent,
    pub clip: Option<ZoneClip>,
    /// The ground that its seam leaves to the scenes beneath, if there is any.
    pub yielded: Option<ZoneClip>,
    /// Only a frame has one: the easting and northing of the middle of its photograph.
    pub centre: Option<[f64; 2]>,
    /// The frames on the next coarser scale that it may give way to. Its tiles are dirty wherever theirs are.
    pub rivals: Vec<Arc<ZoneScene>>,
    dirty: DirtyArea,
    /// For the schedule alone: the columns and rows of its finished subtrees.
    pub finished: Mutex<HashSet<(i64, i64)>>,
}

impl ZoneScene {
    /// `None` if the scene has no outline in the zone.
    pub fn new(scene: &Arc<CutScene>, zone: Zone, dirty: DirtyArea) -> Result<Option<Self>, Error> {
        let resolution_m = scene.description.resolution_m;
        let Some(extent) = scene.description.footprint.extent_in(zone, resolution_m)? else { return Ok(None) };
        let clip = match &scene.recipe.clip {
            Some(clip) => Some(clip.in_zone(zone, resolution_m)?),
            None => None,
        };
        let seam = scene.recipe.seam().filter(|seam| seam.yields_any());
        let yielded = seam.map(|seam| Clip::of(&seam.yielded).in_zone(zone, resolution_m)).transpose()?;
        let mut centre = scene.description.frame_centre;
        if let Some(centre) = &mut centre {
            Transform::between(&Crs::wgs84(), &zone.into())?.apply(std::slice::from_mut(centre));
        }
        Ok(Some(Self {
            scene: Arc::clone(scene),
            zone,
            extent,
            clip,
            yielded,
            centre,
            rivals: Vec::new(),
            dirty,
            finished: Mutex::default(),
        }))
    }

    pub fn role(&self) -> Role {
        self.scene.role
    }

    pub fn standing(&self) -> Standing {
        self.scene.description.standing().with(self.scene.recipe.seam())
    }

    /// The level of the quadtree that it is native to.
    pub fn level(&self) -> u8 {
        self.scene.description.scale.get()
    }

    /// The side of one of its native tiles.
    pub fn tile_metres(&self) -> f64 {
        self.scene.description.scale.tile_metres()
    }

    /// How far its extent reaches beyond its footprint.
    pub fn margin_m(&self) -> f64 {
        MARGIN_PIXELS * self.scene.description.resolution_m
    }

    pub fn is_dirty(&self) -> bool {
        self.is_dirty_itself() || self.rivals.iter().any(|rival| rival.is_dirty_itself())
    }

    fn is_dirty_itself(&self) -> bool {
        !matches!(self.dirty, DirtyArea::Nothing)
    }

    /// For a node that it touches.
    pub fn is_dirty_at(&self, node: Node) -> bool {
        let dirties_it = |rival: &Arc<Self>| rival.extent.intersects(&node.extent()) && rival.is_dirty_itself_at(node);
        self.is_dirty_itself_at(node) || self.rivals.iter().any(dirties_it)
    }

    fn is_dirty_itself_at(&self, node: Node) -> bool {
        match &self.dirty {
            DirtyArea::Nothing => false,
            DirtyArea::Everything => true,
            DirtyArea::Where(is_dirty) => is_dirty(node),
        }
    }

    /// About how many of its native tiles are to be redrawn within `area`.
    pub fn tiles_to_draw_in(&self, area: &Extent) -> f64 {
        match self.extent.intersection(area) {
            Some(both) if self.is_dirty_itself() => both.width() * both.height() / self.tile_metres().powi(2),
            _ => 0.0,
        }
    }
}
