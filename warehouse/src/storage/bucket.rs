//! A warehouse in an S3 bucket: one mirror, since the store keeps its own copies.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, ErrorKind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock, Weak};

use bytes::Bytes;
use object_store::PutMode;
use parking_lot::Mutex;

use super::cache::BucketCache;
use super::lease::Lease;
use super::probe::{PROBE_PREFIX, honours_conditions};
use super::s3::{S3Client, if_still};
use super::{Access, Content, DiskSpace, Files, Guard, HEAD_FILE, HeadSlot, Medium, Store, StoredHead, if_found};
use crate::format::file::{FileId, FileRole};
use crate::format::head::Head;
use crate::{Digest, Error, FolderUse, Result};

/// How often a swap of the head is sent while the store neither takes it nor shows another head.
const MAX_SWAP_TRIES: usize = 3;

/// The result of a download, for everybody who asked while it ran.
type Download = OnceLock<Result<Arc<dyn Content>, Arc<io::Error>>>;

pub struct Bucket {
    client: Arc<S3Client>,
    cache: BucketCache,
    /// Those under way, by file name.
    downloads: Mutex<HashMap<String, Arc<Download>>>,
    /// Whether the head could be read last time. While it cannot, a miss fails at once and holds up no request.
    reachable: AtomicBool,
    lease: Mutex<Weak<Lease>>,
}

impl Bucket {
    pub fn connect(url: &str, settings: &BTreeMap<String, String>) -> Result<Self> {
        Ok(Self {
            client: Arc::new(S3Client::connect(url, settings).map_err(Error::io(url))?),
            cache: BucketCache::open(settings)?,
            downloads: Mutex::default(),
            reachable: AtomicBool::new(true),
            lease: Mutex::default(),
        })
    }

    /// Writes the first head, once the store has shown that it can be trusted with it.
    pub fn create(&self, url: &str) -> Result<()> {
        let already_exists = || Error::AlreadyExists { location: url.to_owned() };
        // This is listed before the head is read, so that a warehouse made meanwhile is not taken for other things.
        let other_object = self.client.first_name(|name| !name.starts_with(PROBE_PREFIX)).map_err(Error::io(url))?;
        if if_found(self.read_head()).map_err(Error::io(url))?.is_some() {
            return Err(already_exists());
        }
        if let Some(example) = other_object {
            return Err(Error::Occupied { path: url.into(), example, intended: FolderUse::NewWarehouse });
        }
        if !honours_conditions(&self.client).map_err(Error::io(url))? {
            return Err(Error::UnsafeStore { location: url.to_owned() });
        }
        match self.swap_head(None, Head::first(Digest::random()).encode()).map_err(Error::io(url))? {
            Some(_) => Ok(()),
            None => Err(already_exists()),
        }
    }

    /// Fetches a file into the cache, or into memory if it cannot be kept there.
    fn download(&self, name: &str) -> io::Result<Arc<dyn Content>> {
        if let Some(cached) = self.cache.get(name) {
            return Ok(cached);
        }
        let bytes = self.client.get(name)?.bytes;
        // A damaged segment is not kept, but those of its tiles that are intact can still be served.
        let is_intact = FileId::from_name(name).is_some_and(|file| file.digest == Digest::of(&bytes));
        if is_intact && let Some(cached) = self.cache.insert(name, &bytes) {
            return Ok(cached);
        }
        Ok(Arc::new(bytes))
    }

    fn has_commit_files(&self) -> io::Result<bool> {
        Ok(self.list(FileRole::Commit.folder())?.iter().any(|name| FileId::from_name(name).is_some()))
    }
}

impl Files for Bucket {
    fn put(&self, name: &str, bytes: &Bytes) -> io::Result<()> {
        self.client.put(name, bytes.clone())
    }

    /// An object is durable once its put has been answered.
    fn sync(&self, _folder: &str) -> io::Result<()> {
        Ok(())
    }

