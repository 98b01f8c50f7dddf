//! Draws one stored scene by itself, for the server and for exports. It writes nothing.

use std::num::NonZeroUsize;
use std::sync::Arc;

use lru::LruCache;
use parking_lot::Mutex;
use terra_grid::{TileKey, Zone};
use terra_mosaic::{SceneCutter, SourceError};
use terra_raster::{Coverage, Pixel};
use terra_tile::TileBuffer;
use terra_warehouse::{Opaque, Precedence, Scene, SceneId, SceneQuery, Snapshot};

use super::composite::Compositor;
use super::scene::{CutScene, DirtyArea, Role, ZoneScene};
use super::seams::Kept;
use super::stand_in::mask_where;
use crate::context::{Context, Resources};
use crate::gone::KnownHashes;
use crate::pixels::ReaderPool;
use crate::report::{Error, Monitor};
use crate::scene::LoadedScene;

/// Each has its own budget of decoded pixels and its own temporary file, which go when it is closed.
const MAX_OPEN_SCENES: NonZeroUsize = NonZeroUsize::new(2).unwrap();

pub struct SourceCutter {
    resources: Arc<Resources>,
    /// A file that was touched or copied is hashed once, and not for every request.
    known_hashes: KnownHashes,
    open: Mutex<LruCache<SceneId, Arc<OpenScene>>>,
}

struct OpenScene {
    /// The record that it was opened by.
    record: Opaque,
    scene: Arc<CutScene>,
    readers: Arc<ReaderPool>,
}

impl SourceCutter {
    pub(crate) fn new(resources: Arc<Resources>) -> Self {
        Self { resources, known_hashes: KnownHashes::default(), open: Mutex::new(LruCache::new(MAX_OPEN_SCENES)) }
    }

    fn with_context<T>(&self, work: impl FnOnce(Context) -> Result<T, Error>) -> Result<T, SourceError> {
        let monitor = Monitor::default();
        let context = Context { known_hashes: self.known_hashes.clone(), ..Context::new(&self.resources, &monitor) };
        Ok(work(context)?)
    }

    fn open(&self, snapshot: &Snapshot, stored: &Scene, context: &Context) -> Result<Arc<OpenScene>, Error> {
        let mut open = self.open.lock();
        if let Some(known) = open.get(&stored.id).filter(|known| known.record == stored.record) {
            return Ok(Arc::clone(known));
        }
        let scene = Arc::new(CutScene::stored(&LoadedScene::read(snapshot, stored.clone())?, Role::Kept));
        let readers = ReaderPool::new(context.scratch.clone(), 1);
        let opened = Arc::new(OpenScene { record: stored.record.clone(), scene, readers });
        open.put(stored.id, Arc::clone(&opened));
        Ok(opened)
    }
}

impl SceneCutter for SourceCutter {
    fn has_source(&self, snapshot: &Snapshot, scene: &Scene) -> Result<bool, SourceError> {
        self.with_context(|context| {
            let LoadedScene { description, recipe, content_hash, .. } = LoadedScene::read(snapshot, scene.clone())?;
            // A server often runs where the sources are out of its reach, and is then to draw the stored part.
            Ok(context.can_draw(&description, &recipe, &content_hash).unwrap_or(false))
        })
    }

    fn cut(&self, snapshot: &Snapshot, scene: &Scene, key: TileKey) -> Result<Option<TileBuffer>, SourceError> {
        let cut = self.with_context(|context| {
            let open = self.open(snapshot, scene, &context)?;
            let context = Context { readers: Arc::clone(&open.readers), ..context };
            if open.scene.reader(&context)?.is_none() {
                return Err(Error::WouldUncover { gone: vec![scene.path.clone()] });
            }
            draw(&open.scene, key, None, &context)
        });
        // A reader that has failed goes on failing.
        cut.inspect_err(|_| _ = self.open.lock().pop(&scene.id))
    }

    fn stored_part(&self, snapshot: &Snapshot, scene: &Scene, key: TileKey) -> Result<Option<TileBuffer>, SourceError> {
        self.with_context(|context| {
            let gone = |scene: Scene| Ok::<_, Error>(Arc::new(CutScene::gone(&LoadedScene::read(snapshot, scene)?)));
            let own = gone(scene.clone())?;
            let Some(mut buffer) = draw(&own, key, Some(snapshot), &context)? else { return Ok(None) };
            let Some(own_part) = in_zone(&own, key.zone())? else { return Ok(None) };
            let kind = own.description.kind;
            let compositor = Compositor { context: &context, base: None, kind, key, scenes: &[] };
            match compositor.kept_by(&own_part) {
                Kept::All => {}
                Kept::Shares(shares) => buffer.keep(&mask_where(&shares, Pixel::is_full)),
                Kept::Nothing => return Ok(None),
            }
            let near = snapshot.scenes(&SceneQuery::in_layer(&scene.layer, Some(scene.bounds)))?;
            let order = scene.stacking_order();
            let may_hide_it = |other: &Scene| other.id != scene.id && other.stacking_order().may_lie_over(&order);
            for above in near.into_iter().filter(may_hide_it) {
                let Some(above) = in_zone(&gone(above)?, key.zone())? else { continue };
                if above.extent.intersects(&key.extent()) {
                    let mut hidden = compositor.silhouette(&above, 0)?;
                    compositor.keep_where_over(&mut hidden, &above, &own_part, Precedence::Above);
                    buffer.keep(&mask_where(&hidden, Pixel::is_empty));
                }
            }
            Ok(Some(buffer).filter(|buffer| buffer.picture.coverage() != Coverage::Empty))
        })
    }

    fn close_sources(&self) {
        self.open.lock().clear();
    }
}

fn in_zone(scene: &Arc<CutScene>, zone: Zone) -> Result<Option<Arc<ZoneScene>>, Error> {
    Ok(ZoneScene::new(scene, zone, DirtyArea::Nothing)?.map(Arc::new))
}

/// `base` supplies the pixels of a scene whose source has gone.
fn draw(
    scene: &Arc<CutScene>,
    key: TileKey,
    base: Option<&Snapshot>,
    context: &Context,
) -> Result<Option<TileBuffer>, Error> {
    let scenes = Vec::from_iter(in_zone(scene, key.zone())?);
    Ok(Compositor { context, base, kind: scene.description.kind, key, scenes: &scenes }.draw()?.buffer)
}
