//! Commits a change, going on from where another loader left off if that one got there first.

use std::time::Instant;

use terra_warehouse::{Attempt, Change, Report, Snapshot};

use crate::cut::{Cut, Estimate};
use crate::{Error, Observer, Progress, Summary};

pub struct Publication<'a> {
    pub action: &'static str,
    pub summary: Summary,
    pub started: Instant,
    pub observer: Observer<'a>,
}

impl Publication<'_> {
    /// `recheck` fails if the change no longer makes sense on top of a newer commit.
    pub fn commit(
        self,
        mut change: Change,
        mut cut: Cut,
        mut recheck: impl FnMut(&Snapshot) -> Result<(), Error>,
    ) -> Result<Summary, Error> {
        let Self { action, summary, started, observer } = self;
        loop {
            observer(Progress::Publishing);
            let (rejects, notes) = (summary.rejects.clone(), summary.notes.clone());
            match change.try_commit(&Report {
                action: action.to_owned(),
                rejects,
                notes,
                public_notes: Vec::new(),
                seconds: started.elapsed().as_secs_f64(),
            })? {
                Attempt::Overtaken(overlap) => {
                    recheck(change.base())?;
                    cut.rebase(&change, &overlap)?;
                }
                Attempt::Done(committed) => {
                    let cost =
                        Estimate { bytes: committed.bytes, seconds: started.elapsed().as_secs_f64(), ..summary.cost };
                    return Ok(Summary {
                        cost,
                        commit: Some(committed.id.to_string()),
                        mirrors_down: committed.degraded,
                        ..summary
                    });
                }
            }
        }
    }
}
