//! A checkpoint lets an interrupted change go on where it stopped. Losing one costs time and nothing else.
//!
//! A checkpoint is a small file that names progress files: lists of the squares staged so far, and the state that the
//! writer saved. It is written only once those, and the squares' segments, are durable.

use std::collections::BTreeSet;

use bytes::Bytes;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::staged::StagedSquares;
use crate::catalog::squares::SegmentEntry;
use crate::format::file::{FileId, FileRole};
use crate::format::{FORMAT, from_json, to_json};
use crate::mirrors::Mirrors;
use crate::mirrors::calls::FILE_TIMEOUT;
use crate::session::Session;
use crate::storage::if_found;
use crate::{Digest, Result, Snapshot};

#[derive(Serialize, Deserialize)]
struct CheckpointRecord {
    format: u64,
    /// The hash of the name that the writer gave to its job.
    job: Digest,
    /// The root of the catalog that the change began from.
    base: Option<Digest>,
    time: Timestamp,
    /// Each lists the squares staged between one checkpoint and the next, so that a checkpoint costs only what is new.
    batches: Vec<Digest>,
    state: Digest,
}

pub struct Checkpoint {
    file: FileId,
    record: CheckpointRecord,
}

/// What a checkpoint holds.
pub struct SavedProgress {
    pub squares: StagedSquares,
    /// The writer's own bytes.
    pub state: Vec<u8>,
}

impl Checkpoint {
    /// Every readable checkpoint of a change that began from the catalog `base`, oldest first.
    pub fn all(session: &Session, base: Option<Digest>) -> Result<Vec<Self>> {
        let listings = session.call_all(FILE_TIMEOUT, |store| store.list(FileRole::Checkpoint.folder()))?;
        let files: BTreeSet<_> = listings.iter().flatten().filter_map(|name| FileId::from_name(name)).collect();
        let mut checkpoints = Vec::new();
        for file in files {
            if let Ok(json) = session.mirrors.read(file)
                && let Ok(record) = from_json::<CheckpointRecord>(file.name(), json)
                && record.base == base
            {
                checkpoints.push(Self { file, record });
            }
        }
        checkpoints.sort_by_key(Self::time);
        Ok(checkpoints)
    }

    pub fn time(&self) -> Timestamp {
        self.record.time
    }

    /// Every file that resuming needs, as far as that can still be read.
    pub fn needed_files(&self, mirrors: &Mirrors) -> Vec<FileId> {
        match self.squares(mirrors) {
            Ok(squares) => segments(&squares).chain(self.own_files()).collect(),
            Err(_) => vec![self.file],
        }
    }

    fn progress_files(&self) -> impl Iterator<Item = FileId> {
        let digests = self.record.batches.iter().chain([&self.record.state]);
        digests.map(|&digest| FileRole::Progress.file(digest))
    }

    /// The checkpoint's file comes first, so that it is deleted before what it names.
    fn own_files(&self) -> impl Iterator<Item = FileId> {
        std::iter::once(self.file).chain(self.progress_files())
    }

    fn squares(&self, mirrors: &Mirrors) -> Result<StagedSquares> {
        let mut squares = StagedSquares::new();
        for &batch in &self.record.batches {
            let batch: Vec<(_, _)> = from_json("a checkpoint", read_progress(mirrors, batch)?)?;
            squares.extend(batch);
        }
        Ok(squares)
    }
}

fn segments(squares: &StagedSquares) -> impl Iterator<Item = FileId> {
    squares.values().flatten().map(SegmentEntry::file)
}

/// A progress file starts with a line that names its job, so that no two jobs share a file.
fn put_progress(session: &Session, job: Digest, mut body: Vec<u8>) -> Result<Digest> {
    body.splice(..0, format!("{job}\n").into_bytes());
    Ok(session.put(FileRole::Progress, body.into())?.digest)
}

fn read_progress(mirrors: &Mirrors, digest: Digest) -> Result<Bytes> {
    let file = mirrors.read(FileRole::Progress.file(digest))?;
    let body_start = file.iter().position(|&byte| byte == b'\n').map_or(0, |line_end| line_end + 1);
    Ok(file.slice(body_start..))
}

/// Saves and restores one change's checkpoints.
#[derive(Default)]
pub struct Checkpointer {
    latest: Option<Checkpoint>,
}

impl Checkpointer {
    /// `progress` has only the squares that were staged since the last checkpoint, which is then deleted.
    pub fn save(&mut self, session: &Session, base: &Snapshot, job: &str, progress: SavedProgress) -> Result<()> {
        let job = Digest::of(job.as_bytes());
        let mut batches = self.latest.as_ref().map(|latest| latest.record.batches.clone()).unwrap_or_default();
        let batch: Vec<_> = progress.squares.into_iter().collect();
        batches.push(put_progress(session, job, to_json(&batch).into())?);
        let state = put_progress(session, job, progress.state)?;
        let base = base.commit.contents.catalog;
        let record = CheckpointRecord { format: FORMAT, job, base, time: Timestamp::now(), batches, state };
        session.flush()?;
        let file = session.put(FileRole::Checkpoint, to_json(&record).into())?;
        session.flush()?;

        let checkpoint = Checkpoint { file, record };
        let kept: BTreeSet<_> = checkpoint.own_files().collect();
        if let Some(previous) = self.latest.replace(checkpoint) {
            delete(session, previous.own_files().filter(|file| !kept.contains(file)).collect());
        }
        Ok(())
    }

    /// What the latest checkpoint of `job` holds, once every healthy mirror has its segments.
    /// `None` if there is no such checkpoint, or any of it is damaged.
    pub fn restore(&mut self, session: &Session, base: &Snapshot, job: &str) -> Result<Option<SavedProgress>> {
        let job = Digest::of(job.as_bytes());
        let checkpoints = Checkpoint::all(session, base.commit.contents.catalog)?;
        let Some(checkpoint) = checkpoints.into_iter().rfind(|checkpoint| checkpoint.record.job == job) else {
            return Ok(None);
        };
        let Ok(squares) = checkpoint.squares(&session.mirrors) else { return Ok(None) };
        let Ok(state) = read_progress(&session.mirrors, checkpoint.record.state) else { return Ok(None) };
        let files = segments(&squares).chain(checkpoint.progress_files()).collect();
        let copied = session.copy_missing(&session.mirrors, &files)?;
        if !copied.damaged.is_empty() {
            return Ok(None);
        }
        self.latest = Some(checkpoint);
        Ok(Some(SavedProgress { squares, state: state.into() }))
    }

    pub fn discard(&mut self, session: &Session) {
        if let Some(checkpoint) = self.latest.take() {
            delete(session, checkpoint.own_files().collect());
        }
    }
}

fn delete(session: &Session, files: Vec<FileId>) {
    // Whatever is left is gc's to remove.
    let _ = session.call_all(FILE_TIMEOUT, move |store| {
        for file in &files {
            if_found(store.delete(&file.name()))?;
        }
        Ok(())
    });
}
