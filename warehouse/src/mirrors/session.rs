//! A writer's hold on the mirrors, from taking their locks to swapping their heads.
//!
//! "Two of three, highest number wins" would lose acknowledged changes: a head that reached one mirror before a crash
//! could later outrank, or tie with, one that was acknowledged. So unless every mirror already agrees, a writer records
//! a new epoch on a quorum, adopts the highest head that it can see, and writes it back under that epoch.
//!
//! A mirror that fails any step is left out of the rest of the session, and so never takes a head whose files it lacks.

use std::collections::{BTreeSet, VecDeque};
use std::io;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use parking_lot::Mutex;

use super::Mirrors;
use super::calls::{Calls, LAST_RESORT, no_answer};
use super::mirror::Mirror;
use super::note::Note;
use super::repair::FILE_PATIENCE;
use super::survey::{Finding, HEADLESS, Survey};
use crate::format::commit::Commit;
use crate::format::file::{FileId, Role};
use crate::format::head::Head;
use crate::format::to_json;
use crate::storage::{Guard, Medium, Record, Store, Turn};
use crate::{CommitId, Error, Result};

const MAX_QUEUED_BYTES: usize = 48 << 20;
/// Each takes a thread and an open file per mirror.
const MAX_QUEUED_FILES: usize = 16;

/// The outcome of asking each mirror for its lock.
pub struct Locks(Vec<io::Result<Guard>>);

impl Locks {
    /// Locks every mirror that allows it, in order. `None` if another writer holds any.
    pub fn try_take(mirrors: &Mirrors, turn: Turn) -> Option<Self> {
        let patience = if mirrors.medium() == Medium::Bucket { LAST_RESORT } else { FILE_PATIENCE };
        let lock = |mirror: &Arc<Mirror>| match mirror.is_hung() {
            true => Some(Err(no_answer())),
            false => mirror.call(patience, move |store| store.try_lock(turn)).transpose(),
        };
        mirrors.all().iter().map(lock).collect::<Option<_>>().map(Self)
    }

    pub fn holds(&self, mirror: &Mirror) -> bool {
        self.0[mirror.number - 1].is_ok()
    }
}

struct Member {
    mirror: Arc<Mirror>,
    record: Option<Record>,
    fault: Option<String>,
    _lock: Option<Guard>,
}

struct Write {
    file: FileId,
    bytes: Bytes,
    targets: Vec<Arc<Mirror>>,
    calls: Calls<()>,
}

#[derive(Default)]
struct Queue {
    writes: VecDeque<Write>,
    unsynced_folders: BTreeSet<String>,
}

pub struct Session {
    pub mirrors: Arc<Mirrors>,
    pub head: Head,
    /// How many members must stay sound for the session to go on.
    needed: usize,
    members: Mutex<Vec<Member>>,
    queue: Mutex<Queue>,
    /// Lines for people about what catching up could not copy.
    pub(super) warnings: Mutex<Vec<String>>,
}

impl Session {
    /// Agrees on the head with a quorum, and catches up the mirrors that lag. `survey` was taken under `locks`.
    pub fn open(mirrors: Arc<Mirrors>, locks: Locks, survey: Survey) -> Result<Self> {
        let needed = mirrors.quorum();
        Self::open_with(mirrors, locks, survey, needed)
    }

    /// Goes on from the survey's head with whatever mirrors are left, in a new generation.
    pub fn open_without_quorum(mirrors: Arc<Mirrors>, locks: Locks, mut survey: Survey) -> Result<Self> {
        survey.head.start_generation();
        Self::open_with(mirrors, locks, survey, 0)
    }

    fn open_with(mirrors: Arc<Mirrors>, locks: Locks, survey: Survey, needed: usize) -> Result<Self> {
        let Survey { findings, head, reconstructed, .. } = survey;
        let members = findings.iter().zip(locks.0).map(|(finding, lock)| Member {
            mirror: finding.mirror.clone(),
            record: finding.record.clone(),
            fault: finding.obstacle().or_else(|| Some(format!("cannot be written: {}", lock.as_ref().err()?))),
            _lock: lock.ok(),
        });
        let members = Mutex::new(members.collect());
        let mut session = Self { mirrors, head, needed, members, queue: Mutex::default(), warnings: Mutex::default() };
        let record = session.head.encode();
        let unanimous = |finding: &Finding| finding.record.as_ref().is_some_and(|own| own.bytes == record);
        if session.faults().is_empty() && session.head.promised == session.head.epoch && findings.iter().all(unanimous)
        {
            // Guards against a power cut that takes back a head which a killed writer left unsynced, and we rely on.
            session.call(&session.sound(), FILE_PATIENCE, |store| store.sync(""))?;
            return Ok(session);
        }

        let vote = |mirror: &Mirror| findings[mirror.number - 1].vote();
        let epoch = findings.iter().filter_map(|finding| Some(finding.vote()?.promised)).max().unwrap_or(0) + 1;
        // A reconstructed head starts a generation, whose epochs nobody has used.
        if !reconstructed {
            let require_voters = || match session.sound().iter().filter(|mirror| vote(mirror).is_some()).count() {
                voters if voters < needed => Err(session.no_quorum(&findings)),
                _ => Ok(()),
            };
            require_voters()?;
            session.swap_each(|mirror| Some(Head { promised: epoch, ..vote(mirror)?.clone() }));
            require_voters()?;
        }

        let holds_head = |mirror: &Arc<Mirror>| vote(mirror).is_some_and(|own| own.commit == session.head.commit);
        let (mut holders, mut lagging): (Vec<_>, Vec<_>) = session.mirrors.all().into_iter().partition(holds_head);
        if reconstructed || holders.is_empty() {
            holders = findings.iter().filter(|one| one.obstacle().is_none()).map(|one| one.mirror.clone()).collect();
            lagging = holders.clone();
        }
        session.catch_up(&holders, &lagging, &BTreeSet::new())?;
        session.swap(Head { epoch, promised: epoch, ..session.head.clone() })?;
        for finding in findings.iter().filter(|one| one.vote().is_none() && one.mirror.is_current()) {
            finding.mirror.note_repair();
            // Whatever ruined its head may have ruined more, so a server scrubs it without delay.
            Note::update(&finding.mirror, |note| *note = Note::default());
        }
        Ok(session)
    }

