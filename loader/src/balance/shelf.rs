//! The temporary file in which overviews and rims wait, so that a block of any size needs the same memory.

use std::fs::File;
use std::marker::PhantomData;
use std::os::unix::fs::FileExt;
use std::sync::atomic::{AtomicU64, Ordering};

use bytemuck::Pod;
use terra_reader::{Error, Result, Scratch};

/// Any number of threads may use it at once.
pub struct Shelf {
    file: File,
    end: AtomicU64,
}

/// Where some items are on the shelf.
pub struct Shelved<T> {
    offset: u64,
    count: usize,
    item: PhantomData<T>,
}

impl Shelf {
    pub fn new(scratch: &Scratch) -> Result<Self> {
        Ok(Self { file: scratch.file()?, end: AtomicU64::new(0) })
    }

    pub fn put<T: Pod>(&self, items: &[T]) -> Result<Shelved<T>> {
        let offset = self.end.fetch_add(size_of_val(items) as u64, Ordering::Relaxed);
        self.file.write_all_at(bytemuck::cast_slice(items), offset).map_err(Error::scratch)?;
        Ok(Shelved { offset, count: items.len(), item: PhantomData })
    }

    pub fn get<T: Pod>(&self, shelved: &Shelved<T>) -> Result<Vec<T>> {
        let mut items = bytemuck::zeroed_vec(shelved.count);
        self.file.read_exact_at(bytemuck::cast_slice_mut(&mut items), shelved.offset).map_err(Error::scratch)?;
        Ok(items)
    }
}
