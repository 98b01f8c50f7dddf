//! What a person needs to place a stored scene by hand: its own pixels, its control points, and a trial fit.
//!
//! Nothing here changes the warehouse. A trial gives a `.points` file, and an edit with that file saves it.

pub mod overview;
mod pixels;
mod trial;

use std::num::NonZeroUsize;
use std::sync::Arc;

use lru::LruCache;
use parking_lot::Mutex;
use terra_adjust::Model;
use terra_raster::webp;
use terra_warehouse::{Scene, SceneId, Snapshot};

use self::pixels::OpenScan;
pub use self::pixels::SCAN_TILE_PIXELS;
pub use self::trial::{Lattice, MarkedPoint, PointResidual, Trial};
use crate::context::{Context, Resources};
use crate::report::{Error, Monitor, Rejection};
use crate::scene::LoadedScene;

/// Each has its own budget of decoded pixels and its own temporary file.
const MAX_OPEN_SCANS: NonZeroUsize = NonZeroUsize::new(2).unwrap();

pub struct Scans {
    resources: Arc<Resources>,
    open: Mutex<LruCache<SceneId, Arc<OpenScan>>>,
}

/// How a stored scene is placed.
pub struct ScanPlacement {
    /// Empty unless control points place it.
    pub points: Vec<MarkedPoint>,
    /// The one that a person or the points name.
    pub model: Option<Model>,
    pub lattice: Lattice,
}

impl Scans {
    pub(crate) fn new(resources: Arc<Resources>) -> Self {
        Self { resources, open: Mutex::new(LruCache::new(MAX_OPEN_SCANS)) }
    }

    /// It reads no file.
    pub fn placement(&self, base: &Snapshot, scene: &Scene) -> Result<ScanPlacement, Error> {
        let LoadedScene { description, recipe, .. } = LoadedScene::read(base, scene.clone())?;
        let transform = recipe.georeference.transform(&self.resources.grids)?;
        let set = description.fitted_points.as_deref();
        let points = set.iter().flat_map(|set| &set.points);
        let named_by_points = set.and_then(|set| set.model.as_deref()?.parse().ok());
        Ok(ScanPlacement {
            points: points
                .map(|point| MarkedPoint { pixel: point.at, lon_lat: transform.lon_lat_of(point.ground) })
                .collect(),
            model: description.settings.model.or(named_by_points),
            lattice: Lattice::of(&recipe.georeference, &transform),
        })
    }

    /// A square of the picture when it has been halved so many times, with its border and margins, as WebP. `None`
    /// beyond it.
    pub fn tile(
        &self,
        base: &Snapshot,
        scene: &Scene,
        halvings: u32,
        [column, row]: [u32; 2],
    ) -> Result<Option<Vec<u8>>, Error> {
        let monitor = Monitor::default();
        let context = Context::new(&self.resources, &monitor);
        let tile = self.open(base, scene, &context)?.tile(halvings, [column, row], &context);
        // A reader that has failed goes on failing.
        let tile = tile.inspect_err(|_| _ = self.open.lock().pop(&scene.id))?;
        Ok(tile.as_ref().map(webp::encode).transpose()?)
    }

    /// Places the scene as an edit with these points and this model would. The inner error is that edit's refusal.
    pub fn try_points(
        &self,
        base: &Snapshot,
        scene: &Scene,
        points: &[MarkedPoint],
        model: Option<Model>,
    ) -> Result<Result<Trial, Rejection>, Error> {
        let monitor = Monitor::default();
        let context = Context::for_samples(&self.resources, &monitor);
        let scene = LoadedScene::read(base, scene.clone())?;
        Ok(context.in_pool(|| trial::run(&scene, points, model, &context)))
    }

    /// Lets go of open files, decoded pixels and snapshots.
    pub fn close_sources(&self) {
        self.open.lock().clear();
    }

    fn open(&self, base: &Snapshot, scene: &Scene, context: &Context) -> Result<Arc<OpenScan>, Error> {
        let stored = LoadedScene::read(base, scene.clone())?;
        let mut open = self.open.lock();
        if let Some(known) = open.get(&scene.id).filter(|known| known.shows(&stored)) {
            return Ok(Arc::clone(known));
        }
        let opened = Arc::new(OpenScan::new(stored, context)?);
        open.put(scene.id, Arc::clone(&opened));
        Ok(opened)
    }
}