    fn no_quorum(&self, findings: &[Finding]) -> Error {
        let headless = findings.iter().filter(|finding| finding.vote().is_none() && finding.obstacle().is_none());
        let lines = self.faults().into_iter().chain(headless.map(|finding| finding.mirror.fault(HEADLESS)));
        Error::NoQuorum { faults: lines.collect::<Vec<_>>().join("\n") }
    }

    /// Makes a prepared mirror a member, in place of the one with its number. That one's lock is kept to the end.
    pub fn admit(&mut self, mirror: Arc<Mirror>, record: Option<Record>, lock: Option<Guard>) {
        let members = self.members.get_mut();
        let replaced = members.extract_if(.., |member| member.mirror.number == mirror.number).next();
        let locks: Guard = Box::new((lock, replaced.and_then(|member| member._lock)));
        members.push(Member { mirror, record, fault: None, _lock: Some(locks) });
    }

    /// The members that have done all that was asked of them.
    pub fn sound(&self) -> Vec<Arc<Mirror>> {
        self.members.lock().iter().filter(|member| member.fault.is_none()).map(|member| member.mirror.clone()).collect()
    }

    pub fn fault_of(&self, number: usize) -> Option<String> {
        self.members.lock().iter().find(|member| member.mirror.number == number)?.fault.clone()
    }

    /// A line for each mirror that is down, and for anything else that the operator should hear.
    pub fn faults(&self) -> Vec<String> {
        let members = self.members.lock();
        let down = members.iter().filter_map(|member| Some(member.mirror.fault(member.fault.as_ref()?)));
        down.chain(self.warnings.lock().clone()).collect()
    }

    fn require_quorum(&self) -> Result<()> {
        if self.sound().len() < self.needed { Err(self.no_quorum(&[])) } else { Ok(()) }
    }

    /// Leaves out the mirrors that failed, and returns what the others answered.
    fn settle<T>(&self, targets: &[Arc<Mirror>], results: Vec<io::Result<T>>) -> Vec<(Arc<Mirror>, T)> {
        let mut members = self.members.lock();
        let answer = |(mirror, result): (&Arc<Mirror>, io::Result<T>)| match result {
            Ok(answer) => Some((mirror.clone(), answer)),
            Err(cause) => {
                mirror.set_current(false);
                let member = members.iter_mut().find(|member| Arc::ptr_eq(&member.mirror, mirror))?;
                member.fault.get_or_insert_with(|| format!("cannot be written: {cause}"));
                None
            }
        };
        targets.iter().zip(results).filter_map(answer).collect()
    }

    /// Those of `mirrors` that are sound.
    fn sound_among(&self, mirrors: &[Arc<Mirror>]) -> Vec<Arc<Mirror>> {
        self.sound().into_iter().filter(|sound| mirrors.iter().any(|mirror| Arc::ptr_eq(mirror, sound))).collect()
    }

