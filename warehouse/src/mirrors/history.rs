//! Reading commits, and following them back through their parents.

use super::Mirrors;
use crate::format::commit::Commit;
use crate::format::from_json;
use crate::{CommitId, Result};

impl Mirrors {
    pub fn commit(&self, id: CommitId) -> Result<Commit> {
        let Some(file) = id.file() else { return Ok(Commit::empty()) };
        from_json(file.name(), self.read(file)?)
    }

    /// The commit `latest` and those before it, newest first. It ends after an error.
    pub fn history(&self, latest: CommitId) -> impl Iterator<Item = Result<(CommitId, Commit)>> {
        let mut next = Some(latest);
        std::iter::from_fn(move || {
            let id = next.take()?;
            if id.number == 0 {
                return None;
            }
            match self.commit(id) {
                Ok(commit) => {
                    next = Some(commit.parent);
                    Some(Ok((id, commit)))
                }
                Err(error) => Some(Err(error)),
            }
        })
    }

    /// Whether `earlier` is `later` or comes before it in its history.
    pub fn leads_to(&self, earlier: CommitId, mut later: CommitId) -> Result<bool> {
        while later.number > earlier.number {
            later = self.commit(later)?.parent;
        }
        Ok(later == earlier)
    }
}
