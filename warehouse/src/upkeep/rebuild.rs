//! Refilling a mirror, in its place or in a new one. This is the only thing that writes to a blank directory.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::Serialize;

use super::scrub::verify;
use crate::format::file::FileId;
use crate::format::head::Head;
use crate::mirrors::COPIES;
use crate::mirrors::calls::LAST_RESORT;
use crate::mirrors::mirror::Mirror;
use crate::mirrors::note::Note;
use crate::mirrors::repair::FILE_PATIENCE;
use crate::mirrors::session::Session;
use crate::mirrors::survey::{Finding, Survey};
use crate::storage::{Record, Turn, if_found};
use crate::warehouse::Home;
use crate::{CommitId, Error, Result, Warehouse};

#[derive(Clone, Debug, Default)]
pub struct Rebuild {
    /// From 1.
    pub mirror: usize,
    /// A new place for it.
    pub at: Option<PathBuf>,
    /// Go on from a single survivor, though it may lack acknowledged changes.
    pub accept_loss: bool,
}

#[derive(Debug, Serialize)]
pub struct Rebuilt {
    pub path: String,
    /// The place that it was moved from, which is no longer used.
    pub former_path: Option<String>,
    pub commit: CommitId,
    pub files: u64,
    pub bytes: u64,
    pub seconds: f64,
    /// A line for each other mirror that is down.
    pub degraded: Vec<String>,
}

impl Warehouse {
    pub fn rebuild(&self, order: &Rebuild, on_wait: impl FnOnce()) -> Result<Rebuilt> {
        let (number, mirrors) = (order.mirror, &self.0.mirrors);
        let Some(Home { folder, layout }) = &self.0.home else {
            return Err(Error::NoMirrors { location: mirrors.all()[0].path.clone() });
        };
        if !(1..=COPIES).contains(&number) {
            return Err(Error::Invalid { text: number.to_string(), expected: "a mirror: 1, 2 or 3" });
        }
        let (locks, survey) = self.lock(Turn::Alone, on_wait)?;
        let (started, mut layout, former) =
            (Instant::now(), layout.lock().clone(), mirrors.all().swap_remove(number - 1));
        if let Some(at) = &order.at {
            layout = folder.with_mirror(&layout, number, at)?;
            folder.require_apart(&layout)?;
        }
        let named = folder.mirrors(&layout).swap_remove(number - 1);
        let moved = named.path != former.path;
        let target = if moved { named } else { former.clone() };
        let refuse = |cause: String| Error::CannotRebuild { number, path: target.path.clone(), cause };

        let record = target
            .call(FILE_PATIENCE, |store| if_found(store.read_head()))
            .map_err(|cause| refuse(cause.to_string()))?;
        folder.require_mirror_site(&layout, number, "--at")?;
        let record = record.flatten();
        if let Some(cause) = self.reason_to_spare(&target, record.as_ref(), &survey.head)? {
            return Err(refuse(cause));
        }
        if !survey.certain && !order.accept_loss {
            return Err(self.loss_not_accepted(&survey));
        }

        let usable = survey.findings.iter().filter(|finding| finding.vote().is_some() && locks.holds(&finding.mirror));
        let has_quorum = survey.reconstructed || usable.count() >= mirrors.quorum();
        let open = if has_quorum { Session::open } else { Session::open_without_quorum };
        let mut session = open(mirrors.clone(), locks, survey)?;

        let prepared = target.call(LAST_RESORT, |store| {
            store.prepare().and_then(|()| Ok((store.read_head()?, store.try_lock(Turn::Alone)?)))
        });
        let (record, lock) = prepared.map_err(|cause| refuse(cause.to_string()))?;
        let holders: Vec<_> = mirrors.all().into_iter().filter(|mirror| mirror.is_current()).collect();
        session.admit(target.clone(), record, lock);
        let copied = session.catch_up(&holders, std::slice::from_ref(&target), &self.bad_copies(&session, &target)?)?;
        if session.fault_of(number).is_none() {
            session.swap(session.head.clone())?;
        }
        if let Some(fault) = session.fault_of(number) {
            return Err(refuse(fault));
        }
        let unrepaired = copied.damaged.len();
        Note::update(&target, move |note| note.unrepaired = unrepaired);
        folder.store_layout(&layout)?;
        Ok(Rebuilt {
            path: target.path.clone(),
            former_path: moved.then(|| former.path.clone()),
            commit: session.head.commit,
            files: copied.files,
            bytes: copied.bytes,
            seconds: started.elapsed().as_secs_f64(),
            degraded: session.faults(),
        })
    }

    /// Why what is already at the target must not be overwritten.
    fn reason_to_spare(&self, target: &Mirror, record: Option<&Record>, head: &Head) -> Result<Option<String>> {
        let Some(own) = record.map(|record| Head::decode(&target.path, &record.bytes)).transpose()?.flatten() else {
            return Ok(None);
        };
        if own.warehouse != head.warehouse {
            return Ok(Some("it belongs to another warehouse; name an empty folder with --at".into()));
        }
        let outranked = own.generation == head.generation && own.rank() <= head.rank();
        Ok((!outranked && !self.0.mirrors.leads_to(own.commit, head.commit)?).then(|| {
            "it holds commits that the warehouse does not know; move it aside, or name an empty folder with --at".into()
        }))
    }

    fn loss_not_accepted(&self, survey: &Survey) -> Error {
        let last_commit = match self.0.mirrors.commit(survey.head.commit) {
            Ok(commit) if commit.log.number > 0 => {
                format!("number {} ({} at {:.0})", commit.log.number, commit.log.report.action, commit.log.time)
            }
            _ => format!("number {}", survey.head.commit.number),
        };
        let survivor =
            survey.findings.iter().filter(|one| one.obstacle().is_none()).max_by_key(|one| one.vote().is_some());
        Error::LossNotAccepted { survivor: survivor.map_or(0, |one: &Finding| one.mirror.number), last_commit }
    }

    /// The files that the target already holds but that fail their check.
    fn bad_copies(&self, session: &Session, target: &Arc<Mirror>) -> Result<BTreeSet<FileId>> {
        let target = std::slice::from_ref(target);
        let held: Vec<_> = session.holdings(target)?.into_iter().flat_map(|(_, files)| files).collect();
        let bad = Mutex::new(BTreeSet::new());
        self.0.mirrors.in_parallel(&Vec::from_iter(held.chunks(16)), |&files| {
            let batch = files.to_vec();
            for (_, sizes) in
                session.call(target, LAST_RESORT, move |store| Ok(verify(store, &batch, Duration::ZERO)))?
            {
                bad.lock().extend(files.iter().zip(sizes).filter(|(_, size)| size.is_err()).map(|(file, _)| *file));
            }
            Ok(())
        })?;
        Ok(bad.into_inner())
    }
}
