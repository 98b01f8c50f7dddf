//! Opening a warehouse, following its head, and taking turns to write.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Mutex, RwLock};

use crate::layout::{Folder, Layout};
use crate::mirrors::Mirrors;
use crate::mirrors::mirror::HUNG_AFTER;
use crate::mirrors::session::{Locks, Session};
use crate::mirrors::survey::Survey;
use crate::upkeep::replay;
use crate::{Change, CommitId, Error, Location, LogEntry, Result, ScrubProgress, Snapshot};

/// How long a reader waits for the third mirror once two have answered.
const READER_PATIENCE: Duration = Duration::from_millis(200);
const LOCK_RETRY: Duration = Duration::from_millis(50);

/// Cheap to clone. Every call but [`Self::snapshot`] may block.
#[derive(Clone)]
pub struct Warehouse(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub folder: Folder,
    pub layout: Mutex<Layout>,
    pub mirrors: Arc<Mirrors>,
    pub scrub_progress: Mutex<Option<ScrubProgress>>,
    snapshot: RwLock<Arc<Snapshot>>,
    /// Held while the snapshot is brought up to date, so that it never steps back.
    refreshing: Mutex<()>,
}

impl Warehouse {
    pub fn open(location: &Location) -> Result<Self> {
        Self::open_folder(location.folder()?)
    }

    /// Makes a warehouse whose first mirrors are at `mirrors`, with the rest inside it.
    pub fn create(location: &Location, mirrors: &[PathBuf]) -> Result<Self> {
        location.folder()?.create(mirrors)?;
        Self::open(location)
    }

    /// A folder that holds other things is refused.
    pub fn open_or_create(location: &Location) -> Result<Self> {
        match Self::open(location) {
            Err(Error::NoWarehouse { .. }) => match Self::create(location, &[]) {
                Err(Error::AlreadyExists { .. }) => Self::open(location),
                created => created,
            },
            opened => opened,
        }
    }

    pub(crate) fn open_folder(folder: Folder) -> Result<Self> {
        let layout =
            folder.layout()?.ok_or_else(|| Error::NoWarehouse { location: folder.root.display().to_string() })?;
        let mirrors = Arc::new(Mirrors::new(folder.mirrors(&layout)));
        let snapshot = RwLock::new(Snapshot::open(&mirrors, CommitId::default(), READER_PATIENCE)?);
        let (layout, scrub_progress, refreshing) = (Mutex::new(layout), Mutex::default(), Mutex::default());
        let warehouse = Self(Arc::new(Shared { folder, layout, mirrors, scrub_progress, snapshot, refreshing }));
        warehouse.refresh()?;
        Ok(warehouse)
    }

    /// Whether the mirrors are directories, and not a bucket.
    pub fn is_local(&self) -> bool {
        true
    }

    /// See [`Location::free_bytes`].
    pub fn free_bytes(&self) -> Option<u64> {
        self.0.folder.free_bytes()
    }

    /// The latest commit that this handle has seen. It does no I/O.
    pub fn snapshot(&self) -> Arc<Snapshot> {
        self.0.snapshot.read().clone()
    }

    /// Looks for a later commit, and returns whether there was one.
    pub fn refresh(&self) -> Result<bool> {
        let before = self.snapshot().id();
        self.follow_head()?;
        Ok(self.snapshot().id() != before)
    }

    pub(crate) fn follow_head(&self) -> Result<Survey> {
        let _refreshing = self.0.refreshing.lock();
        let mut failed = None;
        // The head is read again after each step. A commit that is still the head once it is pinned is safe from gc.
        loop {
            let (survey, shown) = (self.survey(READER_PATIENCE)?, self.snapshot().id());
            let latest = survey.head.commit;
            if latest == shown || (!survey.certain && latest.number <= shown.number) {
                return Ok(survey);
            }
            match self.show(latest) {
                Err(error) if failed.replace(latest) == Some(latest) => return Err(error),
                Err(_) => replay::restore_catalog(&self.0.mirrors, &survey.head),
                Ok(_) => {}
            }
        }
    }

    fn show(&self, id: CommitId) -> Result<Arc<Snapshot>> {
        let mut snapshot = self.snapshot();
        if snapshot.id() != id {
            snapshot = Snapshot::open(&self.0.mirrors, id, READER_PATIENCE)?;
            let superseded = std::mem::replace(&mut *self.0.snapshot.write(), snapshot.clone());
            drop(superseded);
            self.0.mirrors.close_segments();
        }
        Ok(snapshot)
    }

    /// Moves this handle on to a commit that it has just published.
    pub(crate) fn show_own_change(&self, id: CommitId) {
        let _refreshing = self.0.refreshing.lock();
        // The change is made whether or not it can be read back now, and the next refresh tries again.
        let _ = self.show(id);
    }

    /// Takes in a mirror that has been moved.
    fn follow_layout(&self) -> Result<()> {
        let mut known = self.0.layout.lock();
        if let Some(layout) = self.0.folder.stored_layout()?.filter(|layout| *layout != *known) {
            self.0.mirrors.follow(self.0.folder.mirrors(&layout));
            *known = layout;
        }
        Ok(())
    }

    pub(crate) fn survey(&self, patience: Duration) -> Result<Survey> {
        self.follow_layout()?;
        let id = self.0.layout.lock().id;
        Survey::take(&self.0.mirrors, Some(id), patience)
    }

    /// The mirrors' locks and a survey taken under them, or `None` while another writer is at work.
    pub(crate) fn try_lock(&self) -> Result<Option<(Locks, Survey)>> {
        // Finds out which mirrors have hung, all at once, before their locks are asked for one by one.
        self.survey(HUNG_AFTER)?;
        let before = self.0.layout.lock().clone();
        let Some(locks) = Locks::try_take(&self.0.mirrors) else { return Ok(None) };
        let survey = self.survey(HUNG_AFTER)?;
        Ok((*self.0.layout.lock() == before).then_some((locks, survey)))
    }

    /// Calls `on_wait` if another writer has to be waited for.
    pub(crate) fn lock(&self, on_wait: impl FnOnce()) -> Result<(Locks, Survey)> {
        let mut on_wait = Some(on_wait);
        loop {
            if let Some(locked) = self.try_lock()? {
                return Ok(locked);
            }
            if let Some(on_wait) = on_wait.take() {
                on_wait();
            }
            std::thread::sleep(LOCK_RETRY);
        }
    }

    pub(crate) fn session(&self, on_wait: impl FnOnce()) -> Result<Session> {
        let (locks, survey) = self.lock(on_wait)?;
        Session::open(self.0.mirrors.clone(), locks, survey)
    }

    /// Starts a change, once any other writer has finished and the mirrors that lag have caught up.
    pub fn begin(&self, on_wait: impl FnOnce()) -> Result<Change> {
        let session = self.session(on_wait)?;
        let _refreshing = self.0.refreshing.lock();
        Ok(Change::new(self.clone(), self.show(session.head.commit)?, session))
    }

    /// Up to `limit` changes, newest first.
    pub fn log(&self, limit: usize) -> Result<Vec<LogEntry>> {
        self.0.mirrors.history(self.snapshot().id()).take(limit).map(|commit| Ok(commit?.1.log)).collect()
    }
}
