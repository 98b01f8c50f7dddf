//! A checkpoint lets an interrupted change go on where it stopped. Losing one costs time and nothing else.

use std::collections::BTreeSet;

use bytes::Bytes;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::staged::StagedSquares;
use crate::catalog::squares::Entry;
use crate::format::file::{FileId, Role};
use crate::format::{FORMAT, from_json, to_json};
use crate::mirrors::Mirrors;
use crate::mirrors::catch_up::Damaged;
use crate::mirrors::repair::FILE_PATIENCE;
use crate::mirrors::session::Session;
use crate::storage::{Store, if_found};
use crate::{Digest, Result, Snapshot};

#[derive(Clone, Serialize, Deserialize)]
pub struct Checkpoint {
    format: u64,
    job: Digest,
    /// The root of the catalog that the change began from.
    pub base: Option<Digest>,
    pub time: Timestamp,
    /// The squares staged between one checkpoint and the next, so that each costs only what is new.
    batches: Vec<Digest>,
    state: Digest,
}

impl Checkpoint {
    /// Every readable checkpoint, oldest first.
    pub fn all(session: &Session) -> Result<Vec<(FileId, Self)>> {
        let listings = session.call(&session.sound(), FILE_PATIENCE, |store| store.list(Role::Checkpoint.folder()))?;
        let files: BTreeSet<_> =
            listings.iter().flat_map(|(_, names)| names).flat_map(|name| FileId::from_name(name)).collect();
        let read = |file: FileId| Some((file, from_json::<Self>(file.name(), session.mirrors.read(file).ok()?).ok()?));
        let mut all: Vec<_> = files.into_iter().filter_map(read).collect();
        all.sort_by_key(|(_, checkpoint)| checkpoint.time);
        Ok(all)
    }

    fn parts(&self) -> impl Iterator<Item = FileId> {
        self.batches.iter().chain([&self.state]).map(|&digest| Role::Progress.file(digest))
    }

    fn squares(&self, mirrors: &Mirrors) -> Result<StagedSquares> {
        let mut squares = StagedSquares::new();
        for &batch in &self.batches {
            squares.extend(from_json::<Vec<(_, _)>>("a checkpoint", read_part(mirrors, batch)?)?);
        }
        Ok(squares)
    }

    /// The files that resuming needs.
    pub fn files(&self, mirrors: &Mirrors) -> Result<Vec<FileId>> {
        Ok(segments(&self.squares(mirrors)?).chain(self.parts()).collect())
    }
}

fn segments(squares: &StagedSquares) -> impl Iterator<Item = FileId> {
    squares.values().flatten().map(|entry: &Entry| Role::Segment.file(entry.segment))
}

/// A part starts with a line that names its job, so that no two jobs share a file.
fn put_part(session: &Session, job: Digest, mut body: Vec<u8>) -> Result<Digest> {
    body.splice(..0, format!("{job}\n").into_bytes());
    Ok(session.put(Role::Progress, body.into())?.digest)
}

fn read_part(mirrors: &Mirrors, digest: Digest) -> Result<Bytes> {
    let part = mirrors.read(Role::Progress.file(digest))?;
    Ok(part.slice(part.iter().position(|&byte| byte == b'\n').map_or(0, |end| end + 1)..))
}

/// One change's checkpoints.
#[derive(Default)]
pub struct Checkpoints {
    latest: Option<(FileId, Checkpoint)>,
}

impl Checkpoints {
    pub fn save(
        &mut self,
        session: &Session,
        base: &Snapshot,
        job: &str,
        new: StagedSquares,
        state: Vec<u8>,
    ) -> Result<()> {
        let job = Digest::of(job.as_bytes());
        let mut batches = self.latest.as_ref().map(|(_, latest)| latest.batches.clone()).unwrap_or_default();
        batches.push(put_part(session, job, to_json(&Vec::from_iter(new)).into())?);
        let (base, state) = (base.commit.contents.catalog, put_part(session, job, state)?);
        let checkpoint = Checkpoint { format: FORMAT, job, base, time: Timestamp::now(), batches, state };
        session.flush()?;
        let file = session.put(Role::Checkpoint, to_json(&checkpoint).into())?;
        session.flush()?;
        let kept: BTreeSet<_> = checkpoint.parts().chain([file]).collect();
        if let Some((old_file, old)) = self.latest.replace((file, checkpoint)) {
            delete(session, [old_file].into_iter().chain(old.parts()).filter(|file| !kept.contains(file)).collect());
        }
        Ok(())
    }

    /// The squares and state of the latest checkpoint of `job`, once every sound mirror holds its segments.
    pub fn restore(
        &mut self,
        session: &Session,
        base: &Snapshot,
        job: &str,
    ) -> Result<Option<(StagedSquares, Vec<u8>)>> {
        let (job, base) = (Digest::of(job.as_bytes()), base.commit.contents.catalog);
        let latest = Checkpoint::all(session)?.into_iter().rfind(|(_, one)| one.job == job && one.base == base);
        let Some((file, checkpoint)) = latest else { return Ok(None) };
        let (Ok(squares), Ok(state)) =
            (checkpoint.squares(&session.mirrors), read_part(&session.mirrors, checkpoint.state))
        else {
            return Ok(None);
        };
        let (sound, files) = (session.sound(), segments(&squares).chain(checkpoint.parts()).collect());
        if !session.copy(&session.mirrors, session.lacking(&sound, &files)?, &sound, Damaged::Skip)?.damaged.is_empty()
        {
            return Ok(None);
        }
        self.latest = Some((file, checkpoint));
        Ok(Some((squares, state.into())))
    }

    pub fn discard(&mut self, session: &Session) {
        if let Some((file, checkpoint)) = self.latest.take() {
            delete(session, [file].into_iter().chain(checkpoint.parts()).collect());
        }
    }
}

fn delete(session: &Session, files: Vec<FileId>) {
    let delete =
        move |store: &dyn Store| files.iter().try_for_each(|file| if_found(store.delete(&file.name())).map(drop));
    // Whatever is left is gc's to remove.
    let _ = session.call(&session.sound(), FILE_PATIENCE, delete);
}
