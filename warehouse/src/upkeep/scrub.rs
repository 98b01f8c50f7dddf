//! Checking every copy of every file against its name, and repairing the bad ones.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use parking_lot::Mutex;
use serde::Serialize;

use super::inventory::Inventory;
use super::{losses, replay};
use crate::format::file::{FileId, Role, folders};
use crate::format::head::Head;
use crate::mirrors::Mirrors;
use crate::mirrors::calls::Calls;
use crate::mirrors::mirror::{HUNG_AFTER, Mirror};
use crate::mirrors::note::Note;
use crate::mirrors::repair::FILE_PATIENCE;
use crate::mirrors::session::Session;
use crate::storage::{Store, Turn};
use crate::warehouse::Home;
use crate::{Loss, Result, Warehouse};

const BATCH: usize = 16;
const BATCH_PATIENCE: Duration = Duration::from_secs(20);

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct ScrubProgress {
    /// Files, counted once however many mirrors hold them.
    pub checked: u64,
    pub total: u64,
    /// Read from all mirrors together.
    pub bytes: u64,
    /// Copies that this process has rewritten, whether the pass or a read found them bad.
    pub repaired: u64,
}

#[derive(Debug, Serialize)]
pub struct Scrubbed {
    #[serde(flatten)]
    pub progress: ScrubProgress,
    pub seconds: f64,
    pub beyond_repair: Vec<Loss>,
    /// A line for each mirror that could not be checked or repaired.
    pub degraded: Vec<String>,
}

/// The size of each file, or why this mirror's copy is bad.
pub fn verify(store: &dyn Store, files: &[FileId], pause: Duration) -> Vec<io::Result<u64>> {
    let verify = |file: &FileId| {
        let content = store.open(&file.name())?;
        if content.digest(pause)? == file.digest { Ok(content.size()) } else { Err(crate::error::damaged()) }
    };
    files.iter().map(verify).collect()
}

/// One pass over the files of one head.
pub struct Pass<'a> {
    mirrors: &'a Mirrors,
    /// A warehouse to take files from when no mirror has a good copy.
    backup: Option<&'a Mirrors>,
    pub files: Vec<FileId>,
    findings: Mutex<Findings>,
}

#[derive(Default)]
struct Findings {
    progress: ScrubProgress,
    lost: BTreeSet<FileId>,
    /// By mirror number: how many bad copies stay, and the last reason.
    unrepaired: BTreeMap<usize, (usize, String)>,
    /// The mirrors that have been checked throughout.
    covered: Vec<Arc<Mirror>>,
}

impl<'a> Pass<'a> {
    pub fn new(mirrors: &'a Mirrors, head: &Head, backup: Option<&'a Mirrors>) -> Self {
        let mut inventory = Inventory::of(mirrors, head);
        while let Some(backup) = backup.filter(|_| inventory.gap.is_some()) {
            let indexes = inventory.files.iter().filter(|file| file.role != Role::Segment);
            let restore = |&file: &FileId| mirrors.repair(file, backup.read(file).ok()).rewritten;
            if indexes.flat_map(restore).filter(|(_, result)| result.is_ok()).count() == 0 {
                break;
            }
            inventory = Inventory::of(mirrors, head);
        }
        if inventory.gap.is_some() {
            replay::restore_catalog(mirrors, head);
            inventory = Inventory::of(mirrors, head);
        }
        let files = Vec::from_iter(inventory.files);
        let progress = ScrubProgress { total: files.len() as u64, ..ScrubProgress::default() };
        let covered = mirrors.responsive().into_iter().filter(|mirror| mirror.is_current()).collect();
        Self { mirrors, backup, files, findings: Mutex::new(Findings { progress, covered, ..Findings::default() }) }
    }

    pub fn covered(&self) -> Vec<Arc<Mirror>> {
        self.findings.lock().covered.clone()
    }

    /// Counts files that an earlier run of this pass checked.
    pub fn skip(&self, count: usize) {
        self.findings.lock().progress.checked += count as u64;
    }

    /// Each mirror rests for `pause` between reads.
    pub fn check(&self, files: &[FileId], pause: Duration) -> ScrubProgress {
        let (targets, batch) = (self.covered(), files.to_vec());
        let results = Calls::on_each(&targets, move |store| Ok(verify(store, &batch, pause))).gather(BATCH_PATIENCE);
        let (mut bad, mut bytes, mut answered) = (BTreeSet::new(), 0, Vec::new());
        for (mirror, sizes) in targets.iter().zip(results).filter_map(|(mirror, sizes)| Some((mirror, sizes.ok()?))) {
            // One that has gone or fallen behind cannot be repaired, and drops out of the pass.
            if !mirror.is_current() && sizes.iter().any(Result::is_err) {
                continue;
            }
            bad.extend(files.iter().zip(&sizes).filter(|(_, size)| size.is_err()).map(|(file, _)| *file));
            bytes += sizes.iter().flatten().sum::<u64>();
            answered.push(mirror.number);
        }
        bad.into_iter().for_each(|file| self.repair(file));
        let mut findings = self.findings.lock();
        findings.covered.retain(|mirror| answered.contains(&mirror.number));
        findings.progress.checked += files.len() as u64;
        findings.progress.bytes += bytes;
        findings.progress.repaired = self.mirrors.repairs();
        findings.progress
    }

