//! Opening a warehouse, following its head, and taking turns to write.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Mutex, RwLock};

use crate::layout::{Folder, Layout};
use crate::location::Site;
use crate::mirrors::Mirrors;
use crate::mirrors::mirror::{HUNG_AFTER, Mirror};
use crate::mirrors::session::{Locks, Session};
use crate::mirrors::survey::Survey;
use crate::storage::bucket::Bucket;
use crate::storage::{HeadSlot, Turn, if_found};
use crate::upkeep::replay;
use crate::{Change, CommitId, Error, Location, LogEntry, Result, ScrubProgress, Snapshot};

/// How long a reader waits for the third mirror once two have answered.
const READER_PATIENCE: Duration = Duration::from_millis(200);
const LOCK_RETRY: Duration = Duration::from_millis(50);
const LEASE_RETRY: Duration = Duration::from_secs(3);

/// Cheap to clone. Every call but [`Self::snapshot`] may block.
#[derive(Clone)]
pub struct Warehouse(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    /// `None` in a bucket.
    pub home: Option<Home>,
    pub mirrors: Arc<Mirrors>,
    pub scrub_progress: Mutex<Option<ScrubProgress>>,
    snapshot: RwLock<Arc<Snapshot>>,
    /// Held while the snapshot is brought up to date, so that it never steps back.
    refreshing: Mutex<()>,
}

pub(crate) struct Home {
    pub folder: Folder,
    pub layout: Mutex<Layout>,
}

impl Warehouse {
    pub fn open(location: &Location) -> Result<Self> {
        match location.site()? {
            Site::Folder(folder) => Self::open_folder(folder),
            Site::Bucket(bucket) => Self::open_bucket(location, bucket),
        }
    }

    /// Makes a warehouse whose first mirrors are at `mirrors`, with the rest inside it.
    pub fn create(location: &Location, mirrors: &[PathBuf]) -> Result<Self> {
        match location.site()? {
            Site::Folder(folder) => folder.create(mirrors)?,
            Site::Bucket(bucket) if mirrors.is_empty() => bucket.create(&location.to_string())?,
            Site::Bucket(_) => return Err(Error::NoMirrors { location: location.to_string() }),
        }
        Self::open(location)
    }

    /// A place that holds other things is refused.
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
        Self::open_mirrors(folder.mirrors(&layout), Some(Home { folder, layout: Mutex::new(layout) }))
    }

    fn open_bucket(location: &Location, bucket: Arc<Bucket>) -> Result<Self> {
        let url = location.to_string();
        match if_found(bucket.read_head()).map_err(Error::io(url.as_ref()))? {
            Some(_) => Self::open_mirrors(vec![Mirror::new(1, url, bucket)], None),
            None => Err(Error::NoWarehouse { location: url }),
        }
    }

    fn open_mirrors(mirrors: Vec<Arc<Mirror>>, home: Option<Home>) -> Result<Self> {
        let mirrors = Arc::new(Mirrors::new(mirrors));
        let snapshot = RwLock::new(Snapshot::open(&mirrors, CommitId::default(), READER_PATIENCE)?);
        let (scrub_progress, refreshing) = (Mutex::default(), Mutex::default());
        let warehouse = Self(Arc::new(Shared { home, mirrors, scrub_progress, snapshot, refreshing }));
        warehouse.refresh()?;
        Ok(warehouse)
    }

    /// Whether the mirrors are directories, and not a bucket.
    pub fn is_local(&self) -> bool {
        self.0.home.is_some()
    }

    /// See [`Location::free_bytes`].
    pub fn free_bytes(&self) -> Option<u64> {
        self.0.home.as_ref()?.folder.free_bytes()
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
                Err(_) => {
                    if survey.reconstructed {
                        // No head says which mirrors are current, and only those are repaired.
                        survey.findings.iter().for_each(|finding| finding.mirror.set_current(true));
                    }
                    replay::restore_catalog(&self.0.mirrors, &survey.head);
                }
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

    /// Moves this handle on to the head that a writer holds.
    pub(crate) fn show_head_of(&self, session: &Session) -> Result<Arc<Snapshot>> {
        let _refreshing = self.0.refreshing.lock();
        self.show(session.head.commit)
    }

    /// The layout, with any mirror that has been moved taken in.
    fn follow_layout(&self) -> Result<Option<Layout>> {
        let Some(Home { folder, layout }) = &self.0.home else { return Ok(None) };
        let mut known = layout.lock();
        if let Some(stored) = folder.stored_layout()?.filter(|stored| *stored != *known) {
            self.0.mirrors.follow(folder.mirrors(&stored));
            *known = stored;
        }
        Ok(Some(known.clone()))
    }

    pub(crate) fn survey(&self, patience: Duration) -> Result<Survey> {
        Survey::take(&self.0.mirrors, self.follow_layout()?.map(|layout| layout.id), patience)
    }

    /// The mirrors' locks and a survey taken under them, or `None` while another writer has to be waited for.
    pub(crate) fn try_lock(&self, turn: Turn) -> Result<Option<(Locks, Survey)>> {
        let layout = self.follow_layout()?;
        // Finds out which mirrors have hung, all at once, before their locks are asked for one by one.
        self.survey(HUNG_AFTER)?;
        let Some(locks) = Locks::try_take(&self.0.mirrors, turn) else { return Ok(None) };
        let survey = self.survey(HUNG_AFTER)?;
        Ok((self.follow_layout()? == layout).then_some((locks, survey)))
    }

    /// Calls `on_wait` if another writer has to be waited for.
    pub(crate) fn lock(&self, turn: Turn, on_wait: impl FnOnce()) -> Result<(Locks, Survey)> {
        let (mut on_wait, slowest) = (Some(on_wait), if self.is_local() { LOCK_RETRY } else { LEASE_RETRY });
        let mut pause = Duration::from_millis(20);
        loop {
            if let Some(locked) = self.try_lock(turn)? {
                return Ok(locked);
            }
            if let Some(on_wait) = on_wait.take() {
                on_wait();
            }
            // Two writers that stood back for each other must not come again together.
            std::thread::sleep(pause.mul_f64(0.5 + fastrand::f64()));
            pause = (pause * 2).min(slowest);
        }
    }

    pub(crate) fn session(&self, turn: Turn, on_wait: impl FnOnce()) -> Result<Session> {
        let (locks, survey) = self.lock(turn, on_wait)?;
        Session::open(self.0.mirrors.clone(), locks, survey.shun_headless())
    }

    /// Starts a change, once any other writer has finished and the mirrors that lag have caught up.
    /// In a bucket, changes wait only for gc.
    pub fn begin(&self, on_wait: impl FnOnce()) -> Result<Change> {
        let session = self.session(Turn::Shared, on_wait)?;
        Ok(Change::new(self.clone(), self.show_head_of(&session)?, session))
    }

    /// Up to `limit` changes, newest first.
    pub fn log(&self, limit: usize) -> Result<Vec<LogEntry>> {
        self.0.mirrors.history(self.snapshot().id()).take(limit).map(|commit| Ok(commit?.1.log)).collect()
    }
}
