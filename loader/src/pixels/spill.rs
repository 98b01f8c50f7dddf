//! The temporary file for decoded pages that do not fit in memory. Any number of threads may use it at once.

use std::collections::HashMap;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::{Arc, OnceLock};

use bytemuck::Pod;
use parking_lot::Mutex;
use terra_reader::{Error, Result, Scratch};

use super::page::Page;

pub struct SpillFile {
    scratch: Scratch,
    /// Made at the first write.
    file: OnceLock<Result<File>>,
    space: Mutex<Space>,
}

/// The file is divided into slots whose sizes are powers of two, so that a freed one fits many later pages.
#[derive(Default)]
struct Space {
    end: u64,
    /// The offsets of free slots, by their size.
    free: HashMap<u64, Vec<u64>>,
}

impl Space {
    fn take_slot(&mut self, slot_bytes: u64) -> u64 {
        if let Some(offset) = self.free.get_mut(&slot_bytes).and_then(Vec::pop) {
            return offset;
        }
        let offset = self.end;
        self.end += slot_bytes;
        offset
    }
}

/// A page in the file. Its slot is used again once this is dropped.
pub struct SpilledPage {
    spill: Arc<SpillFile>,
    offset: u64,
    bytes: usize,
    holds_numbers: bool,
}

fn slot_bytes(page_bytes: usize) -> u64 {
    page_bytes.next_power_of_two() as u64
}

impl SpillFile {
    pub fn new(scratch: Scratch) -> Arc<Self> {
        Arc::new(Self { scratch, file: OnceLock::new(), space: Mutex::default() })
    }

    /// How large the file has grown.
    pub fn bytes(&self) -> u64 {
        self.space.lock().end
    }

    fn file(&self) -> Result<&File> {
        self.file.get_or_init(|| self.scratch.file()).as_ref().map_err(Error::clone)
    }

    pub fn write(self: &Arc<Self>, page: &Page) -> Result<SpilledPage> {
        let bytes = page.bytes();
        let offset = self.space.lock().take_slot(slot_bytes(bytes.len()));
        let holds_numbers = matches!(page, Page::Numbers(_));
        let spilled = SpilledPage { spill: Arc::clone(self), offset, bytes: bytes.len(), holds_numbers };
        self.file()?.write_all_at(bytes, offset).map_err(Error::scratch)?;
        Ok(spilled)
    }
}

impl SpilledPage {
    pub fn read(&self) -> Result<Page> {
        Ok(if self.holds_numbers { Page::Numbers(self.read_pixels()?) } else { Page::Colours(self.read_pixels()?) })
    }

    fn read_pixels<P: Pod>(&self) -> Result<Vec<P>> {
        let mut pixels = bytemuck::zeroed_vec(self.bytes / size_of::<P>());
        let file = self.spill.file()?;
        file.read_exact_at(bytemuck::cast_slice_mut(&mut pixels), self.offset).map_err(Error::scratch)?;
        Ok(pixels)
    }
}

impl Drop for SpilledPage {
    fn drop(&mut self) {
        self.spill.space.lock().free.entry(slot_bytes(self.bytes)).or_default().push(self.offset);
    }
}
