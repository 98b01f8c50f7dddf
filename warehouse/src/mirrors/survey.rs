//! Reading every mirror's head, and deciding which is the latest and where each mirror stands.

use std::collections::BTreeSet;
use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::time::Duration;

use super::Mirrors;
use super::calls::{Calls, no_answer};
use super::mirror::Mirror;
use super::repair::FILE_PATIENCE;
use crate::format::commit::Commit;
use crate::format::file::{FileId, Role};
use crate::format::from_json;
use crate::format::head::Head;
use crate::storage::Record;
use crate::{CommitId, Digest, Error, Result};

pub const HEADLESS: &str = "its head is lost or damaged; run `terra scrub`";

pub enum Standing {
    Voter(Head),
    /// Its head is lost or damaged. It has no vote, and the rest of it is in doubt until it has been scrubbed.
    Headless,
    /// Absent or empty, as an unmounted disk is.
    Blank,
    /// A mirror of another warehouse.
    Foreign,
    /// It was given up for lost, and has come back with commits that the head does not know.
    Diverged(Head),
    Unreachable(io::Error),
}

pub struct Finding {
    pub mirror: Arc<Mirror>,
    pub record: Option<Record>,
    pub standing: Standing,
}

impl Finding {
    pub fn vote(&self) -> Option<&Head> {
        if let Standing::Voter(head) = &self.standing { Some(head) } else { None }
    }

    pub fn timed_out(&self) -> bool {
        matches!(&self.standing, Standing::Unreachable(cause) if cause.kind() == ErrorKind::TimedOut)
    }

    /// Why a writer must leave this mirror alone, with the remedy.
    pub fn obstacle(&self) -> Option<String> {
        let rebuild = format!("`terra mirror rebuild {}`", self.mirror.number);
        Some(match &self.standing {
            Standing::Voter(_) | Standing::Headless => return None,
            Standing::Blank => format!("missing or blank; mount its disk, or run {rebuild}"),
            Standing::Foreign => {
                format!("belongs to another warehouse; mount the right disk, or run {rebuild} --at DIR")
            }
            Standing::Diverged(head) => format!(
                "holds commits that the warehouse does not know, up to number {}, and is left untouched; move it aside \
                 and run {rebuild}",
                head.commit.number
            ),
            Standing::Unreachable(cause) => cause.to_string(),
        })
    }
}

pub struct Survey {
    pub findings: Vec<Finding>,
    pub head: Head,
    /// Whether `head` is sure to include every acknowledged change.
    pub certain: bool,
    /// Too few heads were readable, so `head` was worked out from the commit files.
    pub reconstructed: bool,
}

impl Survey {
    /// Leaves headless mirrors for a scrub to mend, if there is a quorum without them.
    pub fn shun_headless(mut self) -> Self {
        for finding in
            self.findings.iter_mut().filter(|one| !self.reconstructed && matches!(one.standing, Standing::Headless))
        {
            finding.standing = Standing::Unreachable(io::Error::other(HEADLESS));
        }
        self
    }

    /// `recorded_id` is the warehouse's id according to its layout file.
    pub fn take(mirrors: &Mirrors, recorded_id: Option<Digest>, patience: Duration) -> Result<Self> {
        let mut findings = read_heads(mirrors, patience)?;
        let ids: Vec<_> = findings.iter().filter_map(|finding| Some(finding.vote()?.warehouse)).collect();
        let shared = ids.iter().find(|&id| ids.iter().filter(|&other| other == id).count() >= mirrors.quorum());
        let id = shared.copied().or(recorded_id).or(ids.first().copied()).unwrap_or_default();
        for finding in findings.iter_mut().filter(|finding| finding.vote().is_some_and(|head| head.warehouse != id)) {
            finding.standing = Standing::Foreign;
        }

        let latest = findings.iter().filter_map(Finding::vote).max_by_key(|head| head.rank()).cloned();
        if let Some(latest) = &latest {
            for finding in &mut findings {
                if let Some(head) = finding.vote()
                    && head.generation < latest.generation
                    && !mirrors.leads_to(head.commit, latest.commit).unwrap_or(false)
                {
                    finding.standing = Standing::Diverged(head.clone());
                }
            }
        }

        let quorate = findings.iter().filter_map(Finding::vote).count() >= mirrors.quorum();
        let reconstructed = !quorate && findings.iter().all(|finding| finding.obstacle().is_none());
        let head = match latest {
            latest if reconstructed => reconstruct(mirrors, latest.unwrap_or_else(|| Head::first(id)))?,
            Some(latest) => latest,
            None if findings.iter().any(|finding| finding.obstacle().is_none()) => {
                reconstruct(mirrors, Head::first(id))?
            }
            None => {
                let causes = findings.iter().filter_map(|finding| Some(finding.mirror.fault(finding.obstacle()?)));
                return Err(Error::Unreadable {
                    file: "the head".into(),
                    causes: causes.collect::<Vec<_>>().join("; "),
                });
            }
        };
        // A mirror that was only slow to answer keeps its standing.
        for finding in findings.iter().filter(|finding| !finding.timed_out()) {
            finding.mirror.set_current(finding.vote().is_some_and(|vote| vote.commit == head.commit));
        }
        Ok(Self { findings, head, certain: quorate || reconstructed, reconstructed })
    }
}

fn read_heads(mirrors: &Mirrors, patience: Duration) -> Result<Vec<Finding>> {
    let asked = mirrors.responsive();
    let mut answers: Vec<_> =
        asked.iter().zip(Calls::on_each(&asked, |store| store.read_head()).gather(patience)).collect();
    let finding = |mirror: Arc<Mirror>| {
        let index = answers.iter().position(|(asked, _)| Arc::ptr_eq(asked, &mirror));
        let (record, standing) = match index.map_or_else(|| Err(no_answer()), |index| answers.swap_remove(index).1) {
            Ok(Some(record)) => {
                let head = Head::decode(&mirror.path, &record.bytes)?;
                (Some(record), head.map_or(Standing::Headless, Standing::Voter))
            }
            Ok(None) => (None, Standing::Headless),
            Err(error) if error.kind() == ErrorKind::NotFound => (None, Standing::Blank),
            Err(error) => (None, Standing::Unreachable(error)),
        };
        Ok(Finding { mirror, record, standing })
    };
    mirrors.all().into_iter().map(finding).collect()
}

/// Moves a head on to the latest commit file in any mirror.
///
/// A commit file is written only once all that it names is durable, so any of them is a whole state. Of two with the
/// same number, the earlier was abandoned by a writer that crashed.
fn reconstruct(mirrors: &Mirrors, mut head: Head) -> Result<Head> {
    let asked = mirrors.responsive();
    let mut files = BTreeSet::new();
    let listings = Calls::on_each(&asked, |store| store.list(Role::Commit.folder())).gather(FILE_PATIENCE);
    for (mirror, listing) in asked.iter().zip(listings) {
        let names = crate::storage::if_found(listing).map_err(Error::io(mirror.path.as_ref()))?;
        files.extend(names.iter().flatten().filter_map(|name| FileId::from_name(name)));
    }
    let mut latest = None;
    for file in files {
        let commit: Commit = from_json(file.name(), mirrors.read(file)?)?;
        latest = latest.max(Some((commit.log.number, commit.log.time, file.digest)));
    }
    if let Some((number, _, digest)) = latest {
        head.commit = CommitId { number, digest };
    }
    // How far gc has gone is no longer known.
    head.undo_floor = head.commit.number + 1;
    head.start_generation();
    Ok(head)
}
