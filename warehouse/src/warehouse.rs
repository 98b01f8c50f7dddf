//! Opening a warehouse, following its head, and waiting for the right to write to it.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Mutex, RwLock};

use crate::folder::WarehouseFolder;
use crate::folder::manifest::Manifest;
use crate::location::Backend;
use crate::mirrors::calls::{FILE_TIMEOUT, Patience};
use crate::mirrors::head_reading::HeadReadings;
use crate::mirrors::mirror::{HUNG_AFTER, Mirror};
use crate::mirrors::quorum::{HeadBasis, QuorumRead};
use crate::mirrors::{Mirrors, replay};
use crate::session::Session;
use crate::session::locks::Locked;
use crate::storage::bucket::Bucket;
use crate::storage::{Access, HeadSlot, if_found};
use crate::witness::staleness::Doubt;
use crate::{CommitId, Error, Location, LogEntry, Result, ScrubProgress, Snapshot};

/// How long a reader waits for the third mirror once two have answered.
const READER_TIMEOUT: Duration = Duration::from_millis(200);
/// A writer that has to wait tries again after this long, and then after twice as long each time, up to a limit.
const FIRST_LOCK_RETRY: Duration = Duration::from_millis(20);
const MAX_LOCK_RETRY: Duration = Duration::from_millis(50);
/// Each try at a bucket's lease is several requests that are paid for.
const MAX_LEASE_RETRY: Duration = Duration::from_secs(3);

/// Cheap to clone. Every call but [`Self::snapshot`] may block.
#[derive(Clone)]
pub struct Warehouse {
    open: Arc<OpenWarehouse>,
    /// Whom the log names for the changes that are made through this handle.
    actor: Option<Arc<str>>,
    job: Option<Arc<str>>,
}

struct OpenWarehouse {
    /// `None` in a bucket.
    local: Option<LocalWarehouse>,
    mirrors: Arc<Mirrors>,
    scrub_progress: Mutex<Option<ScrubProgress>>,
    snapshot: RwLock<Arc<Snapshot>>,
    /// Held while the snapshot is brought up to date, so that it never steps back.
    refreshing: Mutex<()>,
}

/// What only a warehouse in a folder has.
pub(crate) struct LocalWarehouse {
    pub folder: WarehouseFolder,
    /// As it was last read.
    pub manifest: Mutex<Manifest>,
}

impl Warehouse {
    pub fn open(location: &Location) -> Result<Self> {
        let warehouse = match location.backend()? {
            Backend::Folder(folder) => Self::open_folder(folder)?,
            Backend::Bucket(bucket) => Self::open_bucket(location, bucket)?,
        };
        let actor = location.actor.as_deref().map(Arc::from);
        Ok(Self { actor, job: location.job.as_deref().map(Arc::from), ..warehouse })
    }

    /// A handle whose changes are logged as this person's.
    pub fn acting_as(&self, actor: &str) -> Self {
        Self { open: self.open.clone(), actor: Some(actor.into()), job: None }
    }

    pub fn actor(&self) -> Option<&str> {
        self.actor.as_deref()
    }

    /// Says in a change's log entry who makes it.
    pub(crate) fn sign(&self, entry: &mut LogEntry) {
        entry.by = self.actor().map(str::to_owned);
        entry.job = self.job.as_deref().map(str::to_owned);
    }

    /// Makes a warehouse whose first mirrors are at `mirrors`, with the rest inside it.
    pub fn create(location: &Location, mirrors: &[PathBuf]) -> Result<Self> {
        match location.backend()? {
            Backend::Folder(folder) => folder.create(mirrors)?,
            Backend::Bucket(bucket) if mirrors.is_empty() => bucket.create(&location.to_string())?,
            Backend::Bucket(_) => return Err(Error::NoMirrors { location: location.to_string() }),
        }
        Self::open(location)
    }

    /// A place that holds other things is refused.
    pub fn open_or_create(location: &Location) -> Result<Self> {
        match Self::open(location) {
            Err(Error::NoWarehouse { .. }) => {}
            opened => return opened,
        }
        match Self::create(location, &[]) {
            // Another process has just made it.
            Err(Error::AlreadyExists { .. }) => Self::open(location),
            created => created,
        }
    }

    pub(crate) fn open_folder(folder: WarehouseFolder) -> Result<Self> {
        let Some(manifest) = folder.manifest()? else {
            return Err(Error::NoWarehouse { location: folder.root.display().to_string() });
        };
        let mirrors = folder.mirrors(&manifest);
        Self::open_mirrors(mirrors, Some(LocalWarehouse { folder, manifest: Mutex::new(manifest) }))
    }

