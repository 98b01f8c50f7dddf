//! The mirrors as one store: reads that are checked and fail over, repair, and the protocol for the head.

pub mod calls;
pub mod catch_up;
pub mod mirror;
pub mod note;
mod open_segments;
pub mod repair;
pub mod session;
pub mod survey;

use std::collections::BTreeSet;
use std::io;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use lru::LruCache;
use parking_lot::{Mutex, RwLock};

use self::calls::Calls;
use self::mirror::Mirror;
use self::open_segments::OpenSegments;
use crate::catalog::tree::{Node, Nodes};
use crate::error::damaged;
use crate::format::commit::Commit;
use crate::format::file::{FileId, Role};
use crate::format::from_json;
use crate::storage::{Content, Medium};
use crate::{CommitId, Digest, Error, Result};

/// How many mirrors a warehouse in directories has.
pub const COPIES: usize = 3;
/// How long a read waits before it asks the next mirror as well.
const HEDGE_AFTER: Duration = Duration::from_millis(250);
/// About 64 MB at most.
const CACHED_NODES: NonZero<usize> = NonZero::new(1024).unwrap();

/// Whether a read goes through a bucket's cache.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Nearest,
    Store,
}

pub struct Mirrors {
    list: RwLock<Vec<Arc<Mirror>>>,
    nodes: Mutex<LruCache<Digest, Arc<Node>>>,
    segments: OpenSegments,
    /// Files that failed a read, while there is a background thread to repair them.
    suspects: Mutex<Option<BTreeSet<FileId>>>,
}

impl Mirrors {
    pub fn new(list: Vec<Arc<Mirror>>) -> Self {
        Self {
            list: RwLock::new(list),
            nodes: Mutex::new(LruCache::new(CACHED_NODES)),
            segments: OpenSegments::new(),
            suspects: Mutex::default(),
        }
    }

    pub fn all(&self) -> Vec<Arc<Mirror>> {
        self.list.read().clone()
    }

    /// The mirrors that have not hung. If that leaves none that is current, a slow answer beats none, and it is all.
    pub fn responsive(&self) -> Vec<Arc<Mirror>> {
        let responsive: Vec<_> = self.list.read().iter().filter(|mirror| !mirror.is_hung()).cloned().collect();
        if responsive.iter().any(|mirror| mirror.is_current()) { responsive } else { self.all() }
    }

    /// Takes in mirrors that have moved.
    pub fn follow(&self, latest: Vec<Arc<Mirror>>) {
        for (mirror, latest) in self.list.write().iter_mut().zip(latest).filter(|(old, new)| old.path != new.path) {
            *mirror = latest;
        }
    }

    pub fn medium(&self) -> Medium {
        self.list.read()[0].store.medium()
    }

    /// How many mirrors must hold a change.
    pub fn quorum(&self) -> usize {
        self.list.read().len() / 2 + 1
    }

