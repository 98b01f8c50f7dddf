//! A cut in progress, kept in the warehouse so that it can go on after an interruption.
//!
//! A checkpoint is found by the name of its job, which covers Terra's version. So no other version reads these bytes.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use terra_grid::TileKey;
use terra_tile::TileBuffer;
use terra_warehouse::Change;

use super::queue::TreeNode;
use super::traversal::FinishedNodes;
use crate::cut::pyramid::{CutLog, FinishedNode};
use crate::cut::store::TileUpdate;
use crate::pixels::{DataScan, SavedScan};
use crate::report::{Error, Rejection};

/// A checkpoint can be tens of megabytes. This much spare room lets the warehouse add its heading without a copy.
const HEADING_BYTES: usize = 1024;

pub struct Checkpoints<'a> {
    pub change: &'a Change,
    /// The same for the same work, and different for any other.
    pub job: String,
    /// What has been learnt of the scenes from their decoded pixels is kept too, so that none is decoded again.
    pub scans: Vec<Arc<DataScan>>,
}

#[derive(Default)]
pub struct Saved {
    pub log: CutLog,
    pub finished: FinishedNodes,
}

/// Paths are kept as `OsString`, which need not be UTF-8.
#[derive(Serialize, Deserialize)]
struct Encoded {
    /// Each with its message.
    failures: Vec<(OsString, String)>,
    stand_ins: Vec<OsString>,
    tiles_written: u64,
    nodes: Vec<EncodedNode>,
    scans: Vec<Option<SavedScan>>,
}

#[derive(Serialize, Deserialize)]
struct EncodedNode {
    at: TreeNode,
    lossless_half: Option<Vec<u8>>,
    depth: u8,
    is_changed: bool,
    unstaged: Vec<(TileKey, TileUpdate)>,
}

impl Checkpoints<'_> {
    pub(super) fn save(&self, saved: &Saved) -> Result<(), Error> {
        let encoded = encode(saved, &self.scans)?;
        let bytes = postcard::experimental::serialized_size(&encoded)
            .and_then(|size| postcard::to_io(&encoded, Vec::with_capacity(size + HEADING_BYTES)))
            .expect("every list in a checkpoint has a known length");
        drop(encoded);
        Ok(self.change.checkpoint(&self.job, bytes)?)
    }

    /// Also stages the segments that had been staged. `None` if there is no checkpoint, or it cannot be read, which
    /// only means starting again.
    pub(super) fn restore(&self) -> Result<Option<Saved>, Error> {
        let Some(bytes) = self.change.resume(&self.job)? else { return Ok(None) };
        Ok(postcard::from_bytes(&bytes).ok().and_then(|encoded| decode(encoded, &self.scans)))
    }
}

fn encode(Saved { log, finished }: &Saved, scans: &[Arc<DataScan>]) -> Result<Encoded, Error> {
    let mut nodes = Vec::new();
    for (&at, node) in finished {
        let lossless_half = match &node.half {
            Some(half) => Some(half.to_lossless()?),
            None => None,
        };
        let unstaged = node.unstaged.clone();
        nodes.push(EncodedNode { at, lossless_half, depth: node.depth, is_changed: node.is_changed, unstaged });
    }
    Ok(Encoded {
        failures: log.failures.iter().map(|(path, cause)| (path.into(), cause.to_string())).collect(),
        stand_ins: log.stand_ins.iter().map(OsString::from).collect(),
        tiles_written: log.tiles_written,
        nodes,
        scans: scans.iter().map(|scan| scan.save()).collect(),
    })
}

fn decode(encoded: Encoded, scans: &[Arc<DataScan>]) -> Option<Saved> {
    for (scan, saved) in scans.iter().zip(&encoded.scans) {
        if let Some(saved) = saved {
            scan.merge(saved);
        }
    }

    let mut finished = FinishedNodes::new();
    for EncodedNode { at, lossless_half, depth, is_changed, unstaged } in encoded.nodes {
        let half = match lossless_half {
            Some(bytes) => Some(TileBuffer::from_lossless(&bytes).ok()?),
            None => None,
        };
        finished.insert(at, Arc::new(FinishedNode { half, depth, is_changed, unstaged }));
    }
    let failures = encoded.failures.into_iter();
    let log = CutLog {
        failures: failures.map(|(path, message)| (path.into(), Rejection::BeforeInterruption(message))).collect(),
        stand_ins: encoded.stand_ins.into_iter().map(Into::into).collect(),
        tiles_written: encoded.tiles_written,
        was_resumed: true,
        // The guard has found them already.
        holes: BTreeSet::new(),
    };
    Some(Saved { log, finished })
}