    fn open_bucket(location: &Location, bucket: Arc<Bucket>) -> Result<Self> {
        let url = location.to_string();
        if if_found(bucket.read_head()).map_err(Error::io(&url))?.is_none() {
            return Err(Error::NoWarehouse { location: url });
        }
        Self::open_mirrors(vec![Mirror::new(1, url, bucket)], None)
    }

    fn open_mirrors(mirrors: Vec<Arc<Mirror>>, local: Option<LocalWarehouse>) -> Result<Self> {
        let mirrors = Arc::new(Mirrors::new(mirrors, local.as_ref().map(|local| local.folder.clone())));
        let empty = Snapshot::open(&mirrors, CommitId::default(), READER_TIMEOUT)?;
        let open = Arc::new(OpenWarehouse {
            local,
            mirrors,
            scrub_progress: Mutex::default(),
            snapshot: RwLock::new(empty),
            refreshing: Mutex::default(),
        });
        let warehouse = Self { open, actor: None, job: None };
        let heads = warehouse.follow_head()?;
        if warehouse.needs_new_witness(&heads) {
            // A reader works without one for as long as two mirrors are up.
            let _ = warehouse.renew_witness();
        }
        Ok(warehouse)
    }

    pub(crate) fn mirrors(&self) -> &Arc<Mirrors> {
        &self.open.mirrors
    }

    pub(crate) fn local(&self) -> Option<&LocalWarehouse> {
        self.open.local.as_ref()
    }

    /// How far this process has got with a scrub in the background, if one is under way.
    pub(crate) fn scrub_progress(&self) -> &Mutex<Option<ScrubProgress>> {
        &self.open.scrub_progress
    }

    /// Whether the mirrors are directories, and not a bucket.
    pub fn is_local(&self) -> bool {
        self.local().is_some()
    }

    /// The folder that holds its manifest, unless it is in a bucket.
    pub fn own_folder(&self) -> Option<&Path> {
        Some(&self.local()?.folder.root)
    }

    /// Whether its storage denies this process the right to write. A mirror that is merely down does not count.
    pub fn is_read_only(&self) -> bool {
        if let Some(local) = self.local() {
            return local.folder.is_read_only();
        }
        self.mirrors().all().iter().any(|bucket| {
            let lease = bucket.call(FILE_TIMEOUT, |store| store.try_lock(Access::Shared).map(drop));
            lease.is_err_and(|error| error.kind() == ErrorKind::PermissionDenied)
        })
    }

    /// The real paths of its own folder and its mirrors. It touches no mirror, since one may be frozen.
    pub fn folders(&self) -> Vec<PathBuf> {
        let Some(LocalWarehouse { folder, manifest }) = self.local() else { return Vec::new() };
        let root = folder.root.canonicalize().unwrap_or_else(|_| folder.root.clone());
        let mirrors = manifest.lock().mirrors.each_ref().map(|mirror| root.join(mirror));
        mirrors.into_iter().chain([root]).collect()
    }

    /// See [`Location::free_bytes`].
    pub fn free_bytes(&self) -> Option<u64> {
        self.local()?.folder.free_bytes()
    }

    /// The latest commit that this handle has seen. It does no I/O.
    pub fn snapshot(&self) -> Arc<Snapshot> {
        self.open.snapshot.read().clone()
    }

    /// Up to `limit` changes, newest first.
    pub fn log(&self, limit: usize) -> Result<Vec<LogEntry>> {
        self.snapshot().history().take(limit).map(|step| step.map(|(_, entry)| entry)).collect()
    }

    /// Looks for a later commit, and returns whether there is a new snapshot.
    pub fn refresh(&self) -> Result<bool> {
        let before = self.snapshot();
        self.follow_head()?;
        Ok(!Arc::ptr_eq(&self.snapshot(), &before))
    }

