//! An open database, and those of its indexes that queries have needed so far.

use std::{path::Path, sync::OnceLock};

use parking_lot::Mutex;

use super::{read::Database, schema::Contents};
use crate::{
    error::{DatabaseError, Error},
    index::{Divisions, KdTree, NamePartition, trie::Trie},
};

pub struct Indexes {
    pub database: Database,
    pub contents: Contents,
    pub divisions: Divisions,
    /// Its postings are `divisions.meanings`.
    pub division_keys: Trie,
    /// In the order of `contents.partition_bytes`.
    name_partitions: Vec<ReadOnce<NamePartition>>,
    reversed_keys: ReadOnce<Trie>,
    kd_tree: ReadOnce<KdTree>,
}

impl Indexes {
    /// Reads only the small parts.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let database = Database::open(path)?;
        let contents = database.contents()?;
        let mut divisions = database.divisions()?;
        let division_keys = Trie::decode(std::mem::take(&mut divisions.keys), divisions.meanings.len())
            .ok_or_else(|| database.error(DatabaseError::DamagedDivisionIndex))?;
        let name_partitions = contents.partition_bytes.iter().map(|_| ReadOnce::new()).collect();
        Ok(Self {
            database,
            contents,
            divisions,
            division_keys,
            name_partitions,
            reversed_keys: ReadOnce::new(),
            kd_tree: ReadOnce::new(),
        })
    }

    pub fn read_all(&self) -> Result<(), Error> {
        self.kd_tree()?;
        self.reversed_keys()?;
        for &first_byte in &self.contents.partition_bytes {
            self.name_partition(first_byte)?;
        }
        Ok(())
    }

    /// `None` if no key starts with this byte.
    pub fn name_partition(&self, first_byte: u8) -> Result<Option<&NamePartition>, Error> {
        let Ok(at) = self.contents.partition_bytes.binary_search(&first_byte) else { return Ok(None) };
        let partition = self.name_partitions[at].get_or_read(|| self.database.name_partition(first_byte))?;
        Ok(Some(partition))
    }

    pub fn reversed_keys(&self) -> Result<&Trie, Error> {
        self.reversed_keys.get_or_read(|| self.database.reversed_keys())
    }

    pub fn kd_tree(&self) -> Result<&KdTree, Error> {
        self.kd_tree.get_or_read(|| self.database.kd_tree())
    }
}

/// A value that one thread reads when it is first needed, while the others wait. A failed read is tried again.
struct ReadOnce<T> {
    value: OnceLock<T>,
    reading: Mutex<()>,
}

impl<T> ReadOnce<T> {
    fn new() -> Self {
        Self { value: OnceLock::new(), reading: Mutex::new(()) }
    }

    fn get_or_read(&self, read: impl FnOnce() -> Result<T, Error>) -> Result<&T, Error> {
        if let Some(value) = self.value.get() {
            return Ok(value);
        }
        let _reading = self.reading.lock();
        // Another thread may have read it while this one waited for the lock.
        if let Some(value) = self.value.get() {
            return Ok(value);
        }
        let value = read()?;
        Ok(self.value.get_or_init(|| value))
    }
}
