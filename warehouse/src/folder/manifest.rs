//! The manifest: the file in a warehouse's folder that says where the mirrors are.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::Digest;
use crate::format::FORMAT;
use crate::mirrors::MIRROR_COUNT;

pub const MANIFEST_FILE: &str = "warehouse.json";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    format: u64,
    /// The warehouse's id, which each mirror's head repeats.
    pub id: Digest,
    /// Relative to the warehouse's folder if inside it, so that the folder can be moved.
    pub mirrors: [PathBuf; MIRROR_COUNT],
}

impl Manifest {
    /// For a new warehouse with all of its mirrors inside its own folder.
    pub fn with_inner_mirrors() -> Self {
        let mirrors = std::array::from_fn(|index| format!("mirror-{}", index + 1).into());
        Self { format: FORMAT, id: Digest::random(), mirrors }
    }
}
