//! An open gazetteer: the parts of its database that have been read so far.

use std::{path::Path, sync::OnceLock};

use parking_lot::Mutex;
use terra_warehouse::Snapshot;

use crate::{
    ATTACHMENT, Error,
    database::{Database, Summary},
    index::{Dictionary, Geography, Shard, Tree},
};

/// One version of the place names. The default one has none, and finds only coordinates.
#[derive(Default)]
pub struct Gazetteer {
    pub(crate) names: Option<Names>,
}

impl Gazetteer {
    pub fn of(snapshot: &Snapshot) -> Result<Self, Error> {
        snapshot.attachment(ATTACHMENT)?.map_or(Ok(Self::default()), |attachment| Self::open(&attachment.path))
    }

    pub fn open(path: &Path) -> Result<Self, Error> {
        let database = Database::open(path)?;
        let (summary, mut geography) = (database.summary()?, database.geography()?);
        let divisions = Dictionary::decode(std::mem::take(&mut geography.keys), geography.meanings.len());
        let divisions = divisions.ok_or_else(|| database.damaged("index of regions"))?;
        let shards = summary.shards.iter().map(|_| Part::default()).collect();
        Ok(Self {
            names: Some(Names {
                database,
                summary,
                geography,
                divisions,
                shards,
                reversed_keys: Part::default(),
                tree: Part::default(),
            }),
        })
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_none()
    }

    /// Reads the indexes into memory now, so that no later query waits for one. Queries can run meanwhile.
    pub fn warm(&self) -> Result<(), Error> {
        let Some(names) = &self.names else { return Ok(()) };
        names.tree()?;
        names.reversed_keys()?;
        names.summary.shards.iter().try_for_each(|&first_byte| names.shard(first_byte).map(drop))
    }
}

pub(crate) struct Names {
    pub database: Database,
    pub summary: Summary,
    pub geography: Geography,
    /// The keys of `geography.meanings`.
    pub divisions: Dictionary,
    shards: Vec<Part<Shard>>,
    reversed_keys: Part<Dictionary>,
    tree: Part<Tree>,
}

impl Names {
    /// `None` if no key starts with this byte.
    pub fn shard(&self, first_byte: u8) -> Result<Option<&Shard>, Error> {
        let at = self.summary.shards.binary_search(&first_byte).ok();
        at.map(|at| self.shards[at].get(|| self.database.shard(first_byte))).transpose()
    }

    pub fn reversed_keys(&self) -> Result<&Dictionary, Error> {
        self.reversed_keys.get(|| self.database.reversed_keys())
    }

    pub fn tree(&self) -> Result<&Tree, Error> {
        self.tree.get(|| self.database.tree())
    }
}

/// Read once, by one thread, when first needed. A failed read is tried again.
struct Part<T> {
    value: OnceLock<T>,
    reading: Mutex<()>,
}

impl<T> Default for Part<T> {
    fn default() -> Self {
        Self { value: OnceLock::new(), reading: Mutex::new(()) }
    }
}

impl<T> Part<T> {
    fn get(&self, read: impl FnOnce() -> Result<T, Error>) -> Result<&T, Error> {
        if let Some(value) = self.value.get() {
            return Ok(value);
        }
        let _reading = self.reading.lock();
        match self.value.get() {
            Some(value) => Ok(value),
            None => read().map(|value| self.value.get_or_init(|| value)),
        }
    }
}