    /// Makes a call on those of `targets` that are sound.
    pub fn call<T: Send + 'static>(
        &self,
        targets: &[Arc<Mirror>],
        patience: Duration,
        call: impl Fn(&dyn Store) -> io::Result<T> + Send + Sync + 'static,
    ) -> Result<Vec<(Arc<Mirror>, T)>> {
        let targets = self.sound_among(targets);
        let answers = self.settle(&targets, Calls::on_each(&targets, call).gather(patience));
        self.require_quorum().map(|()| answers)
    }

    /// Starts writing a file to every sound mirror. It waits only while the queue is full.
    pub fn put(&self, role: Role, bytes: Bytes) -> Result<FileId> {
        let file = role.file_of(&bytes);
        self.put_on(&self.sound(), file, bytes).map(|()| file)
    }

    pub fn put_on(&self, targets: &[Arc<Mirror>], file: FileId, bytes: Bytes) -> Result<()> {
        let mut queue = self.queue.lock();
        let is_due = |writes: &VecDeque<Write>| {
            let queued: usize = writes.iter().map(|write| write.bytes.len()).sum();
            let is_full = writes.len() >= MAX_QUEUED_FILES || queued + bytes.len() > MAX_QUEUED_BYTES;
            is_full || writes.front().is_some_and(|oldest| oldest.calls.have_returned())
        };
        while is_due(&queue.writes) && self.finish_oldest(&mut queue) {}
        self.require_quorum()?;
        let (targets, copy) = (self.sound_among(targets), bytes.clone());
        let calls = Calls::on_each(&targets, move |store| store.put(&file.name(), &copy));
        queue.writes.push_back(Write { file, bytes, targets, calls });
        queue.unsynced_folders.insert(file.folder());
        Ok(())
    }

    fn finish_oldest(&self, queue: &mut Queue) -> bool {
        let Some(Write { targets, calls, .. }) = queue.writes.pop_front() else { return false };
        // A mirror that has hung on one write is not waited for again on the next.
        let results = calls.gather_from(&self.sound(), FILE_PATIENCE);
        self.settle(&targets, results);
        true
    }

    /// A file of this session, whether or not it has reached a disk yet.
    pub fn read(&self, file: FileId) -> Result<Bytes> {
        let queued = self.queue.lock().writes.iter().find(|write| write.file == file).map(|write| write.bytes.clone());
        queued.map_or_else(|| self.mirrors.read(file), Ok)
    }

    /// Returns once a quorum holds every file put so far, durably.
    pub fn flush(&self) -> Result<()> {
        let mut queue = self.queue.lock();
        while self.finish_oldest(&mut queue) {}
        let folders = std::mem::take(&mut queue.unsynced_folders);
        // Guards against a power cut that keeps a commit or a head but loses the name of a file that it needs.
        self.call(&self.sound(), FILE_PATIENCE, move |store| folders.iter().try_for_each(|folder| store.sync(folder)))?;
        Ok(())
    }

    /// Swaps in the head that `choose` gives each sound member. Returns whether another writer had got there first.
    fn swap_each(&self, choose: impl Fn(&Mirror) -> Option<Head>) -> bool {
        let (mut calls, mut targets) = (Calls::new(), Vec::new());
        for member in self.members.lock().iter().filter(|member| member.fault.is_none()) {
            if let Some(head) = choose(&member.mirror) {
                let expected = member.record.clone();
                calls.start(&member.mirror, move |store| store.swap_head(expected.as_ref(), head.encode()));
                targets.push(member.mirror.clone());
            }
        }
        let results = calls.gather(FILE_PATIENCE);
        if self.needed == 1 && matches!(results[..], [Ok(None)]) {
            return true;
        }
        let changed = || io::Error::other("its head was changed by something else");
        let results = results.into_iter().map(|result| result?.ok_or_else(changed)).collect();
        for (mirror, record) in self.settle(&targets, results) {
            for member in self.members.lock().iter_mut().filter(|member| Arc::ptr_eq(&member.mirror, &mirror)) {
                member.record = Some(record.clone());
            }
        }
        false
    }

    /// Makes `head` the next head.
    pub fn swap(&mut self, head: Head) -> Result<()> {
        self.require_quorum()?;
        let head = Head { sequence: self.head.sequence + 1, ..head };
        if self.swap_each(|_| Some(head.clone())) {
            return Err(Error::Conflict);
        }
        if self.sound().len() < self.needed {
            return Err(Error::Unconfirmed { faults: self.faults().join("\n") });
        }
        self.sound().iter().for_each(|mirror| mirror.set_current(true));
        self.head = head;
        Ok(())
    }

    /// Makes all that was put durable, then the commit, then the head that names it.
    /// `None` if another writer got there first, whose head is then this session's.
    pub fn publish(&mut self, commit: &Commit) -> Result<Option<CommitId>> {
        self.flush()?;
        let file = self.put(Role::Commit, to_json(commit).into())?;
        self.flush()?;
        let id = CommitId { number: commit.log.number, digest: file.digest };
        match self.swap(Head { commit: id, ..self.head.clone() }) {
            Err(Error::Conflict) => {}
            swapped => return swapped.map(|()| Some(id)),
        }
        let Survey { head, findings, .. } = Survey::take(&self.mirrors, Some(self.head.warehouse), FILE_PATIENCE)?;
        // Our swap may have worked, with its reply lost, and another writer have built on it since.
        let published = self.mirrors.leads_to(id, head.commit)?;
        if !published {
            self.call(&self.sound(), FILE_PATIENCE, move |store| store.delete(&file.name()))?;
            // Only if our lease lapsed. Then gc may have deleted what we put.
            if head.collections != self.head.collections {
                return Err(Error::Conflict);
            }
        }
        self.members.get_mut().iter_mut().zip(findings).for_each(|(member, finding)| member.record = finding.record);
        self.head = head;
        Ok(published.then_some(id))
    }
}

impl Drop for Session {
    /// No write may outlast the locks, or gc could run beside it.
    fn drop(&mut self) {
        let mut queue = std::mem::take(self.queue.get_mut());
        while self.finish_oldest(&mut queue) {}
    }
}