    /// The first good answer from any mirror. A copy that fails on the way is repaired.
    fn first_good<T: Send + 'static>(
        &self,
        file: FileId,
        source: Source,
        read: impl Fn(Arc<dyn Content>) -> io::Result<T> + Send + Sync + 'static,
    ) -> Result<(Arc<Mirror>, T)> {
        let mut order = self.responsive();
        order.sort_by_cached_key(|mirror| (mirror.is_slow(), !mirror.is_current()));
        let (read, mut calls, mut causes, mut suspect) = (Arc::new(read), Calls::new(), Vec::new(), false);
        let mut untried = order.iter();
        let found = loop {
            if let Some(mirror) = untried.next() {
                let read = read.clone();
                calls.start(mirror, move |store| {
                    let name = file.name();
                    if source == Source::Store {
                        return read(store.open(&name)?);
                    }
                    read(store.open_near(&name)?).or_else(|error| {
                        if store.forget_near(&name) { read(store.open_near(&name)?) } else { Err(error) }
                    })
                });
            }
            let more = untried.len() > 0;
            match calls.next(if more { HEDGE_AFTER } else { calls.last_resort() }) {
                Some((index, Ok(found))) => break Some((order[index].clone(), found)),
                Some((index, Err(cause))) => {
                    suspect |= order[index].is_current();
                    causes.push(format!("mirror {}: {cause}", order[index].number));
                }
                None if more => {}
                None => break None,
            }
        };
        drop(calls);
        if suspect && self.medium() != Medium::Bucket {
            self.suspect(file);
        }
        found.ok_or_else(|| {
            let causes = if causes.is_empty() { "none is answering".to_owned() } else { causes.join("; ") };
            Error::Unreadable { file: file.name(), causes }
        })
    }

    /// A whole file, checked against its name, and pieced together if every copy is damaged.
    pub fn read(&self, file: FileId) -> Result<Bytes> {
        // Whole segments are read once, by a load or a copy, and would only push a server's files out of the cache.
        let source = if file.role == Role::Segment { Source::Store } else { Source::Nearest };
        self.first_good(file, source, move |content| {
            Some(content.read_all()?).filter(|bytes| Digest::of(bytes) == file.digest).ok_or_else(damaged)
        })
        .map(|(_, bytes)| bytes)
        .or_else(|error| match self.medium() {
            Medium::Bucket => Err(error),
            _ => repair::recover(file, &self.copies(file)).ok_or(error),
        })
    }

    /// The path of a copy that has just been checked.
    pub fn checked_path(&self, file: FileId) -> Result<PathBuf> {
        let check = move |content: Arc<dyn Content>| match content.path() {
            _ if content.digest(Duration::ZERO)? != file.digest => Err(damaged()),
            path => path.map(PathBuf::from).ok_or_else(|| io::Error::other("there is no room for it in the cache")),
        };
        let (_, path) = self.first_good(file, Source::Nearest, check).or_else(|_| {
            self.repair(file, None);
            self.first_good(file, Source::Nearest, check)
        })?;
        Ok(path)
    }

    pub fn commit(&self, id: CommitId) -> Result<Commit> {
        id.file().map_or_else(|| Ok(Commit::default()), |file| from_json(file.name(), self.read(file)?))
    }

    /// The commit `id` and those before it, newest first. It ends after an error.
    pub fn history(&self, id: CommitId) -> impl Iterator<Item = Result<(CommitId, Commit)>> {
        let mut next = Some(id);
        std::iter::from_fn(move || {
            let id = next.take().filter(|id| id.number > 0)?;
            Some(self.commit(id).inspect(|commit| next = Some(commit.parent)).map(|commit| (id, commit)))
        })
    }

    /// Whether `earlier` is `later` or comes before it in its history.
    pub fn leads_to(&self, earlier: CommitId, mut later: CommitId) -> Result<bool> {
        while later.number > earlier.number {
            later = self.commit(later)?.parent;
        }
        Ok(later == earlier)
    }

    pub fn cached_node(&self, digest: Digest) -> Option<Arc<Node>> {
        self.nodes.lock().get(&digest).cloned()
    }

    /// Runs `work` on every item, on a few threads, and stops at the first error.
    pub fn in_parallel<T: Sync>(&self, items: &[T], work: impl Fn(&T) -> Result<()> + Sync) -> Result<()> {
        const THREADS: usize = 4;
        if !self.medium().is_real() {
            return items.iter().try_for_each(work);
        }
        let (rest, failure) = (Mutex::new(items.iter()), Mutex::new(None));
        let next = || if failure.lock().is_some() { None } else { rest.lock().next() };
        std::thread::scope(|scope| {
            for _ in 0..THREADS.min(items.len()) {
                scope.spawn(|| {
                    if let Err(error) = std::iter::from_fn(next).try_for_each(&work) {
                        failure.lock().get_or_insert(error);
                    }
                });
            }
        });
        failure.into_inner().map_or(Ok(()), Err)
    }
}

impl Nodes for Mirrors {
    fn node(&self, digest: Digest) -> Result<Arc<Node>> {
        if let Some(node) = self.cached_node(digest) {
            return Ok(node);
        }
        let node = Arc::new(Node::decode(digest, &self.read(Role::Catalog.file(digest))?)?);
        self.nodes.lock().put(digest, node.clone());
        Ok(node)
    }
}
