//! How much may be uploaded.

use std::path::Path;
use std::time::Duration;

use bytesize::ByteSize;

use super::delivery::Delivery;
use crate::reply::{ApiError, Result};

/// Of one token, in all its deliveries.
pub const MAX_FILES: usize = 20_000;
const MAX_DELIVERIES: usize = 1000;
/// Uploads leave this much of their disk free, since the warehouse may be on it too.
const SPARE_DISK_BYTES: u64 = 1_000_000_000;
const REMEDY: &str = "load or discard earlier uploads first";

#[derive(Clone, Copy)]
pub struct UploadLimits {
    /// What one token may have waiting to be loaded, and so also the largest file.
    pub max_bytes: u64,
    /// How long a delivery is kept after its last upload or job.
    pub keep: Duration,
}

/// What one token has waiting.
#[derive(Default)]
pub struct Usage {
    deliveries: usize,
    pub files: usize,
    pub bytes: u64,
}

impl Usage {
    pub fn of<'a>(deliveries: impl Iterator<Item = &'a Delivery>) -> Self {
        let mut usage = Self::default();
        for delivery in deliveries {
            usage.deliveries += 1;
            usage.files += delivery.file_count();
            usage.bytes += delivery.bytes();
        }
        usage
    }

    pub fn require_room_for_delivery(&self) -> Result<()> {
        if self.deliveries >= MAX_DELIVERIES {
            let cause = format!("past a limit: one token may have {MAX_DELIVERIES} deliveries waiting; {REMEDY}");
            return Err(ApiError::TooLarge(cause));
        }
        Ok(())
    }

    pub fn require_room_for_file(&self, bytes: u64, limits: UploadLimits) -> Result<()> {
        let limit = ByteSize(limits.max_bytes).display().si();
        let cause = if bytes > limits.max_bytes {
            format!("past a limit: a file may be at most {limit}")
        } else if self.bytes.saturating_add(bytes) > limits.max_bytes {
            format!("past a limit: one token may have {limit} waiting; {REMEDY}")
        } else if self.files >= MAX_FILES {
            format!("past a limit: one token may have {MAX_FILES} files waiting; {REMEDY}")
        } else {
            return Ok(());
        };
        Err(ApiError::TooLarge(cause))
    }
}

/// `awaited_bytes` are all that uploads have announced and not yet sent.
pub fn require_disk(folder: &Path, awaited_bytes: u64) -> Result<()> {
    let disk = rustix::fs::statvfs(folder).map_err(ApiError::internal)?;
    let free_bytes = disk.f_bavail.saturating_mul(disk.f_frsize);
    if free_bytes.saturating_sub(SPARE_DISK_BYTES) < awaited_bytes { Err(ApiError::DiskFull) } else { Ok(()) }
}
