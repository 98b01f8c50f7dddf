//! A warehouse in an S3 bucket: one mirror, since the store keeps its own copies.
//!
//! object_store retries time-outs, throttling and 5xx replies with a jittered back-off, and follows paged listings.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, ErrorKind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use bytes::Bytes;
use object_store::PutMode;
use parking_lot::Mutex;

use super::cache::Cache;
use super::lease::Lease;
use super::s3::Client;
use super::{Content, Files, Guard, HeadSlot, Medium, Record, Space, Store, Turn, if_found};
use crate::format::file::{FileId, Role};
use crate::format::head::Head;
use crate::layout::random_id;
use crate::{Digest, Error, Result};

const HEAD: &str = "head";
const PROBE_PREFIX: &str = "probe-";
const RACERS: usize = 4;
const TRIES: usize = 3;

/// The result of a download, for everybody who asked while it ran.
type Download = std::sync::OnceLock<Result<Arc<dyn Content>, (ErrorKind, String)>>;

pub struct Bucket {
    client: Arc<Client>,
    cache: Cache,
    downloads: Mutex<HashMap<String, Arc<Download>>>,
    /// Whether the head could be read last time. While it cannot, a miss fails at once and holds up no request.
    reachable: AtomicBool,
    lease: Mutex<Weak<Lease>>,
}

impl Bucket {
    pub fn connect(url: &str, settings: &BTreeMap<String, String>) -> Result<Self> {
        Ok(Self {
            client: Arc::new(Client::connect(url, settings).map_err(Error::io(url.as_ref()))?),
            cache: Cache::open(settings)?,
            downloads: Mutex::default(),
            reachable: AtomicBool::new(true),
            lease: Mutex::default(),
        })
    }

    /// Writes the first head, once the store has shown that it can be trusted with it.
    pub fn create(&self, url: &str) -> Result<()> {
        let exists = || Error::AlreadyExists { location: url.to_owned() };
        let example =
            self.client.first_name(|name| !name.starts_with(PROBE_PREFIX)).map_err(Error::io(url.as_ref()))?;
        if if_found(self.read_head()).map_err(Error::io(url.as_ref()))?.is_some() {
            return Err(exists());
        } else if let Some(example) = example {
            return Err(Error::Occupied { path: url.into(), example, option: "--warehouse" });
        }
        if !self.honours_conditions().map_err(Error::io(url.as_ref()))? {
            return Err(Error::UnsafeStore { location: url.to_owned() });
        }
        let created = self.swap_head(None, Head::first(random_id()).encode()).map_err(Error::io(url.as_ref()))?;
        created.map(drop).ok_or_else(exists)
    }

    /// Whether racing writers have exactly one winner. Some stores take the conditions and ignore them.
    fn honours_conditions(&self) -> io::Result<bool> {
        // A winner whose reply is lost looks like a loser, so a race with an error or no winner is run again.
        let mut verdict = Ok(false);
        for _ in 0..TRIES {
            let name = format!("{PROBE_PREFIX}{}", random_id());
            let winners = self.race(&name, PutMode::Create).and_then(|winners| match &winners[..] {
                [tag] => self.race(&name, replacing(tag)),
                _ => Ok(winners),
            });
            self.client.delete(&name)?;
            match winners.map(|winners| winners.len()) {
                Ok(count @ 1..) => return Ok(count == 1),
                other => verdict = other.map(|_| false),
            }
        }
        verdict
    }

    /// The entity tags of the writers that won.
    fn race(&self, name: &str, condition: PutMode) -> io::Result<Vec<String>> {
        std::thread::scope(|scope| {
            let put = || self.client.put_if(name, random_id().to_string().into(), condition.clone());
            let racers: Vec<_> = (0..RACERS).map(|_| scope.spawn(put)).collect();
            racers.into_iter().filter_map(|racer| racer.join().expect("a put does not panic").transpose()).collect()
        })
    }

    fn download(&self, name: &str) -> io::Result<Arc<dyn Content>> {
        if let Some(cached) = self.cache.get(name) {
            return Ok(cached);
        }
        let bytes = self.client.get(name)?.0;
        // A damaged segment is not kept, but those of its tiles that are intact can still be served.
        let intact = FileId::from_name(name).is_some_and(|file| file.digest == Digest::of(&bytes));
        Ok(intact.then(|| self.cache.insert(name, &bytes)).flatten().unwrap_or_else(|| Arc::new(bytes)))
    }
}

fn replacing(tag: &str) -> PutMode {
    PutMode::Update(object_store::UpdateVersion { e_tag: Some(tag.to_owned()), version: None })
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
        Ok(Arc::new(self.client.get(name)?.0))
    }

    fn size(&self, name: &str) -> io::Result<u64> {
        self.client.size(name)
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        Ok(self.client.list(folder)?.into_iter().map(|(name, _)| name).collect())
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
    fn read_head(&self) -> io::Result<Option<Record>> {
        let head = if_found(self.client.get(HEAD));
        self.reachable.store(head.is_ok(), Ordering::Relaxed);
        match head? {
            Some((bytes, tag)) => Ok(Some(Record { bytes: bytes.into(), tag })),
            None if self.list(Role::Commit.folder())?.iter().any(|name| FileId::from_name(name).is_some()) => Ok(None),
            None => Err(ErrorKind::NotFound.into()),
        }
    }

    fn swap_head(&self, expected: Option<&Record>, bytes: Vec<u8>) -> io::Result<Option<Record>> {
        let mode = expected.map_or(PutMode::Create, |record| replacing(&record.tag));
        let mut tries = 0;
        loop {
            tries += 1;
            let put = self.client.put_if(HEAD, bytes.clone().into(), mode.clone());
            if let Ok(Some(tag)) = put {
                return Ok(Some(Record { bytes, tag }));
            }
            // The reply to a swap that worked may have been lost, and then a retry is refused. The head tells.
            match if_found(self.read_head())?.flatten() {
                Some(head) if head.bytes == bytes => return Ok(Some(head)),
                head if head.as_ref() != expected => return Ok(None),
                _ if tries == TRIES => return put.and(Err(io::Error::other("the store refuses the swap"))),
                _ => {}
            }
        }
    }

    fn try_lock(&self, turn: Turn) -> io::Result<Option<Guard>> {
        let Some(lease) = Lease::try_take(&self.client, turn)?.map(Arc::new) else { return Ok(None) };
        *self.lease.lock() = Arc::downgrade(&lease);
        Ok(Some(Box::new(lease)))
    }
}

impl Store for Bucket {
    fn medium(&self) -> Medium {
        Medium::Bucket
    }

    fn open_near(&self, name: &str) -> io::Result<Arc<dyn Content>> {
        if let Some(cached) = self.cache.get(name) {
            return Ok(cached);
        } else if !self.reachable.load(Ordering::Relaxed) {
            return Err(io::Error::other("the store cannot be reached"));
        }
        let download = self.downloads.lock().entry(name.to_owned()).or_default().clone();
        let result = download.get_or_init(|| {
            let result = self.download(name).map_err(|error| (error.kind(), error.to_string()));
            self.downloads.lock().remove(name);
            result
        });
        result.clone().map_err(|(kind, cause)| io::Error::new(kind, cause))
    }

    fn forget_near(&self, name: &str) -> bool {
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

    fn space(&self) -> io::Result<Option<Space>> {
        Ok(None)
    }
}
