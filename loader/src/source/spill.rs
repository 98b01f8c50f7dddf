//! The temporary file for decoded pixels that do not fit in memory. Any number of threads may use it at once.

use std::collections::HashMap;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use crate::Fault;
use crate::input::scratch_file;

#[derive(Default)]
pub struct Spill {
    file: OnceLock<Result<File, Fault>>,
    space: Mutex<Space>,
}

#[derive(Default)]
struct Space {
    end: u64,
    /// Offsets that can be used again, by the room at each.
    free: HashMap<u64, Vec<u64>>,
}

/// Some words in the file. Their room is used again once this is dropped.
pub struct Slot {
    spill: Arc<Spill>,
    offset: u64,
    words: usize,
}

fn room(words: usize) -> u64 {
    4 * words.next_power_of_two() as u64
}

impl Spill {
    /// How large the file has grown.
    pub fn bytes(&self) -> u64 {
        self.space.lock().end
    }

    fn file(&self) -> Result<&File, Fault> {
        self.file.get_or_init(scratch_file).as_ref().map_err(Fault::clone)
    }

    pub fn write(self: &Arc<Self>, words: &[u32]) -> Result<Slot, Fault> {
        let offset = {
            let (mut space, room) = (self.space.lock(), room(words.len()));
            space.free.get_mut(&room).and_then(Vec::pop).unwrap_or_else(|| {
                space.end += room;
                space.end - room
            })
        };
        let slot = Slot { spill: Arc::clone(self), offset, words: words.len() };
        self.file()?.write_all_at(bytemuck::cast_slice(words), offset).map_err(Fault::scratch)?;
        Ok(slot)
    }
}

impl Slot {
    pub fn read(&self) -> Result<Vec<u32>, Fault> {
        let mut words = vec![0; self.words];
        self.spill.file()?.read_exact_at(bytemuck::cast_slice_mut(&mut words), self.offset).map_err(Fault::scratch)?;
        Ok(words)
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.spill.space.lock().free.entry(room(self.words)).or_default().push(self.offset);
    }
}