    fn repair(&self, file: FileId) {
        let mut repair = self.mirrors.repair(file, None);
        if let Some(spare) = self.backup.filter(|_| repair.lost).and_then(|backup| backup.read(file).ok()) {
            repair = self.mirrors.repair(file, Some(spare));
        }
        let mut findings = self.findings.lock();
        findings.lost.extend(repair.lost.then_some(file));
        for (mirror, result) in repair.rewritten {
            if let Err(cause) = result {
                let (count, reason) = findings.unrepaired.entry(mirror.number).or_default();
                (*count, *reason) = (*count + 1, cause.to_string());
            }
        }
    }

    /// Records the pass on the mirrors that it covered. `head` is the latest, in case gc has run since it began.
    pub fn finish(self, head: &Head, gc_has_run: bool) -> Scrubbed {
        let Findings { progress, mut lost, unrepaired, covered } = self.findings.into_inner();
        if gc_has_run && !lost.is_empty() {
            lost = &lost & &Inventory::of(self.mirrors, head).files;
        }
        // Guards against a power cut that brings back a bad copy whose repair a killed process had left unsynced.
        Calls::on_each(&covered, |store| folders().try_for_each(|folder| store.sync(&folder))).gather(FILE_PATIENCE);
        let mut degraded = Vec::new();
        for mirror in &covered {
            let stuck = unrepaired.get(&mirror.number);
            degraded.extend(
                stuck.map(|(count, cause)| mirror.fault(format!("{count} bad file(s) cannot be rewritten: {cause}"))),
            );
            let unrepaired = lost.len() + stuck.map_or(0, |(count, _)| *count);
            Note::update(mirror, move |note| {
                (note.finished, note.unrepaired, note.cursor) = (Some(Timestamp::now()), unrepaired, None)
            });
        }
        Scrubbed { progress, seconds: 0.0, beyond_repair: losses::describe(self.mirrors, head, &lost), degraded }
    }
}

impl Warehouse {
    /// Catches up the mirrors that lag and mends heads, unless another writer is at work and so has done that itself.
    /// Returns a line for each mirror that it could not bring up to date.
    pub(crate) fn heal(&self) -> Result<Vec<String>> {
        let Some((locks, survey)) = self.try_lock(Turn::Shared)? else { return Ok(Vec::new()) };
        let session = Session::open(self.0.mirrors.clone(), locks, survey)?;
        if let Some(Home { folder, layout }) = &self.0.home
            && session.faults().is_empty()
            && folder.stored_layout()?.is_none()
        {
            folder.store_layout(&layout.lock())?;
        }
        Ok(session.faults())
    }

    /// A full pass. What no mirror has a good copy of is taken from `backup`, if that has it.
    pub fn scrub(&self, backup: Option<&Warehouse>, on_progress: impl Fn(ScrubProgress) + Sync) -> Result<Scrubbed> {
        let (started, mirrors) = (Instant::now(), &*self.0.mirrors);
        let healed = self.heal();
        let head = self.survey(HUNG_AFTER)?.head;
        let pass = Pass::new(mirrors, &head, backup.map(|backup| &*backup.0.mirrors));
        mirrors.in_parallel(&Vec::from_iter(pass.files.chunks(BATCH)), |batch| {
            on_progress(pass.check(batch, Duration::ZERO));
            Ok(())
        })?;

        let (survey, covered) = (self.survey(HUNG_AFTER)?, pass.covered());
        let mut scrubbed = pass.finish(&survey.head, survey.head.collections != head.collections);
        for finding in
            survey.findings.iter().filter(|one| !covered.iter().any(|mirror| mirror.number == one.mirror.number))
        {
            let known = healed.iter().flatten().find(|line| line.starts_with(&finding.mirror.fault("")));
            let cause = finding.obstacle().unwrap_or_else(|| match &healed {
                Err(error) => format!("lags, and was not checked: {error}"),
                Ok(_) => "lags or stopped answering, and was not checked".into(),
            });
            scrubbed.degraded.push(known.cloned().unwrap_or_else(|| finding.mirror.fault(cause)));
        }
        scrubbed.seconds = started.elapsed().as_secs_f64();
        Ok(scrubbed)
    }
}