    /// Moves the snapshot on to the latest commit, and returns the reading of the heads that confirmed it.
    ///
    /// The heads are read again after each move, because only a commit that is still the head once it is pinned is safe
    /// from gc. A commit that cannot be opened gets one more try, after its catalog has been remade from the log.
    pub(crate) fn follow_head(&self) -> Result<QuorumRead> {
        let _refreshing = self.open.refreshing.lock();
        let mut failed_commit = None;
        loop {
            let heads = self.read_heads(READER_TIMEOUT)?;
            let shown = self.snapshot();
            let (latest, doubt) = heads.commit_to_show(&shown);
            if shown.is_of(latest, doubt.as_ref()) {
                return Ok(heads);
            }
            let Err(error) = self.move_snapshot_to(latest, doubt) else { continue };
            if failed_commit == Some(latest) {
                return Err(error);
            }
            failed_commit = Some(latest);
            if heads.basis == HeadBasis::CommitFiles {
                // Only current mirrors are repaired, and no head is left to say which those are.
                for reading in &heads.readings {
                    reading.mirror.set_current(true);
                }
            }
            replay::restore_catalog(self.mirrors(), &heads.head);
        }
    }

    fn move_snapshot_to(&self, id: CommitId, doubt: Option<Doubt>) -> Result<Arc<Snapshot>> {
        let shown = self.snapshot();
        if shown.is_of(id, doubt.as_ref()) {
            return Ok(shown);
        }
        let snapshot = match doubt {
            Some(doubt) if shown.id() == id => shown.doubted(doubt),
            Some(doubt) => Snapshot::open(self.mirrors(), id, READER_TIMEOUT)?.doubted(doubt),
            None => Snapshot::open(self.mirrors(), id, READER_TIMEOUT)?,
        };
        // `shown` outlives the lock, so the old snapshot's pins are not closed while readers wait.
        *self.open.snapshot.write() = snapshot.clone();
        drop(shown);
        self.mirrors().close_segments();
        Ok(snapshot)
    }

    /// Moves the snapshot on to the head that a writer holds.
    pub(crate) fn follow_session(&self, session: &Session) -> Result<Arc<Snapshot>> {
        let _refreshing = self.open.refreshing.lock();
        self.move_snapshot_to(session.head.commit, None)
    }

    /// Reads the manifest again, and takes in any mirror that has been moved. `None` in a bucket.
    fn follow_manifest(&self) -> Result<Option<Manifest>> {
        let Some(local) = self.local() else { return Ok(None) };
        let mut known = local.manifest.lock();
        if let Some(stored) = local.folder.stored_manifest()?
            && stored != *known
        {
            self.mirrors().replace_moved(local.folder.mirrors(&stored));
            *known = stored;
        }
        Ok(Some(known.clone()))
    }

    pub(crate) fn read_each_head(&self, patience: Patience) -> Result<HeadReadings> {
        let id = self.follow_manifest()?.map(|manifest| manifest.id);
        HeadReadings::take(self.mirrors(), id, patience)
    }

    pub(crate) fn read_heads(&self, timeout: Duration) -> Result<QuorumRead> {
        self.read_each_head(Patience::AfterOthers(timeout))?.decide(self.mirrors())
    }

    /// `None` while another writer has to be waited for.
    pub(crate) fn try_lock(&self, access: Access) -> Result<Option<Locked>> {
        let manifest = self.follow_manifest()?;
        // Finds out which mirrors have hung, all at once, before their locks are asked for one by one.
        self.read_heads(HUNG_AFTER)?;
        let Some(locked) = Locked::try_take(self.mirrors(), access, || self.read_heads(HUNG_AFTER))? else {
            return Ok(None);
        };
        if self.follow_manifest()? != manifest {
            // A mirror was moved meanwhile, so one of these locks is on its old place.
            return Ok(None);
        }
        Ok(Some(locked))
    }

    /// Calls `on_wait` if another writer has to be waited for.
    pub(crate) fn lock(&self, access: Access, on_wait: impl FnOnce()) -> Result<Locked> {
        if let Some(locked) = self.try_lock(access)? {
            return Ok(locked);
        }
        on_wait();
        let max_pause = if self.is_local() { MAX_LOCK_RETRY } else { MAX_LEASE_RETRY };
        let mut pause = FIRST_LOCK_RETRY;
        loop {
            // The pause is random, so that two writers that stood back for each other do not come again together.
            std::thread::sleep(pause.mul_f64(0.5 + fastrand::f64()));
            if let Some(locked) = self.try_lock(access)? {
                return Ok(locked);
            }
            pause = (pause * 2).min(max_pause);
        }
    }

    pub(crate) fn session(&self, access: Access, on_wait: impl FnOnce()) -> Result<Session> {
        self.open_session(self.lock(access, on_wait)?)
    }

    pub(crate) fn open_session(&self, mut locked: Locked) -> Result<Session> {
        locked.heads.leave_lost_heads_for_scrub();
        Session::open(self.mirrors().clone(), locked)
    }
}
