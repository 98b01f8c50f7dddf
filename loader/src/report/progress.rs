//! How a caller follows a change, and stops it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::error::Error;

/// How far a change has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// Another change holds the warehouse.
    Waiting,
    Inspecting {
        done: u64,
        files: u64,
    },
    /// A dry run is drawing thumbnails.
    Previewing {
        done: u64,
        files: u64,
    },
    /// Counted in frames and flights.
    Matching {
        done: u64,
        groups: u64,
    },
    /// Counted in scenes, each of which is reduced and later given its seam.
    Balancing {
        done: u64,
        steps: u64,
    },
    /// Into the warehouse, or out of it.
    CopyingOriginals {
        done: u64,
        bytes: u64,
    },
    /// Stored tiles are going to another layer.
    Carrying {
        done: u64,
        segments: u64,
    },
    /// Counted in tiles at the scenes' native scales.
    Cutting {
        done: u64,
        tiles: u64,
    },
    Committing,
}

/// The caller's view of one change while it runs.
pub struct Monitor<'a> {
    on_progress: Box<dyn Fn(Progress) + Send + Sync + 'a>,
    is_cancelled: Arc<AtomicBool>,
}

impl<'a> Monitor<'a> {
    /// `on_progress` may be called from any thread.
    pub fn new(on_progress: impl Fn(Progress) + Send + Sync + 'a) -> Self {
        Self { on_progress: Box::new(on_progress), is_cancelled: Arc::default() }
    }

    /// Asks the change to stop, from any thread. Unless it is being committed already, it fails with
    /// [`Error::Cancelled`] once its threads have finished the file or the few tiles that each has in hand.
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }

    /// For work that outlasts a borrow, as GDAL's does.
    pub(crate) fn cancellation(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.is_cancelled)
    }

    pub(crate) fn report(&self, progress: Progress) {
        (self.on_progress)(progress);
    }

    pub(crate) fn stop_if_cancelled(&self) -> Result<(), Error> {
        if self.is_cancelled.load(Ordering::Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }
}

impl Default for Monitor<'_> {
    /// One that ignores progress.
    fn default() -> Self {
        Self::new(|_| {})
    }
}