    fn open(&self, name: &str) -> io::Result<Arc<dyn Content>> {
        Ok(Arc::new(self.client.get(name)?.bytes))
    }

    fn size(&self, name: &str) -> io::Result<u64> {
        self.client.size(name)
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        Ok(self.client.list(folder)?.into_iter().map(|object| object.name).collect())
    }

    fn delete(&self, name: &str) -> io::Result<()> {
        // Once others take this process for dead, a loader may be putting the very file that gc meant to delete.
        if self.lease.lock().upgrade().is_some_and(|lease| !lease.is_fresh()) {
            return Err(io::Error::other("out of touch with the store for too long"));
        }
        self.client.delete(name)
    }
}

impl HeadSlot for Bucket {
    fn read_head(&self) -> io::Result<Option<StoredHead>> {
        let head = if_found(self.client.get(HEAD_FILE));
        self.reachable.store(head.is_ok(), Ordering::Relaxed);
        match head? {
            Some(object) => Ok(Some(StoredHead { bytes: object.bytes.into(), etag: object.etag })),
            None if self.has_commit_files()? => Ok(None),
            None => Err(ErrorKind::NotFound.into()),
        }
    }

    fn swap_head(&self, expected: Option<&StoredHead>, bytes: Vec<u8>) -> io::Result<Option<StoredHead>> {
        let condition = expected.map_or(PutMode::Create, |head| if_still(&head.etag));
        let mut last_error = None;
        for _ in 0..MAX_SWAP_TRIES {
            last_error = match self.client.put_if(HEAD_FILE, bytes.clone().into(), condition.clone()) {
                Ok(Some(etag)) => return Ok(Some(StoredHead { bytes, etag })),
                Ok(None) => None,
                Err(error) => Some(error),
            };
            // The reply to a swap that worked may have been lost, and then a retry is refused. The head shows which.
            let head = if_found(self.read_head())?.flatten();
            if head.as_ref().is_some_and(|head| head.bytes == bytes) {
                return Ok(head);
            }
            if head.as_ref() != expected {
                return Ok(None);
            }
        }
        Err(last_error.unwrap_or_else(|| io::Error::other("the store refuses the swap")))
    }

    fn try_lock(&self, access: Access) -> io::Result<Option<Guard>> {
        let Some(lease) = Lease::try_take(&self.client, access)? else { return Ok(None) };
        // With no other writer at work, any upload that is under way is a killed writer's.
        if access == Access::Exclusive
            && let Err(error) = self.client.abort_abandoned_uploads()
        {
            tracing::warn!("cannot remove the parts of an abandoned upload: {error}");
        }
        let lease = Arc::new(lease);
        *self.lease.lock() = Arc::downgrade(&lease);
        Ok(Some(Box::new(lease)))
    }
}

impl Store for Bucket {
    fn medium(&self) -> Medium {
        Medium::Bucket
    }

    fn open_cached(&self, name: &str) -> io::Result<Arc<dyn Content>> {
        if let Some(cached) = self.cache.get(name) {
            return Ok(cached);
        }
        if !self.reachable.load(Ordering::Relaxed) {
            return Err(io::Error::other("the store cannot be reached"));
        }
        let download = self.downloads.lock().entry(name.to_owned()).or_default().clone();
        let result = download.get_or_init(|| {
            let result = self.download(name).map_err(Arc::new);
            self.downloads.lock().remove(name);
            result
        });
        result.clone().map_err(|error| io::Error::new(error.kind(), error.to_string()))
    }

    fn evict(&self, name: &str) -> bool {
        self.cache.remove(name)
    }

    fn prepare(&self) -> io::Result<()> {
        Ok(())
    }

    /// A reader may have no right to write to the bucket, so gc gives readers time instead.
    fn pin(&self, _name: &str) -> io::Result<Option<Guard>> {
        Ok(None)
    }

    fn is_pinned(&self, _name: &str) -> io::Result<bool> {
        Ok(false)
    }

    fn space(&self) -> io::Result<Option<DiskSpace>> {
        Ok(None)
    }
}
