//! The health of each mirror, found without writing anything.

use std::fmt;

use jiff::Timestamp;
use serde::Serialize;

use crate::mirrors::calls::Calls;
use crate::mirrors::mirror::HUNG_AFTER;
use crate::mirrors::note::Note;
use crate::mirrors::survey::{Finding, HEADLESS, Standing};
use crate::storage::Space;
use crate::{CommitId, Result, ScrubProgress, ThemeSummary, Warehouse};

/// With less room than this, a mirror cannot be sure of taking one more segment.
const FULL_BELOW_BYTES: u64 = 8 << 20;

#[derive(Clone, Debug, Serialize)]
pub struct Status {
    pub commit: CommitId,
    /// Whether enough mirrors are up to take a change.
    pub writable: bool,
    pub mirrors: Vec<MirrorStatus>,
    pub themes: Vec<ThemeSummary>,
    /// The background pass that this process has under way.
    pub scrub: Option<ScrubProgress>,
}

#[derive(Clone, Debug, Serialize)]
pub struct MirrorStatus {
    pub number: usize,
    pub path: String,
    pub state: MirrorState,
    /// What is wrong, and the remedy.
    pub detail: Option<String>,
    /// In commits.
    pub lag: Option<u64>,
    pub last_scrub: Option<Timestamp>,
    pub free_bytes: Option<u64>,
    /// The numbers of the mirrors that would go down with this one's file system.
    pub shares_disk_with: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MirrorState {
    Ok,
    Lagging,
    Missing,
    Full,
    ReadOnly,
    Damaged,
    Hung,
    Unreadable,
    Foreign,
    Diverged,
}

impl fmt::Display for MirrorState {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Ok => "ok",
            Self::Lagging => "lagging",
            Self::Missing => "missing",
            Self::Full => "full",
            Self::ReadOnly => "read-only",
            Self::Damaged => "damaged",
            Self::Hung => "hung",
            Self::Unreadable => "unreadable",
            Self::Foreign => "foreign",
            Self::Diverged => "diverged",
        })
    }
}

impl Serialize for MirrorState {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Warehouse {
    pub fn status(&self) -> Result<Status> {
        let (survey, snapshot) = (self.survey(HUNG_AFTER)?, self.snapshot());
        // A lone survivor may be behind what this process has already seen.
        let latest = if survey.certain { survey.head.commit } else { survey.head.commit.max(snapshot.id()) };
        let present: Vec<_> =
            survey.findings.iter().filter(|one| one.obstacle().is_none()).map(|one| one.mirror.clone()).collect();
        let answers = Calls::on_each(&present, |store| Ok((store.space()?, Note::read(store)))).gather(HUNG_AFTER);
        let mut facts = vec![(None, Note::default()); survey.findings.len()];
        for (mirror, answer) in present.iter().zip(answers) {
            facts[mirror.number - 1] = answer.unwrap_or_default();
        }

        let status = |(finding, (space, note)): (&Finding, &(Option<Space>, Note))| {
            let (number, (state, detail)) = (finding.mirror.number, judge(finding, latest, *space, note));
            let shares = |other: &usize| {
                *other != number
                    && space.zip(facts[other - 1].0).is_some_and(|(own, theirs)| own.device == theirs.device)
            };
            MirrorStatus {
                number,
                path: finding.mirror.path.clone(),
                state,
                detail,
                lag: finding.vote().map(|head| latest.number.saturating_sub(head.commit.number)),
                last_scrub: note.finished,
                free_bytes: space.map(|space| space.free_bytes),
                shares_disk_with: (1..=facts.len()).filter(shares).collect(),
            }
        };
        let mirrors: Vec<_> = survey.findings.iter().zip(&facts).map(status).collect();
        let up = mirrors
            .iter()
            .filter(|one| matches!(one.state, MirrorState::Ok | MirrorState::Lagging | MirrorState::Damaged));
        Ok(Status {
            commit: latest,
            writable: survey.certain && up.count() >= self.0.mirrors.quorum(),
            mirrors,
            themes: snapshot.themes().to_vec(),
            scrub: *self.0.scrub_progress.lock(),
        })
    }
}

fn judge(finding: &Finding, latest: CommitId, space: Option<Space>, note: &Note) -> (MirrorState, Option<String>) {
    let with = |state, detail: &str| (state, Some(detail.to_owned()));
    let state = match &finding.standing {
        Standing::Blank => MirrorState::Missing,
        Standing::Foreign => MirrorState::Foreign,
        Standing::Diverged(_) => MirrorState::Diverged,
        Standing::Unreachable(_) if finding.timed_out() => MirrorState::Hung,
        Standing::Unreachable(_) => MirrorState::Unreadable,
        _ if space.is_some_and(|space| !space.writable) => {
            return with(MirrorState::ReadOnly, "this user cannot write to it, so it can serve but not take changes");
        }
        _ if space.is_some_and(|space| space.free_bytes < FULL_BELOW_BYTES) => {
            let advice = format!(
                "make room on its disk, or move it with `terra mirror rebuild {} --at DIR`",
                finding.mirror.number
            );
            return with(MirrorState::Full, &advice);
        }
        Standing::Headless => return with(MirrorState::Damaged, HEADLESS),
        Standing::Voter(head) if head.commit != latest => {
            return with(MirrorState::Lagging, "it catches up at the next change or scrub, or while a server runs");
        }
        Standing::Voter(_) if note.unrepaired > 0 => {
            return with(
                MirrorState::Damaged,
                &format!("{} file(s) could not be repaired; `terra scrub` names them", note.unrepaired),
            );
        }
        Standing::Voter(_) => MirrorState::Ok,
    };
    (state, finding.obstacle())
}
